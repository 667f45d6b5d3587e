package bot

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/slack-go/slack"

	"deskforce/bot/view"
	"deskforce/storage"
)

// memory is how long the inbox remembers a message, and so for how long the
// thread of a request that is over is still read back.
const memory = 3 * 24 * time.Hour

// readBack finds what was said while no socket was open, and feeds it through
// the live path. It reads everything since the horizon and lets the inbox drop
// what it knows, because events come in any order: having seen a later message
// says nothing about an earlier one. It reads one place at a time, which leaves
// Slack's allowance to live work, and one that fails holds up no other.
func (b *Bot) readBack(ctx context.Context, _ only) error {
	next := b.now().Add(-memory)
	horizon, err := b.db.Horizon()
	if err != nil {
		return err
	}
	threads, failed := b.db.LiveThreads(horizon)
	for _, t := range threads {
		failed = cmp.Or(failed, b.catchUp(ctx, place{t.Channel, t.TS}, horizon))
	}
	dms, err := b.slack.conversations(ctx, b.slack.self.UserID, "im")
	if !refused(err) {
		failed = cmp.Or(failed, err)
	}
	for _, id := range dms {
		if view.IsDM(id) {
			failed = cmp.Or(failed, b.catchUp(ctx, place{channel: id}, horizon))
		}
	}
	if failed != nil || next.Before(horizon) {
		return failed
	}
	return b.db.Write(func(tx *storage.Tx) error { return tx.MoveHorizon(next) })
}

func (b *Bot) catchUp(ctx context.Context, at place, horizon time.Time) error {
	messages, err := b.slack.messages(ctx, at, horizon)
	switch {
	case threadClosed(err) || len(messages) > 0 && messages[0].SubType == "tombstone":
		b.deleted(at.channel, at.thread)
	case refused(err) || undecodable(err):
		b.log.Warn("cannot read back", "channel", at.channel, "thread", at.thread, "error", err)
	case err != nil:
		return err
	}
	var inputs []*input
	for _, m := range messages {
		if in := b.screen(at.channel, &m.Msg); in != nil && timeOf(m.Timestamp).After(horizon) {
			inputs = append(inputs, in)
		}
	}
	fresh, err := b.store(b.db.Write, inputs...)
	b.dispatch(fresh)
	return err
}

// messages returns, oldest first and with their metadata, what a thread or a
// channel itself has had since a time. A thread's first message always comes too.
func (w *Workspace) messages(ctx context.Context, at place, since time.Time) (all []slack.Message, err error) {
	if at.thread == "" {
		err = w.pages(ctx, "conversations.history", func(cursor string) (string, error) {
			page, err := w.api.GetConversationHistoryContext(ctx, &slack.GetConversationHistoryParameters{
				ChannelID: at.channel, Oldest: stamp(since), Cursor: cursor, Limit: 200, IncludeAllMetadata: true,
			})
			if err != nil {
				return "", err
			}
			all = append(all, page.Messages...)
			return page.ResponseMetaData.NextCursor, nil
		})
		slices.Reverse(all)
		return all, err
	}
	err = w.pages(ctx, "conversations.replies", func(cursor string) (string, error) {
		page, _, next, err := w.api.GetConversationRepliesContext(ctx, &slack.GetConversationRepliesParameters{
			ChannelID: at.channel, Timestamp: at.thread, Oldest: stamp(since), Cursor: cursor, Limit: 200, IncludeAllMetadata: true,
		})
		if cursor != "" {
			page = slices.DeleteFunc(page, func(m slack.Message) bool { return m.Timestamp == at.thread })
		}
		all = append(all, page...)
		return next, err
	})
	return all, err
}
