package outbox

import (
	"context"

	"deskforce/bot/slackapi"
	"deskforce/bot/view"
	"deskforce/office/work"
	"deskforce/storage"
)

// sendInChat posts a notice of an answer's where its question was asked. If that
// place has gone, it goes to the DM of whoever asked.
func (o *Outbox) sendInChat(ctx context.Context, n *storage.Outgoing, client string) error {
	messages := view.Notice(n.Notice, client)
	err := o.send(ctx, n, slackapi.Place{Channel: n.Room, Thread: n.Thread}, messages)
	if slackapi.Gone(err) || slackapi.ThreadClosed(err) {
		var dm work.Room
		dm, err = o.slack.DM(ctx, client)
		if err == nil {
			err = o.send(ctx, n, slackapi.Place{Channel: dm.ID}, messages)
		}
	}
	if !slackapi.Refused(err) {
		return err
	}
	o.log.Warn("an answer is dropped", "request", n.Request, "error", err)
	return o.db.Write(func(tx *storage.Tx) error { return tx.DropOutgoing(n) })
}

// uploads returns the files that go with a notice.
func (o *Outbox) uploads(n work.Notice) (files []work.Upload, err error) {
	if n.Report != nil {
		return o.office.Uploads(n.Report.Delivery)
	}
	for _, file := range n.Answer.Files {
		files = append(files, work.Upload{Name: file.Name, Data: file.Data})
	}
	return files, nil
}
