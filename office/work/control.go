package work

import "time"

var errCancelled = Refuse("This request was cancelled. Start a new one with /deskforce assign.")

// Cancel stops the request for good, or if it has had a report, the changes to
// it. Commits that were made stay.
func (r *Request) Cancel(by string, c *Company) error {
	if !r.Open() {
		return Refuse("This request is already over, so there is nothing to cancel.")
	}
	if r.Stage == Proposed {
		r.notify(r.planNotice(PlanWithdrawn, c))
	}
	r.stop(c)
	what := "this request"
	r.Stage = Cancelled
	if r.Place == InQueue {
		r.Place = Outside
	}
	if r.Reports > 0 {
		r.Stage, r.Pass.Empty, what = Reported, true, "the changes"
	}
	r.notify(Notice{Text: &TextNotice{By: by, Text: "cancelled " + what + ". Finished work is kept, and nothing more is spent."}})
	return nil
}

// CanWrapUp reports whether work is waiting on a person, who may then have a
// report on what there is.
func (r *Request) CanWrapUp() bool {
	return r.Stage != Proposed && r.Unconfirmed == "" && len(r.Waits()) > 0
}

// WrapUp stops all work and goes straight to the report.
func (r *Request) WrapUp(c *Company) error {
	if !r.CanWrapUp() {
		return Refuse("Nothing is waiting on a person now, so there is nothing to wrap up. To stop the work, use Cancel.")
	}
	r.stop(c)
	r.Stage, r.Pass.Wrapped = Working, true
	return nil
}

// stop ends every task, and every round that is not already landing.
func (r *Request) stop(c *Company) {
	for _, round := range r.Rounds {
		if !round.Live() || round.Landing {
			continue
		}
		if round.State == Failed {
			r.notify(r.failureNotice(round, "Stopped.", c))
		} else {
			round.Problem = ""
		}
		round.State, round.HandOffs = Dropped, nil
	}
	origins := map[RoundID]bool{}
	for _, t := range r.Tasks {
		if t.State == Held {
			origins[t.Origin] = true
		}
		if !t.Over() {
			t.State, t.Vacant = Stopped, false
		}
	}
	for _, round := range r.Rounds {
		if origins[round.ID] {
			r.notify(r.heldNotice(round.ID, c).edit())
		}
	}
	for _, m := range r.Meetings {
		m.Over = true
	}
}

func (r *Request) failed(id RoundID) (*Round, error) {
	if round := r.Round(id); round != nil && round.State == Failed {
		return round, nil
	}
	return nil, Refuse("That failure has been dealt with. The board shows where the work stands.")
}

// Retry runs a failed round again, with its draft. Its conversation carries on,
// unless that is what failed or the employee now has another model.
func (r *Request) Retry(id RoundID, defaultModel string, c *Company) error {
	round, err := r.failed(id)
	if err != nil {
		return err
	}
	r.notify(r.failureNotice(round, "Retried.", c))
	if round.Stuck || round.Model != r.ModelOf(c, round.Employee, defaultModel) {
		round.Conversation = 0
	}
	round.reset()
	return nil
}

func (round *Round) reset() {
	round.State, round.Stuck, round.Problem = Ready, false, ""
	round.Replies, round.Restarts, round.Setbacks, round.RetryAt = 0, 0, 0, time.Time{}
}

// Skip goes on without a failed round. The report says so.
func (r *Request) Skip(id RoundID, c *Company) error {
	round, err := r.failed(id)
	if err != nil {
		return err
	}
	r.notify(r.failureNotice(round, "Skipped.", c))
	round.State, round.HandOffs = Dropped, nil
	switch t := r.Task(round.Task); round.Kind {
	case PlanRound: // nothing may be built without a plan that was asked for
		t.State, r.Stage = Skipped, Working
	case ChecksRound:
		r.Pass.Checked++
		r.Pass.Checks = []CheckResult{{Name: "Syntax and tests", Verdict: NotRun, Reason: round.Problem}}
	case ReportRound:
		r.Stage = Cancelled
	case t.Kind:
		t.State = Skipped
	}
	return nil
}

// Reassign gives the task of someone who was let go to another employee, who
// starts from the draft.
func (r *Request) Reassign(id TaskID, to EmployeeID, c *Company) error {
	t, err := r.VacantTask(id)
	if err != nil {
		return err
	}
	if c.Employee(to).Gone {
		return RefuseField("employee", "Choose someone who works here: %s.", c.Names())
	}
	if t.Level == 1 && t.Employee == r.Owner() && r.Root().Over() {
		r.Root().passTo(to) // the closing rounds that remain are the new owner's
	}
	for _, m := range r.Remarks {
		if m.To == t.Employee {
			m.To = 0 // what they were told must reach whoever takes over
		}
	}
	t.passTo(to)
	t.Vacant = false
	if round := r.LiveRound(id); round != nil {
		round.reset()
		round.Employee, round.Conversation, round.Question = to, 0, 0
	}
	return nil
}

// VacantTask returns a task that waits to be reassigned, or refuses.
func (r *Request) VacantTask(id TaskID) (*Task, error) {
	if t := r.Task(id); t != nil && t.Vacant {
		return t, nil
	}
	return nil, Refuse("That task no longer needs anyone. The board shows who has it.")
}

// AddBudget raises the budget, and lets work that ran out carry on.
func (r *Request) AddBudget(amount Money) error {
	if r.Stage == Cancelled {
		return errCancelled
	}
	if err := CheckBudget(amount); err != nil {
		return err
	}
	r.Budget += amount
	r.Wake(Unfunded)
	return nil
}

// HandOver makes another person the request's client.
func (r *Request) HandOver(to Person, by string) error {
	if to.ID == r.Client {
		return RefuseField("person", "This request is already theirs.")
	}
	before := Person{ID: r.Client}
	r.Client, r.ClientName, r.Zone = to.ID, to.Name, to.Zone
	r.InstructedBy(before)
	r.InstructedBy(to)
	r.notify(Notice{Text: &TextNotice{By: by, Text: "handed this request over to you. The board shows what waits on you.", Mention: true}})
	return nil
}
