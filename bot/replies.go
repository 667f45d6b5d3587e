package bot

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"deskforce/bot/typed"
	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/work"
	"deskforce/storage"
)

// clockSkew is how far Slack's clock may be from ours.
const clockSkew = 5 * time.Minute

// request returns the request in whose thread a message is, or 0. It returns
// [errNotYet] if the thread may be under a board that is just being posted, or
// under a DM that has yet to act.
func (in *input) request() (work.RequestID, error) {
	if in.Thread == "" {
		return 0, nil
	}
	if view.IsDM(in.Channel) {
		if awaits, err := in.bot.db.Awaits(messageKey(in.Channel, in.Thread)); awaits || err != nil {
			return 0, cmp.Or(err, errNotYet)
		}
	}
	t, err := in.bot.db.ThreadAt(in.Channel, in.Thread)
	if err != nil || t.TS != "" {
		return t.Request, err
	}
	parent := in.Message.ParentUserId
	if t.ID != 0 && timeOf(in.Thread).After(t.Touched.Add(-clockSkew)) && (parent == "" || parent == in.bot.slack.self.UserID) {
		return 0, errNotYet
	}
	return 0, nil
}

// message takes a message as a reply, a command or a new request.
func (b *Bot) message(ctx context.Context, in *input) error {
	id, err := in.request()
	switch {
	case err != nil:
	case id != 0:
		err = b.reply(ctx, in, id, in.addressed())
	case in.addressed():
		err = b.addressedMessage(ctx, in)
	}
	if errors.Is(err, office.ErrNotAddressed) {
		return in.show(ctx, view.Unsent(id, in.messageRef().Name))
	}
	if refusal, ok := errors.AsType[*work.Refusal](err); ok && refusal.AskAdmin && in.Thread != "" {
		// Someone who is no client may go on talking to their colleagues in the thread.
		if first, err := b.claim("refused/" + in.lane() + "/" + in.User); !first {
			return err
		}
	}
	return err
}

func (b *Bot) reply(ctx context.Context, in *input, id work.RequestID, addressed bool) error {
	reply := office.Reply{Message: in.read(ctx, in.Message), Sent: timeOf(in.Message.Timestamp), Addressed: addressed, Edited: in.Edit}
	if err := b.office.Hears(in.actor, id, reply); err != nil {
		return err
	}
	files := in.Message.Files
	if in.Edit {
		files = nil // they came with the reply as it first was
	}
	if err := b.attach(ctx, &reply.Message, files); err != nil {
		return err
	}
	in.reactOnceTaken()
	return b.office.Reply(in.actor, id, reply)
}

// read returns what a message says, without the mention of the app that it starts with.
func (in *input) read(ctx context.Context, m *slack.Msg) office.Message {
	w := in.bot.slack
	text := typed.Message(*m, w.names(ctx))
	if w.withoutMention(m.Text) != m.Text {
		text.Words = strings.TrimLeft(strings.TrimPrefix(strings.TrimSpace(text.Words), "@"+w.names(ctx)(w.self.UserID)), afterMention)
	}
	return words(text)
}

// reactOnceTaken has the step that takes a message leave its reaction in the
// inbox, where it survives a restart and holds up no later message.
func (in *input) reactOnceTaken() {
	b := in.bot
	receipt := &input{Kind: receiptInput, Key: "receipt/" + in.actor.Input, User: in.User, Channel: in.Channel, Text: in.Message.Timestamp, Edit: in.Edit, bot: b}
	in.actor.Receipt = func(tx *storage.Tx) error {
		tx.After(func() { b.dispatch([]*input{receipt}) })
		_, err := b.receive(tx, receipt)
		return err
	}
}

// react marks a message as taken.
func (b *Bot) react(ctx context.Context, in *input) error {
	name := "eyes"
	if in.Edit {
		name = "pencil2"
	}
	err := b.slack.call(ctx, "reactions.add", func() error {
		return b.slack.api.AddReactionContext(ctx, name, slack.NewRefToMessage(in.Channel, in.Text))
	})
	if unavailable(err) || signedOut(err) {
		return err
	}
	return nil // it has one already, or cannot be given one
}

// messageRef names the input's message in a button, for [input.recall].
func (in *input) messageRef() view.Ref { return view.Ref{Name: in.Thread + "/" + in.Message.Timestamp} }

// recall gives a click the actor's own message that its button names, and that
// message's thread, if they have the right that is needed.
func (in *input) recall(ctx context.Context, need office.Right) error {
	if _, err := in.bot.office.Company(in.actor, need); err != nil {
		return err
	}
	thread, ts, _ := strings.Cut(in.Ref.Name, "/")
	messages, err := in.bot.slack.messages(ctx, place{in.Channel, cmp.Or(thread, ts)}, timeOf(ts).Add(-time.Second))
	if err != nil && !refused(err) {
		return err
	}
	i := slices.IndexFunc(messages, func(m slack.Message) bool { return m.Timestamp == ts && m.User == in.User })
	if i < 0 {
		return work.Refuse("That message cannot be found. Write it again, starting with @Deskforce.")
	}
	in.Message, in.Thread = &messages[i].Msg, thread
	return nil
}

// sendToTeam has another client's reply count after all.
func (b *Bot) sendToTeam(ctx context.Context, in *input) error {
	if _, err := b.office.Request(in.actor, office.Use, in.Ref.Request); err != nil {
		return err
	}
	if err := in.recall(ctx, office.Use); err != nil {
		return err
	}
	in.actor.Input = "sent/" + in.Channel + "/" + in.Message.Timestamp + "/" + digest([]byte(in.Message.Text))
	if err := b.reply(ctx, in, in.Ref.Request, true); err != nil && !errors.Is(err, office.ErrRepeated) {
		return err
	}
	return in.replace(ctx, view.Message{Text: "Sent to the team."})
}
