package frontdesk

import (
	"context"
	"errors"

	"deskforce/bot/typed"
	"deskforce/office"
	"deskforce/office/work"
)

// rehearse returns the refusal that a command would meet if it were confirmed now, and changes nothing.
func (d *Desk) rehearse(ctx context.Context, person work.Person, answer *work.Request, command typed.Command) error {
	rooms, err := d.slack.RoomsOf(ctx, person)
	if err != nil {
		return err
	}
	a := office.Actor{Person: person, Rooms: append([]string{answer.Room.ID}, rooms...), Rehearsal: true}
	err = d.useCase(ctx, a, answer, command)
	if errors.As(err, new(*work.Refusal)) && answer.Room.Shared { // the reason may list the staff, or the roles
		return work.Refuse("That would be refused, and another organisation reads this channel. They can type it after /deskforce, which says why privately.")
	}
	return err
}

// useCase calls what a command comes to in the office. One that is incomplete opens a form instead.
func (d *Desk) useCase(ctx context.Context, a office.Actor, answer *work.Request, command typed.Command) (err error) {
	o, room := d.office, answer.Room
	switch c := command.(type) {
	case typed.Assign:
		if c.Request.Words != "" {
			_, err = o.Assign(a, d.rehearsedOrder(ctx, answer, c.Options, c.Request))
		}
	case typed.Schedule:
		if c.Request.Words != "" {
			_, err = o.SaveTemplate(a, office.Recipe{When: c.When, People: c.Request.Users, Order: d.rehearsedOrder(ctx, answer, c.Options, c.Request)})
		}
	case typed.Run:
		t, err := o.TemplateNamed(a, c.Template, room)
		if err != nil {
			return err
		}
		return o.RunTemplate(a, t.ID, room, "")
	case typed.Digest:
		if c.Off || c.When != "" {
			_, err = o.ScheduleDigest(a, room, c.When)
		}
	case typed.Hire:
		if c.Name != "" && c.Role != "" {
			_, err = o.SaveEmployee(a, 0, office.Profile{Name: c.Name, Role: c.Role, Model: c.Model, Avatar: c.Avatar})
		}
	case typed.Handbook:
		if c.Set {
			_, err = o.SetHandbook(a, c.Text)
		} else if c.Text != "" {
			err = o.AddToHandbook(a, c.Text)
		}
	case typed.AddProject:
		if c.Name != "" && c.URL != "" {
			_, err = o.AddProject(ctx, a, room, c.Name, c.URL)
		}
	case typed.Price:
		if c.Set {
			_, err = o.SetPrice(a, c.Model, work.Price{Input: c.Input, Output: c.Output})
		} else if _, err := o.ModelNamed(c.Model); err != nil {
			return mistake("", err)
		}
	case typed.Allow:
		return d.rehearseAdmission(ctx, a, true, c.Users)
	case typed.Deny:
		return d.rehearseAdmission(ctx, a, false, c.Users)
	case typed.ShareConnection:
		grant, _, err := d.grantOf(ctx, c)
		if err == nil {
			_, err = o.ShareConnection(a, c.Name, c.Allow, grant)
		}
		return err
	case typed.SetPermission:
		_, err = o.SetPermission(ctx, a, c.Tool, c.Permission)
	case typed.SetForSchedule:
		_, _, err = o.SetForSchedule(ctx, a, c.Tool, c.Schedule, c.Allow)
	}
	return err
}

// rehearsedOrder leaves out an owner or a project that an earlier command of the same answer adds.
func (d *Desk) rehearsedOrder(ctx context.Context, answer *work.Request, options typed.Options, request typed.Text) office.Order {
	order := office.Order{Message: words(request), Room: answer.Room, To: options.To, PlanFirst: options.Plan, Budget: options.Budget, Project: options.Project}
	for _, offered := range answer.Talk.Commands {
		earlier, _ := typed.Parse(offered.Line, d.slack.Names(ctx)) // it was parsed before it was offered
		if c, ok := earlier.(typed.Hire); ok && work.Fold(c.Name) == work.Fold(order.To) {
			order.To = ""
		}
		if c, ok := earlier.(typed.AddProject); ok && work.Fold(c.Name) == work.Fold(order.Project) {
			order.Project = ""
		}
	}
	return order
}

func (d *Desk) rehearseAdmission(ctx context.Context, a office.Actor, allow bool, ids []string) error {
	var people []work.Person
	for _, id := range ids {
		p, err := d.slack.Person(ctx, id)
		if err != nil {
			return err
		}
		people = append(people, p)
	}
	return d.office.Admit(a, allow, people)
}
