package agent

import (
	"context"
	"errors"

	"deskforce/office/model"
	"deskforce/office/tools"
	"deskforce/office/work"
	"deskforce/storage"
)

// env returns what a tool is given, as the round now stands.
func (s *runner) env() *tools.Env {
	env := &tools.Env{
		Services: s.services, Company: s.DB.Company(), Request: s.r, Round: s.round,
		Files: s.draft, Changed: s.own, Open: &s.resources, Store: s.store, Brief: s.briefColleague,
	}
	if last, ok := s.talk.last(); ok {
		env.Reply = tools.Reply{Calls: last.reply.Calls, Unseen: last.unseen(), HandedOff: s.handedOff}
	}
	return env
}

// use carries out a call that needs no record of its own.
func (s *runner) use(ctx context.Context, call model.ToolCall) error {
	result, err := tools.Run(ctx, s.env(), call)
	if err != nil {
		return err
	}
	return s.carryOut(ctx, result, func(result tools.Result) { s.accept(call, result) })
}

// carryOut does whatever a tool's result leaves to the office, and hands accept
// the result that the model is to have. Records are then stored at once, since
// the next call may depend on them.
func (s *runner) carryOut(ctx context.Context, result tools.Result, accept func(tools.Result)) (err error) {
	switch {
	case result.ModelCall != nil:
		wanted := result.ModelCall
		err := s.callModel(ctx, modelCall{kind: wanted.Kind, employee: wanted.Employee, request: wanted.Request, take: func(reply model.Reply, cost work.Money) {
			read := wanted.Read(reply)
			read.Cost = cost
			accept(read)
		}})
		failure, failed := errors.AsType[*model.Error](err)
		if !failed || wanted.Failed == nil || ctx.Err() != nil {
			return err
		}
		s.edit(func(round *work.Round) { round.Setbacks, round.Problem = 0, "" })
		accept(wanted.Failed(failure))
		return s.store(nil)
	case result.Question != "":
		result, err = s.ask(ctx, result.Question)
	case result.Outcome != nil:
		result, err = s.end(ctx, *result.Outcome)
	}
	if err != nil {
		result, err = tools.Explain(err)
	}
	if err != nil {
		return err
	}
	accept(result)
	if result.Record == nil {
		return nil
	}
	return s.store(nil)
}

// end ends the round and returns [ErrOver], unless the result says what stands in the way.
func (s *runner) end(ctx context.Context, o work.Outcome) (tools.Result, error) {
	if s.round.Kind.Has(work.Chats) {
		return s.answer(o)
	}
	return s.conclude(ctx, o)
}

// accept gathers a call's result for the next transaction.
func (s *runner) accept(call model.ToolCall, result tools.Result) {
	s.talk.answer(call, result)
	s.write(result.Changes...)
	s.record(result.Record)
}

// ask pauses the round. Its call runs again once there is an answer, which is
// then its result.
func (s *runner) ask(ctx context.Context, question string) (tools.Result, error) {
	answer := s.r.AnswerTo(s.round.Question)
	if s.round.Question == 0 || answer == nil {
		return tools.Result{}, s.store(func(tx *storage.Tx, r *work.Request, round *work.Round) error {
			r.Ask(round, question, tx.Company())
			return nil
		})
	}
	images, err := s.receive(ctx, answer)
	if err != nil {
		return tools.Result{}, err
	}
	s.edit(func(round *work.Round) { round.Question = 0 })
	text, err := s.prompts.render("remark", answer)
	return tools.Result{Text: text, Images: images, MustSee: true}, err
}
