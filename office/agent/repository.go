package agent

import (
	"slices"

	"deskforce/office/material"
	"deskforce/office/work"
)

// guideBudget is how much of a repository's AGENTS.md files a briefing holds, in bytes.
const guideBudget = 32_000

// A repository is what a briefing says of one that was added.
type repository struct {
	Subjects []string           // of its last commits
	Guides   []material.Excerpt // its AGENTS.md, and those in its folders
	Unshown  []string           // guides for which there is no room
	Discreet bool
}

// briefRepository gathers how work is done in the request's repository.
func (s *runner) briefRepository() (repo *repository, err error) {
	if s.r.Branch == "" {
		return nil, nil
	}
	repo = &repository{}
	if repo.Subjects, err = s.Projects.Subjects(s.r.Project, s.r.Base); err != nil {
		return nil, err
	}
	if repo.Discreet, err = s.mounter.Discreet(s.r); err != nil {
		return nil, err
	}
	root, nested := s.draft.Guides()
	if repo.Guides, _, err = material.Excerpts(s.draft, root, min(guideBudget, s.contextLimit()/2)); err != nil {
		return nil, err
	}
	repo.Unshown = slices.Concat(root[len(repo.Guides):], nested[:min(len(nested), 20)])
	return repo, nil
}

// guides reports whether the briefing shows a file as the repository's guide.
func (repo *repository) guides(path string) bool {
	return repo != nil && slices.ContainsFunc(repo.Guides, func(e material.Excerpt) bool { return e.Path == path })
}

// branchFiles returns the files that a round must see in order to resolve a merge and deal with feedback.
func (s *runner) branchFiles() (paths []string) {
	if s.r.Resolves(s.round) {
		paths = slices.Clone(s.r.Merge.Paths)
	}
	for _, f := range s.r.Pull.Taken() {
		if f.Path != "" {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// Unresolved returns the merge that the round is to resolve, or nil.
func (b *briefing) Unresolved() *work.Merge {
	if !b.Kind.Has(work.Lands) {
		return nil
	}
	return b.R.Merge
}
