package project

import (
	"bytes"
	"regexp"
	"strings"

	"deskforce/office/textfile"
)

// maxMatchText is how much of a long line a Match shows, in bytes.
const maxMatchText = 300

// A Match is a line that a search found.
type Match struct {
	Path string
	Line int    // from 1
	Text string // a long line is cut around the match, and marked with "…"
}

// Search looks through the text files line by line, and returns the first most
// matches and how many there are. A pattern that is not a regular expression
// is taken literally.
func (d *Draft) Search(pattern string, most int) (matches []Match, total int, err error) {
	re, err := regexp.Compile(pattern)
	if err != nil {
		re, err = regexp.Compile(regexp.QuoteMeta(pattern))
	}
	if err != nil || pattern == "" {
		return nil, 0, Mistake("There is nothing to search for. Give some text or a regular expression.")
	}
	for _, f := range changesBetween(nil, d.tree) {
		content, err := d.content(f.New)
		if err != nil {
			return nil, 0, err
		}
		file, _ := textfile.Decode(content) // a binary file has no lines
		number := 0
		for line := range bytes.Lines([]byte(file.Text)) {
			number++
			line = bytes.TrimRight(line, "\r\n")
			if at := re.FindIndex(line); at != nil {
				if total++; total <= most {
					matches = append(matches, Match{f.Path, number, excerpt(line, at[0])})
				}
			}
		}
	}
	return matches, total, nil
}

func excerpt(line []byte, at int) string {
	start := max(0, min(at-maxMatchText/3, len(line)-maxMatchText))
	end := min(len(line), start+maxMatchText)
	text := strings.ToValidUTF8(string(line[start:end]), "")
	if start > 0 {
		text = "…" + text
	}
	if end < len(line) {
		text += "…"
	}
	return text
}
