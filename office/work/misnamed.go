package work

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// NoteMisnamed records a call of a connection's tool that is not there. It counts as a source
// that failed, unless [Request.NoteCalled] shows it to have been a slip.
func (r *Request) NoteMisnamed(name, problem string) {
	r.NoteSource(name, "")
	r.Sources = append(r.Sources, Source{Name: name, Problem: problem, Misnamed: true})
}

// NoteCalled forgets the misspellings of a tool, named as server/tool, that has been called.
func (r *Request) NoteCalled(name string) {
	r.Sources = slices.DeleteFunc(r.Sources, func(s Source) bool { return s.Misnamed && misspells(s.Name, name) })
}

// misspells reports whether typed is the name but for a slip. Another tool of the same
// server, or the same tool of another, is a different source.
func misspells(typed, name string) bool {
	server, tool, _ := strings.Cut(name, "/")
	if typedServer, typedTool, ok := strings.Cut(typed, "/"); ok {
		return slip(typedServer, server) && slip(typedTool, tool)
	}
	return slip(typed, tool) || slices.Contains([]string{bare(name), "mcp" + bare(name)}, bare(typed))
}

// slip reports whether two words differ by one letter or one swap, or if they are long, by two
// letters. Digits must agree, since db1 is not db2.
func slip(a, b string) bool {
	const long = 10
	a, b = bare(a), bare(b)
	if only(a, unicode.IsDigit) != only(b, unicode.IsDigit) {
		return false
	}
	swapped := slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b))))
	distance := levenshtein.ComputeDistance(a, b)
	return distance <= 1 || distance == 2 && (swapped || len(b) >= long)
}

// bare returns a name without its case and separators.
func bare(name string) string {
	return only(strings.ToLower(name), func(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) })
}

func only(text string, keep func(rune) bool) string {
	return string(slices.DeleteFunc([]rune(text), func(c rune) bool { return !keep(c) }))
}
