package work

import "time"

// RoundID numbers a [Round] within its request.
type RoundID int

// A RoundState is where a round stands.
type RoundState string

// The states of a round. In all but Running it is a row and nothing more.
const (
	Ready    RoundState = "ready"    // runs as soon as no running round names its files
	Running  RoundState = "running"  // the engine runs it, again after a restart
	Asking   RoundState = "asking"   // Ready again when the client answers
	Awaiting RoundState = "awaiting" // Ready again when its held tool call is approved or declined
	Unfunded RoundState = "unfunded" // Ready again after Add budget
	Capped   RoundState = "capped"   // Ready again when the cap is raised or the month turns
	Paused   RoundState = "paused"   // Ready again when the office resumes
	Failed   RoundState = "failed"   // left by Retry or Skip
	Finished RoundState = "finished"
	Dropped  RoundState = "dropped" // skipped or stopped; its draft never lands
)

// A Round is one employee's conversation about a task, from briefing to finish.
type Round struct {
	ID       RoundID    `json:"id"`
	Task     TaskID     `json:"task,omitzero"`
	Kind     RoundKind  `json:"kind"`
	Employee EmployeeID `json:"employee,omitzero"`
	Pass     int        `json:"pass"`
	State    RoundState `json:"state"`
	Final    bool       `json:"final,omitzero"` // it is a follow-up that may stand in for the review
	// Attempt counts the times that it began to run. A runner whose attempt is over,
	// as after a reassignment, may record nothing but what it spent.
	Attempt int `json:"turn,omitzero"`

	// Fixed when its conversation opens.
	Conversation int    `json:"conversation,omitzero"` // 0 until then, and to start afresh
	Speaker      string `json:"speaker,omitzero"`
	Model        string `json:"model,omitzero"`

	HasDraft bool   `json:"drafting,omitzero"` // Base and Attached are set
	ByHand   string `json:"by_hand,omitzero"`  // identifies the uncommitted edits that a planner saw over Base
	Base     string `json:"base,omitzero"`     // the commit under its draft
	Attached int    `json:"attached,omitzero"` // how many of the request's attachments Base holds

	Seen     int      `json:"seen,omitzero"`     // how many of the request's remarks it has had
	Question int      `json:"question,omitzero"` // asked, and not yet answered in its conversation
	HandOffs []Step   `json:"hand_offs,omitzero"`
	Replaced []string `json:"replaced,omitzero"` // files on which a colleague's version won
	Landing  bool     `json:"landing,omitzero"`  // past the point at which it can be stopped

	HeldCall ToolCallID `json:"held_call,omitzero"` // that it waits on, while it is Awaiting
	HeldIn   int        `json:"held_in,omitzero"`   // the conversation in which it has had calls held
	Doing    string     `json:"doing,omitzero"`     // the title of its tool call that is running or held

	Replies  int       `json:"replies,omitzero"`  // since it began or was retried
	Restarts int       `json:"restarts,omitzero"` // for want of context, likewise
	Setbacks int       `json:"setbacks,omitzero"` // failed calls in a row
	RetryAt  time.Time `json:"retry_at,omitzero"`
	Problem  string    `json:"problem,omitzero"` // why it is being retried, failed or was dropped
	Stuck    bool      `json:"stuck,omitzero"`   // its conversation is what failed
	Failures int       `json:"failures,omitzero"`
	Month    string    `json:"month,omitzero"` // whose cap it met

	Reserved Money `json:"reserved,omitzero"`
	Usage    Usage `json:"usage,omitzero"`

	Summary string    `json:"summary,omitzero"`
	Answer  bool      `json:"answer,omitzero"` // the summary is a direct answer
	Landed  time.Time `json:"landed,omitzero"` // when it made its commit
	Commit  string    `json:"commit,omitzero"`
	Paths   []string  `json:"paths,omitzero"`
	Deliver []string  `json:"deliver,omitzero"` // the files and folders that it meant for the client
}

// Live reports whether the round is not over.
func (r *Round) Live() bool { return r.State != Finished && r.State != Dropped }

// Runs reports whether the round is still running in the given attempt.
func (r *Round) Runs(attempt int) bool { return r.State == Running && r.Attempt == attempt }

// Unland takes a round back from landing, after a conflict. If its task was
// stopped meanwhile, that is the end of it.
func (r *Request) Unland(round *Round) {
	round.Landing = false
	if r.stopping(round) {
		round.State, round.HandOffs = Dropped, nil
	}
}

// Round returns the round with this number, or nil.
func (r *Request) Round(id RoundID) *Round { return numbered(r.Rounds, int(id)) }

// LiveRound returns the round that a task is in, or nil. It has one at most.
func (r *Request) LiveRound(id TaskID) *Round {
	for _, round := range r.Rounds {
		if round.Task == id && round.Live() {
			return round
		}
	}
	return nil
}

// addRound adds a round for a task, or for the office itself if t is nil.
func (r *Request) addRound(kind RoundKind, t *Task) *Round {
	round := &Round{ID: RoundID(len(r.Rounds) + 1), Kind: kind, Pass: r.Pass.Number, State: Ready}
	if t != nil {
		round.Task, round.Employee = t.ID, t.Employee
	}
	r.Rounds = append(r.Rounds, round)
	return round
}

// Ask pauses a round until the client answers.
func (r *Request) Ask(round *Round, text string, c *Company) {
	q := &Question{ID: len(r.Questions) + 1, Round: round.ID, Employee: round.Employee, Text: text}
	r.Questions = append(r.Questions, q)
	round.State, round.Question = Asking, q.ID
	r.notify(Notice{Question: &QuestionNotice{ID: q.ID, From: c.Badge(round.Employee), Text: text}})
}

// Fail stops a round until the client retries or skips it. Stuck says that
// carrying on the same conversation would fail the same way.
func (r *Request) Fail(round *Round, problem string, stuck bool, c *Company) {
	round.Problem, round.Stuck = problem, stuck
	r.Unland(round)
	if !round.Live() {
		return
	}
	round.State = Failed
	round.Failures++
	r.notify(r.failureNotice(round, "", c))
}

// Park sets a round aside as Unfunded, Capped or Paused. The client is told
// once, however many rounds meet the same wall. An [Optional] round that the budget
// cannot begin is dropped instead.
func (r *Request) Park(round *Round, state RoundState, month string) {
	if state == Unfunded && round.Kind.Has(Optional) && round.Replies == 0 {
		round.State, round.Problem = Dropped, "the budget could not pay for it"
		return
	}
	if state != Paused && !r.has(state) {
		r.notifyWithButtons(Notice{Money: &MoneyNotice{Cap: state == Capped, Review: r.ExpectsReview(), Spent: r.Spent, Budget: r.Budget}})
	}
	round.State, round.Month = state, month
}

// Wake makes every round in the given state ready again.
func (r *Request) Wake(state RoundState) {
	for _, round := range r.Rounds {
		if round.State == state {
			round.State = Ready
		}
	}
}

// WakeCapped makes ready the rounds that met the cap of another month than this
// one, or if the cap was raised, of any.
func (r *Request) WakeCapped(month string, raised bool) {
	for _, round := range r.Rounds {
		if round.State == Capped && (raised || round.Month != month) {
			round.State = Ready
		}
	}
}

// Stalled reports whether a round waits for the office as a whole: for its cap,
// or for it to resume.
func (r *Request) Stalled() bool { return r.has(Capped) || r.has(Paused) }

func (r *Request) has(state RoundState) bool {
	for _, round := range r.Rounds {
		if round.State == state {
			return true
		}
	}
	return false
}

// stopping reports whether a round has outlived its task, as one that was
// landing at Cancel or Wrap up does.
func (r *Request) stopping(round *Round) bool {
	t := r.Task(round.Task)
	return t != nil && t.Over()
}

// Month names the calendar month, in UTC, that spending at t counts towards.
func Month(t time.Time) string { return t.UTC().Format("2006-01") }
