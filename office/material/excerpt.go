package material

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"deskforce/office/document"
	"deskforce/office/project"
	"deskforce/office/textfile"
	"deskforce/office/work"
)

const (
	overhead   = 40     // bytes of a heading and a fence
	largeTable = 16_000 // bytes, above which a table is better computed on than read
	startSize  = 3_000  // bytes that introduce a long document
	startRows  = 8
)

// An Excerpt is a file that is shown, in full unless its note says otherwise.
type Excerpt struct{ Path, Text, Note string }

// Fenced returns the file's text as material.
func (e Excerpt) Fenced() string { return Noted(e.Note, e.Text) }

func (e Excerpt) size() int { return len(e.Path) + len(e.Text) + len(e.Note) + overhead }

// Excerpts returns as many of the given text files, in order, as fit in a
// budget of bytes, and what is left of the budget.
func Excerpts(files *project.Draft, paths []string, budget int) ([]Excerpt, int, error) {
	return fill(files, paths, budget, func(f work.File, room int) (Excerpt, error) { return plain(files, f, room) })
}

// Excerpts is like the function of that name, and also gives documents as text. It introduces a large table by
// its size and first rows, and a document that does not fit by its start.
func (r Reader) Excerpts(ctx context.Context, paths []string, budget int) ([]Excerpt, int, error) {
	waiting := map[string]bool{} // those that are sure of room for their start
	for _, p := range paths {
		if kind := document.NamedKind(p); (kind != "" && kind != document.Picture || namesTable(p)) && len(waiting)*startSize < budget/2 {
			waiting[p] = true
		}
	}
	return fill(r.Files, paths, budget, func(f work.File, room int) (Excerpt, error) {
		delete(waiting, f.Path)
		spare, kind := room-len(waiting)*startSize, document.NamedKind(f.Path)
		switch {
		case kind == document.Picture || room < startSize/3 && kind != "":
			return Excerpt{}, nil
		case kind == "" && !namesTable(f.Path) && (path.Ext(f.Path) != "" || path.Dir(f.Path) != "attachments"):
			return plain(r.Files, f, spare)
		}
		file, err := r.Open(ctx, f.Path)
		if err != nil || file.Kind == document.Picture {
			return Excerpt{}, err
		}
		return file.Excerpt(spare), nil
	})
}

// fill gathers what show makes of each file that there is. An excerpt with no path is passed over.
func fill(files *project.Draft, paths []string, budget int, show func(f work.File, room int) (Excerpt, error)) ([]Excerpt, int, error) {
	var shown []Excerpt
	all, tried := files.Files(), map[string]bool{}
	for _, path := range paths {
		i, found := slices.BinarySearchFunc(all, path, func(f work.File, path string) int { return strings.Compare(f.Path, path) })
		if !found || tried[path] {
			continue
		}
		tried[path] = true
		e, err := show(all[i], budget)
		if err != nil && !errors.As(err, new(project.Mistake)) {
			return nil, 0, err
		}
		if e.Path != "" && e.size() <= budget {
			shown, budget = append(shown, e), budget-e.size()
		}
	}
	return shown, budget, nil
}

func plain(files *project.Draft, f work.File, room int) (Excerpt, error) {
	if int(f.Size)+len(f.Path)+overhead > room {
		return Excerpt{}, nil
	}
	content, err := files.Read(f.Path)
	if file, ok := textfile.Decode(content); ok && err == nil && document.KindOf(content) == "" {
		return Excerpt{f.Path, file.Text, file.Note()}, nil
	}
	return Excerpt{}, err
}

// Excerpt returns the whole file if it fits in room and is no large table, and otherwise its start.
func (f File) Excerpt(room int) Excerpt {
	rest := "read_file gives the rest."
	e := Excerpt{f.Path, f.Text, f.Note}
	table := f.IsTable()
	if table || f.Kind == document.Excel || f.Kind == document.Zip {
		room = min(room, largeTable)
	}
	switch {
	case e.size() <= room || len(f.Text) <= startSize/2:
		return e
	case table:
		e.Text, e.Note = firstLines(f.Text, startRows+1, startSize/2), strings.TrimSpace(f.Note+" "+describeTable(f.Text))
	case f.Kind == document.Excel:
		e.Text = firstLines(f.Start, len(f.Start), max(min(room, largeTable)-300, startSize-300))
	default:
		e.Text = firstLines(f.Text, len(f.Text), startSize-400)
		rest = "read_file gives the rest, in parts that one reply can ask for together: offsets " + offsets(f.Text, strings.Count(e.Text, "\n"))
	}
	e.Note = strings.TrimSpace(e.Note + " Only its start is shown; " + rest)
	return e
}

// offsets lists where each part of a text begins, after the lines that have been shown.
func offsets(text string, shown int) string {
	const most = 8
	var starts []string
	lines := Lines(text)
	for from := shown; from < len(lines); from = PartEnd(lines, from) {
		if len(starts) == most {
			return fmt.Sprintf("%s and on, to line %d.", strings.Join(starts, ", "), len(lines))
		}
		starts = append(starts, fmt.Sprint(from+1))
	}
	return strings.Join(starts, ", ") + "."
}

// firstLines returns the start of a text, in whole lines unless the first is too long.
func firstLines(text string, lines, size int) string {
	end := 0
	for line := range strings.Lines(text) {
		lines--
		if lines < 0 || end+len(line) > size {
			break
		}
		end += len(line)
	}
	if end < size/4 && lines >= 0 {
		return Clip(text, size)
	}
	return text[:end]
}
