package tools

import (
	"context"
	"fmt"
	"strings"

	"deskforce/office/document"
	"deskforce/office/material"
)

type readArgs struct {
	Path   string     `json:"path"`
	Offset loose[int] `json:"offset,omitzero" about:"First line, from 1."`
	Limit  loose[int] `json:"limit,omitzero" about:"Number of lines."`
}

var readFile = define(spec[readArgs]{
	Name:        "read_file",
	Description: "Read a text, PDF, Word, Excel or slide file, list a zip, or see an image. A long file comes in parts.",
	Run:         read,
})

func (env *Env) reader() material.Reader {
	return material.Reader{Files: env.Files, Documents: env.Inspector.Checker.Documents, Read: env.read}
}

func read(ctx context.Context, env *Env, args readArgs) (Result, error) {
	file, err := env.reader().Open(ctx, args.Path)
	if err != nil {
		return Result{}, err
	}
	if file.Kind == document.Picture {
		return Result{Text: "The image follows.", Images: env.reader().Pictures(ctx, file, ""), MustSee: true}, nil
	}
	lines := material.Lines(file.Text)
	from := max(args.Offset.value, 1) - 1
	if from >= len(lines) && from > 0 {
		return Result{}, mistake("%s has only %d lines.", args.Path, len(lines))
	}
	to := material.PartEnd(lines, from)
	if limit := args.Limit.value; limit > 0 {
		to = from + min(to-from, limit)
	}
	shown := strings.Join(lines[from:to], "")
	result := news("%s", material.Noted(file.Note, shown))
	if to < len(lines) {
		result.Text = fmt.Sprintf("Lines %d to %d of %d; read on with offset %d.\n%s", from+1, to, len(lines), to+1, result.Text)
	}
	result.Images = env.reader().Pictures(ctx, file, shown)
	return result, nil
}
