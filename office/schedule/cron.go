package schedule

import (
	"fmt"
	"math/bits"
	"regexp"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

func looksLikeCron(s string) bool {
	fields := strings.Fields(s)
	return len(fields) > 1 && strings.Trim(fields[0]+fields[1], "0123456789*/,-") == "" && !isoDate.MatchString(s)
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
		return nil, fmt.Errorf("the cron line %q would never run; check that its day exists in its month", line)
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

// cronWords says a cron line in words if it is one time on certain weekdays.
func (t timing) cronWords() string {
	fields := strings.Fields(t.cron)
	if fields[2] != "*" || fields[3] != "*" || bits.OnesCount64(t.spec.Minute) != 1 || bits.OnesCount64(t.spec.Hour) != 1 {
		return `cron "` + t.cron + `"`
	}
	return fmt.Sprintf("every %s at %02d:%02d", (daySet(t.spec.Dow) & everyDay).words(), bits.TrailingZeros64(t.spec.Hour), bits.TrailingZeros64(t.spec.Minute))
}
