package tools

import (
	"context"
	"strings"
)

type questionArgs struct {
	Question string `json:"question"`
}

var askClient = define(spec[questionArgs]{
	Name:        "ask_client",
	Description: "Ask the client what only they can know. You wait for the answer, which may take hours, so ask everything at once.",
	Run: func(_ context.Context, env *Env, args questionArgs) (Result, error) {
		question := strings.TrimSpace(args.Question)
		switch {
		case question == "":
			return Result{}, mistake("Write the question.")
		case env.Request.Unattended():
			return Result{}, mistake("This is a scheduled run, and nobody is there to answer. Make a sensible assumption, and state it in your work.")
		}
		return Result{Question: question}, nil
	},
})
