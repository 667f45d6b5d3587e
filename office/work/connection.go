package work

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Connection is a server of the team's own tools, as it stands at one moment.
type Connection struct {
	Name     string
	Tools    []OutsideTool
	Problem  string // why it has no tools now
	Starting bool   // and that is only for want of time
}

// Tool returns the tool of a name, in whichever letter case if that leaves no doubt.
func (c Connection) Tool(name string) (OutsideTool, bool) {
	var alike []OutsideTool
	for _, t := range c.Tools {
		if t.Name == name {
			return t, true
		}
		if strings.EqualFold(t.Name, name) {
			alike = append(alike, t)
		}
	}
	if len(alike) != 1 {
		return OutsideTool{}, false
	}
	return alike[0], true
}

// Connections are what one reader is shown of the office's connections.
type Connections struct {
	List      []Connection
	Problem   string // with their file
	Rules     map[string]ConnectionRules
	Schedules map[ScheduleRule]string // the template's name, for each rule that still holds and that they may see
}

// An OutsideTool is one of a connection's tools.
type OutsideTool struct {
	Server, Name string
	Description  string
	Schema       string // of its arguments, as JSON Schema
	ReadOnly     bool   // by its server's word
}

// FullName returns the name by which people and models know the tool.
func (t OutsideTool) FullName() string { return t.Server + "/" + t.Name }

// A Permission says what becomes of a call of an outside tool.
type Permission string

// The permissions.
const (
	Always Permission = "always" // it runs at once
	Ask    Permission = "ask"    // it is held for the client
	Never  Permission = "never"  // it is refused, and employees are not told of the tool
)

// ConnectionRules are what admins have decided about one connection. With none, it serves only admins' work.
type ConnectionRules struct {
	Everyone bool     `json:"everyone,omitzero"` // every full member
	Allowed  []string `json:"allowed,omitzero"`  // people and channels
	Denied   []string `json:"denied,omitzero"`   // likewise; they come before any allowance

	Tools     map[string]ToolRule `json:"tools,omitzero"`
	Schedules []ScheduleRule      `json:"schedules,omitzero"`
}

// A ToolRule is an admin's setting for a tool, in place of what its server's marking leads to.
type ToolRule struct {
	Permission Permission `json:"permission"`
	By         string     `json:"by"`
}

// A ScheduleRule lets one schedule's runs use a tool without a click. It lapses if the schedule's request is
// reworded, or passes to someone else, since that is not what was allowed.
type ScheduleRule struct {
	Tool     string     `json:"tool"`
	Template TemplateID `json:"template"`
	Terms    string     `json:"terms"`
	By       string     `json:"by"`
}

func scheduleTerms(client, text string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(client+"\n"+strings.TrimSpace(text))))
}

// Covers reports whether the rule holds for a template as it now stands.
func (s ScheduleRule) Covers(t *Template) bool {
	return s.Template == t.ID && s.Terms == scheduleTerms(t.Creator, t.Text)
}

// ChangeConnection changes the rules of a connection, in a [Company.Clone].
func (c *Company) ChangeConnection(name string, change func(*ConnectionRules)) {
	rules := c.Connections[name]
	rules.Allowed, rules.Denied, rules.Schedules = slices.Clone(rules.Allowed), slices.Clone(rules.Denied), slices.Clone(rules.Schedules)
	rules.Tools = withEntries(rules.Tools)
	change(&rules)
	c.Connections = withEntries(c.Connections)
	c.Connections[name] = rules
}

// withEntries returns a copy of a map that can be added to.
func withEntries[V any](shared map[string]V) map[string]V {
	own := map[string]V{}
	maps.Copy(own, shared)
	return own
}

// Share allows or denies the connection to people and channels.
func (c *ConnectionRules) Share(allow bool, ids ...string) {
	named := func(id string) bool { return slices.Contains(ids, id) }
	c.Allowed, c.Denied = slices.DeleteFunc(c.Allowed, named), slices.DeleteFunc(c.Denied, named)
	if allow {
		c.Allowed = append(c.Allowed, ids...)
	} else {
		c.Denied = append(c.Denied, ids...)
	}
}

// SetForSchedule lets a template's scheduled runs use a tool without a click, or ends that.
func (c *ConnectionRules) SetForSchedule(tool string, t *Template, allow bool, by string) {
	c.Schedules = slices.DeleteFunc(c.Schedules, func(s ScheduleRule) bool { return s.Tool == tool && s.Template == t.ID })
	if allow {
		c.Schedules = append(c.Schedules, ScheduleRule{tool, t.ID, scheduleTerms(t.Creator, t.Text), by})
	}
}

// Serves reports whether the connection may be used for a person's work in a room. The person's Admin says
// whether they manage the office.
func (c ConnectionRules) Serves(p Person, room Room) bool {
	switch {
	case room.Shared || p.Outsider || slices.Contains(c.Denied, room.ID):
		return false
	case p.Admin:
		return true
	case slices.Contains(c.Denied, p.ID):
		return false
	}
	return slices.Contains(c.Allowed, p.ID) || !p.Guest && (c.Everyone || slices.Contains(c.Allowed, room.ID))
}

// Rule returns what becomes of a tool's calls. Its By is empty unless an admin chose that.
func (c ConnectionRules) Rule(t OutsideTool) ToolRule {
	if rule, set := c.Tools[t.Name]; set {
		return rule
	}
	if t.ReadOnly {
		return ToolRule{Permission: Always}
	}
	return ToolRule{Permission: Ask}
}

// RuleIn is [ConnectionRules.Rule] for a call in a request, whose schedule may have been allowed the tool.
func (c ConnectionRules) RuleIn(r *Request, t OutsideTool) ToolRule {
	rule := c.Rule(t)
	for _, s := range c.Schedules {
		if rule.Permission == Ask && r.Unattended() && s.Tool == t.Name && s.Template == r.Template && s.Terms == scheduleTerms(r.Client, r.Text) {
			return ToolRule{Always, s.By}
		}
	}
	return rule
}

// An Audience is whom a request works for, as things now stand.
type Audience struct {
	People []Person // its client, and whoever else has given it instructions
	Room   Room
}

// ServesAll reports whether the connection serves everyone whose words an employee may be following.
func (c ConnectionRules) ServesAll(a Audience) bool {
	return !slices.ContainsFunc(a.People, func(p Person) bool { return !c.Serves(p, a.Room) })
}
