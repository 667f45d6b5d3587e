package source

import (
	"bytes"
	"time"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// These bound the parser's work, which on odd input grows with the square of a line or a paragraph.
const (
	maxMarkdown     = 256 << 10
	maxMarkdownLine = 4 << 10
	markdownTime    = time.Second
)

// A timedParser finds nothing once its time is up.
type timedParser struct {
	parser.InlineParser
	until time.Time
}

func (p timedParser) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	if time.Now().After(p.until) {
		return nil
	}
	return p.InlineParser.Parse(parent, block, pc)
}

func (p timedParser) CloseBlock(parent ast.Node, block text.Reader, pc parser.Context) {
	if closer, ok := p.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, pc)
	}
}

// linkParser knows links, and what can hide one. Emphasis cannot.
func linkParser() parser.Parser {
	var inline []util.PrioritizedValue
	for i, p := range []parser.InlineParser{parser.NewCodeSpanParser(), parser.NewLinkParser(), parser.NewRawHTMLParser()} {
		inline = append(inline, util.Prioritized(timedParser{p, time.Now().Add(markdownTime)}, i))
	}
	return parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...), parser.WithInlineParsers(inline...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...))
}

func withoutLongLines(content []byte) []byte {
	kept := make([]byte, 0, len(content))
	for line := range bytes.Lines(content) {
		if len(line) > maxMarkdownLine {
			line = []byte("\n")
		}
		kept = append(kept, line...)
	}
	return kept
}

func (f *Facts) readMarkdown(content []byte) {
	f.Open = true
	f.Page.Template = bytes.HasPrefix(content, []byte("---"))
	if len(content) > maxMarkdown || !bytes.Contains(content, []byte("](")) && !bytes.Contains(content, []byte("]:")) {
		return
	}
	content = withoutLongLines(content)
	lines := indexLines(content)
	add := func(kind RefKind, destination []byte, n ast.Node) {
		target := util.ResolveEntityNames(util.UnescapePunctuations(destination))
		f.Refs = append(f.Refs, Ref{Kind: kind, Target: string(target), Line: lines.at(n.Pos())})
	}
	document := linkParser().Parse(text.NewReader(content))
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
