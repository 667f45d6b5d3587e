package office_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"deskforce/office"
	"deskforce/office/ledger"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
)

// priceOf is what the rig's provider charges.
func priceOf(u work.Usage) work.Money { return work.Money(u.Prompt()*2_000 + u.Output*10_000) }

func neverDone(c mt.Call) mt.Reply {
	if c.Round != "work" {
		return mt.Standard(c)
	}
	return mt.Use(mt.Write(fmt.Sprint(c.Employee, c.Turn), "part")).With(mt.Greedy)
}

func TestOutOfMoneyLosesNothingAndAddBudgetCarriesOn(t *testing.T) {
	g := newRig(t, neverDone)
	id := g.order(office.Order{Message: saying("Write"), To: "Sam", PlanFirst: new(false), Budget: 45 * work.Cent})
	g.waiting(id, work.WaitBudget)
	calls := g.models.Calls()
	if last := calls[len(calls)-1].MaxOutput; calls[0].MaxOutput != ledger.FullOutput || last >= ledger.FullOutput || last < ledger.LeastOutput {
		t.Errorf("output limits from %d to %d", calls[0].MaxOutput, last)
	}
	g.models.SetScript(func(mt.Call) mt.Reply { return finishing() })
	g.ok(g.AddBudget(ada, id, work.Dollar))
	if report := g.report(id); report.FileCount != len(calls) {
		t.Errorf("%d files from %d replies", report.FileCount, len(calls))
	}
}

func TestTheReviewIsKeptBackAndAFollowUpSkipped(t *testing.T) {
	g := newRig(t, turns{"plan": planOf(mt.NewStep("Sam", "Mark up")), "Sam": {finishing(mt.Write("a.txt", "a")).With(mt.Greedy)}}.script)
	id := g.order(office.Order{Message: saying("Build"), Budget: 25 * work.Cent})
	g.ok(g.Approve(ada, id, g.waiting(id, work.WaitPlan).Number))
	g.has(strings.Join(g.report(id).Gaps, ""), "Follow-up", "budget")
	if len(g.models.Made("Maya", "follow-up")) != 0 || len(g.models.Made("Maya", "review")) != 1 {
		t.Errorf("calls: %v", g.models.Calls())
	}
}

func TestTheCapWarnsPausesAndLiftsWithTheMonth(t *testing.T) {
	g := newRig(t, neverDone, fixedClock)
	g.alter(func(c *work.Company) { c.Settings.MonthlyCap = 60 * work.Cent })
	id := g.direct("Sam", "Write")
	g.waiting(id, work.WaitCap)
	var told []string
	for _, n := range g.notices(0) {
		if n.Admins && strings.Contains(n.Text.Text, "cap") {
			told = append(told, n.Text.Text)
		}
	}
	if len(told) != 2 || !strings.Contains(told[0], "80%") || !strings.Contains(told[1], "paused") {
		t.Errorf("admins were told %q", told)
	}
	g.halt()
	g.models.SetScript(func(mt.Call) mt.Reply { return finishing() })
	g.config.Now = func() time.Time { return time.Date(2027, 4, 1, 0, 0, 1, 0, time.UTC) }
	g.start()
	g.until(id, "the report", func(r *work.Request) bool { return r.Stage == work.Reported })
}

func TestNoCallStartsWhileTheOfficeIsPaused(t *testing.T) {
	g := newRig(t, nil)
	g.alter(func(c *work.Company) { c.Settings.Paused = true })
	id := g.direct("Cora", "Write")
	if r := g.idle(id); r.Status(r.Root()) != work.StatusPaused || len(g.models.Calls()) != 0 {
		t.Fatalf("%s after %d calls", r.Status(r.Root()), len(g.models.Calls()))
	}
	g.alter(func(c *work.Company) { c.Settings.Paused = false })
	g.report(id)
}

func TestEstimatesLearnFromFinishedWork(t *testing.T) {
	g := newRig(t, nil)
	var misses []work.Money
	for range 6 {
		report := g.report(g.planned("Build"))
		misses = append(misses, max(report.Estimate-report.Spent, report.Spent-report.Estimate))
	}
	if misses[5]*3 > misses[0] {
		t.Errorf("estimates were off by %v", misses)
	}
}

func TestAnUnknownPriceIsAssumedAndShown(t *testing.T) {
	g := newRig(t, nil, func(c *office.Config) { c.DefaultModel = "custom/unheard-of" })
	if report := g.report(g.direct("Cora", "Write")); fmt.Sprint(report.Assumed) != "[custom/unheard-of]" || report.Spent <= priceOf(report.Usage) {
		t.Errorf("spent %s, assumed %v", report.Spent, report.Assumed)
	}
}

func TestARateLimitIsWaitedOutWithoutBlockingOthers(t *testing.T) {
	g := newRig(t, turns{"Sam": {mt.RateLimit(10 * time.Minute)}}.script, func(c *office.Config) { c.MaxCalls = 1 })
	id := g.direct("Sam", "Write")
	r := g.until(id, "the board to say so", func(r *work.Request) bool { return r.Status(r.Root()) == work.StatusRetrying })
	g.crash() // which must not cut the wait short
	g.report(g.direct("Cora", "Write"))
	if time.Until(r.Round(1).RetryAt) < 9*time.Minute || len(g.models.Made("Sam", "")) != 1 {
		t.Errorf("%d calls; the next is at %s", len(g.models.Made("Sam", "")), r.Round(1).RetryAt)
	}
}

func TestACallIsSettledAtThePriceThatItReserved(t *testing.T) {
	gate := make(chan struct{})
	g := newRig(t, turns{"Sam": {finishing().After(gate)}}.script)
	id := g.direct("Sam", "Write")
	g.called("Sam", "work", 1)
	_, err := g.SetPrice(ada, scripted, work.Price{Input: 5_000 * work.Dollar})
	g.ok(err)
	close(gate)
	if report := g.report(id); report.Spent != priceOf(report.Usage) {
		t.Errorf("spent %s", report.Spent)
	}
}
