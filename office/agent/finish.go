package agent

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"deskforce/office/material"
	"deskforce/office/mount"
	"deskforce/office/project"
	"deskforce/office/tools"
	"deskforce/office/work"
	"deskforce/storage"
)

// conclude ends the round and returns [ErrOver], unless steering or a conflict
// stands in the way, which the result then explains.
func (s *runner) conclude(ctx context.Context, o work.Outcome) (_ tools.Result, err error) {
	steered := tools.Result{Text: "Not finished yet: the client has said something new. Act on it, then finish again.", MustSee: true}
	if o.Plan != nil || len(s.round.HandOffs) > 0 {
		if o.Earlier, err = s.DB.EarlierWork(s.r); err != nil {
			return tools.Result{}, err
		}
	}
	if len(o.Answers) > 0 && s.r.Branch != "" {
		if discreet, err := s.mounter.Discreet(s.r); err != nil {
			return tools.Result{}, err
		} else if discreet {
			o.Answers = nil // they would be read outside the conversation
		}
	}
	if s.lands() {
		// From here on neither steering nor Cancel stops the commit.
		err := s.store(func(_ *storage.Tx, r *work.Request, round *work.Round) error {
			round.Landing = round.Landing || !r.Steered(round)
			return nil
		})
		if err != nil || !s.round.Landing {
			return steered, err
		}
		landing, err := s.land(ctx, o)
		if err != nil {
			return tools.Result{}, err
		}
		if len(landing.Conflicts) > 0 {
			return s.rebase(landing)
		}
		o.Commit, o.Paths = landing.Commit, landing.Paths
	}
	landed := s.Now()
	return steered, s.store(func(tx *storage.Tx, r *work.Request, round *work.Round) error {
		if !round.Landing && r.Steered(round) {
			return nil
		}
		round.Replaced = slices.DeleteFunc(slices.Clone(round.Replaced), func(path string) bool { return slices.Contains(o.Paths, path) })
		if o.Commit != "" {
			round.Landed = landed
		}
		r.Finish(round, o, tx.Company())
		return errors.Join(tx.DropDraft(r.ID, round.Task), tx.DropUnusedParts(r.ID, round.Task))
	})
}

// lands reports whether finishing has anything to put in the project: changes, a merge,
// attachments, or a name that hand-offs are about to need.
func (s *runner) lands() bool {
	return s.round.Kind.Has(work.Lands) &&
		(len(s.own) > 0 || s.r.Resolves(s.round) || s.r.Branch == "" && s.r.Unsaved() || s.r.Project == "" && len(s.round.HandOffs) > 0)
}

// land commits the draft in the employee's name, once.
func (s *runner) land(ctx context.Context, o work.Outcome) (landing project.Landing, err error) {
	r, err := s.mounter.Mount(ctx, s.r, true)
	if err != nil {
		return landing, err
	}
	s.r = r
	message, err := s.mounter.Message(r, o.Message, work.Headline(r.RoundTitle(s.round), 72)+"\n\n"+o.Summary)
	if err != nil {
		return landing, err
	}
	base, err := s.baseForRemovals()
	if err != nil {
		return landing, err
	}
	landing, err = s.commit(base, slices.Collect(maps.Values(s.own)), message)
	if len(landing.Conflicts) > 0 && err == nil {
		landing, err = s.landOverAttachments(landing, message)
	}
	if errors.As(err, new(project.Mistake)) {
		s.unland()
	}
	return landing, err
}

func (s *runner) commit(base string, changes []work.Change, message string) (project.Landing, error) {
	draft, err := s.Projects.Draft(s.r.Project, base, changes)
	if err != nil {
		return project.Landing{}, err
	}
	author := project.Author{Name: s.round.Speaker, Email: fmt.Sprintf("employee-%d@deskforce.invalid", s.round.Employee)}
	key := mount.CommitKey(s.DB.Company(), s.r.ID, fmt.Sprintf("round-%d.%d", s.round.ID, s.round.Conversation))
	return s.Projects.Commit(draft, project.Deed{Branch: s.r.Branch, By: author, Message: message, Key: key})
}

// baseForRemovals returns the commit that the draft's changes are taken against. That is the round's base, unless
// it removed an attachment that the base lacks, and attachments are all that has been committed since.
func (s *runner) baseForRemovals() (string, error) {
	laid, err := s.mounter.Attachments(s.r, s.round.Attached)
	if err != nil || !slices.ContainsFunc(laid, func(c work.Change) bool { return s.own[c.Path].Deleted }) {
		return s.round.Base, err
	}
	head, err := s.Projects.Head(s.r.Project, s.r.Branch)
	if err != nil {
		return "", err
	}
	seen, unseen := s.Projects.Draft(s.r.Project, s.round.Base, laid)
	now, unread := s.Projects.Draft(s.r.Project, head, nil)
	if err := errors.Join(unseen, unread); err != nil || !slices.Equal(seen.Files(), now.Files()) {
		return s.round.Base, err
	}
	return head, nil
}

// landOverAttachments tries again if the only conflicts are with attachments as
// the client sent them. The draft was laid over those, though its base lacks them.
func (s *runner) landOverAttachments(conflict project.Landing, message string) (project.Landing, error) {
	laid, err := s.mounter.Attachments(s.r, s.round.Attached)
	if err != nil {
		return conflict, err
	}
	head, err := s.Projects.Draft(s.r.Project, conflict.Base, nil)
	if err != nil {
		return conflict, err
	}
	changes := slices.Clone(conflict.Changes)
	for _, path := range conflict.Conflicts {
		now, err := head.Read(path)
		if err != nil || !slices.ContainsFunc(laid, func(c work.Change) bool { return c.Path == path && bytes.Equal(c.Content, now) }) {
			return conflict, nil
		}
		changes = append(changes, s.own[path])
	}
	return s.commit(conflict.Base, changes, message)
}

func (s *runner) unland() {
	s.visible = true
	s.record(func(_ *storage.Tx, r *work.Request, round *work.Round) error {
		r.Unland(round)
		return nil
	})
}

// rebase moves the draft onto what colleagues have committed, and shows the
// employee their version of each file that both changed.
func (s *runner) rebase(landing project.Landing) (tools.Result, error) {
	s.unland()
	s.record(func(tx *storage.Tx, r *work.Request, round *work.Round) error { return tx.DropDraft(r.ID, round.Task) })
	attached := mount.Saved(s.r)
	s.edit(func(round *work.Round) {
		round.Base, round.Attached = landing.Base, attached
		round.Replaced = slices.Compact(slices.Sorted(slices.Values(slices.Concat(round.Replaced, landing.Conflicts))))
	})
	s.own, s.unsaved = map[string]work.Change{}, nil
	s.write(landing.Changes...)
	if err := s.layDraft(); err != nil {
		return tools.Result{}, err
	}
	shown, _, err := material.Excerpts(s.draft, landing.Conflicts, material.MostBytes)
	if err != nil {
		return tools.Result{}, err
	}
	text, err := s.prompts.render("conflict.md", struct {
		Paths, Blocked []string
		Shown          []material.Excerpt
	}{landing.Conflicts, landing.Blocked, shown})
	return tools.Result{Text: text, MustSee: true}, err
}
