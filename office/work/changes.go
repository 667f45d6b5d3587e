package work

import (
	"cmp"
	"slices"
	"time"
)

// TakesChanges refuses unless the request has had its report.
func (r *Request) TakesChanges() error {
	switch r.Stage {
	case Reported:
		return nil
	case Cancelled:
		return Refuse("This request was cancelled, so it takes no changes. Start a new one with /deskforce assign.")
	}
	return Refuse("The team is still at work. Reply in the thread to steer it.")
}

// OfferChanges puts remarks under the one offer to apply them as changes.
func (r *Request) OfferChanges(c *Company, remarks ...*Remark) {
	first := len(r.Gathered) == 0
	for _, m := range remarks {
		m.To = r.worker(cmp.Or(m.To, c.Addressee(m.Text)))
	}
	r.Gathered = append(r.Gathered, remarks...)
	notice := r.offerNotice(c)
	notice.Edit = !first
	r.notify(notice)
}

// offerUnheard offers as changes the replies that came too late for any round
// to act on, so that none is lost.
func (r *Request) offerUnheard(c *Company) {
	unheard := r.Unsorted
	for _, m := range r.Unsorted {
		r.notify(Notice{Subject: subject("which", m.ID), Edit: true, Which: &WhichNotice{Remark: m.ID, Text: m.Text, Outcome: "Kept, and offered below as a change."}})
	}
	r.Unsorted = nil
	for i, m := range r.Remarks {
		heard := func(round *Round) bool {
			return round.State == Finished && round.Kind.Has(Lands) && round.Seen > i && r.Concerns(m, r.Task(round.Task), round.Employee, round.Kind)
		}
		if !m.Heard && m.Answers == 0 && !slices.ContainsFunc(r.Rounds, heard) {
			unheard = append(unheard, new(*m))
		}
		m.Heard = true
	}
	if len(unheard) > 0 {
		r.OfferChanges(c, unheard...)
	}
}

// offerNotice shows the gathered replies. Each offer of a report is a message of its own.
func (r *Request) offerNotice(c *Company) Notice {
	offer := &OfferNotice{Replies: len(r.Gathered)}
	for _, change := range r.divide(r.Gathered, r.Owner()) {
		offer.Changes = append(offer.Changes, OfferedChange{To: c.Badge(change.Employee), Text: change.Brief})
	}
	if r.ClosedOffers == 0 {
		return Notice{Subject: subject("offer", r.Reports), Offer: offer}
	}
	return Notice{Subject: subject("offer", r.Reports, r.ClosedOffers), Offer: offer}
}

func (r *Request) closeOffer(applied bool, c *Company) {
	notice := r.offerNotice(c).edit()
	notice.Offer.Applied, notice.Offer.Discarded = applied, !applied
	r.notify(notice)
	r.Gathered = nil
	r.ClosedOffers++
}

var (
	errNoOffer      = Refuse("Those replies have already been applied or discarded.")
	errTooManyTasks = Refuse("This request has reached its limit of %d tasks. Use Continue project instead.", MaxTasks)
)

// DiscardChanges drops the replies that are on offer as changes, so that the
// team never acts on them.
func (r *Request) DiscardChanges(c *Company) error {
	if len(r.Gathered) == 0 {
		return errNoOffer
	}
	for _, m := range r.Remarks { // steering that came too late is on offer as a copy
		m.Discarded = m.Discarded || m.Answers == 0 && slices.ContainsFunc(r.Gathered, func(g *Remark) bool { return g.words() == m.words() })
	}
	r.closeOffer(false, c)
	return nil
}

// RequestChanges starts a new pass on a reported request, with the gathered
// replies and with what was typed in the form, which may be empty. The typed
// text is for the employee of the given task, or whom it names, or the owner.
func (r *Request) RequestChanges(typed *Remark, of TaskID, now time.Time, c *Company) error {
	if err := r.TakesChanges(); err != nil {
		return err
	}
	switch {
	case typed.words() == "" && len(r.Gathered) == 0:
		return errNoOffer
	case len(r.Tasks) >= MaxTasks:
		return errTooManyTasks
	}
	picked, to, remarks := r.Task(of), r.Owner(), r.Gathered
	typed.To = cmp.Or(r.worker(c.Addressee(typed.Text)), to)
	if picked != nil {
		to, typed.To = picked.Employee, picked.Employee
	}
	if len(r.Gathered) > 0 {
		r.closeOffer(true, c)
	}
	if typed.words() != "" {
		remarks = append(remarks, typed)
		r.echo(typed, "asked "+c.Employee(typed.To).Name+" for changes")
	}
	r.outdate("asking for changes")
	r.Stage, r.Pass = Working, Pass{Number: r.Pass.Number + 1, Began: now}
	for _, change := range r.divide(remarks, to) {
		change.Title = "Changes: " + Headline(change.Brief, 60)
		t := Task{Kind: ChangesRound, Level: 1, Step: change}
		redone := picked
		if picked == nil || picked.Employee != change.Employee {
			redone = r.lastTaskOf(change.Employee)
		}
		if redone != nil {
			t.Level, t.Giver, t.Redoes = redone.Level, redone.Giver, redone.ID
		}
		r.addTask(t)
	}
	return nil
}

// divide makes one brief of the remarks for each employee. A remark that names
// nobody goes with the one before it, and the first to the given employee.
func (r *Request) divide(remarks []*Remark, to EmployeeID) (changes []Step) {
	for _, m := range remarks {
		to = cmp.Or(m.To, to)
		if i := slices.IndexFunc(changes, func(s Step) bool { return s.Employee == to }); i >= 0 {
			changes[i].Brief += "\n\n" + m.words()
		} else {
			changes = append(changes, Step{Employee: to, Brief: m.words()})
		}
	}
	return changes
}

// worker returns the employee if they own the request or had a task in it, and otherwise 0.
func (r *Request) worker(id EmployeeID) EmployeeID {
	if id == r.Owner() || r.lastTaskOf(id) != nil {
		return id
	}
	return 0
}

// lastTaskOf returns the newest task that was handed to an employee other than the owner, or nil.
func (r *Request) lastTaskOf(id EmployeeID) *Task {
	for _, t := range slices.Backward(r.Tasks) {
		if t.Employee == id && id != r.Owner() && t.Parent != 0 && t.State != Declined {
			return t
		}
	}
	return nil
}

// Unfinished returns the tasks that Wrap up stopped, and whose files nobody has
// written since. Their drafts are kept, so that the client can ask for the rest.
func (r *Request) Unfinished() []*Task {
	return slices.DeleteFunc(slices.Clone(r.Tasks), func(t *Task) bool {
		if t.State != Stopped || !t.Kind.Has(HandsOff) || !r.reported(t.Pass) || len(r.Children(t.ID)) > 0 {
			return true
		}
		written := fileKeys(r.Changed(t.Pass + 1))
		return len(t.Names()) > 0 && !slices.ContainsFunc(t.Names(), func(name string) bool { return !slices.Contains(written, name) })
	})
}

// reported reports whether a pass has had its report. One that was cancelled never does.
func (r *Request) reported(pass int) bool {
	return slices.ContainsFunc(r.Rounds, func(round *Round) bool {
		return round.Kind == ReportRound && round.Pass == pass && round.State == Finished
	})
}

// FirstUnreported returns the first pass that the next report covers. That is an
// earlier one than this if changes were cancelled, some of which may have landed.
func (r *Request) FirstUnreported() int {
	pass := r.Pass.Number
	for pass > 1 && !r.reported(pass-1) {
		pass--
	}
	return pass
}

// ChangesCancelled reports whether the last thing to happen was that changes were cancelled.
func (r *Request) ChangesCancelled() bool {
	return r.Stage == Reported && r.Pass.Number > 1 && !r.reported(r.Pass.Number)
}
