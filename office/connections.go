package office

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"deskforce/office/connect"
	"deskforce/office/work"
	"deskforce/storage"
)

// surveyTime bounds the wait for servers while a person waits for the answer.
const surveyTime = 5 * time.Second

// directory is the workspace as the connections' rules see it.
type directory struct {
	Workspace
	office *Office
}

func (d directory) Client(ctx context.Context, id string) (work.Person, error) {
	p, err := d.Person(ctx, id)
	p.Admin, p.Outsider = d.office.IsAdmin(p), !d.office.isClient(d.office.db.Company(), p)
	return p, err
}

// Connections returns the connections as they are now, or only the named one. A guest is shown only
// those that were opened to them.
func (o *Office) Connections(ctx context.Context, a Actor, name string) (work.Connections, error) {
	c, err := o.Company(a, Use)
	if err != nil {
		return work.Connections{}, err
	}
	all := work.Connections{Rules: c.Connections, Schedules: map[work.ScheduleRule]string{}}
	names, fault := o.config.Connections.Names()
	if fault != nil && o.IsAdmin(a.Person) {
		all.Problem = fault.Error()
	}
	names = slices.DeleteFunc(names, func(name string) bool { return a.Guest && !c.Connections[name].Serves(a.Person, work.Room{}) })
	if name != "" {
		known, _ := o.config.Connections.Named(name)
		if !slices.Contains(names, known) {
			return all, work.Refuse("There is no connection “%s”. /deskforce connections lists them.", work.Headline(name, 80))
		}
		names = []string{known}
	}
	for _, name := range names {
		for _, rule := range c.Connections[name].Schedules {
			if t, err := o.db.Template(rule.Template); err == nil && rule.Covers(t) && a.Sees(t.Room) {
				all.Schedules[rule] = t.Name
			}
		}
	}
	ctx, cancel := context.WithTimeout(ctx, surveyTime)
	defer cancel()
	all.List = o.config.Connections.Survey(ctx, names, connect.Look{Fresh: name == ""})
	return all, nil
}

// A Grant names those to whom a connection is opened, or closed.
type Grant struct {
	Everyone bool
	People   []work.Person
	Rooms    []work.Room
}

// ShareConnection opens a connection to others' work, or closes it, and returns its name.
func (o *Office) ShareConnection(a Actor, typed string, allow bool, grant Grant) (name string, err error) {
	err = o.manage(a, func(c *work.Company) error {
		var known bool
		name, known = o.config.Connections.Named(typed)
		if !known {
			return work.Refuse("There is no connection “%s”. /deskforce connections lists them.", work.Headline(typed, 80))
		}
		var ids []string
		for _, p := range grant.People {
			switch {
			case allow && p.Outsider:
				return work.Refuse("%s is not a member of this organisation, so no connection can serve them.", p.Name)
			case !allow && o.IsAdmin(p):
				return work.Refuse("%s is an admin, and connections always serve admins.", p.Name)
			}
			ids = append(ids, p.ID)
		}
		for _, room := range grant.Rooms {
			if allow && room.Shared {
				return work.Refuse("That channel is shared with another organisation, so no connection can serve it.")
			}
			ids = append(ids, room.ID)
		}
		c.ChangeConnection(name, func(rules *work.ConnectionRules) {
			rules.Share(allow, ids...)
			if grant.Everyone {
				rules.Everyone = allow
			}
		})
		return nil
	}, nil)
	return name, err
}

// SetPermission says what becomes of the calls of a tool, named as server/tool.
func (o *Office) SetPermission(ctx context.Context, a Actor, name string, permission work.Permission) (work.OutsideTool, error) {
	tool, err := o.outsideTool(ctx, a, name)
	if err != nil {
		return tool, err
	}
	return tool, o.manage(a, func(c *work.Company) error {
		c.ChangeConnection(tool.Server, func(rules *work.ConnectionRules) {
			rules.Tools[tool.Name] = work.ToolRule{Permission: permission, By: a.Name}
		})
		return nil
	}, nil)
}

// SetForSchedule lets one template's scheduled runs use a tool without a click, or ends that.
func (o *Office) SetForSchedule(ctx context.Context, a Actor, name, template string, allow bool) (work.OutsideTool, *work.Template, error) {
	tool, err := o.outsideTool(ctx, a, name)
	if err != nil {
		return tool, nil, err
	}
	named, err := o.db.TemplatesNamed(template)
	named = slices.DeleteFunc(named, func(t *work.Template) bool { return !a.Sees(t.Room) || allow && t.Schedule.Line == "" })
	switch {
	case err != nil:
		return tool, nil, err
	case len(named) == 0:
		return tool, nil, work.Refuse("There is no schedule “%s”. /deskforce templates lists them.", work.Headline(template, 80))
	case len(named) > 1:
		return tool, nil, work.Refuse("Several schedules are called “%s”. Rename one in /deskforce templates.", named[0].Name)
	case allow && o.db.Company().Connections[tool.Server].Rule(tool).Permission == work.Never:
		return tool, nil, work.Refuse("%s is set to never. Set it to ask first.", tool.FullName())
	}
	return tool, named[0], o.manage(a, func(c *work.Company) error {
		c.ChangeConnection(tool.Server, func(rules *work.ConnectionRules) { rules.SetForSchedule(tool.Name, named[0], allow, a.Name) })
		return nil
	}, nil)
}

// outsideTool finds a tool for an admin.
func (o *Office) outsideTool(ctx context.Context, a Actor, name string) (work.OutsideTool, error) {
	if _, err := o.Company(a, Manage); err != nil {
		return work.OutsideTool{}, err
	}
	server, toolName, _ := strings.Cut(name, "/")
	found, err := o.Connections(ctx, a, cmp.Or(server, name))
	if err != nil {
		return work.OutsideTool{}, err
	}
	for _, connection := range found.List {
		if tool, ok := connection.Tool(toolName); ok {
			return tool, nil
		} else if connection.Problem != "" {
			return tool, work.Refuse("Nothing was changed, since %s cannot list its tools: %s.", connection.Name, connection.Problem)
		}
	}
	return work.OutsideTool{}, work.Refuse("There is no tool “%s”. /deskforce connections %s lists them.", work.Headline(name, 120), server)
}

// AllowForSchedule approves a call that a scheduled run left waiting, and lets that schedule's later runs
// use its tool without a click.
func (o *Office) AllowForSchedule(a Actor, id work.RequestID, number work.ToolCallID) error {
	return o.change(a, Manage, id, func(tx *storage.Tx, r *work.Request) error {
		call, err := decideCall(tx, a, r, number, true)
		if err != nil {
			return err
		}
		t, err := tx.Template(r.Template)
		if errors.Is(err, storage.ErrNotFound) || err == nil && (!call.Later || t.Text != r.Text || t.Creator != r.Client) {
			return work.Refuse("This run is not of the schedule as it now stands. Press Approve to allow just this call.")
		} else if err != nil {
			return err
		}
		server, tool, _ := strings.Cut(call.Title, "/")
		c := tx.Company().Clone()
		c.ChangeConnection(server, func(rules *work.ConnectionRules) { rules.SetForSchedule(tool, t, true, a.Name) })
		r.Tell(a.Name + " has allowed the later runs of this schedule to use " + call.Title + " without a click.")
		return tx.SaveCompany(c)
	})
}
