package work

import (
	"cmp"
	"slices"
	"strings"
)

// A Trial says that a request repeats another, with one model for everyone.
type Trial struct {
	Model string `json:"model"`
	// Project and Commit are where the other began, unless that was with nothing.
	Project string `json:"project,omitzero"`
	Commit  string `json:"commit,omitzero"`
	Fork    string `json:"fork,omitzero"` // in an added repository, where Commit leaves the default branch
	Before  Side   `json:"before"`
}

// A Side is one of two results that are set side by side.
type Side struct {
	Request RequestID `json:"request"`
	Models  []string  `json:"models"`
	Calls   int       `json:"calls"`
	Report  *Report   `json:"report"` // without its files
}

// A ComparisonNotice sets a trial's result beside that of the request which it repeats.
type ComparisonNotice struct {
	Sides [2]Side `json:"sides"`
}

// ModelOf returns the model that an employee's next round in this request uses.
// The fallback is the configured default.
func (r *Request) ModelOf(c *Company, id EmployeeID, fallback string) string {
	if r.Trial != nil {
		return r.Trial.Model
	}
	return c.ModelOf(id, fallback)
}

// Side returns what the request had come to by one of its reports.
func (r *Request) Side(report Report) Side {
	report.Extras, report.Diff, report.Patch, report.Work, report.Files = nil, "", nil, nil, nil
	report.Summary, report.Content = Headline(cmp.Or(report.Summary, report.Content), 600), ""
	side := Side{Request: r.ID, Report: &report}
	for _, round := range r.roundsUntil(report.Number) {
		side.Calls += round.Replies
		if round.Model != "" && !slices.Contains(side.Models, round.Model) {
			side.Models = append(side.Models, round.Model)
		}
	}
	return side
}

// roundsUntil returns the rounds up to a report's own, or all if there is no such report.
func (r *Request) roundsUntil(report int) []*Round {
	for i, round := range r.Rounds {
		if round.Kind == ReportRound && round.State == Finished {
			report--
		}
		if report == 0 {
			return r.Rounds[:i+1]
		}
	}
	return r.Rounds
}

// FirstBase returns the commit that the request's first draft was laid over, or "". Where
// that draft had edits made by hand, it is the first that has them, if they were committed.
func (r *Request) FirstBase() (base string) {
	for _, round := range r.Rounds {
		if !round.HasDraft {
			continue
		}
		base = round.Base
		if round.ByHand == "" {
			break
		}
	}
	return base
}

// Afterwords returns what the client added to the request by one of its reports, for
// a request that repeats it and should not have to ask again.
func (r *Request) Afterwords(report int) string {
	rounds := r.roundsUntil(report)
	var said []string
	if r.Plan != nil && len(r.Plan.Removed) > 0 {
		said = append(said, "Leave out: "+strings.Join(r.Plan.Removed, "; "))
	}
	seen := slices.MaxFunc(rounds, func(a, b *Round) int { return a.Seen - b.Seen }).Seen
	for i, m := range r.Remarks {
		if q := r.Question(m.Answers); q != nil && int(q.Round) <= len(rounds) {
			said = append(said, "Asked “"+q.Text+"”: "+m.words())
		} else if i < seen && !m.Discarded {
			said = append(said, m.words())
		}
	}
	for _, t := range r.Tasks {
		if t.Kind == ChangesRound && t.State != Stopped && t.Pass <= rounds[len(rounds)-1].Pass {
			said = append(said, t.Brief)
		}
	}
	if len(said) == 0 {
		return ""
	}
	return "The client adds, and a later line wins:\n- " + strings.Join(said, "\n- ")
}

// compare sets a trial's first result beside the earlier one.
func (r *Request) compare(report Report) {
	if r.Trial != nil && report.Number == 1 {
		r.notify(Notice{Comparison: &ComparisonNotice{Sides: [2]Side{r.Trial.Before, r.Side(report)}}})
	}
}
