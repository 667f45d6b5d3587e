package git

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

const (
	symbolic     = "ref: "
	branchPrefix = "refs/heads/"
	remotePrefix = "refs/remotes/origin/"
	startRef     = "refs/deskforce/start" // the fetched commit on which local work began
)

// head is the checked-out branch and its commit.
type head struct {
	ref    string
	commit Hash
}

func (r *Repo) readHead() (head, error) {
	raw, err := readFile(r.gitPath("HEAD"))
	if err != nil {
		return head{}, damaged(r.gitDir, "HEAD", err)
	}
	text := strings.TrimSpace(string(raw))
	if plumbing.IsHash(text) {
		return head{}, fmt.Errorf("%w: no branch is checked out", ErrBusy)
	}
	ref, ok := strings.CutPrefix(text, symbolic)
	if !ok || !strings.HasPrefix(ref, branchPrefix) || strings.Contains(ref, "..") {
		return head{}, damaged(r.gitDir, "HEAD", errors.New("it names no branch"))
	}
	commit, err := r.readRef(ref)
	return head{ref, commit}, err
}

// readRef returns zero for a ref that does not exist. The loose ref is read
// first because git packs a ref before it deletes the loose one.
func (r *Repo) readRef(ref string) (Hash, error) {
	raw, err := readFile(r.gitPath(ref))
	id := strings.TrimSpace(string(raw))
	if absent(err) {
		raw, err = readFile(r.gitPath("packed-refs"))
		before, _, found := strings.Cut(string(raw), " "+ref+"\n")
		if absent(err) || err == nil && !found {
			return Hash{}, nil
		}
		id = lastLine(before)
	}
	if err == nil && !plumbing.IsHash(id) {
		err = errors.New("it names no commit")
	}
	if err != nil {
		return Hash{}, damaged(r.gitDir, ref, err)
	}
	return plumbing.NewHash(id), nil
}

// setRefs points refs, which must not be checked out, at a commit.
func (r *Repo) setRefs(commit Hash, refs ...string) error {
	for _, ref := range refs {
		if err := r.replaceFile(r.gitPath(ref), commit.String()+"\n"); err != nil {
			return err
		}
	}
	return nil
}

func branchRef(branch string) (string, error) {
	ref := plumbing.NewBranchReferenceName(branch)
	if ref.Validate() != nil || branch == "HEAD" {
		return "", fmt.Errorf("%q cannot be the name of a branch", branch)
	}
	return ref.String(), nil
}

// Switch checks out a branch. If there is none by that name, it is made at
// start, a commit from [Repo.Fetch], or at HEAD if start is zero.
func (r *Repo) Switch(branch string, start Hash) error {
	ref, err := branchRef(branch)
	if err != nil || ref == r.head.ref {
		return err
	}
	existing, err := r.readRef(ref)
	if err != nil {
		return err
	}
	to := head{ref, cmp.Or(existing, start, r.head.commit)}
	tree, err := r.Tree(to.commit)
	if err != nil {
		return err
	}
	deltas := Compare(r.tree, tree)
	if err := r.checkWay(deltas); err != nil {
		return err
	}
	if to.commit != existing {
		if err := r.setRefs(to.commit, startRef, ref); err != nil {
			return err
		}
	}
	return r.move(move{to: to, tree: tree, deltas: deltas})
}

// HasBranch reports whether a local branch exists.
func (r *Repo) HasBranch(branch string) (bool, error) {
	ref, err := branchRef(branch)
	if err != nil {
		return false, err
	}
	commit, err := r.readRef(ref)
	return !commit.IsZero(), err
}
