package work

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// scanTerms calls found for each meaningful term of text.
func scanTerms(text string, found func(term string, specific bool)) {
	text = norm.NFKC.String(strings.Map(typewriterRune, text))
	folder := cases.Fold()
	opening := true
	for text != "" {
		word, rest := cutTerm(text)
		if word == "" {
			r, size := utf8.DecodeRuneInString(text)
			opening = opening || strings.ContainsRune(".!?:\n", r)
			text = text[size:]
			continue
		}
		first, _ := utf8.DecodeRuneInString(word)
		folded := folder.String(word)
		switch {
		case fillerTerm(folded):
		case literalTerm(folded):
			found(folded, true)
		default:
			found(commonTerm(stemTerm(folded)), !opening && unicode.IsUpper(first) && !titleCased(rest))
		}
		opening, text = false, rest
	}
}

// titleCased reports whether the next word is capitalised too, as in a heading,
// where a capital does not mark a name.
func titleCased(rest string) bool {
	r, _ := utf8.DecodeRuneInString(strings.TrimPrefix(rest, " "))
	return unicode.IsUpper(r)
}

// cutTerm cuts the word that starts text, if one does. File names and decimals
// stay whole. In scripts without spaces, each character is a word.
func cutTerm(text string) (word, rest string) {
	for i, r := range text {
		if unspacedRune(r) {
			if i == 0 {
				i = utf8.RuneLen(r)
			}
			return text[:i], text[i:]
		}
		next, _ := utf8.DecodeRuneInString(text[min(i+1, len(text)):])
		joins := i > 0 && strings.ContainsRune("./_'", r) && termRune(next) && !unspacedRune(next)
		suffix := i > 0 && (r == '+' || r == '#') // C++, C#
		if !termRune(r) && !joins && !suffix {
			return text[:i], text[i:]
		}
	}
	return text, ""
}

func termRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

func unspacedRune(r rune) bool {
	return r >= 0x0e00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// fillerTerm reports whether a word says nothing about which job is meant.
func fillerTerm(word string) bool {
	switch word {
	case "the", "a", "an", "and", "of", "for", "to", "into", "in", "at", "with", "as", "it", "its", "is", "are", "be",
		"this", "that", "our", "your", "you", "we", "please", "kindly", "now", "again", "also", "just", "some",
		"should", "must", "can", "could", "will", "do", "thanks", "today", "quickly",
		"le", "la", "les", "de", "du", "el", "los", "las", "der", "die", "das", "den", "bitte", "пожалуйста",
		"的", "了", "请", "請", "吧", "を", "の", "は", "が", "し", "て", "く", "だ", "さ", "い", "す", "る":
		return true
	}
	return false
}

// literalTerm reports whether a word is a file name, a number or a negation.
func literalTerm(word string) bool {
	switch word {
	case "not", "no", "never", "without", "don't", "except", "nicht", "ohne", "pas", "sans", "sin", "не", "без",
		"two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "first", "second", "third", "last",
		"不", "别", "別", "无", "無", "な", "二", "三", "四", "五", "六", "七", "八", "九", "十":
		return true
	}
	return strings.ContainsAny(word, "./_") || strings.ContainsFunc(word, unicode.IsDigit)
}

// stemTerm drops English endings: "write", "writes" and "writing" are "writ".
func stemTerm(word string) string {
	for _, ending := range [...]string{"'s", "s", "ing", "ed", "e"} {
		if stem, ok := strings.CutSuffix(word, ending); ok && len(stem) >= 3 {
			word = stem
		}
	}
	return word
}

// commonTerm gives one stem for those that briefs use interchangeably.
func commonTerm(stem string) string {
	switch stem {
	case "writ", "draft", "creat", "mak", "build", "produc", "compos", "prepar", "implement", "develop", "generat":
		return "mak"
	case "check", "verify", "review":
		return "check"
	case "fix", "repair", "correct":
		return "fix"
	case "copy", "text", "word":
		return "text"
	case "short", "brief", "concis":
		return "short"
	case "sit", "websit":
		return "sit"
	}
	return stem
}
