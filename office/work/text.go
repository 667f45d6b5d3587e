package work

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold returns the key by which names are compared. It ignores letter case,
// Unicode normal form, the style of quotes and runs of space. Accents count:
// Zoë and Zoe are two people.
func Fold(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || r > '~' }) { // as nearly every file's name
		return strings.ToLower(s)
	}
	s = cases.Fold().String(norm.NFKC.String(strings.Map(typewriterRune, s)))
	return strings.Join(strings.Fields(norm.NFKC.String(s)), " ")
}

// typewriterRune straightens quotes and drops invisible characters.
func typewriterRune(r rune) rune {
	switch r {
	case '‘', '’', '‚', '‛', 'ʼ':
		return '\''
	case '“', '”', '„', '‟':
		return '"'
	case '\ufeff', '\u200b', '\u2060', '\u00ad':
		return -1
	}
	return r
}

// Headline returns text as one line of at most most characters, cut at a word
// where it can be.
func Headline(text string, most int) string {
	line := strings.Join(strings.Fields(text), " ")
	if utf8.RuneCountInString(line) <= most {
		return line
	}
	line = string([]rune(line)[:most-1])
	if space := strings.LastIndexByte(line, ' '); space > len(line)/2 {
		line = line[:space]
	}
	return line + "…"
}
