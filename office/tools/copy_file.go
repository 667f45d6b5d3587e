package tools

import (
	"context"

	"deskforce/office/work"
)

type copyArgs struct {
	From string `json:"from"`
	To   string `json:"to"`
}

var copyFile = define(spec[copyArgs]{
	Name:        "copy_file",
	Description: "Copy a file byte for byte, such as an attachment that belongs in the repository.",
	Needs:       work.Writes,
	Offered:     func(env *Env) bool { return onBranch(env) && len(env.Request.Attachments) > 0 },
	Run: func(_ context.Context, env *Env, args copyArgs) (Result, error) {
		content, err := env.Files.Read(args.From)
		if err != nil {
			return Result{}, err
		}
		if problem := newMismatch(env.Files, work.Change{Path: args.To, Content: content}); problem != "" {
			return Result{}, mistake("%s", problem)
		}
		change, err := env.Files.Write(args.To, content)
		return done("Copied.").changing(change), err
	},
})
