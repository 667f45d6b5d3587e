package frontdesk

import (
	"context"
	"reflect"
	"slices"

	"deskforce/bot/inbox"
	"deskforce/bot/typed"
	"deskforce/bot/view"
	"deskforce/office/work"
)

type routes struct {
	commands map[reflect.Type]func(context.Context, *inbox.Input, typed.Command) error
	clicks   map[view.Action]inbox.Handler
	forms    map[view.Action]inbox.Handler
	lists    map[reflect.Type]screen // of the commands that do nothing but show one
}

func newRoutes() routes {
	return routes{map[reflect.Type]func(context.Context, *inbox.Input, typed.Command) error{}, map[view.Action]inbox.Handler{}, map[view.Action]inbox.Handler{}, map[reflect.Type]screen{}}
}

// onCommand routes the command C, typed after /deskforce or sent as a DM.
func onCommand[C typed.Command](d *Desk, handle func(context.Context, *inbox.Input, C) error) {
	d.routes.commands[reflect.TypeFor[C]()] = func(ctx context.Context, in *inbox.Input, c typed.Command) error { return handle(ctx, in, c.(C)) }
}

// onClick routes a button, or a menu whose options' values are a [view.Ref].
func (d *Desk) onClick(action view.Action, handle inbox.Handler) { d.routes.clicks[action] = handle }

// onForm routes the submission of a [view.Form]. The form closes if the handler
// succeeds, unless that has called [inbox.Input.Update] or [inbox.Input.Open].
func (d *Desk) onForm(action view.Action, handle inbox.Handler) { d.routes.forms[action] = handle }

// Handle is the [inbox.Handler] of every input.
func (d *Desk) Handle(ctx context.Context, in *inbox.Input) error {
	var handle inbox.Handler
	switch in.Kind {
	case inbox.Command:
		return d.command(ctx, in, in.Text)
	case inbox.Message:
		handle = d.message
	case inbox.Shortcut:
		handle = d.shortcut
	case inbox.Home:
		handle = d.homeOpened
	case inbox.Click:
		handle = d.routes.clicks[in.Action]
	case inbox.Form:
		handle = d.routes.forms[in.Action]
	}
	if handle == nil {
		return errNoRoute
	}
	return handle(ctx, in)
}

var errNoRoute = work.Refuse("This version of Deskforce cannot do that. /deskforce help lists what it can.")

func (d *Desk) command(ctx context.Context, in *inbox.Input, text string) error {
	command, err := typed.Parse(text, d.slack.Names(ctx))
	if err != nil {
		return mistake("", err)
	}
	handle := d.routes.commands[reflect.TypeOf(command)]
	if handle == nil {
		return errNoRoute
	}
	if err := handle(ctx, in, command); err != nil || in.Kind != inbox.Message {
		return err
	}
	return tellUnused(ctx, in, command)
}

// Routes lists, sorted, every command, button and form that is routed.
func (d *Desk) Routes() (names []string) {
	for command := range d.routes.commands {
		names = append(names, "command "+command.Name())
	}
	for action := range d.routes.clicks {
		names = append(names, "click "+string(action))
	}
	for action := range d.routes.forms {
		names = append(names, "form "+string(action))
	}
	slices.Sort(names)
	return names
}
