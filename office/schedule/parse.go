package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

const (
	maxWhen = 400 // bytes; far more than any schedule needs
	quotes  = "\"'`“”„‘’«»"
	example = `try "every weekday at 9am", "tomorrow at 15:00" or "on the 1st of every month at noon"`
)

// Check says what is wrong with a schedule as it was typed, as far as that does
// not depend on the day. Errors are fit to show.
func Check(when string) error {
	_, err := parse(when, time.Time{})
	return err
}

// Cut parts text into the schedule at its start and the request after it, both
// as typed, with or without the word "schedule" before them. The request may be
// empty. One that starts with a dash is left to the caller, with [CheckRequest].
func Cut(text string) (when, request string, err error) {
	start := scanner{text}
	start.accept("schedule")
	start.skipSpace()
	p := parser{scanner: start}
	if err := p.rule(); err != nil {
		return "", "", err
	}
	when = strings.TrimFunc(start.rest[:len(start.rest)-len(p.rest)], isSpace)
	p.skipSpace()
	mark := separator.FindString(p.rest)
	request = strings.TrimFunc(p.rest[len(mark):], isSpace)
	if !strings.HasPrefix(request, "-") {
		err = checkEnd(request)
	}
	return when, request, cmp.Or(err, Check(when))
}

var separator = regexp.MustCompile(`^(?:,|[:;.—–-](?:[\s\pZ]|$))`)

// Resolve turns a schedule as it was typed at some moment into the line to store,
// in which every date is spelt out. It returns the zone that it runs in, which
// is the given one unless it names another. Errors are fit to show.
func Resolve(when, zone string, now time.Time) (line, runsIn string, err error) {
	p, err := parse(when, time.Time{})
	if err != nil {
		return "", "", err
	}
	runsIn = cmp.Or(p.zone, zone)
	location, err := load(runsIn)
	if err != nil {
		return "", "", err
	}
	wall := timetable{zone: location}.wall(now)
	if p, err = parse(when, wall); err != nil {
		return "", "", err
	}
	if err := cmp.Or(p.doubt, p.anchor()); err != nil {
		return "", "", err
	}
	return p.line(), runsIn, nil
}

// parse reads a whole schedule. Now is the wall clock that "tomorrow" counts from.
func parse(when string, now time.Time) (*parser, error) {
	if len(when) > maxWhen {
		return nil, errors.New("that is too long for a schedule; " + example)
	}
	p := &parser{scanner: scanner{when}, now: now}
	if bare := strings.Trim(strings.TrimFunc(when, isSpace), quotes); looksLikeCron(bare) {
		return p, p.setCron(bare)
	}
	p.accept("schedule")
	if err := p.rule(); err != nil {
		return nil, err
	}
	p.accept(".")
	if p.rest != "" {
		return nil, fmt.Errorf("%s is not part of a schedule; %s", p.excerpt(), example)
	}
	return p, nil
}

// A parser builds a timing from clauses, which may come in any order.
type parser struct {
	scanner
	timing
	now time.Time

	clocks   []clock
	half     dayHalf
	named    daySet // the weekdays that were named, before any exception
	excepted daySet
	habitual bool      // they were named as in "Mondays" or "every Monday"
	on       bool      // they were named after "on"
	date     time.Time // of a one-off, or of a yearly run
	span     span      // "for three weeks"
	quarters bool      // the months are the calendar's quarters
	// doubt is a question about the words that arises only on the day that they were typed.
	doubt error
}

// rule reads clauses for as long as any comes, and checks that they make a whole.
func (p *parser) rule() error {
	if !p.sees("once a") {
		p.accept("once", "just once")
	}
	clauses := []func() (bool, error){p.zoneClause, p.cronClause, p.exceptClause, p.endClause, p.windowClause, p.startClause,
		p.delayClause, p.dateClause, p.nthClause, p.cadenceClause, p.daysClause, p.timesClause}
	for read := true; read; {
		before := *p
		read = false
		for _, clause := range clauses {
			*p = before
			p.accept(",")
			ok, err := clause()
			if err != nil {
				return err
			}
			read = ok
			if read {
				break
			}
		}
		if !read {
			*p = before
		}
	}
	return cmp.Or(p.checkStart(), p.complete())
}

// timed reports whether the time of day is settled, after which a word such as
// "daily" may as well begin the request.
func (p *parser) timed() bool { return len(p.clocks) > 0 || p.step > 0 || p.cron != "" }

// dated reports whether anything has been said of the days.
func (p *parser) dated() bool {
	return p.unit != once || p.named != 0 || p.nths != nil || !p.date.IsZero() || p.cron != ""
}

// complete turns the clauses into a timing, or asks for what they leave open.
func (p *parser) complete() error {
	if p.cron != "" {
		p.unit = days
		return p.completeEnd()
	}
	if err := p.completeDays(); err != nil {
		return err
	}
	return cmp.Or(p.completeTimes(), p.completeEnd())
}

func (p *parser) completeDays() error {
	p.every, p.days = max(p.every, 1), cmp.Or(p.named, everyDay)&^p.excepted
	several := p.named&(p.named-1) != 0
	switch {
	case p.days == 0:
		return errors.New("that leaves no day to run on; " + example)
	case p.unit == years:
		if p.date.IsZero() {
			return errors.New(`on which date each year? Say, for example, "every year on 5 March at 9am"`)
		}
		if !p.start.IsZero() {
			p.date, _ = dateOf(0, p.date.Month(), p.date.Day(), p.start) // it is a date of some year
		}
		p.unit, p.every, p.start, p.nths, p.days = months, 12*p.every, p.date, []int{p.date.Day()}, everyDay
	case !p.date.IsZero():
		if p.unit != once || p.step > 0 || p.habitual || p.excepted != 0 || p.nths != nil || p.named&^(1<<p.date.Weekday()) != 0 {
			return errors.New(`is that once, or again and again? For a first date, say "starting 5 March"`)
		}
		p.start, p.days = p.date, everyDay
	case p.unit == months:
		if p.nths == nil {
			return errors.New(`on which day of the month? Say, for example, "on the 1st", "on the last day" or "on the first Monday"`)
		}
	case p.nths != nil:
		return fmt.Errorf(`is that once or every month? Give the month, as in "on %d March", or add "of every month"`, max(p.nths[0], 1))
	case p.unit == weeks && p.named == 0:
		return errors.New(`on which day of the week? Say, for example, "every 2 weeks on Monday at 9am"`)
	case p.unit != once:
	case p.step > 0, p.habitual, p.excepted != 0, several && !p.on, p.named != 0 && (!p.end.IsZero() || !p.start.IsZero() || p.span.count > 0):
		p.unit = days
	case several:
		return errors.New(`is that just this once, or every week? Start with "every", or schedule each day by itself`)
	case p.named == 0:
		return errors.New("say on which days it should run; " + example)
	}
	if p.unit == weeks && p.every == 1 {
		p.unit = days
	}
	return nil
}

// completeEnd turns a length of time into the last day.
func (p *parser) completeEnd() error {
	if p.unit == once && (!p.end.IsZero() || p.span.count > 0) {
		return errors.New(`something that runs once has no end date; start with "every" if it is to repeat`)
	}
	return nil
}

// anchor fixes the dates that depend on the day of typing, and refuses a
// schedule that has no run left.
func (p *parser) anchor() error {
	today := midnight(p.now)
	switch {
	case p.unit == once && p.start.IsZero(): // a weekday: the next on which the time is still to come
		p.start, p.days = midnight(timing{unit: days, every: 1, days: p.days, times: p.times[:1]}.next(p.now)), everyDay
	case p.step > 0 && p.start.IsZero() && p.times != nil:
		p.start = today
	case p.step > 0 && p.times == nil && day%p.step != 0:
		if p.start.IsZero() {
			p.start, p.times = today, []time.Duration{p.now.Sub(today).Truncate(time.Minute)}
		} else {
			p.times = []time.Duration{0}
		}
	case p.every > 1:
		first := p.timing
		first.every = 1
		if p.quarters {
			first.every, first.start = 3, quarterStart(cmp.Or(p.start, today), p.nths)
		}
		from := p.now
		if !p.start.IsZero() {
			from = p.start.Add(-time.Second)
		}
		p.start = cmp.Or(midnight(first.next(from)), p.start, today)
	}
	if p.span.count > 0 {
		p.end = p.span.after(midnight(p.next(p.now))).AddDate(0, 0, -1)
	}
	switch {
	case p.unit == once && !p.start.Add(p.times[0]).After(p.now):
		return fmt.Errorf("%s has passed; give a time that is still to come", p.start.Add(p.times[0]).Format("15:04 on "+dateLayout))
	case p.next(p.now).IsZero():
		return errors.New("that would never run; check its dates")
	}
	return nil
}

func (p *parser) cronClause() (bool, error) {
	if p.dated() || p.timed() || !p.accept("cron") {
		return false, nil
	}
	m := p.match(cronArgument)
	if m == nil {
		return false, errors.New(`the cron line is missing; write it in quotes, as in cron "0 9 * * 1-5"`)
	}
	return true, p.setCron(m[2] + m[3])
}

var cronArgument = regexp.MustCompile(`^([` + quotes + `]([^` + quotes + `]*)[` + quotes + `]|(\S+(?:\s+\S+){0,4}))`)

func (p *parser) setCron(typed string) (err error) {
	p.unit, p.cron = days, strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(typed, "–", "-")), " "))
	if len(p.cron) > maxWhen/2 {
		return errors.New("that is too long for a cron line; " + example)
	}
	p.spec, err = compile(p.cron)
	return err
}
