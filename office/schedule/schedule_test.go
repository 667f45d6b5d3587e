package schedule_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"deskforce/office/schedule"
)

const home = "America/New_York"

// wednesday is when the schedules are typed: 6 January 2027, at 10:17:20 at home.
var wednesday = time.Date(2027, 1, 6, 15, 17, 20, 0, time.UTC)

// typedSchedules has the line that is stored for each.
func typedSchedules() map[string]string {
	return map[string]string{
		"every day at 9am":                         "every day at 09:00",
		"\ufeffEvery Day At 9 A.M.\r\n":            "every day at 09:00",
		"weekdays 09:00":                           "every weekday at 09:00",
		"every weekday at 9":                       "every weekday at 09:00",
		"Mon–Fri at 4:05\u202fPM":                  "every weekday at 16:05",
		"from Monday to Friday at 04:00":           "every weekday at 04:00",
		"Mondays at 17h30":                         "every Monday at 17:30",
		"mon and thu at 16.05":                     "every Monday and Thursday at 16:05",
		"tues, weds, and thurs, at 17h":            "every Tuesday, Wednesday and Thursday at 17:00",
		"fri to mon at 8 o’clock":                  "every Monday, Friday, Saturday and Sunday at 08:00",
		"daily at 12 noon":                         "every day at 12:00",
		"weekends at midnight":                     "every Saturday and Sunday at 00:00",
		"every day at 12am":                        "every day at 00:00",
		"weekly on Sunday at 8":                    "every Sunday at 08:00",
		"on Tuesday at 3pm every week":             "every Tuesday at 15:00",
		"every evening at 6":                       "every day at 18:00",
		"every night at 2":                         "every day at 02:00",
		"every evening at 10:30":                   "every day at 22:30",
		"every friday at 11 at night":              "every Friday at 23:00",
		"at 9:15 on Fridays":                       "every Friday at 09:15",
		"9am every day":                            "every day at 09:00",
		"every saturday morning at 6:30":           "every Saturday at 06:30",
		" */15  9-17 * * MON-FRI ":                 "*/15 9-17 * * mon-fri",
		"cron “0 9 1 * *”":                         "0 9 1 * *",
		`"0 9 * * 7"`:                              "0 9 * * 7",
		`cron "0 9 1 * *" UTC until 5 March`:       `cron "0 9 1 * *" until Fri 5 Mar 2027 (UTC)`,
		"every day at 9am except weekends":         "every weekday at 09:00",
		"daily (except Sat and Sun) at 9am":        "every weekday at 09:00",
		"every day at 9am, weekdays only":          "every weekday at 09:00",
		"weekdays at 9am but not on Fridays":       "every Monday, Tuesday, Wednesday and Thursday at 09:00",
		"every day at 9am, 1pm and 5pm":            "every day at 09:00, 13:00 and 17:00",
		"every day at 9:30am and again at 5pm":     "every day at 09:30 and 17:00",
		"twice a day at 9 and 17":                  "every day at 09:00 and 17:00",
		"every day at 9am PST":                     "every day at 09:00 (America/Los_Angeles)",
		"every day at 9am london time":             "every day at 09:00 (Europe/London)",
		"at 9am New York time every day":           "every day at 09:00 (America/New_York)",
		"every day at 9am europe/berlin":           "every day at 09:00 (Europe/Berlin)",
		"every day at 9am (Pacific Standard Time)": "every day at 09:00 (America/Los_Angeles)",
		"every day at 9am UTC+2":                   "every day at 09:00 (Etc/GMT-2)",
		"every day at 9am my time":                 "every day at 09:00",
		"tomorrow at 9am":                          "on Thu 7 Jan 2027 at 09:00",
		"tomorrow at 9am Tokyo time":               "on Fri 8 Jan 2027 at 09:00 (Asia/Tokyo)",
		"tonight at 8":                             "on Wed 6 Jan 2027 at 20:00",
		"tomorrow afternoon at 4":                  "on Thu 7 Jan 2027 at 16:00",
		"on Tuesday at 3pm":                        "on Tue 12 Jan 2027 at 15:00",
		"Wednesday at 3pm":                         "on Wed 6 Jan 2027 at 15:00",
		"on Wednesday at 9am":                      "on Wed 13 Jan 2027 at 09:00",
		"next Monday at 9am":                       "on Mon 11 Jan 2027 at 09:00",
		"at 3pm this Friday":                       "on Fri 8 Jan 2027 at 15:00",
		"on the 5th of March at noon":              "on Fri 5 Mar 2027 at 12:00",
		"Jan 2nd at 9am":                           "on Sun 2 Jan 2028 at 09:00",
		"Friday, March 5, 2027 at 9am":             "on Fri 5 Mar 2027 at 09:00",
		"2027-03-05 09:00":                         "on Fri 5 Mar 2027 at 09:00",
		"29 Feb 9am":                               "on Tue 29 Feb 2028 at 09:00",
		"in 20 minutes":                            "on Wed 6 Jan 2027 at 10:37",
		"in an hour and 30 minutes":                "on Wed 6 Jan 2027 at 11:47",
		"in 2 weeks at 9am":                        "on Wed 20 Jan 2027 at 09:00",
		"on the 1st of every month at 9am":         "every month on the 1st at 09:00",
		"monthly on the 1st and 15th at 9am":       "every month on the 1st and 15th at 09:00",
		"every month at 9am on the 31st":           "every month on the 31st at 09:00",
		"the last working day of the month at 5pm": "every month on the last weekday at 17:00",
		"every first Monday of the month at 9am":   "every month on the 1st Monday at 09:00",
		"at the end of every quarter at 5pm":       "every 3 months on the last day at 17:00 starting Wed 31 Mar 2027",
		"quarterly on the 1st at 9am":              "every 3 months on the 1st at 09:00 starting Thu 1 Apr 2027",
		"every year on 5 March at 9am":             "every year on 5 March at 09:00 starting Fri 5 Mar 2027",
		"every other Monday at 9am":                "every 2 weeks on Monday at 09:00 starting Mon 11 Jan 2027",
		"every 3 weeks on Fri at 4pm from 1 Feb":   "every 3 weeks on Friday at 16:00 starting Fri 5 Feb 2027",
		"every other day at 9":                     "every 2 days at 09:00 starting Thu 7 Jan 2027",
		"hourly":                                   "every hour",
		"every 30 minutes":                         "every 30 minutes",
		"every 2 hours from 9 to 5 on weekdays":    "every 2 hours from 09:00 to 17:00 on weekdays",
		"every 5 hours":                            "every 5 hours starting Wed 6 Jan 2027 at 10:17",
		"every 4 hours starting at 11am":           "every 4 hours starting Wed 6 Jan 2027 at 11:00",
		"every day at 9am until Friday":            "every day at 09:00 until Fri 8 Jan 2027",
		"Mondays at 9am through the end of March":  "every Monday at 09:00 until Wed 31 Mar 2027",
		"every day at 9am for 3 days":              "every day at 09:00 until Sat 9 Jan 2027",
		"every weekday at 9am starting 1 March":    "every weekday at 09:00 starting Mon 1 Mar 2027",
	}
}

func TestResolve(t *testing.T) {
	for when, want := range typedSchedules() {
		if got, _, err := schedule.Resolve(when, home, wednesday); got != want || err != nil {
			t.Errorf("Resolve(%q) = %q, %v; want %q", when, got, err, want)
		}
	}
}

func TestWhatIsWrongOrAmbiguousIsAskedAbout(t *testing.T) {
	for when, want := range map[string]string{
		"":                                 "which days",
		"at 9":                             "which days",
		"every month at 9":                 "which day of the month",
		"every 2 weeks at 9":               "which day of the week",
		"every day":                        "what time",
		"tomorrow morning":                 "what time",
		"every day at 9:5":                 "what time",
		"every day at 930":                 "what time",
		"every day at 25":                  "not a time",
		"every day at 9:60":                "not a time",
		"every day at 13am":                "not a time",
		"every day at 4":                   "4am or 4pm",
		"every day at 4:30":                "4:30am or 4:30pm",
		"every day at 9 and 11pm":          "9am or 9pm",
		"on the 15th at 9am":               "once or every month",
		"every second Tuesday at 9am":      "once or every month",
		"on Monday and Thursday at 9am":    "just this once",
		"next Friday at 9am":               "8 January or 15 January",
		"Monday 5 March at 9am":            "is a Friday",
		"3/4 at 9am":                       "which of the numbers",
		"30 February at 9am":               "no such date",
		"today at 9am":                     "has passed",
		"tomorrow at 9am until Friday":     "no end date",
		"daily at 9am until 5 Jan 2027":    "never",
		"every day at 9am IST":             "which time zone",
		"every day at 9am Narnia time":     "which time zone",
		"every day at 9am Europe/Narnia":   "which time zone",
		"every day at 9 or so":             "“or so”",
		"every day at 9am except holidays": "“except holidays”",
		"every day at 9am please":          "not part",
		"0 9 * *":                          "five fields",
		"0 0 9 * * *":                      "five fields",
		"cron \"TZ=UTC 9 * * *\"":          "five fields",
		"61 9 * * *":                       "not a cron line",
		"0 9 30 2 *":                       "never",
		", 9 * * *":                        "never",
		"cron":                             "missing",
		strings.Repeat("mon ", 199):        "too long",
	} {
		if line, _, err := schedule.Resolve(when, home, wednesday); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Resolve(%q) = %q, %v; want an error with %q", when, line, err, want)
		}
	}
}

func TestCutKeepsTheRequestAsTyped(t *testing.T) {
	for _, c := range [][3]string{
		{"every day at 4:05pm", " ", "Name the loaf"},
		{"every weekday at 9", ", ", "sum up\n  x"},
		{"every monday at 9", " ", "amaze me"},
		{"every monday at 9am", ", ", "5 “tips”"},
		{"every day at 9am", ": ", "Sunday roast ideas"},
		{"every day at 9", " — ", ".NET news"},
		{"every day at 9", " ", "--to Leo Report"},
		{"every day at 9", " ", "in the shop, count"},
		{"every day at 9", " ", "today's orders, as a list"},
		{"every day at 9am", " ", "morning briefing"},
		{"every day at 9am", " ", "The morning news"},
		{"every day at 9am", " ", "daily summary of #support"},
		{"every Monday at 9am", " ", "weekly update on last week"},
		{"every Friday at 4pm", " ", "summarise response time for the week"},
		{"every Friday at 4pm", " ", "Report time spent by each team"},
		{"every day at 9am", " ", "for each open ticket, draft a reply"},
		{"tomorrow at 9am", " ", "plan meals for 2 weeks"},
		{"tomorrow at 9am", " ", "draft the agenda for the call on Monday"},
		{"every day at 7am", " ", "Wake the team with a joke"},
		{"every day at 9am", " ", "save the 5 best reviews"},
		{"every day at 9am", " ", "without jargon, compare weekends with weekdays"},
		{"every day at 9am London time", " ", "list the orders"},
		{"CRON “0 9 * * 1”", " ", `Say "hi"`},
		{"cron 0 9 * * 1", " ", "Plan the week"},
		{"every day at 9", "", ""},
	} {
		if when, request, err := schedule.Cut("schedule " + c[0] + c[1] + c[2]); when != c[0] || request != c[2] || err != nil {
			t.Errorf("Cut(%q) = %q, %q, %v", c, when, request, err)
		}
	}
}

func TestWordsOfTimingNeverBecomeTheRequest(t *testing.T) {
	for _, text := range []string{
		"every day at 9am except bank holidays post the menu",
		"every day at 9am unless it rains post the menu",
		"every day at 9am in December post the menu",
		"every day at 9am until further notice post the menu",
		"every day at 9am until June post the menu",
		"every day at 9am 5 times post the menu",
		"every day at 9am Eastern post the menu",
		"every day at 9am in New York post the menu",
		"every day at 9am narnia time post the menu",
		"every day at 9, 10 post the menu",
		"every day at 9am-5pm post the menu",
		"every Monday at 9am and Friday at 5pm post the menu",
		"every Monday at 9am fortnightly post the menu",
		"on Tuesday at 3pm weekly post the menu",
		"every hour at 15 past post the menu",
		"every hour during office hours post the menu",
		"every day at 9am berlin post the menu",
		"every day at 9am without weekends post the menu",
		"every day at 9am no weekends post the menu",
		"every day at 9am as of next Monday post the menu",
		"every day at 9am over the next week post the menu",
		"every Monday at 9am plus Fridays post the menu",
		"every Monday at 9am, also on Fridays, post the menu",
		"every hour on the half hour post the menu",
		"every day at 9am post the menu on weekdays",
		"every day at 9am post the menu, weekdays only",
		"every day at 9am post the menu only on Mondays",
		"every day at 9am post the menu except on bank holidays",
		"every day at 9am post the menu except weekends",
		"every day at 9am post the menu until Friday.",
		"every day at 9am post the menu (London time)",
		"every day at 9am post the menu and again at 5pm",
		"tomorrow at 9am post the menu every week",
	} {
		if when, request, err := schedule.Cut(text); err == nil {
			t.Errorf("Cut(%q) = %q, %q", text, when, request)
		}
	}
}

func TestRuns(t *testing.T) {
	for when, want := range map[string]string{
		"on Tuesday at 3pm":                      "Jan 12 15:00",
		"every day at 9:30am and 5pm":            "Jan 6 17:00, Jan 7 09:30, Jan 7 17:00, Jan 8 09:30",
		"monthly on the 31st at 9am":             "Jan 31 09:00, Feb 28 09:00, Mar 31 09:00, Apr 30 09:00",
		"last Friday of every month at 9am":      "Jan 29 09:00, Feb 26 09:00, Mar 26 09:00, Apr 30 09:00",
		"first weekday of every month at 9am":    "Feb 1 09:00, Mar 1 09:00, Apr 1 09:00, May 3 09:00",
		"every 2 weeks on Mon and Thu at 9am":    "Jan 7 09:00, Jan 18 09:00, Jan 21 09:00, Feb 1 09:00",
		"every 6 hours":                          "Jan 6 12:00, Jan 6 18:00, Jan 7 00:00, Jan 7 06:00",
		"every 7 hours":                          "Jan 6 17:17, Jan 7 00:17, Jan 7 07:17, Jan 7 14:17",
		"every 36 hours":                         "Jan 7 22:17, Jan 9 10:17, Jan 10 22:17, Jan 12 10:17",
		"every 4 hours from 9am to 5pm on Fri":   "Jan 8 09:00, Jan 8 13:00, Jan 8 17:00, Jan 15 09:00",
		"every day at 9am until Friday":          "Jan 7 09:00, Jan 8 09:00",
		`cron "0 9 * * *" from 7 Feb till 8 Feb`: "Feb 7 09:00, Feb 8 09:00",
	} {
		line, zone, err := schedule.Resolve(when, home, wednesday)
		runs, _ := schedule.Upcoming(line, zone, wednesday, 4)
		var got []string
		for _, run := range runs {
			got = append(got, run.Format("Jan 2 15:04"))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%q runs at %q (%v), want %s", when, got, err, want)
		}
	}
}

func TestDescribe(t *testing.T) {
	for line, want := range map[string]string{
		"0 9 * * *":        "every day at 09:00",
		"5 16 * * mon-fri": "every weekday at 16:05",
		"0 0 * * 5-7":      "every Friday, Saturday and Sunday at 00:00",
		"0 9,17 * * *":     `cron "0 9,17 * * *"`,
		"0 9 1 * *":        `cron "0 9 1 * *"`,
	} {
		if got := schedule.Describe(line); got != want {
			t.Errorf("Describe(%q) = %q, want %q", line, got, want)
		}
	}
}

// A form shows a schedule as it is described, and saving that must change nothing.
func FuzzResolve(f *testing.F) {
	for when := range typedSchedules() {
		f.Add(when)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, request, err := schedule.Cut(text); err == nil && !strings.Contains(text, request) {
			t.Fatalf("the request %q was not typed", request)
		}
		line, zone, err := schedule.Resolve(text, home, wednesday)
		if err != nil || len(line) > 190 {
			return
		}
		again, _, err := schedule.Resolve(schedule.Describe(line), home, wednesday)
		if err != nil {
			t.Fatalf("%q is not read back: %v", schedule.Describe(line), err)
		}
		want, err := schedule.Upcoming(line, zone, wednesday, 8)
		got, _ := schedule.Upcoming(again, zone, wednesday, 8)
		if len(want) == 0 || !slices.EqualFunc(got, want, time.Time.Equal) {
			t.Fatalf("%q runs at %v (%v), but %q at %v", line, want, err, again, got)
		}
	})
}
