package check

import (
	"bytes"
	"slices"
	"strings"

	"deskforce/office/check/source"
)

// Vanished names the functions, classes and methods that old defines and new does not, in the order of
// old. A method is named as "Class.method", unless its class went with it. It knows Python, JavaScript,
// TypeScript and Go, and returns nil for any other file.
func Vanished(path string, old, new []byte) []string {
	language := source.LanguageOf(path)
	before, _ := source.Definitions(language, old)
	if len(before) == 0 {
		return nil
	}
	after, whole := source.Definitions(language, new)
	settled := map[string]bool{}
	for _, name := range after {
		settled[name] = true
	}
	var gone []string
	for _, name := range before {
		dot := strings.LastIndex(name, ".")
		// A syntax error can hide a definition from the parser.
		hidden := !whole && bytes.Contains(new, []byte(name[dot+1:]))
		if !settled[name] && !hidden && (dot < 0 || !slices.Contains(gone, name[:dot])) {
			gone = append(gone, name)
		}
		settled[name] = true
	}
	return gone
}
