package outbox

import (
	"context"
	"errors"
	"slices"

	"github.com/slack-go/slack"

	"deskforce/bot/slackapi"
	"deskforce/bot/view"
	"deskforce/office/work"
	"deskforce/storage"
)

// uploadsAtOnce bounds the reports whose files are being read.
const uploadsAtOnce = 8

// sendFiles shares a report's files, once, and takes it out of the outbox. If
// they cannot be shared, the thread is told why and where they are.
func (o *Outbox) sendFiles(ctx context.Context, n *storage.Outgoing, at slackapi.Place) error {
	err := o.shareFiles(ctx, n, at)
	status, _ := errors.AsType[slack.StatusCodeError](err)
	final := slackapi.Refused(err) || errors.Is(err, errNoFiles) || errors.Is(err, slackapi.ErrUnreadable) || errors.Is(err, slackapi.ErrForeignHost) || status.Code/100 == 4
	if err != nil && (!final || slackapi.Gone(err) || slackapi.ThreadClosed(err)) {
		return err
	}
	return o.db.Write(func(tx *storage.Tx) error {
		if err == nil {
			return tx.DropOutgoing(n)
		}
		o.log.Warn("a report's files were not uploaded", "request", n.Request, "error", err)
		return errors.Join(tx.DropOutgoing(n), tx.Notify(view.NotUploaded(n.Notice, whyNotUploaded(err, status.Code))))
	})
}

var errNoFiles = errors.New("the files are empty or cannot be read")

func whyNotUploaded(err error, status int) string {
	switch {
	case errors.Is(err, errNoFiles), errors.Is(err, slackapi.ErrUnreadable):
		return errNoFiles.Error()
	case errors.Is(err, slackapi.ErrForeignHost):
		return slackapi.ErrForeignHost.Error()
	case slackapi.HasCode(err, "file_uploads_disabled", "file_uploads_except_images_disabled"):
		return "uploads are turned off in this workspace"
	case slackapi.HasCode(err, "file_upload_size_restricted", "storage_limit_reached") || status == 413:
		return "they are too large for this workspace"
	}
	return "Slack refused them (" + err.Error() + ")"
}

func (o *Outbox) shareFiles(ctx context.Context, n *storage.Outgoing, at slackapi.Place) error {
	if len(n.Files) > 0 {
		if shared, err := o.slack.Reshare(ctx, at, n.Files); shared || err != nil {
			return err
		}
	}
	ids, err := o.stageFiles(ctx, n.Notice)
	if err != nil {
		return err
	}
	n.Files = ids
	if err := o.db.Write(func(tx *storage.Tx) error { return tx.SaveOutgoing(n) }); err != nil {
		return err
	}
	return o.slack.Share(ctx, at, "", ids)
}

func (o *Outbox) stageFiles(ctx context.Context, n work.Notice) ([]string, error) {
	if err := o.uploadSlots.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer o.uploadSlots.Release(1)
	files, err := o.uploads(n)
	files = slices.DeleteFunc(files, func(f work.Upload) bool { return len(f.Data) == 0 && f.Write == nil }) // which Slack refuses
	if len(files) == 0 {
		return nil, errors.Join(errNoFiles, err)
	}
	return o.slack.Stage(ctx, files)
}
