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
	remoteHead   = remotePrefix + "HEAD"
	mainBranch   = "main"
)

// OwnPrefix starts the name of each branch that the office makes in a clone.
const OwnPrefix = "deskforce/"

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

// Remote returns the commit of the origin's branch as of the last fetch or push, or zero.
func (r *Repo) Remote(branch string) (Hash, error) { return r.readRef(remotePrefix + branch) }

// DefaultBranch returns the origin's as of the last fetch, or "" if it had none.
func (r *Repo) DefaultBranch() (branch string, err error) {
	if raw, err := readFile(r.gitPath(remoteHead)); err == nil {
		return strings.TrimPrefix(strings.TrimSpace(string(raw)), symbolic+remotePrefix), nil
	}
	// The first release did not record it, but fetched no other.
	refs, err := openStorage(r.gitDir).IterReferences()
	if err != nil {
		return "", damaged(r.gitDir, "refs", err)
	}
	err = refs.ForEach(func(ref *plumbing.Reference) error {
		if name, ok := strings.CutPrefix(ref.Name().String(), remotePrefix); ok && !strings.HasPrefix(name, OwnPrefix) {
			branch = cmp.Or(branch, name)
		}
		return nil
	})
	return branch, err
}

// ClonedWithCheckout reports whether the first release made this clone, and so has worked in its checkout.
func (r *Repo) ClonedWithCheckout() bool {
	start, _ := r.readRef("refs/deskforce/start") // one that cannot be read is not there
	return !start.IsZero()
}

// setRemoteRefs records the tips of the origin's branches, and its default one unless
// that is "". A branch that is gone keeps its last tip.
func (r *Repo) setRemoteRefs(tips map[string]Hash, main string) error {
	journal, err := r.lockJournal() // a backup must have the objects of every ref that it copies
	if err != nil {
		return err
	}
	defer journal.Close()
	texts := map[string]string{}
	for ref, tip := range tips {
		if !tip.IsZero() {
			texts[ref] = tip.String() + "\n"
		}
	}
	if main != "" {
		texts[remoteHead] = symbolic + remotePrefix + main + "\n"
	}
	b := r.newBatch()
	b.scratch += "remote-" // another Repo may be committing
	for ref, text := range texts {
		if old, _ := readFile(r.gitPath(ref)); string(old) != text {
			if err := b.replace(r.gitPath(ref), []byte(text), 0o666, nil); err != nil {
				return err
			}
		}
	}
	return b.flush()
}
