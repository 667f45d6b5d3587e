package agent

import (
	"context"
	"errors"
	"fmt"

	"deskforce/office/model"
	"deskforce/office/outside"
	"deskforce/office/progress"
	"deskforce/office/tools"
	"deskforce/office/work"
	"deskforce/storage"
)

const leftWaiting = "Not done yet: it needs approval, and nobody is here now. It waits in the thread, and runs by itself if approved. " +
	"Do not call it again. Say in your work that it is waiting, and never that it is done."

// useStored carries a call on from wherever its record stands. Later are the
// calls after it in the same reply.
func (s *runner) useStored(ctx context.Context, call model.ToolCall, later []model.ToolCall) error {
	record, err := s.DB.ToolCallByKey(s.r.ID, s.round.Conversation, call.ID)
	switch {
	case err != nil:
		return err
	case record.Later:
		s.accept(call, tools.Result{Text: leftWaiting, MustSee: true})
		return nil
	case record.State == work.ToolHeld:
		return s.await(ctx, call, later, nil)
	case record.State == work.ToolRunning && record.Outside:
		return s.doubt(ctx, call, record, "its result was lost")
	case record.State == work.ToolDone || record.State == work.ToolDeclined || record.State == work.ToolInDoubt:
		s.accept(call, recorded(record))
		return nil
	}
	action, err := tools.Describe(ctx, s.env(), call)
	if err != nil {
		return s.refuse(call, record, err)
	}
	if record.ID == 0 && action.Hold {
		return s.await(ctx, call, later, s.holdable(ctx, s.newRecord(call, action), later))
	}
	if record.ID == 0 {
		record = s.newRecord(call, action)
	}
	return s.runStored(ctx, call, record)
}

func (s *runner) newRecord(call model.ToolCall, action tools.Action) work.ToolCall {
	return work.ToolCall{
		Request: s.r.ID, Round: s.round.ID, Conversation: s.round.Conversation, Key: call.ID,
		Tool: call.Name, Arguments: call.Arguments, Title: action.Title, Outside: action.Outside,
		Shown: action.Shown, Later: action.Later, AllowedBy: action.AllowedBy,
	}
}

// recorded returns the result of a call that is over.
func recorded(record work.ToolCall) tools.Result {
	result := tools.Result{Text: record.Result, MustSee: true, Failed: record.Failed}
	switch record.State {
	case work.ToolDeclined:
		result.Text = "The client declined this, so it did not run. Do not try it another way. Carry on without it, and say so."
	case work.ToolInDoubt:
		result.Text = "This was cut off, and may or may not have taken effect. The client has been told. " +
			"Do not repeat it unless they ask you to, and say in your summary that it is in doubt."
	}
	return result
}

// refuse answers a call that cannot be made with the mistake in it. If it has a
// record, as after an approval that came too late, that ends too.
func (s *runner) refuse(call model.ToolCall, record work.ToolCall, cause error) error {
	result, err := tools.Explain(cause)
	if err != nil {
		return err
	}
	s.accept(call, result)
	if record.ID != 0 {
		s.record(closing(record, result))
	}
	return nil
}

// runStored marks a call as running, runs it, and stores its result.
func (s *runner) runStored(ctx context.Context, call model.ToolCall, record work.ToolCall) error {
	record.State, s.visible = work.ToolRunning, true
	s.edit(func(round *work.Round) { round.Doing = record.Title })
	if err := s.store(func(tx *storage.Tx, _ *work.Request, _ *work.Round) error { return tx.SaveToolCall(&record) }); err != nil {
		return err
	}
	env := s.env()
	env.Call = record
	result, err := tools.Run(ctx, env, call)
	s.edit(func(round *work.Round) { round.Doing = "" })
	switch {
	case errors.Is(err, outside.ErrPutOff):
		return errors.Join(ctx.Err(), s.persist(ctx, func(tx *storage.Tx, r *work.Request, round *work.Round) error {
			round.PutOff(&record)
			return progress.SaveCall(tx, r, &record)
		}))
	case err != nil && record.Outside && ctx.Err() != nil:
		return errors.Join(ctx.Err(), s.doubt(ctx, call, record, "the work was stopped while it ran"))
	case err != nil && record.Outside:
		return s.doubt(ctx, call, record, err.Error())
	case err != nil:
		return err
	case result.ModelCall != nil:
		return s.carryOut(ctx, result, func(result tools.Result) {
			s.accept(call, result)
			s.record(closing(record, result))
		})
	}
	s.accept(call, result)
	if record.Outside {
		return s.persist(ctx, closing(record, result))
	}
	s.visible = true
	return s.store(closing(record, result))
}

// closing gives a call's record its result.
func closing(record work.ToolCall, result tools.Result) tools.Record {
	record.State, record.Result, record.Failed, record.Cost = work.ToolDone, result.Text, result.Failed, result.Cost
	return func(tx *storage.Tx, r *work.Request, _ *work.Round) error { return progress.SaveCall(tx, r, &record) }
}

// doubt ends an outside call of which no result came.
func (s *runner) doubt(ctx context.Context, call model.ToolCall, record work.ToolCall, cause string) error {
	record.State = work.ToolInDoubt
	s.accept(call, recorded(record))
	return s.persist(ctx, func(tx *storage.Tx, r *work.Request, _ *work.Round) error {
		r.Doubt(&record, cause)
		return progress.SaveCall(tx, r, &record)
	})
}

// holdable returns first with those of the later calls that must be held too, so
// that the client is asked about them all at once.
func (s *runner) holdable(ctx context.Context, first work.ToolCall, later []model.ToolCall) []work.ToolCall {
	records := []work.ToolCall{first}
	for _, call := range later {
		if !tools.Stored(call) {
			continue
		}
		// A call that cannot be described meets its error when the round comes to it.
		if action, err := tools.Describe(ctx, s.env(), call); err == nil && action.Hold {
			records = append(records, s.newRecord(call, action))
		}
	}
	return records
}

// await holds new calls, if there are any, and pauses the round until call is
// decided. If that has happened meanwhile, it carries on.
func (s *runner) await(ctx context.Context, call model.ToolCall, later []model.ToolCall, fresh []work.ToolCall) error {
	err := s.store(func(tx *storage.Tx, r *work.Request, round *work.Round) error {
		if err := progress.HoldCalls(tx, r, fresh); err != nil {
			return err
		}
		record, err := tx.ToolCallByKey(r.ID, round.Conversation, call.ID)
		if record.State == work.ToolHeld && !record.Later {
			round.Await(record)
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.useStored(ctx, call, later)
}

// doneOutside lists what the round has done outside, for a conversation that
// starts afresh and must not do it again.
func (s *runner) doneOutside() ([]string, error) {
	calls, err := s.DB.OutsideCalls(s.r.ID)
	var lines []string
	for _, call := range calls {
		if call.Round == s.round.ID && (call.State == work.ToolDone || call.State == work.ToolInDoubt) {
			lines = append(lines, fmt.Sprintf("%s %s → %s", call.Tool, work.Headline(call.Arguments, 300), work.Headline(recorded(call).Text, 300)))
		}
	}
	return lines, err
}
