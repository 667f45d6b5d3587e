package agent

import (
	"context"
	"errors"
	"fmt"

	"deskforce/office/model"
	"deskforce/office/work"
)

// The limits of a round. Retry starts them again.
const (
	maxReplies  = 80
	maxDuds     = 3 // replies in a row that are empty, cut off, or write their call as text
	warnRepeats = 3 // replies that make the same call with the same result
	maxRepeats  = 8
	maxRestarts = 3 // for want of context
)

// think gets the model's next reply, unless the round is going nowhere.
func (s *runner) think(ctx context.Context) error {
	if s.r.Guest && !s.talk.messages[0].Guest { // it may hold notes, requests and channels from elsewhere
		return s.beginAfresh(ctx)
	}
	if err := s.checkProgress(); err != nil {
		return err
	}
	if err := s.hear(ctx); err != nil {
		return err
	}
	request := s.talk.request(s.round.Model)
	if _, begun := s.talk.last(); begun && request.Tokens() > s.contextLimit() {
		return s.restart(ctx, "The work does not fit in the model's context.")
	}
	take := func(reply model.Reply, _ work.Money) {
		s.talk.add(message{Message: reply.Message, Truncated: reply.Truncated, Refused: reply.Refused})
		s.edit(func(round *work.Round) { round.Replies++ })
	}
	err := s.callModel(ctx, modelCall{kind: s.round.Kind, employee: s.round.Employee, request: request, cuts: s.talk.cuts(), steered: true, take: take})
	var failure *model.Error
	switch {
	case errors.Is(err, errSteered):
		return nil
	case errors.As(err, &failure) && failure.Kind == model.Overflow:
		return s.restart(ctx, failure.Message)
	}
	return err
}

// checkProgress fails a round that loops or has reached its limits, and warns
// one that is beginning to loop.
func (s *runner) checkProgress() error {
	const advice = " Retry starts it afresh from its draft; a stronger model may help (/deskforce team)."
	tool, times := s.talk.repeated()
	switch {
	case s.talk.duds() >= maxDuds:
		return Stuck(fmt.Sprintf("%s gave %d replies in a row that were empty or ran past the output limit, or wrote a tool call as text.%s", s.round.Model, maxDuds, advice))
	case times >= maxRepeats:
		return Stuck(fmt.Sprintf("It was going in circles: %s was called %d times with the same result.%s", work.Headline(tool, 40), times, advice))
	case s.round.Replies >= maxReplies:
		return Stuck(fmt.Sprintf("It was not finished after %d model calls.%s", maxReplies, advice))
	case times == warnRepeats && s.talk.messages[len(s.talk.messages)-1].Role == model.ToolResult:
		s.talk.say(fmt.Sprintf("You have now called %s %d times with the same result. Do something different, or finish and say what stands in your way.", tool, times))
	}
	return nil
}

// hear adds to the conversation what clients have said that the round has not had.
func (s *runner) hear(ctx context.Context) error {
	news, seen := s.r.News(s.round), len(s.r.Remarks)
	if len(news) == 0 {
		return nil
	}
	images, err := s.receive(ctx, news...)
	if err != nil {
		return err
	}
	text, err := s.prompts.render("steering.md", &briefing{C: s.DB.Company(), R: s.r, News: news})
	if err != nil {
		return err
	}
	s.talk.add(userMessage(append([]model.Part{{Text: text}}, images...)...))
	s.edit(func(round *work.Round) { round.Seen = seen })
	return nil
}

// restart begins a new conversation from a summary of this one and the same
// draft. Each restart shows fewer files.
func (s *runner) restart(ctx context.Context, why string) error {
	if s.round.Restarts >= maxRestarts {
		return Stuck(why + " Ask for less at once, or choose a model with a larger context (/deskforce team).")
	}
	s.edit(func(round *work.Round) { round.Restarts++ })
	return s.begin(ctx, s.talk.recap())
}
