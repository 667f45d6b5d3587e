package git

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// What follows finds the states of a work tree in which a commit of ours would do harm.

// operations maps what git keeps while something is under way to that thing.
var operations = [][2]string{
	{"rebase-merge", "a rebase"}, {"rebase-apply", "a rebase or git am"}, {"MERGE_HEAD", "a merge"},
	{"CHERRY_PICK_HEAD", "a cherry-pick"}, {"REVERT_HEAD", "a revert"}, {"sequencer", "a cherry-pick or a revert"}, {"BISECT_LOG", "a bisection"},
}

func (r *Repo) checkIdle() error {
	for _, operation := range operations {
		if exists(r.gitPath(operation[0])) {
			return fmt.Errorf("%w: %s is unfinished", ErrBusy, operation[1])
		}
	}
	return nil
}

// checkBranch accepts main, or any branch if main has been renamed.
func (r *Repo) checkBranch(ref string) error {
	if ref == branchPrefix+mainBranch {
		return nil
	}
	if main, err := r.readRef(branchPrefix + mainBranch); err != nil || main.IsZero() {
		return err
	}
	return fmt.Errorf("%w: the branch %s is checked out. Run git switch %s there", ErrLeftAlone, strings.TrimPrefix(ref, branchPrefix), mainBranch)
}

// checkEdits refuses edits that git itself would not commit as they are on disk.
func (r *Repo) checkEdits(edits map[string]Entry) error {
	if len(edits) == 0 {
		return nil
	}
	inTree := NewAttributes(r.readRuleFile)
	local := NewAttributes(func(path string) string {
		if path != ".gitattributes" {
			return ""
		}
		return r.readRuleFile(".git/info/attributes")
	})
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		for _, attributes := range []*Attributes{inTree, local} {
			if filter := attributes.Of(path).Filter; filter != "" && edits[path].Exists() {
				return fmt.Errorf("%w: %s goes through the filter %s, which Deskforce cannot run. Move the file out of the project, or take the filter off it", ErrLeftAlone, path, filter)
			}
		}
	}
	return nil
}

// checkFlags refuses an index in which a person has told git not to look at a file. A new
// index of ours would lose that. go-git does not report the flag, which follows the hash.
func checkFlags(raw []byte, entries []*index.Entry) error {
	const assumeUnchanged = 0x80
	for _, e := range entries {
		_, raw, _ = bytes.Cut(raw, e.Hash[:])
		switch {
		case e.Stage != 0:
			return fmt.Errorf("%w: %s has a conflict", ErrBusy, e.Name)
		case e.SkipWorktree:
			return fmt.Errorf("%w: %s is marked skip-worktree, as in a sparse checkout. Take the mark off with git update-index --no-skip-worktree", ErrLeftAlone, e.Name)
		case len(raw) > 0 && raw[0]&assumeUnchanged != 0:
			return fmt.Errorf("%w: %s is marked assume-unchanged. Put back what is committed there, and run git update-index --no-assume-unchanged on it", ErrLeftAlone, e.Name)
		}
	}
	return nil
}
