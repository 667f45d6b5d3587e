package tools

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	"path"
	"slices"
	"strings"

	"deskforce/office/document"
	"deskforce/office/inspect"
	"deskforce/office/material"
	"deskforce/office/model"
	"deskforce/office/project"
	"deskforce/office/work"
)

type lookArgs struct {
	Path string     `json:"path"`
	Page loose[int] `json:"page,omitzero" about:"From 1."`
}

var look = define(spec[lookArgs]{
	Name:        "look",
	Description: "See a web page (desktop and phone, with its errors), a picture, or a page of a PDF, Word, Excel or slide file. Pictures are dear: of pages that are alike, see one.",
	Action: func(_ context.Context, _ *Env, args lookArgs) (Action, error) {
		return Action{Title: "looking at " + work.Headline(args.Path, 60)}, nil
	},
	Run: func(ctx context.Context, env *Env, args lookArgs) (Result, error) {
		content, err := env.reader().Content(args.Path)
		if err != nil {
			return Result{}, err
		}
		var result Result
		page, ext := max(args.Page.value, 1), strings.ToLower(path.Ext(strings.TrimSpace(args.Path)))
		switch kind := document.KindOf(content); {
		case kind == document.Picture:
			result, err = read(ctx, env, readArgs{Path: args.Path})
			return ownWork(env, args.Path, result), err
		case kind == document.PDF:
			result, err = lookAtPDF(ctx, env, args.Path, content, page)
		case kind == document.Word || kind == document.Excel || kind == document.Slides:
			content, err = env.Inspector.Checker.Print(ctx, args.Path, content)
			if err == nil {
				result, err = lookAtPDF(ctx, env, args.Path, content, page)
			}
		case ext == ".svg":
			content, err = env.Inspector.Checker.Drawing(ctx, content)
			result = ownWork(env, args.Path, Result{Text: "The drawing follows.", Images: []model.Part{material.Image(args.Path, content)}, MustSee: true})
		case slices.Contains([]string{".html", ".htm", ".xhtml"}, ext):
			result, err = lookAtPage(ctx, env, args.Path, page)
		default:
			return Result{}, mistake("%s is no page, drawing or document, so there is nothing to see. Use read_file.", args.Path)
		}
		if err != nil { // a program that is missing or crashes costs only the picture
			return failure("%s cannot be shown: %s. Do not claim to have seen it.", args.Path, strings.TrimSuffix(err.Error(), ".")), ctx.Err()
		}
		return result, nil
	},
})

func lookAtPDF(ctx context.Context, env *Env, name string, pdf []byte, page int) (Result, error) {
	documents := env.Inspector.Checker.Documents
	pictures, pages, err := documents.Draw(ctx, pdf, page)
	if err != nil {
		return Result{}, err
	}
	result := news("Page %d of %d follows.", page, pages)
	result.Images = []model.Part{material.Image(fmt.Sprintf("Page %d of %s", page, name), pictures[0])}
	return ownWork(env, name, result), nil
}

// ownWork makes the picture of a file that the team made smaller. Its maker knows what it says, and looks at how it came out.
func ownWork(env *Env, name string, result Result) Result {
	name, _ = project.CleanPath(name) // it has just been read
	_, drafted := env.Changed[name]
	if len(result.Images) != 1 || !drafted && !slices.Contains(env.Request.Changed(1), name) {
		return result
	}
	if picture, _, err := image.Decode(bytes.NewReader(result.Images[0].Image)); err == nil {
		if small, err := document.Glance(picture, 0); err == nil {
			result.Images = []model.Part{material.Image(name, small)}
		}
	}
	return result
}

func lookAtPage(ctx context.Context, env *Env, name string, part int) (Result, error) {
	name, _ = project.CleanPath(name) // it has just been read
	if _, err := env.Files.Read(name); err != nil {
		return Result{}, mistake("only a page in the draft can be opened, so copy it there first")
	}
	if err := env.Inspector.Runnable(); err != nil {
		return Result{}, err
	}
	preview, err := env.Inspector.Checker.PreviewPage(ctx, env.Files, name)
	if err != nil {
		return Result{}, err
	}
	images, parts, err := inspect.ShowPreview(preview, part)
	if err == nil && part > parts {
		err = mistake("page can be %d at most", parts)
	}
	result := news("%s", cmp.Or(inspect.DescribePreview(preview), "It fits a phone, and logged no errors."))
	if parts > 1 {
		result.Text += fmt.Sprintf("\nThis is page %d of %d of its length.", part, parts)
	}
	result.Images = images
	return result, err
}
