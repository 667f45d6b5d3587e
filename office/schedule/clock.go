package schedule

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A dayHalf is what words such as "evening" say about an hour with no am or pm.
type dayHalf int

const (
	eitherHalf dayHalf = iota
	morning
	evening
	night
)

func (s *scanner) half() dayHalf {
	switch {
	case s.accept("morning", "mornings"):
		return morning
	case s.accept("afternoon", "afternoons", "evening", "evenings"):
		return evening
	case s.accept("night", "nights", "nightly"):
		return night
	}
	return eitherHalf
}

// A clock is a time of day. Unless it is certain, its hour may mean the afternoon's.
type clock struct {
	hour, minute int
	certain      bool
}

func (c clock) hourIn(half dayHalf) int {
	switch {
	case c.certain || c.hour == 0 || c.hour > 12:
		return c.hour
	case half == night && c.hour == 12:
		return 0
	case half == evening, half == night && c.hour >= 6:
		return c.hour%12 + 12
	}
	return c.hour
}

// clockTime captures the time, its hour and minute, and the a or p of am or pm.
var clockTime = regexp.MustCompile(`(?i)^((\d\d?)(?:[:.h](\d\d)(?::00)?)?(?:h|[ \pZ]?([ap])(?:\.m\.?|m)|[ \pZ]o['’]clock)?)(?:$|[\s\pZ,;—]|[:.](?:$|\D))`)

// clock reads "at 9", "4:05pm", "16.05", "17h30", "noon" or "6 in the evening".
func (s *scanner) clock() (clock, error) {
	s.accept("at", "@")
	switch {
	case s.accept("noon", "midday"):
		return clock{hour: 12, certain: true}, nil
	case s.accept("midnight"):
		return clock{certain: true}, nil
	}
	m := clockTime.FindStringSubmatch(s.rest)
	if m == nil {
		return clock{}, errors.New(`say at what time it should run, such as "at 9am" or "at 16:05"`)
	}
	s.rest = s.rest[len(m[1]):]
	hour, _ := strconv.Atoi(m[2])
	minute, _ := strconv.Atoi("0" + m[3])
	c := clock{hour, minute, m[4] != ""}
	pm := strings.EqualFold(m[4], "p")
	if hour > 23 || minute > 59 || c.certain && (hour > 12 && !pm || hour == 0 && pm) {
		return clock{}, fmt.Errorf(`%q is not a time of day; try "9am" or "16:05"`, m[1])
	}
	switch {
	case pm:
		c.hour = hour%12 + 12
	case c.certain:
		c.hour = hour % 12
	}
	if ahead := *s; ahead.accept("in the", "at") {
		if half := ahead.half(); half != eitherHalf {
			c, *s = clock{c.hourIn(half), minute, true}, ahead
		}
	}
	if ahead := *s; ahead.accept("noon") && c.hour == 12 {
		c.certain, *s = true, ahead
	}
	return c, nil
}
