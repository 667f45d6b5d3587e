package check

import (
	"context"
	"errors"

	"deskforce/office/check/browser"
)

// ErrNoPage is the error of Preview for a project with no page that works without a build or a server.
var ErrNoPage = errors.New("the project has no page that a browser can show as it stands")

// A Preview is a page of a project as a browser shows it.
type Preview struct {
	Page           string   // the file shown
	Desktop, Phone []byte   // PNG pictures of its length, up to [browser.MaxHeight]
	Overflow       int      // pixels by which it is wider than a phone; a page that sets no viewport is laid out 980 wide
	Errors         []string // from the console, without those caused by the lack of a network
}

// Preview photographs the project's front page. It runs the page's scripts, in the sandbox.
func (c *Checker) Preview(ctx context.Context, t Tree) (Preview, error) {
	return c.PreviewPage(ctx, t, "")
}

// PreviewPage is [Checker.Preview] for any of the project's HTML files.
func (c *Checker) PreviewPage(ctx context.Context, t Tree, page string) (Preview, error) {
	project, err := c.index(t, t.Files())
	if err != nil {
		return Preview{}, err
	}
	if page == "" {
		page = project.FrontPage()
	}
	if page == "" {
		return Preview{}, ErrNoPage
	}
	if err := c.Browser(); err != nil {
		return Preview{}, err
	}
	site := func(urlPath string) (string, []byte) {
		if file := project.Locate(page, urlPath); file != "" {
			if content, err := t.Read(file); err == nil {
				return file, content
			}
		}
		return "", nil
	}
	pictures, err := browser.Photograph(ctx, c.box, site, page, browser.Desktop(), browser.Phone())
	if err != nil {
		return Preview{}, err
	}
	return Preview{Page: page, Desktop: pictures.Shots[0], Phone: pictures.Shots[1], Overflow: pictures.Overflow, Errors: pictures.Errors}, nil
}

// drawingPage shows a drawing as large as it fits, on a grey against which both black and white show.
const drawingPage = `<!doctype html><body style="margin: 0; background: #e4e4e4"><img src="drawing.svg"
	style="display: block; width: 100vw; height: 100vh; object-fit: contain" onerror="console.error('broken')">`

// Drawing returns a PNG picture of an SVG file as a page would show it, which runs none of its scripts.
func (c *Checker) Drawing(ctx context.Context, svg []byte) ([]byte, error) {
	if err := c.Browser(); err != nil {
		return nil, err
	}
	site := func(urlPath string) (string, []byte) {
		if urlPath == "/drawing.svg" {
			return urlPath, svg
		}
		return "index.html", []byte(drawingPage)
	}
	pictures, err := browser.Photograph(ctx, c.box, site, "index.html", browser.Screen{Width: 800, Height: 800, Density: 1})
	if err != nil {
		return nil, err
	}
	if len(pictures.Errors) > 0 {
		return nil, errors.New(`browsers show it as a broken image: it must be well-formed XML, with xmlns="http://www.w3.org/2000/svg"`)
	}
	return pictures.Shots[0], nil
}
