package inbox

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"deskforce/bot/jobs"
	"deskforce/bot/slackapi"
	"deskforce/bot/typed"
	"deskforce/bot/view"
	"deskforce/office/work"
	"deskforce/storage"
)

// messageInput returns a message as an input if it may be meant for us: a person's DM,
// a mention, or a reply in a request's thread that is not for someone else.
func (b *Inbox) messageInput(channel string, m *slack.Msg) *Input {
	if !b.slack.Spoken(m) {
		return nil
	}
	in := &Input{Kind: Message, Key: messageKey(channel, m.Timestamp), User: m.User, Channel: channel, Message: m, inbox: b}
	if m.ThreadTimestamp != m.Timestamp {
		in.Thread = m.ThreadTimestamp
	}
	if id, err := in.Request(); id != 0 || err != nil {
		if b.leftAlone(m) {
			return nil
		}
	} else if !in.Addressed() {
		return nil
	}
	return in
}

// Addressed reports whether a message speaks to the app.
func (in *Input) Addressed() bool {
	return view.IsDM(in.Channel) || slices.Contains(typed.Plain(in.Message.Text, nil).Users, in.inbox.slack.Self())
}

// leftAlone reports whether a reply is an aside, or starts with a mention of someone else.
func (b *Inbox) leftAlone(m *slack.Msg) bool {
	text := strings.TrimSpace(m.Text)
	rest := b.slack.WithoutMention(text)
	toAnother := rest == text && (strings.HasPrefix(text, "<@") || strings.HasPrefix(text, "<!subteam"))
	return toAnother || work.IsAside(typed.Plain(rest, nil).Words)
}

// Request returns the request in whose thread a message is, or 0. It returns
// [jobs.ErrNotYet] if the thread may be under a board that is just being posted, or
// under a DM that has yet to act.
func (in *Input) Request() (work.RequestID, error) {
	if in.Thread == "" {
		return 0, nil
	}
	if view.IsDM(in.Channel) {
		if awaits, err := in.inbox.db.Awaits(messageKey(in.Channel, in.Thread)); awaits || err != nil {
			return 0, cmp.Or(err, jobs.ErrNotYet)
		}
	}
	t, err := in.inbox.db.ThreadAt(in.Channel, in.Thread)
	if err != nil || t.TS != "" {
		return t.Request, err
	}
	parent := in.Message.ParentUserId
	if t.ID != 0 && slackapi.TimeOf(in.Thread).After(t.Touched.Add(-slackapi.ClockSkew)) && (parent == "" || parent == in.inbox.slack.Self()) {
		return 0, jobs.ErrNotYet
	}
	return 0, nil
}

// ReactOnceTaken has the transaction that takes a message leave its reaction in the
// inbox, where it survives a restart and holds up no later message.
func (in *Input) ReactOnceTaken() {
	b := in.inbox
	owed := &Input{Kind: receipt, Key: "receipt/" + in.Actor.Input, User: in.User, Channel: in.Channel, Text: in.Message.Timestamp, Edit: in.Edit, inbox: b}
	in.Actor.Receipt = func(tx *storage.Tx) error {
		tx.After(func() { b.dispatch([]*Input{owed}) })
		_, err := b.receive(tx, owed)
		return err
	}
}

// ReactNow tries to give a message its reaction ahead of [Input.ReactOnceTaken], and does not wait.
func (in *Input) ReactNow() {
	early := &Input{Channel: in.Channel, Text: in.Message.Timestamp, Edit: in.Edit}
	in.inbox.jobs.Go(func(ctx context.Context) { _ = in.inbox.react(ctx, early) }) // the receipt tries again
}

// Smile answers a message that needs no words.
func (in *Input) Smile(ctx context.Context) error {
	return in.inbox.reactWith(ctx, in.Channel, in.Message.Timestamp, "slightly_smiling_face")
}

// react marks a message as taken.
func (b *Inbox) react(ctx context.Context, in *Input) error {
	if in.Edit {
		return b.reactWith(ctx, in.Channel, in.Text, "pencil2")
	}
	return b.reactWith(ctx, in.Channel, in.Text, "eyes")
}

func (b *Inbox) reactWith(ctx context.Context, channel, ts, emoji string) error {
	err := b.slack.React(ctx, channel, ts, emoji)
	if slackapi.Unavailable(err) || slackapi.SignedOut(err) {
		return err
	}
	return nil // it has one already, or cannot be given one
}
