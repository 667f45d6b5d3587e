package work

import (
	"fmt"
	"strings"
)

// ToolCallID identifies a [ToolCall] in the whole office.
type ToolCallID int64

// A ToolCallState is where a tool call stands.
type ToolCallState string

// The states of a tool call. The last four are final.
const (
	ToolHeld      ToolCallState = "held"     // left by Approve or Decline
	ToolApproved  ToolCallState = "approved" // it runs when its round comes to it
	ToolRunning   ToolCallState = "running"  // after a crash it runs again, unless it acts outside
	ToolDone      ToolCallState = "done"     // it has its result, which may be a failure
	ToolDeclined  ToolCallState = "declined"
	ToolWithdrawn ToolCallState = "withdrawn" // it was held, and its round ended before it ran
	ToolInDoubt   ToolCallState = "in doubt"  // it may or may not have acted outside, and is never repeated
)

// A ToolCall is the record of a call that does more than read or edit the draft.
// It is stored apart from its request.
type ToolCall struct {
	ID           ToolCallID `json:"id"`
	Request      RequestID  `json:"request"`
	Round        RoundID    `json:"round"`
	Conversation int        `json:"conversation"`
	Key          string     `json:"key"` // the model's id for it, unique in the conversation

	Tool      string `json:"tool"`
	Arguments string `json:"arguments,omitzero"` // as the model wrote them
	Title     string `json:"title,omitzero"`     // what it does, in a few words for people
	Outside   bool   `json:"outside,omitzero"`   // it acts on the outside world
	Shown     string `json:"shown,omitzero"`     // the arguments of a connection's tool, as they are shown and sent
	Later     bool   `json:"later,omitzero"`     // a scheduled run left it waiting, so it runs by itself once approved

	State     ToolCallState `json:"state"`
	HeldWith  ToolCallID    `json:"held_with,omitzero"`  // the first of the calls that share its message, if it was held
	DecidedBy string        `json:"decided_by,omitzero"` // the id of the person who approved or declined it
	AllowedBy string        `json:"allowed_by,omitzero"` // the name of the admin whose rule let it run with no click
	Result    string        `json:"result,omitzero"`     // as the model was given it
	Failed    bool          `json:"failed,omitzero"`
	Cost      Money         `json:"cost,omitzero"`
}

// Succeeded reports whether the call ran to a good end.
func (c ToolCall) Succeeded() bool { return c.State == ToolDone && !c.Failed }

// Troubled reports whether the call failed, or is in doubt.
func (c ToolCall) Troubled() bool { return c.Failed || c.State == ToolInDoubt }

// A CallsNotice shows tool calls that were held together, as they now stand.
type CallsNotice struct {
	From  Badge      `json:"from"`
	Calls []ToolCall `json:"calls"`
}

// ShowCalls queues the message of calls that were held together, or with edit,
// a change to it.
func (r *Request) ShowCalls(calls []ToolCall, edit bool, c *Company) {
	from := c.Badge(r.Round(calls[0].Round).Employee)
	r.notify(Notice{Subject: subject("calls", int(calls[0].HeldWith)), Edit: edit, Calls: &CallsNotice{From: from, Calls: calls}})
}

// Await pauses a round until a held call is approved or declined.
func (round *Round) Await(call ToolCall) {
	round.State, round.HeldCall, round.HeldIn, round.Doing = Awaiting, call.ID, call.Conversation, call.Title
}

// Abandoned reports whether the round may have held calls that it can no longer come to.
func (round *Round) Abandoned() bool {
	return round.HeldIn != 0 && (!round.Live() || round.Conversation != round.HeldIn)
}

// DecideCall approves or declines a held call, and lets its round carry on if
// that is the call which it waits on. The caller stores the call.
func (r *Request) DecideCall(call *ToolCall, approve bool, by string) error {
	round := r.Round(call.Round)
	if call.State != ToolHeld {
		return Refuse("That action is no longer waiting. The board shows where the work stands.")
	}
	call.State, call.DecidedBy = ToolDeclined, by
	if approve {
		call.State = ToolApproved
	}
	if round.State == Awaiting && round.HeldCall == call.ID {
		round.State = Ready
	}
	return nil
}

// PutOff takes back the start of a call that was never sent. It runs if the round goes on.
// The caller stores the call.
func (round *Round) PutOff(call *ToolCall) {
	call.State = ToolWithdrawn
	if round.Live() && round.Conversation == call.Conversation {
		call.State, round.HeldIn = ToolApproved, call.Conversation
	}
}

// Doubt records that a call which acts outside was cut off, and tells the client.
// The caller stores the call.
func (r *Request) Doubt(call *ToolCall, cause string) {
	call.State = ToolInDoubt
	which := strings.TrimSpace(call.Title + " " + Headline(call.Shown, 140))
	text := fmt.Sprintf("It is not known whether %s went through: %s. It will not be repeated, so please check.", which, cause)
	r.notify(Notice{Text: &TextNotice{Text: text, Mention: true}})
}
