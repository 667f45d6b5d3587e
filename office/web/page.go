package web

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/k3a/html2text"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// rawPage is text that needs no conversion.
func rawPage(u *url.URL, kind, text string) Page {
	unescaped := text
	switch {
	case strings.HasSuffix(kind, "xml"):
		unescaped = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "&quot;", `"`).Replace(text)
	case strings.HasSuffix(kind, "json"):
		unescaped = strings.NewReplacer(`\/`, "/", `\u0026`, "&").Replace(text)
	}
	return Page{URL: u.String(), Text: text, Links: Addresses(unescaped)}
}

// htmlPage converts a whole page, less its menus and what a reader cannot see.
// It does not look for the main article, as reader modes do: they take a list of
// short linked entries, which is what a changelog is, for clutter.
func htmlPage(u *url.URL, source string) (Page, error) {
	root, err := html.ParseWithOptions(strings.NewReader(source), html.ParseOptionEnableScripting(false))
	if err != nil {
		return Page{}, fmt.Errorf("its HTML cannot be read: %w", err)
	}
	s := simplifier{base: u}
	s.walk(root, false)
	if s.html.Len() > maxSimplified {
		return Page{}, errors.New("its text is too long to read")
	}
	text := html2text.HTML2TextWithOptions(s.html.String(),
		html2text.WithUnixLineBreaks(), html2text.WithLinksInnerText(), html2text.WithListSupportPrefix("- "))
	text = tidy(text)
	if text == "" {
		return Page{}, errors.New("it has no text, perhaps because it needs JavaScript; try its feed or API")
	}
	return Page{URL: u.String(), Title: s.title, Text: text, Links: distinct(s.links)}, nil
}

// A simplifier rewrites a document in the few tags that html2text lays out,
// with absolute links.
type simplifier struct {
	base  *url.URL
	title string
	links []string
	html  strings.Builder
}

// maxSimplified bounds a page that grows as its links are made absolute.
const maxSimplified = 2 * MaxBytes

// keptSpace stands for a space in preformatted text, where it would be collapsed.
const keptSpace = "\u00a0"

func (s *simplifier) walk(n *html.Node, preformatted bool) {
	if n.Type == html.TextNode {
		text := html.EscapeString(n.Data)
		if preformatted {
			text = strings.ReplaceAll(strings.ReplaceAll(text, "\t", "    "), " ", keptSpace)
			text = strings.ReplaceAll(text, "\n", "<br>")
		}
		s.html.WriteString(text)
		return
	}
	if unread(n) || s.html.Len() > maxSimplified {
		return
	}
	before, after := layout(n.DataAtom)
	switch href, linked := attribute(n, "href"); {
	case n.DataAtom == atom.Title:
		if n.FirstChild != nil && s.title == "" {
			s.title = strings.Join(strings.Fields(n.FirstChild.Data), " ")
		}
		return
	case n.DataAtom == atom.Img:
		alt, _ := attribute(n, "alt")
		before = html.EscapeString(alt)
	case linked && (n.DataAtom == atom.A || n.DataAtom == atom.Base):
		before, after = s.link(n, href)
	}
	s.html.WriteString(before)
	for child := range n.ChildNodes() {
		s.walk(child, preformatted || n.DataAtom == atom.Pre)
	}
	s.html.WriteString(after)
}

// link notes an a or base element, and returns the tags to put around it.
func (s *simplifier) link(n *html.Node, href string) (before, after string) {
	target, err := s.base.Parse(strings.TrimSpace(href))
	if err != nil || strings.HasPrefix(href, "#") {
		return "", ""
	}
	if n.DataAtom == atom.Base {
		s.base = target
		return "", ""
	}
	if _, err := parseAddress(target.String()); err == nil {
		s.links = append(s.links, target.String())
	}
	return `<a href="` + html.EscapeString(target.String()) + `">`, "</a>"
}

func unread(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Noscript, atom.Template, atom.Svg, atom.Iframe, atom.Nav, atom.Select:
		return true
	}
	_, hidden := attribute(n, "hidden")
	return hidden
}

func layout(tag atom.Atom) (before, after string) {
	switch tag {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return "<p>" + strings.Repeat("#", int(tag.String()[1]-'0')) + " ", "</p>"
	case atom.P, atom.Pre, atom.Blockquote, atom.Table, atom.Article, atom.Section:
		return "<p>", "</p>"
	case atom.Li:
		return "<li>", ""
	case atom.Br, atom.Tr:
		return "<br>", ""
	case atom.Td, atom.Th:
		return "", " | "
	case atom.Ul, atom.Ol:
		return "", "<br>"
	case atom.Div, atom.Dt, atom.Dd, atom.Hr, atom.Header, atom.Footer, atom.Aside, atom.Main, atom.Summary, atom.Figcaption:
		return "<br>", "<br>"
	case atom.Time, atom.Button, atom.Label:
		return " ", " "
	}
	return "", ""
}

func attribute(n *html.Node, key string) (value string, ok bool) {
	i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == key })
	if i < 0 {
		return "", false
	}
	return n.Attr[i].Val, true
}

// tidy drops the empty lines that nested layout leaves, and joins a list's mark
// to an item that began with a block.
func tidy(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		switch line = strings.ReplaceAll(strings.Trim(line, " \n"), keptSpace, " "); strings.TrimSpace(line) {
		case "":
		case "-":
			b.WriteString("- ")
		default:
			b.WriteString(strings.TrimSuffix(line, " |") + "\n")
		}
	}
	return strings.TrimSpace(b.String())
}
