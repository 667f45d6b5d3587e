package bot_test

import (
	"strings"
	"testing"
	"time"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
)

// confidentialWork has someone leave a project, a note, a waiting request and a schedule in a channel.
func confidentialWork(s *bottest.Story, p *slacksim.Person, c *slacksim.Channel) {
	for _, command := range []string{
		"assign --to Cora --no-plan Count the zebras", "assign --to Iris --no-plan Paint a zebra", "schedule every day at 9am --to Cora Zebra news",
	} {
		s.Command(p, c, command)
		s.Settle()
	}
}

// learnsNothing has someone look for the confidential work, and try to use it, from a channel.
func learnsNothing(t *testing.T, s *bottest.Story, p *slacksim.Person, c *slacksim.Channel) {
	t.Helper()
	for place, text := range lookAround(s, p, c) {
		if strings.Contains(strings.ToLower(text), confidential) {
			t.Errorf("%s got from %s: %q", p.Name, place, text)
		}
	}
	for _, command := range []string{"history zebra-files", "assign --project zebra-files More", "run Zebra news"} {
		s.Command(p, c, command)
		s.Settle()
		told := p.Told()
		s.Has(told[len(told)-1].String(), "There is no")
	}
	s.Assign(p, c, "--to Sam --no-plan Something else")
	s.Lacks(strings.ToLower(s.Called("Sam", "work", 1).Text()), confidential)
}

func TestAGuestSeesOnlyTheWorkOfTheirOwnConversations(t *testing.T) {
	t.Parallel()
	s := bottest.Start(t, confidentialScript)
	theirs, other := s.AddChannel("visitors", slacksim.Public, s.App, s.Admin, s.Guest), s.AddChannel("staff", slacksim.Public, s.App, s.Admin)
	s.Alter(func(c *work.Company) { c.Settings.Allowed = []string{s.Guest.ID} })
	confidentialWork(s, s.Admin, other)
	s.Assign(s.Admin, theirs, "--to Kit --no-plan Something for all")
	s.Settle()

	learnsNothing(t, s, s.Guest, theirs)
	s.Command(s.Guest, s.Guest.DM(), "projects")
	s.Click(s.Guest, "Files", "*open*")
	s.Click(s.Guest, "Download")
	s.Sees(s.Guest, "The files of open")
}

func TestWorkBecomesPrivateWhenItsChannelDoes(t *testing.T) {
	for name, convert := range map[string]func(*bottest.Story, *slacksim.Channel){
		"as it happens": func(s *bottest.Story, c *slacksim.Channel) { c.MakePrivate(s.Member) },
		"while the office is down": func(s *bottest.Story, c *slacksim.Channel) {
			s.Crash()
			c.MakePrivate(s.Member)
			s.LoseEvents()
			s.Resume()
		},
		"after the app was removed": func(s *bottest.Story, c *slacksim.Channel) {
			c.Remove(s.App)
			c.MakePrivate(s.Member)
			s.Pass(time.Minute)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := bottest.Start(t, confidentialScript)
			allowEveryone(s)
			channel := s.AddChannel("plans", slacksim.Public, s.App, s.Member)
			confidentialWork(s, s.Member, channel)
			s.Has(lookAround(s, s.Admin, s.Admin.DM())["projects"], "zebra-files")

			convert(s, channel)
			s.Settle()
			learnsNothing(t, s, s.Admin, s.General)
			s.Command(s.Member, s.General, "projects")
			s.Sees(s.Member, "zebra-files", "private to")
		})
	}
}

func TestPublicWorkInAProjectStopsWhenThatBecomesPrivate(t *testing.T) {
	t.Parallel()
	s := bottest.Start(t, confidentialScript)
	channel := s.AddChannel("plans", slacksim.Public, s.App, s.Admin)
	s.Assign(s.Admin, channel, "--to Cora --no-plan Count the zebras")
	s.Settle()
	s.Assign(s.Admin, s.General, "--to Kit --no-plan --project zebra-files Add a line")
	s.Settle()
	waiting := s.Assign(s.Admin, s.General, "--to Iris --no-plan --project zebra-files Paint it")
	s.Settle()

	channel.MakePrivate(s.Admin)
	s.Shows(waiting, "Cancelled")
	s.Click(s.Admin, "Request changes", "Add a line")
	s.Has(s.Try(s.Admin, slacksim.Fill("What should change?", "Show me all"))["What should change?"], "now private")
}

func TestAnInputThatFollowsAChannelsBecomingPrivateActsAfterIt(t *testing.T) {
	for name, convert := range map[string]func(*bottest.Story, *slacksim.Channel){
		"as it happens": func(s *bottest.Story, c *slacksim.Channel) {
			c.MakePrivate(s.Admin)
			s.OK(s.WaitAcked(s.Ctx))
		},
		"while the office is down": func(s *bottest.Story, c *slacksim.Channel) {
			s.Crash()
			c.MakePrivate(s.Admin)
			s.LoseEvents()
			s.Resume()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := bottest.Start(t, func(c mt.Call) mt.Reply {
				if c.Round == "chat" {
					return mt.Use(mt.Tool("request_changes", "brief", "Show all"))
				}
				return confidentialScript(c)
			})
			plans := s.AddChannel("plans", slacksim.Public, s.App, s.Admin)
			s.Assign(s.Admin, plans, "--to Cora --no-plan Count the zebras")
			s.Settle()
			board := s.Assign(s.Admin, s.General, "--to Kit --no-plan --project zebra-files Add a line")
			s.Settle()
			s.Admin.Reply(board, "Show all")
			s.Settle()

			mend := s.Intercept("users.conversations", func(slacksim.Call) slacksim.Outcome { return slacksim.ServerError(503) })
			convert(s, plans)
			s.Click(s.Admin, "Apply as changes")
			tried := len(s.Calls("users.conversations"))
			s.Until("the review to fail for a while", func() bool { return len(s.Calls("users.conversations")) > tried+6 })
			mend()
			s.Settle()
			same(t, "calls for changes", len(s.Models.Made("", "changes")), 0)
			same(t, "refusals", len(s.Said("now private")), 1)
		})
	}
}

func TestAnAnswerThatIsStillToComeLosesAProjectThatBecomesPrivate(t *testing.T) {
	t.Parallel()
	s := bottest.Start(t, confidentialScript)
	plans := s.AddChannel("plans", slacksim.Public, s.App, s.Admin)
	s.Assign(s.Admin, plans, "--to Cora --no-plan Count the zebras")
	s.Settle()
	board := s.Assign(s.Admin, s.General, "--to Kit --no-plan --project zebra-files Add a line")
	s.Settle()
	s.Command(s.Admin, s.General, "pause")
	s.Settle()
	s.Taken(s.Admin.Reply(board, "Is it long?"))

	plans.MakePrivate(s.Admin)
	s.Taken(s.Admin.Reply(board, "And what is in 1.md?"))
	s.Models.SetScript(bottest.Turns{"chat": replies(mt.Use(mt.Tool("read_file", "path", "1.md")))}.Script)
	s.Command(s.Admin, s.General, "resume")
	s.Lacks(s.Called("Kit", "chat", 2).Text(), "Stripes")
	s.Sees(s.Admin, "Ask again for an answer without its files")
}

func TestAThreadReachesNoProjectThatItsReadersCannot(t *testing.T) {
	for name, guest := range map[string]bool{"it became private": false, "a guest asks": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := bottest.Start(t, func(c mt.Call) mt.Reply {
				switch {
				case c.Round == "chat" && c.Turn == 0:
					return mt.Use(mt.Tool("read_file", "path", "1.md"))
				case c.Round == "chat" || c.Round == "plan":
					return mt.Say("Hard to say.")
				}
				return confidentialScript(c)
			})
			s.Alter(func(c *work.Company) { c.Settings.Allowed = []string{s.Guest.ID} })
			plans, open := s.AddChannel("plans", slacksim.Public, s.App, s.Admin), s.AddChannel("visitors", slacksim.Public, s.App, s.Admin, s.Guest)
			s.Assign(s.Admin, plans, "--to Cora --no-plan Count the zebras")
			s.Settle()
			delivered := s.Assign(s.Admin, open, "--to Kit --no-plan --project zebra-files Add a line")
			s.Settle()
			answered := s.Assign(s.Admin, open, "--project zebra-files Is it long?")
			s.Settle()

			planned := len(s.Models.Made("", "plan"))
			asker, refusal := s.Guest, "that you are not in"
			if !guest {
				asker, refusal = s.Admin, "now private"
				plans.MakePrivate(s.Admin)
				s.Settle()
			}
			asker.Reply(delivered, "@Deskforce what is in 1.md?")
			s.Lacks(s.Called("Kit", "chat", 2).Text(), "Stripes")
			asker.Reply(answered, "@Deskforce what is in 1.md?")
			s.Sees(asker, refusal)
			same(t, "calls to plan", len(s.Models.Made("", "plan")), planned)
		})
	}
}

func TestPrivateWorkEntersAnOpenProjectOnlyOnConfirm(t *testing.T) {
	t.Parallel()
	s := bottest.Start(t, confidentialScript)
	s.Assign(s.Admin, s.General, "--to Kit --no-plan Something for all")
	s.Settle()
	s.Admin.Say(s.Private, "@Deskforce assign --to Cora --no-plan --project open Add the zebras", slacksim.WithFile("herd.txt", []byte("12")))
	question := s.Sees(s.Admin, "Confirm before the team starts.", "is open")
	s.Restart()
	s.Settle()
	same(t, "calls before Confirm", len(s.Models.Made("Cora", "")), 0)
	same(t, "the attachment before Confirm", s.File("open", "attachments/herd.txt"), "")

	s.Click(s.Admin, "Confirm", "starts.")
	s.Lacks(s.Shows(question, "Confirmed.").String(), "[Confirm]")
	s.Settle()
	same(t, "the file", s.File("open", "2.md"), "Stripes\n")
}

func TestAPrivateScheduleInAnOpenProjectIsConfirmedOnce(t *testing.T) {
	t.Parallel()
	s := bottest.Start(t, confidentialScript)
	s.Assign(s.Admin, s.General, "--to Kit --no-plan Something for all")
	s.Settle()
	s.Command(s.Admin, s.Private, "schedule every day at 9am --to Cora --project open Zebra news")
	s.Click(s.Admin, "Trial run")
	s.Click(s.Admin, "Confirm", "starts.")
	s.Called("Cora", "work", 1)
	s.Settle()

	s.Pass(25 * time.Hour)
	s.Restart()
	s.Called("Cora", "work", 2)
}

func TestAProjectsClientCanShareItWithTheOffice(t *testing.T) {
	t.Parallel()
	s := bottest.Start(t, confidentialScript)
	allowEveryone(s)
	channel := s.AddChannel("plans", slacksim.Private, s.App, s.Member, s.Member2)
	s.Assign(s.Member, channel, "--to Cora --no-plan Count the zebras")
	s.Settle()
	s.Command(s.Member2, channel, "projects")
	s.Click(s.Member2, "Share with the office")
	s.Sees(s.Member2, "to decide", "Ask @Ben")

	s.Command(s.Member, channel, "projects")
	s.Click(s.Member, "Share with the office")
	s.Sees(s.Member2, "Ben shared the project zebra-files")
	s.Restart()
	s.Command(s.Admin, s.General, "history zebra-files")
	s.Lacks(s.Sees(s.Admin, "Not shown: 1 request").String(), "Count the zebras")
	s.Assign(s.Admin, s.General, "--to Sam --no-plan --project zebra-files More")
	prompt := s.Called("Sam", "work", 1).Text()
	s.Has(prompt, "Stripes")
	s.Lacks(prompt, "Count the zebras", "A zebra lesson")
}
