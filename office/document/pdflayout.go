package document

import (
	"math"
	"strings"
	"unicode/utf8"
)

// A pdfPage is what was found on a page.
type pdfPage struct {
	lines []pdfLine
	notes []string
	scan  bool
}

type pdfLine struct {
	words []pdfWord
	size  float64 // of its type, in points
}

type pdfWord struct {
	text        string
	left, right float64
}

func (l pdfLine) letters() (n int) {
	for _, word := range l.words {
		n += len(word.text)
	}
	return n
}

func (p pdfPage) letters() (n int) {
	for _, line := range p.lines {
		n += line.letters()
	}
	return n
}

// appendLine adds a line, or joins it to the last if it carries on there, as it does after a superscript.
func appendLine(lines []pdfLine, line pdfLine) []pdfLine {
	if len(lines) > 0 {
		last := &lines[len(lines)-1]
		if gap := line.words[0].left - last.words[len(last.words)-1].right; gap > -1 && gap < last.size/2 {
			last.words = append(last.words, line.words...)
			return lines
		}
	}
	return append(lines, line)
}

// bodySize returns the size in which most of a document is set.
func bodySize(pages []pdfPage) (body float64) {
	letters := map[float64]int{}
	for _, page := range pages {
		for _, line := range page.lines {
			size := math.Round(line.size)
			letters[size] += line.letters()
			if letters[size] > letters[body] {
				body = size
			}
		}
	}
	return max(body, 4)
}

// isRow reports whether a line has a gap that is wider than any space.
func (l pdfLine) isRow() bool {
	for i := 1; i < len(l.words); i++ {
		if l.gapBefore(i) {
			return true
		}
	}
	return false
}

func (l pdfLine) gapBefore(i int) bool { return l.words[i].left-l.words[i-1].right > 0.9*l.size }

// write marks the lines in large type as headings, and keeps the cells of a table under each other, so that an
// empty one shows.
func (p pdfPage) write(text *strings.Builder, body float64) {
	const widest, longestHeading = 240, 120 // characters
	margin := math.Inf(1)
	for _, line := range p.lines {
		margin = min(margin, line.words[0].left)
	}
	for _, line := range p.lines {
		heading := line.size > 1.15*body && line.letters() < longestHeading
		row, column := line.isRow() && (!heading || len(line.words[0].text) > 6 || len(line.words) > 12), 0
		if heading && !row {
			text.WriteString("## ")
		}
		for i, word := range line.words {
			spaces := min(i, 1)
			if row && (i == 0 || line.gapBefore(i)) {
				spaces = max(int(min((word.left-margin)/(0.48*body), widest))-column, 2*spaces)
			}
			text.WriteString(strings.Repeat(" ", spaces) + word.text)
			column += spaces + utf8.RuneCountInString(word.text)
		}
		text.WriteByte('\n')
	}
	for _, note := range p.notes {
		text.WriteString(note + "\n")
	}
}
