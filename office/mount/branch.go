package mount

import (
	"context"
	"fmt"

	"deskforce/office/project"
	"deskforce/office/work"
	"deskforce/storage"
)

// mountBranch gives a request in an added repository its branch: the one that it
// has or continues, with what others have pushed, or else a new one.
func (m *Mounter) mountBranch(ctx context.Context, r *work.Request, p *work.Project) (_ *work.Request, err error) {
	var c project.Checkpoint
	if r.Branch != "" {
		c, err = m.resume(ctx, r)
	} else if r.Trial != nil && r.Trial.Commit != "" {
		c = project.Checkpoint{Branch: branchName(r, p), Fork: r.Trial.Fork}
		err = m.Projects.BeginAt(p.Name, c.Branch, r.Trial.Commit)
	}
	if c.Branch == "" && err == nil {
		c, err = m.Projects.Begin(ctx, p.Name, branchName(r, p))
	}
	if err != nil {
		return nil, err
	}
	return m.update(r.ID, func(_ *storage.Tx, r *work.Request) error {
		r.TakeBranch(c.Branch, c.Fork, c.TookIn, c.Conflict)
		if r.Place == work.Holding {
			r.Place = work.Mounted
		}
		return nil
	})
}

// resume is [project.Store.Resume], but for a branch whose pull request was merged as it
// stands. Git cannot tell that if someone changed the work on its way in.
func (m *Mounter) resume(ctx context.Context, r *work.Request) (project.Checkpoint, error) {
	tip, err := m.Projects.Head(r.Project, r.Branch)
	if err != nil {
		return project.Checkpoint{}, err
	}
	if merged, err := m.DB.WasMerged(r.Project, r.Branch, tip); merged || err != nil {
		return project.Checkpoint{}, err
	}
	return m.Projects.Resume(ctx, r.Project, r.Branch, r.Pass.Updates)
}

func branchName(r *work.Request, p *work.Project) string {
	name := fmt.Sprint(project.BranchPrefix, r.ID)
	if !r.Discreet(p) {
		name += "-" + project.SafeName(work.Headline(r.Text, 40))
	}
	if r.HasBase { // its earlier branch was merged
		name += fmt.Sprint("-part-", len(r.Former)+2)
	}
	return name
}

// Base returns the commit that a mounted request's next draft is laid over.
func (m *Mounter) Base(r *work.Request) (string, error) {
	if r.Merge != nil {
		return r.Merge.Commit, nil
	}
	return m.Projects.Head(r.Project, r.Branch)
}

// Discreet is [work.Request.Discreet] for the request's project.
func (m *Mounter) Discreet(r *work.Request) (bool, error) {
	p, err := m.DB.Project(r.Project)
	return err == nil && r.Discreet(p), err
}

// Message returns the message of one of a request's commits. In an added repository it is the one
// written for that, and otherwise the office's own words. It is empty, for the store to describe
// the commit, where it might tell of a private conversation.
func (m *Mounter) Message(r *work.Request, forRepository, own string) (string, error) {
	switch discreet, err := m.Discreet(r); {
	case err != nil || discreet:
		return "", err
	case r.Branch != "":
		return forRepository, nil
	}
	return own, nil
}
