package source

import (
	"bytes"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// maxMarkdown bounds the parser's work, which on odd input grows faster than the input does.
const maxMarkdown = 256 << 10

func (f *Facts) readMarkdown(content []byte) {
	f.Open = true
	f.Page.Template = bytes.HasPrefix(content, []byte("---"))
	if len(content) > maxMarkdown || !bytes.Contains(content, []byte("](")) && !bytes.Contains(content, []byte("]:")) {
		return
	}
	lines := indexLines(content)
	add := func(kind RefKind, destination []byte, n ast.Node) {
		target := util.ResolveEntityNames(util.UnescapePunctuations(destination))
		f.Refs = append(f.Refs, Ref{Kind: kind, Target: string(target), Line: lines.at(n.Pos())})
	}
	document := goldmark.DefaultParser().Parse(text.NewReader(content))
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // the walker returns no error
		if link, ok := n.(*ast.Link); ok && entering {
			add(Link, link.Destination, n)
		}
		if image, ok := n.(*ast.Image); ok && entering {
			add(Image, image.Destination, n)
		}
		return ast.WalkContinue, nil
	})
}
