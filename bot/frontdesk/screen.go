package frontdesk

import (
	"context"
	"reflect"

	"github.com/slack-go/slack"

	"deskforce/bot/inbox"
	"deskforce/bot/slackapi"
	"deskforce/bot/typed"
	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/work"
)

// A screen draws one of the desk's lists for an actor, at the page that ref names.
type screen func(a office.Actor, ref view.Ref) (view.Screen, error)

// exists reports whether the template of a [typed.Run], or the project of a
// [typed.History], is there. If not, a DM in those words is conversation.
func (d *Desk) exists(ctx context.Context, in *inbox.Input, command typed.Command) bool {
	err := in.LoadRooms(ctx)
	switch c := command.(type) {
	case typed.Run:
		_, err = d.office.TemplateNamed(in.Actor, c.Template, work.Room{ID: in.Channel, Private: true})
	case typed.History:
		_, err = d.office.Project(in.Actor, c.Project)
	}
	return err == nil
}

// list routes the command C and a button to a screen.
func list[C typed.Command](d *Desk, action view.Action, s screen) {
	onCommand(d, func(ctx context.Context, in *inbox.Input, _ C) error { return d.show(ctx, in, s, view.Ref{}) })
	d.page(action, s)
	d.routes.lists[reflect.TypeFor[C]()] = s
}

// page routes a button to a screen.
func (d *Desk) page(action view.Action, s screen) {
	d.onClick(action, func(ctx context.Context, in *inbox.Input) error { return d.show(ctx, in, s, in.Ref) })
}

// button routes a button of a screen, which may concern any of the actor's rooms.
func (d *Desk) button(action view.Action, handle inbox.Handler) {
	d.onClick(action, func(ctx context.Context, in *inbox.Input) error {
		if err := in.LoadRooms(ctx); err != nil {
			return err
		}
		return handle(ctx, in)
	})
}

// form routes the submission of a form that [ask] opened.
func (d *Desk) form(action view.Action, handle inbox.Handler) {
	d.onForm(action, func(ctx context.Context, in *inbox.Input) error {
		in.Under = in.Ref.Name
		return handle(ctx, in)
	})
}

// show draws a screen where the person is looking.
func (d *Desk) show(ctx context.Context, in *inbox.Input, s screen, ref view.Ref) error {
	if err := in.LoadRooms(ctx); err != nil {
		return err
	}
	drawn, err := s(in.Actor, ref)
	if err != nil {
		return err
	}
	return present(ctx, in, drawn)
}

// present shows a screen in place of the one that the input came from, or else
// anew: as a modal over Home, and anywhere else as a private answer.
func present(ctx context.Context, in *inbox.Input, s view.Screen) error {
	switch {
	case in.Kind == inbox.Form && in.Under != "":
		return in.AfterAck(func() error { return in.UpdateModal(ctx, in.Under, s.Modal()) })
	case in.Kind == inbox.Click && (in.Modal != "" || in.Channel == "" && in.CanOpen()):
		return in.Update(ctx, s.Modal())
	}
	messages := s.Messages()
	if len(messages) == 1 {
		return in.Replace(ctx, messages[0])
	}
	return in.Show(ctx, messages...)
}

// done says, in mrkdwn, what a change came to. If it was made from a screen
// that can be redrawn, it says so on top of that.
// Any buttons, such as one that takes the change back, go with it.
func (d *Desk) done(ctx context.Context, in *inbox.Input, mrkdwn string, s screen, ref view.Ref, buttons ...*slack.ButtonBlockElement) error {
	select {
	case <-d.greeted: // it describes the office as it was before any change, so it goes first
	case <-ctx.Done():
		return ctx.Err()
	}
	if in.Kind != inbox.Click && in.Under == "" {
		return in.Show(ctx, view.Prompt(mrkdwn, buttons...))
	}
	return d.show(ctx, in, func(a office.Actor, ref view.Ref) (view.Screen, error) {
		drawn, err := s(a, ref)
		return drawn.Noted(mrkdwn, buttons...), err
	}, ref)
}

// listPage is the page of the list that a button or form came from.
func listPage(in *inbox.Input) view.Ref { return view.Ref{Number: in.Ref.Other} }

// ask opens a form, whose Ref.Name becomes the id of the modal beneath it, if
// there is one. A command that was sent as a DM cannot open anything, and gets a
// button that will.
func ask(ctx context.Context, in *inbox.Input, form slack.ModalViewRequest, button view.Ref) error {
	if !in.CanOpen() {
		return in.Show(ctx, view.Prompt("That takes a short form.", view.Primary(form.Title.Text, view.Action(form.CallbackID), button)))
	}
	ref := view.ParseRef(form.PrivateMetadata)
	ref.Name = in.Modal
	form.PrivateMetadata = ref.String()
	return in.Open(ctx, form)
}

// channelOf returns the channel that a form should start with, if the input came from one.
func channelOf(in *inbox.Input) string {
	if view.IsDM(in.Channel) || in.GroupDM {
		return ""
	}
	return in.Channel
}

// sendTo sends files to a room. If Slack will not take them, the refusal says so.
func (d *Desk) sendTo(ctx context.Context, room work.Room, mrkdwn string, files ...work.Upload) error {
	err := d.slack.Upload(ctx, slackapi.Place{Channel: room.ID}, mrkdwn, files...)
	if slackapi.Refused(err) {
		return work.Refuse("Slack would not take %s (%s). A workspace admin can check the settings for file uploads.", files[0].Name, slackapi.Code(err))
	}
	return err
}

// sendPrivately sends files to the DM of whoever asked, since they may hold
// work that a channel must not see.
func (d *Desk) sendPrivately(ctx context.Context, in *inbox.Input, mrkdwn string, files ...work.Upload) error {
	dm, err := d.slack.DM(ctx, in.User)
	if err != nil {
		return err
	}
	return d.sendTo(ctx, dm, mrkdwn, files...)
}
