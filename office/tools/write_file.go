package tools

import (
	"context"
	"strings"

	"deskforce/office/check"
	"deskforce/office/project"
	"deskforce/office/textfile"
	"deskforce/office/work"
)

type writeArgs struct {
	Path    string  `json:"path" about:"Relative to the project."`
	Content *string `json:"content" about:"The whole text."`
}

var writeFile = define(spec[writeArgs]{
	Name:        "write_file",
	Description: "Create or replace a text file in your draft.",
	Needs:       work.Writes,
	Run: func(ctx context.Context, env *Env, args writeArgs) (Result, error) {
		if args.Content == nil {
			return Result{}, mistake("Give the file's whole content. Nothing was written.")
		}
		if problem := mismatch(args.Path, []byte(*args.Content)); problem != "" {
			return Result{}, mistake("%s %s", problem, howToMake(ctx, env, args.Path))
		}
		old := replaced(env, args.Path)
		change, err := env.Files.WriteText(args.Path, *args.Content)
		if err != nil {
			return Result{}, err
		}
		before, _ := textfile.Decode(old) // nothing vanishes from what has no text
		if before.Text == "" {
			return done("Saved.").changing(change), nil
		}
		if gone := check.Vanished(change.Path, []byte(before.Text), []byte(*args.Content)); len(gone) > 0 {
			return news("Saved, but these were in %s and are now gone: %s. Put them back unless you meant to remove them and nothing uses them.",
				change.Path, strings.Join(gone, ", ")).changing(change), nil
		}
		return done("Saved.").changing(change), nil
	},
})

// replaced returns what writing a file would replace, even if the round has
// deleted it first, or nil.
func replaced(env *Env, path string) []byte {
	files := env.Files
	if clean, _ := project.CleanPath(path); env.Changed[clean].Deleted {
		var err error
		if files, err = env.Projects.Draft(env.Request.Project, env.Round.Base, nil); err != nil {
			return nil
		}
	}
	content, _ := files.Read(path) // nothing vanishes from a file that is not there
	return content
}
