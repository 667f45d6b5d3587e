package schedule

import (
	"fmt"
	"math/bits"
	"strconv"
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

// Describe writes a line in words that [Parse] reads back, such as "every
// weekday at 09:00". One that has no such words is written `cron "LINE"`.
func Describe(line string) string {
	fields := strings.Fields(line)
	spec, err := compile(line)
	if err != nil || fields[2] != "*" || fields[3] != "*" ||
		bits.OnesCount64(spec.Minute) != 1 || bits.OnesCount64(spec.Hour) != 1 {
		return `cron "` + line + `"`
	}
	days := daySet(spec.Dow) & everyDay
	return fmt.Sprintf("every %s at %02d:%02d", days.words(), bits.TrailingZeros64(spec.Hour), bits.TrailingZeros64(spec.Minute))
}

// list writes each day of the set, Monday first.
func (d daySet) list(write func(time.Weekday) string) []string {
	var days []string
	for i := range time.Weekday(7) {
		if day := (i + 1) % 7; d&(1<<day) != 0 {
			days = append(days, write(day))
		}
	}
	return days
}

func (d daySet) words() string {
	switch d {
	case everyDay:
		return "day"
	case weekdays:
		return "weekday"
	}
	names := d.list(time.Weekday.String)
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

// field writes the set as a cron line's last field.
func (d daySet) field() string {
	switch d {
	case everyDay:
		return "*"
	case weekdays:
		return "1-5"
	}
	return strings.Join(d.list(func(day time.Weekday) string { return strconv.Itoa(int(day)) }), ",")
}

// days reads "every day", "weekdays", "mon-fri", "Monday and Thursday evenings"
// and the like. The set is empty if none comes next.
func (s *scanner) days() (daySet, dayHalf) {
	s.accept("weekly", "every week")
	s.accept("every", "each", "on")
	var days daySet
	for ahead := *s; ; ahead = *s {
		if days != 0 {
			ahead.accept(",", "/")
			ahead.accept("and", "&")
		}
		more := ahead.dayRange()
		if more == 0 {
			break
		}
		days, *s = days|more, ahead
	}
	half := s.half()
	if days == 0 && half != eitherHalf { // "every morning"
		days = everyDay
	}
	return days, half
}

func (s *scanner) dayRange() daySet {
	switch {
	case s.accept("day", "daily", "everyday"):
		return everyDay
	case s.accept("weekday", "weekdays", "week day", "workday", "workdays", "working day", "business day"):
		return weekdays
	case s.accept("weekend", "weekends"):
		return weekend
	}
	day, ok := weekdayNamed(s.word())
	if !ok {
		return 0
	}
	days := daySet(1) << day
	if ahead := *s; ahead.accept("-", "–", "to", "through") {
		if last, ok := weekdayNamed(ahead.word()); ok {
			for *s = ahead; day != last; days |= 1 << day {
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
