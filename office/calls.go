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
		call, err := tx.ToolCall(id, number)
		if errors.Is(err, storage.ErrNotFound) {
			return work.Refuse("This request has no such action. The board shows what waits on you.")
		}
		if err != nil {
			return err
		}
		if err := r.DecideCall(&call, approve, a.ID); err != nil {
			return err
		}
		return progress.SaveCall(tx, r, &call)
	})
}
