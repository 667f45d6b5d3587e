package schedule

import (
	"slices"
	"time"

	"github.com/robfig/cron/v3"
)

const day = 24 * time.Hour

// A unit is what a schedule counts its repeats in.
type unit int

const (
	once unit = iota
	days
	weeks
	months
	years // only while parsing: it becomes twelve months
)

// A timing is a schedule on a wall clock with no daylight saving, for which UTC
// stands in. It is a cron line, or else days and the times on them.
type timing struct {
	cron string
	spec *cron.SpecSchedule

	unit  unit
	every int    // units from one run's day to the next, counted from start
	days  daySet // the weekdays that count
	nths  []int  // in a month, which of the days that count

	times []time.Duration // after midnight, in order
	// A step repeats within window, each day anew. With no window it repeats round
	// the clock, from the first of the times on the day of start, or else from midnight.
	step   time.Duration
	window []time.Duration

	start, end time.Time // the first and last days, if it has them
	zone       string    // that it names
}

// next returns the first run later than a reading of the wall clock, or the zero
// time if there is none within years.
func (t timing) next(after time.Time) time.Time {
	if after.Before(t.start) {
		after = t.start.Add(-time.Second)
	}
	end := after.AddDate(5, t.every, 7*t.every)
	switch {
	case t.unit == once:
		end = t.start
	case !t.end.IsZero():
		end = t.end
	}
	if t.spec != nil {
		if run := t.spec.Next(after); run.Before(end.Add(day)) {
			return run
		}
		return time.Time{}
	}
	for date := midnight(after); !date.After(end); date = date.Add(day) {
		if !t.runsOn(date) {
			continue
		}
		if at, ok := t.firstOn(date, after.Sub(date)); ok {
			return date.Add(at)
		}
	}
	return time.Time{}
}

func (t timing) runsOn(date time.Time) bool {
	if date.Before(t.start) {
		return false
	}
	elapsed := int((date.Unix() - t.start.Unix()) / 86_400)
	switch t.unit {
	case months:
		elapsed = 12*(date.Year()-t.start.Year()) + int(date.Month()-t.start.Month())
		return elapsed%t.every == 0 && t.isNth(date)
	case weeks: // which begin on Monday
		elapsed = (elapsed + int(t.start.Weekday()+6)%7) / 7
	}
	return elapsed%t.every == 0 && t.days.has(date)
}

// isNth reports whether a date is one of the month's chosen days. A month that is
// too short for the 31st has its last day instead.
func (t timing) isNth(date time.Time) bool {
	if !t.days.has(date) {
		return false
	}
	n, all := 0, 0
	for d := date.AddDate(0, 0, 1-date.Day()); d.Month() == date.Month(); d = d.Add(day) {
		if t.days.has(d) {
			all++
		}
		if d.Equal(date) {
			n = all
		}
	}
	return slices.ContainsFunc(t.nths, func(nth int) bool {
		return nth == n || n == all && (nth == last || nth > all && t.days == everyDay)
	})
}

// firstOn returns the first time of a run on a date that is later than a time of
// that day, which may be negative.
func (t timing) firstOn(date time.Time, after time.Duration) (at time.Duration, ok bool) {
	if t.step == 0 {
		i := slices.IndexFunc(t.times, func(at time.Duration) bool { return at > after })
		return t.times[max(i, 0)], i >= 0
	}
	latest := day - time.Minute
	switch {
	case t.window != nil:
		at, latest = t.window[0], t.window[1]
	case t.times != nil:
		at = t.start.Add(t.times[0]).Sub(date)
	}
	after = max(after, -time.Second)
	if at <= after {
		at += ((after-at)/t.step + 1) * t.step
	}
	return at, at <= latest
}

func midnight(t time.Time) time.Time { return t.Truncate(day) }
