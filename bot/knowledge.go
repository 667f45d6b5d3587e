package bot

import (
	"context"

	"deskforce/bot/typed"
	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/work"
)

func (d *desk) routeKnowledge() {
	list[typed.Knowledge](d, view.ShowKnowledge, d.knowledge)
	d.button(view.DeleteNote, d.deleteNote)
	onCommand(d.Bot, d.handbookCommand)
	d.page(view.ShowHandbook, d.handbook)
	d.onClick(view.EditHandbook, d.editHandbook)
	d.onClick(view.DraftHandbook, d.draftHandbook)
	d.form(view.EditHandbook, func(ctx context.Context, in *input) error { return d.setHandbook(ctx, in, in.Values.Text("handbook")) })
}

func (d *desk) knowledge(a office.Actor, ref view.Ref) (view.Screen, error) {
	notes, err := d.office.Notes(a, ref.Number)
	return view.KnowledgeScreen(d.db.Company(), notes, d.office.IsAdmin(a.Person)), err
}

func (d *desk) deleteNote(ctx context.Context, in *input) error {
	if err := d.office.DeleteNote(in.actor, in.Ref.Request, int64(in.Ref.Number)); err != nil {
		return err
	}
	return d.done(ctx, in, "Deleted the note.", d.knowledge, listPage(in))
}

func (d *desk) handbook(a office.Actor, ref view.Ref) (view.Screen, error) {
	c, err := d.office.Company(a, office.Use)
	if err != nil {
		return view.Screen{}, err
	}
	return view.HandbookScreen(c, ref.Number, d.office.IsAdmin(a.Person)), nil
}

func (d *desk) handbookCommand(ctx context.Context, in *input, c typed.Handbook) error {
	switch {
	case !c.Set:
		return d.show(ctx, in, d.handbook, view.Ref{})
	case c.Text == "":
		return d.editHandbook(ctx, in)
	case in.Kind == messageInput: // a request can start with the same words
		return in.offer(ctx, view.HandbookOffer(in.messageRef()))
	}
	return d.setHandbook(ctx, in, c.Text)
}

// draftHandbook opens the handbook's form on the text of a message that reads as `handbook set`.
func (d *desk) draftHandbook(ctx context.Context, in *input) error {
	if err := in.recall(ctx, office.Manage); err != nil {
		return err
	}
	command, _ := typed.Parse(d.slack.withoutMention(in.Message.Text), d.slack.names(ctx)) // any other wording is refused below
	c, _ := command.(typed.Handbook)
	if c.Text == "" {
		return work.Refuse("That message has changed since. /deskforce handbook set opens the form.")
	}
	return ask(ctx, in, view.HandbookForm(c.Text), view.Ref{})
}

func (d *desk) editHandbook(ctx context.Context, in *input) error {
	c, err := d.office.Company(in.actor, office.Manage)
	if err != nil {
		return err
	}
	return ask(ctx, in, view.HandbookForm(c.Handbook), view.Ref{})
}

func (d *desk) setHandbook(ctx context.Context, in *input, text string) error {
	if err := d.office.SetHandbook(in.actor, text); err != nil {
		return err
	}
	return d.done(ctx, in, "Saved the handbook. Employees read it from their next round.", d.knowledge, view.Ref{})
}
