package work

import (
	"slices"
	"strings"
)

// What follows is about the last word on a pass: who has it, and what the client
// is given of it.

// Judges reports whether a round is asked for the pass's checklist, as a review
// is, and the owner's follow-up when nothing else is left.
func (r *Round) Judges() bool { return r.Kind.Has(Reviews) || r.Final }

// markFinal has the owner's follow-up stand in for the review, if it is all that is left.
func (r *Request) markFinal(round *Round) {
	others := slices.ContainsFunc(r.Tasks, func(t *Task) bool { return t.ID != round.Task && !t.Over() })
	round.Final = !others && round.Employee == r.Owner() && r.Task(round.Task).Parent == 0
}

// Alone reports whether nobody will look over the task after its employee,
// provided that they hand nothing off.
func (r *Request) Alone(t *Task) bool {
	return t.Kind.Has(HandsOff) && t.Employee == r.Owner() && !r.ExpectsReview() && r.HandOffs(t.Parent) == 0 && len(r.Children(t.ID)) == 0
}

// takeChecklist keeps a finished round's checklist, if it is one that the client is to see.
func (r *Request) takeChecklist(round *Round, checklist []Item) {
	switch {
	case len(round.HandOffs) > 0:
	case round.Judges():
		r.Pass.Checklist = checklist
		r.Pass.Reviewed = r.Pass.Reviewed || len(checklist) > 0
	case round.Kind == FixRound || r.Alone(r.Task(round.Task)):
		for _, item := range checklist {
			if i := slices.IndexFunc(r.Pass.Checklist, func(old Item) bool { return Fold(old.Text) == Fold(item.Text) }); i >= 0 {
				r.Pass.Checklist[i] = item
			} else {
				r.Pass.Checklist = append(r.Pass.Checklist, item)
			}
		}
	}
}

// landed returns the pass's finished rounds whose drafts were kept, oldest first.
func (r *Request) landed() []*Round {
	return slices.DeleteFunc(slices.Clone(r.Rounds), func(round *Round) bool {
		return round.Pass != r.Pass.Number || !round.landed()
	})
}

func (r *Round) landed() bool { return r.State == Finished && r.Kind.Has(Lands) }

// Summary returns what the client reads first about this pass: the words of whoever
// judged it last, or else of those who answer for it.
func (r *Request) Summary() string {
	for _, round := range slices.Backward(r.landed()) {
		if round.Judges() && round.Summary != "" {
			return round.Summary
		}
	}
	return r.Words()
}

// Words returns the summaries of the pass's topmost tasks, which are the result
// when no file is. The owner's own steps speak for a plan that had no follow-up.
func (r *Request) Words() string {
	var said []string
	for _, t := range r.Tasks {
		top := t.Parent == 0 || !t.HandedOff() && r.Result(t.Parent).Summary == ""
		if t.Pass == r.Pass.Number && t.Kind.Has(HandsOff) && top {
			said = append(said, r.Result(t.ID).Summary)
		}
	}
	return strings.TrimSpace(strings.Join(slices.Compact(said), "\n\n"))
}

// Chosen returns the files that are meant for the client. A pass that gives no list keeps that
// of the pass before it, and adds what it changed, unless a diff shows that.
func (r *Request) Chosen() (paths []string) {
	passes := make([][]*Round, r.Pass.Number+1)
	for _, round := range r.Rounds {
		if round.landed() {
			passes[round.Pass] = append(passes[round.Pass], round)
		}
	}
	for _, rounds := range passes {
		switch named, unnamed, whole := listed(rounds); {
		case whole && len(named) > 0:
			paths = named
		case len(paths) > 0 && r.Branch != "":
			paths = append(paths, named...)
		case len(paths) > 0:
			paths = append(append(paths, named...), unnamed...)
		}
	}
	return paths
}

// listed returns the files that one pass's rounds named for the client, and what those that named none changed.
// A judge's list replaces those before it. Without one, the list is whole only if everyone who wrote a file
// gave theirs, so that nobody's work is left out.
func listed(rounds []*Round) (named, unnamed []string, whole bool) {
	whole = true
	for _, round := range rounds {
		switch {
		case round.Judges() && len(round.Deliver) > 0:
			named, unnamed, whole = slices.Clone(round.Deliver), nil, true
		case len(round.Deliver) > 0:
			named = append(named, round.Deliver...)
		case len(round.Paths) > 0:
			unnamed, whole = append(unnamed, round.Paths...), whole && !round.Kind.Has(HandsOff)
		}
	}
	return named, unnamed, whole
}
