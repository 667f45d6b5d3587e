package tools

import (
	"context"
	"slices"
	"strings"

	"deskforce/office/material"
	"deskforce/office/work"
)

type recallArgs struct {
	Words string `json:"words" about:"A phrase to look for, in any letter case."`
}

var recall = define(spec[recallArgs]{
	Name:        "recall",
	Description: "Search this request's past: the client's earlier words, and colleagues' tasks and summaries.",
	Offered:     func(env *Env) bool { return env.Request.Long() },
	Run: func(_ context.Context, env *Env, args recallArgs) (Result, error) {
		found := slices.DeleteFunc(env.Request.Past(env.Company), func(entry string) bool {
			return !strings.Contains(work.Fold(entry), work.Fold(args.Words))
		})
		if len(found) == 0 {
			return news("Nothing in this request's past has those words. Try fewer."), nil
		}
		text := strings.Join(found, "\n\n")
		if len(found) > 1 && len(text) > material.MostBytes {
			return news("%s\n\n[That is the start of %d matches. Use more exact words.]", material.Clip(text, material.MostBytes), len(found)), nil
		}
		return news("%s", text), nil
	},
})
