package typed

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"deskforce/office/work"
)

// An input is the decoded text of a command that is still to be read.
type input struct {
	rest string
	raw  string // the whole command, as Slack sent it
	text Text   // the whole command, decoded
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' }

func (in *input) advance(n int) { in.rest = strings.TrimLeftFunc(in.rest[n:], isSpace) }

// peek returns the next word without reading it.
func (in *input) peek() string {
	if end := strings.IndexFunc(in.rest, isSpace); end >= 0 {
		return in.rest[:end]
	}
	return in.rest
}

func (in *input) word() string {
	word := in.peek()
	in.advance(len(word))
	return word
}

// accept reads the next word if it is one of the keywords.
func (in *input) accept(keywords ...string) bool {
	if !slices.Contains(keywords, keyword(in.peek())) {
		return false
	}
	in.word()
	return true
}

// keyword is a word without its case, its styling and the punctuation after it.
func keyword(word string) string { return strings.Trim(work.Fold(word), ".,:;!?`*_") }

// value reads a phrase in quotes, or else one word.
func (in *input) value() string {
	const double, single = `"“”„«»`, "'‘’‚"
	open, size := utf8.DecodeRuneInString(in.rest)
	for _, family := range [...]string{double, single, "`"} {
		if !strings.ContainsRune(family, open) {
			continue
		}
		body := in.rest[size:]
		for i, r := range body {
			if !strings.ContainsRune(family, r) {
				continue
			}
			// A quote closes only at the end of a word, unlike the one in 'O'Brien'.
			end := i + utf8.RuneLen(r)
			if next, _ := utf8.DecodeRuneInString(body[end:]); !unicode.IsLetter(next) {
				in.advance(size + end)
				return strings.Join(strings.FieldsFunc(body[:i], isSpace), " ")
			}
		}
	}
	return in.word()
}

// phrase reads values up to the next option.
func (in *input) phrase() string {
	var words []string
	for in.rest != "" && !in.atOption() {
		words = append(words, in.value())
	}
	return strings.Join(words, " ")
}

// name reads all that is left as one name. Quotes around the whole are no part
// of it, and any within it are.
func (in *input) name() string {
	whole := strings.Join(strings.FieldsFunc(in.rest, isSpace), " ")
	if values := in.values(); len(values) == 1 {
		return values[0]
	}
	return whole
}

func (in *input) values() []string {
	var words []string
	for in.rest != "" {
		words = append(words, in.value())
	}
	return words
}

// remainder reads all that is left, as typed.
func (in *input) remainder() Text {
	t := in.text
	t.Words, in.rest = in.rest, ""
	return t
}

// nearest returns the choice that word is most likely a slip for, or "".
func nearest(word string, choices []string) string {
	if len(word) > 40 {
		return ""
	}
	best, least := "", min(len(word)/2, 2)+1
	for _, choice := range choices {
		distance := levenshtein.ComputeDistance(word, choice)
		if len(word) >= 3 && (strings.HasPrefix(choice, word) || len(choice) > 3 && strings.HasPrefix(word, choice)) {
			distance = 1
		}
		if distance < least {
			best, least = choice, distance
		}
	}
	return best
}

// quote shows a person's words in an error, cut short if they are long.
func quote(words string) string { return "“" + work.Headline(words, 40) + "”" }
