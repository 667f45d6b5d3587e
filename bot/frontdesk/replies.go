package frontdesk

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"deskforce/bot/cache"
	"deskforce/bot/inbox"
	"deskforce/bot/slackapi"
	"deskforce/bot/typed"
	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/work"
)

// message takes a message as a reply, a command or something to answer.
func (d *Desk) message(ctx context.Context, in *inbox.Input) error {
	id, err := in.Request()
	switch {
	case err != nil:
	case id != 0:
		err = d.inThread(ctx, in, id)
	case in.Addressed():
		err = d.addressedMessage(ctx, in)
	}
	if errors.Is(err, office.ErrNotAddressed) {
		return in.Show(ctx, view.Unsent(id, messageRef(in).Name))
	}
	if refusal, ok := errors.AsType[*work.Refusal](err); ok && refusal.AskAdmin && in.Thread != "" {
		// Someone who is no client may go on talking to their colleagues in the thread.
		first, err := in.Claim("refused/" + in.Lane() + "/" + in.User)
		if !first {
			return err
		}
	}
	return err
}

func (d *Desk) reply(ctx context.Context, in *inbox.Input, id work.RequestID, addressed bool) error {
	reply := office.Reply{Message: words(d.slack.Read(ctx, in.Message)), Sent: slackapi.TimeOf(in.Message.Timestamp), Addressed: addressed, Edited: in.Edit}
	if err := d.office.Hears(in.Actor, id, reply); err != nil {
		return err
	}
	files := typed.Files(*in.Message)
	if in.Edit {
		files = nil // they came with the reply as it first was
	}
	if err := d.attach(ctx, &reply.Message, files); err != nil {
		return err
	}
	in.ReactOnceTaken()
	return d.office.Reply(in.Actor, id, reply)
}

// messageRef names the input's message in a button, for [Desk.recall].
func messageRef(in *inbox.Input) view.Ref {
	return view.Ref{Name: in.Thread + "/" + in.Message.Timestamp}
}

// recall gives a click the actor's own message that its button names, and that
// message's thread, if they have the right that is needed.
func (d *Desk) recall(ctx context.Context, in *inbox.Input, need office.Right) error {
	if _, err := d.office.Company(in.Actor, need); err != nil {
		return err
	}
	thread, ts, _ := strings.Cut(in.Ref.Name, "/")
	messages, err := d.slack.Messages(ctx, slackapi.Place{Channel: in.Channel, Thread: cmp.Or(thread, ts)}, slackapi.TimeOf(ts).Add(-time.Second))
	if err != nil && !slackapi.Refused(err) {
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
func (d *Desk) sendToTeam(ctx context.Context, in *inbox.Input) error {
	if _, err := d.office.Request(in.Actor, office.Use, in.Ref.Request); err != nil {
		return err
	}
	if err := d.recall(ctx, in, office.Use); err != nil {
		return err
	}
	in.Actor.Input = "sent/" + in.Channel + "/" + in.Message.Timestamp + "/" + cache.Digest([]byte(in.Message.Text))
	if err := d.reply(ctx, in, in.Ref.Request, true); err != nil && !errors.Is(err, office.ErrRepeated) {
		return err
	}
	return in.Replace(ctx, view.Message{Text: "Sent to the team."})
}
