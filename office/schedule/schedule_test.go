package schedule_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"deskforce/office/schedule"
)

func typedSchedules() map[string]string {
	return map[string]string{
		"every day at 9am":               "0 9 * * *",
		"\ufeffEvery Day At 9 A.M.\r\n":  "0 9 * * *",
		"weekdays 09:00":                 "0 9 * * 1-5",
		"every weekday at 9":             "0 9 * * 1-5",
		"Mon–Fri at 4:05\u202fPM":        "5 16 * * 1-5",
		"Mondays at 17h30":               "30 17 * * 1",
		"mon and thu at 16.05":           "5 16 * * 1,4",
		"tues, weds, and thurs, at 17h":  "0 17 * * 2,3,4",
		"fri to mon at 7 o’clock":        "0 7 * * 1,5,6,0",
		"daily at noon":                  "0 12 * * *",
		"daily at 12 noon":               "0 12 * * *",
		"weekends at midnight":           "0 0 * * 6,0",
		"every day at 12am":              "0 0 * * *",
		"every day at 12:30pm":           "30 12 * * *",
		"weekly on Sunday at 8":          "0 8 * * 0",
		"every evening at 6":             "0 18 * * *",
		"every night at 2":               "0 2 * * *",
		"every friday at 11 at night":    "0 23 * * 5",
		"at 9:15 on Fridays":             "15 9 * * 5",
		"9am every day":                  "0 9 * * *",
		" */15  9-17 * * MON-FRI ":       "*/15 9-17 * * mon-fri",
		"cron “0 9 1 * *”":               "0 9 1 * *",
		`"0 9 * * 7"`:                    "0 9 * * 7",
		"0 0 29 2 *":                     "0 0 29 2 *",
		"every saturday morning at 8:30": "30 8 * * 6",
	}
}

func TestParse(t *testing.T) {
	for when, want := range typedSchedules() {
		if got, err := schedule.Parse(when); got != want || err != nil {
			t.Errorf("Parse(%q) = %q, %v; want %q", when, got, err, want)
		}
	}
}

func TestParseSaysWhatIsWrong(t *testing.T) {
	for when, want := range map[string]string{
		"":                         "which days",
		"at 9":                     "which days",
		"every other day at 9":     "which days",
		"every month at 9":         "which days",
		"every day":                "what time",
		"every day at 9:5":         "what time",
		"every day at 930":         "what time",
		"every day at 25":          "not a time",
		"every day at 9:60":        "not a time",
		"every day at 13am":        "not a time",
		"every day at 9 and 17":    "several times",
		"every day at 9am UTC":     "time zone",
		"every day at 9 or so":     "not part",
		"0 9 * *":                  "five fields",
		"0 0 9 * * *":              "five fields",
		"cron \"TZ=UTC 9 * * *\"":  "five fields",
		"61 9 * * *":               "not a cron line",
		"0 9 30 2 *":               "never",
		", 9 * * *":                "never",
		"cron":                     "missing",
		strings.Repeat("mon ", 99): "too long",
	} {
		if line, err := schedule.Parse(when); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q) = %q, %v; want an error with %q", when, line, err, want)
		}
	}
}

func TestCutKeepsTheRestAsTyped(t *testing.T) {
	for text, want := range map[string][2]string{
		"every day at 4:05pm Name the loaf":        {"5 16 * * *", "Name the loaf"},
		"schedule every weekday at 9, sum up\n  x": {"0 9 * * 1-5", "sum up\n  x"},
		"every monday at 9 amaze me":               {"0 9 * * 1", "amaze me"},
		"every monday at 9 5 “tips”":               {"0 9 * * 1", "5 “tips”"},
		"every day at 9am: Sunday roast ideas":     {"0 9 * * *", "Sunday roast ideas"},
		"every day at 9 — .NET news":               {"0 9 * * *", ".NET news"},
		"every day at 9 --to Leo Report":           {"0 9 * * *", "--to Leo Report"},
		"every day at 9 in the shop, count":        {"0 9 * * *", "in the shop, count"},
		"CRON “0 9 * * 1” Say \"hi\"":              {"0 9 * * 1", `Say "hi"`},
		"cron 0 9 * * 1 Plan the week":             {"0 9 * * 1", "Plan the week"},
		"every day at 9":                           {"0 9 * * *", ""},
	} {
		if line, rest, err := schedule.Cut(text); [2]string{line, rest} != want || err != nil {
			t.Errorf("Cut(%q) = %q, %q, %v; want %q", text, line, rest, err, want)
		}
	}
}

func TestDescribe(t *testing.T) {
	for line, want := range map[string]string{
		"0 9 * * *":        "every day at 09:00",
		"5 16 * * mon-fri": "every weekday at 16:05",
		"0 0 * * 5-7":      "every Friday, Saturday and Sunday at 00:00",
		"30 17 * * 1":      "every Monday at 17:30",
		"0 9,17 * * *":     `cron "0 9,17 * * *"`,
		"0 9 1 * *":        `cron "0 9 1 * *"`,
		"broken":           `cron "broken"`,
	} {
		if got := schedule.Describe(line); got != want {
			t.Errorf("Describe(%q) = %q, want %q", line, got, want)
		}
	}
}

func moment(t *testing.T, s string) time.Time {
	t.Helper()
	at, err := time.Parse("2006-01-02 15:04 -0700", s)
	if err != nil {
		t.Fatal(err)
	}
	return at
}

func TestSkippedAndRepeatedTimesRunOnce(t *testing.T) {
	for _, c := range []struct {
		zone, line, after string
		want              []string
	}{
		{"America/New_York", "30 2 * * *", "2027-03-13 12:00 -0500", []string{"03-14 03:00 -0400", "03-15 02:30 -0400"}},
		{"America/New_York", "30 1 * * *", "2027-11-06 12:00 -0400", []string{"11-07 01:30 -0400", "11-08 01:30 -0500"}},
		{"America/New_York", "30 1 * * *", "2027-11-07 01:10 -0500", []string{"11-08 01:30 -0500"}},
		{"Europe/Berlin", "30 2 * * 0", "2027-03-27 12:00 +0100", []string{"03-28 03:00 +0200", "04-04 02:30 +0200"}},
		{"Europe/Berlin", "30 2 * * *", "2027-10-30 12:00 +0200", []string{"10-31 02:30 +0200", "11-01 02:30 +0100"}},
		{"Europe/Berlin", "0 * * * *", "2027-03-28 00:30 +0100", []string{"03-28 01:00 +0100", "03-28 03:00 +0200", "03-28 04:00 +0200"}},
		{"Australia/Lord_Howe", "15 2 * * *", "2027-10-02 12:00 +1030", []string{"10-03 02:30 +1100", "10-04 02:15 +1100"}},
		{"Australia/Lord_Howe", "45 1 * * *", "2027-04-03 12:00 +1100", []string{"04-04 01:45 +1100", "04-05 01:45 +1030"}},
		{"America/Santiago", "0 0 * * *", "2024-09-07 12:00 -0400", []string{"09-08 01:00 -0300", "09-09 00:00 -0300"}},
		{"Asia/Kathmandu", "0 9 * * 1-5", "2027-01-01 09:00 +0545", []string{"01-04 09:00 +0545"}},
		{"", "0 9 * * *", "2027-01-01 09:30 +0100", []string{"01-01 09:00 +0000"}},
	} {
		runs, err := schedule.Upcoming(c.line, c.zone, moment(t, c.after), len(c.want))
		var got []string
		for _, run := range runs {
			got = append(got, run.Format("01-02 15:04 -0700"))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%q in %s after %s = %q, %v; want %q", c.line, c.zone, c.after, got, err, c.want)
		}
	}
}

func TestDailyRunsOnceOnEachDayOfAYear(t *testing.T) {
	for _, zone := range []string{"America/New_York", "Europe/London", "America/Havana", "Pacific/Chatham", "Africa/Cairo"} {
		location, err := time.LoadLocation(zone)
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range []string{"0 0 * * *", "30 1 * * *", "0 2 * * *", "50 2 * * *", "30 23 * * *"} {
			runs, err := schedule.Upcoming(line, zone, time.Date(2027, 12, 31, 23, 59, 0, 0, location), 366)
			if err != nil {
				t.Fatal(err)
			}
			for i, run := range runs {
				if run.YearDay() != i+1 {
					t.Fatalf("%q in %s: run %d is at %v", line, zone, i+1, run)
				}
			}
		}
	}
}

func TestPerMonth(t *testing.T) {
	from := moment(t, "2027-03-01 00:00 +0100")
	for line, want := range map[string]int{"0 9 * * *": 30, "0 9 * * 1-5": 22, "0 9 * * 1": 5, "0 9 1 1 *": 0, "0 * * * *": 719, "x": 0} {
		if got := schedule.PerMonth(line, "Europe/Paris", from); got != want {
			t.Errorf("PerMonth(%q) = %d, want %d", line, got, want)
		}
	}
}

func TestNextRefusesAnUnknownZone(t *testing.T) {
	if _, err := schedule.Next("0 9 * * *", "Mars/Olympus", time.Time{}); err == nil || !strings.Contains(err.Error(), "Mars/Olympus") {
		t.Errorf("got %v, want an error that names the zone", err)
	}
}

func FuzzParse(f *testing.F) {
	for when := range typedSchedules() {
		f.Add(when)
	}
	from := time.Date(2027, 3, 13, 0, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, text string) {
		if _, rest, err := schedule.Cut(text); err == nil && !strings.Contains(text, rest) {
			t.Fatalf("the rest %q was not typed", rest)
		}
		line, err := schedule.Parse(text)
		if err != nil || len(line) > 190 {
			return
		}
		again, err := schedule.Parse(schedule.Describe(line))
		if err != nil {
			t.Fatalf("%q is not read back: %v", schedule.Describe(line), err)
		}
		want, err := schedule.Upcoming(line, "America/New_York", from, 8)
		got, _ := schedule.Upcoming(again, "America/New_York", from, 8)
		if err != nil || !slices.EqualFunc(got, want, time.Time.Equal) {
			t.Fatalf("%q runs at %v (%v), but %q at %v", line, want, err, again, got)
		}
	})
}
