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
	Description: "Find matching lines in all files, documents included.",
	Run: func(ctx context.Context, env *Env, args searchArgs) (Result, error) {
		found, err := env.reader().Search(ctx, args.Pattern, mostMatches)
		var lines strings.Builder
		for _, m := range found.Matches {
			fmt.Fprintf(&lines, "%s:%d: %s\n", m.Path, m.Line, m.Text)
		}
		text := material.Fence(lines.String())
		switch {
		case found.Total == 0:
			text = "No matches."
		case found.Total > len(found.Matches):
			text = fmt.Sprintf("The first %d of %d matches; narrow the pattern for the rest.\n%s", len(found.Matches), found.Total, text)
		}
		if len(found.Unsought) > 0 {
			text += "\nNot searched: " + strings.Join(firstOf(found.Unsought), ", ")
		}
		return news("%s", text), err
	},
})
