package work

import (
	"cmp"
	"slices"
	"time"
)

// RequestID identifies a [Request].
type RequestID int64

// A Stage is how far a request has come.
type Stage string

// The stages of a request.
const (
	Opening   Stage = "opening"   // until its board is posted; nothing is spent
	Planning  Stage = "planning"  // left when the owner proposes a plan or answers directly
	Proposed  Stage = "proposed"  // left by Approve, Edit or Replan
	Working   Stage = "working"   // left by the report
	Answered  Stage = "answered"  // a reply takes it back to Planning
	Reported  Stage = "reported"  // Request changes takes it back to Working
	Cancelled Stage = "cancelled" // final
	Talking   Stage = "talking"   // of a [Talk]: left by its answer, or by a plan
	Offering  Stage = "offering"  // the answer has commands; left once they are confirmed or expire
	Talked    Stage = "talked"    // final
)

// A Request is one piece of work from a client, with all that became of it.
// Tasks, rounds, questions and meetings are numbered from 1 within it.
//
// A list within a task, round or remark is replaced, and never changed in place: the
// transactions of a long request share such lists.
type Request struct {
	ID         RequestID `json:"-"`
	Text       string    `json:"text"`
	Context    string    `json:"context,omitzero"` // the conversation that it was made in
	Client     string    `json:"client"`
	ClientName string    `json:"client_name,omitzero"`
	Zone       string    `json:"zone,omitzero"`   // the client's
	Guest      bool      `json:"guest,omitzero"`  // the client is one, or one of the others
	Others     []string  `json:"others,omitzero"` // who have given it instructions too, earlier clients included
	Room       Room      `json:"room"`
	Channels   []Channel `json:"channels,omitzero"`
	PlanFirst  bool      `json:"plan_first,omitzero"`
	Created    time.Time `json:"created"`

	Talk    *Talk  `json:"talk,omitzero"`
	Earlier []Line `json:"earlier,omitzero"` // of the chat that it came from
	Topic   string `json:"topic,omitzero"`   // what it is about, where its text leans on those

	Template  TemplateID `json:"template,omitzero"`
	Scheduled bool       `json:"scheduled,omitzero"` // started by a schedule, with nobody there to ask
	Late      bool       `json:"late,omitzero"`      // it fell due while the office was down

	Project string `json:"project,omitzero"` // empty until the owner or the office names it
	Wanted  string `json:"wanted,omitzero"`  // the name that an employee chose for it
	Place   Place  `json:"place,omitzero"`
	HasBase bool   `json:"began,omitzero"`  // the folder has ever been made ready for it, which set Base and Branch
	Base    string `json:"base,omitzero"`   // the commit at which it began, or at which its branch leaves the default one
	Branch  string `json:"branch,omitzero"` // its own or one that it continues, in a repository that was added

	Trial  *Trial         `json:"trial,omitzero"`
	Former []FormerBranch `json:"former,omitzero"`
	Merge  *Merge         `json:"merge,omitzero"` // into Branch, until it is resolved
	Pull   *PullRequest   `json:"pull,omitzero"`  // the newest that it has asked for

	// Unconfirmed is the open project that a private request names, until Confirm
	// makes that its Project. Nothing is spent before then.
	Unconfirmed string `json:"unconfirmed,omitzero"`

	Budget Money `json:"budget"`
	Spent  Money `json:"spent,omitzero"`
	Usage  Usage `json:"usage,omitzero"`
	// Estimated is the part of Spent that is for calls which were cut off, and whose bill is not known.
	Estimated Money `json:"estimated,omitzero"`
	// Assumed lists the models that were charged at an assumed price.
	Assumed []string `json:"assumed,omitzero"`

	Stage       Stage        `json:"stage"`
	Plan        *Plan        `json:"plan,omitzero"` // the newest version
	Tasks       []*Task      `json:"tasks"`
	Rounds      []*Round     `json:"rounds,omitzero"`
	Meetings    []*Meeting   `json:"meetings,omitzero"`
	Questions   []*Question  `json:"questions,omitzero"`
	Remarks     []*Remark    `json:"remarks,omitzero"`
	Unsorted    []*Remark    `json:"unsorted,omitzero"` // replies that may answer one of several questions
	Gathered    []*Remark    `json:"gathered,omitzero"` // replies on offer as changes
	Attachments []Attachment `json:"attachments,omitzero"`
	Sources     []Source     `json:"sources,omitzero"`
	Pass        Pass         `json:"pass"`
	Reports     int          `json:"reports,omitzero"`
	Content     string       `json:"content,omitzero"` // what the last report said
	Serials     int          `json:"serials,omitzero"`

	Sent map[string]string `json:"sent,omitzero"` // a hash of each file that a report has brought, by its name

	Buttons      []Notice `json:"buttons,omitzero"`       // posted, with buttons that can still act
	ClosedOffers int      `json:"closed_offers,omitzero"` // of changes: applied or discarded

	notices []Notice
}

// A Pass is one run up to a report: the first, or one for requested changes.
type Pass struct {
	Number    int           `json:"number"`
	Began     time.Time     `json:"began"`
	Reviewed  bool          `json:"reviewed,omitzero"` // the review was started, or a follow-up has stood in for it
	Fixed     bool          `json:"fixed,omitzero"`    // the round of fixing was started
	Checked   int           `json:"checked,omitzero"`  // how often the checks have run
	Wrapped   bool          `json:"wrapped,omitzero"`  // cut short by Wrap up
	Empty     bool          `json:"empty,omitzero"`    // it ended with no delivery
	Updates   bool          `json:"updates,omitzero"`  // it begins by merging the default branch in
	Unaided   bool          `json:"unaided,omitzero"`  // the request began it by itself, for a pull request's feedback
	Checklist []Item        `json:"checklist,omitzero"`
	Checks    []CheckResult `json:"checks,omitzero"`
}

// An Attachment is a file that the client sent. Its content is stored apart.
type Attachment struct {
	Path    string `json:"path"` // in the project
	Size    int    `json:"size"`
	Hash    string `json:"hash,omitzero"`    // of its content
	Saved   bool   `json:"saved,omitzero"`   // committed, or given up on
	Problem string `json:"problem,omitzero"` // why it is not in the project
}

// A Source is a page or channel that an employee tried to read.
type Source struct {
	Name    string `json:"name"`
	Problem string `json:"problem,omitzero"` // why the last try failed
	// Misnamed says that it is a connection's tool, and that none has this name.
	Misnamed bool `json:"misnamed,omitzero"`
}

// Start gives a new request its first task, which is its owner's.
func (r *Request) Start(owner EmployeeID, now time.Time) {
	r.Stage, r.Created, r.Pass = Opening, now, Pass{Number: 1, Began: now}
	r.addTask(Task{Kind: WorkRound, Level: 1, Step: Step{Employee: owner, Title: r.Title()}})
}

// Opened records that the board is posted, so that spending may begin.
func (r *Request) Opened() {
	switch {
	case r.Stage != Opening:
	case r.PlanFirst:
		r.Stage = Planning
	default:
		r.Stage = Working
	}
}

// Title is the request in a line.
func (r *Request) Title() string { return Headline(cmp.Or(r.Topic, r.Text), 80) }

// Root returns the first task, which stands for the request itself.
func (r *Request) Root() *Task { return r.Tasks[0] }

// Owner returns the employee who answers for the whole request.
func (r *Request) Owner() EmployeeID { return r.Root().Employee }

// Open reports whether the request is still on its way to a report or an answer.
func (r *Request) Open() bool {
	return r.Stage != Answered && r.Stage != Reported && r.Stage != Cancelled && r.Stage != Offering && r.Stage != Talked
}

// Busy reports whether any round is running.
func (r *Request) Busy() bool {
	return slices.ContainsFunc(r.Rounds, func(round *Round) bool { return round.State == Running })
}

// Active reports whether the request needs its project. A cancelled one does
// until a commit that was under way has landed.
func (r *Request) Active() bool { return r.Open() || r.Busy() }

// Reserved is the worst case of the model calls now in flight.
func (r *Request) Reserved() Money {
	var sum Money
	for _, round := range r.Rounds {
		sum += round.Reserved
	}
	return sum
}

// NoteSource records how the latest try to read a source went.
func (r *Request) NoteSource(name, problem string) {
	r.Sources = slices.DeleteFunc(r.Sources, func(s Source) bool { return s.Name == name })
	if problem != "" {
		r.Sources = append(r.Sources, Source{Name: name, Problem: problem})
	}
}

// Serial returns a number that this request has not given out before.
func (r *Request) Serial() int {
	r.Serials++
	return r.Serials
}

// numbered returns the element with this number, counting from 1, or nil.
func numbered[T any](list []*T, number int) *T {
	if number < 1 || number > len(list) {
		return nil
	}
	return list[number-1]
}

// Unsaved reports whether an attachment has yet to be committed.
func (r *Request) Unsaved() bool {
	return slices.ContainsFunc(r.Attachments, func(a Attachment) bool { return !a.Saved })
}

// Attached reports whether the client attached a file at this path.
func (r *Request) Attached(path string) bool {
	return slices.ContainsFunc(r.Attachments, func(a Attachment) bool { return Fold(a.Path) == Fold(path) })
}

// ClientsOwn reports whether a file is an attachment that the team has not changed.
func (r *Request) ClientsOwn(path string) bool {
	return r.Attached(path) && !slices.Contains(r.Changed(1), path)
}
