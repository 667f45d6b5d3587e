// Package material puts files and pages into the form in which models are shown them.
package material

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"deskforce/office/model"
	"deskforce/office/project"
	"deskforce/office/textfile"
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

// Image returns a file as an image for a model, if it is one that models take.
func Image(path string, content []byte) (model.Part, bool) {
	kind := http.DetectContentType(content)
	if !model.AcceptsImage(kind, len(content)) {
		return model.Part{}, false
	}
	return model.Part{Text: "The image " + path + ":", Image: content, MediaType: kind}, true
}

// Images returns the newest few images among the given files.
func Images(files *project.Draft, paths []string) []model.Part {
	var images []model.Part
	for _, path := range slices.Backward(paths) {
		content, _ := files.Read(path) // one that is gone is no image
		if image, ok := Image(path, content); ok && len(images) < mostImages {
			images = slices.Insert(images, 0, image)
		}
	}
	return images
}

// An Excerpt is a file that is shown in full.
type Excerpt struct{ Path, Text, Note string }

// Fenced returns the file's text as material.
func (e Excerpt) Fenced() string { return Noted(e.Note, e.Text) }

// Excerpts returns as many of the given text files, in order, as fit in a
// budget of bytes, and what is left of the budget.
func Excerpts(files *project.Draft, paths []string, budget int) ([]Excerpt, int, error) {
	const overhead = 40 // of a heading and a fence
	var shown []Excerpt
	all := files.Files()
	for _, path := range paths {
		i, found := slices.BinarySearchFunc(all, path, func(f work.File, path string) int { return strings.Compare(f.Path, path) })
		if !found || int(all[i].Size)+len(path)+overhead > budget || slices.ContainsFunc(shown, func(e Excerpt) bool { return e.Path == path }) {
			continue
		}
		content, err := files.Read(path)
		if wrong := project.Mistake(""); errors.As(err, &wrong) {
			continue
		} else if err != nil {
			return nil, 0, err
		}
		if file, ok := textfile.Decode(content); ok {
			shown, budget = append(shown, Excerpt{path, file.Text, file.Note()}), budget-len(file.Text)-len(path)-overhead
		}
	}
	return shown, budget, nil
}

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
