package frontdesk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/slack-go/slack"
	"golang.org/x/sync/errgroup"

	"deskforce/bot/inbox"
	"deskforce/bot/jobs"
	"deskforce/bot/slackapi"
	"deskforce/bot/typed"
	"deskforce/office"
	"deskforce/office/work"
)

// attachedAtOnce bounds the bytes that one message's files take in memory.
const attachedAtOnce = 4 * work.MaxAttachmentSize

// examinedAtOnce is how many of them are opened side by side.
const examinedAtOnce = 2

var errTooMany = fmt.Errorf("one message brings %d files and %d MB at most; send it on its own", work.MaxAttachments, attachedAtOnce>>20)

// attach downloads files into a message. One that cannot be had is named there
// with the cause. If the cause is that the bot is stopping or Slack is away, it
// returns an error instead, so that the input acts later with all its files.
func (d *Desk) attach(ctx context.Context, m *office.Message, files []slack.File) error {
	size := 0
	var documents []int // their places in m.Files
	for _, file := range files {
		said, _ := typed.Transcript(file)
		data, err := []byte(nil), errTooMany
		if len(m.Files) < work.MaxAttachments && size < attachedAtOnce {
			data, err = d.slack.Download(ctx, &file)
		}
		if errors.Is(err, slackapi.ErrNoAnswer) && !d.slack.Connected() {
			return jobs.ErrNotYet
		}
		name := slackapi.NameOf(file)
		if err != nil {
			m.Unread = append(m.Unread, work.Source{Name: name, Problem: err.Error() + "."})
			continue
		}
		m.Files, size = append(m.Files, work.Upload{Name: name, Data: data}), size+len(data)
		if file.Transcription == nil {
			documents = append(documents, len(m.Files)-1)
		} else {
			d.hear(ctx, m, file, said)
		}
	}
	var readers errgroup.Group
	readers.SetLimit(examinedAtOnce)
	for _, i := range documents {
		readers.Go(func() error {
			return jobs.Safely(func() error {
				d.office.Examine(ctx, &m.Files[i])
				return nil
			})
		})
	}
	return cmp.Or(readers.Wait(), ctx.Err())
}

// hear gives a message what is said in a clip, beyond what came with the message.
// The whole of a long one is attached as captions.
func (d *Desk) hear(ctx context.Context, m *office.Message, clip slack.File, had string) {
	d.slack.AwaitTranscript(ctx, &clip)
	name := slackapi.NameOf(clip)
	said, whole := typed.Transcript(clip)
	if said != had {
		m.Text = strings.TrimSpace(m.Text + "\n" + typed.Message(slack.Msg{Files: []slack.File{clip}}, nil).Words)
	}
	if whole {
		return
	}
	if clip.VTT != "" {
		captions, err := d.slack.Download(ctx, &slack.File{URLPrivate: clip.VTT})
		if err == nil {
			m.Files = append(m.Files, work.Upload{Name: strings.TrimSuffix(name, path.Ext(name)) + ".vtt", Data: captions})
			return
		}
	}
	unread := work.Source{Name: "what is said in " + name, Problem: "Slack has no transcript of it, and the team cannot listen; please type it."}
	if said != "" {
		unread = work.Source{Name: "the end of " + name, Problem: "Slack gave only the start of its transcript; please type the rest."}
	}
	m.Unread = append(m.Unread, unread)
}

// requestIn returns the request of a command. If that came in a message, it has
// the message's tables, clips and forwards too.
func (d *Desk) requestIn(ctx context.Context, in *inbox.Input, request typed.Text) office.Message {
	m := words(request)
	m.Files = in.Files
	if in.Kind == inbox.Message {
		more := typed.Plain(typed.Beyond(*in.Message), d.slack.Names(ctx))
		m.Text, m.Channels = strings.TrimSpace(m.Text+"\n"+more.Words), append(m.Channels, more.Channels...)
	}
	return m
}

// tellUnused names the files of a message whose command has no use for any.
func tellUnused(ctx context.Context, in *inbox.Input, command typed.Command) error {
	switch command.(type) {
	case typed.Assign, typed.Schedule:
		return nil
	}
	var names []string
	for _, file := range typed.Files(*in.Message) {
		names = append(names, slackapi.NameOf(file))
	}
	if len(names) == 0 {
		return nil
	}
	return in.Say(ctx, "That command takes no files, so nothing was done with "+work.Headline(strings.Join(names, ", "), 300)+".")
}

// formFiles returns the files of a form, as stubs.
func formFiles(in *inbox.Input) (files []slack.File) {
	for _, id := range in.Values["files"] {
		files = append(files, slack.File{ID: id})
	}
	return files
}
