package work

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// MaxStreak is how many passes in a row a request starts by itself with no word from a person.
const MaxStreak = 3

// A FeedbackKind says what has happened to a pull request.
type FeedbackKind string

// The kinds of feedback. The last two are only shown.
const (
	ReviewComment FeedbackKind = "comment" // from someone with write access
	FailedCheck   FeedbackKind = "check"
	BaseConflict  FeedbackKind = "conflict"
	Approval      FeedbackKind = "approval"
	OtherComment  FeedbackKind = "other" // from anyone else, which no model is given
)

// A FeedbackState is how far a piece of feedback has come.
type FeedbackState string

// The states of feedback, which is forgotten after the last that it needs.
const (
	FeedbackWaiting FeedbackState = ""       // for the client's click
	FeedbackTaken   FeedbackState = "taken"  // by the running pass; it waits again if that is cut short
	FeedbackDone    FeedbackState = "done"   // the update waits to be pushed
	FeedbackPushed  FeedbackState = "pushed" // the comment is to be answered
)

// Feedback is one thing that a forge says of a pull request.
type Feedback struct {
	Kind   FeedbackKind `json:"kind"`
	Key    string       `json:"key,omitzero"`  // the forge's; a conflict has none
	From   string       `json:"from,omitzero"` // an account, a check, or the branch that conflicts
	Text   string       `json:"text,omitzero"` // a comment, or the end of a log
	Path   string       `json:"path,omitzero"`
	Line   int          `json:"line,omitzero"`
	Thread string       `json:"thread,omitzero"` // where the answer belongs
	URL    string       `json:"url,omitzero"`
	Head   string       `json:"head,omitzero"` // the commit that a check failed on

	State  FeedbackState `json:"state,omitzero"`
	Offer  string        `json:"offer,omitzero"` // the subject of the message that shows it
	Answer string        `json:"answer,omitzero"`
}

// Where returns the file and line of a comment, if it has them.
func (f Feedback) Where() string {
	if f.Line > 0 {
		return fmt.Sprintf("%s:%d", f.Path, f.Line)
	}
	return f.Path
}

// NeedsWork reports whether it is something for the team to deal with.
func (f Feedback) NeedsWork() bool { return f.Kind != Approval && f.Kind != OtherComment }

// A FeedbackNotice shows what is new on a pull request, or with Answers, what the next push will answer.
type FeedbackNotice struct {
	Number  int        `json:"number"`
	URL     string     `json:"url"`
	Items   []Feedback `json:"items"`
	Answers bool       `json:"answers,omitzero"`
}

func (p *PullRequest) in(state FeedbackState) []*Feedback {
	if p == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.Feedback), func(f *Feedback) bool { return f.State != state })
}

// Taken returns the feedback that the running pass deals with.
func (p *PullRequest) Taken() []*Feedback { return p.in(FeedbackTaken) }

// AnswersDue returns the comments whose answers are to be posted.
func (p *PullRequest) AnswersDue() []*Feedback { return p.in(FeedbackPushed) }

// KnowsConflict reports whether a conflict with the base has been shown, and no update pushed for it.
func (p *PullRequest) KnowsConflict() bool {
	return slices.ContainsFunc(p.Feedback, func(f *Feedback) bool { return f.Kind == BaseConflict })
}

// Receive shows the thread what is new on the pull request.
func (r *Request) Receive(news []Feedback) {
	p := r.Pull
	for _, f := range news {
		if f.Key != "" {
			p.Seen = append(p.Seen, f.Key)
		}
		if f.Kind == ReviewComment {
			p.Streak = 0
		}
	}
	r.offer(news)
}

// offer posts feedback. A conflict has a button of its own, and so a message.
func (r *Request) offer(items []Feedback) {
	p := r.Pull
	for _, conflict := range []bool{false, true} {
		shown := slices.DeleteFunc(slices.Clone(items), func(f Feedback) bool { return conflict != (f.Kind == BaseConflict) })
		if len(shown) == 0 {
			continue
		}
		n := Notice{Feedback: &FeedbackNotice{Number: p.Number, URL: p.URL, Items: shown}}
		if slices.ContainsFunc(shown, Feedback.NeedsWork) {
			n.Subject = subject("feedback", r.Serial())
			p.Offers = append(p.Offers, n)
		}
		for _, f := range shown {
			f.State, f.Offer = FeedbackWaiting, n.Subject
			if f.NeedsWork() {
				p.Feedback = append(p.Feedback, &f)
			}
		}
		r.notify(n)
	}
}

// retireOffers takes the button from each message on which nothing waits any more.
func (r *Request) retireOffers(outcome string) {
	p := r.Pull
	p.Offers = slices.DeleteFunc(p.Offers, func(n Notice) bool {
		if slices.ContainsFunc(p.in(FeedbackWaiting), func(f *Feedback) bool { return f.Offer == n.Subject }) {
			return false
		}
		n.Outcome = outcome
		r.notify(n.edit())
		return true
	})
}

// Outdated reports whether waiting feedback no longer holds for a pull request at
// the given head, which is or is not known to merge cleanly.
func (f *Feedback) Outdated(head string, merges bool) bool {
	return f.State == FeedbackWaiting && (f.Kind == FailedCheck && f.Head != head || f.Kind == BaseConflict && merges)
}

// DropOutdated forgets the feedback that is [Feedback.Outdated].
func (r *Request) DropOutdated(head string, merges bool) {
	r.Pull.Feedback = slices.DeleteFunc(r.Pull.Feedback, func(f *Feedback) bool { return f.Outdated(head, merges) })
	r.retireOffers("That no longer holds: the branch or its base has moved on.")
}

// DealWith starts a pass for the waiting conflict, or else for all the other feedback that waits.
func (r *Request) DealWith(conflict bool, by string, now time.Time) error {
	if !r.Pull.Live() {
		return errNoPull
	}
	waiting := slices.DeleteFunc(r.Pull.in(FeedbackWaiting), func(f *Feedback) bool { return conflict != (f.Kind == BaseConflict) })
	switch {
	case len(waiting) == 0:
		return Refuse("That has been dealt with, or no longer holds.")
	case r.Stage != Reported:
		return Refuse("The team is still at work on this request. Press it again after the report.")
	case len(r.Tasks) >= MaxTasks:
		return errTooManyTasks
	}
	r.Pull.Streak = 0
	r.take(waiting, by+" gave this to the team.", now)
	return nil
}

// MayDealUnaided reports whether feedback waits that the request may take up by itself now.
func (r *Request) MayDealUnaided() bool {
	p := r.Pull
	return p.Live() && p.Unaided && !p.PushDue && p.Streak < MaxStreak && len(p.in(FeedbackWaiting)) > 0 &&
		r.Stage == Reported && !r.Active() && len(r.Tasks) < MaxTasks
}

// DealUnaided starts a pass for all the feedback that waits, if the request may.
func (r *Request) DealUnaided(now time.Time) {
	if r.MayDealUnaided() {
		r.Pull.Streak++
		r.take(r.Pull.in(FeedbackWaiting), "The team took this up by itself.", now)
		r.Pass.Unaided = true
	}
}

func (r *Request) take(items []*Feedback, outcome string, now time.Time) {
	r.Stage, r.Pass = Working, Pass{Number: r.Pass.Number + 1, Began: now}
	var briefs []string
	for _, f := range items {
		f.State, f.Answer = FeedbackTaken, ""
		brief := fmt.Sprintf("Deal with the feedback on pull request #%d.", r.Pull.Number)
		if f.Kind == BaseConflict {
			r.Pass.Updates, brief = true, fmt.Sprintf("Bring the branch up to date with %s.", f.From)
		}
		briefs = append(briefs, brief)
	}
	brief := strings.Join(slices.Compact(slices.Sorted(slices.Values(briefs))), " ")
	r.addTask(Task{Kind: ChangesRound, Level: 1, Step: Step{Employee: r.Owner(), Title: strings.TrimSuffix(Headline(brief, 80), "."), Brief: brief}})
	r.retireOffers(outcome)
}

// SettleFeedback follows a pass that is over. If that ran to its end, the feedback
// that it took waits for the push, and otherwise it is offered again.
func (r *Request) SettleFeedback() {
	p, taken := r.Pull, r.Pull.Taken()
	if r.Open() || len(taken) == 0 {
		return
	}
	if !r.reported(r.Pass.Number) || !r.Complete() || r.Merge != nil {
		p.Feedback, p.Streak = slices.DeleteFunc(p.Feedback, func(f *Feedback) bool { return f.State == FeedbackTaken }), MaxStreak
		r.offer(copies(taken))
		return
	}
	for _, f := range taken {
		f.State = FeedbackDone
		if f.Answer == "" && len(r.Changed(r.Pass.Number)) == 0 {
			f.Answer = "This was read, and nothing was changed."
		}
		f.Answer = cmp.Or(f.Answer, "The branch has been updated. Please look again.")
	}
	p.PushDue = r.PushesUnaided()
	if comments := slices.DeleteFunc(taken, func(f *Feedback) bool { return f.Kind != ReviewComment }); len(comments) > 0 && !p.PushDue {
		r.notify(Notice{Feedback: &FeedbackNotice{Number: p.Number, URL: p.URL, Items: copies(comments), Answers: true}})
	}
}

// PushesUnaided reports whether the update of the pass that is ending goes out with no click.
func (r *Request) PushesUnaided() bool {
	return r.Pass.Unaided && r.Pull.Live() && r.Pull.Unaided && r.Complete() && r.Merge == nil &&
		!slices.ContainsFunc(r.Pass.Checks, func(c CheckResult) bool { return c.Verdict == Broken })
}

func copies(items []*Feedback) (all []Feedback) {
	for _, f := range items {
		all = append(all, *f)
	}
	return all
}

// Pushed records that the branch has been pushed, so that the comments dealt with are due their answers.
func (p *PullRequest) Pushed() {
	p.PushDue = false
	p.Feedback = slices.DeleteFunc(p.Feedback, func(f *Feedback) bool { return f.State == FeedbackDone && f.Kind != ReviewComment })
	for _, f := range p.in(FeedbackDone) {
		f.State = FeedbackPushed
	}
}

// Answered forgets the comments with these keys.
func (p *PullRequest) Answered(keys []string) {
	p.Feedback = slices.DeleteFunc(p.Feedback, func(f *Feedback) bool { return slices.Contains(keys, f.Key) })
}
