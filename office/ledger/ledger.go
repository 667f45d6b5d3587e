// Package ledger keeps spending within a request's budget and the office's
// monthly cap, and estimates what a plan will cost.
//
// Before a model call, [Reserve] sets aside the most that it could cost; after
// it, [Settle] puts the real cost in its place. Both run inside a transaction, so
// parallel calls cannot overshoot together. A call that fails before any output
// is free. One that is cut off, so that its bill never becomes known, is charged
// an estimate that errs high.
package ledger

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"deskforce/office/model"
	"deskforce/office/work"
	"deskforce/storage"
)

// overran is the class of experience that says a model has been seen to write
// past its output limit.
const overran = "overran"

// Spec returns the facts about a model, with an admin's price if one was set.
func Spec(c *work.Company, name string) model.Spec {
	spec := model.Lookup(name)
	if price, ok := c.Prices[strings.ToLower(name)]; ok {
		return spec.WithPrice(price.Input, price.Output)
	}
	return spec
}

func tariffOf(c *work.Company, call work.Call, input int) tariff {
	t := tariff{spec: Spec(c, call.Model), input: input}
	if call.Kind == work.SearchRound {
		t.fee = model.SearchFee
	}
	return t
}

// Reserve opens a call, if the money allows. The review, while it is still to
// come, is run by reviewModel and has its estimate kept back. The caller saves r.
func Reserve(tx *storage.Tx, r *work.Request, call *work.Call, need Need, reviewModel string) (Grant, error) {
	c := tx.Company()
	budget, err := budgetOf(tx, r, call.Round, reviewModel)
	if err != nil {
		return Grant{}, err
	}
	month := work.Month(call.Began)
	spent, reserved, err := tx.Spending(month)
	if err != nil {
		return Grant{}, err
	}
	overruns, err := tx.Experience(call.Model, overran)
	if err != nil {
		return Grant{}, err
	}
	t := tariffOf(c, *call, need.Input)
	t.spec.UnboundedReasoning = t.spec.UnboundedReasoning || overruns.Samples > 0
	grant := fit(t, need, budget, purse{left: c.Settings.MonthlyCap - spent, reserved: reserved})
	if grant.Output == 0 {
		if grant.Cap && !grant.Wait {
			err = warn(tx, month, spent, true)
		}
		return grant, err
	}
	call.Reserved, call.OutputLimit, call.Usage.Input = grant.worst, grant.Output, need.Input
	r.Round(call.Round).Reserved += call.Reserved
	if t.spec.Assumed && !slices.Contains(r.Assumed, call.Model) {
		r.Assumed = append(r.Assumed, call.Model)
	}
	return grant, tx.OpenCall(call)
}

// budgetOf returns what a request's budget leaves for one of its rounds.
func budgetOf(tx *storage.Tx, r *work.Request, caller work.RoundID, reviewModel string) (purse, error) {
	budget := purse{left: r.Budget - r.Spent, reserved: r.Reserved()}
	for _, round := range r.Rounds {
		if round.ID != caller && round.State == work.Running && round.Reserved == 0 && !round.Landing {
			budget.others++
		}
	}
	if !r.ExpectsReview() {
		return budget, nil
	}
	review, err := keptForReview(tx.Queries, tx.Company(), reviewModel)
	budget.left -= review
	return budget, err
}

// Settle replaces a call's reservation by its cost. The caller saves r.
func Settle(tx *storage.Tx, r *work.Request, call work.Call) error {
	round := r.Round(call.Round)
	round.Reserved -= call.Reserved
	round.Usage = round.Usage.Plus(call.Usage)
	r.Spent, r.Usage = r.Spent+call.Cost, r.Usage.Plus(call.Usage)
	if call.Estimated {
		r.Estimated += call.Cost
	}
	if err := errors.Join(tx.CloseCall(call), noteOverrun(tx, call)); err != nil {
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

// noteOverrun remembers a model whose output limit turns out not to bound its
// reasoning, so that its later calls reserve for that.
func noteOverrun(tx *storage.Tx, call work.Call) error {
	if call.Estimated || call.Usage.Output <= call.OutputLimit*21/20 { // servers count a few tokens of framing
		return nil
	}
	return tx.SaveExperience(call.Model, overran, work.Experience{Samples: 1})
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
// spent until then, each call in its own month.
func ChargeProject(tx *storage.Tx, r *work.Request) error {
	calls, err := tx.SettledCalls(r.ID)
	if err != nil {
		return err
	}
	for _, call := range calls {
		total := work.Total{Dimension: work.ByProject, Key: r.Project, Cost: call.Cost, Tokens: call.Usage.Total()}
		if err := tx.AddTotals(work.Month(call.Began), total); err != nil {
			return err
		}
	}
	return nil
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
