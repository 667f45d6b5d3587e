package view

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

// TeamScreen lists the staff. The default model is that of those with none of their own.
func TeamScreen(c *work.Company, page int, defaultModel string, admin bool) Screen {
	s, staff := Screen{Title: "Team"}, work.PageOf(c.Staff(), page)
	if staff.Total == 0 {
		s.add(Section("Nobody works here at the moment."))
	}
	for _, e := range staff.Items {
		s.add(Section(fmt.Sprintf("*%s*\n%s", Who(c.Badge(e.ID)), dotted(Line(c.Role(e.Role).Name, 200), Line(cmp.Or(e.Model, defaultModel), 200)))))
		if ref := (Ref{Number: int(e.ID), Other: staff.Number}); admin {
			s.row(Button("Edit", EditEmployee, ref), confirmed(Button("Let go", LetGo, ref),
				"Let "+e.Name+" go?", "Their history and spending stay. Their open tasks wait to be reassigned.", "Let go"))
		}
	}
	s.add(pager(staff, ShowTeam, pageRef)...)
	s.add(slack.NewDividerBlock())
	if admin {
		s.row(Primary("Hire", EditEmployee, Ref{Other: staff.Number}), Button("Floorplan", ShowFloor, Ref{}), Button("Give a desk", GiveDesk, Ref{}))
	} else {
		s.row(Button("Floorplan", ShowFloor, Ref{}))
	}
	return s
}

// EmployeeForm edits an employee, or hires one whose id is 0.
func EmployeeForm(c *work.Company, e work.Employee, page int, defaultModel string) slack.ModalViewRequest {
	title, submit := "Edit employee", "Save"
	if e.ID == 0 {
		title, submit = "Hire", "Hire"
	}
	if roles := c.CurrentRoles(); e.Role == 0 && len(roles) > 0 {
		e.Role = roles[len(roles)-1].ID // the most junior
	}
	return Form(title, submit, EditEmployee, Ref{Number: int(e.ID), Other: page},
		Field{ID: "name", Label: "Name"}.Text(Clip(e.Name, 200)),
		Field{ID: "role", Label: "Role"}.Select(strconv.Itoa(int(e.Role)), roleOptions(c)...),
		Field{ID: "avatar", Label: "Avatar", Hint: "One emoji, such as :fox_face:. Leave it empty to have one picked.", Optional: true}.Text(Clip(e.Avatar, 200)),
		Field{ID: "model", Label: "Model", Hint: "As provider/model. Leave it empty for the office's default, " + defaultModel + ".", Optional: true}.Text(Clip(e.Model, 300)),
	)
}

func roleOptions(c *work.Company) []Option {
	var options []Option
	for _, role := range c.CurrentRoles() {
		options = append(options, Option{role.Name, strconv.Itoa(int(role.ID))})
	}
	return options
}

// RolesScreen lists the roles, the most senior first, with who holds each.
func RolesScreen(c *work.Company, page int, admin bool) Screen {
	s, roles := Screen{Title: "Roles"}, work.PageOf(c.CurrentRoles(), page)
	s.add(Small("Rank 0 is the most senior. Work is handed down, to a higher number."))
	for _, role := range roles.Items {
		holders := c.Holders(role.ID)
		s.add(Section(fmt.Sprintf("*%s* · rank %d · %s\n%s", Line(role.Name, 200), role.Rank,
			cmp.Or(someOf(holders, 5), "nobody yet"), Line(work.Headline(role.Instructions, 110), 300))))
		if ref := (Ref{Number: int(role.ID), Other: roles.Number}); admin {
			s.row(Button("Edit", EditRole, ref), confirmed(Button("Remove", RemoveRole, ref),
				"Remove "+role.Name+"?", "Its instructions go, and its desks become free.", "Remove"))
		}
	}
	s.add(pager(roles, ShowRoles, pageRef)...)
	if admin {
		s.add(slack.NewDividerBlock())
		s.row(Primary("Add role", EditRole, Ref{Other: roles.Number}))
	}
	return s
}

// RoleForm edits a role, or adds one whose id is 0.
func RoleForm(role work.Role, page int) slack.ModalViewRequest {
	title := "Edit role"
	if role.ID == 0 {
		title = "Add role"
	}
	blocks := []slack.Block{
		Field{ID: "name", Label: "Name"}.Text(role.Name),
		Field{ID: "rank", Label: "Rank", Hint: "0 is the most senior. Work is handed down, to a higher number."}.Text(strconv.Itoa(role.Rank)),
	}
	instructions := Field{ID: "instructions", Label: "Instructions", Hint: "How someone in this role works. They read it at the start of every round."}
	return Form(title, "Save", EditRole, Ref{Number: int(role.ID), Other: page}, append(blocks, instructions.LongText(role.Instructions, 1)...)...)
}

// DeskForm moves a desk from one role to another.
func DeskForm(c *work.Company) slack.ModalViewRequest {
	desks := map[work.RoleID]int{}
	for _, seat := range c.Seats() {
		desks[seat.Role]++
	}
	from := []Option{{"A free desk", "0"}}
	if desks[0] == 0 {
		from[0].Label = "A new desk"
	}
	neediest, lack := work.RoleID(0), math.MinInt
	for _, role := range c.CurrentRoles() {
		if n := len(c.Holders(role.ID)) - desks[role.ID]; n >= lack {
			neediest, lack = role.ID, n
		}
		if n := desks[role.ID]; n > 0 {
			from = append(from, Option{fmt.Sprintf("%s (has %d)", role.Name, n), strconv.Itoa(int(role.ID))})
		}
	}
	return Form("Give a desk", "Give", GiveDesk, Ref{},
		Small("Employees sit at their role's desks, else at a free one. The floor grows with the staff."),
		Field{ID: "from", Label: "Take"}.Select("0", from...),
		Field{ID: "to", Label: "Give it to"}.Select(strconv.Itoa(int(neediest)), append(roleOptions(c), Option{"Nobody: make it free", "0"})...),
	)
}
