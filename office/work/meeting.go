package work

import "slices"

// A Meeting decides who changes what in files that several tasks name.
type Meeting struct {
	Tasks    []TaskID `json:"tasks"`
	Speakers []TaskID `json:"speakers"` // one task of each employee, in speaking order
	Files    []string `json:"files"`
	Over     bool     `json:"over,omitzero"`
}

// Meeting returns the meeting that a task is or was in, or nil.
func (r *Request) Meeting(t *Task) *Meeting { return numbered(r.Meetings, t.Meeting) }

// InMeeting reports whether a task waits for its meeting to end.
func (r *Request) InMeeting(t *Task) bool {
	m := r.Meeting(t)
	return m != nil && !m.Over
}

// Minutes returns a meeting's rounds so far, in order. The last one's summary
// is the split.
func (r *Request) Minutes(m *Meeting) []*Round {
	var rounds []*Round
	for _, round := range r.Rounds {
		if round.Kind == MeetingRound && slices.Contains(m.Speakers, round.Task) {
			rounds = append(rounds, round)
		}
	}
	return rounds
}

// callMeetings gathers the due tasks of different employees that name the same
// files, and gives the floor to the next speaker of each meeting.
func (r *Request) callMeetings() {
	var due []*Task
	for _, t := range r.Tasks {
		if r.due(t) && t.Meeting == 0 {
			due = append(due, t)
		}
	}
	for len(due) > 1 {
		var group []*Task
		group, due = linked(due)
		r.convene(group)
	}
	for _, m := range r.Meetings {
		switch minutes := r.Minutes(m); {
		case m.Over || slices.ContainsFunc(minutes, (*Round).Live):
		case len(minutes) == len(m.Speakers) || r.Pass.Wrapped:
			m.Over = true
		default:
			r.addRound(MeetingRound, r.Task(m.Speakers[len(minutes)]))
		}
	}
}

// linked splits tasks into those that shared files join to the first, and the rest.
func linked(tasks []*Task) (group, rest []*Task) {
	group, rest = []*Task{tasks[0]}, slices.Clone(tasks[1:])
	for i := 0; i < len(group); i++ {
		names := group[i].Names()
		rest = slices.DeleteFunc(rest, func(t *Task) bool {
			shares := overlap(names, t.Names())
			if shares {
				group = append(group, t)
			}
			return shares
		})
	}
	slices.SortFunc(group, func(a, b *Task) int { return int(a.ID - b.ID) })
	return group, rest
}

// convene makes a meeting of the tasks, unless they are all one employee's.
func (r *Request) convene(group []*Task) {
	m, present, named := &Meeting{}, map[EmployeeID]bool{}, map[string]int{}
	for _, t := range group {
		m.Tasks = append(m.Tasks, t.ID)
		if !present[t.Employee] {
			present[t.Employee] = true
			m.Speakers = append(m.Speakers, t.ID)
		}
		for _, name := range t.Names() {
			named[name]++
			if named[name] == 2 {
				m.Files = append(m.Files, t.spelling(name))
			}
		}
	}
	if len(m.Speakers) < 2 {
		return
	}
	r.Meetings = append(r.Meetings, m)
	for _, t := range group {
		t.Meeting = len(r.Meetings)
	}
}
