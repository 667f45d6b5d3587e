package work

import (
	"fmt"
	"slices"
	"strings"
)

// Edited returns the plan as the client left it in the form. The edit's steps
// have the places of the plan's, and a blank brief if they were removed.
//
// What the client did not touch gives way to what they did: a rewritten brief
// loses its old title and files, and a removed step the deliverables that were
// its alone. The plan lists what they removed.
func (p Plan) Edited(edit Plan, c *Company) Plan {
	steps := slices.Clone(edit.Steps)
	var removed []string
	var gone []Step
	for i, was := range p.Steps[:min(len(p.Steps), len(steps))] {
		now := &steps[i]
		switch {
		case strings.TrimSpace(now.Brief) == "":
			removed = append(removed, fmt.Sprintf("%s's step “%s”", c.Employee(was.Employee).Name, was.Title)+inFiles(was.Files))
			gone = append(gone, was)
		case now.Brief != was.Brief:
			now.follow(was)
			gone = append(gone, was)
		}
	}
	for _, deliverable := range p.Deliverables {
		if !slices.Contains(edit.Deliverables, deliverable) {
			removed = append(removed, "the deliverable “"+deliverable+"”")
		}
	}
	steps = WithoutBlanks(steps)
	p.Deliverables = slices.DeleteFunc(slices.Clone(edit.Deliverables), func(deliverable string) bool {
		return slices.Contains(p.Deliverables, deliverable) && orphaned(deliverable, gone, steps)
	})
	p.Summary, p.Steps, p.Removed, p.Amended = edit.Summary, steps, removed, true
	return p
}

func inFiles(files []string) string {
	if len(files) == 0 {
		return ""
	}
	return ", in " + strings.Join(files, ", ")
}

// follow brings the title and files of a step into line with its changed brief,
// if the client left them as they were.
func (s *Step) follow(was Step) {
	old := termsOf(was.Brief)
	rewritten := 2*common(old, termsOf(s.Brief)) <= len(old)
	if rewritten && s.Title == was.Title {
		s.Title = ""
	}
	if !slices.Equal(s.Files, was.Files) {
		return
	}
	s.Files = slices.DeleteFunc(slices.Clone(s.Files), func(file string) bool {
		return !mentions(s.Brief, file) && (rewritten || mentions(was.Brief, file))
	})
}

func mentions(text, file string) bool { return strings.Contains(Fold(text), fileKey(file)) }

// orphaned reports whether a deliverable was that of a step which is gone, and is
// no remaining step's: by the files that it names, or else by most of its words.
func orphaned(deliverable string, gone, kept []Step) bool {
	names := func(s Step) bool {
		return slices.ContainsFunc(s.Names(), func(file string) bool { return mentions(deliverable, file) })
	}
	if slices.ContainsFunc(kept, names) {
		return false
	}
	if slices.ContainsFunc(gone, names) {
		return true
	}
	terms := termsOf(deliverable)
	match := func(steps []Step) (best int) {
		for _, s := range steps {
			best = max(best, common(terms, termsOf(s.Title+"\n"+s.Brief)))
		}
		return best
	}
	return 2*match(gone) > len(terms) && 2*match(kept) < len(terms)
}

func termsOf(text string) map[string]bool {
	terms := map[string]bool{}
	scanTerms(text, func(term string, _ bool) { terms[term] = true })
	return terms
}

func common(a, b map[string]bool) (n int) {
	for term := range a {
		if b[term] {
			n++
		}
	}
	return n
}
