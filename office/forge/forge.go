// Package forge opens and follows pull requests on GitHub, GitLab, and Gitea or
// Forgejo, each through its own SDK behind [Forge].
//
// It can neither merge nor close. Requests to one host are made one at a time
// and conditionally, never sooner than the host has asked, and a token goes to
// the repository's host alone. Nothing is retried here: a write that fails may
// have happened, so its caller looks before it tries again.
package forge

import (
	"context"
	"iter"
)

// A Forge is the pull requests of one repository, for one goroutine at a time.
type Forge interface {
	// Find returns a branch's newest pull request in any state, or nil.
	Find(ctx context.Context, branch string) (*PullRequest, error)
	Open(ctx context.Context, p Proposal) (*PullRequest, error)
	Get(ctx context.Context, number int) (*PullRequest, error)
	// Comments returns what people have published on a pull request.
	Comments(ctx context.Context, number int) ([]Comment, error)
	// CanWrite reports whether someone has write access to the repository.
	CanWrite(ctx context.Context, author Author) (bool, error)
	// Failures returns the CI jobs whose latest run on the head failed.
	Failures(ctx context.Context, p *PullRequest) ([]Failure, error)
	// Log returns the end of the log of a [Failure.Job].
	Log(ctx context.Context, job int64) (string, error)
	// Answer posts Markdown in a [Comment.Thread], or with "" on the pull request itself.
	Answer(ctx context.Context, number int, thread, text string) error
}

// A Proposal is a pull request that is yet to be opened.
type Proposal struct{ Branch, Base, Title, Body string }

// A State is where a pull request stands.
type State int

// The states of a pull request.
const (
	Open State = iota
	Merged
	Closed
)

// A PullRequest is what GitLab calls a merge request.
type PullRequest struct {
	Number int
	URL    string
	State  State
	Head   string // the commit at the tip of its branch
	// Conflicts says that it cannot be merged into its base. Gitea also says so
	// for a moment after each push, while it is still looking.
	Conflicts bool

	pipeline int64 // GitLab's for the head, if that failed
}

// An Author is an account on a forge.
type Author struct {
	ID    int64
	Login string
}

// A Comment is a remark on a pull request, on a line of it, or with a review.
type Comment struct {
	Key      string // unique within the pull request
	Author   Author
	Text     string
	Path     string // of the file, if it is on one
	Line     int
	Thread   string // where an answer belongs
	Approves bool   // it came with an approval
}

// A Failure is a CI job that failed.
type Failure struct {
	Key     string // differs for each run
	Name    string
	URL     string
	Summary string // what the job reported
	Job     int64  // whose log the forge keeps; 0 if it keeps none
}

// mostListed bounds each list that is read from a forge.
const mostListed = 3000

// collect reads a list up to its end or [mostListed].
func collect[T any](items iter.Seq2[T, error]) ([]T, error) {
	var all []T
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		all = append(all, item)
		if len(all) == mostListed {
			break
		}
	}
	return all, nil
}

func stateOf(merged, closed bool) State {
	switch {
	case merged:
		return Merged
	case closed:
		return Closed
	}
	return Open
}
