package bot

import (
	"context"
	"errors"
	"slices"

	"github.com/slack-go/slack"

	"deskforce/bot/view"
	"deskforce/office/work"
	"deskforce/storage"
)

// uploadsAtOnce bounds the reports whose files are in memory.
const uploadsAtOnce = 8

// sendFiles shares a report's files, once, and takes it out of the outbox. If
// they cannot be shared, the thread is told why and where they are.
func (b *Bot) sendFiles(ctx context.Context, l *storage.Outgoing, at place) error {
	err := b.shareFiles(ctx, l, at)
	status, _ := errors.AsType[slack.StatusCodeError](err)
	final := refused(err) || errors.Is(err, errNoFiles) || errors.Is(err, errForeignHost) || status.Code/100 == 4
	if err != nil && (!final || gone(err) || threadClosed(err)) {
		return err
	}
	return b.db.Write(func(tx *storage.Tx) error {
		if err == nil {
			return tx.DropOutgoing(l)
		}
		b.log.Warn("a report's files were not uploaded", "request", l.Request, "error", err)
		return errors.Join(tx.DropOutgoing(l), tx.Notify(view.NotUploaded(l.Request, l.Report.Project, whyNotUploaded(err, status.Code))))
	})
}

var errNoFiles = errors.New("the files are empty or cannot be read")

func whyNotUploaded(err error, status int) string {
	switch {
	case errors.Is(err, errNoFiles):
		return errNoFiles.Error()
	case errors.Is(err, errForeignHost):
		return errForeignHost.Error()
	case hasCode(err, "file_uploads_disabled", "file_uploads_except_images_disabled"):
		return "uploads are turned off in this workspace"
	case hasCode(err, "file_upload_size_restricted", "storage_limit_reached") || status == 413:
		return "they are too large for this workspace"
	}
	return "Slack refused them (" + err.Error() + ")"
}

func (b *Bot) shareFiles(ctx context.Context, l *storage.Outgoing, at place) error {
	if len(l.Files) > 0 {
		if shared, err := b.slack.reshare(ctx, at, l.Files); shared || err != nil {
			return err
		}
	}
	ids, err := b.stageFiles(ctx, l.Report.Delivery)
	if err != nil {
		return err
	}
	l.Files = ids
	if err := b.db.Write(func(tx *storage.Tx) error { return tx.SaveOutgoing(l) }); err != nil {
		return err
	}
	return b.slack.share(ctx, at, "", ids)
}

func (b *Bot) stageFiles(ctx context.Context, d work.Delivery) ([]string, error) {
	release, err := acquire(ctx, b.uploading)
	if err != nil {
		return nil, err
	}
	defer release()
	files, err := b.office.Uploads(d)
	files = slices.DeleteFunc(files, func(f work.Upload) bool { return len(f.Data) == 0 }) // which Slack refuses
	if len(files) == 0 {
		return nil, errors.Join(errNoFiles, err)
	}
	return b.slack.stage(ctx, files)
}

// reshare settles a share that is in doubt, and reports false if the files have
// to be staged afresh. Trying again cannot double it, as Slack completes a file
// once; but a share takes a while to show, so a refusal may mean that it worked.
func (w *Workspace) reshare(ctx context.Context, at place, ids []string) (shared bool, err error) {
	var file *slack.File
	err = w.insist(ctx, "files.info", func() (err error) {
		file, _, _, err = w.api.GetFileInfoContext(ctx, ids[0], 0, 0)
		return err
	})
	known := err == nil
	if known && len(file.Shares.Public)+len(file.Shares.Private) > 0 || !known && !refused(err) {
		return known, err
	}
	if err = w.share(ctx, at, "", ids); refused(err) && !gone(err) {
		return known, nil
	}
	return err == nil, err
}
