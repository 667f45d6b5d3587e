package agent

import (
	"context"
	"slices"
	"strings"

	"deskforce/office/model"
	"deskforce/office/tools"
	"deskforce/office/work"
)

// act carries out what the newest reply asks for and has not had. Its calls run
// in order, except that one which ends the round waits for the others.
func (s *runner) act(ctx context.Context) error {
	last, _ := s.talk.last()
	switch {
	case last.reply.Refused:
		return Stuck(s.round.Model + " declined to do this. Reword it in a reply and press Retry, or choose another model (/deskforce team).")
	case len(last.reply.Calls) == 0:
		return s.actOnText(ctx, last.reply)
	}
	pending := last.pending()
	s.handedOff = len(s.round.HandOffs)
	tools.Sort(pending)
	for i, call := range pending {
		err := s.followScratch()
		if err != nil {
			return err
		}
		if tools.Stored(call) {
			err = s.useStored(ctx, call, pending[i+1:])
		} else {
			err = s.use(ctx, call)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// actOnText deals with a reply that calls nothing. Text finishes the round,
// after one reminder where it looks like work that was never handed in.
func (s *runner) actOnText(ctx context.Context, reply message) error {
	text := strings.TrimSpace(reply.Text())
	reminded := slices.ContainsFunc(s.talk.exchanges(), func(e exchange) bool {
		return slices.ContainsFunc(e.after, func(m message) bool { return m.Reminder })
	})
	remind := func(text string) {
		reminder := userMessage(model.Part{Text: text})
		reminder.Reminder = true
		s.talk.add(reminder)
	}
	chats := s.round.Kind.Has(work.Chats) // where text is the answer
	reminded = reminded || chats
	switch {
	case reply.Truncated && chats:
		s.talk.say("That ran past the output limit, and was not sent. Answer more briefly, or call propose_plan.")
	case reply.Truncated:
		s.talk.say("Your reply ran past the output limit, and nothing was saved. Use the tools, and write less at once.")
	case text == "" && chats && len(s.r.Talk.Commands) == 0:
		s.talk.say("Your reply was empty. Answer them, if only in a word.")
	case text == "" && !chats:
		s.talk.say("Your reply was empty. Carry on with the tools, and call finish when you are done.")
	case !reminded && s.round.Kind.Has(work.Plans):
		remind("The client has not seen that. Call propose_plan; or finish with the whole answer if no files are needed; or ask_client.")
	case !reminded && s.pastesCode(text):
		remind("Code in a reply is not saved. If it belongs in the project, save it with write_file. Then call finish.")
	default:
		held, err := s.end(ctx, work.Outcome{Summary: text})
		if err != nil {
			return err
		}
		s.talk.say(held.Text)
	}
	return nil
}

// pastesCode reports whether a reply holds a page, or fenced code, that the round
// has not saved. Commands for running what it did save are not that.
func (s *runner) pastesCode(text string) bool {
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
