package tools

import (
	"context"
	"errors"
	"slices"

	"deskforce/office/material"
	"deskforce/office/model"
	"deskforce/office/work"
	"deskforce/storage"
)

// Commands reads /deskforce lines.
type Commands interface {
	// Try takes a line as if an answer's client had typed it in its room, and
	// changes nothing. It returns what a command that only looks would show to that
	// room, or else the command to confirm. A [work.Refusal] says why it is neither.
	Try(ctx context.Context, answer *work.Request, line string) (shown string, change *work.Command, err error)
}

type commandArgs struct {
	Text string `json:"text" about:"What would follow /deskforce."`
}

var command = define(spec[commandArgs]{
	Name: "command",
	Description: "Use a /deskforce command as the person who is talking. One that only looks returns what it shows. " +
		"One that changes anything goes under your answer with Confirm, and does nothing until they press it.",
	Needs:   work.Chats,
	Offered: func(env *Env) bool { return env.Round.Kind.Has(work.Chats) },
	Run: func(ctx context.Context, env *Env, args commandArgs) (Result, error) {
		shown, change, err := env.Commands.Try(ctx, env.Request, args.Text)
		offered := env.Request.Talk.Commands
		switch refusal, refused := errors.AsType[*work.Refusal](err); {
		case refused:
			return Result{}, mistake("%s Nothing was done. Correct it, or tell or ask them.", refusal.Text)
		case err != nil:
			return failure("The command could not be tried: %v.", err), ctx.Err()
		case change == nil:
			return news("%s", material.Fence(material.Clip(shown, material.MostBytes))), nil
		case slices.ContainsFunc(offered, func(c work.Command) bool { return c.Line == change.Line }):
			return Result{Outcome: &work.Outcome{}}, nil // there is nothing to add to it
		case len(offered) >= work.MaxCommands:
			return Result{}, mistake("An answer offers %d commands at most. Offer the rest once those are confirmed.", work.MaxCommands)
		}
		return done("It will be shown under your answer with Confirm, and is not done yet. %s", change.Note).
			recording(func(_ *storage.Tx, r *work.Request, _ *work.Round) error {
				r.Talk.Commands = append(r.Talk.Commands, *change)
				return nil
			}), nil
	},
})

// OnlyOffers reports whether all that a reply did was to offer commands.
func (r Reply) OnlyOffers() bool {
	return !r.Unseen && !slices.ContainsFunc(r.Calls, func(call model.ToolCall) bool { return call.Name != command.name })
}
