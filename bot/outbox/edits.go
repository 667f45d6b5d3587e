package outbox

import (
	"context"
	"errors"
	"slices"

	"deskforce/bot/slackapi"
	"deskforce/bot/view"
	"deskforce/office/work"
	"deskforce/storage"
)

// sendEdits sends a request's edits of earlier posts. It leaves an edit of what
// is yet to be posted, after which [Outbox.deliver] wakes it again.
func (o *Outbox) sendEdits(ctx context.Context, id work.RequestID) error {
	notices, err := o.db.Outbox(id)
	for i := 0; err == nil && i < len(notices); i++ {
		n := &notices[i]
		about := func(other storage.Outgoing) bool { return other.Subject == n.Subject }
		switch {
		case !n.Edit:
		case slices.ContainsFunc(notices[:i], func(earlier storage.Outgoing) bool { return about(earlier) && !earlier.Edit }):
		case n.Doubt.IsZero() && slices.ContainsFunc(notices[i+1:], about): // a later edit replaces it
			err = o.db.Write(func(tx *storage.Tx) error { return tx.DropOutgoing(n) })
		default:
			err = o.rewrite(ctx, n)
		}
	}
	return err
}

// rewrite edits the messages that show a notice's subject. If it now takes fewer
// the rest are removed, and if more they are posted.
func (o *Outbox) rewrite(ctx context.Context, n *storage.Outgoing) error {
	r, err := o.db.Request(n.Request)
	if err != nil {
		return err
	}
	posts, err := o.db.Posts(n)
	if err != nil {
		return err
	}
	messages := view.Notice(n.Notice, r.Client)
	for _, p := range posts {
		if p.Part >= len(messages) {
			err = o.slack.Remove(ctx, p.Channel, p.TS)
		} else {
			err = o.slack.Edit(ctx, p.Channel, p.TS, func() (*view.Message, error) { return &messages[p.Part], nil })
		}
		if err != nil && !slackapi.Refused(err) {
			return err
		}
		n.Part = max(n.Part, p.Part+1)
	}
	if n.Part > 0 && n.Part < len(messages) {
		t, err := o.db.Thread(n.Request)
		if err != nil {
			return err
		}
		if t.TS != "" {
			if err := o.send(ctx, n, slackapi.Place{Channel: t.Channel, Thread: t.TS}, messages); !slackapi.Gone(err) && !slackapi.ThreadClosed(err) {
				return err
			}
		}
	}
	return o.db.Write(func(tx *storage.Tx) error { return errors.Join(tx.DropPosts(n, len(messages)), tx.DropOutgoing(n)) })
}
