package office

import (
	"errors"

	"deskforce/office/progress"
	"deskforce/office/work"
	"deskforce/storage"
)

// DecideCall approves or declines a tool call that is held.
func (o *Office) DecideCall(a Actor, id work.RequestID, number work.ToolCallID, approve bool) error {
	return o.change(a, Decide, id, func(tx *storage.Tx, r *work.Request) error {
		_, err := decideCall(tx, a, r, number, approve)
		return err
	})
}

func decideCall(tx *storage.Tx, a Actor, r *work.Request, number work.ToolCallID, approve bool) (work.ToolCall, error) {
	call, err := tx.ToolCall(r.ID, number)
	if errors.Is(err, storage.ErrNotFound) {
		return call, work.Refuse("This request has no such action. The board shows what waits on you.")
	} else if err != nil {
		return call, err
	}
	if err := r.DecideCall(&call, approve, a.ID); err != nil {
		return call, err
	}
	return call, progress.SaveCall(tx, r, &call)
}
