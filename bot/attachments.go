package bot

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/slack-go/slack"

	"deskforce/office"
	"deskforce/office/work"
)

// attachedAtOnce bounds the bytes that one message's files take in memory.
const attachedAtOnce = 4 * work.MaxAttachmentSize

var (
	errTooLarge = fmt.Errorf("it is over the limit of %d MB", work.MaxAttachmentSize>>20)
	errTooMany  = fmt.Errorf("one message brings %d files and %d MB at most; send it on its own", work.MaxAttachments, attachedAtOnce>>20)
	errSignIn   = errors.New("a sign-in page came in its place, so the app may lack the scope files:read; an admin can reinstall it")
	errExternal = errors.New("it is a link to another service, or no longer there; attach the file itself")
	errNoAnswer = errors.New("it could not be downloaded (Slack did not send it); please attach it again")
)

// attach downloads files into a message. One that cannot be had is named there
// with the cause. If the cause is that the bot is stopping or Slack is away, it
// returns an error instead, so that the input acts later with all its files.
func (b *Bot) attach(ctx context.Context, m *office.Message, files []slack.File) error {
	size := 0
	for _, file := range files {
		data, err := []byte(nil), errTooMany
		if len(m.Files) < work.MaxAttachments && size < attachedAtOnce {
			data, err = b.slack.download(ctx, &file)
		}
		if errors.Is(err, errNoAnswer) && !b.Connected() {
			return errNotYet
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

// download returns a file's content. A stub, as shared channels and forms give, is filled in first.
func (w *Workspace) download(ctx context.Context, file *slack.File) ([]byte, error) {
	if file.URLPrivate == "" && file.URLPrivateDownload == "" {
		err := w.insist(ctx, "files.info", func() error {
			full, _, _, err := w.api.GetFileInfoContext(ctx, file.ID, 0, 0)
			if err == nil {
				*file = *full
			}
			return err
		})
		if err != nil {
			return nil, notDownloaded(err)
		}
	}
	address := cmp.Or(file.URLPrivateDownload, file.URLPrivate)
	switch {
	case file.IsExternal || address == "":
		return nil, errExternal
	case file.Size > work.MaxAttachmentSize:
		return nil, errTooLarge
	}
	var content boundedBuffer
	err := w.insist(ctx, "download", func() error {
		content = make(boundedBuffer, 0, file.Size)
		return w.api.GetFileContext(ctx, address, &content)
	})
	page := bytes.HasPrefix(bytes.ToLower(content[:min(len(content), 14)]), []byte("<!doctype html"))
	switch {
	case errors.Is(err, errTooLarge):
		return nil, errTooLarge
	case err != nil && strings.Contains(err.Error(), "sign-in page"), err == nil && page && len(content) != file.Size:
		return nil, errSignIn
	case err != nil:
		return nil, notDownloaded(err)
	}
	return content, nil
}

// notDownloaded words a failure without the file's private address.
func notDownloaded(err error) error {
	if unavailable(err) || code(err) == "" {
		return errNoAnswer
	}
	return fmt.Errorf("it could not be downloaded (%s); please attach it again", code(err))
}

// A boundedBuffer refuses to grow past the size of an attachment.
type boundedBuffer []byte

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if len(*b)+len(p) > work.MaxAttachmentSize {
		return 0, errTooLarge
	}
	*b = append(*b, p...)
	return len(p), nil
}
