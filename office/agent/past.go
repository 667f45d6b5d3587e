package agent

import (
	"slices"

	"deskforce/office/work"
)

// What follows chooses how much of a request's past a briefing holds. Only a
// [work.Request.Long] one has anything left out, which the tool recall then finds.

const (
	freshWords = 48_000 // bytes of what the client has said that no report has yet accounted for
	neighbours = 4      // tasks that are shown though the employee's does not build on them
)

// A selection is the part of a list that a briefing holds.
type selection[T any] struct {
	Shown []T
	Left  int // how many it leaves out
}

// newest selects the last items that fit a budget of bytes, and always the very last.
func newest[T any](items []T, budget int, size func(T) int) selection[T] {
	first := len(items)
	for ; first > 0; first-- {
		budget -= size(items[first-1])
		if budget < 0 && first < len(items) {
			break
		}
	}
	return selection[T]{Shown: items[first:], Left: first}
}

// recent is [newest] for a list whose older items, up to a point, the files already
// account for. Those get a small budget, and the rest a large one.
func recent[T any](b *briefing, items []T, accounted func(T) bool, size func(T) int) selection[T] {
	cut := len(items)
	for cut > 0 && !accounted(items[cut-1]) {
		cut--
	}
	fresh := newest(items[cut:], b.room(freshWords), size)
	if fresh.Left > 0 {
		fresh.Left += cut
		return fresh
	}
	old := newest(items[:cut], work.BriefedWords, size)
	return selection[T]{Shown: items[old.Left:], Left: old.Left}
}

// room shrinks a budget each time that the round has had to start afresh for want of context.
func (b *briefing) room(budget int) int {
	if round := b.R.LiveRound(b.Task.ID); round != nil {
		budget >>= 2 * round.Restarts
	}
	return max(budget, work.BriefedWords)
}

// Remarks returns what clients have said that the employee is to know.
func (b *briefing) Remarks() selection[*work.Remark] {
	remarks := slices.DeleteFunc(slices.Clone(b.R.Remarks), func(m *work.Remark) bool { return !b.R.Concerns(m, b.Task, b.Me.ID, b.Kind) })
	return recent(b, remarks, func(m *work.Remark) bool { return m.Heard }, func(m *work.Remark) int { return len(m.Text) })
}

// Changes returns what the client has asked to have changed.
func (b *briefing) Changes() selection[*work.Task] {
	return recent(b, changes(b.R), func(t *work.Task) bool { return t.Pass < b.R.Pass.Number }, func(t *work.Task) int { return len(t.Brief) })
}

// changes returns the tasks in which the client asked for changes to a request.
func changes(r *work.Request) []*work.Task {
	return slices.DeleteFunc(slices.Clone(r.Tasks), func(t *work.Task) bool { return t.Kind != work.ChangesRound || t.State == work.Stopped })
}

// lastChanges is [changes] for an earlier request of the project.
func lastChanges(r *work.Request) []*work.Task {
	return newest(changes(r), work.BriefedWords/2, func(t *work.Task) int { return min(len(t.Brief), 400) }).Shown
}

// Answers returns the direct answers that the client has had.
func (b *briefing) Answers() selection[string] {
	var answers []string
	for _, round := range b.R.Rounds {
		if round.Answer {
			answers = append(answers, round.Summary)
		}
	}
	return newest(answers, 4*work.BriefedWords, func(answer string) int { return len(answer) })
}

// Delivered returns the tasks that have something to show, with their results.
func (b *briefing) Delivered() selection[work.Credit] {
	tasks := slices.DeleteFunc(slices.Clone(b.R.Tasks), func(t *work.Task) bool { return t.State == work.Pending || t.State == work.Held || t.Undone })
	all := len(tasks)
	var credits []work.Credit
	for _, t := range b.nearest(tasks) {
		result := b.R.Result(t.ID)
		if result.Summary == "" {
			all--
			continue
		}
		if !b.buildsOn(t) && len(result.Paths) > 0 { // its files say the rest
			result.Summary = shorten(result.Summary, summaryLength)
		}
		credits = append(credits, work.Credit{Who: b.C.Badge(t.Employee), Title: t.Title, Text: result.Summary, Paths: result.Paths})
	}
	if b.R.Long() {
		credits = newest(credits, b.room(freshWords), func(c work.Credit) int { return len(c.Text) }).Shown
	}
	return selection[work.Credit]{Shown: credits, Left: all - len(credits)}
}

// Underway returns the other tasks that name files and are still to deliver.
func (b *briefing) Underway() []*work.Task {
	return slices.DeleteFunc(slices.Clone(b.R.Tasks), func(t *work.Task) bool {
		return t.Over() || len(t.Files) == 0 || b.R.Within(b.Task, t.ID)
	})
}

// Beside returns those of [briefing.Underway] that the employee is told of.
func (b *briefing) Beside() []*work.Task { return b.nearest(b.Underway()) }

// Gaps returns the latest of what the pass has left undone.
func (b *briefing) Gaps() []string {
	return newest(b.R.Gaps(b.C), work.BriefedWords, func(gap string) int { return len(gap) }).Shown
}

// nearest keeps, of a request with many tasks, those that the employee's is joined
// to, and the last few beside it.
func (b *briefing) nearest(tasks []*work.Task) (kept []*work.Task) {
	if len(b.R.Tasks) <= work.BriefedTasks {
		return tasks
	}
	room := neighbours
	for _, t := range slices.Backward(tasks) {
		switch {
		case b.joinedTo(t):
			kept = append(kept, t)
		case room > 0 && b.besides(t):
			kept, room = append(kept, t), room-1
		}
	}
	slices.Reverse(kept)
	return kept
}

// joinedTo reports whether a task is the employee's, or directly above, beneath or before
// it. Whoever answers for a pass is joined to its topmost tasks and their steps.
func (b *briefing) joinedTo(t *work.Task) bool {
	own := b.Task
	top := t.Parent == 0 || b.R.Task(t.Parent).Parent == 0
	return t == own || t.ID == own.Parent || t.Parent == own.ID || t.ID == own.Redoes || slices.Contains(own.Follows, t.ID) ||
		own.Parent == 0 && top && t.Pass == own.Pass
}

// besides reports whether a task was handed out with the employee's, or with one that it is part of.
func (b *briefing) besides(t *work.Task) bool { return t.Parent == 0 || b.R.Within(b.Task, t.Parent) }
