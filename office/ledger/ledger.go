// Package ledger keeps spending within a request's budget and the office's
// monthly cap, and estimates what a plan will cost.
//
// Before a model call, [Reserve] sets aside the most that it could cost; after
// it, [Settle] puts the real cost in its place. Both run inside a storage step,
// so parallel calls cannot overshoot together. A call whose cost never becomes
// known, such as one cut off by a crash, is charged what it reserved.
package ledger

import (
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"deskforce/office/model"
	"deskforce/office/work"
	"deskforce/storage"
)

// The bounds of a call's output limit, in tokens.
const (
	FullOutput  = model.DefaultMaxOutput
	LeastOutput = 4_096
)

// Spec returns the facts about a model, with an admin's price if one was set.
func Spec(c *work.Company, name string) model.Spec {
	spec := model.Lookup(name)
	if price, ok := c.Prices[strings.ToLower(name)]; ok {
		return spec.WithPrice(price.Input, price.Output)
	}
	return spec
}

// A Grant is the ledger's answer to a call that is about to be made.
type Grant struct {
	Spec   model.Spec // the prices that it is reserved at, and so settled at
	Output int        // the call's output limit; 0 if it may not be made now
	Cap    bool       // what stands in its way is the monthly cap, not the budget
	Wait   bool       // calls in flight may leave room for it when they settle
}

// A purse is the room that one limit leaves.
type purse struct {
	left     work.Money // after what is spent
	reserved work.Money // of that, by calls in flight
}

// fit decides a call under both limits. One that does not fit whole first waits
// for others to settle, and only then lowers its output limit.
func fit(spec model.Spec, input int, budget, month purse) Grant {
	most := min(FullOutput, spec.MaxOutput)
	least, worst := min(LeastOutput, most), spec.Worst(input, most)
	budgetRoom, monthRoom := max(budget.left-budget.reserved, 0), max(month.left-month.reserved, 0)
	switch {
	case worst > budgetRoom && budget.reserved > 0:
		return Grant{Wait: true}
	case spec.Worst(input, least) > budgetRoom:
		return Grant{}
	case min(worst, budgetRoom) > monthRoom && month.reserved > 0:
		return Grant{Wait: true, Cap: true}
	case spec.Worst(input, least) > monthRoom:
		return Grant{Cap: true}
	}
	room := min(budgetRoom, monthRoom)
	return Grant{Output: sort.Search(most+1, func(n int) bool { return spec.Worst(input, n) > room }) - 1}
}

// CanAfford reports whether so much money pays for the least first call of a round.
func CanAfford(spec model.Spec, left work.Money) bool {
	const openingTokens = 4_000 // about the least that such a call reads
	return fit(spec, openingTokens, purse{left: left}, purse{left: left}).Output > 0
}

// Reserve opens a call that reads at most input tokens, if the money allows.
// The review, while it is still to come, is run by reviewModel and has its
// estimate kept back. The caller saves r.
func Reserve(tx *storage.Tx, r *work.Request, call *work.Call, input int, reviewModel string) (Grant, error) {
	c := tx.Company()
	budget := purse{r.Budget - r.Spent, r.Reserved()}
	if r.ExpectsReview() {
		review, err := keptForReview(tx.Queries, c, reviewModel)
		if err != nil {
			return Grant{}, err
		}
		budget.left -= review
	}
	month := work.Month(call.Began)
	spent, reserved, err := tx.Spending(month)
	if err != nil {
		return Grant{}, err
	}
	spec := Spec(c, call.Model)
	grant := fit(spec, input, budget, purse{c.Settings.MonthlyCap - spent, reserved})
	if grant.Output == 0 {
		if grant.Cap && !grant.Wait {
			err = warn(tx, month, spent, true)
		}
		return grant, err
	}
	grant.Spec, call.Reserved = spec, spec.Worst(input, grant.Output)
	r.Round(call.Round).Reserved += call.Reserved
	if spec.Assumed && !slices.Contains(r.Assumed, call.Model) {
		r.Assumed = append(r.Assumed, call.Model)
	}
	return grant, tx.OpenCall(call)
}

// Answered fills in a call that got its reply.
func (g Grant) Answered(call *work.Call, reply model.Reply) {
	call.Outcome, call.Usage, call.Cost = work.CallAnswered, reply.Usage, reply.Cost
	if call.Cost == 0 {
		call.Cost = g.Spec.Cost(reply.Usage)
	}
}

// Failed fills in a call that got no reply. If the provider may bill for it and
// did not say how much, it costs what it reserved.
func (g Grant) Failed(call *work.Call, failure *model.Error) {
	call.Outcome, call.Usage = work.CallFailed, failure.Usage
	if failure.Kind == model.Interrupted {
		call.Outcome = work.CallInterrupted
	}
	if call.Cost = g.Spec.Cost(failure.Usage); failure.Billable && failure.Usage.Total() == 0 {
		call.Cost = call.Reserved
	}
}

// Settle replaces a call's reservation by its cost. The caller saves r.
func Settle(tx *storage.Tx, r *work.Request, call work.Call) error {
	round := r.Round(call.Round)
	round.Reserved -= call.Reserved
	round.Usage = round.Usage.Plus(call.Usage)
	r.Spent, r.Usage = r.Spent+call.Cost, r.Usage.Plus(call.Usage)
	if err := tx.CloseCall(call); err != nil {
		return err
	}
	month := work.Month(call.Began)
	if err := tx.AddTotals(month, totals(r, call)...); err != nil {
		return err
	}
	spent, _, err := tx.Spending(month)
	if err != nil || spent*100 < tx.Company().Settings.MonthlyCap*work.AlarmPercent {
		return err
	}
	return warn(tx, month, spent, false)
}

// Abandon settles a call that a crash cut off. The caller saves r.
func Abandon(tx *storage.Tx, r *work.Request, call work.Call) error {
	call.Outcome, call.Cost = work.CallInterrupted, call.Reserved
	return Settle(tx, r, call)
}

func totals(r *work.Request, call work.Call) []work.Total {
	var all []work.Total
	add := func(d work.Dimension, key string) {
		all = append(all, work.Total{Dimension: d, Key: key, Cost: call.Cost, Tokens: call.Usage.Total()})
	}
	add(work.ByOffice, "")
	add(work.ByDay, call.Began.UTC().Format(time.DateOnly))
	add(work.ByPerson, r.Client)
	add(work.ByEmployee, strconv.Itoa(int(call.Employee)))
	add(work.ByModel, call.Model)
	if r.Project != "" {
		add(work.ByProject, r.Project)
	}
	if r.Scheduled {
		add(work.ByTemplate, strconv.FormatInt(int64(r.Template), 10))
	}
	return all
}

// ChargeProject counts towards a newly named project what its request had
// spent until then.
func ChargeProject(tx *storage.Tx, r *work.Request, now time.Time) error {
	return tx.AddTotals(work.Month(now), work.Total{Dimension: work.ByProject, Key: r.Project, Cost: r.Spent, Tokens: r.Usage.Total()})
}

// warn tells the admins that the cap is near or reached, once for each month
// and cap.
func warn(tx *storage.Tx, month string, spent work.Money, reached bool) error {
	last, limit := tx.Company().Alarm, tx.Company().Settings.MonthlyCap
	if month < last.Month || last.Month == month && last.Cap == limit && (last.Reached || !reached) {
		return nil
	}
	c := tx.Company().Clone()
	c.Alarm = work.Alarm{Month: month, Cap: limit, Reached: reached}
	text := fmt.Sprintf("The office has passed %d%% of its monthly cap: %s of %s. Work pauses at the cap.", work.AlarmPercent, spent, limit)
	if reached {
		text = fmt.Sprintf("Work has paused at the monthly cap: %s of %s is spent, and the rest cannot cover another call.", spent, limit)
	}
	if err := tx.SaveCompany(c); err != nil {
		return err
	}
	return tx.Notify(work.Notice{Admins: true, Text: &work.TextNotice{Text: text + " You can raise it with /deskforce settings."}})
}
