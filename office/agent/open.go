package agent

import (
	"context"
	"reflect"

	"deskforce/office/ledger"
	"deskforce/office/model"
	"deskforce/office/tools"
	"deskforce/office/work"
	"deskforce/storage"
)

// open loads the round's draft and conversation, or begins them.
func (s *runner) open(ctx context.Context) (err error) {
	if err := s.openDraft(ctx); err != nil {
		return err
	}
	if s.round.Conversation != 0 {
		s.talk, err = loadConversation(s.DB.Queries, s.r.ID, s.round.Conversation)
		return err
	}
	s.sign()
	if carried, err := s.carryOn(ctx); carried || err != nil {
		return err
	}
	return s.beginAfresh(ctx)
}

// beginAfresh starts a conversation that keeps nothing of an earlier one but the draft, and what was done outside.
func (s *runner) beginAfresh(ctx context.Context) error {
	recap, err := s.doneOutside()
	if err != nil {
		return err
	}
	return s.begin(ctx, recap)
}

// sign fixes the name and the model that the round runs under.
func (s *runner) sign() {
	c := s.DB.Company()
	name := s.r.ModelOf(c, s.round.Employee, s.DefaultModel)
	s.edit(func(round *work.Round) {
		round.Speaker, round.Model = c.Employee(round.Employee).Name, name
	})
}

// begin starts a new conversation with a full briefing. The recap says what an
// earlier conversation of the same round did.
func (s *runner) begin(ctx context.Context, recap []string) error {
	open := s.openTask
	if s.round.Kind.Has(work.Chats) {
		open = s.openChat
	}
	talk, err := open(ctx, recap)
	if err != nil {
		return err
	}
	talk.messages[0].Tools, talk.messages[0].Guest = tools.Offered(s.env()), s.r.Guest
	s.talk = talk
	seen := len(s.r.Remarks)
	s.edit(func(round *work.Round) { round.Seen, round.Question = seen, 0 })
	s.record(func(_ *storage.Tx, r *work.Request, round *work.Round) error {
		round.Conversation = r.Serial()
		return nil
	})
	return nil
}

// carriedAnswers is how many tokens a conversation of direct answers grows to before it starts afresh.
const carriedAnswers = 16_000

// openTask returns the start of a conversation about the round's task.
func (s *runner) openTask(ctx context.Context, recap []string) (conversation, error) {
	b, err := s.brief(ctx, s.round.Employee, s.task(), s.round.Kind)
	if err != nil {
		return conversation{}, err
	}
	b.Recap = recap
	if err := s.showChecks(ctx, b); err != nil {
		return conversation{}, err
	}
	first, err := s.prompts.opening(b)
	return conversation{messages: []message{first}}, err
}

// carryOn continues the conversation of the round before, if this one builds on
// it: the review on the owner's follow-up, and a reply on a direct answer. That
// way the provider's cache pays for all that was said.
func (s *runner) carryOn(ctx context.Context) (bool, error) {
	before := s.predecessor()
	if before == nil {
		return false, nil
	}
	talk, err := loadConversation(s.DB.Queries, s.r.ID, before.Conversation)
	if err != nil || len(talk.messages) == 0 {
		return false, err
	}
	b, err := s.briefOffice(ctx, s.round.Employee, s.task(), s.round.Kind)
	if err != nil {
		return false, err
	}
	system, err := s.prompts.render("system.md", b)
	if err != nil {
		return false, err
	}
	unchanged := talk.messages[0].System == system && reflect.DeepEqual(talk.messages[0].Tools, tools.Offered(s.env()))
	limit := s.contextLimit() / 2
	if s.round.Kind.Has(work.Plans) { // answers can go on without end
		limit = min(limit, carriedAnswers)
	}
	if !unchanged || talk.request(s.round.Model).Tokens() > limit {
		return false, nil
	}
	if err := s.showChecks(ctx, b); err != nil {
		return false, err
	}
	if before.Judges() && before.Commit == "" { // it has been shown these very files
		b.Images, b.Diff = nil, shownDiff{}
	}
	text, err := s.prompts.render(b.Kind.Row().Prompt, b)
	if err != nil {
		return false, err
	}
	last, _ := talk.last()
	for _, call := range last.pending() {
		talk.answer(call, tools.Result{Text: "Done."})
	}
	next := userMessage(append(b.Images, model.Part{Text: text})...)
	next.Opens = true
	talk.add(next)
	s.talk = talk
	s.edit(func(round *work.Round) { round.Conversation, round.Seen = before.Conversation, before.Seen })
	return true, nil
}

// predecessor returns the round whose conversation this one may carry on: one of
// the same employee and model that left the project as this one finds it.
func (s *runner) predecessor() *work.Round {
	if s.round.ID == 1 || s.attempt > 1 {
		return nil
	}
	before := s.r.Round(s.round.ID - 1)
	builds := s.round.Kind.Has(work.Reviews) && before.Kind == work.FollowUpRound && s.r.Task(before.Task).Parent == 0 ||
		s.round.Kind.Has(work.Plans) && before.Kind == s.round.Kind && s.r.Plan == nil
	left := before.Base
	if before.Commit != "" {
		left = before.Commit
	}
	same := before.Employee == s.round.Employee && before.Speaker == s.round.Speaker && before.Model == s.round.Model
	if builds && same && before.State == work.Finished && left == s.round.Base && before.ByHand == s.round.ByHand {
		return before
	}
	return nil
}

// contextLimit is how many tokens a conversation may grow to. It leaves room
// for the reply and for a poor estimate, and stays short of the lengths at which
// providers raise their prices.
func (s *runner) contextLimit() int {
	spec := ledger.Spec(s.DB.Company(), s.round.Model)
	return min(spec.Context*3/4-min(ledger.FullOutput/2, spec.Context/4), 160_000)
}
