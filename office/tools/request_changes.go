package tools

import (
	"context"
	"strings"

	"deskforce/office/work"
)

type changesArgs struct {
	Brief string `json:"brief" about:"All that is to change, in their words where you can. The team sees nothing else of this conversation."`
}

var requestChanges = define(spec[changesArgs]{
	Name:        "request_changes",
	Description: "Offer to have the delivered work changed, which ends your turn. They see the brief with Apply as changes, and nothing starts until they press it.",
	Needs:       work.Chats,
	Order:       afterTheWork,
	Offered:     underReport,
	Run: func(_ context.Context, env *Env, args changesArgs) (Result, error) {
		brief := strings.TrimSpace(args.Brief)
		switch {
		case !underReport(env):
			return Result{}, mistake("There is no report here to change. Use propose_plan, or the command assign --project NAME.")
		case brief == "" || len([]rune(brief)) > work.MaxRequestLength:
			return Result{}, mistake("Say in the brief what is to change, in %d characters at most.", work.MaxRequestLength)
		}
		return Result{Outcome: &work.Outcome{Changes: brief}}, nil
	},
})

func underReport(env *Env) bool { return env.Request.Talk != nil && env.Request.Talk.About != 0 }
