package schedule

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A scanner holds the text that is still to be read. A copy of it reads ahead.
type scanner struct{ rest string }

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' }

func (s *scanner) skipSpace() { s.rest = strings.TrimLeftFunc(s.rest, isSpace) }

var wordAtStart = regexp.MustCompile(`^\pL+(?:['’]\pL+)?`)

// word reads the next word, in lower case. "Today's" is not the word "today".
func (s *scanner) word() string {
	s.skipSpace()
	word := wordAtStart.FindString(s.rest)
	s.rest = s.rest[len(word):]
	return strings.ToLower(word)
}

// accept reads the first of the phrases that comes next, if any does. A phrase
// is a sign, or words with spaces between.
func (s *scanner) accept(phrases ...string) bool {
	s.skipSpace()
	for _, phrase := range phrases {
		if len(s.rest) == 0 || s.rest[0]|0x20 != phrase[0]|0x20 {
			continue
		}
		try, ok := *s, true
		if unicode.IsLetter([]rune(phrase)[0]) {
			for word := range strings.FieldsSeq(phrase) {
				ok = ok && try.word() == word
			}
		} else {
			try.rest, ok = strings.CutPrefix(try.rest, phrase)
		}
		if ok {
			*s = try
			return true
		}
	}
	return false
}

// sees reports whether one of the phrases comes next, and reads nothing.
func (s scanner) sees(phrases ...string) bool { return s.accept(phrases...) }

// match reads the first group of a pattern that matches next, and returns all the groups.
func (s *scanner) match(pattern *regexp.Regexp) []string {
	s.skipSpace()
	m := pattern.FindStringSubmatch(s.rest)
	if m != nil {
		s.rest = s.rest[len(m[1]):]
	}
	return m
}

// and reads what joins two items of a list, and reports whether that was a word.
func (s *scanner) and() bool {
	s.accept(",", "/")
	return s.accept("and", "&")
}

var (
	digits        = regexp.MustCompile(`^(\d{1,3})(?:$|[^\d:.]|\.(?:$|\D))`)
	ordinalDigits = regexp.MustCompile(`(?i)^((\d\d?)(?:st|nd|rd|th))\b`)
	numberWords   = []string{"one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"}
	ordinalWords  = []string{"first", "second", "third", "fourth", "fifth"}
)

// number reads "3" or "three", or returns 0.
func (s *scanner) number() int {
	ahead := *s
	n := slices.Index(numberWords, ahead.word()) + 1
	if n == 0 {
		ahead = *s
		if m := ahead.match(digits); m != nil {
			n, _ = strconv.Atoi(m[1])
		}
	}
	if n > 0 {
		*s = ahead
	}
	return n
}

// last is the ordinal "last".
const last = -1

// ordinal reads "3rd", "third" or "last", or returns 0.
func (s *scanner) ordinal() int {
	if s.accept("last") {
		return last
	}
	if m := s.match(ordinalDigits); m != nil {
		n, _ := strconv.Atoi(m[2])
		return n
	}
	ahead := *s
	n := slices.Index(ordinalWords, ahead.word()) + 1
	if n > 0 {
		*s = ahead
	}
	return n
}

// excerpt quotes the start of what is left, for a question about it.
func (s scanner) excerpt() string {
	words := strings.FieldsFunc(s.rest, isSpace)
	text := []rune(strings.Join(words[:min(len(words), 4)], " "))
	return "“" + string(text[:min(len(text), 40)]) + "”"
}
