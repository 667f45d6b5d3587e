package schedule

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A span is a number of hours or minutes, which have a length, or of a unit.
type span struct {
	count    int
	length   time.Duration
	unit     unit
	quarters bool
}

func (s span) after(t time.Time) time.Time {
	switch s.unit {
	case days:
		return t.AddDate(0, 0, s.count)
	case weeks:
		return t.AddDate(0, 0, 7*s.count)
	case months, years:
		if s.unit == years {
			s.count *= 12
		}
		end := t.AddDate(0, s.count, 0)
		if end.Day() != t.Day() { // the month is too short
			end = end.AddDate(0, 0, -end.Day())
		}
		return end
	}
	return t.Add(time.Duration(s.count) * s.length)
}

// units reads the unit after a count. The span's count is 0 if none comes next.
func (s *scanner) units(count int) span {
	ahead, found := *s, span{count: count}
	switch word := ahead.word(); strings.TrimSuffix(word, "s") {
	case "minute", "min":
		found.length = time.Minute
	case "hour", "hr", "h":
		found.length = time.Hour
	case "day":
		found.unit = days
	case "week":
		found.unit = weeks
	case "fortnight":
		found.unit, found.count = weeks, 2*count
	case "month":
		found.unit = months
	case "quarter":
		found.unit, found.count, found.quarters = months, 3*count, count == 1
	case "year":
		found.unit = years
	default:
		return span{}
	}
	if s.sees("week day", "week days") {
		return span{}
	}
	*s = ahead
	return found
}

// lengthOfTime reads "3 weeks", "an hour" or "half an hour".
func (s *scanner) lengthOfTime() span {
	switch {
	case s.accept("half an hour"):
		return span{count: 30, length: time.Minute}
	case s.accept("an", "a"):
		return s.units(1)
	}
	return s.units(s.number())
}

// delayClause reads "in 20 minutes" or "in 3 days".
func (p *parser) delayClause() (bool, error) {
	if p.dated() || !p.accept("in") {
		return false, nil
	}
	s := p.lengthOfTime()
	if s.count == 0 || s.length > 0 && p.timed() {
		return false, nil
	}
	at := s.after(p.now)
	if ahead := p.scanner; s.length == time.Hour {
		ahead.accept("and")
		if more := ahead.lengthOfTime(); more.length == time.Minute && more.count > 0 {
			at, p.scanner = more.after(at), ahead
		}
	}
	if s.length > 0 {
		at = at.Round(time.Minute)
		p.clocks = []clock{{hour: at.Hour(), minute: at.Minute(), certain: true}}
	}
	p.date = p.known(midnight(at))
	return true, nil
}

// dateClause reads the day of a one-off.
func (p *parser) dateClause() (_ bool, err error) {
	if !p.date.IsZero() || p.cron != "" || p.timed() && p.dated() && p.unit != years && !p.sees("on") {
		return false, nil
	}
	p.accept("on")
	switch {
	case p.accept("tonight"):
		p.date, p.half = p.known(midnight(p.now)), night
	case p.sees("this morning", "this afternoon", "this evening"):
		p.accept("this")
		p.date = p.known(midnight(p.now))
	default:
		p.date, err = p.calendarDate(false)
	}
	if half := p.dayHalf(); half != eitherHalf {
		p.half = half
	}
	return !p.date.IsZero(), err
}

// startClause reads "starting Monday" or "from 5 March".
func (p *parser) startClause() (_ bool, err error) {
	if !p.start.IsZero() || !p.accept(beginnings...) {
		return false, nil
	}
	if !p.timed() || p.step > 0 && p.clocks == nil {
		if p.sees("at") {
			return p.timesClause()
		}
	}
	p.accept("from", "on")
	if ahead := p.scanner; ahead.dayRange() == weekdays { // "from Monday to Friday"
		return p.daysClause()
	}
	p.start, err = p.calendarDate(true)
	return !p.start.IsZero(), err
}

// endClause reads "until 5 March", "through the end of June" or "for 3 weeks".
func (p *parser) endClause() (_ bool, err error) {
	if !p.end.IsZero() || p.span.count > 0 {
		return false, nil
	}
	if p.accept("for") {
		p.accept("the next")
		p.span = p.lengthOfTime()
		if p.span.count == 0 {
			p.span = p.units(1)
		}
		return p.span.count > 0 && p.span.length == 0, nil
	}
	if !p.accept(endings...) {
		return false, nil
	}
	p.accept("on")
	p.end, err = p.calendarDate(true)
	return !p.end.IsZero(), err
}

var (
	beginnings = []string{"starting", "beginning", "from"}
	endings    = []string{"until", "till", "til", "through", "thru", "ending", "up to"}

	isoDate    = regexp.MustCompile(`^((\d{4})-(\d\d?)-(\d\d?))(?:$|\D)`)
	slashDate  = regexp.MustCompile(`^(\d\d?[/.]\d\d?[/.]\d{2,4}|\d\d?/\d\d?)\b`)
	yearDigits = regexp.MustCompile(`^(,?\s*(20\d\d))\b`)
)

// known keeps a date from being the zero time while the day of typing is not known.
func (p *parser) known(date time.Time) time.Time {
	if p.now.IsZero() {
		return date.AddDate(1, 0, 0)
	}
	return date
}

// calendarDate reads a date, or returns the zero time. With no year, it is the
// next such day. A weekday by itself counts only if bare is set.
func (p *parser) calendarDate(bare bool) (time.Time, error) {
	today := p.known(midnight(p.now))
	switch {
	case p.accept("today"):
		return today, nil
	case p.accept("tomorrow"):
		return today.Add(day), nil
	case p.accept("the day after tomorrow", "day after tomorrow"):
		return today.Add(2 * day), nil
	case bare && p.accept("the end of", "end of"):
		return p.endOf(today), nil
	}
	if m := p.match(slashDate); m != nil {
		return time.Time{}, fmt.Errorf(`which of the numbers in %q is the month? Write it as "5 March" or "2027-03-05"`, m[1])
	}
	if m := p.match(isoDate); m != nil {
		return dateOf(atoi(m[2]), time.Month(atoi(m[3])), atoi(m[4]), today)
	}
	next, this := p.accept("next"), p.accept("this coming", "this", "coming")
	ahead := p.scanner
	weekday, named := weekdayNamed(ahead.word())
	if named {
		p.scanner = ahead
		ahead.accept(",")
	} else {
		ahead = p.scanner
	}
	year, month, number := ahead.dayAndMonth()
	switch {
	case month != 0:
		p.scanner = ahead
		date, err := dateOf(year, month, number, today)
		if err == nil && named && date.Weekday() != weekday {
			p.doubt = fmt.Errorf("%s is a %s, not a %s; which do you mean?", date.Format("2 January 2006"), date.Weekday(), weekday)
		}
		return date, err
	case !named || !next && !this && !bare:
		return time.Time{}, nil
	}
	date := today.AddDate(0, 0, int(weekday-today.Weekday()+7)%7)
	if next && date.Equal(today) {
		date = date.Add(7 * day)
	} else if next && (weekday+6)%7 > (today.Weekday()+6)%7 {
		p.doubt = fmt.Errorf("is next %s %s or %s? Give the date", weekday, date.Format("2 January"), date.Add(7*day).Format("2 January"))
	}
	return date, nil
}

// dayAndMonth reads "5 March", "the 5th of March" or "March 5th, 2027". The month
// is 0 if none comes next, and the year if none is given.
func (s *scanner) dayAndMonth() (year int, month time.Month, number int) {
	dayNumber := func() int {
		s.accept("the")
		if n := s.ordinal(); n != 0 {
			return n
		}
		return s.number()
	}
	month = s.month()
	if month != 0 {
		number = dayNumber()
	} else if number = dayNumber(); number > 0 {
		s.accept("of")
		month = s.month()
	}
	if number <= 0 || month == 0 {
		return 0, 0, 0
	}
	if m := s.match(yearDigits); m != nil {
		year = atoi(m[2])
	}
	return year, month, number
}

// month reads "September", "sept" or "sep", or returns 0.
func (s *scanner) month() time.Month {
	ahead := *s
	word := ahead.word()
	for month := time.January; month <= time.December; month++ {
		if name := strings.ToLower(month.String()); word == name || word == name[:3] || word == "sept" && month == time.September {
			*s = ahead
			return month
		}
	}
	return 0
}

// endOf reads what follows "the end of", and returns its last day.
func (p *parser) endOf(today time.Time) time.Time {
	month := p.month()
	switch p.accept("the", "this"); {
	case month != 0:
	case p.accept("month"):
		month = today.Month()
	case p.accept("year"):
		month = time.December
	default:
		return time.Time{}
	}
	year := today.Year()
	if m := p.match(yearDigits); m != nil {
		year = atoi(m[2])
	} else if month < today.Month() {
		year++
	}
	return time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC)
}

// dateOf returns a date, or with the year 0, its first occurrence from today on.
func dateOf(year int, month time.Month, number int, today time.Time) (time.Time, error) {
	for y := range 9 { // the longest wait for a 29th of February
		date := time.Date(today.Year()+y, month, number, 0, 0, 0, 0, time.UTC)
		if year != 0 {
			date = time.Date(year, month, number, 0, 0, 0, 0, time.UTC)
		}
		if date.Month() == month && date.Day() == number && (year >= 2000 || year == 0 && !date.Before(today)) {
			return date, nil
		}
	}
	return time.Time{}, errors.New("there is no such date; check the day and the month")
}

// quarterStart returns the first of the month, in a date's quarter, that holds
// the chosen days: the quarter's last month for the last day, and otherwise its first.
func quarterStart(date time.Time, nths []int) time.Time {
	month := date.Month() - (date.Month()-1)%3
	if nths[0] == last {
		month += 2
	}
	return time.Date(date.Year(), month, 1, 0, 0, 0, 0, time.UTC)
}

func atoi(digits string) int {
	n, _ := strconv.Atoi(digits) // a pattern has matched them, and none is 0
	return n
}
