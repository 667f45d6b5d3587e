package bot

import (
	"bytes"
	"context"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

// upload shares files, none of them empty, in a conversation that the app is in.
// The comment is mrkdwn.
func (w *Workspace) upload(ctx context.Context, at place, comment string, files ...work.Upload) error {
	ids, err := w.stage(ctx, files)
	if err != nil {
		return err
	}
	return w.share(ctx, at, comment, ids)
}

// stage sends files' contents. Nobody sees them until they are shared.
func (w *Workspace) stage(ctx context.Context, files []work.Upload) (ids []string, err error) {
	for _, file := range files {
		var target *slack.GetUploadURLExternalResponse
		err := w.insist(ctx, "files.getUploadURLExternal", func() (err error) {
			target, err = w.api.GetUploadURLExternalContext(ctx, slack.GetUploadURLExternalParameters{FileName: file.Name, FileSize: len(file.Data)})
			if err != nil {
				return err
			}
			return w.api.UploadToURL(ctx, slack.UploadToURLParameters{UploadURL: target.UploadURL, Filename: file.Name, Reader: bytes.NewReader(file.Data)})
		})
		if err != nil {
			return nil, err
		}
		ids = append(ids, target.FileID)
	}
	return ids, nil
}

// share posts staged files as one message. Slack allows it once for each file.
func (w *Workspace) share(ctx context.Context, at place, comment string, ids []string) error {
	params := slack.CompleteUploadExternalParameters{Channel: at.channel, ThreadTimestamp: at.thread, InitialComment: comment}
	for _, id := range ids {
		params.Files = append(params.Files, slack.FileSummary{ID: id})
	}
	return w.call(ctx, "files.completeUploadExternal", func() error {
		_, err := w.api.CompleteUploadExternalContext(ctx, params)
		return err
	})
}
