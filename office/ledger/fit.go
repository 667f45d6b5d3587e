package ledger

import (
	"sort"
	"time"

	"deskforce/office/model"
	"deskforce/office/work"
)

// A call's output limit, in tokens, reasoning included.
const (
	FullOutput  = model.DefaultMaxOutput // where the money allows; it doubles after each reply that it cut
	FairOutput  = 8_192                  // for less than this, a call would rather wait for others to settle
	LeastOutput = 4_096
)

// leastReasoning is reserved, at the least, for reasoning that the output limit does not bound.
const leastReasoning = 32_000

// A Need is what a call that is about to be made asks for.
type Need struct {
	Input  int // a bound on its tokens
	Output int // the most that it has a use for; 0 means [FullOutput]
	Cuts   int // how many replies of its conversation ran into their limit
}

// A Grant is the ledger's answer to a [Need].
type Grant struct {
	Output    int           // the call's output limit; 0 if it may not be made now
	TimeLimit time.Duration // if set, its reasoning could outrun the reservation after this long
	Cap       bool          // what stands in its way is the monthly cap, not the budget
	Wait      bool          // calls in flight may leave room for it when they settle

	worst work.Money
	tariff
}

// A tariff is what a call is reserved at, and so settled at.
type tariff struct {
	spec  model.Spec
	fee   work.Money // of a search
	input int        // a bound on its tokens
}

func (t tariff) worstOf(output int) work.Money { return t.fee + t.spec.Worst(t.input, output) }

// affords returns the most output, up to a limit, that so much money pays for.
func (t tariff) affords(room work.Money, limit int) int {
	return sort.Search(limit+1, func(n int) bool { return t.worstOf(n) > room }) - 1
}

// pace is the most tokens that a model is taken to write in a second. Dear
// models are large, and write at a third of this or less.
func pace(spec model.Spec) int {
	if spec.Output >= 5*work.Dollar {
		return 300
	}
	return 1_000
}

// A purse is the room that one limit leaves.
type purse struct {
	left     work.Money // after what is spent
	reserved work.Money // of that, by calls in flight
	others   int        // rounds that are about to draw on it too
}

func (p purse) room() work.Money { return max(p.left-p.reserved, 0) }

// fit decides a call under both limits. It takes no more than its share of the
// budget, so that colleagues can work beside it. If even a fair output does not
// fit, it waits for others to settle, and only then makes do with less.
func fit(t tariff, need Need, budget, month purse) Grant {
	full := FullOutput
	if need.Output > 0 {
		full = need.Output
	}
	full = min(full<<min(need.Cuts, 4), t.spec.MaxOutput)
	fair, least := min(FairOutput, full), min(LeastOutput, full)
	if need.Cuts > 0 {
		fair = full
	}
	reasoning, mostReasoning := 0, 0 // besides the output
	if t.spec.UnboundedReasoning {
		reasoning, mostReasoning = min(leastReasoning, t.spec.MaxOutput), t.spec.MaxOutput
	}
	fairCost, leastCost := t.worstOf(fair+reasoning), t.worstOf(least+reasoning)
	switch {
	case fairCost > budget.room() && budget.reserved > 0:
		return Grant{Wait: true}
	case leastCost > budget.room():
		return Grant{}
	case min(fairCost, budget.room()) > month.room() && month.reserved > 0:
		return Grant{Wait: true, Cap: true}
	case leastCost > month.room():
		return Grant{Cap: true}
	}
	share := max(budget.room()/work.Money(1+budget.others), fairCost)
	tokens := t.affords(min(share, budget.room(), month.room()), full+mostReasoning)
	g := Grant{Output: min(tokens-reasoning, full), worst: t.worstOf(tokens), tariff: t}
	if tokens < g.Output+mostReasoning {
		g.TimeLimit = time.Duration(tokens) * time.Second / time.Duration(pace(t.spec))
	}
	return g
}

// CanAfford reports whether so much money pays for the least first call of a round.
func CanAfford(spec model.Spec, left work.Money) bool {
	const openingTokens = 4_000 // about the least that such a call reads
	return fit(tariff{spec: spec, input: openingTokens}, Need{}, purse{left: left}, purse{left: left}).Output > 0
}
