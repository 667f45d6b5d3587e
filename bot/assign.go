package bot

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"deskforce/bot/typed"
	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/work"
)

func (b *Bot) routeAssign() {
	onCommand(b, b.assignCommand)
	b.onClick(view.Assign, func(ctx context.Context, in *input) error {
		return b.openAssign(ctx, in, view.Draft{Options: typed.Options{Project: in.Ref.Name}})
	})
	b.onClick(view.AssignMessage, b.assignOwnMessage)
	b.onForm(view.Assign, b.assignForm)
	b.onForm(view.AssignMessage, b.assignForm)
}

func (b *Bot) assignCommand(ctx context.Context, in *input, c typed.Assign) error {
	if c.Request.Words == "" {
		return b.openAssign(ctx, in, view.Draft{Options: c.Options})
	}
	order := office.Order{Message: words(c.Request), To: c.To, Budget: c.Budget, PlanFirst: c.Plan, Project: c.Project}
	return b.assign(ctx, in, in.Channel, order)
}

// addressedMessage takes a DM or a mention outside any request's thread.
func (b *Bot) addressedMessage(ctx context.Context, in *input) error {
	if in.Edit {
		if _, err := b.office.Company(in.actor, office.Use); err != nil {
			return err
		}
		return in.say(ctx, "Editing a message does not change what it started. Reply under the request's board, or send a new message.")
	}
	text := b.slack.withoutMention(in.Message.Text)
	if typed.IsCommand(text, func(c typed.Command) bool { return b.desk.exists(ctx, in, c) }) {
		return b.command(ctx, in, text)
	}
	m := in.read(ctx, in.Message)
	if files := len(in.Message.Files); files > 0 && strings.TrimSpace(m.Text) == "" {
		return in.offer(ctx, view.FilesOffer(files, in.messageRef()))
	}
	return b.assign(ctx, in, in.Channel, office.Order{Message: m})
}

// offer shows a client what can be done with their message.
func (in *input) offer(ctx context.Context, m view.Message) error {
	if _, err := in.bot.office.Company(in.actor, office.Use); err != nil {
		return err
	}
	return in.show(ctx, m)
}

// assignOwnMessage is the shortcut, from a button that names the message.
func (b *Bot) assignOwnMessage(ctx context.Context, in *input) error {
	if err := in.recall(ctx, office.Use); err != nil {
		return err
	}
	return b.shortcut(ctx, in)
}

// shortcut opens the form for a request, holding the words of a message.
func (b *Bot) shortcut(ctx context.Context, in *input) error {
	draft := view.Draft{Text: in.read(ctx, in.Message).Text, From: in.Message.Timestamp, Files: len(in.Message.Files)}
	return b.openAssign(ctx, in, draft)
}

func (b *Bot) openAssign(ctx context.Context, in *input, draft view.Draft) error {
	c, err := b.office.Company(in.actor, office.Use)
	if err != nil {
		return err
	}
	if !in.canOpen() && in.Kind == messageInput {
		return in.show(ctx, view.AssignOffer(draft.Project))
	}
	if draft.Homeless = in.Channel == ""; draft.Homeless {
		draft.Channel = b.channelOfProject(in, draft.Project)
	}
	return in.open(ctx, view.AssignForm(draft, c))
}

// channelOfProject returns where work on a project goes if it is asked for outside
// any conversation, or "" for the actor's DM. Nothing goes unasked to a channel
// that another organisation reads.
func (b *Bot) channelOfProject(in *input, name string) string {
	if name == "" {
		return ""
	}
	p, err := b.office.Project(in.actor, name)
	if err != nil || view.IsDM(p.Room.ID) || p.Room.Shared && !p.Room.Private {
		return "" // a project that is not there is refused with the request
	}
	return p.Room.ID
}

func (b *Bot) assignForm(ctx context.Context, in *input) error {
	c, err := b.office.Company(in.actor, office.Use)
	if err != nil {
		return err
	}
	owner, err := in.Values.Employee("employee", c)
	if err != nil {
		return err
	}
	order := office.Order{To: owner.Name, PlanFirst: new(in.Values.Ticked("plan", "first")), Project: in.Values.Text("project")}
	if order.Message, err = in.written(ctx, "request"); err != nil {
		return err
	}
	order.Channels = in.withChosen(ctx, order.Channels, in.Values["sources"], nil)
	if order.Budget, err = in.budget(); err != nil {
		return err
	}
	return b.assign(ctx, in, cmp.Or(in.Channel, in.Values.Text("channel"), b.channelOfProject(in, order.Project)), order)
}

// budget reads a form's budget, which is 0 only if it was left empty.
func (in *input) budget() (work.Money, error) {
	amount, err := in.money("budget")
	if err != nil || in.Values.Text("budget") == "" {
		return 0, err
	}
	return amount, work.CheckBudget(amount)
}

// assign makes a request for a channel, with whatever material the input has.
// Its board is the answer, so more is said only if that is out of sight.
func (b *Bot) assign(ctx context.Context, in *input, channel string, order office.Order) (err error) {
	if order.Room, err = in.room(ctx, channel); err != nil {
		return err
	}
	if err := work.CheckText("request", order.Text); err != nil {
		return err
	}
	files, err := in.gather(ctx, &order)
	if err != nil {
		return err
	}
	if err := b.attach(ctx, &order.Message, files); err != nil {
		return err
	}
	if in.Kind == messageInput {
		in.reactOnceTaken()
	}
	order.Thread = in.ownThread(order.Room)
	r, err := b.office.Assign(in.actor, order)
	if err != nil {
		return err
	}
	b.log.Info("request taken", "request", r.ID, "client", r.Client)
	if r.Room.ID == in.Channel && in.Thread == "" || in.Channel == "" {
		return nil
	}
	return in.tell(ctx, view.Taken(r, in.Channel))
}

// ownThread returns the thread of the message that a request is made from, if
// that is in the DM where its board will be. There, a reply can be for nobody else.
func (in *input) ownThread(room work.Room) string {
	switch {
	case !view.IsDM(room.ID) || room.ID != in.Channel:
		return ""
	case in.Kind == messageInput:
		return cmp.Or(in.Thread, in.Message.Timestamp)
	case in.Action == view.AssignMessage:
		return cmp.Or(in.Thread, in.Ref.Name)
	}
	return ""
}

// gather gives an order the thread that it was made in, and returns the files
// that came with it: in the form, the message, and that thread.
func (in *input) gather(ctx context.Context, order *office.Order) ([]slack.File, error) {
	files, ts := in.formFiles(), ""
	switch {
	case in.Action == view.AssignMessage:
		ts = in.Ref.Name
	case in.Kind == messageInput && in.Thread != "":
		files, ts = in.Message.Files, in.Message.Timestamp
	case in.Kind == messageInput:
		return in.Message.Files, nil
	default:
		return files, nil
	}
	w := in.bot.slack
	thread, err := w.messages(ctx, place{in.Channel, cmp.Or(in.Thread, ts)}, time.Unix(0, 0))
	if err != nil && !refused(err) && !undecodable(err) {
		return nil, err
	} else if err != nil && (in.Thread != "" || in.Ref.Number > 0) {
		order.Unread = append(order.Unread, work.Source{Name: "the conversation around the message, or its files", Problem: "Deskforce cannot read there."})
	}
	var lines []string
	for _, m := range slices.Backward(thread) {
		if in.Kind == messageInput && m.Timestamp >= ts {
			continue
		}
		files = append(files, m.Files...)
		said := w.transcribe(ctx, &m.Msg)
		if m.Timestamp == ts {
			source := in.read(ctx, &m.Msg)
			order.Channels = append(order.Channels, source.Channels...)
			if text := strings.TrimSpace(source.Text); text != "" && strings.Contains(order.Text, text) {
				said = strings.Replace(said, text, "[the words that the request repeats]", 1)
			}
		}
		lines = append(lines, w.author(ctx, &m.Msg)+": "+said)
	}
	slices.Reverse(lines)
	order.Context = strings.Join(lines, "\n\n")
	return files, nil
}

// formFiles returns the files of a form, as stubs.
func (in *input) formFiles() (files []slack.File) {
	for _, id := range in.Values["files"] {
		files = append(files, slack.File{ID: id})
	}
	return files
}
