package office

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"deskforce/office/work"
)

// readName returns a name on one line, with single spaces.
func readName(typed string, most int) (string, error) {
	name := strings.Join(strings.FieldsFunc(typed, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) || r == '\ufeff' }), " ")
	if !strings.ContainsFunc(name, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		return "", work.RefuseField("name", "A name needs at least one letter or digit.")
	}
	return name, checkLength("name", name, most)
}

func checkLength(field, text string, most int) error {
	if n := utf8.RuneCountInString(text); n > most {
		return work.RefuseField(field, "That is %d characters, and the limit is %d. Shorten it, and try again.", n, most)
	}
	return nil
}

// tidy returns pasted text with plain line ends and nothing blank around it.
func tidy(text string) string {
	return strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n"))
}
