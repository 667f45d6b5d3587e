// Package progress stores a request that has changed, with all that follows from
// the change. Whoever changes a request in a way that people may see, or that may
// let a round run, ends their transaction with [Save].
package progress

import (
	"errors"
	"slices"
	"time"

	"deskforce/office/work"
	"deskforce/storage"
)

// Save completes a transaction that changed a request: it decides what comes next, and
// stores that with the change and its notices. Rounds that it makes ready start
// when it is committed.
//
// It also keeps a project, or a branch of an added one, to one active request, the others queuing behind it.
func Save(tx *storage.Tx, r *work.Request, now time.Time) error {
	if r.Project != "" && r.Open() && r.Place == work.Outside && !r.Yields() {
		if err := enter(tx, r); err != nil {
			return err
		}
	}
	r.SettleFeedback()
	r.Advance(tx.Company())
	if err := withdrawCalls(tx, r); err != nil {
		return err
	}
	if r.Active() && !r.Yields() {
		return tx.SaveRequest(r, now)
	}
	held := r.Place.Holds()
	r.Place = work.Outside
	if r.Yields() {
		r.HasBase = false // it will begin from what the others have left
	} else if r.Stage != work.Answered { // whose conversation a reply carries on
		if err := tx.DropRounds(r); err != nil {
			return err
		}
	}
	if err := tx.SaveRequest(r, now); err != nil || !held {
		return err
	}
	return admit(tx, r.Project, now)
}

// Update loads a request, lets change change it, and saves it as [Save] does.
func Update(tx *storage.Tx, id work.RequestID, now time.Time, change func(*work.Request) error) error {
	r, err := tx.Request(id)
	if err != nil {
		return err
	}
	if err := change(r); err != nil {
		return err
	}
	return Save(tx, r, now)
}

// Wake lets work that waits for the office as a whole carry on, if it now may:
// paused rounds unless the office is still paused, and capped ones if the cap
// was raised or the month has turned.
func Wake(tx *storage.Tx, now time.Time, capRaised bool) error {
	stalled, err := tx.StalledRequests()
	if err != nil {
		return err
	}
	for _, id := range stalled {
		err := Update(tx, id, now, func(r *work.Request) error {
			if !tx.Company().Settings.Paused {
				r.Wake(work.Paused)
			}
			r.WakeCapped(work.Month(now), capRaised)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Restaff sets aside the open tasks of those who were let go.
func Restaff(tx *storage.Tx, now time.Time) error {
	var gone []work.EmployeeID
	for _, e := range tx.Company().Employees {
		if e.Gone {
			gone = append(gone, e.ID)
		}
	}
	active, err := tx.ActiveWith(gone)
	if err != nil {
		return err
	}
	for _, id := range active {
		if err := Update(tx, id, now, func(*work.Request) error { return nil }); err != nil {
			return err
		}
	}
	return nil
}

// SaveCall stores a tool call of r's, and if it was held, brings its message up
// to date. The caller saves r.
func SaveCall(tx *storage.Tx, r *work.Request, call *work.ToolCall) error {
	if err := tx.SaveToolCall(call); err != nil || call.HeldWith == 0 {
		return err
	}
	shown, err := tx.HeldWith(*call)
	if err != nil {
		return err
	}
	r.ShowCalls(shown, true, tx.Company())
	return nil
}

// withdrawCalls ends the held calls that no round will come to any more.
func withdrawCalls(tx *storage.Tx, r *work.Request) error {
	for _, round := range r.Rounds {
		if !round.Abandoned() {
			continue
		}
		calls, err := tx.UnstartedCalls(r.ID, round.HeldIn)
		for _, call := range calls {
			if !call.Later {
				call.State = work.ToolWithdrawn
				err = errors.Join(err, SaveCall(tx, r, &call))
			}
		}
		if round.HeldIn = 0; err != nil {
			return err
		}
	}
	return nil
}

// HoldCalls stores new tool calls of r's as held, and puts them to the client in
// one message. The caller saves r.
func HoldCalls(tx *storage.Tx, r *work.Request, calls []work.ToolCall) error {
	if len(calls) == 0 {
		return nil
	}
	calls = slices.Clone(calls)
	if err := tx.SaveToolCall(&calls[0]); err != nil { // for its id, which names the message
		return err
	}
	for i := range calls {
		calls[i].State, calls[i].HeldWith = work.ToolHeld, calls[0].ID
		if err := tx.SaveToolCall(&calls[i]); err != nil {
			return err
		}
	}
	r.ShowCalls(calls, false, tx.Company())
	return nil
}
