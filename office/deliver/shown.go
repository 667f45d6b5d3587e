package deliver

import (
	"encoding/csv"
	"fmt"
	"regexp"
	"strings"

	"deskforce/office/textfile"
	"deskforce/office/work"
)

const (
	shortText     = 2_500  // bytes of deliverables that a report shows
	scheduledText = 30_000 // likewise for a scheduled run, whose message is the deliverable
	shortTable    = 16     // rows
)

// shown returns, as Markdown, the texts and tables among the files that are short
// enough to read in a message. Of files that nobody chose, it shows one only if it is
// the only one. A scheduled run's message is its deliverable, so that holds every text
// that fits, and names the others.
func shown(t Tree, names []string, scheduled, chosen bool) string {
	room := shortText
	if scheduled {
		room = scheduledText
	} else if len(names) != 1 && !chosen {
		return ""
	}
	var texts []string
	for _, name := range names {
		prose := work.IsProse(name)
		if !prose && (!hasExtension(name, ".csv") || len(names) != 1 && !chosen) {
			continue
		}
		text, fits := read(t, name, room)
		if !prose && fits {
			text, fits = table(text)
		}
		if fits {
			texts, room = append(texts, text), room-len(text)
		} else if scheduled && prose {
			texts = append(texts, fmt.Sprintf("`%s` does not fit here, and is in the thread.", name))
		}
	}
	return strings.Join(texts, "\n\n")
}

func read(t Tree, name string, room int) (text string, fits bool) {
	content, err := t.Read(name)
	if err != nil || len(content) > room {
		return "", false
	}
	file, fits := textfile.Decode(content)
	return strings.TrimSpace(file.Text), fits
}

var markup = regexp.MustCompile("[\\\\|*_`~<>\\[\\]&]")

// table writes a short CSV file as a table.
func table(text string) (markdown string, fits bool) {
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil || len(rows) < 2 || len(rows) > shortTable || len(rows[0]) < 2 {
		return "", false
	}
	var lines []string
	for i, row := range rows {
		for j, cell := range row {
			row[j] = markup.ReplaceAllString(strings.Join(strings.Fields(cell), " "), `\$0`)
		}
		lines = append(lines, "| "+strings.Join(row, " | ")+" |")
		if i == 0 {
			lines = append(lines, strings.Repeat("|---", len(row))+"|")
		}
	}
	return strings.Join(lines, "\n"), true
}
