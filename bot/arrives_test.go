package bot_test

import (
	"fmt"
	"strings"
	"testing"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	mt "deskforce/office/model/modeltest"
)

const priceTable = `[{"type":"table","rows":[[{"type":"raw_text","text":"Rye"},{"type":"raw_text","text":"4.20"}]]}]`

func TestAMentionWithAnOptionKeepsItsTableAndItsForwardWithTheFile(t *testing.T) {
	s := story(t, poem())
	list := s.Member.Say(s.Random, "The list for spring", slacksim.WithFile("spring.csv", []byte("wild garlic cob,4.80\n")))
	s.Admin.Say(s.General, "@Deskforce assign "+toCora, slacksim.WithBlocks(priceTable), slacksim.Forwarding(list))
	s.Has(s.Called("Cora", "work", 1).Text(), "Write a poem\n| Rye | 4.20 |\nFrom Ben", "> The list for spring", "wild garlic cob")
}

func TestAReplyBringsTheFilesOfWhatItForwards(t *testing.T) {
	s := story(t, nil)
	board := asked(s, s.General)
	guide := s.Member.Say(s.Random, "Our voice", slacksim.WithFile("voice.txt", []byte("warm")))
	s.Admin.Reply(board, "Like this", slacksim.Forwarding(guide))
	s.Has(s.Called("Cora", "work", 2).News(), "Our voice", "attachments/voice.txt")
}

func TestAVoiceClipArrivesAsWords(t *testing.T) {
	long := strings.Repeat("Rye and spelt. ", 30) + "And no seeds."
	for name, tc := range map[string]struct {
		room       func(*bottest.Story) *slacksim.Channel
		said, want string
	}{
		"short":                    {func(s *bottest.Story) *slacksim.Channel { return s.General }, "Make it rhyme", "Make it rhyme"},
		"long":                     {func(s *bottest.Story) *slacksim.Channel { return s.General }, long, "And no seeds."},
		"where its file is a stub": {func(s *bottest.Story) *slacksim.Channel { return s.Shared }, "Make it rhyme", "Make it rhyme"},
	} {
		t.Run(name, func(t *testing.T) {
			s := story(t, poem())
			s.Admin.Say(tc.room(s), "@Deskforce assign "+toCora, slacksim.WithClip(tc.said))
			same(t, "times that the team has it", strings.Count(s.Called("Cora", "work", 1).Text(), tc.want), 1)
		})
	}
}

func TestWhatCouldNotBeUsedIsNamed(t *testing.T) {
	s := story(t, bottest.Turns{"plan": replies(mt.Use(mt.Tool("read_channel", "channel", "#random")))})
	s.Admin.Say(s.General, "@Deskforce assign --plan Summarise #random", slacksim.WithClip(""))
	s.Sees(s.Admin, "The team did not get what is said in audio_message.m4a: Slack has no transcript")
	s.Sees(s.Admin, "The team could not read #random: the app is not in it")

	s.Admin.Say(s.Admin.DM(), "team", slacksim.WithFile("staff.csv", []byte("Zoe")))
	s.Sees(s.Admin, "nothing was done with staff.csv")

	root := s.Member.Say(s.General, strings.Repeat("long ", 7_000))
	s.Member.Reply(root, strings.Repeat("long ", 7_000))
	s.Admin.Reply(root, "@Deskforce assign "+toCora)
	s.Sees(s.Admin, "The team did not get the start of the conversation")
}

// readingFor has Cora make calls to read_channel, one a reply, and returns their results.
func readingFor(s *bottest.Story, in *slacksim.Channel, request string, calls ...[]any) (results []string) {
	var turns []mt.Reply
	for _, args := range calls {
		turns = append(turns, mt.Use(mt.Tool("read_channel", args...)))
	}
	s.Models.SetScript(bottest.Turns{"Cora": turns}.Script)
	s.Assign(s.Admin, in, toCora+" about "+request)
	for i := range calls {
		results = append(results, s.Called("Cora", "work", i+2).News())
	}
	return results
}

func TestALinkedThreadIsReadUnderTheRulesForChannels(t *testing.T) {
	s := story(t, nil)
	kitchen, ovens := s.AddChannel("kitchen", slacksim.Public, s.App, s.Admin, s.Member), s.AddChannel("ovens", slacksim.Public, s.App, s.Member)
	root, unlinked := s.Member.Say(kitchen, "When do we open?"), s.Member.Say(kitchen, "Another matter")
	reply := s.Member.Reply(root, "A quarter past eight")
	private, foreign := s.Member.Say(s.Private, "Salaries"), s.Member.Say(ovens, "Cold")
	results := readingFor(s, s.General, reply.Permalink()+" "+private.Permalink()+" "+foreign.Permalink(),
		[]any{"channel", reply.Permalink()}, []any{"channel", unlinked.Permalink()}, []any{"channel", private.Permalink()}, []any{"channel", foreign.Permalink()})

	s.Has(results[0], "When do we open?", "A quarter past eight")
	s.Has(results[1], "only a message that the client linked to")
	s.Has(results[2], "it is private")
	s.Has(results[3], "the client is not a member")
	s.Lacks(strings.Join(results, ""), "Another matter", "Salaries", "Cold")
}

func TestALongLinkedThreadComesInPages(t *testing.T) {
	s := story(t, nil)
	root := s.Member.Say(s.General, "Ideas, please")
	var ideas []slacksim.Message
	for i := range 60 {
		ideas = append(ideas, s.Member.Reply(root, fmt.Sprintf("Idea %d.", i), slacksim.Deliveries(0)))
	}
	results := readingFor(s, s.General, root.Permalink(), []any{"channel", root.Permalink()}, []any{"channel", root.Permalink(), "cursor", ideas[9].TS})
	s.Has(results[0], "Ideas, please", "Idea 10.", "Idea 59.", ideas[9].TS)
	s.Lacks(results[0], "Idea 9.")
	s.Has(results[1], "Idea 0.", "Idea 9.")
	s.Lacks(results[1], "Idea 10.", "older messages")
}

func TestAFileInAChannelThatIsReadCanBeRead(t *testing.T) {
	s := story(t, nil)
	orders := strings.Repeat("rye,1\n", 1_500) + "spelt,36\n"
	s.Member.Say(s.General, "This week", slacksim.WithFile("hours.txt", []byte("Seven to three")), slacksim.WithFile("orders.csv", []byte(orders)))
	elsewhere := s.Member.Say(s.Private, "Pay", slacksim.WithFile("pay.txt", []byte("Salaries"))).Files[0].ID
	results := readingFor(s, s.General, "#general",
		[]any{"channel", "#general"}, []any{"channel", "#general", "file", "orders.csv"}, []any{"channel", "#general", "file", elsewhere})

	s.Has(results[0], "Seven to three", ": orders.csv]")
	s.Has(results[1], "now attached, as attachments/", "spelt,36")
	s.Has(results[2], "no such file")
}

func TestASecondFileOfTheSameNameIsKeptBesideTheFirst(t *testing.T) {
	s := story(t, poem())
	for i, content := range []string{"first", "second", "first"} {
		options := "--project poem "
		if i == 0 {
			options = ""
		}
		s.Admin.Say(s.General, "@Deskforce assign "+options+toCora, slacksim.WithFile("image.png", []byte(content)))
		s.Board(s.General, i+1)
		s.Settle()
	}
	same(t, "the first", s.File("poem", "attachments/image.png"), "first")
	same(t, "the second", s.File("poem", "attachments/image-2.png"), "second")
	same(t, "a copy of the first", s.File("poem", "attachments/image-3.png"), "")
	s.Has(s.Called("Cora", "work", 2).Text(), "Attached:\n- attachments/image-2.png")
}
