package view

import (
	"bytes"
	"fmt"
	"html"
	"net/url"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

const (
	markdownBytes = 32 << 10 // longer text is only escaped: parsing can take quadratic time
	linkBytes     = 1000     // a longer address is not made live, so that a link always fits a section
	gridColumns   = 60       // a wider table would wrap, so it becomes a list
)

// Markdown turns what a model or a person wrote into escaped mrkdwn. A link is
// its label followed by its address, so that a reader sees where it goes. HTML
// is shown as text.
func Markdown(source string) string {
	return renderMarkdown(source, true)
}

// InertMarkdown is [Markdown] with no live link, for a message that gets edited.
func InertMarkdown(source string) string {
	return defuseLinks(renderMarkdown(source, false))
}

func renderMarkdown(source string, liveLinks bool) string {
	if len(source) > markdownBytes || nestsDeeply(source) {
		return Escape(source)
	}
	w := mrkdwnWriter{source: []byte(printable(source)), liveLinks: liveLinks}
	return w.blocks(markdownParser().Parse(text.NewReader(w.source)), "\n\n")
}

// nestsDeeply reports whether a line opens more quotes and lists than any writer
// would. Each level costs a pass over the levels inside it.
func nestsDeeply(source string) bool {
	for line := range strings.Lines(source) {
		marks := line[:len(line)-len(strings.TrimLeft(line, ">-*+.)0123456789 \t"))]
		if strings.Count(marks, ">")+len(strings.Fields(marks)) > 64 {
			return true
		}
	}
	return false
}

// markdownParser reads GitHub's Markdown, except that link definitions stay
// text: one that nothing refers to would otherwise vanish. A parser
// keeps the state of each text in a context of its own, so one serves all at once.
var markdownParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithInlineParsers(
			util.Prioritized(extension.NewTaskCheckBoxParser(), 0),
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300),
			util.Prioritized(parser.NewRawHTMLParser(), 400),
			util.Prioritized(wordEmphasis{parser.NewEmphasisParser()}, 500),
			util.Prioritized(extension.NewStrikethroughParser(), 500),
			util.Prioritized(extension.NewLinkifyParser(), 999),
		),
		parser.WithParagraphTransformers(util.Prioritized(wholeTables{}, 200)),
	)
})

// wholeTables makes tables of paragraphs, unless a row has more cells than the
// header, since a table would drop those.
type wholeTables struct{}

func (wholeTables) Transform(p *ast.Paragraph, r text.Reader, pc parser.Context) {
	columns := 0
	for _, line := range p.Lines().Sliced(0, p.Lines().Len()) {
		row := bytes.TrimSpace(line.Value(r.Source()))
		row = bytes.TrimSuffix(bytes.TrimPrefix(row, []byte("|")), []byte("|"))
		cells := 1 + bytes.Count(row, []byte("|")) - bytes.Count(row, []byte(`\|`))
		switch ruler := len(bytes.Trim(row, "|-: \t")) == 0; {
		case columns > 0 && (cells > columns || ruler):
			return
		case ruler:
			columns = cells
		}
	}
	extension.NewTableParagraphTransformer().Transform(p, r, pc)
}

// A mrkdwnWriter renders the nodes of one Markdown document.
type mrkdwnWriter struct {
	source    []byte
	liveLinks bool
	styles    string // marks that are open, or unwanted, here: Slack cannot nest one in itself
}

func (w mrkdwnWriter) blocks(parent ast.Node, gap string) string {
	var parts []string
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if part := w.block(n); part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, gap)
}

func (w mrkdwnWriter) block(node ast.Node) string {
	switch n := node.(type) {
	case *ast.Heading:
		return w.styled("*", n)
	case *ast.ThematicBreak:
		return "────────"
	case *ast.Blockquote:
		return prefixLines(w.blocks(n, "\n"), "> ", "> ")
	case *ast.List:
		return w.list(n)
	case *ast.FencedCodeBlock:
		code := fenced(string(n.Lines().Value(w.source)), escapeSigns)
		if n.Info != nil && bytes.ContainsAny(n.Info.Value(w.source), " .:/") { // more than a language
			return escapeSigns(string(n.Info.Value(w.source))) + "\n" + code
		}
		return code
	case *ast.CodeBlock:
		return fenced(string(n.Lines().Value(w.source)), escapeSigns)
	case *ast.HTMLBlock:
		markup := string(n.Lines().Value(w.source))
		if n.HasClosure() {
			markup += string(n.ClosureLine.Value(w.source))
		}
		return escapeSigns(strings.TrimRight(markup, "\n"))
	case *gfm.Table:
		return w.table(n)
	}
	return w.inlines(node)
}

// fenced returns code, escaped by the given function, as a block that nothing in it can end.
func fenced(code string, escape func(string) string) string {
	code = strings.ReplaceAll(escape(strings.TrimRight(code, "\n")), "``", "`"+joiner+"`"+joiner)
	return fence + "\n" + code + "\n" + fence
}

// prefixLines starts the first line with first and the others with rest. It
// leaves code blocks at the margin, where Slack draws them anyway.
func prefixLines(text, first, rest string) string {
	var b strings.Builder
	prefix, inCode := first, false
	for line := range strings.SplitSeq(text, "\n") {
		switch {
		case line == fence && b.Len() == 0:
			b.WriteString(first + "\n")
		case line != fence && !inCode:
			b.WriteString(prefix)
		}
		b.WriteString(line + "\n")
		prefix, inCode = rest, inCode != (line == fence)
	}
	return strings.TrimSuffix(b.String(), "\n")
}

func (w mrkdwnWriter) list(list *ast.List) string {
	var items []string
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		marker := "• "
		if list.IsOrdered() {
			marker = fmt.Sprintf("%d. ", list.Start+len(items))
		}
		items = append(items, prefixLines(w.blocks(item, "\n"), marker, "    "))
	}
	return strings.Join(items, "\n")
}

// table writes a narrow table as a grid in a code block, and a wide one as a
// list with an item for each row.
func (w mrkdwnWriter) table(table *gfm.Table) string {
	bare := mrkdwnWriter{source: w.source, styles: "*_~`"}
	if grid, fits := tableGrid(bare.cells(table)); fits {
		return fenced(grid, escapeSigns)
	}
	rows := w.cells(table)
	if len(rows) == 1 {
		return strings.Join(rows[0], " · ")
	}
	var items []string
	for _, row := range rows[1:] {
		for i, heading := range rows[0] {
			if heading != "" {
				row[i] = heading + ": " + row[i]
			}
		}
		items = append(items, "• "+strings.Join(row, "\n    "))
	}
	return strings.Join(items, "\n")
}

func (w mrkdwnWriter) cells(table *gfm.Table) [][]string {
	var rows [][]string
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, w.inlines(cell))
		}
		rows = append(rows, cells)
	}
	return rows
}

// tableGrid lines up escaped cells as unescaped text.
func tableGrid(rows [][]string) (grid string, fits bool) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i := range row {
			row[i] = html.UnescapeString(row[i])
			widths[i] = max(widths[i], utf8.RuneCountInString(row[i]))
		}
	}
	for _, row := range rows {
		line := ""
		for i, cell := range row {
			line += fmt.Sprintf("%-*s  ", widths[i], cell)
		}
		if utf8.RuneCountInString(line) > gridColumns {
			return "", false
		}
		grid += strings.TrimRight(line, " ") + "\n"
	}
	return grid, true
}

func (w mrkdwnWriter) inlines(parent ast.Node) string {
	var b, literal strings.Builder
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if n.Kind() != ast.KindText || strings.Contains(w.styles, "`") {
			b.WriteString(w.inline(n))
			continue
		}
		literal.WriteString(w.inline(n))
		if next := n.NextSibling(); next == nil || next.Kind() != ast.KindText {
			b.WriteString(keepStars(literal.String()))
			literal.Reset()
		}
	}
	return b.String()
}

func (w mrkdwnWriter) inline(node ast.Node) string {
	switch n := node.(type) {
	case *ast.Text:
		words := string(n.Value(w.source))
		if !n.IsRaw() {
			words = markdownLiteral(n.Value(w.source))
		}
		if n.SoftLineBreak() || n.HardLineBreak() {
			words += "\n"
		}
		return Escape(words)
	case *ast.CodeSpan:
		return strings.ReplaceAll(w.styled("`", n), "\n", " ")
	case *ast.Emphasis:
		return w.emphasis(n)
	case *gfm.Strikethrough:
		return w.styled("~", n)
	case *gfm.TaskCheckBox:
		if n.IsChecked {
			return "☑ "
		}
		return "☐ "
	case *ast.Link:
		return w.link(n, n.Destination, n.Title)
	case *ast.Image:
		return w.link(n, n.Destination, n.Title)
	case *ast.AutoLink:
		return w.address(string(n.Label(w.source)))
	case *ast.RawHTML:
		return escapeSigns(string(n.Segments.Value(w.source)))
	}
	return w.inlines(node)
}

func markdownLiteral(source []byte) string {
	return string(util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(source))))
}

func (w mrkdwnWriter) emphasis(n *ast.Emphasis) string {
	if n.Level == 1 {
		return w.styled("_", n)
	}
	return w.styled("*", n)
}

func (w mrkdwnWriter) styled(mark string, n ast.Node) string {
	if strings.Contains(w.styles, mark) {
		return w.inlines(n)
	}
	w.styles += mark
	inner := w.inlines(n)
	if inner == "" {
		return ""
	}
	return mark + inner + mark
}

func (w mrkdwnWriter) link(n ast.Node, destination, title []byte) string {
	target := printable(markdownLiteral(destination))
	unlinked := w
	unlinked.liveLinks = false
	label := unlinked.inlines(n)
	if len(title) > 0 {
		label += " “" + Escape(markdownLiteral(title)) + "”"
	}
	switch {
	case target == "":
		return label
	case label == "" || label == escapeSigns(target):
		return w.address(target)
	}
	return defuseLinks(label) + " (" + w.address(target) + ")"
}

// address shows an address, live if it is a web page's and reads as what it is.
func (w mrkdwnWriter) address(target string) string {
	escaped := escapeSigns(target)
	u, err := url.Parse(target)
	web := err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" && u.User == nil
	if !w.liveLinks || !web || len(escaped) > linkBytes || strings.ContainsAny(target, "| `\n") {
		return escaped
	}
	return "<" + escaped + ">"
}
