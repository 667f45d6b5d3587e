package office

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"deskforce/office/forge"
	"deskforce/office/progress"
	"deskforce/office/project"
	"deskforce/office/work"
	"deskforce/storage"
)

// Push sends a request's branch to the repository that its project was added from,
// and says so in the thread. Comments that the branch now deals with are answered.
func (o *Office) Push(ctx context.Context, a Actor, id work.RequestID) error {
	r, err := o.Request(a, Decide, id)
	if err != nil {
		return err
	}
	if r.Branch == "" {
		return work.Refuse("This request has no branch to push: its project was not added from a repository.")
	}
	if err := checkStillUsable(o.db.Queries, a, r); err != nil {
		return err
	}
	if err := o.mounter().Push(ctx, r.Project, r.Branch); errors.As(err, new(*work.Refusal)) {
		return err
	} else if err != nil {
		return refuseGit("The branch was not pushed", err)
	}
	return o.write(a, func(tx *storage.Tx) error {
		text := fmt.Sprintf("pushed the branch %s.", r.Branch)
		owner, err := tx.WithPullFor(r.Project, r.Branch)
		if err != nil {
			return err
		}
		p, err := tx.Project(r.Project)
		if err != nil {
			return err
		}
		if link := project.PullRequestURL(p.Remote, r.Branch); owner == nil && link != "" {
			text += " Open a pull request: " + link
		} else if owner != nil && owner.Pull.State == work.PullOpen {
			text += fmt.Sprintf(" Pull request #%d has the update.", owner.Pull.Number)
			owner.Pull.Pushed()
			if err := progress.Save(tx, owner, o.config.Now()); err != nil {
				return err
			}
		}
		return tx.Notify(work.Notice{Request: id, Text: &work.TextNotice{By: a.Name, Text: text}})
	})
}

// ProposePull returns what the form for a request's pull request starts with.
func (o *Office) ProposePull(a Actor, id work.RequestID) (*work.Request, work.Proposal, error) {
	r, err := o.Request(a, Decide, id)
	if err != nil {
		return nil, work.Proposal{}, err
	}
	p, err := mayOpenPull(o.db.Queries, a, r)
	if err != nil {
		return nil, work.Proposal{}, err
	}
	if _, _, err := o.config.Projects.Site(p.Name); err != nil {
		return nil, work.Proposal{}, &work.Refusal{Text: err.Error(), AskAdmin: true}
	}
	if r.Pull != nil && r.Pull.State == work.PullRefused {
		return r, r.Pull.Proposal, nil
	}
	subjects, err := o.config.Projects.OwnSubjects(p.Name, r.Branch, r.Base)
	if err != nil {
		return nil, work.Proposal{}, refuseGit("The branch cannot be read", err)
	}
	if len(subjects) == 0 {
		return nil, work.Proposal{}, work.Refuse("This branch has no commits of its own, so there is nothing to propose.")
	}
	proposal := work.Proposal{Title: subjects[0], Body: "- " + strings.Join(subjects, "\n- ")}
	if !r.Discreet(p) {
		first, err := o.db.Report(r.ID, 1)
		if err == nil && len(r.Former) == 0 { // a later summary tells only of its changes
			proposal.Body = cmp.Or(first.Summary, proposal.Body)
		}
	}
	proposal.Body = forge.Inert(proposal.Body)
	return r, proposal, nil
}

func mayOpenPull(q storage.Queries, a Actor, r *work.Request) (*work.Project, error) {
	if err := cmp.Or(checkStillUsable(q, a, r), r.TakesPull()); err != nil {
		return nil, err
	}
	p, err := q.Project(r.Project)
	if err != nil {
		return nil, err
	}
	if !project.MayHavePulls(p.Remote) {
		return nil, work.Refuse("Deskforce opens pull requests on GitHub, GitLab, Gitea and Forgejo only. Press Push, and open it by hand.")
	}
	owner, err := q.WithPullFor(r.Project, r.Branch)
	if owner != nil {
		return nil, owner.Pull.Exists()
	}
	return p, err
}

// OpenPull has a request's branch pushed, and a pull request opened for it. The thread gets the link.
func (o *Office) OpenPull(a Actor, id work.RequestID, proposal work.Proposal) error {
	return o.change(a, Decide, id, func(tx *storage.Tx, r *work.Request) error {
		if _, err := mayOpenPull(tx.Queries, a, r); err != nil {
			return err
		}
		if err := r.AskForPull(proposal); err != nil {
			return err
		}
		return tx.WatchPull(r)
	})
}

// DealWithFeedback has the team bring a pull request's branch up to date with its
// base, or else deal with the comments and failures that wait.
func (o *Office) DealWithFeedback(a Actor, id work.RequestID, conflict bool) error {
	return o.change(a, Decide, id, func(tx *storage.Tx, r *work.Request) error {
		if err := checkStillUsable(tx.Queries, a, r); err != nil {
			return err
		}
		return r.DealWith(conflict, a.Name, o.config.Now())
	})
}

// SetUnaided says whether a request deals with its pull request's feedback by itself.
func (o *Office) SetUnaided(a Actor, id work.RequestID, unaided bool) error {
	return o.decide(a, id, func(r *work.Request, _ *work.Company) error { return r.SetUnaided(unaided, a.Name) })
}
