package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"deskforce/office/model"
	"deskforce/office/project"
	"deskforce/office/work"
)

// A result is what a tool call gives back.
type result struct {
	text   string
	unseen bool // the employee must see it before the round can finish
}

func done(format string, args ...any) result { return result{text: fmt.Sprintf(format, args...)} }

func news(format string, args ...any) result {
	return result{text: fmt.Sprintf(format, args...), unseen: true}
}

// mistake returns an error that goes back to the model, and says what to do.
func mistake(format string, args ...any) error { return project.Mistake(fmt.Sprintf(format, args...)) }

// errAnswered says that a tool has added its own result to the conversation.
var errAnswered = errors.New("the call has its result")

// act carries out what the newest reply asks for and has not had. Its calls run
// in order, except that one which ends the round waits for the others.
func (s *sitting) act(ctx context.Context) error {
	last, _ := s.talk.last()
	switch {
	case last.reply.Refused:
		return Stuck(s.round.Model + " declined to do this. Reword it in a reply and press Retry, or choose another model (/deskforce team).")
	case len(last.reply.Calls) == 0:
		return s.actOnText(ctx, last.reply)
	}
	pending := last.pending()
	s.handedOff = len(s.round.HandOffs)
	slices.SortStableFunc(pending, func(a, b model.ToolCall) int { return toolNamed(a.Name).order - toolNamed(b.Name).order })
	for _, call := range pending {
		r, err := s.use(ctx, call)
		var wrong project.Mistake
		switch {
		case errors.Is(err, errAnswered):
		case errors.As(err, &wrong):
			s.talk.answer(call, news("Error: %s", wrong))
		case err != nil:
			return err
		default:
			s.talk.answer(call, r)
		}
	}
	s.showImages()
	return nil
}

// actOnText deals with a reply that calls nothing. Text finishes the round,
// after one reminder where it looks like work that was never handed in.
func (s *sitting) actOnText(ctx context.Context, reply turn) error {
	text := strings.TrimSpace(reply.Text())
	reminded := slices.ContainsFunc(s.talk.exchanges(), func(e exchange) bool {
		return slices.ContainsFunc(e.after, func(t turn) bool { return t.Reminder })
	})
	remind := func(text string) {
		reminder := userTurn(model.Part{Text: text})
		reminder.Reminder = true
		s.talk.add(reminder)
	}
	switch {
	case reply.Truncated:
		s.talk.say("Your reply ran past the output limit, and nothing was saved. Use the tools, and write less at once.")
	case text == "":
		s.talk.say("Your reply was empty. Carry on with the tools, and call finish when you are done.")
	case !reminded && s.round.Kind == work.PlanRound:
		remind("The client has not seen that. Call propose_plan; or finish with the whole answer if no files are needed; or ask_client.")
	case !reminded && s.pastesCode(text):
		remind("Code in a reply is not saved. If it belongs in the project, save it with write_file. Then call finish.")
	default:
		held, err := s.conclude(ctx, work.Outcome{Summary: text})
		if err != nil {
			return err
		}
		s.talk.say(held.text)
	}
	return nil
}

// pastesCode reports whether a reply holds a page, or fenced code, that the round
// has not saved. Commands for running what it did save are not that.
func (s *sitting) pastesCode(text string) bool {
	pieces := strings.Split(text, "```")
	if lower := strings.ToLower(pieces[0]); strings.Contains(lower, "<!doctype html") || strings.Contains(lower, "</html>") {
		return true
	}
	for i := 1; i < len(pieces); i += 2 {
		language, code, _ := strings.Cut(pieces[i], "\n")
		saved := len(s.own) > 0 && slices.Contains([]string{"sh", "bash", "shell", "console"}, language)
		for _, c := range s.own {
			saved = saved || strings.Contains(string(c.Content), strings.TrimSpace(code))
		}
		if !saved {
			return true
		}
	}
	return false
}
