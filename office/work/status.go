package work

import "slices"

// A WaitKind says why a request waits on a person, and so which buttons help.
type WaitKind string

// What a request can wait on a person for.
const (
	WaitPlan     WaitKind = "plan"     // Approve, Edit, Replan
	WaitConfirm  WaitKind = "confirm"  // Confirm
	WaitQuestion WaitKind = "question" // a reply
	WaitHeld     WaitKind = "held"     // Approve, Decline
	WaitCall     WaitKind = "call"     // Approve, Decline
	WaitFailed   WaitKind = "failed"   // Retry, Skip
	WaitVacant   WaitKind = "vacant"   // Reassign
	WaitBudget   WaitKind = "budget"   // Add budget
	WaitCap      WaitKind = "cap"      // an admin raises the cap
)

// A Wait is one thing that a request needs from a person: from an admin for
// [WaitCap], and otherwise from its client.
type Wait struct {
	Kind     WaitKind
	Number   int        // of the plan's version, question, task, tool call or round that a button names
	Employee EmployeeID // whose work it holds up, if one employee's
	Title    string     // of that work
	Text     string     // the plan's summary, the question, the breach, the call's title or the problem
}

// Waits lists what the request needs from people now.
func (r *Request) Waits() []Wait {
	if !r.Open() {
		return nil
	}
	if r.Unconfirmed != "" {
		return []Wait{{Kind: WaitConfirm, Employee: r.Owner(), Text: r.Unconfirmed}}
	}
	var waits []Wait
	if r.Stage == Proposed {
		waits = append(waits, Wait{Kind: WaitPlan, Number: r.Plan.Version, Employee: r.Owner(), Text: r.Plan.Summary})
	}
	for _, q := range r.OpenQuestions() {
		waits = append(waits, Wait{WaitQuestion, q.ID, q.Employee, r.RoundTitle(r.Round(q.Round)), q.Text})
	}
	for _, t := range r.Tasks {
		if t.State == Held {
			waits = append(waits, Wait{WaitHeld, int(t.ID), t.Employee, t.Title, t.Breach})
		} else if t.Vacant {
			waits = append(waits, Wait{WaitVacant, int(t.ID), t.Employee, t.Title, ""})
		}
	}
	for _, round := range r.Rounds {
		if round.State == Awaiting {
			waits = append(waits, Wait{WaitCall, int(round.HeldCall), round.Employee, r.RoundTitle(round), round.Doing})
		}
		if round.State == Failed {
			waits = append(waits, Wait{WaitFailed, int(round.ID), round.Employee, r.RoundTitle(round), round.Problem})
		}
	}
	if r.has(Unfunded) {
		waits = append(waits, Wait{Kind: WaitBudget})
	}
	if r.has(Capped) {
		waits = append(waits, Wait{Kind: WaitCap})
	}
	return waits
}

// WaitsOnClient reports whether any of [Request.Waits] is for the client, and not an admin.
func (r *Request) WaitsOnClient() bool {
	return slices.ContainsFunc(r.Waits(), func(w Wait) bool { return w.Kind != WaitCap })
}

// Quiet reports whether the request is a scheduled run that is under way and
// needs nobody, so that nothing of it is shown yet.
func (r *Request) Quiet() bool { return r.Open() && r.Unattended() && len(r.Waits()) == 0 }

// RoundTitle says in a line what a round is about.
func (r *Request) RoundTitle(round *Round) string {
	kind := round.Kind.Row()
	if kind.Title != "" {
		return kind.Title
	}
	return kind.TitlePrefix + r.Task(round.Task).Title
}

// A Status is what a task is doing, in the words of the board.
type Status string

// The statuses of a task that is not over or held. Any other task has its
// [TaskState] as its status.
const (
	StatusWaiting     Status = "waiting its turn"
	StatusPlanning    Status = "planning"
	StatusProposed    Status = "plan ready"
	StatusMeeting     Status = "in a meeting"
	StatusWorking     Status = "working"
	StatusFollowingUp Status = "following up"
	StatusManaging    Status = "waiting for the team"
	StatusRetrying    Status = "retrying"
	StatusAsking      Status = "has a question"
	StatusAwaiting    Status = "needs approval"
	StatusNoMoney     Status = "out of money"
	StatusPaused      Status = "paused"
	StatusFailed      Status = "failed"
	StatusVacant      Status = "unassigned"
)

// Status returns what a task is doing now.
func (r *Request) Status(t *Task) Status {
	round := r.LiveRound(t.ID)
	switch {
	case t.Over() || t.State == Held:
		return Status(t.State)
	case t.Vacant:
		return StatusVacant
	case round != nil:
		return round.status()
	case r.InMeeting(t):
		return StatusMeeting
	case r.Stage == Proposed:
		return StatusProposed
	case r.Stage == Answered:
		return Status(Done)
	case slices.ContainsFunc(r.Tasks, func(child *Task) bool { return child.Parent == t.ID }):
		return StatusManaging
	}
	return StatusWaiting
}

func (round *Round) status() Status {
	switch {
	case round.State == Ready:
		return StatusWaiting
	case round.State == Asking:
		return StatusAsking
	case round.State == Awaiting:
		return StatusAwaiting
	case round.State == Unfunded || round.State == Capped:
		return StatusNoMoney
	case round.State == Paused:
		return StatusPaused
	case round.State == Failed:
		return StatusFailed
	case round.Setbacks > 0:
		return StatusRetrying
	}
	return round.Kind.Row().Status
}
