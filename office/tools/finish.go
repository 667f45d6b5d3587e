package tools

import (
	"context"
	"strings"

	"deskforce/office/work"
)

type finishArgs struct {
	Summary   string            `json:"summary" about:"What you delivered and what is missing, or the whole answer."`
	Checklist loose[[]itemArgs] `json:"checklist,omitzero"`
}

type itemArgs struct {
	Item  string      `json:"item" about:"One thing that was asked for."`
	OK    loose[bool] `json:"ok"`
	File  string      `json:"file,omitzero"`
	Quote string      `json:"quote,omitzero" about:"Exact words in the file that show it."`
}

var finish = define(spec[finishArgs]{
	Name:        "finish",
	Description: "Commit your draft and end the round. It runs after the other calls of the same reply.",
	Order:       lastOfAll,
	Run: func(_ context.Context, env *Env, args finishArgs) (Result, error) {
		outcome := work.Outcome{Summary: strings.TrimSpace(args.Summary)}
		if env.Reply.Unseen {
			return news("Not finished yet: read the other results first, and do what they call for. Then call finish again."), nil
		}
		if outcome.Summary == "" && len(env.Changed) == 0 && len(env.Round.HandOffs) == 0 && len(args.Checklist.value) == 0 {
			return Result{}, mistake("Give a summary: there is nothing else to show for this round.")
		}
		for _, item := range args.Checklist.value {
			if text := work.Headline(item.Item, 300); text != "" {
				outcome.Checklist = append(outcome.Checklist, work.Item{Text: text, OK: item.OK.value, File: item.File, Quote: item.Quote})
			}
		}
		return Result{Outcome: &outcome}, nil
	},
})
