package work

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Wording is what the "No duplicates" rule sees of a task.
type Wording struct {
	Title, Brief string
	Files        []string
}

// fullBrief is how many terms make a brief say what the job is without its title.
const fullBrief = 8

// Repeats reports whether w asks again for what earlier asked for.
//
// A share of words in common cannot tell: two briefs may differ in one word of
// a hundred, and that word is the job. So it looks at what is left over once
// the common terms are taken away. A file, number, name or negation on either
// side means other work, and so does one term in the place of another. A few
// added terms do not. Tasks that list the same files may also reword their
// briefs, and one full brief is one job under any title.
func (w Wording) Repeats(earlier Wording) bool {
	filesA, filesB := fileKeys(w.Files), fileKeys(earlier.Files)
	if !filesWithin(filesA, filesB) && !filesWithin(filesB, filesA) {
		return false
	}
	a, b := w.terms(), earlier.terms()
	a.respell(b)
	onlyA, onlyB := a.beyond(b, filesB), b.beyond(a, filesA)
	shared := a.size - onlyA.count
	switch {
	case shared >= fullBrief && !onlyA.specific && !onlyB.specific && Fold(w.Brief) == Fold(earlier.Brief):
		return true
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

// respell gives the bag another's spelling of each long word that differs from
// it by one letter past the first two, as with a typo, an accent or "colour".
func (bag termBag) respell(other termBag) {
	const mostCompared = 16
	lacking := func(from, in termBag) (terms []string) {
		for term, use := range from.uses {
			if _, known := in.uses[term]; !known && !use.specific && utf8.RuneCountInString(term) >= 5 {
				terms = append(terms, term)
			}
		}
		slices.Sort(terms)
		return terms[:min(len(terms), mostCompared)]
	}
	theirs := lacking(other, bag)
	for _, term := range lacking(bag, other) {
		if i := slices.IndexFunc(theirs, func(t string) bool { return t[:2] == term[:2] && levenshtein.ComputeDistance(t, term) == 1 }); i >= 0 {
			bag.uses[theirs[i]] = bag.uses[term]
			delete(bag.uses, term)
			theirs = slices.Delete(theirs, i, i+1)
		}
	}
}

// A termSurplus is what one wording says and another does not.
type termSurplus struct {
	count    int
	specific bool // it has a file, number, name or negation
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
		surplus.specific = surplus.specific || use.specific
		fromTitle += min(extra, use.inTitle)
	}
	surplus.decisive = surplus.specific || 3*fromTitle >= max(bag.titleSize, 1)
	return surplus
}
