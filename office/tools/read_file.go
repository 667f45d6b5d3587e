package tools

import (
	"context"
	"strings"

	"deskforce/office/material"
	"deskforce/office/model"
	"deskforce/office/textfile"
)

type readArgs struct {
	Path   string     `json:"path"`
	Offset loose[int] `json:"offset,omitzero" about:"First line, from 1."`
	Limit  loose[int] `json:"limit,omitzero" about:"Number of lines."`
}

var readFile = define(spec[readArgs]{
	Name:        "read_file",
	Description: "Read a file, or see an image. A long file comes in parts.",
	Run: func(_ context.Context, env *Env, args readArgs) (Result, error) {
		content, err := env.Files.Read(args.Path)
		if err != nil {
			return Result{}, err
		}
		file, readable := textfile.Decode(content)
		if !readable {
			if image, ok := material.Image(args.Path, content); ok {
				return Result{Text: "The image follows.", Images: []model.Part{image}, MustSee: true}, nil
			}
			return Result{}, mistake("%s is a binary file of %d bytes, which you cannot read. You can still link to it.", args.Path, len(content))
		}
		lines := displayLines(file.Text)
		from := max(args.Offset.value, 1) - 1
		if from >= len(lines) && from > 0 {
			return Result{}, mistake("%s has only %d lines.", args.Path, len(lines))
		}
		to, size := from, 0
		for to < len(lines) && size+len(lines[to]) <= material.MostBytes && (args.Limit.value <= 0 || to-from < args.Limit.value) {
			size += len(lines[to])
			to++
		}
		shown := material.Noted(file.Note(), strings.Join(lines[from:to], ""))
		if to < len(lines) {
			return news("Lines %d to %d of %d; read on with offset %d.\n%s", from+1, to, len(lines), to+1, shown), nil
		}
		return news("%s", shown), nil
	},
})

// displayLines splits text into lines with their endings. One that could never
// fit in a result counts as several.
func displayLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		for len(line) > material.MostBytes {
			part := material.Clip(line, material.MostBytes)
			lines, line = append(lines, part), line[len(part):]
		}
		lines = append(lines, line)
	}
	return lines
}
