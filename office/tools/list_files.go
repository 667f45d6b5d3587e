package tools

import (
	"context"
	"slices"
	"strings"

	"deskforce/office/material"
	"deskforce/office/project"
	"deskforce/office/work"
)

const mostListed = 300

type listArgs struct {
	Path string `json:"path,omitzero" about:"The folder; all by default."`
}

var listFiles = define(spec[listArgs]{
	Name:        "list_files",
	Description: "List files, with their sizes.",
	Run: func(_ context.Context, env *Env, args listArgs) (Result, error) {
		files, folder := env.Files.Files(), strings.Trim(args.Path, "/. ")
		if folder != "" {
			var err error
			if folder, err = project.CleanPath(args.Path); err != nil {
				return Result{}, err
			}
			files = slices.DeleteFunc(slices.Clone(files), func(f work.File) bool { return f.Path != folder && !strings.HasPrefix(f.Path, folder+"/") })
		}
		if len(files) == 0 {
			return news("No files."), nil
		}
		return news("%s", strings.Join(material.Listing(files, folder, mostListed), "\n")), nil
	},
})
