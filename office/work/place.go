package work

// A Place is where a request stands towards its project, which has one active
// request at a time, or if it is an added repository, one on each branch.
type Place string

// The places. A request goes through them in this order, and is Outside again
// once it is no longer active.
const (
	Outside Place = ""        // it has no project yet, or no need of it now
	InQueue Place = "queued"  // another request is active in the project
	Holding Place = "holding" // it is the project's active request
	Mounted Place = "mounted" // it is that, and the folder has since been made ready for it
)

// Holds reports whether the request is its project's active one.
func (p Place) Holds() bool { return p == Holding || p == Mounted }

// Yields reports whether the request lets others have its project for now. A
// template's run does while it waits on a person before its plan is approved, so
// that it holds up no run of the schedule.
func (r *Request) Yields() bool {
	return r.Template != 0 && !r.Busy() && (r.Stage == Proposed || r.Stage == Planning && len(r.Waits()) > 0)
}
