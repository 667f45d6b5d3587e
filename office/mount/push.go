package mount

import (
	"context"
	"slices"

	"deskforce/office/work"
	"deskforce/storage"
)

// Hold reserves a project's branch, or with "" one of the office's own projects, so that a request
// which starts there waits. It returns a nil release if a request is already active there.
func (m *Mounter) Hold(project, branch string) (release func(), err error) {
	release = m.Projects.Reserve(project, branch)
	active, err := m.DB.ActiveIn(project)
	if err != nil || slices.ContainsFunc(active, func(s storage.Standing) bool { return s.Place != work.Outside && s.Branch == branch }) {
		release()
		return nil, err
	}
	return release, nil
}

// Push sends a branch to the repository that its project was added from. It refuses while the team works on it.
func (m *Mounter) Push(ctx context.Context, project, branch string) error {
	release, err := m.Hold(project, branch)
	if err != nil {
		return err
	}
	if release == nil {
		return work.Refuse("The team is changing this branch. Push it from the next report.")
	}
	defer release()
	return m.Projects.Push(ctx, project, branch)
}
