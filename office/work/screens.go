package work

import "time"

// What follows is what the front desk shows: records gathered for one reader,
// and never stored.

// An Agenda is what is going on, for one person.
type Agenda struct {
	Person    string
	Admin     bool
	Paused    bool
	Waiting   Page[*Request] // on them
	Running   Page[*Request] // the other active requests that they may see
	Elsewhere int            // active requests that they may not see
	Spent     Money          // this month
	Cap       Money
}

// A History is a stretch of the tasks that changed a project's files, newest first.
type History struct {
	Project string
	From    TaskRef // the zero value is the newest task
	Entries []HistoryEntry
	Older   TaskRef // where the next stretch begins; zero if there is none
	Hidden  int     // requests of the project from rooms that the reader is not in
}

// A TaskRef names a task within the office.
type TaskRef struct {
	Request RequestID
	Task    TaskID
}

// A HistoryEntry is one task of a [History].
type HistoryEntry struct {
	TaskRef
	Title  string
	Who    []Badge   // made its commits, in order
	When   time.Time // the last was made, or failing that its request
	Paths  []string
	Undone bool
	Branch string // in an added repository
}

// HistoryEntry returns a task that has commits as its project's history shows it.
func (r *Request) HistoryEntry(t *Task, c *Company) HistoryEntry {
	e := HistoryEntry{
		TaskRef: TaskRef{Request: r.ID, Task: t.ID},
		Title:   t.Title, Who: r.Committers(t, c), When: r.Created, Paths: r.Result(t.ID).Paths, Undone: t.Undone, Branch: r.BranchOf(t),
	}
	for _, round := range r.Rounds {
		if round.Task == t.ID && round.Landed.After(e.When) {
			e.When = round.Landed
		}
	}
	return e
}

// Costs is a month's spending.
type Costs struct {
	Month time.Time // its first moment, in UTC
	Spent Money
	Cap   Money
	Days  []Money                  // from the 1st, up to today if the month is not over
	By    map[Dimension][]CostLine // days in order; otherwise the dearest first
}

// A CostLine is a [Total] under the name that its reader may see.
type CostLine struct {
	Total
	Name    string
	Assumed bool // it is a model whose price is not known
}

// Average is the cost of a finished task, or 0 if there was none.
func (l CostLine) Average() Money {
	if l.Tasks == 0 {
		return 0
	}
	return l.Cost / Money(l.Tasks)
}
