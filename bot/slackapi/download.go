package slackapi

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/slack-go/slack"

	"deskforce/office/backoff"
	"deskforce/office/work"
)

var (
	errTooLarge  = fmt.Errorf("it is over the limit of %d MB", work.MaxAttachmentSize>>20)
	errSignIn    = errors.New("a sign-in page came in its place, so the app may lack the scope files:read; an admin can reinstall it")
	errExternal  = errors.New("it is a link to another service, or no longer there; attach the file itself")
	errUndecoded = errors.New("the app could not read it; send it as text or as a file")
	// ErrNoAnswer says that Slack did not send a file, which it may yet.
	ErrNoAnswer = errors.New("it could not be downloaded (Slack did not send it); please attach it again")
)

// Download returns a file's content. A stub, as shared channels and forms give, is filled in first.
func (w *Workspace) Download(ctx context.Context, file *slack.File) ([]byte, error) {
	if file.Mode == undecoded {
		return nil, errUndecoded
	}
	if file.URLPrivate == "" && file.URLPrivateDownload == "" {
		if err := w.fillIn(ctx, file); err != nil {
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

// undecoded is the mode of a file that stands for a part of a message which the
// client could not decode, so that it is named like any file that cannot be had.
const undecoded = "undecoded"

// NameOf returns what a file is called.
func NameOf(file slack.File) string { return cmp.Or(file.Name, file.Title, "a file") }

func (w *Workspace) fillIn(ctx context.Context, file *slack.File) error {
	return w.insist(ctx, "files.info", func() error {
		full, _, _, err := w.api.GetFileInfoContext(ctx, file.ID, 0, 0)
		if err == nil {
			*file = *full
		}
		return err
	})
}

// transcriptTries is how often a clip is looked at again while Slack transcribes
// it. The waits double, and come to a quarter of a minute.
const transcriptTries = 6

// AwaitTranscript brings a clip up to date, if Slack is still transcribing it.
func (w *Workspace) AwaitTranscript(ctx context.Context, clip *slack.File) {
	for try := 0; try < transcriptTries && clip.Transcription != nil && clip.Transcription.Status == "processing"; try++ {
		if backoff.Sleep(ctx, w.Backoff()<<try) != nil {
			return
		}
		if err := w.fillIn(ctx, clip); err != nil {
			return
		}
	}
}

// notDownloaded words a failure without the file's private address.
func notDownloaded(err error) error {
	if Unavailable(err) || Code(err) == "" {
		return ErrNoAnswer
	}
	return fmt.Errorf("it could not be downloaded (%s); please attach it again", Code(err))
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
