package document

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"iter"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// What follows is shared by Word, Excel and PowerPoint files, each of which is a zip of XML parts.

// A node is an XML element. Names are without their namespace, which differs between versions of the formats.
// A nil node is an empty one.
type node struct {
	name       string
	attributes []xml.Attr
	children   []*node
	text       string
}

// parseNode reads the element that begins with start. Of content that is given in two forms it keeps the newer.
func parseNode(decoder *xml.Decoder, start xml.StartElement) (*node, error) {
	n := &node{name: start.Name.Local, attributes: start.Attr}
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			child, err := parseNode(decoder, token)
			if err != nil {
				return nil, err
			}
			if child.name != "Fallback" {
				n.children = append(n.children, child)
			}
		case xml.CharData:
			if len(n.children) == 0 {
				n.text += string(token)
			}
		case xml.EndElement:
			return n, nil
		}
	}
}

func (n *node) attr(name string) string {
	if n != nil {
		for _, a := range n.attributes {
			if a.Name.Local == name {
				return a.Value
			}
		}
	}
	return ""
}

func (n *node) number(name string) int {
	value, _ := strconv.Atoi(n.attr(name)) // one that is absent is zero
	return value
}

// reference returns the id of the part that an element points to. A slide's has an id of its own beside it.
func (n *node) reference() string {
	for _, a := range n.attributes {
		if a.Name.Local == "id" && a.Name.Space != "" {
			return a.Value
		}
	}
	return ""
}

// at follows a path of first children.
func (n *node) at(names ...string) *node {
	for _, name := range names {
		if n == nil {
			return nil
		}
		i := slices.IndexFunc(n.children, func(child *node) bool { return child.name == name })
		if i < 0 {
			return nil
		}
		n = n.children[i]
	}
	return n
}

// all yields the outermost elements of a name below n.
func (n *node) all(name string) iter.Seq[*node] {
	var walk func(*node, func(*node) bool) bool
	walk = func(n *node, yield func(*node) bool) bool {
		for _, child := range n.children {
			if child.name == name && !yield(child) || child.name != name && !walk(child, yield) {
				return false
			}
		}
		return true
	}
	return func(yield func(*node) bool) {
		if n != nil {
			walk(n, yield)
		}
	}
}

// texts returns the text of each element of a name below n.
func (n *node) texts(name string) (texts []string) {
	for found := range n.all(name) {
		texts = append(texts, found.text)
	}
	return texts
}

// A bundle is the parts of one file.
type bundle struct {
	parts map[string]*zip.File // by name, in lower case
	err   error                // the first in reading one
}

// openBundle returns a file's parts, and the name of the main one.
func openBundle(content []byte) (b *bundle, main string, err error) {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, "", err
	}
	b = &bundle{parts: map[string]*zip.File{}}
	for _, f := range archive.File {
		b.parts[strings.ToLower(f.Name)] = f
	}
	main = b.relations("").first("officeDocument")
	if b.parts[strings.ToLower(main)] == nil {
		return nil, "", cmp.Or(b.err, errors.New("its main part is missing"))
	}
	return b, main, nil
}

// open returns a part as UTF-8, or nil if there is none.
func (b *bundle) open(name string) io.Reader {
	part := b.parts[strings.ToLower(name)]
	if part == nil {
		return nil
	}
	content, err := part.Open()
	if err != nil {
		b.err = cmp.Or(b.err, err)
		return nil
	}
	return transform.NewReader(content, unicode.BOMOverride(transform.Nop))
}

// elements yields the outermost elements of a part that have a name, or with none its root, one at a time.
func (b *bundle) elements(content io.Reader, name string) iter.Seq[*node] {
	return func(yield func(*node) bool) {
		if content == nil {
			return
		}
		decoder := xml.NewDecoder(content)
		decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
		for {
			token, err := decoder.RawToken()
			if errors.Is(err, io.EOF) {
				return
			}
			if start, ok := token.(xml.StartElement); ok && (name == "" || start.Name.Local == name) {
				var n *node
				n, err = parseNode(decoder, start)
				if err == nil && !yield(n) {
					return
				}
			}
			if err != nil {
				b.err = cmp.Or(b.err, fmt.Errorf("a part of it is cut short or malformed: %w", err))
				return
			}
		}
	}
}

// part returns the root of a part, or nil if there is none.
func (b *bundle) part(name string) *node {
	for root := range b.elements(b.open(name), "") {
		return root
	}
	return nil
}

// A relation leads from one part to another, or to an address.
type relation struct{ id, kind, target string }

type relations []relation

func (b *bundle) relations(of string) (all relations) {
	dir, name := path.Split(of)
	for n := range b.part(dir + "_rels/" + name + ".rels").all("Relationship") {
		target := n.attr("Target")
		if n.attr("TargetMode") != "External" {
			if !path.IsAbs(target) {
				target = path.Join("/", dir, target)
			}
			target = target[1:]
		}
		all = append(all, relation{n.attr("Id"), path.Base(n.attr("Type")), target})
	}
	return all
}

func (all relations) of(kind string) (targets []string) {
	for _, r := range all {
		if r.kind == kind {
			targets = append(targets, r.target)
		}
	}
	return targets
}

func (all relations) first(kind string) string { return cmp.Or(all.of(kind)...) }

func (all relations) target(id string) string {
	if i := slices.IndexFunc(all, func(r relation) bool { return r.id == id }); i >= 0 {
		return all[i].target
	}
	return ""
}

// chart returns a chart's title and the figures that it was last drawn from.
func (b *bundle) chart(name string) string {
	const mostPoints = 60
	root := b.part(name)
	parts := []string{strings.TrimSpace("chart " + strings.Join(root.at("chart", "title").texts("t"), ""))}
	for series := range root.all("ser") {
		labels, values := cmp.Or(series.at("cat"), series.at("xVal")).texts("v"), cmp.Or(series.at("val"), series.at("yVal")).texts("v")
		for i := range min(len(labels), len(values)) {
			values[i] = labels[i] + " " + values[i]
		}
		if len(values) > mostPoints {
			values = append(values[:mostPoints], "…")
		}
		figures := cmp.Or(strings.Join(values, ", "), strings.Join(series.at("val").texts("f"), ""))
		parts = append(parts, cmp.Or(strings.Join(series.at("tx").texts("v"), " "), "series")+": "+figures)
	}
	return "[" + oneLine(strings.Join(parts, "; ")) + "]"
}

// graphic words a chart or a diagram that an element points to, and is empty for any other.
func (b *bundle) graphic(n *node, related relations) string {
	switch n.name {
	case "chart":
		return b.chart(related.target(n.reference()))
	case "relIds":
		var texts []string
		for label := range b.part(related.target(n.attr("dm"))).all("p") {
			if text := paragraphText(label); text != "" {
				texts = append(texts, text)
			}
		}
		return remark("diagram", "", strings.Join(texts, "; "))
	}
	return ""
}

// table returns rows in Markdown. The first is taken for the heading.
func table(rows [][]string) string {
	var text strings.Builder
	for i, cells := range rows {
		for _, cell := range cells {
			text.WriteString("| " + cellText(cell) + " ")
		}
		text.WriteString("|\n")
		if i == 0 {
			text.WriteString(strings.Repeat("|---", len(cells)) + "|\n")
		}
	}
	return text.String()
}

func cellText(text string) string { return strings.ReplaceAll(oneLine(text), "|", `\|`) }

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// remark sets something apart from the text around it, as in "[comment by Ana: Too long]".
func remark(what, author, text string) string {
	if author != "" {
		what += " by " + author
	}
	text = oneLine(text)
	if text == "" {
		return "[" + what + "]"
	}
	return "[" + what + ": " + text + "]"
}
