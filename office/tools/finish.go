package tools

import (
	"context"
	"slices"
	"strings"

	"deskforce/office/deliver"
	"deskforce/office/work"
)

type finishArgs struct {
	Summary   string            `json:"summary" about:"The result and what is missing, or the whole answer."`
	Deliver   loose[[]string]   `json:"deliver,omitzero" about:"The files meant for the client. A page brings what it uses."`
	Checklist loose[[]itemArgs] `json:"checklist,omitzero"`
}

type itemArgs struct {
	Item    string       `json:"item" about:"One thing that was asked for."`
	OK      loose[*bool] `json:"ok,omitzero" about:"Leave out if you could not verify it."`
	File    string       `json:"file,omitzero"`
	Command string       `json:"command,omitzero" about:"In place of a file: one that succeeds only if the item is true."`
	Quote   string       `json:"quote,omitzero" about:"Exact words in the file, or in the command's output."`
}

func (a itemArgs) item() work.Item {
	ok := a.OK.value
	return work.Item{Text: work.Headline(a.Item, 300), OK: ok != nil && *ok, Unverified: ok == nil, File: a.File, Command: strings.TrimSpace(a.Command), Quote: a.Quote}
}

const finishDescription = "Commit your draft and end the round. It runs after the other calls of the same reply."

var finish = define(spec[finishArgs]{
	Name:        "finish",
	Description: finishDescription,
	Order:       lastOfAll,
	Offered:     func(env *Env) bool { return !onBranch(env) },
	Run:         runFinish,
})

func runFinish(_ context.Context, env *Env, args finishArgs) (Result, error) {
	outcome := work.Outcome{Summary: strings.TrimSpace(args.Summary)}
	if env.Reply.Unseen {
		return news("Not finished yet: read the other results first, and do what they call for. Then call finish again."), nil
	}
	if outcome.Summary == "" && len(env.Changed) == 0 && len(env.Round.HandOffs) == 0 && len(args.Checklist.value) == 0 {
		return Result{}, mistake("Give a summary: there is nothing else to show for this round.")
	}
	for _, entry := range args.Checklist.value {
		if item := entry.item(); item.Text != "" {
			outcome.Checklist = append(outcome.Checklist, item)
		}
	}
	outcome.Deliver = slices.DeleteFunc(args.Deliver.value, func(name string) bool { return strings.TrimSpace(name) == "" })
	if len(outcome.Deliver) > 0 && len(env.Round.HandOffs) == 0 { // whoever hands off may name what is yet to be made
		files := env.Files.Files()
		for _, name := range outcome.Deliver {
			if len(deliver.Named(files, []string{name})) == 0 {
				return Result{}, mistake("There is no file %s to deliver. Make it, or correct the list, and call finish again.", name)
			}
		}
	}
	return Result{Outcome: &outcome}, nil
}
