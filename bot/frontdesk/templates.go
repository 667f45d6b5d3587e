package frontdesk

import (
	"cmp"
	"context"
	"fmt"

	"deskforce/bot/inbox"
	"deskforce/bot/typed"
	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/work"
)

func (d *Desk) routeTemplates() {
	list[typed.Templates](d, view.ShowTemplates, d.templates)
	onCommand(d, d.scheduleCommand)
	d.onClick(view.SaveTemplate, d.templateFromRequest)
	d.button(view.EditTemplate, d.editTemplate)
	d.form(view.EditTemplate, d.submitTemplate)
	d.button(view.DeleteTemplate, d.deleteTemplate)
	onCommand(d, d.runCommand)
	d.button(view.RunTemplate, d.runButton)
	d.button(view.TrialRun, d.trialRun)
	onCommand(d, d.digestCommand)
}

func (d *Desk) templates(a office.Actor, ref view.Ref) (view.Screen, error) {
	templates, err := d.office.Templates(a, ref.Number)
	return view.TemplatesScreen(templates, a.ID, d.office.IsAdmin(a.Person)), err
}

func (d *Desk) scheduleCommand(ctx context.Context, in *inbox.Input, c typed.Schedule) error {
	if c.Request.Words == "" {
		owner, _ := d.db.Company().Named(c.To) // with none, the form asks
		return d.askTemplate(ctx, in, view.Ref{Name: c.When}, &work.Template{
			Room: work.Room{ID: channelOf(in)}, Schedule: work.Schedule{Line: c.When},
			Owner: owner.ID, PlanFirst: c.Plan, Budget: c.Budget, Project: work.Headline(c.Project, 200),
		})
	}
	room, err := d.room(ctx, in, in.Channel)
	if err != nil {
		return err
	}
	request := d.requestIn(ctx, in, c.Request)
	if in.Kind == inbox.Message {
		if err := d.attach(ctx, &request, typed.Files(*in.Message)); err != nil {
			return err
		}
	}
	if len(request.Unread) > 0 {
		return work.Refuse("Nothing was scheduled, since the team did not get %s: %s", request.Unread[0].Name, request.Unread[0].Problem)
	}
	return d.saveTemplate(ctx, in, office.Recipe{When: c.When, People: c.Request.Users, Order: office.Order{
		Message: request, Room: room, To: c.To, PlanFirst: c.Plan, Budget: c.Budget, Project: c.Project,
	}})
}

func (d *Desk) templateFromRequest(ctx context.Context, in *inbox.Input) error {
	r, err := d.office.Request(in.Actor, office.Use, in.Ref.Request)
	if err != nil {
		return err
	}
	return d.askTemplate(ctx, in, view.Ref{Request: r.ID}, r.AsTemplate())
}

func (d *Desk) editTemplate(ctx context.Context, in *inbox.Input) (err error) {
	t := &work.Template{Room: work.Room{ID: channelOf(in)}, Schedule: work.Schedule{Line: in.Ref.Name}}
	if in.Ref.Number != 0 {
		if t, err = d.office.Template(in.Actor, office.Decide, work.TemplateID(in.Ref.Number)); err != nil {
			return err
		}
	}
	return d.askTemplate(ctx, in, in.Ref, t)
}

func (d *Desk) askTemplate(ctx context.Context, in *inbox.Input, ref view.Ref, t *work.Template) error {
	c, err := d.office.Company(in.Actor, office.Use)
	if err != nil {
		return err
	}
	return ask(ctx, in, view.TemplateForm(t, c, ref), ref)
}

func (d *Desk) submitTemplate(ctx context.Context, in *inbox.Input) error {
	was, err := d.templateBefore(in)
	if err != nil {
		return err
	}
	if was.ID != 0 {
		in.Values = in.Values.Over(in.Opened, view.TemplateForm(was, d.db.Company(), in.Ref))
	}
	when := in.Values.Text("when")
	if was.Digest {
		return d.scheduleDigest(ctx, in, was.Room, when)
	}
	order, err := d.templateOrder(ctx, in, was)
	if err != nil {
		return err
	}
	return d.saveTemplate(ctx, in, office.Recipe{Order: order, Name: in.Values.Text("name"), When: when, Origin: in.Ref.Request, NoFiles: in.Values.Ticked("unattach", "yes")})
}

// templateBefore returns the template that a form changes. Of a new one, it has
// the room and the channels that the form started with.
func (d *Desk) templateBefore(in *inbox.Input) (*work.Template, error) {
	switch {
	case in.Ref.Number != 0:
		return d.office.Template(in.Actor, office.Decide, work.TemplateID(in.Ref.Number))
	case in.Ref.Request != 0:
		r, err := d.office.Request(in.Actor, office.Use, in.Ref.Request)
		if err != nil {
			return nil, err
		}
		return &work.Template{Room: r.Room, Channels: r.Channels}, nil
	}
	return &work.Template{Room: work.Room{ID: in.Channel}}, nil
}

// templateOrder reads the request and its options from a template's form. A menu
// of conversations that comes back empty keeps what was there.
func (d *Desk) templateOrder(ctx context.Context, in *inbox.Input, was *work.Template) (order office.Order, err error) {
	v := in.Values
	if order.Room, err = d.room(ctx, in, cmp.Or(v.Text("channel"), was.Room.ID)); err != nil {
		return order, err
	}
	if order.Message, err = d.written(ctx, in, "request"); err != nil {
		return order, err
	}
	reads := v["reads"]
	if len(reads) == 0 {
		reads = view.ChannelIDs(was.Channels)
	}
	order.Channels = d.withChosen(ctx, order.Channels, reads, was.Channels)
	if v.Ticked("unread", "yes") {
		order.Channels = nil
	}
	order.Template, order.Project = was.ID, v.Text("project")
	if plan := v.Text("plan"); plan == view.PlanAlways || plan == view.PlanNever {
		order.PlanFirst = new(plan == view.PlanAlways)
	}
	if v.Text("employee") != "" {
		owner, err := v.Employee("employee", d.db.Company())
		if err != nil {
			return order, err
		}
		order.To = owner.Name
	}
	order.Budget, err = budgetField(in)
	return order, err
}

func (d *Desk) saveTemplate(ctx context.Context, in *inbox.Input, recipe office.Recipe) error {
	t, err := d.office.SaveTemplate(in.Actor, recipe)
	if err != nil {
		return err
	}
	return d.saved(ctx, in, t)
}

// saved confirms a template, with its schedule's next runs and likely cost.
func (d *Desk) saved(ctx context.Context, in *inbox.Input, t *work.Template) (err error) {
	var forecast work.Forecast
	if t.Schedule.Live() {
		if forecast, err = d.office.Forecast(t); err != nil {
			return err
		}
	}
	return present(ctx, in, view.SavedTemplate(t, forecast))
}

func (d *Desk) deleteTemplate(ctx context.Context, in *inbox.Input) error {
	t, err := d.office.DeleteTemplate(in.Actor, work.TemplateID(in.Ref.Number))
	if err != nil {
		return err
	}
	return d.done(ctx, in, "Deleted “"+view.Line(t.Name, 250)+"”.", d.templates, listPage(in))
}

func (d *Desk) runCommand(ctx context.Context, in *inbox.Input, c typed.Run) error {
	if c.Template == "" {
		return d.show(ctx, in, d.templates, view.Ref{})
	}
	room, err := d.room(ctx, in, in.Channel)
	if err != nil {
		return err
	}
	t, err := d.office.TemplateNamed(in.Actor, c.Template, room)
	if err != nil {
		return err
	}
	return d.runTemplate(ctx, in, t, room)
}

// runButton runs a template where it was clicked, or if it cannot be used there
// or that was on Home, where it belongs.
func (d *Desk) runButton(ctx context.Context, in *inbox.Input) error {
	t, err := d.office.Template(in.Actor, office.Use, work.TemplateID(in.Ref.Number))
	if err != nil {
		return err
	}
	room, err := d.room(ctx, in, cmp.Or(in.Channel, t.Room.ID))
	if err == nil && !t.Room.UsableIn(room) {
		room, err = d.room(ctx, in, t.Room.ID)
	}
	if err != nil {
		return err
	}
	return d.runTemplate(ctx, in, t, room)
}

func (d *Desk) runTemplate(ctx context.Context, in *inbox.Input, t *work.Template, room work.Room) error {
	if err := d.office.RunTemplate(in.Actor, t.ID, room, ownThread(in, room)); err != nil {
		return err
	}
	return d.done(ctx, in, fmt.Sprintf("Started “%s”. Its board is in %s.", view.Line(t.Name, 250), view.RoomName(room)), d.templates, listPage(in))
}

func (d *Desk) trialRun(ctx context.Context, in *inbox.Input) error {
	t, err := d.office.TrialRun(in.Actor, work.TemplateID(in.Ref.Number))
	if err != nil {
		return err
	}
	return d.done(ctx, in, fmt.Sprintf("“%s” is running now, and will report in %s.", view.Line(t.Name, 250), view.RoomName(t.Room)), d.templates, listPage(in))
}

func (d *Desk) digestCommand(ctx context.Context, in *inbox.Input, c typed.Digest) error {
	room, err := d.room(ctx, in, in.Channel)
	if err != nil {
		return err
	}
	if c.Off || c.When != "" {
		return d.scheduleDigest(ctx, in, room, c.When)
	}
	if err := d.office.PostDigest(in.Actor, room); err != nil || room.ID == in.Channel {
		return err
	}
	return in.Tell(ctx, "The digest is in "+view.RoomName(room)+".")
}

func (d *Desk) scheduleDigest(ctx context.Context, in *inbox.Input, room work.Room, when string) error {
	t, err := d.office.ScheduleDigest(in.Actor, room, when)
	switch {
	case err != nil:
		return err
	case when == "":
		return d.done(ctx, in, "The digest in "+view.RoomName(room)+" is off.", d.templates, view.Ref{})
	}
	return d.saved(ctx, in, t)
}
