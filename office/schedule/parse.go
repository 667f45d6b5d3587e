package schedule

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

const (
	maxWhen = 200 // bytes; far more than any schedule needs
	quotes  = "\"'`“”„‘’«»"
	example = `try "every weekday at 9am", "Mondays at 17:30" or a cron line such as "0 9 * * 1-5"`
)

// Parse returns the cron line for a schedule as people type it: "every day at
// 9am", "weekdays 09:00", "mon and thu at 16.05", "at noon on Fridays", or a
// cron line, bare or as [Describe] writes it. Errors are fit to show.
func Parse(when string) (line string, err error) {
	if len(when) > maxWhen {
		return "", errors.New("that is too long for a schedule; " + example)
	}
	if bare := strings.Trim(strings.TrimFunc(when, isSpace), quotes); looksLikeCron(bare) {
		return cronLine(bare)
	}
	line, rest, err := Cut(when)
	if err == nil && rest != "" {
		return "", fmt.Errorf("%q is not part of a schedule; %s", rest, example)
	}
	return line, err
}

// Cut reads the schedule at the start of text, as in `every day at 9am, REQUEST`
// or `cron "LINE" REQUEST`, with or without the word "schedule" before it. It
// returns the cron line and the rest as typed, which may be empty.
func Cut(text string) (line, rest string, err error) {
	s := scanner{text}
	s.accept("schedule")
	if s.accept("cron") {
		line, err = s.cron()
	} else {
		line, err = s.phrase()
	}
	if err != nil {
		return "", "", err
	}
	return line, s.remainder(), nil
}

func looksLikeCron(s string) bool {
	fields := strings.Fields(s)
	return len(fields) > 1 && strings.Trim(fields[0]+fields[1], "0123456789*/,-") == ""
}

func cronLine(s string) (string, error) {
	line := strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(s, "–", "-")), " "))
	if len(line) > maxWhen {
		return "", errors.New("that is too long for a cron line; " + example)
	}
	if _, err := compile(line); err != nil {
		return "", err
	}
	return line, nil
}

// A scanner holds the text that is still to be read.
type scanner struct{ rest string }

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' }

func (s *scanner) skipSpace() { s.rest = strings.TrimLeftFunc(s.rest, isSpace) }

// word reads the next run of letters, in lower case.
func (s *scanner) word() string {
	s.skipSpace()
	after := strings.TrimLeftFunc(s.rest, unicode.IsLetter)
	word := s.rest[:len(s.rest)-len(after)]
	s.rest = after
	return strings.ToLower(word)
}

// accept reads one of the phrases, if it comes next. A phrase is a sign, or
// words with spaces between.
func (s *scanner) accept(phrases ...string) bool {
	s.skipSpace()
	for _, phrase := range phrases {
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

var separator = regexp.MustCompile(`^(?:,|[:;.—–-](?:[\s\pZ]|$))`)

// remainder is the rest without the punctuation that ends the schedule.
func (s *scanner) remainder() string {
	s.skipSpace()
	return strings.TrimFunc(s.rest[len(separator.FindString(s.rest)):], isSpace)
}

var cronArgument = regexp.MustCompile(`^(?:[` + quotes + `]([^` + quotes + `]*)[` + quotes + `]|(\S+(?:\s+\S+){0,4}))`)

// cron reads a line in quotes, or five bare fields.
func (s *scanner) cron() (string, error) {
	s.skipSpace()
	m := cronArgument.FindStringSubmatch(s.rest)
	if m == nil {
		return "", errors.New(`the cron line is missing; write it in quotes, as in cron "0 9 * * 1-5"`)
	}
	s.rest = s.rest[len(m[0]):]
	return cronLine(m[1] + m[2])
}

// phrase reads days and a time, in either order.
func (s *scanner) phrase() (string, error) {
	days, half := s.days()
	s.accept(",")
	at, err := s.clock()
	if days == 0 && err == nil {
		s.accept(",")
		days, half = s.days()
	}
	if days == 0 {
		return "", errors.New("say on which days it should run; " + example)
	}
	if err != nil {
		return "", err
	}
	if err := s.refuseMore(); err != nil {
		return "", err
	}
	return fmt.Sprintf("%d %d * * %s", at.minute, at.hourIn(half), days.field()), nil
}

var zoneName = regexp.MustCompile(`^(?:(?i:utc|gmt)|[ECMP][SD]?T|[CEW]ES?T|BST|IST|JST|AE[SD]T)\b`)

// refuseMore catches words about the time that would otherwise be taken for the
// start of the request, and leave a schedule that its author did not mean.
func (s scanner) refuseMore() error {
	s.skipSpace()
	if zone := zoneName.FindString(s.rest); zone != "" {
		return fmt.Errorf("a schedule runs in your own time zone; give the time there and leave out %q", zone)
	}
	if s.accept("and", "&") {
		if _, err := s.clock(); err == nil {
			return errors.New(`for several times a day, use a cron line such as "0 9,17 * * *"`)
		}
	}
	return nil
}
