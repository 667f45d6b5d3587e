package work

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Delivery is what the office found in the project at the end of a pass.
type Delivery struct {
	Project   string   `json:"project,omitzero"` // empty if no file was ever written
	Commit    string   `json:"commit,omitzero"`
	Files     []string `json:"files,omitzero"` // of the project; the first hundred
	FileCount int      `json:"file_count,omitzero"`
	Changed   []string `json:"changed,omitzero"` // since the last report
	Commits   []string `json:"-"`                // likewise, oldest first

	// What comes with the report: one file as itself, the project as a zip, or neither.
	Single string `json:"single,omitzero"`
	Zip    bool   `json:"zip,omitzero"`
	// Extras come with it too: previews, and drafts that were cut short.
	Extras []Upload `json:"extras,omitzero"`

	Content  string    `json:"content,omitzero"` // a text deliverable to show in the message, in Markdown
	Findings []Finding `json:"findings,omitzero"`
	Older    int       `json:"older,omitzero"`   // findings that the project had before this request
	Branch   string    `json:"branch,omitzero"`  // that Push would push
	Diff     string    `json:"diff,omitzero"`    // of that branch, unified
	Added    int       `json:"added,omitzero"`   // lines on that branch
	Removed  int       `json:"removed,omitzero"` // likewise
	Problems []string  `json:"problems,omitzero"`
}

// An Upload is a file on its way to or from Slack.
type Upload struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
}

// A Report is the office's account of one pass.
type Report struct {
	Delivery
	Number    int    `json:"number"`
	Asked     string `json:"asked"`            // the request in a line or two
	Changes   string `json:"changes,omitzero"` // what a later pass was asked to change, likewise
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

	Usage    Usage         `json:"usage"`
	Spent    Money         `json:"spent"`
	Estimate Money         `json:"estimate,omitzero"`
	Budget   Money         `json:"budget"`
	Assumed  []string      `json:"assumed,omitzero"`
	Took     time.Duration `json:"took"`
}

// FinishReport ends the pass with its report.
func (r *Request) FinishReport(round *Round, d Delivery, now time.Time, c *Company) {
	round.State, r.Stage, r.Content = Finished, Reported, d.Content
	r.Reports++
	r.Pass.Empty = r.madeNothing()
	report := &Report{
		Delivery: d, Number: r.Reports, Asked: Headline(r.Text, 300), Wrapped: r.Pass.Wrapped, Empty: r.Pass.Empty,
		Scheduled: r.Unattended(), Late: r.Late, Checklist: r.Pass.Checklist, Gaps: r.Gaps(c),
		Usage: r.Usage, Spent: r.Spent, Budget: r.Budget, Assumed: r.Assumed, Took: now.Sub(r.Pass.Began),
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
	r.offerUnheard(c)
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
