package agent

import (
	"slices"

	"deskforce/office/material"
	"deskforce/office/tools"
	"deskforce/office/work"
)

// unfinished is what Wrap up stopped in earlier passes, for when the client asks for the rest.
type unfinished struct {
	Steps  []*work.Task
	Drafts []string // their paths
	Shown  []material.Excerpt
}

// briefUnfinished gives the stopped steps to whoever may take them up or hand them on.
func (s *runner) briefUnfinished(b *briefing) error {
	steps := s.r.Unfinished()
	if len(steps) == 0 || !b.Kind.Has(work.HandsOff) {
		return nil
	}
	drafts, err := tools.UnfinishedDrafts(s.DB.Queries, s.r)
	if err != nil {
		return err
	}
	files, err := s.Projects.Draft("", "", drafts)
	if err != nil {
		return err
	}
	b.Unfinished = &unfinished{Steps: steps}
	for _, c := range drafts {
		b.Unfinished.Drafts = append(b.Unfinished.Drafts, c.Path)
	}
	slices.Sort(b.Unfinished.Drafts)
	b.Unfinished.Shown, _, err = material.Excerpts(files, b.Unfinished.Drafts, extraBudget>>(2*s.round.Restarts))
	return err
}
