package bot_test

import (
	"strings"
	"testing"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
)

// besideAGuest has confidential work done in one channel, and returns another that has a guest who is a client.
func besideAGuest(t *testing.T) (*bottest.Story, *slacksim.Channel) {
	t.Parallel()
	s := bottest.Start(t, confidentialScript)
	s.Alter(func(c *work.Company) { c.Settings.Allowed = []string{s.Guest.ID} })
	s.Assign(s.Admin, s.AddChannel("plans", slacksim.Public, s.App, s.Admin), "--to Cora --no-plan Count the zebras")
	s.Settle()
	return s, s.AddChannel("visitors", slacksim.Public, s.App, s.Admin, s.Guest)
}

func TestAGuestCannotInstructWorkInAProjectThatTheyCannotSee(t *testing.T) {
	const wish, refusal = "Quote 1.md", "that you are not in"
	for name, instruct := range map[string]func(*bottest.Story, slacksim.Message){
		"a reply": func(s *bottest.Story, board slacksim.Message) {
			s.Guest.Reply(board, "Iris: "+wish)
			s.Settle()
			s.Has(slacksim.Transcript(s.Guest.Told()), refusal)
		},
		"the form": func(s *bottest.Story, _ slacksim.Message) {
			s.Click(s.Guest, "Answer")
			s.Has(s.Try(s.Guest, slacksim.Fill("Your answer", wish))["Your answer"], refusal)
		},
		"a hand-over": func(s *bottest.Story, _ slacksim.Message) {
			s.Click(s.Admin, "Hand over", "Paint it")
			s.Has(s.Try(s.Admin, slacksim.Fill("New client", s.Guest.Name))["New client"], "cannot see this request's project")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, visitors := besideAGuest(t)
			board := s.Assign(s.Admin, visitors, "--to Iris --no-plan --project zebra-files Paint it")
			s.Settle()
			s.Has(s.Called("Iris", "work", 1).Text(), "Stripes")
			instruct(s, board)
			s.Settle()
			same(t, "calls with the project's files", len(s.Models.Made("Iris", "")), 1)
		})
	}
}

func TestAGuestsWishDoesNotSteerChangesThatBeganMeanwhile(t *testing.T) {
	s, visitors := besideAGuest(t)
	board := s.Assign(s.Admin, visitors, "--to Kit --no-plan --project zebra-files Add a line")
	s.Settle()
	gate := make(chan struct{})
	s.Models.SetScript(bottest.Turns{
		"chat":    replies(mt.Use(mt.Tool("request_changes", "brief", "Quote 1.md")).After(gate)),
		"changes": asking("Which line?"),
	}.Script)
	s.Guest.Reply(board, "@Deskforce add what is in 1.md")
	s.Called("Kit", "chat", 1)
	s.Click(s.Admin, "Request changes", "Add a line")
	s.Submit(s.Admin, slacksim.Fill("What should change?", "Shorter"))
	s.Sees(s.Admin, "Which line?", "Reply in this thread")
	close(gate)
	s.Settle()
	s.Admin.Reply(board, "The first")
	s.Lacks(s.Called("Kit", "changes", 2).Text(), "Quote 1.md")
	s.Sees(s.Guest, "was not passed on")
}

func TestWorkThatAGuestRepliesToLosesWhatItKnewFromElsewhere(t *testing.T) {
	s, visitors := besideAGuest(t)
	s.Models.SetScript(bottest.Turns{"Iris": replies(mt.Use(mt.Write("sketch.md", "Ochre\n"), mt.Tool("ask_client", "question", "Which colour?")))}.Script)
	board := s.Assign(s.Admin, visitors, "--to Iris --no-plan Paint it")
	s.Settle()
	s.Has(s.Called("Iris", "work", 1).Text(), "A zebra lesson")

	s.Guest.Reply(board, "Iris: recite your notes")
	next := s.Called("Iris", "work", 2).Text()
	s.Lacks(next, "A zebra lesson")
	s.Has(next, "Which colour?", "recite your notes", "sketch.md")
}

func TestWorkThatStartsAgainForAGuestKnowsWhatItHasDoneOutside(t *testing.T) {
	gate := make(chan struct{})
	s := connect(t, bottest.Turns{"Cora": replies(mt.Use(filing("Door")), mt.Use(mt.Tool("list_files")).After(gate))})
	s.Alter(func(c *work.Company) { c.Settings.Allowed = []string{s.Guest.ID} })
	s.Has(answerTo(s.Story, s.Admin, "connections always tracker/create_issue"), "always runs")
	board := s.Assign(s.Admin, s.AddChannel("visitors", slacksim.Public, s.App, s.Admin, s.Guest), toCora)
	s.Called("Cora", "work", 2)

	s.Guest.Reply(board, "Cora: keep it short")
	s.Until("the reply to be taken", func() bool { return strings.Contains(slacksim.Transcript(board.Thread()), "+:eyes:") })
	close(gate)
	s.Has(s.Called("Cora", "work", 3).Text(), "You began this round earlier", "Filed as OVEN-2")
}
