package bot

import (
	"context"
	"time"

	"github.com/slack-go/slack"

	"deskforce/bot/view"
)

// A place is where a message goes: a channel, or a thread in it.
type place struct{ channel, thread string }

func (p place) limit() string { return "chat.postMessage " + p.channel }

// options returns a message as the Web API takes it, with link previews off.
func options(m view.Message, thread string) []slack.MsgOption {
	all := []slack.MsgOption{
		slack.MsgOptionText(m.Text, false), slack.MsgOptionBlocks(m.Blocks...),
		slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl(),
	}
	if thread != "" {
		all = append(all, slack.MsgOptionTS(thread))
	}
	if thread != "" && m.Broadcast {
		all = append(all, slack.MsgOptionBroadcast())
	}
	if m.As.Name != "" {
		all = append(all, slack.MsgOptionUsername(m.As.Name), slack.MsgOptionIconEmoji(m.As.Avatar))
	}
	return all
}

// A posting is one message that must show exactly once. Slack has no key for
// that, so ours goes in the metadata, where it can be looked for.
type posting struct {
	at      place
	message view.Message
	key     string
	doubt   time.Time    // when an earlier attempt may have succeeded, unless it is zero
	before  func() error // stores that an attempt is being made
}

const metadataType = "deskforce_post"

// post returns the timestamp of a posting's message, having posted it if need be.
// If Slack takes neither its blocks nor its bare words, the timestamp is empty.
func (b *Bot) post(ctx context.Context, p posting) (ts string, err error) {
	p.key = b.db.Company().ID + "-" + p.key
	if !p.doubt.IsZero() {
		if ts, err := b.lookUp(ctx, p); ts != "" || err != nil {
			return ts, err
		}
	}
	for _, m := range []view.Message{p.message, p.message.Bare()} {
		if ts, err = b.attempt(ctx, p, m); !refused(err) || gone(err) || threadClosed(err) {
			return ts, err
		}
		b.log.Error("Slack refused a message", "key", p.key, "error", err)
	}
	return "", nil
}

func (b *Bot) lookUp(ctx context.Context, p posting) (ts string, err error) {
	messages, err := b.slack.messages(ctx, p.at, p.doubt.Add(-clockSkew))
	for _, m := range messages {
		if m.BotID == b.slack.self.BotID && m.Metadata.EventType == metadataType && m.Metadata.EventPayload["key"] == p.key {
			return m.Timestamp, nil
		}
	}
	if refused(err) && !threadClosed(err) || undecodable(err) { // twice is better than never
		return "", nil
	}
	return "", err
}

func (b *Bot) attempt(ctx context.Context, p posting, m view.Message) (ts string, err error) {
	w := b.slack
	metadata := slack.MsgOptionMetadata(slack.SlackMetadata{EventType: metadataType, EventPayload: map[string]any{"key": p.key}})
	var posted slack.Message
	err = w.call(ctx, p.at.limit(), func() (err error) {
		if err := p.before(); err != nil {
			return err
		}
		_, ts, posted, err = w.api.PostMessageWithResponseContext(ctx, p.at.channel, append(options(m, p.at.thread), metadata)...)
		return err
	})
	if err != nil || p.at.thread == "" || posted.Timestamp == "" || posted.ThreadTimestamp != "" {
		return ts, err
	}
	// A reply to a deleted message lands in the channel. One under an employee's name cannot be removed.
	if m.As.Name == "" {
		if err := w.remove(ctx, p.at.channel, ts); err != nil {
			b.log.Warn("a stray reply could not be removed", "channel", p.at.channel, "error", err)
		}
	}
	return "", errRootDeleted
}

// edit replaces a message by what draw returns when Slack is ready for it, unless
// that is nil. If Slack refuses the blocks, the bare words go.
func (w *Workspace) edit(ctx context.Context, channel, ts string, draw func() (*view.Message, error)) error {
	return w.call(ctx, "chat.update", func() error {
		m, err := draw()
		if m == nil || err != nil {
			return err
		}
		_, _, _, err = w.api.UpdateMessageContext(ctx, channel, ts, slack.MsgOptionText(m.Text, false), slack.MsgOptionBlocks(m.Blocks...))
		if refused(err) && !uneditable(err) && retryAfter(err) == 0 {
			_, _, _, err = w.api.UpdateMessageContext(ctx, channel, ts, slack.MsgOptionText(view.Split(m.Bare().Text, 4000)[0], false))
		}
		return err
	})
}

// uneditable reports whether a message can never be edited again.
func uneditable(err error) bool {
	return gone(err) || hasCode(err, "message_not_found", "cant_update_message", "edit_window_closed")
}

// remove deletes one of the app's own messages, if Slack lets it.
func (w *Workspace) remove(ctx context.Context, channel, ts string) error {
	err := w.insist(ctx, "chat.delete", func() error {
		_, _, err := w.api.DeleteMessageContext(ctx, channel, ts)
		return err
	})
	if refused(err) {
		return nil
	}
	return err
}
