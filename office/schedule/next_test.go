package schedule_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"deskforce/office/schedule"
)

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
