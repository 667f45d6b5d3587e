// Package material puts files and pages into the form in which models are shown them.
package material

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"deskforce/office/work"
)

const (
	MostBytes  = 32_000 // of material in one tool's result
	mostImages = 6      // in one message
)

// Fence sets text apart as material, in a block that nothing in it can close.
func Fence(text string) string {
	mark := "```"
	for strings.Contains(text, mark) {
		mark += mark
	}
	return mark + "\n" + strings.TrimSuffix(text, "\n") + "\n" + mark
}

// Noted is [Fence] under a note on the text's encoding, if there is one.
func Noted(note, text string) string { return strings.TrimPrefix(note+"\n"+Fence(text), "\n") }

// Listing names the files of a folder, a line each. If there are too many, it
// names the folders among them instead, and says what it leaves out.
func Listing(files []work.File, folder string, most int) []string {
	var lines []string
	for i := 0; i < len(files); {
		name, next := files[i].Path, i+1
		below, _, nested := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(name, folder), "/"), "/")
		if len(lines) == most {
			return append(lines, fmt.Sprintf("and %d more files; search_files finds any of them", len(files)-i))
		}
		if nested && len(files) > most {
			name = strings.TrimPrefix(folder+"/"+below+"/", "/")
			for next < len(files) && strings.HasPrefix(files[next].Path, name) {
				next++
			}
			lines = append(lines, fmt.Sprintf("%s (%d files; list_files names them)", name, next-i))
		} else {
			lines = append(lines, fmt.Sprintf("%s (%d bytes)", name, files[i].Size))
		}
		i = next
	}
	return lines
}

// Clip returns at most the first size bytes of text, in whole characters.
func Clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}

// Lines splits text into lines with their endings. One that could never fit in
// a result counts as several.
func Lines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		for len(line) > MostBytes {
			part := Clip(line, MostBytes)
			lines, line = append(lines, part), line[len(part):]
		}
		lines = append(lines, line)
	}
	return lines
}

// PartEnd returns the end of as many lines as fit in one result, from the given one on.
func PartEnd(lines []string, from int) int {
	for size := 0; from < len(lines) && size+len(lines[from]) <= MostBytes; from++ {
		size += len(lines[from])
	}
	return from
}
