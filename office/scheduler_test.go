package office_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"deskforce/office"
	"deskforce/office/agent"
	"deskforce/office/backoff"
	"deskforce/office/check"
	"deskforce/office/model"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/project"
	"deskforce/office/work"
	"deskforce/storage"
)

// A clockwork is a rig on the fake clock of synctest, where no socket may be
// used: it is its own model and its own workspace.
type clockwork struct {
	*rig
	mu      sync.Mutex
	takes   time.Duration // of each model call
	calls   int
	lookUps int
	trouble func(room string) error // of each look-up of a room
}

var bea = office.Actor{Person: work.Person{ID: "UBEA", Name: "Bea", Zone: "America/New_York"}}

func (c *clockwork) Resolve(name string) (string, error) { return name, nil }

func (c *clockwork) Call(ctx context.Context, _ model.Request) (model.Reply, error) {
	c.mu.Lock()
	c.calls++
	takes, news := c.takes, "News "+strconv.Itoa(c.calls)
	c.mu.Unlock()
	if err := backoff.Sleep(ctx, takes); err != nil {
		return model.Reply{}, &model.Error{Kind: model.Interrupted}
	}
	calls := []model.ToolCall{mt.Write("today.md", news), mt.Finish("Done.")}
	calls[0].ID, calls[1].ID = "a", "b"
	return model.Reply{Message: model.Message{Role: model.Assistant, Calls: calls}, Usage: work.Usage{Input: 5_000, Output: 1_000}}, nil
}

func (c *clockwork) ReadChannel(context.Context, work.Reading) (work.Transcript, error) {
	return work.Transcript{}, errors.New("no channel can be read here")
}

func (c *clockwork) Person(context.Context, string) (work.Person, error) { return bea.Person, nil }

func (c *clockwork) Room(_ context.Context, id string) (work.Room, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lookUps++
	if c.trouble != nil {
		return work.Room{ID: id}, c.trouble(id)
	}
	return work.Room{ID: id}, nil
}

func (c *clockwork) DM(_ context.Context, person string) (work.Room, error) {
	return work.Room{ID: "D" + person, Private: true}, nil
}

func (c *clockwork) RoomsOf(context.Context, work.Person) ([]string, error) { return nil, nil }

func (c *clockwork) NoLongerPublic(context.Context, []string) (private, unseen []string, err error) {
	return nil, nil, nil
}

func (c *clockwork) set(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

// onFakeClock runs a test in an office where Bea is a client, from a time in New York.
func onFakeClock(t *testing.T, from string, test func(*clockwork)) {
	synctest.Test(t, func(t *testing.T) {
		c := &clockwork{rig: &rig{t: t, dir: t.TempDir()}}
		c.config = office.Config{Workspace: c, Config: agent.Config{
			Models: c, DefaultModel: scripted, Checker: check.New(check.Config{Cache: filepath.Join(c.dir, "cache")}),
			Projects: project.NewStore(filepath.Join(c.dir, "projects"), os.Getenv),
		}}
		c.runUntil(from)
		c.start()
		defer func() { c.halt() }()
		_, err := c.SetPrice(ada, scripted, work.Price{Input: 2 * work.Dollar, Output: 10 * work.Dollar})
		c.ok(errors.Join(err, c.Admit(ada, true, []work.Person{bea.Person}), c.Configure(ada, func(s *work.Settings) { s.Checks = false })))
		test(c)
	})
}

const wallClock = "2006-01-02 15:04"

func (c *clockwork) newYork() *time.Location {
	zone, err := time.LoadLocation(bea.Zone)
	c.ok(err)
	return zone
}

func (c *clockwork) runUntil(when string) {
	at, err := time.ParseInLocation(wallClock, when, c.newYork())
	c.ok(err)
	time.Sleep(time.Until(at))
	synctest.Wait()
}

func (c *clockwork) schedule(line string, room work.Room) *work.Template {
	c.t.Helper()
	t, err := c.SaveTemplate(bea, office.Recipe{Order: office.Order{Message: saying("Report the news"), Room: room}, When: line})
	c.ok(err)
	return t
}

func (c *clockwork) runs() (runs []*work.Request) {
	for id := work.RequestID(1); ; id++ {
		r, err := c.db.Request(id)
		if errors.Is(err, storage.ErrNotFound) {
			return runs
		}
		c.ok(err)
		runs = append(runs, r)
	}
}

// ran checks when each run began, on the clocks of New York.
func (c *clockwork) ran(want ...string) {
	c.t.Helper()
	var got []string
	for _, r := range c.runs() {
		at := r.Created.In(c.newYork()).Format("Jan 2 15:04 MST")
		if r.Late {
			at += " late"
		}
		got = append(got, at)
	}
	if !slices.Equal(got, want) {
		c.t.Errorf("ran at %q, want %q", got, want)
	}
}

// told returns the sentences that were sent to rooms, or to the admins.
func (c *clockwork) told(admins bool) (text string) {
	for _, n := range c.notices(0) {
		if n.Text != nil && n.Admins == admins {
			text += n.Text.Text + "\n"
		}
	}
	return text
}

func TestScheduledRunsShareAProjectAndNothingPolls(t *testing.T) {
	onFakeClock(t, "2027-02-05 08:00", func(c *clockwork) {
		template := c.schedule("0 9 * * 1-5", general)
		c.runUntil("2027-02-09 12:00")
		c.ran("Feb 5 09:00 EST", "Feb 8 09:00 EST", "Feb 9 09:00 EST")
		for _, r := range c.runs() {
			if r.Stage != work.Reported || r.Project != "report-the-news" || !r.Scheduled || r.Plan != nil || r.Client != bea.ID {
				t.Errorf("run %d is %+v", r.ID, r)
			}
		}
		if c.lookUps != 3 || c.calls != 3 {
			t.Errorf("%d look-ups and %d model calls for three runs", c.lookUps, c.calls)
		}
		f, err := c.Forecast(template)
		if err != nil || f.Samples != 3 || f.PerRun != 2*work.Cent || f.Monthly() != 44*work.Cent || f.Runs[0].Format(wallClock) != "2027-02-10 09:00" {
			t.Errorf("forecast %+v, %v", f, err)
		}
	})
}

func TestATimeThatDaylightSavingSkipsOrRepeatsRunsOnce(t *testing.T) {
	onFakeClock(t, "2027-03-13 00:00", func(c *clockwork) {
		c.schedule("30 2 * * *", general)
		c.runUntil("2027-03-15 12:00")
		c.ran("Mar 13 02:30 EST", "Mar 14 03:00 EDT", "Mar 15 02:30 EDT")
	})
	onFakeClock(t, "2027-11-06 00:00", func(c *clockwork) {
		c.schedule("30 1 * * *", general)
		c.runUntil("2027-11-08 12:00")
		c.ran("Nov 6 01:30 EDT", "Nov 7 01:30 EDT", "Nov 8 01:30 EST")
	})
}

func TestRunsMissedWhileDownOrPausedRunOnceAndLate(t *testing.T) {
	onFakeClock(t, "2027-02-01 08:00", func(c *clockwork) {
		id := c.schedule("0 9 * * *", general).ID
		c.halt()
		c.runUntil("2027-02-04 15:00")
		c.start()
		c.runUntil("2027-02-05 12:00")
		c.ok(c.Configure(ada, func(s *work.Settings) { s.Paused = true }))
		c.runUntil("2027-02-08 17:00")
		c.refusedAt(onlyError(c.TrialRun(bea, id)), "", "paused")
		c.ok(c.Configure(ada, func(s *work.Settings) { s.Paused = false }))
		c.runUntil("2027-02-09 12:00")
		c.ran("Feb 4 15:00 EST late", "Feb 5 09:00 EST", "Feb 8 17:00 EST late", "Feb 9 09:00 EST")
	})
}

func TestACrashAtTheMomentOfFiringNeitherLosesNorDoublesTheRun(t *testing.T) {
	onFakeClock(t, "2027-02-01 08:00", func(c *clockwork) {
		c.schedule("0 9 * * *", general)
		c.set(func() { c.trouble = func(string) error { return c.db.Close() } }) // just before the step
		c.runUntil("2027-02-01 09:00")
		c.stop()
		c.set(func() { c.trouble, c.takes = nil, time.Minute })
		c.start()
		synctest.Wait()
		c.crash() // just after it
		c.runUntil("2027-02-01 12:00")
		c.ran("Feb 1 09:00 EST")
		c.report(1)
	})
}

func TestARunIsSkippedWhileItsPredecessorWorks(t *testing.T) {
	onFakeClock(t, "2027-02-01 08:30", func(c *clockwork) {
		c.set(func() { c.takes = 90 * time.Second })
		c.schedule("0-2 9 * * *", general)
		c.runUntil("2027-02-01 12:00")
		c.ran("Feb 1 09:00 EST", "Feb 1 09:02 EST")
		if got := c.told(false); got != "This run of “Report the news” was skipped. The run before it is still working.\n" {
			t.Errorf("the channel was told %q", got)
		}
	})
}

func TestAPredecessorThatOnlyWaitsIsWrappedUp(t *testing.T) {
	onFakeClock(t, "2027-02-01 08:00", func(c *clockwork) {
		c.schedule("0 9 * * *", general)
		c.ok(c.Configure(ada, func(s *work.Settings) { s.Budget = work.Cent }))
		c.runUntil("2027-02-01 12:00")
		c.waiting(1, work.WaitBudget)
		c.ok(c.Configure(ada, func(s *work.Settings) { s.Budget = work.Dollar }))
		c.runUntil("2027-02-02 12:00")
		if first, second := c.report(1), c.report(2); !first.Wrapped || second.Wrapped || second.Content != "News 1" {
			t.Errorf("reports %+v and %+v", first, second)
		}
	})
}

func TestTheCapSkipsRunsUntilTheMonthTurns(t *testing.T) {
	onFakeClock(t, "2027-02-27 08:00", func(c *clockwork) {
		c.schedule("0 9 * * *", general)
		c.ok(c.db.Write(func(tx *storage.Tx) error {
			return tx.AddTotals("2027-02", work.Total{Dimension: work.ByOffice, Cost: 9_999 * work.Cent})
		}))
		c.runUntil("2027-03-01 12:00")
		c.ran("Mar 1 09:00 EST")
		c.has(c.told(false), "skipped. The office is at its monthly cap: $99.99 of $100.00")
	})
}

func TestAPassingFaultDelaysOneScheduleAndSuspendsNone(t *testing.T) {
	onFakeClock(t, "2027-02-01 08:00", func(c *clockwork) {
		c.schedule("0 9 * * *", general)
		c.schedule("5 9 * * *", work.Room{ID: "COTHER"})
		c.set(func() {
			c.trouble = func(room string) error {
				if room == general.ID && time.Now().In(c.newYork()).Minute() < 20 {
					return errors.New("service unavailable")
				}
				return nil
			}
		})
		c.runUntil("2027-02-01 12:00")
		c.ran("Feb 1 09:05 EST", "Feb 1 09:20 EST late")
		c.lacks(c.told(true), "suspended")
	})
}

func TestASuspendedScheduleTellsTheAdminsOnceAndCanBeTakenOver(t *testing.T) {
	for why, cause := range map[string]func(*clockwork){
		"its channel is gone":               func(c *clockwork) { c.set(func() { c.trouble = func(string) error { return work.ErrGone } }) },
		"its creator is no longer a client": func(c *clockwork) { c.ok(c.Admit(ada, false, []work.Person{bea.Person})) },
	} {
		onFakeClock(t, "2027-02-01 08:00", func(c *clockwork) {
			id := c.schedule("0 9 * * *", general).ID
			cause(c)
			c.runUntil("2027-02-04 12:00")
			c.ran()
			c.has(c.told(true), "“Report the news” is suspended: "+why)
			if len(c.notices(0)) != 1 {
				t.Errorf("notices: %+v", c.notices(0))
			}
			resumed, err := c.SaveTemplate(ada, office.Recipe{Order: office.Order{Message: saying("Report"), Room: general, Template: id}, When: "0 9 * * *"})
			if err != nil || !resumed.Schedule.Live() || resumed.Creator != ada.ID || !resumed.Schedule.Next.After(time.Now()) {
				t.Errorf("resumed as %+v, %v", resumed, err)
			}
		})
	}
}

func TestAScheduledDigestCoversTheTimeSinceTheLast(t *testing.T) {
	onFakeClock(t, "2027-02-01 08:00", func(c *clockwork) {
		c.schedule("0 9 * * *", general)
		_, err := c.ScheduleDigest(bea, general, "0 17 * * 1,4")
		c.ok(err)
		c.runUntil("2027-02-04 18:00")
		_, err = c.ScheduleDigest(bea, general, "")
		c.ok(err)
		c.runUntil("2027-02-09 18:00")
		notices := c.notices(0)
		if len(notices) != 2 {
			t.Fatalf("notices: %+v", notices)
		}
		if d := notices[1].Digest; d.Delivered.Count != 3 || d.Spent != 6*work.Cent || d.Month != 8*work.Cent || d.Running.Count != 0 {
			t.Errorf("Thursday's digest is %+v", d)
		}
	})
}

func TestAOneOffRunsOnceAndAnEndDateEndsASchedule(t *testing.T) {
	onFakeClock(t, "2027-02-01 08:00", func(c *clockwork) {
		once := c.schedule("on Tuesday at 3pm London time", general)
		c.schedule("every day at 9am until Wednesday", general)
		c.runUntil("2027-02-20 12:00")
		c.ran("Feb 1 09:00 EST", "Feb 2 09:00 EST", "Feb 2 10:00 EST", "Feb 3 09:00 EST")
		if kept, err := c.Template(bea, office.Use, once.ID); err != nil || kept.Schedule.Line != "" {
			t.Errorf("the template is %+v, %v", kept, err)
		}
	})
}

func TestAPlainReminderCallsNoModelAndComesThroughAPause(t *testing.T) {
	onFakeClock(t, "2027-02-01 08:00", func(c *clockwork) {
		saved, err := c.SaveTemplate(bea, office.Recipe{Order: office.Order{Message: saying("Remind me to call the bank"), Room: general}, When: "in 2 hours"})
		c.ok(errors.Join(err, c.Configure(ada, func(s *work.Settings) { s.Paused = true })))
		c.runUntil("2027-02-03 12:00")
		notices := slices.DeleteFunc(c.notices(0), func(n work.Notice) bool { return n.Reminder == nil })
		if len(notices) != 1 || notices[0].Reminder.Text != "call the bank" || !slices.Equal(notices[0].Reminder.People, []string{bea.ID}) || c.calls != 0 {
			t.Errorf("%d calls, and the reminders %+v", c.calls, notices)
		}
		c.refusedAt(onlyError(c.Template(bea, office.Use, saved.ID)), "", "deleted")
	})
}
