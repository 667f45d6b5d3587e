package office_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"deskforce/office"
	"deskforce/office/model"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
)

const growthSummary = "I wrote the part as it was briefed, with the names that we agreed, and checked it against the plan. Nothing is missing."

// manyTasks runs a request of so many steps, each of which hands 13 tasks on.
func manyTasks(t testing.TB, steps int) *work.Request {
	word := func(n int) string { return fmt.Sprintf("%x", n*2654435761) }
	g := newRig(t, func(c mt.Call) mt.Reply {
		switch {
		case c.Round == "plan":
			var all []mt.Step
			for n := range steps {
				all = append(all, mt.NewStep("Leo", "Lead "+word(n+1)))
			}
			return mt.Use(mt.Plan("bakery", all...))
		case c.Round == "work" && c.Employee == "Leo":
			var calls []model.ToolCall
			for n := range 13 {
				name := word(int(c.Task)*100 + n)
				calls = append(calls, mt.Delegate("Sam", "Write "+name, name+".css"))
			}
			return finishing(calls...)
		case c.Round == "work":
			_, name, _ := strings.Cut(c.Text(), "Your files: ")
			name, _, _ = strings.Cut(name, ".\n")
			return mt.Use(mt.Write(name, strings.Repeat(".part { margin: 0; }\n", 20)), mt.Finish(growthSummary))
		}
		return mt.Use(mt.Finish(growthSummary, mt.Item{Item: "All of it", OK: true}))
	})
	g.alter(func(c *work.Company) { c.Settings.Budget, c.Settings.MonthlyCap = 1000*work.Dollar, 1000*work.Dollar })
	id := g.planned("Build it all")
	for r := g.idle(id); r.Open(); r = g.idle(id) {
		for _, wait := range r.Waits() {
			g.ok(g.DecideHeld(ada, id, work.TaskID(wait.Number), true))
		}
	}
	return g.idle(id)
}

const wish = "give the second verse a warmer ending, and keep the rhyme as it was in the first; "

// manyChanges runs a request through so many rounds of changes.
func manyChanges(t testing.TB, rounds int, script mt.Script) (*rig, *work.Request) {
	g := newRig(t, script)
	g.alter(func(c *work.Company) { c.Settings.Budget = 100 * work.Dollar })
	id := g.direct("Cora", "Write a poem")
	for n := range rounds {
		g.idle(id)
		g.ok(g.RequestChanges(ada, id, 0, saying(fmt.Sprintf("Wish %d: %s", n, strings.Repeat(wish, 3)))))
	}
	return g, g.idle(id)
}

func rewriting(c mt.Call) mt.Reply {
	return mt.Use(mt.Write("poem.md", fmt.Sprintln("Version", c.Task)), mt.Finish(growthSummary))
}

func TestTokensGrowInLineWithTheWork(t *testing.T) {
	t.Parallel()
	_, few := manyChanges(t, 15, rewriting)
	_, many := manyChanges(t, 45, rewriting)
	for name, pair := range map[string][2]*work.Request{"changes": {few, many}, "tasks": {manyTasks(t, 2), manyTasks(t, 6)}} {
		each := func(r *work.Request) int { return r.Usage.Total() / len(r.Tasks) }
		if small, large := each(pair[0]), each(pair[1]); large > small*5/4 {
			t.Errorf("with three times the %s, each takes %d tokens instead of %d", name, large, small)
		}
	}
}

func TestWhatABriefingLeavesOutCanBeRecalled(t *testing.T) {
	t.Parallel()
	const rounds = 18
	g, _ := manyChanges(t, rounds, func(c mt.Call) mt.Reply {
		if c.Task == rounds+1 && c.Turn == 0 {
			return mt.Use(mt.Tool("recall", "words", "wish 0:"))
		}
		return rewriting(c)
	})
	calls := g.models.Made("Cora", "changes")
	g.lacks(calls[rounds-1].Text(), "Wish 0:")
	g.has(calls[rounds-1].Text(), "Wish 16:", "recall finds them")
	g.has(calls[rounds].News(), "Wish 0: give the second verse")
}

func TestALongThreadStillFitsAPrompt(t *testing.T) {
	t.Parallel()
	g := newRig(t, mt.Standard)
	id := g.order(office.Order{Message: saying("Build a site")})
	plan := g.waiting(id, work.WaitPlan)
	for n := range 30 {
		g.reply(id, saying(fmt.Sprintf("Note %d. %s", n, strings.Repeat("More bread. ", 3_000))))
	}
	g.ok(g.Approve(ada, id, plan.Number))
	g.report(id)
	g.has(g.called("Iris", "work", 1)[0].Text(), "Note 29.", "recall finds them")
}

// BenchmarkGrowth reports what a task takes in a small request and in one ten times as large.
// The simulated provider runs in the same process.
func BenchmarkGrowth(b *testing.B) {
	changes := func(t testing.TB, rounds int) *work.Request {
		_, r := manyChanges(t, rounds, rewriting)
		return r
	}
	for _, c := range []struct {
		name string
		run  func(testing.TB, int) *work.Request
		size int
	}{{"30 tasks", manyTasks, 2}, {"282 tasks", manyTasks, 20}, {"15 changes", changes, 15}, {"150 changes", changes, 150}} {
		b.Run(c.name, func(b *testing.B) {
			var r *work.Request
			began := cpuTime(b)
			for b.Loop() {
				r = c.run(b, c.size)
			}
			b.ReportMetric(float64(r.Usage.Total()), "tokens")
			b.ReportMetric(float64((cpuTime(b)-began).Milliseconds())/float64(b.N), "cpu-ms")
		})
	}
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
