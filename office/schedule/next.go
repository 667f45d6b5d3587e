// Package schedule reads when something should recur, and says when it next does.
//
// A schedule is stored as a five-field cron line and the name of a time zone.
// [Parse] and [Cut] make the line from what people type, and [Describe] turns it
// back into words. A line names times on the wall clock, so a time that daylight
// saving skips runs at the moment of the jump, and one that it repeats runs the
// first time round. Nothing here reads the clock or keeps state.
package schedule

import (
	"fmt"
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // zones must work on hosts that have no zone files

	"github.com/robfig/cron/v3"
)

// Next returns the first run of line later than after, as a time in zone.
// The empty zone is UTC.
func Next(line, zone string, after time.Time) (time.Time, error) {
	runs, err := Upcoming(line, zone, after, 1)
	if err != nil {
		return time.Time{}, err
	}
	return runs[0], nil
}

// Upcoming returns the first n runs of line later than after, as times in zone.
func Upcoming(line, zone string, after time.Time, n int) ([]time.Time, error) {
	table, err := newTimetable(line, zone)
	if err != nil {
		return nil, err
	}
	var runs []time.Time
	for range n {
		if after = table.next(after); after.IsZero() {
			return nil, errNever(line)
		}
		runs = append(runs, after)
	}
	return runs, nil
}

// PerMonth counts the runs in the 30 days after from, to estimate a month's
// cost. It is 0 for a line or zone that is not valid.
func PerMonth(line, zone string, from time.Time) int {
	table, err := newTimetable(line, zone)
	if err != nil {
		return 0
	}
	end := from.In(table.zone).AddDate(0, 0, 30)
	n := 0
	for t := table.next(from); !t.IsZero() && !t.After(end); t = table.next(t) {
		n++
	}
	return n
}

// A timetable runs cron on a wall clock with no daylight saving (UTC stands in
// for one), and then places each reading in the zone.
type timetable struct {
	spec *cron.SpecSchedule
	zone *time.Location
}

func newTimetable(line, zone string) (timetable, error) {
	spec, err := compile(line)
	if err != nil {
		return timetable{}, err
	}
	location, err := time.LoadLocation(zone)
	if err != nil {
		return timetable{}, fmt.Errorf("%q is not a known time zone; use a name such as Europe/Paris", zone)
	}
	return timetable{spec, location}, nil
}

// next returns the zero time if there is no run in the next five years.
func (t timetable) next(after time.Time) time.Time {
	wall := after.UTC().Add(t.offset(after))
	for {
		if wall = t.spec.Next(wall); wall.IsZero() {
			return wall
		}
		if run := t.reaches(wall); run.After(after) {
			return run
		}
	}
}

// reaches returns the moment when the zone's clocks first show wall or jump past it.
func (t timetable) reaches(wall time.Time) time.Time {
	before, after := t.offset(wall.AddDate(0, 0, -1)), t.offset(wall.AddDate(0, 0, 1))
	for _, offset := range [...]time.Duration{before, after} {
		if moment := wall.Add(-offset); t.offset(moment) == offset {
			return moment.In(t.zone)
		}
	}
	jump, _ := wall.Add(-before).In(t.zone).ZoneBounds()
	return jump
}

func (t timetable) offset(at time.Time) time.Duration {
	_, seconds := at.In(t.zone).Zone()
	return time.Duration(seconds) * time.Second
}

// compile checks a five-field line, and that some date fits it.
func compile(line string) (*cron.SpecSchedule, error) {
	fields := strings.Fields(line)
	if len(fields) != 5 || strings.ContainsAny(line, "=@") {
		return nil, fmt.Errorf(`a cron line has five fields (minute, hour, day, month, weekday), as in "0 9 * * 1-5", and %q does not`, line)
	}
	fields[4] = sundayAsZero(fields[4])
	parsed, err := cron.ParseStandard(strings.Join(fields, " "))
	if err != nil {
		return nil, fmt.Errorf(`%q is not a cron line (%w); try one such as "0 9 * * 1-5"`, line, err)
	}
	spec := parsed.(*cron.SpecSchedule) // the only kind that five fields give
	spec.Location = time.UTC
	leapYear := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
	if spec.Minute == 0 || spec.Hour == 0 || spec.Next(leapYear).IsZero() {
		return nil, errNever(line)
	}
	return spec, nil
}

var upToSeven = regexp.MustCompile(`^([0-6])-7$`)

// sundayAsZero rewrites weekday 7, which most crons take for Sunday and the library refuses.
func sundayAsZero(weekdays string) string {
	parts := strings.Split(weekdays, ",")
	for i, part := range parts {
		if part == "7" {
			part = "0"
		}
		parts[i] = upToSeven.ReplaceAllString(part, "$1-6,0")
	}
	return strings.Join(parts, ",")
}

func errNever(line string) error {
	return fmt.Errorf("the cron line %q would never run; check that its day exists in its month", line)
}
