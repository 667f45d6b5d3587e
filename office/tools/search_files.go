package tools

import (
	"context"
	"fmt"
	"strings"

	"deskforce/office/material"
)

const mostMatches = 100

type searchArgs struct {
	Pattern string `json:"pattern" about:"A regular expression."`
}

var searchFiles = define(spec[searchArgs]{
	Name:        "search_files",
	Description: "Find matching lines in all files.",
	Run: func(_ context.Context, env *Env, args searchArgs) (Result, error) {
		if args.Pattern == "" {
			return Result{}, mistake("Give a pattern to search for.")
		}
		matches, total, err := env.Files.Search(args.Pattern, mostMatches)
		if err != nil || total == 0 {
			return news("No matches."), err
		}
		var found strings.Builder
		for _, m := range matches {
			fmt.Fprintf(&found, "%s:%d: %s\n", m.Path, m.Line, m.Text)
		}
		if total > len(matches) {
			return news("The first %d of %d matches; narrow the pattern for the rest.\n%s", len(matches), total, material.Fence(found.String())), nil
		}
		return news("%s", material.Fence(found.String())), nil
	},
})
