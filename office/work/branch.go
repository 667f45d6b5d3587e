package work

import (
	"cmp"
	"fmt"
	"strings"
)

// AttachmentFolder is where a request's attachments are found among its files.
const AttachmentFolder = "attachments/"

// A Merge is one into a request's branch that stopped at conflicts. The branch
// stays as it was until a round lands that began at Commit.
type Merge struct {
	Commit string   `json:"commit"` // on no branch, with the conflicts marked
	From   string   `json:"from"`   // the branch that is coming in
	Paths  []string `json:"paths"`
	Fork   string   `json:"fork,omitzero"` // the request's Base once it is resolved
}

// A FormerBranch is one that a request worked on until it was merged.
type FormerBranch struct {
	Name string `json:"name"`
	Pass int    `json:"pass"` // the last that was on it
}

// A BranchRef names a branch, and the request through which it is reached. The default branch has none.
type BranchRef struct {
	Request RequestID
	Name    string
}

// A Listing is a page of a project's files.
type Listing struct {
	Project string
	Files   Page[File]
	Branch  BranchRef   // zero in one of the office's own projects
	Others  []BranchRef // the default branch, and the newest of the office's
}

// BranchOf returns the branch that a task's commits were made on.
func (r *Request) BranchOf(t *Task) string {
	for _, former := range r.Former {
		if t.Pass <= former.Pass {
			return former.Name
		}
	}
	return r.Branch
}

// TakeBranch has the request work on a branch, from the commit at which that left the default one.
// TookIn says that others had pushed to it.
func (r *Request) TakeBranch(branch, fork string, tookIn bool, conflict *Merge) {
	switch {
	case r.Branch != "" && r.Branch != branch:
		r.Tell(fmt.Sprintf("%s has been merged, so this work is on a new branch, %s.", r.Branch, branch))
		if r.HasBase {
			r.Former = append(r.Former, FormerBranch{r.Branch, r.Pass.Number - 1})
		}
	case conflict != nil:
		r.Tell(fmt.Sprintf("This branch conflicts with %s in %s. The team merges the two first.", conflict.From, Headline(strings.Join(conflict.Paths, ", "), 500)))
	case tookIn:
		r.Tell("Others have pushed to this branch. The team builds on their commits.")
	}
	r.HasBase, r.Branch, r.Base, r.Merge = true, branch, fork, conflict
}

// Resolves reports whether a round's draft is over the merge that waits to be resolved.
func (r *Request) Resolves(round *Round) bool { return r.Merge != nil && round.Base == r.Merge.Commit }

// finishOnBranch records that a round's draft is on the branch, and with it any merge
// that it was over. It keeps the answers to the taken feedback, which is numbered from 1.
func (r *Request) finishOnBranch(round *Round, answers map[int]string) {
	if r.Resolves(round) && round.Kind.Has(Lands) {
		r.Base, r.Merge = r.Merge.Fork, nil
	}
	for i, f := range r.Pull.Taken() {
		f.Answer = cmp.Or(answers[i+1], f.Answer)
	}
}
