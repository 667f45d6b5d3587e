package work

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// TaskID numbers a [Task] within its request.
type TaskID int

// A TaskState is where a task stands. The package comment draws the changes.
type TaskState string

// The states of a task. The last four are over.
const (
	Held     TaskState = "held"     // it breaks a rule; left by Approve or Decline
	Pending  TaskState = "pending"  // waiting for earlier steps, a meeting or a file
	Active   TaskState = "active"   // it has a round, or hand-offs, that are not over
	Done     TaskState = "done"     // delivered
	Skipped  TaskState = "skipped"  // it failed, and the client went on without it
	Declined TaskState = "declined" // it was held, and the client said no
	Stopped  TaskState = "stopped"  // by Cancel or Wrap up
)

// A Task is one employee's piece of a request.
type Task struct {
	Step
	ID     TaskID     `json:"id"`
	Parent TaskID     `json:"parent,omitzero"`
	Giver  EmployeeID `json:"giver,omitzero"` // who handed it over; 0 if nobody did
	Level  int        `json:"level"`
	Pass   int        `json:"pass"`
	Kind   RoundKind  `json:"kind"` // of its first round
	State  TaskState  `json:"state"`

	Follows []TaskID `json:"follows,omitzero"` // tasks that must be over first
	Origin  RoundID  `json:"origin,omitzero"`  // the round that handed it off, unless a plan did
	Redoes  TaskID   `json:"redoes,omitzero"`  // the task that the client asked to have changed
	Meeting int      `json:"meeting,omitzero"`

	DecidedBy  string   `json:"decided_by,omitzero"` // who approved or declined it when it was held
	Vacant     bool     `json:"vacant,omitzero"`     // its employee was let go
	FollowedUp bool     `json:"followed_up,omitzero"`
	Undone     bool     `json:"undone,omitzero"`
	Consulted  int      `json:"consulted,omitzero"` // questions put to the manager
	Notes      []string `json:"notes,omitzero"`
	// NotedBy has the authors of the first notes, from before it was reassigned.
	NotedBy []EmployeeID `json:"noted_by,omitzero"`
}

// Over reports whether nothing more will happen to the task.
func (t *Task) Over() bool { return t.State != Held && t.State != Pending && t.State != Active }

// HandedOff reports whether a manager gave the task to its employee. A step of
// the owner's own is not a hand-off.
func (t *Task) HandedOff() bool { return t.Parent != 0 && t.Giver != 0 }

// Task returns the task with this number, or nil.
func (r *Request) Task(id TaskID) *Task { return numbered(r.Tasks, int(id)) }

func (r *Request) addTask(t Task) *Task {
	t.ID, t.Pass, t.State = TaskID(len(r.Tasks)+1), r.Pass.Number, Pending
	r.Tasks = append(r.Tasks, &t)
	return &t
}

// Children returns the tasks directly beneath one, or the topmost for 0.
func (r *Request) Children(id TaskID) []*Task {
	var children []*Task
	for _, t := range r.Tasks {
		if t.Parent == id {
			children = append(children, t)
		}
	}
	return children
}

// Within reports whether a task is the given one or lies beneath it.
func (r *Request) Within(t *Task, top TaskID) bool {
	for ; t != nil; t = r.Task(t.Parent) {
		if t.ID == top {
			return true
		}
	}
	return false
}

// HandOffs counts the hand-offs that a task has made.
func (r *Request) HandOffs(id TaskID) int {
	n := 0
	for _, t := range r.Tasks {
		if t.Parent == id && t.HandedOff() {
			n++
		}
	}
	return n
}

// A Result is what a task's finished rounds came to.
type Result struct {
	Summary string // of the latest
	Commits []string
	Paths   []string
}

// Result returns what has been delivered for a task so far, by its own employee.
func (r *Request) Result(id TaskID) Result {
	var result Result
	for _, round := range r.Rounds {
		if round.Task != id || !round.Kind.Has(Lands) || round.State != Finished {
			continue
		}
		result.Summary = round.Summary
		if round.Commit != "" {
			result.Commits = append(result.Commits, round.Commit)
		}
		result.Paths = append(result.Paths, round.Paths...)
	}
	slices.Sort(result.Paths)
	result.Paths = slices.Compact(result.Paths)
	return result
}

const extensions = `html?|s?css|less|[mc]?jsx?|tsx?|vue|svelte|json|xml|ya?ml|toml|ini|conf|cfg|md|txt|rst|tex|csv|tsv|svg|png|jpe?g|gif|pdf|` +
	`py|ipynb|go|rs|rb|java|kt|swift|cs|c|h|cpp|hpp|php|lua|dart|sh|ps1|sql|graphql|proto|tf`

var (
	webAddress = regexp.MustCompile(`\w+://\S+|\S+@\S+`)
	// fileName leaves out scripts without spaces, in which a name runs on from the word before.
	fileName = regexp.MustCompile(`[\p{Latin}\p{Cyrillic}\p{Greek}\p{Arabic}\p{Hebrew}\p{Hangul}\d_./-]*` +
		`(?:[\p{Latin}\p{Cyrillic}\p{Greek}\p{Arabic}\p{Hebrew}\p{Hangul}\d_-]\.(?i:` + extensions + `)|Dockerfile|Makefile)\b`)
	// libraryName matches products that are spelled like files.
	libraryName = regexp.MustCompile(`^(?:Node|Next|Nuxt|Vue|React|Three|Chart|Express|D3|Alpine)\.js$`)
)

// Names returns the files that a step names, as keys to compare: its forecast,
// or else those in its brief.
func (s Step) Names() []string { return fileKeys(s.namesAsWritten()) }

func (s Step) namesAsWritten() []string {
	if len(s.Files) > 0 {
		return s.Files
	}
	return slices.DeleteFunc(fileName.FindAllString(webAddress.ReplaceAllString(s.Brief, ""), -1), libraryName.MatchString)
}

// spelling returns one of [Step.Names] for people and models to read. A key will
// not do, since it has "ss" for "ß".
func (s Step) spelling(key string) string {
	names := s.namesAsWritten()
	return strings.ToLower(plainPath(names[slices.IndexFunc(names, func(name string) bool { return fileKey(name) == key })]))
}

func plainPath(name string) string {
	return path.Clean("/" + strings.ReplaceAll(strings.TrimSpace(name), `\`, "/"))[1:]
}

// fileKey returns the form in which two spellings of one file are equal.
func fileKey(name string) string { return plainPath(Fold(name)) }

// fileKeys returns the keys of the distinct files among names, sorted.
func fileKeys(names []string) []string {
	var keys []string
	for _, name := range names {
		if key := fileKey(name); key != "" {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
