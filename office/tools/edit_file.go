package tools

import (
	"context"

	"deskforce/office/work"
)

type editArgs struct {
	Path string      `json:"path"`
	Old  string      `json:"old" about:"Exact text, which must occur once."`
	New  *string     `json:"new"`
	All  loose[bool] `json:"all,omitzero" about:"Replace every occurrence."`
}

var editFile = define(spec[editArgs]{
	Name:        "edit_file",
	Description: "Replace a passage of a text file.",
	Needs:       work.Writes,
	Run: func(_ context.Context, env *Env, args editArgs) (Result, error) {
		if args.New == nil {
			return Result{}, mistake(`Give the new text, or "" to remove the old. Nothing was changed.`)
		}
		change, err := env.Files.Edit(args.Path, args.Old, *args.New, args.All.value)
		return done("Edited.").changing(change), err
	},
})
