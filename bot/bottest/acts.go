package bottest

import (
	"context"
	"slices"
	"strings"

	"deskforce/bot/slacksim"
	"deskforce/office/model/modeltest"
)

// Command runs /deskforce.
func (s *Story) Command(p *slacksim.Person, c *slacksim.Channel, text string) {
	s.t.Helper()
	s.OK(p.Command(s.Ctx, c, text))
}

// Assign runs `assign`, and returns the board once it is in the channel.
func (s *Story) Assign(p *slacksim.Person, c *slacksim.Channel, text string) slacksim.Message {
	s.t.Helper()
	before := len(Boards(c))
	s.Command(p, c, "assign "+text)
	return s.Board(c, before+1)
}

// Boards returns the boards that a conversation has now, oldest first.
func Boards(c *slacksim.Channel) []slacksim.Message {
	return slices.DeleteFunc(c.Messages(), func(m slacksim.Message) bool {
		return m.From.Standing != slacksim.Bot || !strings.Contains(m.String(), "Spent ")
	})
}

// Board waits for a conversation to have n boards, and returns the last of them.
func (s *Story) Board(c *slacksim.Channel, n int) slacksim.Message {
	s.t.Helper()
	s.Until("a board in #"+c.Name, func() bool { return len(Boards(c)) >= n })
	return Boards(c)[n-1]
}

// Click waits for a button near some texts, and presses it.
func (s *Story) Click(p *slacksim.Person, label string, near ...string) {
	s.t.Helper()
	s.OK(p.Click(s.Ctx, label, near...))
}

// Submit fills a form in and submits it, and ends the test if it is refused.
func (s *Story) Submit(p *slacksim.Person, entries ...slacksim.Entry) {
	s.t.Helper()
	if problems := s.Try(p, entries...); len(problems) > 0 {
		s.t.Fatalf("the form was refused: %v", problems)
	}
}

// Try fills a form in and submits it, and returns its problems by label.
func (s *Story) Try(p *slacksim.Person, entries ...slacksim.Entry) map[string]string {
	s.t.Helper()
	problems, err := p.Submit(s.Ctx, entries...)
	s.OK(err)
	return problems
}

// Sees waits for the app to show someone a message with all these texts.
func (s *Story) Sees(p *slacksim.Person, texts ...string) slacksim.Message {
	s.t.Helper()
	m, err := p.WaitFor(s.Ctx, texts...)
	s.OK(err)
	return m
}

// Said returns the messages that hold all these texts, private ones included.
func (s *Story) Said(texts ...string) []slacksim.Message {
	return slices.DeleteFunc(s.Messages(), func(m slacksim.Message) bool { return m.From != s.App || !holds(m.String(), texts) })
}

func holds(text string, parts []string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
}

// Shows waits for one message to hold all these texts, and returns it as it then is.
func (s *Story) Shows(m slacksim.Message, texts ...string) slacksim.Message {
	s.t.Helper()
	s.Until(strings.Join(texts, ", "), func() bool { return holds(m.Now().String(), texts) })
	return m.Now()
}

// Taken waits for the app to react to a message.
func (s *Story) Taken(m slacksim.Message) {
	s.t.Helper()
	s.Until("a reaction to "+m.Text, func() bool { return len(m.Now().Reactions) > 0 })
}

// Until waits for something to be so in the workspace.
func (s *Story) Until(what string, met func() bool) {
	s.t.Helper()
	if s.Wait(s.Ctx, met) != nil {
		s.t.Fatalf("waited in vain for %s", what)
	}
}

// Receive waits for a channel's next value, or for it to be closed.
func Receive[T any](s *Story, what string, c <-chan T) (value T) {
	s.t.Helper()
	select {
	case value = <-c:
	case <-s.Ctx.Done():
		s.t.Fatalf("waited in vain for %s", what)
	}
	return value
}

// Hold holds up the calls to one of Slack's methods until they are released, or
// the test has waited too long.
func (s *Story) Hold(method string) (release func()) {
	held, release := context.WithCancel(s.Ctx)
	s.Intercept(method, func(slacksim.Call) (outcome slacksim.Outcome) {
		<-held.Done()
		return outcome
	})
	return release
}

// Called waits for an employee's nth call in a kind of round, and returns it. An
// empty name matches any.
func (s *Story) Called(employee, round string, n int) modeltest.Call {
	s.t.Helper()
	s.OK(s.Models.Wait(s.Ctx, func(calls []modeltest.Call) bool {
		made := 0
		for _, c := range calls {
			if (employee == "" || c.Employee == employee) && (round == "" || c.Round == round) {
				made++
			}
		}
		return made >= n
	}))
	return s.Models.Made(employee, round)[n-1]
}

// Turns is a script keyed by round, or for a work round by employee. A task's
// calls get its replies in turn, and then a plain finish. The rest is the
// standard script.
type Turns map[string][]modeltest.Reply

// Script is the [modeltest.Script] of the turns.
func (t Turns) Script(c modeltest.Call) modeltest.Reply {
	key := c.Round
	if key == "work" {
		key = c.Employee
	}
	switch replies, ok := t[key]; {
	case !ok:
		return modeltest.Standard(c)
	case c.Turn < len(replies):
		return replies[c.Turn]
	}
	return modeltest.Use(modeltest.Finish("Done."))
}
