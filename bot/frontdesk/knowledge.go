package frontdesk

import (
	"context"

	"github.com/slack-go/slack"

	"deskforce/bot/inbox"
	"deskforce/bot/typed"
	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/work"
)

func (d *Desk) routeKnowledge() {
	list[typed.Knowledge](d, view.ShowKnowledge, d.knowledge)
	d.button(view.DeleteNote, d.deleteNote)
	d.button(view.RestoreNote, d.restoreNote)
	onCommand(d, d.handbookCommand)
	d.onClick(view.RestoreHandbook, d.restoreHandbook)
	d.page(view.ShowHandbook, d.handbook)
	d.onClick(view.EditHandbook, d.editHandbook)
	d.onClick(view.DraftHandbook, d.draftHandbook)
	d.form(view.EditHandbook, func(ctx context.Context, in *inbox.Input) error {
		values := in.Values
		if in.Ref.Number != view.Drafted {
			values = values.Over(in.Opened, view.HandbookForm(d.db.Company().Handbook, view.Ref{}))
		}
		return d.setHandbook(ctx, in, values.Text("handbook"))
	})
}

func (d *Desk) knowledge(a office.Actor, ref view.Ref) (view.Screen, error) {
	notes, err := d.office.Notes(a, ref.Number)
	if err != nil {
		return view.Screen{}, err
	}
	previous, err := d.db.LastHandbook()
	return view.KnowledgeScreen(d.db.Company(), notes, previous, d.office.IsAdmin(a.Person)), err
}

func (d *Desk) deleteNote(ctx context.Context, in *inbox.Input) error {
	if err := d.office.DeleteNote(in.Actor, in.Ref.Request, int64(in.Ref.Number)); err != nil {
		return err
	}
	return d.done(ctx, in, "Deleted the note.", d.knowledge, listPage(in), view.Button("Undo", view.RestoreNote, in.Ref))
}

func (d *Desk) restoreNote(ctx context.Context, in *inbox.Input) error {
	if err := d.office.RestoreNote(in.Actor, in.Ref.Request, int64(in.Ref.Number)); err != nil {
		return err
	}
	return d.done(ctx, in, "The note is back.", d.knowledge, listPage(in))
}

func (d *Desk) handbook(a office.Actor, ref view.Ref) (view.Screen, error) {
	c, err := d.office.Company(a, office.Use)
	if err != nil {
		return view.Screen{}, err
	}
	return view.HandbookScreen(c, ref.Number, d.office.IsAdmin(a.Person)), nil
}

func (d *Desk) handbookCommand(ctx context.Context, in *inbox.Input, c typed.Handbook) error {
	switch {
	case !c.Set && !c.Add:
		return d.show(ctx, in, d.handbook, view.Ref{})
	case c.Text == "":
		return d.editHandbook(ctx, in)
	case c.Add:
		return d.addToHandbook(ctx, in, c.Text)
	case in.Kind == inbox.Message: // a request can start with the same words
		return d.offer(ctx, in, view.HandbookOffer(messageRef(in)))
	}
	return d.setHandbook(ctx, in, c.Text)
}

// draftHandbook opens the handbook's form on the text of a message that reads as `handbook set`.
func (d *Desk) draftHandbook(ctx context.Context, in *inbox.Input) error {
	if err := d.recall(ctx, in, office.Manage); err != nil {
		return err
	}
	command, _ := typed.Parse(d.slack.WithoutMention(in.Message.Text), d.slack.Names(ctx)) // any other wording is refused below
	c, _ := command.(typed.Handbook)
	if !c.Set || c.Text == "" {
		return work.Refuse("That message has changed since. /deskforce handbook set opens the form.")
	}
	return ask(ctx, in, view.HandbookForm(c.Text, view.Ref{Number: view.Drafted}), view.Ref{})
}

func (d *Desk) editHandbook(ctx context.Context, in *inbox.Input) error {
	c, err := d.office.Company(in.Actor, office.Manage)
	if err != nil {
		return err
	}
	return ask(ctx, in, view.HandbookForm(c.Handbook, view.Ref{}), view.Ref{})
}

func (d *Desk) setHandbook(ctx context.Context, in *inbox.Input, text string) error {
	replaced, err := d.office.SetHandbook(in.Actor, text)
	if err != nil {
		return err
	}
	return d.handbookReplaced(ctx, in, "Saved the handbook.", replaced)
}

func (d *Desk) restoreHandbook(ctx context.Context, in *inbox.Input) error {
	replaced, err := d.office.RestoreHandbook(in.Actor, int64(in.Ref.Number))
	if err != nil {
		return err
	}
	return d.handbookReplaced(ctx, in, "The earlier handbook is back.", replaced)
}

// handbookReplaced confirms a new text, with a way back to the version that it replaced.
func (d *Desk) handbookReplaced(ctx context.Context, in *inbox.Input, what string, replaced int64) error {
	var buttons []*slack.ButtonBlockElement
	if replaced != 0 {
		buttons = append(buttons, view.Button("Undo", view.RestoreHandbook, view.Ref{Number: int(replaced)}))
	}
	return d.done(ctx, in, what+" Employees read it from their next round.", d.knowledge, view.Ref{}, buttons...)
}

func (d *Desk) addToHandbook(ctx context.Context, in *inbox.Input, text string) error {
	if err := d.office.AddToHandbook(in.Actor, text); err != nil {
		return err
	}
	return d.done(ctx, in, "Added to the handbook: “"+view.Line(text, 300)+"”\n"+view.HandbookReaders, d.knowledge, view.Ref{})
}
