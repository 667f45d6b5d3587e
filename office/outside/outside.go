// Package outside decides which of the connections' tools a request may use, and calls them.
//
// A connection carries an admin's credentials. So each use is checked when it happens, against the rules as
// they then stand, for everyone whose words the employee may be following.
package outside

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"deskforce/office/connect"
	"deskforce/office/work"
)

// A Directory says who a request's people are, and what its conversation is now.
type Directory interface {
	// Client returns someone by id. Admin says that they manage the office, and Outsider that they are no client.
	Client(ctx context.Context, id string) (work.Person, error)
	Room(ctx context.Context, id string) (work.Room, error)
}

// A Gate stands between requests and the connections. The zero Gate has none.
type Gate struct {
	Hub       *connect.Hub
	Directory Directory
	Drain     time.Duration // how long a call that acts may go on once it is told to stop
}

// A Refused error says that a request may not use a tool.
type Refused string

func (r Refused) Error() string { return string(r) }

// A Misnamed error says that there is no such tool.
type Misnamed string

func (m Misnamed) Error() string { return string(m) }

// An Unreachable error says that a connection could not be asked. Nothing was called.
type Unreachable struct{ Server, Problem string }

func (u *Unreachable) Error() string { return u.Problem }

// Connected reports whether the office has any connection.
func (g Gate) Connected() bool {
	names, _ := g.Hub.Names() // a faulty file leaves them as they were, and `connections` says so
	return len(names) > 0
}

// Serving returns the connections that serve a request.
func (g Gate) Serving(ctx context.Context, c *work.Company, r *work.Request) ([]string, error) {
	names, _ := g.Hub.Names() // as above
	if len(names) == 0 {
		return nil, nil
	}
	audience := work.Audience{Room: r.Room}
	for _, id := range append([]string{r.Client}, r.Others...) {
		person, err := g.Directory.Client(ctx, id)
		if err != nil {
			return nil, errNoDirectory
		}
		audience.People = append(audience.People, person)
	}
	return slices.DeleteFunc(names, func(name string) bool { return !c.Connections[name].ServesAll(audience) }), nil
}

var errNoDirectory = &Unreachable{"the connections", "Slack could not say who may use them"}

// Closed says why a request has no connection, and how that is changed.
func Closed(r *work.Request) Refused {
	if r.Room.Shared {
		return "No connection is ever used in a channel that is shared with another organisation"
	}
	return "A connection serves only admins' work, and that of those to whom an admin opens it with /deskforce connections allow. This request has none"
}

// Tools returns the tools that a request may use, and the connections of its own that did not answer.
func (g Gate) Tools(ctx context.Context, c *work.Company, r *work.Request) (tools []work.OutsideTool, down []*Unreachable, err error) {
	const brief = 5 * time.Second
	names, err := g.Serving(ctx, c, r)
	if err != nil {
		return nil, nil, err
	} else if len(names) == 0 {
		return nil, nil, Closed(r)
	}
	for _, connection := range g.Hub.Survey(ctx, names, connect.Look{Brief: brief}) {
		if connection.Problem != "" {
			down = append(down, &Unreachable{connection.Name, connection.Problem})
		}
		for _, tool := range connection.Tools {
			if c.Connections[connection.Name].Rule(tool).Permission != work.Never {
				tools = append(tools, tool)
			}
		}
	}
	return tools, down, ctx.Err()
}

// Tool returns a tool by its full name, with what becomes of the request's calls of it. Its error is
// [Refused], [Misnamed] or [*Unreachable].
func (g Gate) Tool(ctx context.Context, c *work.Company, r *work.Request, name string) (tool work.OutsideTool, rule work.ToolRule, err error) {
	serving, err := g.Serving(ctx, c, r)
	if err != nil {
		return tool, rule, err
	}
	typed, toolName, _ := strings.Cut(strings.TrimSpace(name), "/")
	server, known := g.Hub.Named(typed)
	switch {
	case !g.Connected():
		return tool, rule, Misnamed("The office has no connections")
	case len(serving) == 0:
		return tool, rule, Closed(r)
	case !known || toolName == "":
		return tool, rule, Misnamed("A tool's name is server/tool, as find_tools gives it. The servers are " + strings.Join(serving, ", "))
	case !slices.Contains(serving, server):
		return tool, rule, Refused(server + " is not open to this request. An admin can open it with /deskforce connections allow")
	}
	connection := g.Hub.Tools(ctx, server, connect.Look{})
	if connection.Problem != "" {
		return tool, rule, &Unreachable{server, connection.Problem}
	}
	tool, known = connection.Tool(toolName)
	if !known {
		return tool, rule, Misnamed(fmt.Sprintf("%s has no tool %q. find_tools says what it has", server, work.Headline(toolName, 80)))
	}
	rule = c.Connections[server].RuleIn(r, tool)
	if rule.Permission == work.Never {
		return tool, rule, Refused("An admin has turned " + tool.FullName() + " off")
	}
	return tool, rule, nil
}

// Call makes a stored call, if all still allows it. Its error is one of [Gate.Tool]'s if nothing was
// sent, or [ErrPutOff], and otherwise a [*connect.Error].
func (g Gate) Call(ctx context.Context, c *work.Company, r *work.Request, call work.ToolCall, name, arguments string) (connect.Result, error) {
	tool, err := g.admit(ctx, c, r, call, name)
	if ctx.Err() != nil {
		return connect.Result{}, ErrPutOff
	} else if err != nil {
		return connect.Result{}, err
	}
	tool.ReadOnly = !call.Outside
	if call.Outside { // cutting it off would leave it in doubt
		lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
		defer cancel()
		defer context.AfterFunc(ctx, func() { time.AfterFunc(g.Drain, cancel) })()
		ctx = lasting
	}
	return g.Hub.Call(ctx, tool, arguments)
}

func (g Gate) admit(ctx context.Context, c *work.Company, r *work.Request, call work.ToolCall, name string) (work.OutsideTool, error) {
	tool, rule, err := g.Tool(ctx, c, r, name)
	if err != nil {
		return tool, err
	}
	switch room, err := g.Directory.Room(ctx, r.Room.ID); {
	case err != nil && !errors.Is(err, work.ErrGone):
		return tool, errNoDirectory
	case room.Shared:
		return tool, Closed(&work.Request{Room: room})
	case rule.Permission == work.Ask && call.DecidedBy == "" || !tool.ReadOnly && !call.Outside:
		return tool, &Unreachable{tool.Server, "it changed while the call was on its way; try again"}
	}
	return tool, nil
}

// ErrPutOff is the end of a call that a stop overtook before it was sent. It can be made later.
var ErrPutOff = errors.New("the work was stopped before the call was sent")

// InDoubt reports whether a call that ended in err may have acted all the same.
func InDoubt(call work.ToolCall, err error) bool {
	failure, sent := errors.AsType[*connect.Error](err)
	return call.Outside && sent && failure.InDoubt
}
