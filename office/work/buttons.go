package work

import (
	"fmt"
	"slices"
)

// notifyWithButtons queues a notice whose buttons can lose their use in several
// ways. [Request.retireButtons] takes them away once they have.
func (r *Request) notifyWithButtons(n Notice) {
	if n.Subject == "" {
		n.Subject = subject("buttons", r.Serial())
	}
	r.Buttons = append(r.Buttons, n)
	r.notify(n)
}

// retireButtons edits each message whose buttons can no longer act, to say what
// came of it instead.
func (r *Request) retireButtons(c *Company) {
	var live []Notice
	for _, n := range r.Buttons {
		if n.Which != nil && !slices.ContainsFunc(r.Unsorted, func(m *Remark) bool { return m.ID == n.Which.Remark }) {
			continue // sorting it edited its message
		}
		n.Outcome = r.outcome(n, c)
		if n.Outcome != "" {
			r.notify(n.edit())
			continue
		}
		if n.Which != nil {
			n = r.withoutClosedQuestions(n)
		}
		live = append(live, n)
	}
	r.Buttons = live
}

// outcome says what came of a notice, or is empty while its buttons can act.
func (r *Request) outcome(n Notice, c *Company) string {
	switch {
	case !r.Open():
		return "The work was stopped."
	case n.Money != nil:
		return r.moneyOutcome(n.Money)
	case n.Vacancy != nil:
		return r.vacancyOutcome(r.Task(n.Vacancy.Task), c)
	case n.Offer != nil && r.Plan.ApprovedBy != "":
		return "The team has it, with the approved plan."
	case n.Offer != nil && r.Awaits(n.Offer.Plan) != nil:
		return "Sent back with the plan."
	case n.Confirm != nil && r.Unconfirmed == "":
		return "Confirmed."
	}
	return ""
}

func (r *Request) moneyOutcome(n *MoneyNotice) string {
	switch {
	case n.Cap && r.has(Capped), !n.Cap && r.has(Unfunded):
		return ""
	case r.Pass.Wrapped:
		return "Wrapped up."
	case r.Budget > n.Budget:
		return fmt.Sprintf("The budget is now %s, and the work goes on.", r.Budget)
	}
	return "The work goes on."
}

func (r *Request) vacancyOutcome(t *Task, c *Company) string {
	switch {
	case t.Vacant:
		return ""
	case c.Employee(t.Employee).Gone:
		return "It no longer needs anyone."
	}
	return "Reassigned to " + c.Employee(t.Employee).Name + "."
}

func (r *Request) withoutClosedQuestions(n Notice) Notice {
	which := *n.Which
	which.Questions = slices.DeleteFunc(slices.Clone(which.Questions), func(q QuestionNotice) bool {
		return !slices.Contains(r.OpenQuestions(), r.Question(q.ID))
	})
	if len(which.Questions) < len(n.Which.Questions) {
		n.Which = &which
		r.notify(n.edit())
	}
	return n
}
