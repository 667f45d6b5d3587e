package ledger

import (
	"testing"

	"pgregory.net/rapid"

	"deskforce/office/model"
	"deskforce/office/work"
)

// At this price, 1,000 tokens in and the full output cost at most 17.4 cents.
func plainSpec() model.Spec {
	return model.Spec{Input: 10 * work.Dollar, Output: 10 * work.Dollar, MaxOutput: 64_000}
}

func TestFit(t *testing.T) {
	const cent = work.Cent
	plenty := purse{left: 100 * work.Dollar}
	for name, tc := range map[string]struct {
		budget, month purse
		want          Grant
	}{
		"it fits":                      {plenty, plenty, Grant{Output: FullOutput}},
		"it waits before it shrinks":   {purse{30 * cent, 18 * cent}, plenty, Grant{Wait: true}},
		"alone, it shrinks":            {purse{left: 10 * cent}, plenty, Grant{Output: 9_000}},
		"never below the least":        {purse{left: 5 * cent}, plenty, Grant{}},
		"it waits for the cap":         {plenty, purse{30 * cent, 18 * cent}, Grant{Wait: true, Cap: true}},
		"the cap shrinks it":           {plenty, purse{left: 10 * cent}, Grant{Output: 9_000}},
		"the cap stops it":             {plenty, purse{left: cent}, Grant{Cap: true}},
		"no waiting on a spent budget": {purse{left: -cent}, purse{30 * cent, 18 * cent}, Grant{}},
	} {
		if got := fit(plainSpec(), 1_000, tc.budget, tc.month); got != tc.want {
			t.Errorf("%s: %+v, want %+v", name, got, tc.want)
		}
	}
}

func TestAFreeModelRunsWithNoMoneyLeft(t *testing.T) {
	if got := fit(model.Lookup("ollama/any"), 1_000, purse{left: -1}, purse{}); got.Output == 0 {
		t.Errorf("grant: %+v", got)
	}
}

func TestAGrantAlwaysFitsBothLimits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		amount := func(name string) work.Money { return work.Money(rapid.Int64Range(0, int64(work.Dollar)).Draw(t, name)) }
		budget, month := purse{amount("budget"), amount("held") / 4}, purse{amount("cap"), amount("all held") / 4}
		spec, input := plainSpec(), rapid.IntRange(0, 50_000).Draw(t, "input")
		g := fit(spec, input, budget, month)
		worst := spec.Worst(input, g.Output)
		if g.Output > 0 && (g.Output < LeastOutput || worst+budget.reserved > budget.left || worst+month.reserved > month.left) {
			t.Fatalf("%+v costs up to %d", g, worst)
		}
	})
}
