package tools

import (
	"context"
	"slices"
	"strings"

	"deskforce/office/work"
	"deskforce/storage"
)

type handOffArgs struct {
	Employee string          `json:"employee" about:"Their name."`
	Title    string          `json:"title" about:"A few words, for the board."`
	Brief    string          `json:"brief" about:"What to do, with every name shared with others."`
	Files    loose[[]string] `json:"files" about:"Those that they will write."`
}

var delegate = define(spec[handOffArgs]{
	Name:        "delegate",
	Description: "Hand part of your task to a junior, who starts when you finish.",
	Needs:       work.HandsOff,
	Run: func(_ context.Context, env *Env, args handOffArgs) (Result, error) {
		c := env.Company
		step, err := args.step(c)
		if err != nil {
			return Result{}, err
		}
		if err := step.Tidy(c); err != nil {
			return Result{}, mistake("A hand-off %v.", err)
		}
		name := c.Employee(step.Employee).Name
		if alreadyMade(env, step) {
			return done("You have already handed this to %s, who starts when you finish.", name), nil
		}
		if len(env.Request.Tasks)+len(env.Round.HandOffs) >= work.MaxTasks {
			return Result{}, mistake("This request has reached its limit of %d tasks. Do the rest yourself.", work.MaxTasks)
		}
		return done("%s starts when you finish.", name).recording(func(_ *storage.Tx, _ *work.Request, round *work.Round) error {
			round.HandOffs = append(slices.Clip(round.HandOffs), step)
			return nil
		}), nil
	},
})

// step reads the arguments as a step for someone who works here.
func (args handOffArgs) step(c *work.Company) (work.Step, error) {
	name, _, _ := strings.Cut(args.Employee, " (") // as the staff list writes it
	employee, ok := c.Named(args.Employee)
	if !ok {
		employee, ok = c.Named(name)
	}
	if !ok {
		return work.Step{}, mistake("Nobody called %q works here. Use one of: %s.", work.Headline(args.Employee, 60), c.Names())
	}
	return work.Step{Employee: employee.ID, Title: args.Title, Brief: args.Brief, Files: args.Files.value}, nil
}

// alreadyMade reports whether an earlier reply made this hand-off. A model that
// was not allowed to finish often sends its whole reply again.
func alreadyMade(env *Env, step work.Step) bool {
	return slices.ContainsFunc(env.Round.HandOffs[:env.Reply.HandedOff], func(made work.Step) bool {
		return made.Employee == step.Employee && made.Title == step.Title && made.Brief == step.Brief && slices.Equal(made.Files, step.Files)
	})
}
