package frontdesk

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"deskforce/bot/inbox"
	"deskforce/bot/slackapi"
	"deskforce/bot/typed"
	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/work"
)

func (d *Desk) routeAssign() {
	onCommand(d, d.assignCommand)
	d.onClick(view.Assign, func(ctx context.Context, in *inbox.Input) error {
		return d.openAssign(ctx, in, view.Draft{Options: typed.Options{Project: in.Ref.Name}, Continues: in.Ref.Request})
	})
	d.onClick(view.ConfirmCommand, d.confirmCommand)
	d.onClick(view.AssignMessage, d.assignOwnMessage)
	d.onForm(view.Assign, d.assignForm)
	d.onForm(view.AssignMessage, d.assignForm)
}

func (d *Desk) assignCommand(ctx context.Context, in *inbox.Input, c typed.Assign) error {
	request := d.requestIn(ctx, in, c.Request)
	if request.Text == "" {
		return d.openAssign(ctx, in, view.Draft{Options: c.Options})
	}
	order := office.Order{Message: request, To: c.To, Budget: c.Budget, PlanFirst: c.Plan, Project: c.Project}
	return d.assign(ctx, in, in.Channel, order)
}

// addressedMessage takes a DM or a mention outside any request's thread.
func (d *Desk) addressedMessage(ctx context.Context, in *inbox.Input) error {
	text := d.slack.WithoutMention(in.Message.Text)
	switch {
	case !typed.IsCommand(text, func(c typed.Command) bool { return d.exists(ctx, in, c) }):
		return d.talk(ctx, in, 0)
	case in.Edit:
		return d.offer(ctx, in, view.Prompt("Editing a message does not change what it started. Reply under the request's board, or send a new message."))
	}
	return d.command(ctx, in, text)
}

// offer shows a client what can be done with their message.
func (d *Desk) offer(ctx context.Context, in *inbox.Input, m view.Message) error {
	if _, err := d.office.Company(in.Actor, office.Use); err != nil {
		return err
	}
	return in.Show(ctx, m)
}

// assignOwnMessage is the shortcut, from a button that names the message.
func (d *Desk) assignOwnMessage(ctx context.Context, in *inbox.Input) error {
	if err := d.recall(ctx, in, office.Use); err != nil {
		return err
	}
	return d.shortcut(ctx, in)
}

// shortcut opens the form for a request, holding the words of a message.
func (d *Desk) shortcut(ctx context.Context, in *inbox.Input) error {
	draft := view.Draft{Text: d.slack.Read(ctx, in.Message).Words, From: in.Message.Timestamp, Files: len(typed.Files(*in.Message))}
	return d.openAssign(ctx, in, draft)
}

func (d *Desk) openAssign(ctx context.Context, in *inbox.Input, draft view.Draft) error {
	c, err := d.office.Company(in.Actor, office.Use)
	if err != nil {
		return err
	}
	if !in.CanOpen() && in.Kind == inbox.Message {
		return in.Show(ctx, view.AssignOffer(draft.Project))
	}
	draft.Homeless = in.Channel == ""
	if draft.Homeless {
		draft.Channel = d.channelOfProject(in, draft.Project)
	}
	return in.Open(ctx, view.AssignForm(draft, c))
}

// channelOfProject returns where work on a project goes if it is asked for outside
// any conversation, or "" for the actor's DM. Nothing goes unasked to a channel
// that another organisation reads.
func (d *Desk) channelOfProject(in *inbox.Input, name string) string {
	if name == "" {
		return ""
	}
	p, err := d.office.Project(in.Actor, name)
	if err != nil || view.IsDM(p.Room.ID) || p.SharedBy != "" || p.Room.Shared && !p.Room.Private {
		return "" // a project that is not there is refused with the request
	}
	return p.Room.ID
}

func (d *Desk) assignForm(ctx context.Context, in *inbox.Input) error {
	c, err := d.office.Company(in.Actor, office.Use)
	if err != nil {
		return err
	}
	owner, err := in.Values.Employee("employee", c)
	if err != nil {
		return err
	}
	order := office.Order{To: owner.Name, PlanFirst: new(in.Values.Ticked("plan", "first")), Project: in.Values.Text("project"), Continues: in.Ref.Request}
	if order.Message, err = d.written(ctx, in, "request"); err != nil {
		return err
	}
	order.Channels = d.withChosen(ctx, order.Channels, in.Values["sources"], nil)
	if order.Budget, err = budgetField(in); err != nil {
		return err
	}
	return d.assign(ctx, in, cmp.Or(in.Channel, in.Values.Text("channel"), d.channelOfProject(in, order.Project)), order)
}

// assign makes a request for a channel, with whatever material the input has.
// Its board is the answer, so more is said only if that is out of sight.
func (d *Desk) assign(ctx context.Context, in *inbox.Input, channel string, order office.Order) (err error) {
	if order.Room, err = d.room(ctx, in, channel); err != nil {
		return err
	}
	if err := work.CheckText("request", order.Text); err != nil {
		return err
	}
	if order.Project != "" { // whose channel may have become private
		if err := in.LoadRooms(ctx); err != nil {
			return err
		}
	}
	files, err := d.gather(ctx, in, &order)
	if err != nil {
		return err
	}
	if err := d.attach(ctx, &order.Message, files); err != nil {
		return err
	}
	if in.Kind == inbox.Message {
		in.ReactOnceTaken()
	}
	order.Thread = ownThread(in, order.Room)
	r, err := d.office.Assign(in.Actor, order)
	if err != nil {
		return err
	}
	d.log.Info("request taken", "request", r.ID, "client", r.Client)
	if r.Room.ID == in.Channel && in.Thread == "" || in.Channel == "" {
		return nil
	}
	return in.Tell(ctx, view.Taken(r, in.Channel))
}

// ownThread returns the thread of the message that a request is made from, if
// that is in the DM where its board will be. There, a reply can be for nobody else.
func ownThread(in *inbox.Input, room work.Room) string {
	switch {
	case !view.IsDM(room.ID) || room.ID != in.Channel:
		return ""
	case in.Kind == inbox.Message:
		return cmp.Or(in.Thread, in.Message.Timestamp)
	case in.Action == view.AssignMessage:
		return cmp.Or(in.Thread, in.Ref.Name)
	}
	return ""
}

// gather gives an order the thread that it was made in, and returns the files
// that came with it: in the form, the message, and that thread.
func (d *Desk) gather(ctx context.Context, in *inbox.Input, order *office.Order) ([]slack.File, error) {
	files, ts := formFiles(in), ""
	switch {
	case in.Action == view.AssignMessage:
		ts = in.Ref.Name
	case in.Kind == inbox.Message && in.Thread != "":
		files, ts = typed.Files(*in.Message), in.Message.Timestamp
	case in.Kind == inbox.Message:
		return typed.Files(*in.Message), nil
	default:
		return files, nil
	}
	w := d.slack
	thread, err := w.Messages(ctx, slackapi.Place{Channel: in.Channel, Thread: cmp.Or(in.Thread, ts)}, time.Unix(0, 0))
	if err != nil && !slackapi.Refused(err) && !slackapi.Undecodable(err) {
		return nil, err
	} else if err != nil && (in.Thread != "" || in.Ref.Number > 0) {
		order.Unread = append(order.Unread, work.Source{Name: "the conversation around the message, or its files", Problem: "Deskforce cannot read there."})
	}
	var lines []string
	for _, m := range slices.Backward(thread) {
		if in.Kind == inbox.Message && m.Timestamp >= ts {
			continue
		}
		files = append(files, typed.Files(m.Msg)...)
		said := w.Transcribe(ctx, &m.Msg)
		if m.Timestamp == ts {
			source := words(d.slack.Read(ctx, &m.Msg))
			order.Channels = append(order.Channels, source.Channels...)
			if text := strings.TrimSpace(source.Text); text != "" && strings.Contains(order.Text, text) {
				said = strings.Replace(said, text, "[the words that the request repeats]", 1)
			}
		}
		lines = append(lines, w.Author(ctx, &m.Msg)+": "+said)
	}
	slices.Reverse(lines)
	order.Context = strings.Join(lines, "\n\n")
	return files, nil
}
