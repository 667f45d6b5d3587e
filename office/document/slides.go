package document

import (
	"cmp"
	"fmt"
	"strings"
)

func readSlides(content []byte) (Document, error) {
	b, main, err := openBundle(content)
	if err != nil {
		return Document{}, err
	}
	related, authors := b.relations(main), map[string]string{}
	for _, list := range [][2]string{{"commentAuthors", "cmAuthor"}, {"authors", "author"}} {
		for author := range b.part(related.first(list[0])).all(list[1]) {
			authors[author.attr("id")] = author.attr("name")
		}
	}
	var text strings.Builder
	number := 0
	for entry := range b.part(main).at("sldIdLst").all("sldId") {
		number++
		name := related.target(entry.reference())
		s, root := slide{bundle: b, related: b.relations(name), text: &text}, b.part(name)
		if root.attr("show") == "0" {
			fmt.Fprintf(&text, "--- Slide %d, hidden ---\n", number)
		} else {
			fmt.Fprintf(&text, "--- Slide %d ---\n", number)
		}
		s.write(root.at("cSld"))
		s.writeRemarks(authors)
	}
	return Document{Summary: "a deck of " + count(number, "slide"), Text: text.String()}, b.err
}

type slide struct {
	*bundle
	related relations
	text    *strings.Builder
}

func (s slide) line(text string) {
	if strings.TrimSpace(text) != "" {
		s.text.WriteString(text + "\n")
	}
}

// write writes the shapes within an element, those in groups too.
func (s slide) write(parent *node) {
	if parent == nil {
		return
	}
	for _, n := range parent.children {
		switch n.name {
		case "sp":
			s.shape(n)
		case "pic":
			s.line(remark("picture", "", n.at("nvPicPr", "cNvPr").attr("descr")))
		case "tbl":
			var rows [][]string
			for row := range n.all("tr") {
				var cells []string
				for cell := range row.all("tc") {
					cells = append(cells, words(cell))
				}
				rows = append(rows, cells)
			}
			s.text.WriteString(table(rows))
		default:
			s.line(s.graphic(n, s.related))
			s.write(n)
		}
	}
}

func (s slide) shape(n *node) {
	place := n.at("nvSpPr", "nvPr", "ph")
	switch role := place.attr("type"); role {
	case "sldNum", "dt":
	case "title", "ctrTitle":
		if title := oneLine(words(n)); title != "" {
			s.line("# " + title)
		}
	default:
		for p := range n.all("p") {
			text := paragraphText(p)
			if listed := place != nil && (role == "" || role == "body") || p.at("pPr", "buChar") != nil; listed && text != "" {
				text = strings.Repeat("  ", min(max(p.at("pPr").number("lvl"), 0), listLevels)) + "- " + text
			}
			s.line(text)
		}
	}
}

// writeRemarks writes the speaker's notes and the comments.
func (s slide) writeRemarks(authors map[string]string) {
	for shape := range s.part(s.related.first("notesSlide")).all("sp") {
		if notes := words(shape); shape.at("nvSpPr", "nvPr", "ph").attr("type") == "body" && notes != "" {
			s.line(remark("notes", "", notes))
		}
	}
	for _, name := range s.related.of("comments") {
		for comment := range s.part(name).all("cm") {
			s.line(remark("comment", authors[comment.attr("authorId")], cmp.Or(strings.Join(comment.texts("text"), ""), words(comment.at("txBody")))))
			for answer := range comment.all("reply") {
				s.line(remark("reply", authors[answer.attr("authorId")], words(answer)))
			}
		}
	}
}

// words returns the text of all the paragraphs in an element.
func words(n *node) string {
	var texts []string
	for p := range n.all("p") {
		texts = append(texts, paragraphText(p))
	}
	return strings.TrimSpace(strings.Join(texts, " "))
}

func paragraphText(p *node) string {
	var text strings.Builder
	for _, run := range p.children {
		if run.name == "br" {
			text.WriteByte(' ')
		}
		text.WriteString(strings.Join(run.texts("t"), ""))
	}
	return strings.TrimSpace(text.String())
}
