// Package schedule reads when something should run, and says when it next does.
//
// A schedule is stored as a line and the name of a time zone. The line is five
// fields of cron, or words in which every date is spelt out, such as "every 2 weeks
// on Monday at 09:00 starting Mon 4 Jan 2027". [Cut] finds a schedule in what
// people type, [Resolve] makes the line, and [Describe] shows it. Whatever is
// ambiguous or left over is an error that asks about it.
//
// A line names times on the wall clock, so a time that daylight saving skips runs
// at the moment of the jump, and one that it repeats runs the first time round.
// Nothing here reads the clock or keeps state.
package schedule

import "time"

// Next returns the first run of line later than after, as a time in zone, or the
// zero time if none is left. The empty zone is UTC.
func Next(line, zone string, after time.Time) (time.Time, error) {
	runs, err := Upcoming(line, zone, after, 1)
	if len(runs) == 0 {
		return time.Time{}, err
	}
	return runs[0], nil
}

// Upcoming returns up to n runs of line later than after, as times in zone.
func Upcoming(line, zone string, after time.Time, n int) (runs []time.Time, err error) {
	table, err := newTimetable(line, zone)
	if err != nil {
		return nil, err
	}
	for run := table.next(after); len(runs) < n && !run.IsZero(); run = table.next(run) {
		runs = append(runs, run)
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

// A timetable places each reading of a timing's wall clock in a zone.
type timetable struct {
	timing timing
	zone   *time.Location
}

func newTimetable(line, zone string) (timetable, error) {
	p, err := parse(line, time.Time{})
	if err != nil {
		return timetable{}, err
	}
	location, err := load(zone)
	return timetable{p.timing, location}, err
}

// wall returns what the zone's clocks show at a moment.
func (t timetable) wall(at time.Time) time.Time { return at.UTC().Add(t.offset(at)) }

// next returns the zero time if no run is left.
func (t timetable) next(after time.Time) time.Time {
	for wall := t.wall(after); ; {
		wall = t.timing.next(wall)
		if wall.IsZero() {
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
