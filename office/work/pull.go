package work

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"
)

// A PullState is where a request's pull request stands.
type PullState string

// The states of a pull request. From all but the first two, Open pull request starts another.
const (
	PullOpening   PullState = "opening" // the client has asked for it, and the forge may or may not have it yet
	PullOpen      PullState = "open"
	PullRefused   PullState = "refused" // it could not be pushed or opened
	PullMerged    PullState = "merged"
	PullClosed    PullState = "closed"
	PullUnwatched PullState = "no longer watched" // its project has become private to another conversation
)

// What the forges take, in characters.
const (
	longestPullTitle = 250
	longestPullBody  = 60_000
)

// A Proposal is what a pull request is opened with.
type Proposal struct {
	Title string `json:"title"`
	Body  string `json:"body,omitzero"`
	// Unaided says that feedback is dealt with, and the update pushed, without a click.
	Unaided bool `json:"unaided,omitzero"`
}

// A PullRequest is one that the office opens for a request's branch, and then watches.
type PullRequest struct {
	Proposal
	State  PullState `json:"state"`
	Branch string    `json:"branch"`
	Base   string    `json:"base,omitzero"`
	After  int       `json:"after,omitzero"` // the number of the request's last one, which is over
	Number int       `json:"number,omitzero"`
	URL    string    `json:"url,omitzero"`
	Merged string    `json:"merged,omitzero"` // the branch's tip when it was merged, unless that had not been pushed

	Seen     []string    `json:"seen,omitzero"`     // the keys of the comments and failures that the thread has had
	Feedback []*Feedback `json:"feedback,omitzero"` // that is yet to be dealt with, pushed or answered
	Offers   []Notice    `json:"offers,omitzero"`   // posted, with a button that can still act
	Streak   int         `json:"streak,omitzero"`   // passes that it has started by itself since a person last spoke
	PushDue  bool        `json:"push_due,omitzero"` // such a pass is over, and its update is to go out
	Trouble  bool        `json:"trouble,omitzero"`  // the thread has been told that the forge cannot be read
}

// Live reports whether the office is opening or watching it. A nil one is not.
func (p *PullRequest) Live() bool { return p != nil && (p.State == PullOpening || p.State == PullOpen) }

// A PullNotice says what has become of a pull request.
type PullNotice struct {
	State   PullState `json:"state"`
	Number  int       `json:"number,omitzero"`
	URL     string    `json:"url,omitzero"`
	Title   string    `json:"title"`
	Unaided bool      `json:"unaided,omitzero"`
	Problem string    `json:"problem,omitzero"`
}

// TakesPull refuses unless a pull request can be asked for now.
func (r *Request) TakesPull() error {
	switch {
	case r.Branch == "" || !r.HasBase:
		return Refuse("This request has no branch: its project was not added from a repository.")
	case r.Pull.Live():
		return r.Pull.Exists()
	case r.Stage != Reported:
		return Refuse("The team is changing this branch. Open the pull request from the next report.")
	}
	return nil
}

// Exists returns the refusal of a second pull request for the same branch.
func (p *PullRequest) Exists() error {
	if p.State == PullOpening {
		return Refuse("This branch's pull request is being opened. Its link will be in the thread.")
	}
	return Refuse("This branch already has pull request #%d. Push updates it.", p.Number)
}

// AskForPull has a pull request opened for the request's branch.
func (r *Request) AskForPull(p Proposal) error {
	p.Title = strings.Join(strings.Fields(p.Title), " ")
	switch err := r.TakesPull(); {
	case err != nil:
		return err
	case p.Title == "" || utf8.RuneCountInString(p.Title) > longestPullTitle:
		return RefuseField("title", "Give a title of at most %d characters.", longestPullTitle)
	case utf8.RuneCountInString(p.Body) > longestPullBody:
		return RefuseField("body", "Keep the description to %d characters.", longestPullBody)
	}
	last := cmp.Or(r.Pull, &PullRequest{})
	r.Pull = &PullRequest{Proposal: p, State: PullOpening, Branch: r.Branch, After: max(last.Number, last.After)}
	return nil
}

// PullOpened records that the forge has the pull request.
func (r *Request) PullOpened(number int, url, base string) {
	p := r.Pull
	p.State, p.Number, p.URL, p.Base, p.Body = PullOpen, number, url, base, ""
	r.notifyPull("")
}

// EndPull records that the pull request was merged or closed, is no longer watched, or for a reason, was refused.
func (r *Request) EndPull(state PullState, problem string) {
	p := r.Pull
	p.State, p.Seen, p.Feedback, p.PushDue = state, nil, nil, false
	r.retireOffers(fmt.Sprintf("The pull request is %s.", state))
	r.notifyPull(problem)
}

func (r *Request) notifyPull(problem string) {
	p := r.Pull
	r.notify(Notice{Pull: &PullNotice{State: p.State, Number: p.Number, URL: p.URL, Title: p.Title, Unaided: p.Unaided, Problem: problem}})
}

// NoteTrouble tells the thread, once, that the forge cannot be read, and with "" that it can again.
func (r *Request) NoteTrouble(problem string) {
	switch p := r.Pull; {
	case problem != "" && !p.Trouble:
		r.Tell(fmt.Sprintf("The office cannot follow pull request #%d: %s. It keeps trying.", p.Number, strings.TrimSuffix(problem, ".")))
	case problem == "" && p.Trouble:
		r.Tell(fmt.Sprintf("The office is following pull request #%d again.", p.Number))
	}
	r.Pull.Trouble = problem != ""
}

var errNoPull = Refuse("This request has no open pull request.")

// SetUnaided says whether the request deals with its pull request's feedback by itself.
func (r *Request) SetUnaided(unaided bool, by string) error {
	p := r.Pull
	if !p.Live() {
		return errNoPull
	}
	if p.Unaided == unaided {
		return nil
	}
	p.Unaided, p.Streak, p.PushDue = unaided, 0, false
	text := "will be asked before the team deals with feedback, and before an update is pushed."
	if unaided {
		text = "let the team deal with feedback and push the update by itself, within this request's budget."
	}
	r.notify(Notice{Text: &TextNotice{By: by, Text: text}})
	return nil
}

// PullHasWork reports whether the watcher has more to do for the request than to look at the forge.
func (r *Request) PullHasWork() bool {
	p := r.Pull
	return p.Live() && (p.State == PullOpening || len(p.AnswersDue()) > 0 || !r.Active() && p.PushDue || r.MayDealUnaided())
}
