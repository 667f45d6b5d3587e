package tools

import (
	"context"
	"strings"

	"deskforce/office/model"
	"deskforce/office/work"
	"deskforce/storage"
)

var askManager = define(spec[questionArgs]{
	Name:        "ask_manager",
	Description: "Ask the colleague who gave you this task to clarify it or make a decision. They answer at once. Three questions a task at most.",
	Action: func(_ context.Context, env *Env, args questionArgs) (Action, error) {
		t := env.task()
		manager := env.Company.Employee(t.Giver)
		switch {
		case strings.TrimSpace(args.Question) == "":
			return Action{}, mistake("Write the question.")
		case manager.Gone:
			return Action{}, mistake("You have no manager on this task. Decide for yourself, or use ask_client.")
		case t.Consulted >= work.MaxManagerQuestions:
			return Action{}, mistake("You have had your %d questions to %s. Decide for yourself, and say in your summary what you assumed.", work.MaxManagerQuestions, manager.Name)
		}
		return Action{Title: "asking " + manager.Name}, nil
	},
	Run: func(ctx context.Context, env *Env, args questionArgs) (Result, error) {
		manager := env.Company.Employee(env.task().Giver)
		request, err := env.Brief(ctx, manager.ID, args.Question)
		read := func(reply model.Reply) Result {
			answer := strings.TrimSpace(reply.Message.Text())
			if answer == "" {
				answer = "I have no answer. Use your own judgement."
			}
			return news("%s answers: %s", manager.Name, answer).recording(func(_ *storage.Tx, r *work.Request, round *work.Round) error {
				r.Task(round.Task).Consulted++
				return nil
			})
		}
		return Result{ModelCall: &ModelCall{Kind: work.AnswerRound, Employee: manager.ID, Request: request, Read: read}}, err
	},
})
