package work

import (
	"cmp"
	"slices"
)

// A Credit says what one employee did or noted.
type Credit struct {
	Who   Badge    `json:"who"`
	Title string   `json:"title,omitzero"`
	Text  string   `json:"text,omitzero"`
	Paths []string `json:"paths,omitzero"`
	Fix   bool     `json:"fix,omitzero"` // it came after the report's summary was written

	commit string // their last for the task
}

// Credits returns what each employee has delivered for a task. After a
// reassignment, that may be several, and not the one who has it now.
func (r *Request) Credits(t *Task, c *Company) (credits []Credit) {
	title := t.Title
	if t == r.Root() && r.Plan != nil {
		title = "Plan and follow-up"
	}
	var last EmployeeID
	for _, round := range r.Rounds {
		if round.Task != t.ID || !round.Kind.Has(Lands) || round.State != Finished || round.Summary == "" && len(round.Paths) == 0 {
			continue
		}
		if round.Employee != last {
			credits, last = append(credits, Credit{Who: c.Badge(round.Employee), Title: title, Fix: t.Kind == FixRound}), round.Employee
		}
		credit := &credits[len(credits)-1]
		credit.Text, credit.commit = round.Summary, cmp.Or(round.Commit, credit.commit)
		credit.Paths = slices.Compact(slices.Sorted(slices.Values(slices.Concat(credit.Paths, round.Paths))))
	}
	return credits
}

// Committers returns those who made a task's commits, in order.
func (r *Request) Committers(t *Task, c *Company) (who []Badge) {
	for _, credit := range r.Credits(t, c) {
		if credit.commit != "" {
			who = append(who, credit.Who)
		}
	}
	return who
}

// Commits returns those that the team has made since the given pass began.
func (r *Request) Commits(pass int) (commits []string) {
	for _, round := range r.Rounds {
		if round.Pass >= pass && round.Commit != "" {
			commits = append(commits, round.Commit)
		}
	}
	return commits
}

// inCommitOrder sorts credits as their commits are listed. Those with none come last.
func inCommitOrder(credits []Credit, commits []string) {
	place := func(c Credit) int {
		if i := slices.Index(commits, c.commit); i >= 0 {
			return i
		}
		return len(commits)
	}
	slices.SortStableFunc(credits, func(a, b Credit) int { return place(a) - place(b) })
}

// noteCredits returns a task's notes, each with whoever left it.
func (t *Task) noteCredits(c *Company) (credits []Credit) {
	for i, note := range t.Notes {
		by := t.Employee
		if i < len(t.NotedBy) {
			by = t.NotedBy[i]
		}
		credits = append(credits, Credit{Who: c.Badge(by), Text: note})
	}
	return credits
}

// passTo makes a task another employee's. Its notes so far stay their authors'.
func (t *Task) passTo(id EmployeeID) {
	for len(t.NotedBy) < len(t.Notes) {
		t.NotedBy = append(slices.Clip(t.NotedBy), t.Employee)
	}
	t.Employee = id
}
