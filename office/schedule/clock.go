package schedule

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A dayHalf is what words such as "evening" say about an hour with no am or pm.
type dayHalf int

const (
	eitherHalf dayHalf = iota
	morning
	evening
	night
)

func (s *scanner) dayHalf() dayHalf {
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
	twelve       bool // it has am or pm
	bare         bool // it is only a number
}

// firstOfficeHour is the earliest hour that, with nothing more said, is taken for the morning's.
const firstOfficeHour = 8

// in returns the time after midnight, or asks which half of the day is meant.
// Mixed says that a time next to it has am or pm, which may be meant for both.
func (c clock) in(half dayHalf, mixed bool) (time.Duration, error) {
	hour := c.hour
	switch {
	case c.certain || hour == 0 || hour > 12:
	case half == night && hour == 12:
		hour = 0
	case half == evening, half == night && hour >= 6:
		hour = hour%12 + 12
	case half == eitherHalf && (hour < firstOfficeHour || mixed && hour != 12):
		at := strings.TrimSuffix(fmt.Sprintf("%d:%02d", hour, c.minute), ":00")
		return 0, fmt.Errorf("is that %sam or %spm? Say which", at, at)
	}
	return time.Duration(hour)*time.Hour + time.Duration(c.minute)*time.Minute, nil
}

// clockTime captures the time, its hour and minute, and the a or p of am or pm.
var clockTime = regexp.MustCompile(`(?i)^((\d\d?)(?:[:.h](\d\d)(?::00)?)?(?:h|[ \pZ]?([ap])(?:\.m\.?|m)|[ \pZ]o['’]clock)?)(?:$|[\s\pZ,;—–(/&-]|[:.](?:$|\D))`)

// clock reads "9", "4:05pm", "16.05", "17h30", "noon" or "6 in the evening".
func (s *scanner) clock() (_ clock, found bool, err error) {
	switch {
	case s.accept("noon", "midday"):
		return clock{hour: 12, certain: true}, true, nil
	case s.accept("midnight"):
		return clock{certain: true}, true, nil
	}
	m := s.match(clockTime)
	if m == nil {
		return clock{}, false, nil
	}
	c := clock{hour: atoi(m[2]), minute: atoi(m[3]), twelve: m[4] != "", bare: m[1] == m[2]}
	c.certain = c.twelve || m[2][0] == '0' || strings.ContainsAny(m[1][len(m[2]):], "hH") || len(m[2]) == 2 && m[3] != ""
	pm := strings.EqualFold(m[4], "p")
	if c.hour > 23 || c.minute > 59 || c.twelve && (c.hour > 12 && !pm || c.hour == 0 && pm) {
		return clock{}, true, fmt.Errorf(`%q is not a time of day; try "9am" or "16:05"`, m[1])
	}
	switch {
	case pm:
		c.hour = c.hour%12 + 12
	case c.twelve:
		c.hour %= 12
	case c.hour >= 10 && c.hour <= 12:
		c.certain = false // "10:30" may be in the evening
	}
	if ahead := *s; ahead.accept("in the", "at") {
		if half := ahead.dayHalf(); half != eitherHalf {
			at, _ := c.in(half, false)
			c, *s = clock{hour: int(at.Hours()), minute: c.minute, certain: true}, ahead
		}
	}
	if ahead := *s; ahead.accept("noon") && c.hour == 12 {
		c.certain, *s = true, ahead
	}
	return c, true, nil
}

// timesClause reads "at 9am" or "9am, 1pm and 5pm".
func (p *parser) timesClause() (bool, error) {
	if p.clocks != nil || p.cron != "" || p.window != nil {
		return false, nil
	}
	if p.accept("twice a day", "twice daily") {
		if p.unit == once {
			p.unit = days
		}
		if !p.sees("at") {
			return false, errors.New(`at which two times? Say, for example, "every day at 9am and 5pm"`)
		}
	}
	at := p.accept("at", "@")
	c, found, err := p.clock()
	if !found || c.bare && !at && p.step > 0 {
		return false, nil
	}
	for err == nil {
		p.clocks = append(slices.Clone(p.clocks), c)
		ahead := p.scanner
		listed := ahead.and()
		ahead.accept("then", "again")
		listed = ahead.accept("at") || listed
		c, found, err = ahead.clock()
		if !found || (c.bare || err != nil) && !listed && !ahead.sees(",", "and", "&") { // a number that begins the request
			p.accept("sharp")
			return true, nil
		}
		p.scanner = ahead
	}
	return false, err
}

// windowClause reads "from 9am to 5pm" or "between 9:00 and 17:00", after a step.
func (p *parser) windowClause() (bool, error) {
	if p.step == 0 || p.window != nil || p.clocks != nil {
		return false, nil
	}
	p.accept("from", "between")
	from, found, err := p.clock()
	if !found || err != nil || !p.accept("to", "until", "till", "and", "-", "–") {
		return false, nil
	}
	to, found, err := p.clock()
	if !found || err != nil {
		return false, err
	}
	if !to.certain && to.hour < from.hour { // "from 9 to 5"
		to.hour, to.certain = to.hour+12, true
	}
	first, errFirst := from.in(eitherHalf, false)
	latest, errLatest := to.in(eitherHalf, false)
	if errFirst != nil || errLatest != nil || latest <= first {
		return false, errors.New(`from when until when? Give two times of one day, as in "from 9am to 5pm"`)
	}
	p.window = []time.Duration{first, latest}
	return true, nil
}

func (p *parser) completeTimes() error {
	switch {
	case p.step > 0 && (len(p.clocks) > 1 || p.every > 1 || p.unit == months):
		return errors.New(`is that at set times, or every so often? Say, for example, "every 2 hours from 9am to 5pm on weekdays"`)
	case p.step == 0 && p.clocks == nil:
		return errors.New(`say at what time it should run, such as "at 9am" or "at 16:05"`)
	}
	mixed := slices.ContainsFunc(p.clocks, func(c clock) bool { return c.twelve })
	for _, c := range p.clocks {
		at, err := c.in(p.half, mixed)
		if err != nil {
			return err
		}
		p.times = append(p.times, at)
	}
	slices.Sort(p.times)
	p.times = slices.Compact(p.times)
	return nil
}
