package work

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold returns the key by which names are compared. It ignores letter case,
// Unicode normal form, the style of quotes and runs of space. Accents count:
// Zoë and Zoe are two people.
func Fold(s string) string {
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

// Wording is what the "No duplicates" rule sees of a task.
type Wording struct {
	Title, Brief string
	Files        []string
}

// Repeats reports whether w asks again for what earlier asked for.
//
// A share of words in common cannot tell: two briefs may differ in one word of
// a hundred, and that word is the job. So it looks at what is left over once
// the common terms are taken away. A file, number, name or negation on either
// side means other work, and so does one term in the place of another. A few
// added terms do not. Tasks that list the same files may also reword their
// briefs.
func (w Wording) Repeats(earlier Wording) bool {
	filesA, filesB := w.foldedFiles(), earlier.foldedFiles()
	if !filesWithin(filesA, filesB) && !filesWithin(filesB, filesA) {
		return false
	}
	a, b := w.terms(), earlier.terms()
	onlyA, onlyB := a.beyond(b, filesB), b.beyond(a, filesA)
	shared := a.size - onlyA.count
	switch {
	case shared == 0, onlyA.decisive, onlyB.decisive, onlyA.retitled && onlyB.retitled:
		return false
	case w.reverses(earlier):
		return false
	case onlyA.count == 0 || onlyB.count == 0:
		return 4*(onlyA.count+onlyB.count) <= shared
	}
	sameFiles := len(filesA) > 0 && slices.Equal(filesA, filesB)
	return sameFiles && onlyA.count > 1 && onlyB.count > 1 && onlyA.count+onlyB.count <= shared
}

// reverses reports whether w says "A to B" where other says "B to A".
func (w Wording) reverses(other Wording) bool {
	ours, theirs := w.directions(), other.directions()
	return slices.ContainsFunc(ours, func(d [2]string) bool {
		return slices.Contains(theirs, [2]string{d[1], d[0]}) && !slices.Contains(theirs, d)
	})
}

// directions returns the words on either side of each "to" and "into".
func (w Wording) directions() [][2]string {
	var pairs [][2]string
	words := strings.FieldsFunc(Fold(w.Title+" "+w.Brief), func(r rune) bool { return !termRune(r) })
	for i := 1; i < len(words)-1; i++ {
		if words[i] == "to" || words[i] == "into" {
			pairs = append(pairs, [2]string{words[i-1], words[i+1]})
		}
	}
	return pairs
}

func (w Wording) foldedFiles() []string {
	var files []string
	for _, f := range w.Files {
		if f = Fold(f); f != "" {
			files = append(files, path.Clean("/" + strings.ReplaceAll(f, `\`, "/"))[1:])
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func filesWithin(some, all []string) bool {
	return !slices.ContainsFunc(some, func(f string) bool { return !slices.Contains(all, f) })
}

// A termUse says how a wording uses one term.
type termUse struct {
	inTitle, inBrief int
	specific         bool // a file, number, name or negation
}

func (u termUse) times() int { return max(u.inTitle, u.inBrief) }

// A termBag holds the meaningful terms of a wording, in no order.
type termBag struct {
	uses            map[string]termUse
	size, titleSize int
}

func (w Wording) terms() termBag {
	bag := termBag{uses: make(map[string]termUse, len(w.Brief)/8)}
	add := func(term string, more termUse) {
		use := bag.uses[term]
		bag.size -= use.times()
		use = termUse{use.inTitle + more.inTitle, use.inBrief + more.inBrief, use.specific || more.specific}
		bag.size += use.times()
		bag.titleSize += more.inTitle
		bag.uses[term] = use
	}
	title := w.Title
	if len(title) < len(w.Brief) && strings.HasPrefix(w.Brief, title) {
		title = "" // it adds nothing, and may end in half a word
	}
	scanTerms(title, func(term string, specific bool) { add(term, termUse{inTitle: 1, specific: specific}) })
	scanTerms(w.Brief, func(term string, specific bool) { add(term, termUse{inBrief: 1, specific: specific}) })
	return bag
}

// A termSurplus is what one wording says and another does not.
type termSurplus struct {
	count    int
	decisive bool // enough by itself to make it other work
	retitled bool // the title has a term that the other title lacks
}

// beyond compares the bag with another, whose task lists the given files.
func (bag termBag) beyond(other termBag, files []string) termSurplus {
	var surplus termSurplus
	fromTitle := 0
	for term, use := range bag.uses {
		surplus.retitled = surplus.retitled || use.inTitle > 0 && other.uses[term].inTitle == 0
		extra := use.times() - other.uses[term].times()
		if extra <= 0 || slices.Contains(files, term) {
			continue
		}
		surplus.count += extra
		surplus.decisive = surplus.decisive || use.specific
		fromTitle += min(extra, use.inTitle)
	}
	surplus.decisive = surplus.decisive || 3*fromTitle >= max(bag.titleSize, 1)
	return surplus
}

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
		"should", "must", "can", "could", "will", "do", "thanks",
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
