package work

import "time"

// A CallOutcome is how a model call ended.
type CallOutcome string

// The outcomes of a call.
const (
	CallOpen        CallOutcome = "open" // in flight, with its worst case reserved
	CallAnswered    CallOutcome = "answered"
	CallFailed      CallOutcome = "failed"
	CallInterrupted CallOutcome = "interrupted" // by a cancel, a shutdown or a crash
)

// A Call is the ledger's record of one attempt to call a model.
type Call struct {
	ID       int64
	Request  RequestID
	Round    RoundID
	Kind     RoundKind
	Employee EmployeeID
	Model    string
	Began    time.Time
	Outcome  CallOutcome
	Reserved Money
	Cost     Money
	Usage    Usage // while it is open, Input is the bound on its prompt

	// These are not stored.
	OutputLimit int
	Estimated   bool // it was cut off, and Cost is the most that it can have come to
}

// A Dimension is one way of adding up a month.
type Dimension string

// The dimensions, each with the form of its keys.
const (
	ByOffice   Dimension = "office"   // one total, with the empty key
	ByDay      Dimension = "day"      // 2006-01-02, in UTC
	ByPerson   Dimension = "person"   // the client's id
	ByProject  Dimension = "project"  // its name
	ByTemplate Dimension = "template" // its id, for scheduled runs
	ByEmployee Dimension = "employee" // their id
	ByModel    Dimension = "model"    // provider/model
)

// A Total is a month's running sum for one key of one dimension.
type Total struct {
	Dimension Dimension
	Key       string
	Cost      Money
	Tokens    int
	Tasks     int // finished; kept by employee and by model
	Rework    int // tasks that a manager or the client had changed afterwards; likewise
}

// Experience is the running average of what one class of work has taken.
type Experience struct {
	Samples int   `json:"samples"`
	Usage   Usage `json:"usage"`
}
