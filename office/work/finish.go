package work

import "slices"

// An Outcome is what an employee's round came to.
type Outcome struct {
	Summary   string // or the direct answer, or what was said in the meeting
	Commit    string
	Paths     []string
	Plan      *Plan  // tidied and priced
	Changes   string // the brief of those that a chat offers
	Checklist []Item
	Deliver   []string
	Earlier   []Wording // the work of the project's earlier requests

	// In an added repository.
	Message string         // of the commit
	Answers map[int]string // to feedback, by its number
}

// Finish ends an employee's round with what it came to.
func (r *Request) Finish(round *Round, o Outcome, c *Company) {
	round.State, round.Landing, round.Problem = Finished, false, ""
	round.Summary, round.Commit, round.Paths, round.Deliver = o.Summary, o.Commit, o.Paths, o.Deliver
	r.finishOnBranch(round, o.Answers)
	if r.stopping(round) {
		if t := r.Task(round.Task); len(round.HandOffs) == 0 && len(r.Children(t.ID)) == 0 {
			t.State = Done // it was landing when the rest was stopped
		}
		round.HandOffs = nil
		return
	}
	speaker := c.Badge(round.Employee)
	switch {
	case o.Plan != nil:
		r.Propose(*o.Plan, o.Earlier, c)
	case round.Kind == PlanRound && r.Plan != nil: // it was sent back with a question
		r.Stage, round.Answer = Proposed, true
		r.notify(Notice{Speech: &SpeechNotice{From: speaker, Text: o.Summary, Answer: true, PlanStands: true}})
		r.notify(r.planNotice(PlanOpen, c).edit())
	case round.Kind == PlanRound:
		r.Stage, round.Answer = Answered, true
		r.notify(Notice{Speech: &SpeechNotice{From: speaker, Text: o.Summary, Answer: true}})
		if len(r.Rounds) == 1 {
			r.compare(Report{Number: 1, Summary: o.Summary, Usage: r.Usage, Spent: r.Spent})
		}
	case round.Kind == MeetingRound:
		m := r.Meeting(r.Task(round.Task))
		speech := &SpeechNotice{From: speaker, Text: o.Summary}
		if round.Task == m.Speakers[0] {
			speech.About = slices.Clone(m.Files)
		}
		r.notify(Notice{Speech: speech})
	default:
		r.takeChecklist(round, o.Checklist)
		round.Final = round.Final && len(round.HandOffs) == 0
		r.handOff(round, o.Earlier, c)
	}
}

// FinishChecks ends a round of checks with their results.
func (r *Request) FinishChecks(round *Round, results []CheckResult) {
	round.State, r.Pass.Checks = Finished, results
	r.Pass.Checked++
}
