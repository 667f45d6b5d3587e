package frontdesk

import (
	"context"

	"deskforce/bot/inbox"
	"deskforce/bot/typed"
	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/work"
)

func (d *Desk) routeKnowledge() {
	list[typed.Knowledge](d, view.ShowKnowledge, d.knowledge)
	d.button(view.DeleteNote, d.deleteNote)
	onCommand(d, d.handbookCommand)
	d.page(view.ShowHandbook, d.handbook)
	d.onClick(view.EditHandbook, d.editHandbook)
	d.onClick(view.DraftHandbook, d.draftHandbook)
	d.form(view.EditHandbook, func(ctx context.Context, in *inbox.Input) error {
		return d.setHandbook(ctx, in, in.Values.Text("handbook"))
	})
}

func (d *Desk) knowledge(a office.Actor, ref view.Ref) (view.Screen, error) {
	notes, err := d.office.Notes(a, ref.Number)
	return view.KnowledgeScreen(d.db.Company(), notes, d.office.IsAdmin(a.Person)), err
}

func (d *Desk) deleteNote(ctx context.Context, in *inbox.Input) error {
	if err := d.office.DeleteNote(in.Actor, in.Ref.Request, int64(in.Ref.Number)); err != nil {
		return err
	}
	return d.done(ctx, in, "Deleted the note.", d.knowledge, listPage(in))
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
	return ask(ctx, in, view.HandbookForm(c.Text), view.Ref{})
}

func (d *Desk) editHandbook(ctx context.Context, in *inbox.Input) error {
	c, err := d.office.Company(in.Actor, office.Manage)
	if err != nil {
		return err
	}
	return ask(ctx, in, view.HandbookForm(c.Handbook), view.Ref{})
}

func (d *Desk) setHandbook(ctx context.Context, in *inbox.Input, text string) error {
	if err := d.office.SetHandbook(in.Actor, text); err != nil {
		return err
	}
	return d.done(ctx, in, "Saved the handbook. Employees read it from their next round.", d.knowledge, view.Ref{})
}

func (d *Desk) addToHandbook(ctx context.Context, in *inbox.Input, text string) error {
	if err := d.office.AddToHandbook(in.Actor, text); err != nil {
		return err
	}
	return d.done(ctx, in, "Added to the handbook: “"+view.Line(text, 300)+"”\n"+view.HandbookReaders, d.knowledge, view.Ref{})
}
