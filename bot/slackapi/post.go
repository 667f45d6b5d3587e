package slackapi

import (
	"context"
	"time"

	"github.com/slack-go/slack"

	"deskforce/bot/view"
)

// A Place is where a message goes: a channel, or a thread in it.
type Place struct{ Channel, Thread string }

func (p Place) limit() string { return "chat.postMessage " + p.Channel }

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

// A Posting is one message that must show exactly once. Slack has no key for
// that, so ours goes in the metadata, where it can be looked for.
type Posting struct {
	At      Place
	Message view.Message
	Key     string       // that no other posting in the workspace has
	Doubt   time.Time    // when an earlier attempt may have succeeded, unless it is zero
	Before  func() error // stores that an attempt is being made
}

const metadataType = "deskforce_post"

// PostOnce returns the timestamp of a posting's message, having posted it if need be.
// If Slack takes neither its blocks nor its bare words, the timestamp is empty.
func (w *Workspace) PostOnce(ctx context.Context, p Posting) (ts string, err error) {
	if !p.Doubt.IsZero() {
		if ts, err := w.lookUp(ctx, p); ts != "" || err != nil {
			return ts, err
		}
	}
	for _, m := range []view.Message{p.Message, p.Message.Bare()} {
		ts, err = w.tryPost(ctx, p, m)
		if !Refused(err) || Gone(err) || ThreadClosed(err) {
			return ts, err
		}
		w.log.Error("Slack refused a message", "key", p.Key, "error", err)
	}
	return "", nil
}

func (w *Workspace) lookUp(ctx context.Context, p Posting) (ts string, err error) {
	messages, err := w.Messages(ctx, p.At, p.Doubt.Add(-ClockSkew))
	for _, m := range messages {
		if m.BotID == w.self.BotID && m.Metadata.EventType == metadataType && m.Metadata.EventPayload["key"] == p.Key {
			return m.Timestamp, nil
		}
	}
	if Refused(err) && !ThreadClosed(err) || Undecodable(err) { // twice is better than never
		return "", nil
	}
	return "", err
}

func (w *Workspace) tryPost(ctx context.Context, p Posting, m view.Message) (ts string, err error) {
	metadata := slack.MsgOptionMetadata(slack.SlackMetadata{EventType: metadataType, EventPayload: map[string]any{"key": p.Key}})
	var posted slack.Message
	err = w.call(ctx, p.At.limit(), func() (err error) {
		if err := p.Before(); err != nil {
			return err
		}
		_, ts, posted, err = w.api.PostMessageWithResponseContext(ctx, p.At.Channel, append(options(m, p.At.Thread), metadata)...)
		return err
	})
	if err != nil || p.At.Thread == "" || posted.Timestamp == "" || posted.ThreadTimestamp != "" {
		return ts, err
	}
	// A reply to a deleted message lands in the channel. One under an employee's name cannot be removed.
	if m.As.Name == "" {
		if err := w.Remove(ctx, p.At.Channel, ts); err != nil {
			w.log.Warn("a stray reply could not be removed", "channel", p.At.Channel, "error", err)
		}
	}
	return "", errRootDeleted
}

// Edit replaces a message by what draw returns when Slack is ready for it, unless
// that is nil. If Slack refuses the blocks, the bare words go.
func (w *Workspace) Edit(ctx context.Context, channel, ts string, draw func() (*view.Message, error)) error {
	return w.call(ctx, "chat.update", func() error {
		m, err := draw()
		if m == nil || err != nil {
			return err
		}
		_, _, _, err = w.api.UpdateMessageContext(ctx, channel, ts, slack.MsgOptionText(m.Text, false), slack.MsgOptionBlocks(m.Blocks...))
		if Refused(err) && !Uneditable(err) && retryAfter(err) == 0 {
			_, _, _, err = w.api.UpdateMessageContext(ctx, channel, ts, slack.MsgOptionText(view.Split(m.Bare().Text, 4000)[0], false))
		}
		return err
	})
}

// Uneditable reports whether a message can never be edited again.
func Uneditable(err error) bool {
	return Gone(err) || HasCode(err, "message_not_found", "cant_update_message", "edit_window_closed")
}

// Remove deletes one of the app's own messages, if Slack lets it.
func (w *Workspace) Remove(ctx context.Context, channel, ts string) error {
	err := w.insist(ctx, "chat.delete", func() error {
		_, _, err := w.api.DeleteMessageContext(ctx, channel, ts)
		return err
	})
	if Refused(err) {
		return nil
	}
	return err
}

// Post sends a message that nothing keeps track of. It is not tried again if it may have been posted.
func (w *Workspace) Post(ctx context.Context, at Place, m view.Message) error {
	return w.call(ctx, at.limit(), func() error {
		_, _, err := w.api.PostMessageContext(ctx, at.Channel, options(m, at.Thread)...)
		return err
	})
}

// PostEphemeral shows a message to one person alone.
func (w *Workspace) PostEphemeral(ctx context.Context, at Place, person string, m view.Message) error {
	return w.insist(ctx, "chat.postEphemeral", func() error {
		_, err := w.api.PostEphemeralContext(ctx, at.Channel, person, options(m, at.Thread)...)
		return err
	})
}

// Respond answers a command or a click privately, through its response URL.
func (w *Workspace) Respond(ctx context.Context, responseURL, thread string, m view.Message, replace bool) error {
	message := &slack.WebhookMessage{
		Text: m.Text, ThreadTimestamp: thread, ResponseType: slack.ResponseTypeEphemeral, ReplaceOriginal: replace,
		UnfurlLinks: new(false), UnfurlMedia: new(false),
	}
	if len(m.Blocks) > 0 {
		message.Blocks = &slack.Blocks{BlockSet: m.Blocks}
	}
	return slack.PostWebhookCustomHTTPContext(ctx, responseURL, w.http, message)
}

// React puts an emoji on a message.
func (w *Workspace) React(ctx context.Context, channel, ts, emoji string) error {
	return w.call(ctx, "reactions.add", func() error {
		return w.api.AddReactionContext(ctx, emoji, slack.NewRefToMessage(channel, ts))
	})
}
