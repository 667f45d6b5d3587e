package agent

import (
	"context"
	"strings"

	"deskforce/office/model"
	"deskforce/office/work"
	"deskforce/storage"
)

// speech returns the call for one reply in plain text from the employee of a briefing.
func (s *runner) speech(b *briefing, modelName string) (model.Request, error) {
	first, err := s.prompts.opening(b)
	talk := conversation{messages: []message{first}}
	return talk.request(modelName), err
}

// briefColleague returns the call in which a colleague answers a question about
// the round's task.
func (s *runner) briefColleague(ctx context.Context, colleague work.EmployeeID, question string) (model.Request, error) {
	b, err := s.brief(ctx, colleague, s.task(), work.AnswerRound)
	if err != nil {
		return model.Request{}, err
	}
	b.Question = question
	return s.speech(b, s.r.ModelOf(b.C, colleague, s.DefaultModel))
}

// meet has the round's employee speak in a meeting.
func (s *runner) meet(ctx context.Context) error {
	if err := s.openDraft(ctx); err != nil {
		return err
	}
	s.sign()
	b, err := s.brief(ctx, s.round.Employee, s.task(), s.round.Kind)
	if err != nil {
		return err
	}
	request, err := s.speech(b, s.round.Model)
	if err != nil {
		return err
	}
	err = s.callModel(ctx, modelCall{kind: s.round.Kind, employee: s.round.Employee, request: request, take: func(reply model.Reply, _ work.Money) {
		text := strings.TrimSpace(reply.Message.Text())
		if text == "" {
			return
		}
		s.record(func(tx *storage.Tx, r *work.Request, round *work.Round) error {
			r.Finish(round, work.Outcome{Summary: text}, tx.Company())
			return nil
		})
	}})
	if err != nil {
		return err
	}
	return Stuck(s.round.Model + " said nothing in the meeting. Retry, or Skip to go on without this turn.")
}
