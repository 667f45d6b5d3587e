package storage

import "deskforce/office/work"

func (q Queries) toolCalls(where string, args ...any) ([]work.ToolCall, error) {
	// The id is scanned last, since a new call's document is written before it has one.
	return list(q, func(c *work.ToolCall) []any { return []any{doc{c}, &c.ID} }, "SELECT doc, id FROM tool_calls "+where+" ORDER BY id", args...)
}

// ToolCall returns one of a request's tool calls, or [ErrNotFound].
func (q Queries) ToolCall(request work.RequestID, id work.ToolCallID) (work.ToolCall, error) {
	return first(q.toolCalls("WHERE id = ? AND request = ?", id, request))
}

// ToolCallByKey returns the record of a call that a model made, or the zero
// call if it has none yet.
func (q Queries) ToolCallByKey(request work.RequestID, conversation int, key string) (work.ToolCall, error) {
	return optional(first(q.toolCalls("WHERE request = ? AND conversation = ? AND key = ?", request, conversation, key)))
}

// HeldWith returns the calls that share a message with one that was held, itself included.
func (q Queries) HeldWith(call work.ToolCall) ([]work.ToolCall, error) {
	return q.toolCalls("WHERE request = ? AND held_with = ?", call.Request, call.HeldWith)
}

// OutsideCalls returns a request's calls that act on the outside world, oldest first.
func (q Queries) OutsideCalls(request work.RequestID) ([]work.ToolCall, error) {
	return q.toolCalls("WHERE request = ? AND outside", request)
}

// OutsideCallsUnderWay returns all such calls that were begun and have no result.
func (q Queries) OutsideCallsUnderWay() ([]work.ToolCall, error) {
	return q.toolCalls("WHERE state = 'running' AND outside")
}

// UnstartedCalls returns a conversation's calls that are held, or approved and yet to run.
func (q Queries) UnstartedCalls(request work.RequestID, conversation int) ([]work.ToolCall, error) {
	return q.toolCalls("WHERE request = ? AND conversation = ? AND state IN ('held', 'approved')", request, conversation)
}

// ApprovedForLater returns the calls that scheduled runs left waiting, and that may now run.
func (q Queries) ApprovedForLater() ([]work.ToolCall, error) {
	return q.toolCalls("WHERE state = 'approved' AND CAST(doc AS TEXT) ->> 'later'")
}

// SaveToolCall stores a call, and gives a new one its id.
func (tx *Tx) SaveToolCall(c *work.ToolCall) error {
	tx.changes.Approved = tx.changes.Approved || c.Later && c.State == work.ToolApproved
	if c.ID != 0 {
		return tx.exec("UPDATE tool_calls SET state = ?, outside = ?, held_with = ?, doc = ? WHERE id = ?", c.State, c.Outside, c.HeldWith, doc{c}, c.ID)
	}
	id, err := tx.insert("INSERT INTO tool_calls VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", c.Request, c.Conversation, c.Key, c.State, c.Outside, c.HeldWith, doc{c})
	c.ID = work.ToolCallID(id)
	return err
}
