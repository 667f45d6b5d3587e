package work

import "fmt"

// Past these sizes a briefing no longer holds the whole of a request's past, so
// that a call costs no more in a long request than in a short one.
const (
	BriefedTasks = 16
	BriefedWords = 3_000 // bytes of what was said before the last report, or the last answer
)

// Long reports whether a briefing may leave out part of the request's past.
func (r *Request) Long() bool {
	size := 0
	for _, m := range r.Remarks {
		size += len(m.Text)
	}
	for _, t := range r.Tasks {
		if t.Kind == ChangesRound {
			size += len(t.Brief)
		}
	}
	for _, round := range r.Rounds {
		if round.Answer {
			size += len(round.Summary)
		}
	}
	return len(r.Tasks) > BriefedTasks || size > BriefedWords
}

// Past returns all that a briefing may leave out: the tasks with their results,
// the direct answers and then the client's remarks, each oldest first.
func (r *Request) Past(c *Company) (entries []string) {
	for _, t := range r.Tasks {
		what := fmt.Sprintf("%s's task “%s” (%s): %s", c.Employee(t.Employee).Name, t.Title, t.State, t.Brief)
		if t.Kind == ChangesRound {
			what = fmt.Sprintf("The client asked for a change (%s): %s", t.State, t.Brief)
		}
		if result := r.Result(t.ID); t.Undone {
			what += "\nThe client has undone it."
		} else if result.Summary != "" {
			what += fmt.Sprintf("\nDelivered %v: %s", result.Paths, result.Summary)
		}
		entries = append(entries, what)
	}
	for _, round := range r.Rounds {
		if round.Answer {
			entries = append(entries, "The client was answered: "+round.Summary)
		}
	}
	for _, m := range r.Remarks {
		if q := r.Question(m.Answers); q != nil {
			entries = append(entries, fmt.Sprintf("Asked “%s”, %s answered: %s", q.Text, m.From, m.words()))
		} else if !m.Discarded {
			entries = append(entries, m.From+" said: "+m.words())
		}
	}
	return entries
}
