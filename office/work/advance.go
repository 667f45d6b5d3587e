package work

import "slices"

// Advance decides what comes next: who meets, which tasks start, who follows
// up, and when the review, the checks and the report are due. It leaves every
// round that may run in the state [Running]. Calling it again changes nothing.
func (r *Request) Advance(c *Company) {
	defer r.retireButtons(c)
	if r.Talk != nil {
		r.advanceTalk()
		return
	}
	if r.Place == InQueue || !r.Open() || r.Stage == Opening || r.Unconfirmed != "" {
		return
	}
	switch r.Stage {
	case Planning:
		if r.LiveRound(r.Root().ID) == nil {
			r.addRound(PlanRound, r.Root())
		}
	case Working:
		r.closeTasks()
		r.conclude(c.Settings.Checks)
	}
	r.markVacancies(c)
	if r.Stage == Working {
		r.callMeetings()
	}
	r.start()
}

// closeTasks ends each task whose round and hand-offs are over, or gives it its
// follow-up. Children come after their parents, so going backwards closes a
// whole branch at once.
func (r *Request) closeTasks() {
	var followUp *Round
	for _, t := range slices.Backward(r.Tasks) {
		if t.State != Active || r.LiveRound(t.ID) != nil {
			continue
		}
		children := r.Children(t.ID)
		delivered := func(child *Task) bool { return child.HandedOff() && child.State == Done }
		switch {
		case !allOver(children):
		case !t.FollowedUp && slices.ContainsFunc(children, delivered):
			t.FollowedUp = true
			followUp = r.addRound(FollowUpRound, t)
		default:
			t.State, t.Vacant = Done, false
		}
	}
	if followUp != nil {
		r.markFinal(followUp)
	}
}

// conclude takes the next of the closing rounds once everything else is over.
func (r *Request) conclude(checks bool) {
	// A call that was interrupted settles a moment later, and belongs in the report's figure.
	if !allOver(r.Tasks) || slices.ContainsFunc(r.Rounds, (*Round).Live) || r.Reserved() > 0 {
		return
	}
	pass := &r.Pass
	worked := !pass.Wrapped && slices.ContainsFunc(r.Rounds, func(round *Round) bool {
		return round.Pass == pass.Number && round.State == Finished && round.Kind.Has(Lands)
	})
	checks = checks && worked && r.HasBase
	switch {
	case worked && !pass.Reviewed && r.workers() > 1:
		pass.Reviewed = true
		r.addTask(Task{Kind: ReviewRound, Level: 1, Step: Step{Employee: r.Owner(), Title: "Final review"}})
	case checks && (pass.Checked == 0 || pass.Fixed && pass.Checked == 1):
		r.addRound(ChecksRound, nil)
	case checks && !pass.Fixed && slices.ContainsFunc(pass.Checks, func(c CheckResult) bool { return c.Verdict == Broken }):
		pass.Fixed = true
		r.addTask(Task{Kind: FixRound, Level: 1, Step: Step{Employee: r.Owner(), Title: "Fix the failing checks"}})
	default:
		r.addRound(ReportRound, nil)
	}
}

// workers counts the employees who planned or worked on the request.
func (r *Request) workers() int {
	seen := map[EmployeeID]bool{}
	for _, round := range r.Rounds {
		if round.State == Finished && (round.Kind == PlanRound || round.Kind.Has(Lands)) {
			seen[round.Employee] = true
		}
	}
	return len(seen)
}

// ExpectsReview reports whether a final review is still to come, as far as can
// be told now.
func (r *Request) ExpectsReview() bool {
	return r.Stage == Working && !r.Pass.Reviewed &&
		slices.ContainsFunc(r.Tasks, func(t *Task) bool { return t.Employee != r.Owner() && t.State != Declined })
}

// markVacancies sets aside the open tasks of those who were let go. A round of
// theirs stops with its draft kept, unless it is already landing.
func (r *Request) markVacancies(c *Company) {
	for _, t := range r.Tasks {
		if t.Vacant || t.State != Pending && t.State != Active || !c.Employee(t.Employee).Gone {
			continue
		}
		round := r.LiveRound(t.ID)
		if round != nil && round.Landing {
			continue
		}
		if round != nil && round.State == Failed {
			r.notify(r.failureNotice(round, "It waits to be reassigned.", c))
		}
		if round != nil {
			round.State = Ready
		}
		t.Vacant = true
		r.notifyWithButtons(Notice{Vacancy: &VacancyNotice{Task: t.ID, Title: t.Title, Was: c.Badge(t.Employee)}})
	}
}

// due reports whether a task has only meetings and files left to wait for.
func (r *Request) due(t *Task) bool {
	return t.State == Pending && !t.Vacant && !slices.ContainsFunc(t.Follows, func(id TaskID) bool { return !r.Task(id).Over() })
}

// start runs every ready round and due task whose files no running round names.
// Those that were interrupted go first, and then the rest in the order in which
// they were made.
func (r *Request) start() {
	held := claims{}
	for _, round := range r.Rounds {
		if round.State == Running {
			held.take(r.claimsOf(r.Task(round.Task), round.Kind))
		}
	}
	run := func(round *Round) {
		round.State = Running
		round.Attempt++
		round.HeldCall, round.Doing = 0, ""
	}
	for _, round := range r.Rounds {
		t := r.Task(round.Task)
		if round.State != Ready || t != nil && t.Vacant {
			continue
		}
		if wanted := r.claimsOf(t, round.Kind); round.Kind == MeetingRound || held.free(wanted) {
			held.take(wanted)
			run(round)
		}
	}
	if r.Stage != Working {
		return
	}
	for _, t := range r.Tasks {
		if !r.due(t) || r.InMeeting(t) {
			continue
		}
		wanted := r.claimsOf(t, t.Kind)
		if held.free(wanted) {
			held.take(wanted)
			t.State = Active
			run(r.addRound(t.Kind, t))
		} else if t.Meeting != 0 {
			held.take([]claim{{meeting: t.Meeting}}) // nobody from its meeting overtakes it
		}
	}
}

// A claim is something that only one running round may hold: a file, or the
// place of those who met and now work one after the other.
type claim struct {
	file    string
	meeting int
}

type claims map[claim]bool

func (held claims) take(wanted []claim) {
	for _, c := range wanted {
		held[c] = true
	}
}

func (held claims) free(wanted []claim) bool {
	return !slices.ContainsFunc(wanted, func(c claim) bool { return held[c] })
}

func (r *Request) claimsOf(t *Task, kind RoundKind) []claim {
	if t == nil {
		return nil
	}
	files := t.Names()
	var wanted []claim
	if kind == MeetingRound {
		files = r.Meeting(t).Files
	} else if t.Meeting != 0 {
		wanted = append(wanted, claim{meeting: t.Meeting})
	}
	for _, file := range files {
		wanted = append(wanted, claim{file: file})
	}
	return wanted
}

func allOver(tasks []*Task) bool {
	return !slices.ContainsFunc(tasks, func(t *Task) bool { return !t.Over() })
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(name string) bool { return slices.Contains(b, name) })
}
