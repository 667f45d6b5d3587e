package agent

import (
	"fmt"
	"slices"
	"strings"
	"time"

	template "github.com/DataDog/datadog-agent/pkg/template/text"

	"deskforce/office/work"
)

// promptFuncs returns all that the prompts can call.
func promptFuncs() template.FuncMap {
	return template.FuncMap{
		"answers":      (*briefing).answers,
		"date":         (*briefing).date,
		"delivered":    (*briefing).delivered,
		"handOffsLeft": (*briefing).handOffsLeft,
		"juniors":      (*briefing).juniors,
		"minutes":      (*briefing).minutes,
		"name":         (*briefing).name,
		"remarks":      (*briefing).remarks,
		"speaksLast":   (*briefing).speaksLast,
		"staff":        (*briefing).staff,
		"underway":     (*briefing).underway,

		"changes":    changes,
		"gaps":       (*work.Request).Gaps,
		"meeting":    (*work.Request).Meeting,
		"question":   (*work.Request).Question,
		"task":       (*work.Request).Task,
		"unattended": (*work.Request).Unattended,
		"undone":     undone,

		"describe": describe,
		"fence":    fence,
		"inc":      func(n int) int { return n + 1 },
		"list":     func(items []string) string { return strings.Join(items, ", ") },
		"shorten":  shorten,
	}
}

// name returns an employee's name.
func (b *briefing) name(id work.EmployeeID) string { return b.C.Employee(id).Name }

// date writes a day as it was for the client.
func (b *briefing) date(t time.Time) string {
	if zone, err := time.LoadLocation(b.R.Zone); err == nil {
		t = t.In(zone)
	}
	return t.Format("Monday 2 January 2006, 15:04 MST")
}

// staff lists everyone, the most senior first.
func (b *briefing) staff() string {
	var people []string
	for _, e := range b.C.Staff() {
		people = append(people, fmt.Sprintf("%s (%s)", e.Name, b.C.Role(e.Role).Name))
	}
	return strings.Join(people, ", ")
}

// juniors lists those to whom the employee may hand work, or is empty.
func (b *briefing) juniors() string {
	if b.Task.Level >= work.MaxLevels || b.handOffsLeft() == 0 {
		return ""
	}
	var names []string
	for _, e := range b.C.Staff() {
		if b.C.Role(e.Role).Rank > b.Role.Rank {
			names = append(names, e.Name)
		}
	}
	return strings.Join(names, ", ")
}

// handOffsLeft is how many more hand-offs the task may make.
func (b *briefing) handOffsLeft() int {
	return max(work.MaxHandOffs-b.R.HandOffs(b.Task.ID)-len(b.HandOffs), 0)
}

// remarks returns what clients have said that the employee is to know.
func (b *briefing) remarks() []*work.Remark {
	return slices.DeleteFunc(slices.Clone(b.R.Remarks), func(m *work.Remark) bool { return !m.For(b.Me.ID, b.Kind) })
}

// answers returns the direct answers that the client has had.
func (b *briefing) answers() []string {
	var answers []string
	for _, round := range b.R.Rounds {
		if round.Answer {
			answers = append(answers, round.Summary)
		}
	}
	return answers
}

// delivered returns the tasks that have something to show, with their results.
func (b *briefing) delivered() []work.Credit {
	var credits []work.Credit
	for _, t := range b.R.Tasks {
		if result := b.R.Result(t.ID); result.Summary != "" && !t.Undone {
			if !b.buildsOn(t) && len(result.Paths) > 0 { // its files say the rest
				result.Summary = shorten(result.Summary, summaryLength)
			}
			credits = append(credits, work.Credit{Who: b.C.Badge(t.Employee), Title: t.Title, Text: result.Summary, Paths: result.Paths})
		}
	}
	return credits
}

// underway returns the other tasks that name files and are still to deliver.
func (b *briefing) underway() []*work.Task {
	return slices.DeleteFunc(slices.Clone(b.R.Tasks), func(t *work.Task) bool {
		return t.Over() || len(t.Files) == 0 || b.R.Within(b.Task, t.ID)
	})
}

// undone lists the titles of a request's tasks that a client has undone.
func undone(r *work.Request) []string {
	var titles []string
	for _, t := range r.Tasks {
		if t.Undone {
			titles = append(titles, t.Title)
		}
	}
	return titles
}

// changes returns what the client asked to have changed in a request.
func changes(r *work.Request) []string {
	var briefs []string
	for _, t := range r.Tasks {
		if t.Kind == work.ChangesRound && t.State != work.Stopped {
			briefs = append(briefs, t.Brief)
		}
	}
	return briefs
}

// minutes returns what has been said in the meeting of the task.
func (b *briefing) minutes() []*work.Round {
	m := b.R.Meeting(b.Task)
	if m == nil {
		return nil
	}
	return slices.DeleteFunc(b.R.Minutes(m), func(round *work.Round) bool { return round.State != work.Finished })
}

// speaksLast reports whether the employee's turn closes the meeting.
func (b *briefing) speaksLast() bool {
	speakers := b.R.Meeting(b.Task).Speakers
	return speakers[len(speakers)-1] == b.Task.ID
}
