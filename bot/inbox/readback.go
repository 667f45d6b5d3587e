package inbox

import (
	"cmp"
	"context"
	"time"

	"deskforce/bot/slackapi"
	"deskforce/bot/view"
	"deskforce/storage"
)

// memory is how long the inbox remembers a message, and so for how long the
// thread of a request that is over is still read back.
const memory = 3 * 24 * time.Hour

// chatsReadBack is how many threads are read back that have a conversation and no request.
const chatsReadBack = 30

// readBack finds what was said while no socket was open, and feeds it through
// the live path. It reads everything since the horizon and lets the inbox drop
// what it knows, because events come in any order: having seen a later message
// says nothing about an earlier one. It reads one place at a time, which leaves
// Slack's allowance to live work, and one that fails holds up no other.
func (b *Inbox) readBack(ctx context.Context) error {
	next := b.slack.Now().Add(-memory)
	horizon, err := b.db.Horizon()
	if err != nil {
		return err
	}
	threads, failed := b.db.LiveThreads(horizon)
	chats, err := b.db.ChatThreads(horizon, chatsReadBack)
	failed = cmp.Or(failed, err)
	for _, t := range append(threads, chats...) {
		failed = cmp.Or(failed, b.catchUp(ctx, slackapi.Place{Channel: t.Channel, Thread: t.TS}, horizon))
	}
	dms, err := b.slack.DMs(ctx)
	if !slackapi.Refused(err) {
		failed = cmp.Or(failed, err)
	}
	for _, id := range dms {
		if view.IsDM(id) {
			failed = cmp.Or(failed, b.catchUp(ctx, slackapi.Place{Channel: id}, horizon))
		}
	}
	if failed != nil || next.Before(horizon) {
		return failed
	}
	return b.db.Write(func(tx *storage.Tx) error { return tx.MoveHorizon(next) })
}

func (b *Inbox) catchUp(ctx context.Context, at slackapi.Place, horizon time.Time) error {
	messages, err := b.slack.Messages(ctx, at, horizon)
	switch {
	case slackapi.ThreadClosed(err) || len(messages) > 0 && messages[0].SubType == "tombstone":
		b.deleted(at.Channel, at.Thread)
	case slackapi.Refused(err) || slackapi.Undecodable(err):
		b.log.Warn("cannot read back", "channel", at.Channel, "thread", at.Thread, "error", err)
	case err != nil:
		return err
	}
	var inputs []*Input
	for _, m := range messages {
		if in := b.messageInput(at.Channel, &m.Msg); in != nil && slackapi.TimeOf(m.Timestamp).After(horizon) {
			inputs = append(inputs, in)
		}
	}
	fresh, err := b.store(b.db.Write, inputs...)
	b.dispatch(fresh)
	return err
}
