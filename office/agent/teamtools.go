package agent

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"deskforce/office/model"
	"deskforce/office/work"
	"deskforce/storage"
)

type stepArgs struct {
	Employee string              `json:"employee"`
	Title    string              `json:"title"`
	Brief    string              `json:"brief"`
	Size     work.Size           `json:"size"`
	Files    loose[[]string]     `json:"files"`
	After    loose[[]loose[int]] `json:"after"`
}

// step reads the arguments as a step for someone who works here.
func (args stepArgs) step(c *work.Company) (work.Step, error) {
	name, _, _ := strings.Cut(args.Employee, " (") // as the staff list writes it
	employee, ok := c.Named(args.Employee)
	if !ok {
		employee, ok = c.Named(name)
	}
	if !ok {
		return work.Step{}, mistake("Nobody called %q works here. Use one of: %s.", work.Headline(args.Employee, 60), c.Names())
	}
	s := work.Step{Employee: employee.ID, Title: args.Title, Brief: args.Brief, Size: args.Size, Files: args.Files.value}
	for _, n := range args.After.value {
		s.After = append(s.After, n.value)
	}
	return s, nil
}

func (s *sitting) delegate(_ context.Context, args stepArgs) (result, error) {
	c := s.DB.Company()
	step, err := args.step(c)
	if err != nil {
		return result{}, err
	}
	if err := step.Tidy(c); err != nil {
		return result{}, mistake("A hand-off %v.", err)
	}
	step.After = nil
	name := c.Employee(step.Employee).Name
	// A model that was not allowed to finish often sends its whole reply again.
	for _, made := range s.round.HandOffs[:s.handedOff] {
		if made.Employee == step.Employee && made.Title == step.Title && made.Brief == step.Brief && slices.Equal(made.Files, step.Files) {
			return done("You have already handed this to %s, who starts when you finish.", name), nil
		}
	}
	if len(s.r.Tasks)+len(s.round.HandOffs) >= work.MaxTasks {
		return result{}, mistake("This request has reached its limit of %d tasks. Do the rest yourself.", work.MaxTasks)
	}
	s.edit(func(round *work.Round) { round.HandOffs = append(round.HandOffs, step) })
	return done("%s starts when you finish.", name), nil
}

type questionArgs struct {
	Question string `json:"question"`
}

// askClient pauses the round. The call runs again once there is an answer.
func (s *sitting) askClient(_ context.Context, args questionArgs) (result, error) {
	if answer := s.r.AnswerTo(s.round.Question); s.round.Question != 0 && answer != nil {
		images, err := s.receive(answer)
		if err != nil {
			return result{}, err
		}
		s.images = append(s.images, images...)
		s.edit(func(round *work.Round) { round.Question = 0 })
		text, err := s.prompts.render("remark", answer)
		return news("%s", text), err
	}
	question := strings.TrimSpace(args.Question)
	switch {
	case question == "":
		return result{}, mistake("Write the question.")
	case s.r.Unattended():
		return result{}, mistake("This is a scheduled run, and nobody is there to answer. Make a sensible assumption, and state it in your work.")
	}
	return result{}, s.store(func(tx *storage.Tx, r *work.Request, round *work.Round) error {
		r.Ask(round, question, tx.Company())
		return nil
	})
}

// askManager has the employee who handed the task over answer in one call.
func (s *sitting) askManager(ctx context.Context, call model.ToolCall) (result, error) {
	args, err := arguments[questionArgs](call)
	if err != nil {
		return result{}, err
	}
	c, t := s.DB.Company(), s.task()
	manager := c.Employee(t.Giver)
	switch {
	case strings.TrimSpace(args.Question) == "":
		return result{}, mistake("Write the question.")
	case manager.Gone:
		return result{}, mistake("You have no manager on this task. Decide for yourself, or use ask_client.")
	case t.Consulted >= work.MaxManagerQuestions:
		return result{}, mistake("You have had your %d questions to %s. Decide for yourself, and say in your summary what you assumed.", work.MaxManagerQuestions, manager.Name)
	}
	b, err := s.brief(ctx, manager.ID, t, work.AnswerRound)
	if err != nil {
		return result{}, err
	}
	b.Question = args.Question
	err = s.speak(ctx, b, c.ModelOf(manager.ID, s.DefaultModel), func(text string) {
		if text == "" {
			text = "I have no answer. Use your own judgement."
		}
		s.talk.answer(call, news("%s answers: %s", manager.Name, text))
		s.effects = append(s.effects, func(_ *storage.Tx, r *work.Request, round *work.Round) error {
			r.Task(round.Task).Consulted++
			return nil
		})
	})
	if err != nil {
		return result{}, err
	}
	return result{}, errAnswered
}

// speak buys one reply in plain text from the employee of a briefing.
func (s *sitting) speak(ctx context.Context, b *briefing, modelName string, take func(text string)) error {
	first, err := s.prompts.opening(b)
	if err != nil {
		return err
	}
	talk := conversation{turns: []turn{first}}
	return s.buy(ctx, purchase{kind: b.Kind, employee: b.Me.ID, request: talk.request(modelName), take: func(reply model.Reply) {
		take(strings.TrimSpace(reply.Message.Text()))
	}})
}

// meet takes the round's employee's turn in a meeting.
func (s *sitting) meet(ctx context.Context) error {
	if err := s.openDraft(ctx); err != nil {
		return err
	}
	s.sign()
	b, err := s.brief(ctx, s.round.Employee, s.task(), work.MeetingRound)
	if err != nil {
		return err
	}
	err = s.speak(ctx, b, s.round.Model, func(text string) {
		if text != "" {
			s.effects = append(s.effects, func(tx *storage.Tx, r *work.Request, round *work.Round) error {
				r.Finish(round, work.Outcome{Summary: text}, tx.Company())
				return nil
			})
		}
	})
	if err != nil {
		return err
	}
	return Stuck(s.round.Model + " said nothing in the meeting. Retry, or Skip to go on without this turn.")
}

type noteArgs struct {
	Text string `json:"text"`
}

func (s *sitting) saveNote(_ context.Context, args noteArgs) (result, error) {
	text, notes := strings.Join(strings.Fields(args.Text), " "), slices.Concat(s.task().Notes, s.noted)
	switch {
	case text == "" || utf8.RuneCountInString(text) > work.MaxNoteLength:
		return result{}, mistake("A note is a lesson of 1 to %d characters.", work.MaxNoteLength)
	case slices.Contains(notes, text):
		return done("Noted."), nil
	case len(notes) >= work.MaxNotes:
		return result{}, mistake("A task leaves %d notes at most, so this one was not saved. Carry on without it.", work.MaxNotes)
	}
	s.noted = append(s.noted, text)
	s.effects = append(s.effects, func(tx *storage.Tx, r *work.Request, round *work.Round) error {
		t := r.Task(round.Task)
		t.Notes = append(t.Notes, text)
		return tx.AddNote(work.Note{Text: text, Employee: round.Employee, Request: r.ID, Room: r.Room, Created: s.Now()})
	})
	return done("Noted."), nil
}

type nameArgs struct {
	Name string `json:"name"`
}

func (s *sitting) nameProject(_ context.Context, args nameArgs) (result, error) {
	if s.r.Project != "" {
		return done("The project is already called %s, and keeps that name.", s.r.Project), nil
	}
	s.effects = append(s.effects, func(_ *storage.Tx, r *work.Request, _ *work.Round) error {
		r.Wanted = args.Name
		return nil
	})
	return done("Named."), nil
}
