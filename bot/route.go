package bot

import (
	"context"
	"reflect"

	"deskforce/bot/typed"
	"deskforce/bot/view"
	"deskforce/office/work"
)

// A handler acts on an input, whose actor is known by then.
//
// A [work.Refusal] that it returns is shown privately with whom to ask, or in a
// form beside its field. Any other error is logged, and the person is told that
// it did not work. A command's handler answers once it has taken effect.
type handler func(context.Context, *input) error

type routes struct {
	commands map[reflect.Type]func(context.Context, *input, typed.Command) error
	clicks   map[view.Action]handler
	forms    map[view.Action]handler
}

func newRoutes() routes {
	return routes{map[reflect.Type]func(context.Context, *input, typed.Command) error{}, map[view.Action]handler{}, map[view.Action]handler{}}
}

// onCommand routes the command C, typed after /deskforce or sent as a DM.
func onCommand[C typed.Command](b *Bot, handle func(context.Context, *input, C) error) {
	b.routes.commands[reflect.TypeFor[C]()] = func(ctx context.Context, in *input, c typed.Command) error { return handle(ctx, in, c.(C)) }
}

// onClick routes a button, or a menu whose options' values are a [view.Ref].
func (b *Bot) onClick(action view.Action, handle handler) { b.routes.clicks[action] = handle }

// onForm routes the submission of a [view.Form]. The form closes if the handler
// succeeds, unless that has called [input.update] or [input.open].
func (b *Bot) onForm(action view.Action, handle handler) { b.routes.forms[action] = handle }

func (b *Bot) route(ctx context.Context, in *input) error {
	var handle handler
	switch in.Kind {
	case commandInput:
		return b.command(ctx, in, in.Text)
	case messageInput:
		handle = b.message
	case receiptInput:
		handle = b.react
	case shortcutInput:
		handle = b.shortcut
	case homeInput:
		handle = b.desk.homeOpened
	case clickInput:
		handle = b.routes.clicks[in.Action]
	case formInput:
		handle = b.routes.forms[in.Action]
	}
	if handle == nil {
		return errNoRoute
	}
	return handle(ctx, in)
}

var errNoRoute = work.Refuse("This version of Deskforce cannot do that. /deskforce help lists what it can.")

func (b *Bot) command(ctx context.Context, in *input, text string) error {
	command, err := typed.Parse(text, b.slack.names(ctx))
	if err != nil {
		return mistake("", err)
	}
	handle := b.routes.commands[reflect.TypeOf(command)]
	if handle == nil {
		return errNoRoute
	}
	return handle(ctx, in, command)
}
