package tools

import (
	"context"

	"deskforce/office/work"
)

type deleteArgs struct {
	Path string `json:"path"`
}

var deleteFile = define(spec[deleteArgs]{
	Name:        "delete_file",
	Description: "Delete a file from your draft.",
	Needs:       work.Writes,
	Run: func(_ context.Context, env *Env, args deleteArgs) (Result, error) {
		change, err := env.Files.Delete(args.Path)
		return done("Deleted.").changing(change), err
	},
})
