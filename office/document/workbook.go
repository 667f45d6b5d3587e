package document

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	firstRows  = 8   // of each sheet, in a workbook's start
	widestRow  = 600 // bytes of one of those
	widestGap  = 8   // empty cells in a row that are drawn
	sheetShare = 512 << 10
)

// A workbook is being read. Its sheets are streamed, since one may have a million rows.
type workbook struct {
	*bundle
	strings      []string
	formats      []numberFormat // by the index of a cell's style
	from1904     bool
	uncalculated int
}

func readWorkbook(content []byte) (Document, error) {
	b, main, err := openBundle(content)
	if err != nil {
		return Document{}, err
	}
	root, related := b.part(main), b.relations(main)
	w := &workbook{bundle: b, formats: numberFormats(b.part(related.first("styles")))}
	w.from1904 = slices.Contains([]string{"1", "true"}, root.at("workbookPr").attr("date1904"))
	for item := range b.elements(b.open(related.first("sharedStrings")), "si") {
		w.strings = append(w.strings, richText(item))
	}
	var text, start strings.Builder
	sheets := slices.Collect(root.all("sheet"))
	for i, entry := range sheets {
		// A long sheet leaves room for those after it.
		room := max(maxText-text.Len()-(len(sheets)-i)*sheetShare, maxText/2/len(sheets))
		s := w.sheet(related.target(entry.reference()), room)
		heading := s.heading(entry)
		text.WriteString(heading + strings.Join(s.rows, "") + s.ending(len(s.rows)) + strings.Join(s.notes, "") + "\n")
		start.WriteString(heading)
		for _, row := range s.rows[:min(len(s.rows), firstRows)] {
			start.WriteString(clipLine(row, widestRow))
		}
		start.WriteString(s.ending(min(len(s.rows), firstRows)) + "\n")
	}
	for name := range root.all("definedName") {
		if !strings.HasPrefix(name.attr("name"), "_xl") {
			text.WriteString(remark("name "+name.attr("name"), "", name.text) + "\n")
		}
	}
	return Document{Summary: "a workbook of " + count(len(sheets), "sheet"), Text: text.String(), Start: start.String(), Uncalculated: w.uncalculated}, b.err
}

// richText returns a string without the readings that Japanese Excel keeps beside it.
func richText(n *node) string {
	var text strings.Builder
	for _, part := range n.children {
		if part.name != "rPh" {
			text.WriteString(strings.Join(part.texts("t"), ""))
		}
		if part.name == "t" {
			text.WriteString(part.text)
		}
	}
	return strings.ReplaceAll(text.String(), "_x000D_", "")
}

func clipLine(line string, most int) string {
	if len(line) <= most {
		return line
	}
	return strings.ToValidUTF8(line[:most], "") + "…\n"
}

// A sheet is the rows of one that hold anything, each a line that begins with its number.
type sheet struct {
	*workbook
	rows    []string
	total   int // of its rows, with those that there was no room for
	columns int
	notes   []string
	shared  map[string]formula // that other cells copy, by id
}

func (w *workbook) sheet(name string, room int) *sheet {
	s := &sheet{workbook: w, shared: map[string]formula{}}
	if content := w.open(name); content != nil {
		buffered, number := bufio.NewReaderSize(content, 64<<10), 0
		for row := range w.elements(buffered, "row") {
			number = cmp.Or(row.number("r"), number+1)
			if line := s.row(row, number); line != "" {
				s.rows, s.total, room = append(s.rows, line), s.total+1, room-len(line)
			}
			if room < 0 {
				s.total += countRows(buffered)
				break
			}
		}
	}
	related := w.relations(name)
	comments := w.part(related.first("comments"))
	authors := comments.texts("author")
	for comment := range comments.all("comment") {
		author := ""
		if i := comment.number("authorId"); i >= 0 && i < len(authors) && !strings.HasPrefix(authors[i], "tc=") {
			author = authors[i]
		}
		s.notes = append(s.notes, remark("comment on "+comment.attr("ref"), author, strings.Join(comment.texts("t"), ""))+"\n")
	}
	for _, drawing := range related.of("drawing") {
		for _, chart := range w.relations(drawing).of("chart") {
			s.notes = append(s.notes, w.chart(chart)+"\n")
		}
	}
	return s
}

// countRows counts what is left of a sheet without parsing it, which is much faster.
func countRows(rest *bufio.Reader) (rows int) {
	for {
		tag, err := rest.ReadSlice('>')
		if bytes.HasSuffix(tag, []byte("row>")) && bytes.Contains(tag, []byte("</")) {
			rows++
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return rows
		}
	}
}

func (s *sheet) heading(entry *node) string {
	title := fmt.Sprintf("## Sheet %q", entry.attr("name"))
	if state := entry.attr("state"); state != "" && state != "visible" {
		title += ", hidden"
	}
	if s.total == 0 {
		return title + ": no cells\n"
	}
	letters := []string{"row"}
	for column := range min(s.columns, 52) {
		letters = append(letters, columnName(column+1))
	}
	return fmt.Sprintf("%s: %s, columns A to %s\n%s\n", title, count(s.total, "row"), columnName(s.columns), strings.Join(letters, " | "))
}

func (s *sheet) ending(shown int) string {
	if shown == s.total {
		return ""
	}
	return fmt.Sprintf("[%d more rows are left out.]\n", s.total-shown)
}

func (s *sheet) row(row *node, number int) string {
	var line strings.Builder
	column, drawn := 0, 0
	for _, cell := range row.children {
		column = cmp.Or(columnOf(cell.attr("r")), column+1)
		text := s.cell(cell, place{column, number})
		if text == "" {
			continue
		}
		if gap := column - drawn; gap > widestGap || gap < 1 {
			line.WriteString(" | " + columnName(column) + ": ")
		} else {
			line.WriteString(strings.Repeat(" |", gap) + " ")
		}
		line.WriteString(text)
		drawn, s.columns = column, max(s.columns, column)
	}
	if drawn == 0 {
		return ""
	}
	return fmt.Sprint(number, line.String(), "\n")
}

// cell returns a cell's value, after its formula if it has one. Only the value that is stored is ever shown.
func (s *sheet) cell(cell *node, at place) string {
	value := cellText(s.value(cell))
	f := cell.at("f")
	if f == nil {
		return value
	}
	text := f.text
	if id := f.attr("si"); f.attr("t") == "shared" && text != "" {
		s.shared[id] = formula{text, at}
	} else if f.attr("t") == "shared" {
		text = s.shared[id].copiedTo(at)
	}
	switch {
	case value == "" && cell.attr("t") == "str" && cell.at("v") != nil:
		value = `""`
	case value == "":
		s.uncalculated, value = s.uncalculated+1, "not calculated"
	}
	return "=" + cellText(text) + " → " + value
}

func (s *sheet) value(cell *node) string {
	stored := strings.Join(cell.texts("v"), "")
	switch kind := cell.attr("t"); {
	case kind == "inlineStr" && cell.at("is") != nil:
		return richText(cell.at("is"))
	case stored == "":
	case kind == "s":
		if i, err := strconv.Atoi(stored); err == nil && i >= 0 && i < len(s.strings) {
			return s.strings[i]
		}
		s.err = cmp.Or(s.err, errors.New("the text of its cells is missing"))
	case kind == "b" && stored == "0":
		return "FALSE"
	case kind == "b":
		return "TRUE"
	case kind == "" || kind == "n":
		var format numberFormat
		if style := cell.number("s"); style >= 0 && style < len(s.formats) {
			format = s.formats[style]
		}
		return format.show(stored, s.from1904)
	}
	return stored
}
