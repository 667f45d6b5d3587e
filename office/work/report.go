package work

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// A Report is the office's account of one pass.
type Report struct {
	Delivery
	Number    int    `json:"number"`
	Asked     string `json:"asked"`            // the request in a line or two
	Changes   string `json:"changes,omitzero"` // what a later pass was asked to change, likewise
	Summary   string `json:"summary,omitzero"` // Markdown
	Scheduled bool   `json:"scheduled,omitzero"`
	Late      bool   `json:"late,omitzero"`
	Wrapped   bool   `json:"wrapped,omitzero"`
	Empty     bool   `json:"empty,omitzero"` // nothing was made

	Work      []Credit      `json:"work,omitzero"`
	Checklist []Item        `json:"checklist,omitzero"` // a ✓ with no file is the reviewer's word
	Checks    []CheckResult `json:"checks,omitzero"`
	Gaps      []string      `json:"gaps,omitzero"`     // what was skipped, declined, stopped or dropped
	Declined  int           `json:"declined,omitzero"` // how many of the gaps the client chose
	Unread    []Source      `json:"unread,omitzero"`   // sources that could not be read
	Notes     []Credit      `json:"notes,omitzero"`

	Usage     Usage         `json:"usage"`
	Spent     Money         `json:"spent"`
	Estimated Money         `json:"estimated,omitzero"` // of Spent, for calls that were cut off
	Estimate  Money         `json:"estimate,omitzero"`
	Budget    Money         `json:"budget"`
	Assumed   []string      `json:"assumed,omitzero"`
	Took      time.Duration `json:"took"`
}

// Sound reports whether nothing failed, went unread, was not run or is unverified.
func (r *Report) Sound() bool {
	return len(r.Gaps) == r.Declined && len(r.Unread)+len(r.Findings)+len(r.Problems) == 0 &&
		!slices.ContainsFunc(r.Outside, ToolCall.Troubled) &&
		!slices.ContainsFunc(r.Checklist, func(item Item) bool { return !item.OK }) &&
		!slices.ContainsFunc(r.Checks, func(check CheckResult) bool { return check.Verdict != Passed })
}

// FinishReport ends the pass with its report, which it returns.
func (r *Request) FinishReport(round *Round, d Delivery, now time.Time, c *Company) *Report {
	round.State, r.Stage, r.Content = Finished, Reported, d.Content
	r.Reports++
	r.Pass.Empty = r.madeNothing()
	if r.Sent == nil {
		r.Sent = map[string]string{}
	}
	maps.Copy(r.Sent, d.Sent)
	report := &Report{
		Delivery: d, Number: r.Reports, Asked: Headline(r.Text, 300), Wrapped: r.Pass.Wrapped, Empty: r.Pass.Empty,
		Scheduled: r.Unattended(), Late: r.Late, Checklist: r.Pass.Checklist, Gaps: r.Gaps(c),
		Usage: r.Usage, Spent: r.Spent, Estimated: r.Estimated, Budget: r.Budget, Assumed: r.Assumed, Took: now.Sub(r.Pass.Began),
	}
	if summary := r.Summary(); summary != d.Content {
		report.Summary = summary
	}
	for _, result := range r.Pass.Checks {
		result.Output = ""
		report.Checks = append(report.Checks, result)
	}
	if r.Plan != nil && r.Plan.ApprovedBy != "" {
		report.Estimate = r.Plan.Estimate
	}
	report.Unread = slices.DeleteFunc(slices.Clone(r.Sources), func(s Source) bool { return s.Problem == "" })
	since := r.FirstUnreported()
	for _, t := range r.Tasks {
		if t.Pass >= since {
			r.credit(report, t, c)
		}
	}
	inCommitOrder(report.Work, d.Commits)
	r.notify(Notice{Report: report})
	r.compare(*report)
	r.offerUnheard(c)
	return report
}

// madeNothing reports whether the pass changed no file, and has no text in place
// of one either: it was cut short, or its tasks were to write files or never ran.
func (r *Request) madeNothing() bool {
	if len(r.Changed(r.FirstUnreported())) > 0 {
		return false
	}
	spoke := false
	for _, t := range r.Tasks {
		if t.Pass == r.Pass.Number && len(t.Files) > 0 {
			return true
		}
		spoke = spoke || t.Pass == r.Pass.Number && r.Result(t.ID).Summary != ""
	}
	return !spoke || !r.Complete()
}

// Unattended reports whether this pass was started by a schedule, so that
// nobody is there to answer.
func (r *Request) Unattended() bool { return r.Scheduled && r.Pass.Number == 1 }

func (r *Request) credit(report *Report, t *Task, c *Company) {
	if t.State == Declined && t.Pass == r.Pass.Number {
		report.Declined++
	}
	if t.Kind == ChangesRound && t.Pass == r.Pass.Number {
		report.Changes = Headline(report.Changes+" "+t.Brief, 300)
	}
	report.Work = append(report.Work, r.Credits(t, c)...)
	report.Notes = append(report.Notes, t.noteCredits(c)...)
}

// Gaps says, a sentence each, what this pass left undone.
func (r *Request) Gaps(c *Company) []string {
	var gaps []string
	add := func(what, title string, who EmployeeID, why string) {
		gap := fmt.Sprintf("%s: %s (%s)", what, title, c.Employee(who).Name)
		gaps = append(gaps, strings.TrimSuffix(gap+": "+why, ": "))
	}
	problems := map[TaskID]string{}
	for _, round := range r.Rounds {
		t := r.Task(round.Task)
		switch {
		case t == nil || round.Pass != r.Pass.Number:
		case round.Kind == ReviewRound && round.State == Finished && len(r.Pass.Checklist) == 0:
			add("Not checked", t.Title, round.Employee, "the review gave no checklist")
		case round.State == Dropped && round.Problem != "" && (t.State == Skipped || t.State == Stopped):
			problems[t.ID] = "it failed. " + round.Problem
		case round.State == Dropped && round.Problem != "":
			add("Skipped", r.RoundTitle(round), round.Employee, round.Problem)
		case round.State == Finished && len(round.Replaced) > 0:
			add("Gave way", t.Title, round.Employee, "kept a colleague's version of "+strings.Join(round.Replaced, ", "))
		}
	}
	for _, t := range r.Tasks {
		switch {
		case t.Pass != r.Pass.Number:
		case t.State == Skipped:
			add("Skipped", t.Title, t.Employee, problems[t.ID])
		case t.State == Declined:
			add("Declined", t.Title, t.Employee, t.Breach)
		case t.State == Stopped:
			add("Not finished", t.Title, t.Employee, problems[t.ID])
		case t.State == Done && len(t.Files) > 0 && len(r.Children(t.ID)) == 0 && len(r.Result(t.ID).Paths) == 0 && !overlap(t.Files, r.Changed(r.Pass.Number)):
			add("Nothing written", t.Title, t.Employee, "it was to change "+strings.Join(t.Files, ", "))
		}
	}
	if r.Merge != nil && !r.Open() {
		gaps = append(gaps, fmt.Sprintf("Not merged: %s still conflicts with this branch in %s", r.Merge.From, strings.Join(r.Merge.Paths, ", ")))
	}
	for _, a := range r.Attachments {
		if a.Problem != "" {
			gaps = append(gaps, fmt.Sprintf("Not saved: %s: %s", a.Path, a.Problem))
		}
	}
	return gaps
}

// Complete reports whether the pass ran to its end with every task delivered.
func (r *Request) Complete() bool {
	return !r.Pass.Wrapped && !slices.ContainsFunc(r.Tasks, func(t *Task) bool {
		return t.Pass == r.Pass.Number && (t.State == Skipped || t.State == Stopped)
	})
}

// Changed returns the paths that the team has changed since the given pass began.
func (r *Request) Changed(pass int) []string {
	var paths []string
	for _, round := range r.Rounds {
		if round.Pass >= pass {
			paths = append(paths, round.Paths...)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
