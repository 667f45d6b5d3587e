package office_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"deskforce/office"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
)

// Requests run side by side through outages, broken streams, cancels and crashes.
// In every third run nothing is cut off, and replies are as dear as they can be.
func TestTheLedgerFollowsTheBill(t *testing.T) {
	for seed := range uint64(21) {
		name, whole := append(mt.Models()[:5:5], "custom/unlisted", "openai/gpt-4o")[seed%7], seed%3 == 0
		t.Run(fmt.Sprint(seed, " ", name), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			g := newRig(t, func(c mt.Call) mt.Reply { return troubled(c, dice(seed, c), whole) }, func(c *office.Config) { c.DefaultModel = name })
			limit := work.Money(60+random.IntN(300)) * work.Cent
			g.alter(func(c *work.Company) { c.Settings.MonthlyCap = limit })
			var ids []work.RequestID
			for range 3 {
				ids = append(ids, g.order(office.Order{Message: saying("Build"), Budget: work.Money(30+random.IntN(120)) * work.Cent}))
			}
			for _, id := range ids {
				r := g.until(id, "a plan or a stop", func(r *work.Request) bool { return !r.Busy() })
				if r.Stage == work.Proposed {
					g.ok(g.Approve(ada, id, 1))
				}
				if !whole {
					disturb(g, id, random)
				}
			}
			checkBooks(g, ids, limit, whole)
		})
	}
}

// troubled answers a call as a provider on a bad day would.
func troubled(c mt.Call, random *rand.Rand, whole bool) mt.Reply {
	reply := mt.Standard(c)
	if c.Round == "work" && c.Employee != "Leo" {
		reply = mt.Use(mt.Write(fmt.Sprint(c.Employee, c.Turn), strings.Repeat("A line of the page.\n", 20)))
		if c.Turn > 3 {
			reply = finishing()
		}
	}
	switch roll := random.IntN(12); {
	case roll == 0:
		return mt.Status([]int{500, 503, 504, 529}[random.IntN(4)])
	case roll == 1:
		return mt.Status(529).With(mt.InStream)
	case roll == 2:
		return mt.RateLimit(time.Millisecond).With(mt.InStream)
	case whole && c.Round == "work":
		return reply.With(mt.Greedy)
	case !whole && roll == 3:
		return reply.With(mt.Cut)
	case !whole && roll == 4 && c.Round == "work":
		return reply.With(mt.Overloaded)
	}
	return reply
}

// disturb cancels a request or crashes the office while calls are in flight.
func disturb(g *rig, id work.RequestID, random *rand.Rand) {
	for range 1 + random.IntN(2) {
		r := g.until(id, "a call", func(r *work.Request) bool { return r.Reserved() > 0 || !r.Busy() })
		if random.IntN(3) > 0 {
			g.crash()
		} else if r.Open() {
			_ = g.Cancel(ada, id) // it may have ended meanwhile
		}
	}
}

func checkBooks(g *rig, ids []work.RequestID, limit work.Money, exact bool) {
	var requests []*work.Request
	for _, id := range ids {
		requests = append(requests, g.idle(id))
	}
	billed, booked := map[work.RequestID]work.Money{}, map[work.RequestID]work.Money{}
	for _, c := range g.models.Calls() {
		billed[work.RequestID(c.Request)] += c.Cost
	}
	calls, err := g.db.Calls(0, 10_000)
	g.ok(err)
	for _, c := range calls {
		booked[c.Request] += c.Cost
	}
	var total work.Money
	for _, r := range requests {
		total += r.Spent
		switch bill := billed[r.ID]; {
		case r.Spent > r.Budget:
			g.t.Errorf("request %d spent %d of %d", r.ID, r.Spent, r.Budget)
		case r.Spent != booked[r.ID]:
			g.t.Errorf("request %d spent %d, but its calls cost %d", r.ID, r.Spent, booked[r.ID])
		case r.Spent < bill, exact && r.Spent != bill:
			g.t.Errorf("request %d spent %d, against a bill of %d", r.ID, r.Spent, bill)
		case r.Open() && len(r.Waits()) == 0:
			g.t.Errorf("request %d has stopped and waits for nobody", r.ID)
		}
	}
	spent, reserved, err := g.db.Spending(work.Month(time.Now()))
	g.ok(err)
	switch {
	case total == 0:
		g.t.Error("nothing was spent, so nothing was tested")
	case spent != total:
		g.t.Errorf("the month has %d, and its requests %d", spent, total)
	case spent > limit:
		g.t.Errorf("the month has %d, over the cap of %d", spent, limit)
	case reserved != 0:
		g.t.Errorf("%d is still reserved", reserved)
	}
}
