package ledger

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"deskforce/office/model"
	"deskforce/office/work"
)

const cent = work.Cent

// At this price, a thousand tokens cost a cent.
func plainTariff() tariff {
	return tariff{spec: model.Spec{Input: 10 * work.Dollar, Output: 10 * work.Dollar, MaxOutput: 100_000}, input: 1_000}
}

func TestFit(t *testing.T) {
	type decision struct {
		output    int
		wait, cap bool
	}
	plenty, tight := purse{left: 100 * work.Dollar}, purse{left: 30 * cent, reserved: 25 * cent}
	for name, tc := range map[string]struct {
		need          Need
		budget, month purse
		want          decision
	}{
		"it fits":                          {Need{}, plenty, plenty, decision{output: 32_000}},
		"it takes no more than it can use": {Need{Output: 2_000}, plenty, plenty, decision{output: 2_000}},
		"it grows after a cut":             {Need{Cuts: 1}, plenty, plenty, decision{output: 64_000}},
		"but not past the model's limit":   {Need{Cuts: 9}, plenty, plenty, decision{output: 100_000}},
		"it leaves colleagues their share": {Need{}, purse{left: 60 * cent, others: 2}, plenty, decision{output: 19_000}},
		"its share is at least fair":       {Need{}, purse{left: 60 * cent, others: 20}, plenty, decision{output: FairOutput}},
		"it waits before it takes less":    {Need{}, tight, plenty, decision{wait: true}},
		"after a cut it waits for it all":  {Need{Cuts: 1}, purse{left: 80 * cent, reserved: 30 * cent}, plenty, decision{wait: true}},
		"alone, it shrinks":                {Need{}, purse{left: 7 * cent}, plenty, decision{output: 6_000}},
		"never below the least":            {Need{}, purse{left: 5 * cent}, plenty, decision{}},
		"it waits for the cap":             {Need{}, plenty, tight, decision{wait: true, cap: true}},
		"the cap shrinks it":               {Need{}, plenty, purse{left: 10 * cent}, decision{output: 9_000}},
		"the cap stops it":                 {Need{}, plenty, purse{left: cent}, decision{cap: true}},
		"no waiting on a spent budget":     {Need{}, purse{left: -cent}, tight, decision{}},
	} {
		g := fit(plainTariff(), tc.need, tc.budget, tc.month)
		if got := (decision{g.Output, g.Wait, g.Cap}); got != tc.want {
			t.Errorf("%s: %+v, want %+v", name, got, tc.want)
		}
	}
}

func TestAFreeModelRunsWithNoMoneyLeft(t *testing.T) {
	if got := fit(tariff{spec: model.Lookup("ollama/any"), input: 1_000}, Need{}, purse{left: -1}, purse{}); got.Output != FullOutput {
		t.Errorf("grant: %+v", got)
	}
}

func TestAGrantCoversAllThatItsCallCanCost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		amount := func(name string) work.Money {
			return work.Money(rapid.Int64Range(0, int64(3*work.Dollar)).Draw(t, name))
		}
		budget := purse{amount("budget"), amount("held") / 4, rapid.IntRange(0, 5).Draw(t, "others")}
		month := purse{left: amount("cap"), reserved: amount("all held") / 4}
		price := plainTariff()
		price.input, price.spec.UnboundedReasoning = rapid.IntRange(0, 50_000).Draw(t, "input"), rapid.Bool().Draw(t, "unbounded")
		g := fit(price, Need{Cuts: rapid.IntRange(0, 2).Draw(t, "cuts")}, budget, month)
		if g.Output == 0 {
			return
		}
		most := g.Output
		if g.TimeLimit > 0 {
			most = int(g.TimeLimit.Seconds() * float64(pace(price.spec)))
		} else if price.spec.UnboundedReasoning {
			most += price.spec.MaxOutput
		}
		if g.Output < LeastOutput {
			t.Errorf("the output limit is only %d", g.Output)
		}
		if price.worstOf(most) > g.worst {
			t.Errorf("%+v may write %d tokens", g, most)
		}
		if g.worst > min(budget.room(), month.room()) {
			t.Errorf("%+v does not fit", g)
		}
	})
}

func TestWhatAFailedCallCosts(t *testing.T) {
	began := time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)
	for name, tc := range map[string]struct {
		failure model.Error
		open    time.Duration
		tokens  int // at a cent a thousand
	}{
		"before any output":      {model.Error{Kind: model.Outage}, time.Hour, 0},
		"with a final count":     {model.Error{Usage: work.Usage{Input: 400, Output: 100}}, time.Hour, 500},
		"cut off at once":        {model.Error{CutOff: true}, 0, 1_000 + 300},
		"cut off later":          {model.Error{CutOff: true}, 9 * time.Second, 1_000 + 3_000},
		"with its prompt known":  {model.Error{CutOff: true, SoFar: work.Usage{Input: 400}}, 0, 400 + 300},
		"faster than expected":   {model.Error{CutOff: true, SoFar: work.Usage{Output: 5_000}}, 0, 1_000 + 5_000},
		"within its reservation": {model.Error{CutOff: true}, time.Hour, 1_000 + 32_000},
	} {
		plenty := purse{left: 100 * work.Dollar}
		g := fit(plainTariff(), Need{}, plenty, plenty)
		call := work.Call{Began: began, Reserved: g.worst}
		g.Failed(&call, &tc.failure, began.Add(tc.open))
		if want := cent * work.Money(tc.tokens) / 1_000; call.Cost != want {
			t.Errorf("%s: it costs %d, want %d", name, call.Cost, want)
		}
		if call.Estimated != tc.failure.CutOff {
			t.Errorf("%s: estimated is %t", name, call.Estimated)
		}
	}
}
