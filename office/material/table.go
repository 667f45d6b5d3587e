package material

import (
	"encoding/csv"
	"fmt"
	"path"
	"slices"
	"strings"

	"deskforce/office/document"
)

func namesTable(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return ext == ".csv" || ext == ".tsv"
}

// IsTable reports whether the file is separated values. Many programs export those under a workbook's name.
func (f File) IsTable() bool {
	return f.Kind == "" && (namesTable(f.Path) || document.NamedKind(f.Path) == document.Excel && hasColumns(f.Text))
}

// hasColumns reports whether most of a text's first rows have the same number of columns, and more than one.
func hasColumns(text string) bool {
	const sample = 50
	reader, rows, byWidth := tableReader(text), 0, map[int]int{}
	for record, err := reader.Read(); err == nil && rows < sample; record, err = reader.Read() {
		rows++
		byWidth[len(record)]++
	}
	for width, alike := range byWidth {
		if width > 1 && alike > max(rows/2, 1) {
			return !strings.HasPrefix(strings.TrimSpace(text), "<")
		}
	}
	return false
}

// tableReader reads separated values, whichever the separator.
func tableReader(text string) *csv.Reader {
	heading, _, _ := strings.Cut(text, "\n")
	reader := csv.NewReader(strings.NewReader(text))
	reader.LazyQuotes, reader.ReuseRecord, reader.FieldsPerRecord = true, true, -1
	reader.Comma = slices.MaxFunc([]rune(",;\t|"), func(a, b rune) int { return strings.Count(heading, string(a)) - strings.Count(heading, string(b)) })
	return reader
}

// describeTable counts a table's rows and columns.
func describeTable(text string) string {
	reader, rows, columns := tableReader(text), -1, 0
	for record, err := reader.Read(); err == nil; record, err = reader.Read() {
		rows, columns = rows+1, max(columns, len(record))
	}
	return fmt.Sprintf("It is a table of %d columns, with %d rows below the first.", columns, max(rows, 0))
}
