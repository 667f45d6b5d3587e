package bot

import (
	"context"
	"errors"
	"slices"

	"deskforce/bot/view"
	"deskforce/office/work"
	"deskforce/storage"
)

// revise sends a request's edits of earlier posts. It leaves an edit of what
// is yet to be posted, after which the courier wakes it again.
func (b *Bot) revise(ctx context.Context, id work.RequestID) error {
	letters, err := b.db.Outbox(id)
	for i := 0; err == nil && i < len(letters); i++ {
		l := &letters[i]
		about := func(other storage.Outgoing) bool { return other.Subject == l.Subject }
		switch {
		case !l.Edit:
		case slices.ContainsFunc(letters[:i], func(o storage.Outgoing) bool { return about(o) && !o.Edit }):
		case l.Doubt.IsZero() && slices.ContainsFunc(letters[i+1:], about): // a later edit replaces it
			err = b.db.Write(func(tx *storage.Tx) error { return tx.DropOutgoing(l) })
		default:
			err = b.rewrite(ctx, l)
		}
	}
	return err
}

// rewrite edits the messages that show a letter's subject. If it now takes fewer
// the rest are removed, and if more they are posted.
func (b *Bot) rewrite(ctx context.Context, l *storage.Outgoing) error {
	r, err := b.db.Request(l.Request)
	if err != nil {
		return err
	}
	posts, err := b.db.Posts(l)
	if err != nil {
		return err
	}
	messages := view.Notice(l.Notice, r.Client)
	for _, p := range posts {
		if p.Part >= len(messages) {
			err = b.slack.remove(ctx, p.Channel, p.TS)
		} else {
			err = b.slack.edit(ctx, p.Channel, p.TS, func() (*view.Message, error) { return &messages[p.Part], nil })
		}
		if err != nil && !refused(err) {
			return err
		}
		l.Part = max(l.Part, p.Part+1)
	}
	if l.Part > 0 && l.Part < len(messages) {
		t, err := b.db.Thread(l.Request)
		if err != nil {
			return err
		}
		if t.TS != "" {
			if err := b.send(ctx, l, place{t.Channel, t.TS}, messages); !gone(err) && !threadClosed(err) {
				return err
			}
		}
	}
	return b.db.Write(func(tx *storage.Tx) error { return errors.Join(tx.DropPosts(l, len(messages)), tx.DropOutgoing(l)) })
}
