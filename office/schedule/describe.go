package schedule

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const dateLayout = "Mon 2 Jan 2006"

// Describe writes a stored line in words that [Resolve] reads back, such as "every
// weekday at 09:00". A cron line that has no such words is written `cron "LINE"`.
func Describe(line string) string {
	p, err := parse(line, time.Time{})
	switch {
	case err != nil:
		return line
	case p.cron != "":
		return p.cronWords() + p.bounds()
	}
	return p.line()
}

// Once reports whether a stored line runs on one day only.
func Once(line string) bool {
	p, err := parse(line, time.Time{})
	return err == nil && p.unit == once
}

// line writes a timing as it is stored.
func (t timing) line() string {
	switch {
	case t.cron != "" && t.bounds() == "":
		return t.cron
	case t.cron != "":
		return `cron "` + t.cron + `"` + t.bounds()
	case t.step > 0:
		return t.stepWords() + t.bounds()
	}
	var times []string
	for _, at := range t.times {
		times = append(times, clockWords(at))
	}
	return t.dayWords() + " at " + joined(times) + t.bounds()
}

func (t timing) dayWords() string {
	switch {
	case t.unit == once:
		return "on " + t.start.Format(dateLayout)
	case t.unit == months && t.every%12 == 0 && t.days == everyDay && slices.Equal(t.nths, []int{t.start.Day()}):
		return fmt.Sprintf("every %s on %s", counted(t.every/12, "year"), t.start.Format("2 January"))
	case t.unit == months:
		var nths []string
		for _, n := range t.nths {
			nths = append(nths, ordinalWord(n))
		}
		words := fmt.Sprintf("every %s on the %s", counted(t.every, "month"), joined(nths))
		if t.days != everyDay || slices.Contains(t.nths, last) {
			words += " " + t.days.words()
		}
		return words
	case t.unit == weeks:
		return fmt.Sprintf("every %d weeks on %s", t.every, t.days.words())
	case t.every == 1:
		return "every " + t.days.words()
	}
	return fmt.Sprintf("every %d days%s", t.every, t.onDays())
}

func (t timing) stepWords() string {
	words := "every " + counted(int(t.step.Minutes()), "minute")
	if t.step%time.Hour == 0 {
		words = "every " + counted(int(t.step.Hours()), "hour")
	}
	if t.window != nil {
		words += fmt.Sprintf(" from %s to %s", clockWords(t.window[0]), clockWords(t.window[1]))
	}
	return words + t.onDays()
}

func (t timing) onDays() string {
	switch t.days {
	case everyDay:
		return ""
	case weekdays:
		return " on weekdays"
	}
	return " on " + t.days.words()
}

// bounds writes the first and last days, and the zone.
func (t timing) bounds() (words string) {
	if t.unit != once && !t.start.IsZero() {
		words += " starting " + t.start.Format(dateLayout)
	}
	if t.step > 0 && t.times != nil {
		words += " at " + clockWords(t.times[0])
	}
	if !t.end.IsZero() {
		words += " until " + t.end.Format(dateLayout)
	}
	if t.zone != "" {
		words += " (" + t.zone + ")"
	}
	return words
}

func clockWords(at time.Duration) string { return time.Time{}.Add(at).Format("15:04") }

func counted(n int, unit string) string {
	if n == 1 {
		return unit
	}
	return fmt.Sprintf("%d %ss", n, unit)
}

func ordinalWord(n int) string {
	switch {
	case n == last:
		return "last"
	case n/10 == 1 || n%10 == 0 || n%10 > 3:
		return fmt.Sprintf("%dth", n)
	}
	return fmt.Sprint(n, [...]string{"st", "nd", "rd"}[n%10-1])
}

func joined(items []string) string {
	if end := len(items) - 1; end > 0 {
		return strings.Join(items[:end], ", ") + " and " + items[end]
	}
	return strings.Join(items, "")
}
