package work

import (
	"fmt"
	"slices"
)

// A HandOff is a step that a manager wants to give away, with all that the
// rules need to judge it.
type HandOff struct {
	Giver  EmployeeID
	Level  int // of the giver's task
	Number int // among that task's hand-offs, from 1
	Step   Step
	Others []Wording // the project's tasks that it must not repeat
}

// Breach names the first of the four rules that the hand-off breaks, or is empty.
func (h HandOff) Breach(c *Company) string {
	giver, receiver := c.Badge(h.Giver), c.Badge(h.Step.Employee)
	switch {
	case c.RoleOf(h.Step.Employee).Rank <= c.RoleOf(h.Giver).Rank:
		return fmt.Sprintf("Work is handed down only, and %s (%s) is not junior to %s (%s).", receiver.Name, receiver.Role, giver.Name, giver.Role)
	case h.Level >= MaxLevels:
		return fmt.Sprintf("Work goes %d levels deep at most, and %s is on level %d.", MaxLevels, giver.Name, h.Level)
	case h.Number > MaxHandOffs:
		return fmt.Sprintf("A task has %d hand-offs at most, and this is number %d.", MaxHandOffs, h.Number)
	}
	if i := slices.IndexFunc(h.Others, h.Step.wording().Repeats); i >= 0 {
		return fmt.Sprintf("It looks like a duplicate of “%s”.", h.Others[i].Title)
	}
	return ""
}

func (s Step) wording() Wording { return Wording{Title: s.Title, Brief: s.Brief, Files: s.Files} }

// Wordings returns the tasks of this request that a later one must not repeat.
func (r *Request) Wordings() []Wording { return r.wordings(func(*Task) bool { return true }) }

func (r *Request) wordings(include func(*Task) bool) []Wording {
	var all []Wording
	for _, t := range r.Tasks {
		if !r.stands(t) || !include(t) {
			continue
		}
		w := t.wording()
		if t == r.Root() {
			w.Brief = r.Text
		}
		all = append(all, w)
	}
	return all
}

// stands reports whether a task is work that was done, or still may be.
func (r *Request) stands(t *Task) bool {
	if round := r.LiveRound(t.ID); round != nil && round.State == Failed {
		return false
	}
	if t == r.Root() && len(r.Result(t.ID).Commits) == 0 {
		return false // the tasks beneath it are the work
	}
	return t.Kind == WorkRound && !t.Undone && (t.State == Done || !t.Over())
}

// handOff turns the hand-offs of a finished round into tasks, holding those
// that break a rule.
func (r *Request) handOff(round *Round, earlier []Wording, c *Company) {
	giver, held := r.Task(round.Task), false
	for _, s := range round.HandOffs {
		// A manager may pass on their own task, and changes may redo earlier passes.
		others := r.wordings(func(t *Task) bool { return t.Pass == r.Pass.Number && !r.Within(giver, t.ID) })
		s.Breach = HandOff{
			Giver: round.Employee, Level: giver.Level, Number: r.HandOffs(giver.ID) + 1,
			Step: s, Others: append(others, earlier...),
		}.Breach(c)
		t := r.addTask(Task{Step: s, Kind: WorkRound, Parent: giver.ID, Giver: round.Employee, Level: giver.Level + 1, Origin: round.ID})
		if s.Breach != "" {
			t.State, held = Held, true
		}
	}
	round.HandOffs = nil
	if held {
		r.notify(r.heldNotice(round.ID, c))
	}
}

// Decide approves or declines a held hand-off.
func (r *Request) Decide(id TaskID, approve bool, by string, c *Company) error {
	t := r.Task(id)
	if t == nil || t.State != Held {
		return Refuse("That hand-off is no longer waiting. The board shows where it stands.")
	}
	t.State, t.DecidedBy = Declined, by
	if approve {
		t.State = Pending
	}
	r.notify(r.heldNotice(t.Origin, c).edit())
	return nil
}
