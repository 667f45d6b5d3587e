package engine

import (
	"context"
	"errors"
	"strings"
	"sync"

	"deskforce/office/backoff"
	"deskforce/office/outside"
	"deskforce/office/progress"
	"deskforce/office/work"
	"deskforce/storage"
)

// runLaterCalls makes each call that a scheduled run left waiting, once it is approved, until ctx ends.
// No round waits for these, so their results go to their message.
func (e *Engine) runLaterCalls(ctx context.Context) {
	approved, stop := e.DB.Signal(func(changes storage.Changes) bool { return changes.Approved })
	defer stop()
	var calls sync.WaitGroup
	defer calls.Wait()
	for ctx.Err() == nil {
		e.insist(ctx, func(tx *storage.Tx) error {
			taken, err := tx.ApprovedForLater()
			for _, call := range taken {
				call.State = work.ToolRunning
				err = errors.Join(err, tx.SaveToolCall(&call))
				tx.After(func() { calls.Go(func() { e.runLater(ctx, call) }) })
			}
			return err
		})
		select {
		case <-approved:
		case <-ctx.Done():
		}
	}
}

func (e *Engine) runLater(ctx context.Context, call work.ToolCall) {
	r, failure := e.DB.Request(call.Request)
	if failure == nil {
		answer, err := e.Outside.Call(ctx, e.DB.Company(), r, call, call.Title, call.Shown)
		call.Result, call.Failed, failure = work.Headline(answer.Text, 500), answer.Failed, err
	}
	switch call.State = work.ToolDone; {
	case errors.Is(failure, outside.ErrPutOff):
		call.State = work.ToolApproved
	case failure != nil:
		call.Result, call.Failed = failure.Error(), true
	}
	e.insist(ctx, func(tx *storage.Tx) error {
		return progress.Update(tx, call.Request, e.Now(), func(r *work.Request) error {
			if outside.InDoubt(call, failure) {
				r.Doubt(&call, strings.TrimSuffix(failure.Error(), "."))
			}
			return progress.SaveCall(tx, r, &call)
		})
	})
}

// insist tries a transaction until it is stored, or ctx ends.
func (e *Engine) insist(ctx context.Context, change func(*storage.Tx) error) {
	for wait := e.Backoff; ; wait = backoff.Next(wait) {
		err := e.DB.Write(change)
		if err == nil {
			return
		}
		e.Log.Error("cannot store a tool call; trying again", "error", err)
		if backoff.Sleep(ctx, wait) != nil {
			return
		}
	}
}

// outsideCalls returns, for a report, the calls that act outside and that no report has listed.
func outsideCalls(q storage.Queries, r *work.Request) (listed []work.ToolCall, err error) {
	calls, err := q.OutsideCalls(r.ID)
	for _, call := range calls {
		if r.Round(call.Round).Pass >= r.FirstUnreported() {
			call.Arguments, call.Result, call.Shown = "", "", work.Headline(call.Shown, 200)
			listed = append(listed, call)
		}
	}
	return listed, err
}
