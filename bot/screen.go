package bot

import (
	"context"

	"github.com/slack-go/slack"

	"deskforce/bot/typed"
	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/work"
	"deskforce/storage"
)

// A desk is the front desk: all that is not the life of one request.
//
// Each of its lists is a [screen]. A command shows it as a private answer, a
// button on Home opens it as a modal, and a button on the screen itself replaces
// it where it is. Forms go on top, and bring the screen beneath them up to date.
type desk struct {
	*Bot
	homes   *homes
	floor   *floorplan
	greeted chan struct{} // closed once a new office's greeting is out of the way
}

// A screen draws one of the desk's lists for an actor, at the page that ref names.
type screen func(a office.Actor, ref view.Ref) (view.Screen, error)

// newDesk registers the desk's commands, buttons and forms.
func newDesk(b *Bot) *desk {
	d := &desk{Bot: b, greeted: make(chan struct{})}
	d.homes, d.floor = newHomes(d), newFloorplan(d)
	d.routeTeam()
	d.routeKnowledge()
	d.routeSettings()
	d.routeProjects()
	d.routeTemplates()
	d.routeStatus()
	return d
}

// run greets a new office's admin, and keeps Home fresh for those who opened it
// before the restart.
func (d *desk) run(ctx context.Context) {
	d.greet(ctx)
	d.persist(ctx, "home", "", d.homes.load)
}

// homeOpened shows someone their Home tab. The actor's rooms are loaded.
func (d *desk) homeOpened(_ context.Context, in *input) error { return d.homes.opened(in.User) }

// changed hears of each committed step. It runs on the database's writing
// goroutine, so it must not wait.
func (d *desk) changed(changes storage.Changes) { d.homes.changed(changes) }

// exists reports whether the template of a [typed.Run], or the project of a
// [typed.History], is there. If not, a DM in those words is a request.
func (d *desk) exists(ctx context.Context, in *input, command typed.Command) bool {
	err := in.loadRooms(ctx)
	switch c := command.(type) {
	case typed.Run:
		_, err = d.office.TemplateNamed(in.actor, c.Template, work.Room{ID: in.Channel, Private: true})
	case typed.History:
		_, err = d.office.Project(in.actor, c.Project)
	}
	return err == nil
}

// list routes the command C and a button to a screen.
func list[C typed.Command](d *desk, action view.Action, s screen) {
	onCommand(d.Bot, func(ctx context.Context, in *input, _ C) error { return d.show(ctx, in, s, view.Ref{}) })
	d.page(action, s)
}

// page routes a button to a screen.
func (d *desk) page(action view.Action, s screen) {
	d.onClick(action, func(ctx context.Context, in *input) error { return d.show(ctx, in, s, in.Ref) })
}

// button routes a button of a screen, which may concern any of the actor's rooms.
func (d *desk) button(action view.Action, handle handler) {
	d.onClick(action, func(ctx context.Context, in *input) error {
		if err := in.loadRooms(ctx); err != nil {
			return err
		}
		return handle(ctx, in)
	})
}

// form routes the submission of a form that [ask] opened.
func (d *desk) form(action view.Action, handle handler) {
	d.onForm(action, func(ctx context.Context, in *input) error {
		in.under = in.Ref.Name
		return handle(ctx, in)
	})
}

// show draws a screen where the person is looking.
func (d *desk) show(ctx context.Context, in *input, s screen, ref view.Ref) error {
	if err := in.loadRooms(ctx); err != nil {
		return err
	}
	drawn, err := s(in.actor, ref)
	if err != nil {
		return err
	}
	return present(ctx, in, drawn)
}

// present shows a screen in place of the one that the input came from, or else
// anew: as a modal over Home, and anywhere else as a private answer.
func present(ctx context.Context, in *input, s view.Screen) error {
	switch {
	case in.Kind == formInput && in.under != "":
		refresh := func() error { return in.updateModal(ctx, in.under, s.Modal()) }
		if in.submission.later(refresh) {
			return nil
		}
		return refresh()
	case in.Kind == clickInput && (in.modal != "" || in.Channel == "" && in.canOpen()):
		return in.update(ctx, s.Modal())
	}
	messages := s.Messages()
	if len(messages) == 1 {
		return in.replace(ctx, messages[0])
	}
	return in.show(ctx, messages...)
}

// done says, in mrkdwn, what a change came to. If it was made from a screen
// that can be redrawn, it says so on top of that.
func (d *desk) done(ctx context.Context, in *input, mrkdwn string, s screen, ref view.Ref) error {
	select {
	case <-d.greeted: // it describes the office as it was before any change, so it goes first
	case <-ctx.Done():
		return ctx.Err()
	}
	if in.Kind != clickInput && in.under == "" {
		return in.tell(ctx, mrkdwn)
	}
	return d.show(ctx, in, func(a office.Actor, ref view.Ref) (view.Screen, error) {
		drawn, err := s(a, ref)
		return drawn.Noted(mrkdwn), err
	}, ref)
}

// listPage is the page of the list that a button or form came from.
func listPage(in *input) view.Ref { return view.Ref{Number: in.Ref.Other} }

// ask opens a form, whose Ref.Name becomes the id of the modal beneath it, if
// there is one. A command that was sent as a DM cannot open anything, and gets a
// button that will.
func ask(ctx context.Context, in *input, form slack.ModalViewRequest, button view.Ref) error {
	if !in.canOpen() {
		return in.show(ctx, view.Prompt("That takes a short form.", view.Primary(form.Title.Text, view.Action(form.CallbackID), button)))
	}
	ref := view.ParseRef(form.PrivateMetadata)
	ref.Name = in.modal
	form.PrivateMetadata = ref.String()
	return in.open(ctx, form)
}

// channelOf returns the channel that a form should start with, if the input came from one.
func channelOf(in *input) string {
	if view.IsDM(in.Channel) || in.GroupDM {
		return ""
	}
	return in.Channel
}

// sendTo sends files to a room. If Slack will not take them, the refusal says so.
func (d *desk) sendTo(ctx context.Context, room work.Room, mrkdwn string, files ...work.Upload) error {
	err := d.slack.upload(ctx, place{channel: room.ID}, mrkdwn, files...)
	if refused(err) {
		return work.Refuse("Slack would not take %s (%s). A workspace admin can check the settings for file uploads.", files[0].Name, code(err))
	}
	return err
}

// sendPrivately sends files to the DM of whoever asked, since they may hold
// work that a channel must not see.
func (d *desk) sendPrivately(ctx context.Context, in *input, mrkdwn string, files ...work.Upload) error {
	dm, err := d.slack.dm(ctx, in.User)
	if err != nil {
		return err
	}
	return d.sendTo(ctx, dm, mrkdwn, files...)
}
