package frontdesk

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/kyokomi/emoji/v2"
	"github.com/yuin/goldmark-emoji/definition"

	"deskforce/bot/inbox"
	"deskforce/bot/typed"
	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/work"
)

func (d *Desk) routeTeam() {
	list[typed.Team](d, view.ShowTeam, d.team)
	onCommand(d, d.hire)
	d.onClick(view.EditEmployee, d.editEmployee)
	d.form(view.EditEmployee, d.submitEmployee)
	d.onClick(view.LetGo, d.letGo)

	list[typed.Roles](d, view.ShowRoles, d.roles)
	d.onClick(view.EditRole, d.editRole)
	d.form(view.EditRole, d.submitRole)
	d.onClick(view.RemoveRole, d.removeRole)
	d.onClick(view.GiveDesk, d.pickDesk)
	d.form(view.GiveDesk, d.giveDesk)
}

func (d *Desk) team(a office.Actor, ref view.Ref) (view.Screen, error) {
	c, err := d.office.Company(a, office.Use)
	if err != nil {
		return view.Screen{}, err
	}
	return view.TeamScreen(c, ref.Number, d.office.DefaultModel(), d.office.IsAdmin(a.Person)), nil
}

func (d *Desk) hire(ctx context.Context, in *inbox.Input, c typed.Hire) error {
	if c.Name != "" && c.Role != "" {
		return d.saveEmployee(ctx, in, 0, office.Profile{Name: c.Name, Role: c.Role, Model: c.Model, Avatar: c.Avatar})
	}
	role, _ := d.db.Company().RoleNamed(c.Role) // with none, the form asks
	return d.askEmployee(ctx, in, work.Employee{Name: work.Headline(c.Name, 100), Role: role.ID, Model: c.Model, Avatar: c.Avatar})
}

func (d *Desk) editEmployee(ctx context.Context, in *inbox.Input) error {
	if in.Ref.Number == 0 {
		return d.askEmployee(ctx, in, work.Employee{Name: in.Ref.Name})
	}
	return d.askEmployee(ctx, in, d.db.Company().Employee(work.EmployeeID(in.Ref.Number)))
}

func (d *Desk) askEmployee(ctx context.Context, in *inbox.Input, e work.Employee) error {
	c, err := d.office.Company(in.Actor, office.Manage)
	if err != nil {
		return err
	}
	if len(c.CurrentRoles()) == 0 {
		return work.Refuse("There is no role to hire for. Add one with /deskforce roles.")
	}
	return ask(ctx, in, view.EmployeeForm(c, e, in.Ref.Other, d.office.DefaultModel()), view.Ref{Name: e.Name})
}

func (d *Desk) submitEmployee(ctx context.Context, in *inbox.Input) error {
	v, c := in.Values, d.db.Company()
	if e := c.Employee(work.EmployeeID(in.Ref.Number)); !e.Gone {
		v = v.Over(in.Opened, view.EmployeeForm(c, e, 0, ""))
	}
	role := c.Role(work.RoleID(v.Number("role")))
	return d.saveEmployee(ctx, in, work.EmployeeID(in.Ref.Number), office.Profile{Name: v.Text("name"), Role: role.Name, Model: v.Text("model"), Avatar: v.Text("avatar")})
}

func (d *Desk) saveEmployee(ctx context.Context, in *inbox.Input, id work.EmployeeID, p office.Profile) error {
	p.Avatar = emojiName(p.Avatar)
	e, err := d.office.SaveEmployee(in.Actor, id, p)
	if err != nil {
		return err
	}
	badge := d.db.Company().Badge(e.ID)
	note := fmt.Sprintf("Saved %s. It applies from their next round.", view.Who(badge))
	if id == 0 {
		note = fmt.Sprintf("%s has joined as %s, and can be given work at once.", view.Who(badge), view.Line(badge.Role, 200))
	}
	if e.Model != "" {
		note += d.priceWarning(e.Model)
	}
	return d.done(ctx, in, note, d.team, listPage(in))
}

// emojiName returns the name of an emoji that was typed as itself, and any other
// text as it is. Of an emoji's names, Slack knows those with a hyphen and most
// of GitHub's.
func emojiName(typed string) string {
	if !strings.ContainsFunc(typed, func(r rune) bool { return r > 0x7f }) {
		return typed // without loading the tables
	}
	const asEmoji = "\ufe0f"
	bare, table := strings.TrimSuffix(typed, asEmoji), emoji.RevCodeMap()
	best := typed
	for _, names := range [][]string{table[bare], table[bare+asEmoji]} {
		for _, name := range names {
			if _, known := definition.Github().Get(strings.Trim(name, ":")); known || best == typed || strings.Contains(name, "-") {
				best = name
			}
		}
	}
	return best
}

func (d *Desk) letGo(ctx context.Context, in *inbox.Input) error {
	e, err := d.office.LetGo(in.Actor, work.EmployeeID(in.Ref.Number))
	if err != nil {
		return err
	}
	return d.done(ctx, in, view.Line(e.Name, 200)+" has left. Their history stays, and any open task of theirs waits to be reassigned.", d.team, listPage(in))
}

func (d *Desk) roles(a office.Actor, ref view.Ref) (view.Screen, error) {
	c, err := d.office.Company(a, office.Use)
	if err != nil {
		return view.Screen{}, err
	}
	return view.RolesScreen(c, ref.Number, d.office.IsAdmin(a.Person)), nil
}

func (d *Desk) editRole(ctx context.Context, in *inbox.Input) error {
	c, err := d.office.Company(in.Actor, office.Manage)
	if err != nil {
		return err
	}
	role := work.Role{Rank: work.JuniorRank}
	if in.Ref.Number != 0 {
		role = c.Role(work.RoleID(in.Ref.Number))
	}
	return ask(ctx, in, view.RoleForm(role, in.Ref.Other), in.Ref)
}

func (d *Desk) submitRole(ctx context.Context, in *inbox.Input) error {
	if role := d.db.Company().Role(work.RoleID(in.Ref.Number)); !role.Removed {
		in.Values = in.Values.Over(in.Opened, view.RoleForm(role, 0))
	}
	rank, err := strconv.Atoi(in.Values.Text("rank"))
	if err != nil {
		rank = -1 // which the office refuses, saying what a rank is
	}
	role, err := d.office.SaveRole(in.Actor, work.Role{
		ID: work.RoleID(in.Ref.Number), Name: in.Values.Text("name"), Rank: rank, Instructions: in.Values.Text("instructions"),
	})
	if err != nil {
		return err
	}
	return d.done(ctx, in, fmt.Sprintf("Saved the role %s. It applies from the next round.", view.Line(role.Name, 200)), d.roles, listPage(in))
}

func (d *Desk) removeRole(ctx context.Context, in *inbox.Input) error {
	role, err := d.office.RemoveRole(in.Actor, work.RoleID(in.Ref.Number))
	if err != nil {
		return err
	}
	return d.done(ctx, in, fmt.Sprintf("Removed the role %s.", view.Line(role.Name, 200)), d.roles, listPage(in))
}

func (d *Desk) pickDesk(ctx context.Context, in *inbox.Input) error {
	c, err := d.office.Company(in.Actor, office.Manage)
	if err != nil {
		return err
	}
	return ask(ctx, in, view.DeskForm(c), in.Ref)
}

func (d *Desk) giveDesk(ctx context.Context, in *inbox.Input) error {
	to := work.RoleID(in.Values.Number("to"))
	if err := d.office.GiveDesk(in.Actor, work.RoleID(in.Values.Number("from")), to); err != nil {
		return err
	}
	note := "The desk is now free."
	if to != 0 {
		note = "The desk now belongs to " + view.Line(d.db.Company().Role(to).Name, 200) + "."
	}
	return d.done(ctx, in, note+" `/deskforce floor` shows it.", d.team, view.Ref{})
}
