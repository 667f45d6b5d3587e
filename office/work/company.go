package work

import (
	"maps"
	"slices"
	"strings"
)

// A Company is the office itself: its people, its handbook and its settings.
// Stored values are shared between goroutines, so change only a [Company.Clone].
type Company struct {
	ID        string           `json:"id"` // random; tells this office's commits from another's
	Settings  Settings         `json:"settings"`
	Roles     []Role           `json:"roles"`
	Employees []Employee       `json:"employees"`      // those let go included
	Desks     []RoleID         `json:"desks,omitzero"` // each desk's owner; 0 for a free desk
	Handbook  string           `json:"handbook,omitzero"`
	Prices    map[string]Price `json:"prices,omitzero"` // set by admins, by provider/model in lower case
	Greeted   bool             `json:"greeted,omitzero"`
	Alarm     Alarm            `json:"alarm,omitzero"`

	// Connections are by name, and change only through [Company.ChangeConnection].
	Connections map[string]ConnectionRules `json:"connections,omitzero"`
}

// Settings are what admins choose for the whole office.
type Settings struct {
	PlanFirst bool   `json:"plan_first"`
	Checks    bool   `json:"checks"`
	Paused    bool   `json:"paused"`
	Model     string `json:"model,omitzero"` // empty leaves it to the configuration
	NoSearch  bool   `json:"no_search,omitzero"`
	// SearchModel searches the web for those whose own provider cannot.
	SearchModel string   `json:"search_model,omitzero"`
	Budget      Money    `json:"budget"`
	MonthlyCap  Money    `json:"monthly_cap"`
	Everyone    bool     `json:"everyone,omitzero"` // every full member is a client
	Allowed     []string `json:"allowed,omitzero"`
	Denied      []string `json:"denied,omitzero"` // the exceptions to Everyone
}

// AlarmPercent is how much of the monthly cap is spent when admins are warned.
const AlarmPercent = 80

// An Alarm is the last warning that admins were sent about the monthly cap.
type Alarm struct {
	Month   string `json:"month"`
	Cap     Money  `json:"cap"`
	Reached bool   `json:"reached,omitzero"` // and not just neared
}

// A Price is what a million tokens cost.
type Price struct {
	Input  Money `json:"input"`
	Output Money `json:"output"`
}

// JuniorRank is that of a new office's most junior roles, and what a new role starts with.
const JuniorRank = 3

// RoleID identifies a [Role].
type RoleID int

// A Role says how its holders work, and to whom they may hand work.
type Role struct {
	ID           RoleID `json:"id"`
	Name         string `json:"name"`
	Rank         int    `json:"rank"` // 0 is the most senior
	Instructions string `json:"instructions"`
	Removed      bool   `json:"removed,omitzero"` // kept for the history of those who held it
}

// EmployeeID identifies an [Employee], through any change of name.
type EmployeeID int

// An Employee is one of the office's AI staff.
type Employee struct {
	ID     EmployeeID `json:"id"`
	Name   string     `json:"name"`
	Avatar string     `json:"avatar"` // an emoji, as ":name:"
	Role   RoleID     `json:"role"`
	Model  string     `json:"model,omitzero"` // empty means the office's default
	Gone   bool       `json:"gone,omitzero"`  // let go
}

// A Badge is how an employee is shown at one moment.
type Badge struct {
	Name   string `json:"name"`
	Avatar string `json:"avatar,omitzero"`
	Role   string `json:"role,omitzero"`
}

// Clone returns a copy that can be changed without changing c.
func (c *Company) Clone() *Company {
	d := *c
	d.Roles, d.Employees, d.Desks = slices.Clone(c.Roles), slices.Clone(c.Employees), slices.Clone(c.Desks)
	d.Settings.Allowed, d.Settings.Denied = slices.Clone(c.Settings.Allowed), slices.Clone(c.Settings.Denied)
	d.Prices = maps.Clone(c.Prices)
	return &d
}

// Employee returns the employee with this id, or one who is Gone. Ids count
// from 1 in the order of [Company.Employees], which only grows.
func (c *Company) Employee(id EmployeeID) Employee {
	if id < 1 || int(id) > len(c.Employees) {
		return Employee{Gone: true}
	}
	return c.Employees[id-1]
}

// Role returns the role with this id, or one that is Removed. Ids count from 1
// in the order of [Company.Roles], which only grows.
func (c *Company) Role(id RoleID) Role {
	if id < 1 || int(id) > len(c.Roles) {
		return Role{Removed: true}
	}
	return c.Roles[id-1]
}

// RoleOf returns the role that an employee holds.
func (c *Company) RoleOf(id EmployeeID) Role { return c.Role(c.Employee(id).Role) }

// Badge returns how an employee is shown now.
func (c *Company) Badge(id EmployeeID) Badge {
	e := c.Employee(id)
	return Badge{Name: e.Name, Avatar: e.Avatar, Role: c.Role(e.Role).Name}
}

// Staff returns those who work here now, the most senior first.
func (c *Company) Staff() []Employee {
	staff := slices.DeleteFunc(slices.Clone(c.Employees), func(e Employee) bool { return e.Gone })
	slices.SortStableFunc(staff, func(a, b Employee) int { return c.Role(a.Role).Rank - c.Role(b.Role).Rank })
	return staff
}

// Senior returns who owns a request that names nobody: the most senior employee,
// or one who is Gone if nobody works here.
func (c *Company) Senior() Employee {
	if staff := c.Staff(); len(staff) > 0 {
		return staff[0]
	}
	return Employee{Gone: true}
}

// Named finds a current employee by name, however it was typed.
func (c *Company) Named(name string) (Employee, bool) {
	key := Fold(strings.TrimPrefix(strings.TrimSpace(name), "@"))
	for _, e := range c.Employees {
		if !e.Gone && Fold(e.Name) == key {
			return e, true
		}
	}
	return Employee{}, false
}

// Names lists the current staff for a message that says who there is.
func (c *Company) Names() string {
	var names []string
	for _, e := range c.Staff() {
		names = append(names, e.Name)
	}
	return strings.Join(names, ", ")
}

// ModelOf returns the model that an employee's next round uses. The fallback
// is the configured default.
func (c *Company) ModelOf(id EmployeeID, fallback string) string {
	for _, model := range []string{c.Employee(id).Model, c.Settings.Model} {
		if model != "" {
			return model
		}
	}
	return fallback
}

// CurrentRoles returns the roles that are not removed, the most senior first.
func (c *Company) CurrentRoles() []Role {
	roles := slices.DeleteFunc(slices.Clone(c.Roles), func(r Role) bool { return r.Removed })
	slices.SortStableFunc(roles, func(a, b Role) int { return a.Rank - b.Rank })
	return roles
}

// RoleNamed finds a current role by name, however it was typed.
func (c *Company) RoleNamed(name string) (Role, bool) {
	key := Fold(name)
	for _, r := range c.Roles {
		if !r.Removed && Fold(r.Name) == key {
			return r, true
		}
	}
	return Role{}, false
}

// Holders returns the names of the current employees who hold a role.
func (c *Company) Holders(role RoleID) []string {
	var names []string
	for _, e := range c.Employees {
		if !e.Gone && e.Role == role {
			names = append(names, e.Name)
		}
	}
	return names
}
