package bot_test

import (
	"fmt"
	"strings"
	"testing"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
)

// confidential is in every word of the private work: its request, project,
// summary, note, question and template.
const confidential = "zebra"

func confidentialScript(c mt.Call) mt.Reply {
	switch c.Employee {
	case "Cora":
		return mt.Use(mt.Tool("name_project", "name", "zebra-files"), mt.Write(fmt.Sprintf("%d.md", c.Request), "Stripes\n"),
			mt.Tool("save_note", "text", "A zebra lesson."), mt.Finish("The zebra is done."))
	case "Iris":
		return mt.Use(mt.Tool("ask_client", "question", "Which zebra?"))
	}
	return mt.Use(mt.Tool("name_project", "name", "open"), mt.Write(fmt.Sprintf("%d.md", c.Request), "Plain\n"), mt.Finish("Done."))
}

// lookAround has someone run every command that lists work in a channel, and
// returns all that this showed them or the channel, by command.
func lookAround(s *bottest.Story, p *slacksim.Person, c *slacksim.Channel) map[string]string {
	seen := map[string]string{}
	for _, command := range []string{"status", "projects", "history open", "templates", "knowledge", "costs", "floor", "digest"} {
		before := len(s.Messages())
		s.Command(p, c, command)
		s.Settle()
		for _, m := range s.Messages()[before:] {
			seen[command] += m.String()
			for _, file := range m.Files {
				seen[command] += string(file.Data)
			}
		}
	}
	p.OpenHome()
	home, err := p.WaitHome(s.Ctx, "[Assign]")
	s.OK(err)
	seen["Home"] = home.String()
	return seen
}

func TestPrivateWorkShowsNowhereElse(t *testing.T) {
	for name, room := range map[string]func(*bottest.Story) *slacksim.Channel{
		"a private channel": func(s *bottest.Story) *slacksim.Channel { return s.Private },
		"a DM":              func(s *bottest.Story) *slacksim.Channel { return s.Member.DM() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := bottest.Start(t, confidentialScript)
			insider, room, owner := s.Member, room(s), s.AddPerson("Dev", slacksim.Owner, "")
			s.General.Invite(owner)
			s.Alter(func(c *work.Company) { c.Settings.Everyone = true })
			s.Assign(insider, s.General, "--to Kit --no-plan Something for all")
			s.Settle()
			for _, command := range []string{
				"assign --to Cora --no-plan Count the zebras", "assign --to Cora --no-plan --project open Add the zebras",
				"assign --to Iris --no-plan Paint a zebra", "schedule every day at 9am --to Cora Zebra news",
			} {
				s.Command(insider, room, command)
				s.Settle()
			}
			s.Click(insider, "Confirm", "is open")
			s.Settle()
			s.Click(insider, "Trial run", "Zebra news")
			s.Settle()

			for place, text := range lookAround(s, owner, s.General) {
				same(t, "nothing came from "+place, text == "", false)
				if strings.Contains(strings.ToLower(text), confidential) {
					t.Errorf("an owner of the workspace who is not in it got from %s: %q", place, text)
				}
			}
			for place, text := range lookAround(s, insider, s.General) {
				if shown := strings.Contains(strings.ToLower(text), confidential); shown == (place == "floor" || place == "digest") {
					t.Errorf("someone who is in it got from %s, in a public channel: %q", place, text)
				}
			}
			for _, c := range []*slacksim.Channel{s.General, s.Shared} {
				s.Command(insider, c, "assign --project zebra-files More")
				s.Command(insider, c, "run Zebra news")
				s.Settle()
			}
			if refusals := len(s.Said("that can be used here")); refusals != 4 {
				t.Errorf("its project and template were refused %d times elsewhere, not 4", refusals)
			}
			s.Assign(insider, s.General, "--to Sam --no-plan --project open More for all")
			s.Lacks(strings.ToLower(s.Called("Sam", "work", 1).Text()), confidential)
			s.Assign(insider, room, "--to Leo --no-plan --project open More for us")
			s.Click(insider, "Confirm", "is open", "More for us")
			s.Has(s.Called("Leo", "work", 1).Text(), "A zebra lesson.", "Add the zebras")
			s.Settle()
			for _, m := range s.Messages() {
				if m.To == nil && m.Channel != room && m.Channel != insider.DM() {
					s.Lacks(strings.ToLower(m.String()), confidential)
				}
			}
		})
	}
}

func TestASharedChannelGetsNothingFromElsewhere(t *testing.T) {
	t.Parallel()
	s := bottest.Start(t, confidentialScript)
	for _, command := range []string{"assign --to Cora --no-plan Count the zebras", "assign --to Iris --no-plan Paint a zebra"} {
		s.Command(s.Admin, s.General, command)
		s.Settle()
	}
	lookAround(s, s.Admin, s.Shared)
	s.Command(s.Admin, s.Shared, "assign --project zebra-files More")
	s.Sees(s.Admin, "that can be used here")
	s.Assign(s.Admin, s.Shared, "--to Sam --no-plan Something for our partners")
	s.Lacks(strings.ToLower(s.Called("Sam", "work", 1).Text()), confidential)
	s.Settle()
	for _, m := range s.Messages() {
		if m.To == nil && m.Channel == s.Shared {
			s.Lacks(strings.ToLower(m.String()), confidential, "floorplan.png")
		}
	}
}
