package schedule

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A daySet has one bit for each [time.Weekday].
type daySet uint8

const (
	everyDay daySet = 0b1111111
	weekdays daySet = 0b0111110
	weekend  daySet = 0b1000001
)

func (d daySet) has(date time.Time) bool { return d&(1<<date.Weekday()) != 0 }

func (d daySet) words() string {
	switch d {
	case everyDay:
		return "day"
	case weekdays:
		return "weekday"
	}
	var names []string
	for i := range time.Weekday(7) {
		if day := (i + 1) % 7; d&(1<<day) != 0 {
			names = append(names, day.String())
		}
	}
	return joined(names)
}

// cadenceClause reads how often: "every 2 weeks", "every other Monday", "hourly".
func (p *parser) cadenceClause() (bool, error) {
	s, adverb := span{count: 1}, true
	switch {
	case p.accept("hourly"):
		s.length = time.Hour
	case p.accept("daily", "everyday", "once a day"):
		s.unit = days
	case p.accept("weekly", "once a week"):
		s.unit = weeks
	case p.accept("fortnightly"):
		s.unit, s.count = weeks, 2
	case p.accept("monthly", "once a month"):
		s.unit = months
	case p.accept("quarterly"):
		s.unit, s.count, s.quarters = months, 3, true
	case p.accept("yearly", "annually", "once a year"):
		s.unit = years
	case p.accept("every", "each", "of every", "of each", "of the"):
		s, adverb = p.period(), false
		if s.count == 0 {
			return false, nil
		}
	default:
		return false, nil
	}
	if adverb && p.timed() && p.dated() && strings.TrimFunc(p.rest, isSpace) != "" {
		return false, nil // "daily" may begin the request, which checkStart judges
	}
	if s.length > 0 && p.step > 0 || s.length == 0 && p.unit != once || p.cron != "" {
		return false, nil
	}
	if s.length > 0 {
		p.step = time.Duration(s.count) * s.length
		return true, nil
	}
	p.unit, p.every, p.quarters = s.unit, s.count, s.quarters
	return true, nil
}

// period reads what follows "every". Its count is 0 if that is no period.
func (p *parser) period() span {
	if p.accept("half hour", "half an hour") {
		return span{count: 30, length: time.Minute}
	}
	count := p.number()
	if p.accept("other") {
		count = 2
		if ahead := p.scanner; ahead.dayList() != 0 && !p.sees("day", "weekday") {
			return span{count: 2, unit: weeks}
		}
	}
	if ahead := p.scanner; count == 0 && ahead.ordinal() > 1 && ahead.sees("day", "week", "month") { // "every third day"
		count = p.ordinal()
	}
	return p.units(max(count, 1))
}

// daysClause reads "weekdays", "mon-fri", "Monday and Thursday evenings", "every morning" and the like.
func (p *parser) daysClause() (bool, error) {
	if p.named != 0 || p.nths != nil || p.cron != "" {
		return false, nil
	}
	p.accept("only")
	p.on = p.accept("on")
	every := p.accept("every", "each")
	if !p.on && !every && p.timed() && p.dated() && !p.sees("weekdays", "weekends") {
		return false, nil
	}
	before := p.rest
	p.named = p.dayList()
	said := strings.ToLower(before[:len(before)-len(p.rest)])
	p.habitual = every || strings.Contains(said, "days") || p.named == weekdays || p.named == everyDay || strings.Contains(said, "weekends")
	nightly := p.sees("nightly")
	if p.named == 0 && !every && !nightly && !p.sees("mornings", "afternoons", "evenings", "nights") {
		return false, nil
	}
	if half := p.dayHalf(); half != eitherHalf {
		p.half = half
		if p.named == 0 {
			p.named, p.habitual = everyDay, true
		}
	}
	p.accept("only")
	return p.named != 0, nil
}

// exceptClause reads "except weekends" or "but not on Fridays".
func (p *parser) exceptClause() (bool, error) {
	bracket := p.accept("(")
	if !p.accept(exceptions...) {
		return false, nil
	}
	p.accept("on", "at", "for")
	p.accept("the")
	excepted := p.dayList()
	if excepted == 0 || bracket && !p.accept(")") {
		return false, nil
	}
	if p.cron != "" || p.unit == months || p.nths != nil {
		return false, errors.New(`days cannot be left out of that; for a month, say "on the first weekday" or "on the last weekday"`)
	}
	p.excepted |= excepted
	return true, nil
}

var exceptions = []string{"except", "excepting", "excluding", "but not", "but", "not", "apart from", "other than", "skipping", "skip"}

// nthClause reads days of a month: "on the 1st and 15th", "the last day", "the first Monday".
func (p *parser) nthClause() (bool, error) {
	if p.nths != nil || p.named != 0 || p.cron != "" {
		return false, nil
	}
	on, every := p.accept("on", "at"), p.accept("every", "each")
	if !on && p.timed() && p.dated() && p.unit != months {
		return false, nil
	}
	for ahead := p.scanner; ; ahead.and() {
		ahead.accept("the")
		n := ahead.ordinal()
		if ahead.accept("end") {
			n = last
		}
		if n == 0 {
			break
		}
		p.nths, p.scanner = append(slices.Clone(p.nths), n), ahead
	}
	if p.nths == nil || every && p.sees("day", "week", "month") && !p.sees("day of") {
		return false, nil
	}
	p.named = p.dayList()
	if slices.Max(p.nths) > 31 || p.named&(p.named-1) == 0 && p.named != 0 && slices.Max(p.nths) > 5 {
		return false, fmt.Errorf("no month has a %s; %s", ordinalWord(slices.Max(p.nths)), example)
	}
	return true, nil
}

// dayList reads weekdays and ranges of them, or returns the empty set.
func (s *scanner) dayList() (days daySet) {
	for ahead := *s; ; ahead.and() {
		if days != 0 {
			ahead.accept("or")
		}
		more := ahead.dayRange()
		if more == 0 {
			return days
		}
		days, *s = days|more, ahead
	}
}

func (s *scanner) dayRange() daySet {
	switch {
	case s.accept("day"):
		return everyDay
	case s.accept("weekday", "weekdays", "week day", "week days", "workday", "workdays", "work day", "working day", "working days", "business day", "business days"):
		return weekdays
	case s.accept("weekend", "weekends"):
		return weekend
	}
	day, ok := weekdayNamed(s.word())
	if !ok {
		return 0
	}
	days := daySet(1) << day
	if ahead := *s; ahead.accept("-", "–", "to", "through", "thru") {
		if end, ok := weekdayNamed(ahead.word()); ok {
			for *s = ahead; day != end; days |= 1 << day {
				day = (day + 1) % 7
			}
		}
	}
	return days
}

// weekdayNamed knows "thursday", "thursdays", "thurs" and "thu".
func weekdayNamed(word string) (time.Weekday, bool) {
	word = strings.TrimSuffix(word, "s")
	for day := range time.Weekday(7) {
		if len(word) >= 3 && strings.HasPrefix(strings.ToLower(day.String()), word) {
			return day, true
		}
	}
	return 0, false
}
