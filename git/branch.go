package git

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

func branchRef(branch string) (string, error) {
	ref := plumbing.NewBranchReferenceName(branch)
	if ref.Validate() != nil || branch == "HEAD" {
		return "", fmt.Errorf("%q cannot be the name of a branch", branch)
	}
	return ref.String(), nil
}

// Branch returns the commit at the tip of a branch, or zero if there is no such branch.
func (r *Repo) Branch(branch string) (Hash, error) {
	ref, err := branchRef(branch)
	if err != nil {
		return Hash{}, err
	}
	if _, err := os.Stat(r.gitPath("objects")); err != nil {
		return Hash{}, damaged(r.gitDir, "objects", err)
	}
	if err := r.recover(); err != nil {
		return Hash{}, err
	}
	return r.readRef(ref)
}

// MoveBranch takes a branch from one commit to another, on disk before it returns,
// and touches no index and no file. It fails with [ErrMoved] if the branch is not at from.
//
// A checkout that is on the branch is detached first. It would otherwise show the
// move as changes that undo it, and the next git commit -a there would commit those.
func (r *Repo) MoveBranch(branch string, from, to Hash) error {
	ref, err := branchRef(branch)
	if err != nil || from == to {
		return err
	}
	if err := r.awaitLocks(ref + ".lock"); err != nil {
		return err
	}
	journal, err := r.openJournal(ref)
	if err != nil {
		return err
	}
	defer journal.Close()
	err = r.replaceLocked(r.gitPath(ref), to.String(), func() error {
		if now, err := r.readRef(ref); err != nil || now != from {
			return errors.Join(err, ErrMoved)
		}
		return r.detachCheckouts(ref, from)
	})
	if err != nil && !errors.Is(err, ErrMoved) {
		return err // the journal stays, so that the lock is known to be ours
	}
	return errors.Join(err, clearJournal(journal))
}

// detachCheckouts leaves each checkout of ref, linked ones too, at its commit and on no branch.
func (r *Repo) detachCheckouts(ref string, at Hash) error {
	if at.IsZero() {
		return nil
	}
	heads := []string{r.gitPath("HEAD")}
	linked, _ := os.ReadDir(r.gitPath("worktrees")) // most repositories have none
	for _, e := range linked {
		heads = append(heads, filepath.Join(r.gitDir, "worktrees", e.Name(), "HEAD"))
	}
	for _, path := range heads {
		if raw, _ := readFile(path); strings.TrimSpace(string(raw)) == symbolic+ref {
			if err := r.replaceFile(path, at.String()+"\n"); err != nil {
				return err
			}
		}
	}
	return nil
}
