package tools

import (
	"context"
	"fmt"
	"time"

	"deskforce/office/inspect"
	"deskforce/office/model"
	"deskforce/office/outside"
	"deskforce/office/project"
	"deskforce/office/shell"
	"deskforce/office/web"
	"deskforce/office/work"
	"deskforce/storage"
)

// Services are the parts of the office that tools use.
type Services struct {
	DB           storage.Queries
	Projects     *project.Store
	Inspector    *inspect.Inspector
	Web          *web.Fetcher
	Channels     Channels
	Outside      outside.Gate
	Commands     Commands
	DefaultModel string
	Now          func() time.Time
}

// An Env is all that a tool is given besides its arguments.
type Env struct {
	*Services

	// These are shared. A tool changes them only through [Result.Record].
	Company *work.Company
	Request *work.Request
	Round   *work.Round

	// Files is the round's draft. A tool that changes it returns the changes.
	Files   *project.Draft
	Changed map[string]work.Change // by the round so far, by path
	Reply   Reply
	Call    work.ToolCall // the record of the call that runs, if it is stored
	Open    *Resources

	// Store makes a transaction now, if the round still runs. It is for what is too large for the result's own.
	Store func(Record) error
	// Brief returns a call that puts a question about the round's task to a colleague.
	Brief func(ctx context.Context, colleague work.EmployeeID, question string) (model.Request, error)
}

func (env *Env) task() *work.Task { return env.Request.Task(env.Round.Task) }

// A Reply is the model's reply that a call is part of.
type Reply struct {
	Calls     []model.ToolCall
	Unseen    bool // one of them has had a result that is [Result.MustSee]
	HandedOff int  // how many hand-offs the round had made before it
}

// Resources are what tools keep open between the calls of a round. They are
// closed whenever it stops running, so nothing in them may be needed afterwards.
type Resources struct {
	laid    []string // the files from outside tools that the folder has
	closers []func()

	folder  *shell.Folder
	project string // the request's, when the folder was made
}

// Close releases them all.
func (r *Resources) Close() {
	for _, release := range r.closers {
		release()
	}
}

// A Record is a change to the office's records. It is given the request and the
// round as they stand in the transaction.
type Record func(tx *storage.Tx, r *work.Request, round *work.Round) error

// A Result is what a call comes to. All of it is stored together, or none.
type Result struct {
	Text    string
	Images  []model.Part
	MustSee bool // the round cannot finish in the same reply
	Failed  bool

	Changes []work.Change // that were made to [Env.Files]
	Record  Record
	Cost    work.Money // for the call's record; that of a ModelCall is filled in and charged

	// At most one of these is set, and then in place of all the above.
	Question  string        // the round waits for the client, whose answer is the result
	ModelCall *ModelCall    // the result comes from a model
	Outcome   *work.Outcome // the round ends, unless the result says what stands in the way
}

// A ModelCall is one paid call that a tool needs, within the request's budget.
type ModelCall struct {
	Kind     work.RoundKind
	Employee work.EmployeeID // who is charged
	Request  model.Request
	Read     func(model.Reply) Result // its result is stored together with the cost
	// Failed, if set, gives the result of a call that the provider fails, which would otherwise fail the round.
	Failed func(error) Result
}

// done returns a result that the employee need not see before finishing.
func done(format string, args ...any) Result { return Result{Text: fmt.Sprintf(format, args...)} }

// news returns a result that they must.
func news(format string, args ...any) Result {
	return Result{Text: fmt.Sprintf(format, args...), MustSee: true}
}

// failure returns the result of a call that did not do what was asked.
func failure(format string, args ...any) Result {
	return Result{Text: "Error: " + fmt.Sprintf(format, args...), MustSee: true, Failed: true}
}

func (r Result) changing(changes ...work.Change) Result {
	r.Changes = changes
	return r
}

func (r Result) recording(record Record) Result {
	r.Record = record
	return r
}
