package project

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"deskforce/git"
	"deskforce/office/work"
)

// BranchPrefix starts the name of every branch that the office commits to in an added repository.
const BranchPrefix = git.OwnPrefix

// unresolvedLine ends the message of a merge that has conflict marks in it. Such a
// commit is on no branch: it is only the base of the drafts that resolve it.
const unresolvedLine = "Deskforce-Unresolved: true"

var theOffice = git.Author{Name: "Deskforce", Email: "office@deskforce.invalid"}

// An ownBranch is one of the office's in an added repository, under the project's lock.
type ownBranch struct {
	store         *Store
	repo          *git.Repo
	project, name string
	tip           git.Hash // zero until it has a commit
}

// onBranch runs use, and again if real git moves the branch meanwhile.
func (s *Store) onBranch(name, branch string, use func(*ownBranch) error) error {
	if !strings.HasPrefix(branch, BranchPrefix) {
		return fmt.Errorf("%s is not one of the office's branches", branch)
	}
	return s.persistently(name, func(repo *git.Repo) error {
		tip, err := repo.Branch(branch)
		if err != nil {
			return err
		}
		return use(&ownBranch{s, repo, name, branch, tip})
	})
}

func (b *ownBranch) moveTo(commit git.Hash) error {
	if err := b.repo.MoveBranch(b.name, b.tip, commit); err != nil {
		return err
	}
	b.tip = commit
	return nil
}

// mergeOver begins a merge over a commit's files.
func (b *ownBranch) mergeOver(commit git.Hash) (*merge, error) {
	tree, err := b.repo.Tree(commit)
	return &merge{Draft: b.store.draftOver(b.project, b.repo, commit, tree)}, err
}

// A Checkpoint is a branch that has been made ready for a pass.
type Checkpoint struct {
	Branch   string
	Fork     string      // the newest commit that it shares with the default branch
	TookIn   bool        // others had pushed to it
	Conflict *work.Merge // that stopped a merge, and is for the team to resolve
}

// Resume takes in what others have pushed to a branch, and with update also the default branch.
// It returns the zero Checkpoint, and changes nothing, if the branch has been merged.
func (s *Store) Resume(ctx context.Context, name, branch string, update bool) (c Checkpoint, err error) {
	fetched, err := s.fetch(ctx, name, branch)
	if err != nil {
		return Checkpoint{}, err
	}
	err = s.onBranch(name, branch, func(b *ownBranch) error {
		if merged, err := b.isMerged(fetched); merged || err != nil {
			return err
		}
		c, err = b.resume(fetched, update)
		return err
	})
	return c, err
}

func (b *ownBranch) resume(fetched git.Fetched, update bool) (c Checkpoint, err error) {
	before := b.tip
	if c.Conflict, err = b.takeInPushed(fetched); err != nil {
		return c, err
	}
	c.Branch, c.TookIn = b.name, b.tip != before
	bare, err := b.repo.Contains(fetched.Default, b.tip) // it has no commit of its own yet
	if err != nil {
		return c, err
	}
	if c.Conflict == nil && (update || bare) {
		main, err := b.repo.DefaultBranch()
		if err != nil {
			return c, err
		}
		if c.Conflict, err = b.takeIn(fetched.Default, main); err != nil {
			return c, err
		}
	}
	c.Fork, err = b.fork(b.tip, fetched.Default)
	if err != nil || c.Conflict == nil {
		return c, err
	}
	unresolved, _ := git.ParseHash(c.Conflict.Commit) // it was just made
	c.Conflict.Fork, err = b.fork(unresolved, fetched.Default)
	return c, err
}

func (b *ownBranch) fork(commit, main git.Hash) (string, error) {
	fork, err := b.repo.MergeBase(commit, main)
	return git.FormatHash(fork), err
}

// Begin starts a branch at the remote's default branch, freshly fetched, under the wanted
// name or, if the remote has that already, under one with a number.
func (s *Store) Begin(ctx context.Context, name, wanted string) (c Checkpoint, err error) {
	for n := 1; c.Branch == "" && err == nil; n++ {
		branch := wanted
		if n > 1 {
			branch = fmt.Sprint(wanted, "-", n)
		}
		var fetched git.Fetched
		fetched, err = s.fetch(ctx, name, branch)
		if err == nil && fetched.Branch.IsZero() {
			err = s.onBranch(name, branch, func(b *ownBranch) (err error) {
				c, err = b.resume(fetched, false)
				return err
			})
		}
	}
	return c, err
}

// takeInPushed takes in the remote's branch of the same name. If someone has rewritten that,
// what they dropped from it is not brought back.
func (b *ownBranch) takeInPushed(f git.Fetched) (*work.Merge, error) {
	extended, err := b.repo.Contains(f.Branch, f.Before)
	switch {
	case err != nil || f.Branch.IsZero():
		return nil, err
	case extended:
	case b.tip == f.Before:
		return nil, b.moveTo(f.Branch)
	default:
		if replayed, err := b.replay(f.Before, f.Branch); replayed || err != nil {
			return nil, err
		}
	}
	return b.takeIn(f.Branch, "origin/"+b.name)
}

// replay makes one commit on onto of all that the branch has gained since a commit, unless that conflicts.
func (b *ownBranch) replay(since, onto git.Hash) (replayed bool, err error) {
	if ahead, err := b.repo.Contains(b.tip, since); !ahead || err != nil {
		return false, err
	}
	m, err := b.mergeOver(onto)
	if err != nil {
		return false, err
	}
	if err := m.applyRange(since, b.tip); err != nil || m.conflicts != nil {
		return false, err
	}
	last, err := b.repo.Lookup(b.tip)
	if err != nil {
		return false, err
	}
	commit, err := b.repo.Store(m.tree, m.contents, theOffice, last.Subject, onto)
	if err != nil {
		return false, err
	}
	return true, b.moveTo(commit)
}

// takeIn merges a commit into the branch. On a conflict the branch stays where it is.
func (b *ownBranch) takeIn(incoming git.Hash, from string) (*work.Merge, error) {
	switch base, err := b.repo.MergeBase(b.tip, incoming); {
	case err != nil || incoming.IsZero() || base == incoming:
		return nil, err
	case base == b.tip:
		return nil, b.moveTo(incoming)
	}
	m, marked, err := b.mergeWith(incoming)
	if err != nil {
		return nil, err
	}
	message := fmt.Sprintf("Merge branch '%s' into %s", from, b.name)
	if marked != nil {
		message += "\n\n" + unresolvedLine
	}
	commit, err := b.repo.Store(m.tree, m.contents, theOffice, message, b.tip, incoming)
	switch {
	case err != nil:
		return nil, err
	case marked != nil:
		return &work.Merge{Commit: commit.String(), From: from, Paths: marked}, nil
	}
	return nil, b.moveTo(commit)
}

// mergeWith merges a commit's history over the tip in memory, and returns the paths that conflict.
func (b *ownBranch) mergeWith(incoming git.Hash) (m *merge, marked []string, err error) {
	base, err := b.repo.MergeBase(b.tip, incoming)
	if err != nil {
		return nil, nil, err
	}
	if m, err = b.mergeOver(b.tip); err != nil {
		return nil, nil, err
	}
	m.marking = true
	err = m.applyRange(base, incoming)
	marked, m.conflicts, m.marking = m.conflicts, nil, false
	slices.Sort(marked)
	return m, marked, err
}

// isMerged reports whether the branch was pushed, and all of its work has since
// reached the default branch: by a merge, or squashed or rebased.
func (b *ownBranch) isMerged(f git.Fetched) (bool, error) {
	main, err := b.repo.DefaultBranch()
	if pushed := cmp.Or(f.Branch, f.Before); err != nil || pushed.IsZero() || main == b.name {
		return false, err
	}
	tip := b.tip
	if ahead, err := b.repo.Contains(f.Branch, b.tip); err != nil {
		return false, err
	} else if ahead || b.tip == f.Before && !f.Branch.IsZero() {
		tip = f.Branch
	}
	fork, err := b.repo.MergeBase(tip, f.Default)
	if err != nil || fork == tip {
		return err == nil, err
	}
	return b.changesReached(fork, tip, f.Default)
}

// changesReached reports whether main, at any time since fork, has had every change from fork to tip.
func (b *ownBranch) changesReached(fork, tip, main git.Hash) (bool, error) {
	changes, err := deltasBetween(b.repo, fork, tip)
	if err != nil || len(changes) == 0 {
		return false, err
	}
	since, err := b.repo.Recent(main, fork)
	if err != nil {
		return false, err
	}
	var tried *git.Tree
	for _, commit := range since {
		m, err := b.mergeOver(commit.Hash)
		if err != nil {
			return false, err
		}
		if tried != nil && !slices.ContainsFunc(changes, func(d git.Delta) bool { return !tried.At(d.Path).Same(m.base.At(d.Path)) }) {
			continue
		}
		tried = m.base
		if err := m.apply(changes); err != nil || m.conflicts == nil && len(git.Compare(m.base, m.tree)) == 0 {
			return err == nil, err
		}
	}
	return false, nil
}
