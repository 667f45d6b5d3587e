package document

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A wordReader writes a Word document as Markdown, with its comments and tracked changes in their places.
type wordReader struct {
	*bundle
	related   relations
	styles    map[string]*node    // by id
	asides    map[[2]string]*node // comments and notes, by their kind and id
	numbering *numbering
	changes   int
	comments  int
}

func readWord(content []byte) (Document, error) {
	b, main, err := openBundle(content)
	if err != nil {
		return Document{}, err
	}
	w := &wordReader{bundle: b, related: b.relations(main), styles: map[string]*node{}, asides: map[[2]string]*node{}}
	w.numbering = newNumbering(b.part(w.related.first("numbering")))
	for style := range b.part(w.related.first("styles")).all("style") {
		w.styles[style.attr("styleId")] = style
	}
	for _, kind := range []string{"comment", "footnote", "endnote"} {
		for aside := range b.part(cmp.Or(w.related.first(kind+"s"), "word/"+kind+"s.xml")).all(kind) {
			w.asides[[2]string{kind, aside.attr("id")}] = aside
		}
	}
	text := w.write(b.part(main).at("body"))
	var margins []string
	for _, kind := range []string{"header", "footer"} {
		for _, name := range w.related.of(kind) {
			if words := oneLine(w.write(b.part(name))); words != "" && !slices.Contains(margins, remark(kind, "", words)+"\n") {
				margins = append(margins, remark(kind, "", words)+"\n")
			}
		}
	}
	d := Document{Summary: "a Word document of about " + count(len(strings.Fields(text)), "word"), Text: strings.Join(margins, "") + text}
	if w.comments+w.changes > 0 {
		d.Summary += fmt.Sprintf(", with %s and %s", count(w.comments, "comment"), count(w.changes, "tracked change"))
	}
	return d, b.err
}

// write returns the text of all that is in an element.
func (w *wordReader) write(parent *node) string {
	if parent == nil {
		return ""
	}
	var text strings.Builder
	for _, n := range parent.children {
		text.WriteString(w.element(n))
	}
	return text.String()
}

func (w *wordReader) element(n *node) string {
	switch n.name {
	case "t", "delText":
		return n.text
	case "tab":
		return "\t"
	case "br", "cr":
		return "\n"
	case "noBreakHyphen":
		return "-"
	case "pPr", "rPr", "trPr", "sdtPr":
		return ""
	case "p":
		return w.paragraph(n)
	case "tbl":
		return w.table(n)
	case "ins", "moveTo":
		return w.change("inserted", n, w.write(n))
	case "del", "moveFrom":
		return w.change("deleted", n, w.write(n))
	case "commentReference", "footnoteReference", "endnoteReference":
		return w.aside(strings.TrimSuffix(n.name, "Reference"), n.attr("id"))
	case "hyperlink":
		text, address := w.write(n), w.related.target(n.reference())
		if address != "" && address != text {
			text += " (" + address + ")"
		}
		return text
	case "drawing":
		if text := w.write(n); text != "" {
			return text
		}
		return remark("picture", "", cmp.Or(n.at("inline", "docPr").attr("descr"), n.at("anchor", "docPr").attr("descr")))
	case "num", "den", "rad", "sup", "sub": // the parts of an equation
		return map[string]string{"num": "(", "den": "/(", "rad": "√(", "sup": "^(", "sub": "_("}[n.name] + w.write(n) + ")"
	}
	return w.graphic(n, w.related) + w.write(n)
}

func (w *wordReader) change(what string, n *node, text string) string {
	if strings.TrimSpace(text) == "" {
		return text
	}
	w.changes++
	return "[" + strings.TrimSuffix(what+" by "+n.attr("author"), " by ") + ": " + text + "]"
}

// aside returns a comment or a note, once, since one could refer to itself.
func (w *wordReader) aside(kind, id string) string {
	n := w.asides[[2]string{kind, id}]
	if n == nil {
		return ""
	}
	delete(w.asides, [2]string{kind, id})
	if kind == "comment" {
		w.comments++
	}
	return " " + remark(kind, n.attr("author"), w.write(n))
}

func (w *wordReader) paragraph(p *node) string {
	number := w.property(p, "numPr", "numId").attr("val")
	label := w.numbering.next(number, w.property(p, "numPr", "ilvl").number("val"))
	text := strings.TrimSpace(w.write(p))
	if text == "" {
		return ""
	}
	if level := w.headingLevel(p); level > 0 {
		return "\n" + strings.Repeat("#", level) + " " + strings.TrimLeft(label, " ") + text + "\n"
	}
	return label + text + "\n"
}

// property returns a paragraph's own setting, or else that of its style or of one that this is based on.
func (w *wordReader) property(p *node, names ...string) *node {
	const deepest = 10
	style := w.styles[p.at("pPr", "pStyle").attr("val")]
	found := p.at("pPr").at(names...)
	for depth := 0; found == nil && style != nil && depth < deepest; depth++ {
		found, style = style.at("pPr").at(names...), w.styles[style.at("basedOn").attr("val")]
	}
	return found
}

func (w *wordReader) headingLevel(p *node) int {
	const levels = 6
	id := p.at("pPr", "pStyle").attr("val")
	name := strings.ToLower(cmp.Or(w.styles[id].at("name").attr("val"), id))
	if rest, ok := strings.CutPrefix(name, "heading"); ok || name == "title" {
		level, _ := strconv.Atoi(strings.TrimSpace(rest)) // a title is on the first
		return min(max(level, 1), levels)
	}
	if outline := w.property(p, "outlineLvl"); outline != nil && outline.number("val") < levels {
		return outline.number("val") + 1
	}
	return 0
}

func (w *wordReader) table(n *node) string {
	const widest = 63
	var rows [][]string
	for row := range n.all("tr") {
		var cells []string
		for cell := range row.all("tc") {
			spanned := min(max(cell.at("tcPr", "gridSpan").number("val"), 1), widest)
			cells = append(append(cells, w.write(cell)), make([]string, spanned-1)...)
		}
		for _, mark := range []struct{ name, what string }{{"ins", "row inserted"}, {"del", "row deleted"}} {
			if tracked := row.at("trPr", mark.name); tracked != nil && len(cells) > 0 {
				cells[0] = remark(mark.what, tracked.attr("author"), "") + " " + cells[0]
			}
		}
		rows = append(rows, cells)
	}
	return "\n" + table(rows) + "\n"
}
