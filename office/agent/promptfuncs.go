package agent

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"deskforce/office/work"
)

// What follows is for the prompts to call.

// Name returns an employee's name.
func (b *briefing) Name(id work.EmployeeID) string { return b.C.Employee(id).Name }

// Date writes a day as it was for the client.
func (b *briefing) Date(t time.Time) string {
	if zone, err := time.LoadLocation(b.R.Zone); err == nil {
		t = t.In(zone)
	}
	return t.Format("Monday 2 January 2006, 15:04 MST")
}

// Staff lists everyone, the most senior first.
func (b *briefing) Staff() string {
	var people []string
	for _, e := range b.C.Staff() {
		people = append(people, fmt.Sprintf("%s (%s)", e.Name, b.C.Role(e.Role).Name))
	}
	return strings.Join(people, ", ")
}

// Juniors lists those to whom the employee may hand work, or is empty.
func (b *briefing) Juniors() string {
	if b.Task.Level >= work.MaxLevels || b.HandOffsLeft() == 0 {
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

// HandOffsLeft is how many more hand-offs the task may make.
func (b *briefing) HandOffsLeft() int {
	return max(work.MaxHandOffs-b.R.HandOffs(b.Task.ID)-len(b.HandOffs), 0)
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

// Minutes returns what has been said in the meeting of the task.
func (b *briefing) Minutes() []*work.Round {
	m := b.R.Meeting(b.Task)
	if m == nil {
		return nil
	}
	return slices.DeleteFunc(b.R.Minutes(m), func(round *work.Round) bool { return round.State != work.Finished })
}

// SpeaksLast reports whether the employee closes the meeting.
func (b *briefing) SpeaksLast() bool {
	speakers := b.R.Meeting(b.Task).Speakers
	return speakers[len(speakers)-1] == b.Task.ID
}
