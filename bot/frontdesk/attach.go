package frontdesk

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/slack-go/slack"

	"deskforce/bot/inbox"
	"deskforce/bot/jobs"
	"deskforce/bot/slackapi"
	"deskforce/office"
	"deskforce/office/work"
)

// attachedAtOnce bounds the bytes that one message's files take in memory.
const attachedAtOnce = 4 * work.MaxAttachmentSize

var errTooMany = fmt.Errorf("one message brings %d files and %d MB at most; send it on its own", work.MaxAttachments, attachedAtOnce>>20)

// attach downloads files into a message. One that cannot be had is named there
// with the cause. If the cause is that the bot is stopping or Slack is away, it
// returns an error instead, so that the input acts later with all its files.
func (d *Desk) attach(ctx context.Context, m *office.Message, files []slack.File) error {
	size := 0
	for _, file := range files {
		data, err := []byte(nil), errTooMany
		if len(m.Files) < work.MaxAttachments && size < attachedAtOnce {
			data, err = d.slack.Download(ctx, &file)
		}
		if errors.Is(err, slackapi.ErrNoAnswer) && !d.slack.Connected() {
			return jobs.ErrNotYet
		}
		name := cmp.Or(file.Name, file.Title, "a file")
		if err != nil {
			m.Unread = append(m.Unread, work.Source{Name: name, Problem: err.Error() + "."})
			continue
		}
		m.Files, size = append(m.Files, work.Upload{Name: name, Data: data}), size+len(data)
	}
	return ctx.Err()
}

// formFiles returns the files of a form, as stubs.
func formFiles(in *inbox.Input) (files []slack.File) {
	for _, id := range in.Values["files"] {
		files = append(files, slack.File{ID: id})
	}
	return files
}
