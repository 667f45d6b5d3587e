package office

import (
	"cmp"
	"errors"
	"strings"

	"deskforce/office/ledger"
	"deskforce/office/work"
	"deskforce/storage"
)

// decide makes a change that belongs to the request's client and the admins.
func (o *Office) decide(a Actor, id work.RequestID, change func(*work.Request, *work.Company) error) error {
	return o.change(a, Decide, id, func(tx *storage.Tx, r *work.Request) error { return change(r, tx.Company()) })
}

// Approve starts the waiting version of a plan.
func (o *Office) Approve(a Actor, id work.RequestID, version int) error {
	return o.decide(a, id, func(r *work.Request, c *work.Company) error { return r.Approve(version, a.ID, c) })
}

// EditPlan approves the client's own version of the waiting plan, with a new
// budget unless that is 0. A step with a blank brief is removed; the others
// keep, in After and in a refusal's field, the numbers that they were given with.
func (o *Office) EditPlan(a Actor, id work.RequestID, version int, edit work.Plan, budget work.Money) error {
	return o.change(a, Decide, id, func(tx *storage.Tx, r *work.Request) error {
		if err := r.Awaits(version); err != nil {
			return err
		}
		c := tx.Company()
		for i, s := range edit.Steps {
			if err := s.Tidy(c); err != nil && s.Brief != "" {
				return work.RefuseField(work.StepField(i+1), "This step %v.", err)
			}
		}
		plan := r.Plan.Edited(edit, c)
		if err := plan.Tidy(c); err != nil {
			return err
		}
		if budget != 0 {
			if err := work.CheckBudget(budget); err != nil {
				return err
			}
			r.Budget = budget
		}
		if err := ledger.Price(tx.Queries, c, o.config.DefaultModel, r, &plan); err != nil {
			return err
		}
		earlier, err := tx.EarlierWork(r)
		if err != nil {
			return err
		}
		return r.Amend(version, plan, earlier, a.ID, c)
	})
}

// Replan sends the waiting plan back with what should change. The text is empty
// when the client's replies have already said it.
func (o *Office) Replan(a Actor, id work.RequestID, version int, text string) error {
	return o.decide(a, id, func(r *work.Request, c *work.Company) error {
		if err := checkOptional(text); err != nil {
			return err
		}
		return r.Replan(version, strings.TrimSpace(text), a.Name, c)
	})
}

// RequestChanges starts a round of changes on a reported request, for the
// employee of the given task, or with 0 for the owner. The text is empty when
// the gathered replies are the changes.
func (o *Office) RequestChanges(a Actor, id work.RequestID, of work.TaskID, m Message) error {
	return o.change(a, Decide, id, func(tx *storage.Tx, r *work.Request) error {
		typed, err := remarkOf(tx, a, r, m)
		if err != nil {
			return err
		}
		if err := checkReach(tx.Queries, a, r); err != nil {
			return err
		}
		return r.RequestChanges(cmp.Or(typed, &work.Remark{}), of, o.config.Now(), tx.Company())
	})
}

// DiscardChanges drops the replies that are on offer as changes.
func (o *Office) DiscardChanges(a Actor, id work.RequestID) error {
	return o.decide(a, id, (*work.Request).DiscardChanges)
}

func checkOptional(text string) error {
	if text == "" {
		return nil
	}
	return work.CheckText("text", text)
}

// DecideHeld approves or declines a hand-off that broke a rule.
func (o *Office) DecideHeld(a Actor, id work.RequestID, task work.TaskID, approve bool) error {
	return o.decide(a, id, func(r *work.Request, c *work.Company) error { return r.Decide(task, approve, a.ID, c) })
}

// Retry runs a failed round again.
func (o *Office) Retry(a Actor, id work.RequestID, round work.RoundID) error {
	return o.decide(a, id, func(r *work.Request, c *work.Company) error { return r.Retry(round, o.config.DefaultModel, c) })
}

// Skip goes on without a failed round.
func (o *Office) Skip(a Actor, id work.RequestID, round work.RoundID) error {
	return o.decide(a, id, func(r *work.Request, c *work.Company) error { return r.Skip(round, c) })
}

// Reassign gives a task whose employee was let go to another.
func (o *Office) Reassign(a Actor, id work.RequestID, task work.TaskID, to work.EmployeeID) error {
	return o.decide(a, id, func(r *work.Request, c *work.Company) error { return r.Reassign(task, to, c) })
}

// AddBudget raises a request's budget by an amount.
func (o *Office) AddBudget(a Actor, id work.RequestID, amount work.Money) error {
	return o.decide(a, id, func(r *work.Request, _ *work.Company) error { return r.AddBudget(amount) })
}

// WrapUp reports on what there is, with no further model call.
func (o *Office) WrapUp(a Actor, id work.RequestID) error {
	return o.decide(a, id, (*work.Request).WrapUp)
}

// Cancel stops a request for good.
func (o *Office) Cancel(a Actor, id work.RequestID) error {
	return o.change(a, Decide, id, func(tx *storage.Tx, r *work.Request) error {
		return cmp.Or(r.Cancel(a.Name, tx.Company()), tellUnreportedCalls(tx, r))
	})
}

// tellUnreportedCalls names what was done outside without a click, when no report will.
func tellUnreportedCalls(tx *storage.Tx, r *work.Request) error {
	calls, err := tx.OutsideCalls(r.ID)
	var made []string
	for _, call := range calls {
		round := r.Round(call.Round)
		begun := call.Succeeded() || call.State == work.ToolRunning
		if begun && call.HeldWith == 0 && round.Kind.Has(work.Lands) && round.Pass >= r.FirstUnreported() {
			made = append(made, call.Title+" "+work.Headline(call.Shown, 140)+", allowed by "+call.AllowedBy)
		}
	}
	if len(made) > 0 {
		r.Tell("Before that, the team had used " + work.Headline(strings.Join(made, "; "), 2000) + ".")
	}
	return err
}

// HandOver makes another client the request's client.
func (o *Office) HandOver(a Actor, id work.RequestID, to Actor) error {
	return o.change(a, Decide, id, func(tx *storage.Tx, r *work.Request) error {
		if !o.isClient(tx.Company(), to.Person) {
			return work.RefuseField("person", "%s is not a client of this office. An admin can allow them with /deskforce allow.", to.Name)
		}
		if !to.Sees(r.Room) {
			return work.RefuseField("person", "%s is not in this request's conversation. Invite them first.", to.Name)
		}
		if err := checkMaySteer(tx.Queries, to, r); errors.Is(err, errUnseenProject) {
			return work.RefuseField("person", "%s is a guest, and cannot see this request's project. Invite them to its conversation first.", to.Name)
		} else if err != nil {
			return err
		}
		return r.HandOver(to.Person, a.Name)
	})
}
