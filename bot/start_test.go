package bot_test

import (
	"bytes"
	"strings"
	"testing"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
)

func TestTheFormAssignsWithItsOptions(t *testing.T) {
	s := story(t, poem())
	s.Command(s.Admin, s.General, "assign")
	s.Has(s.Try(s.Admin, slacksim.Fill("What would you like done?", "Write a <poem>"), slacksim.Fill("Project to continue", "nowhere"))["Project to continue"], "no project")
	s.Submit(s.Admin, slacksim.Fill("Project to continue"), slacksim.Fill("Plan"), slacksim.Fill("Owner", "Cora, Copywriter"),
		slacksim.Fill("Budget in US dollars", "0.75"), slacksim.Attach("Files", slacksim.File{Name: "rhymes.txt", Data: []byte("rye, sky")}))
	s.Shows(s.Board(s.General, 1), "Write a <poem>", "Delivered", "of $0.75")
	same(t, "calls", len(s.Models.Calls()), 1)
	same(t, "the attachment", s.File("poem", "attachments/rhymes.txt"), "rye, sky")
}

func TestMistakesInACommandAreAnsweredPrivately(t *testing.T) {
	s := story(t, nil)
	for text, answer := range map[string]string{
		"assing a site":                         "did you mean `assign`?",
		"assign --to Zed a site":                "Nobody called “Zed”",
		"assign --budget -3 a site":             "negative",
		"assign " + strings.Repeat("a", 40_001): "the limit is 40000",
	} {
		s.Command(s.Admin, s.General, text)
		same(t, "who is told", s.Sees(s.Admin, answer).To, s.Admin)
	}
	same(t, "messages in the channel", len(s.General.Messages()), 0)
}

func TestWhereTheBoardGoes(t *testing.T) {
	s := story(t, nil)
	s.Command(s.Member, s.Random, "assign Join for me")
	s.Sees(s.Member, "not one of this office's clients", "Ask an admin: @Ana.")
	same(t, "the app joins for someone who is no client", s.Random.Has(s.App), false)
	s.Assign(s.Admin, s.Random, "In a public channel")

	secret := s.AddChannel("secret", slacksim.Private, s.Admin)
	s.Command(s.Admin, secret, "assign In a private channel")
	s.Sees(s.Admin, "/invite")
	secret.Invite(s.App)
	s.Assign(s.Admin, secret, "In a private channel")

	s.Command(s.Admin, s.AddChannel("pair", slacksim.Direct, s.Admin, s.Member), "assign Between two people")
	s.Sees(s.Admin, "the board is in your DM")
	s.Has(s.Board(s.Admin.DM(), 1).String(), "Between two people")
}

func TestALongRequestIsGivenInFullInItsThread(t *testing.T) {
	s := story(t, nil)
	board := s.Assign(s.Admin, s.General, strings.Repeat("Bake it well. ", 100)+"The last words.")
	same(t, "the thread", s.Sees(s.Admin, "The request in full", "The last words.").ThreadTS, board.TS)
}

func TestADMIsConversationUnlessItIsACommand(t *testing.T) {
	s := story(t, nil)
	dm := s.Admin.DM()
	s.Admin.Say(dm, "price custom/other 1 2")
	s.Sees(s.Admin, "custom/other")
	s.Admin.Say(dm, "assign")
	s.Sees(s.Admin, "use the form", "[Assign]")
	same(t, "boards after two commands", len(bottest.Boards(dm)), 0)

	request := s.Admin.Say(dm, "price our loaves fairly", slacksim.WithFile("costs.csv", []byte("rye;2")))
	s.Taken(request)
	s.Has(s.Called("Maya", "chat", 1).News(), "price our loaves fairly", "costs.csv")
	s.Settle()

	s.Admin.Edit(request, "price our cakes fairly")
	s.Sees(s.Admin, "editing it changes nothing")
	same(t, "calls", len(s.Models.Calls()), 1)
}

func TestAssignInAMentionBringsItsThreadAndGetsABoardOfItsOwn(t *testing.T) {
	s := story(t, nil)
	s.SetPageSize(2)
	talk := s.Member.Say(s.General, "The menu page is slow", slacksim.WithFile("trace.txt", []byte("slow")))
	for _, text := range []string{"Since Monday", "Only on phones", "@Ana can you look?"} {
		s.Member2.Reply(talk, text)
	}
	s.Taken(s.Admin.Reply(talk, "@Deskforce: assign --plan find out why, with @Ben"))
	board := s.Board(s.General, 1)
	s.Has(board.String(), "> find out why, with @Ben")
	s.Sees(s.Admin, "a board of its own")
	s.Has(s.Called("Maya", "plan", 1).Text(), "Ben: The menu page is slow [file: trace.txt]\n\nCleo: Since Monday\n\nCleo: Only on phones", "attachments/trace.txt")

	later := s.Admin.Reply(talk, "Thanks, all")
	s.Settle()
	same(t, "reactions to talk in that thread", len(later.Now().Reactions), 0)
}

func TestTheShortcutMakesARequestOfAMessage(t *testing.T) {
	s := story(t, nil)
	s.OK(s.Admin.Shortcut(s.Ctx, s.Member.Say(s.General, "We need a flyer & a poster", slacksim.WithFile("logo.svg", []byte("<svg/>")))))
	s.Submit(s.Admin)
	s.Has(s.Board(s.General, 1).String(), "We need a flyer & a poster")
	prompt := s.Called("Maya", "plan", 1).Text()
	s.Has(prompt, "attachments/logo.svg")
	s.Lacks(prompt, "Ben: We need a flyer")

	pair := s.AddChannel("pair", slacksim.Direct, s.Admin, s.Member)
	s.OK(s.Admin.Shortcut(s.Ctx, s.Member.Say(pair, "And a menu", slacksim.WithFile("menu.txt", []byte("rye")))))
	s.Submit(s.Admin)
	s.Has(s.Board(s.Admin.DM(), 1).String(), "And a menu")
	s.Sees(s.Admin, "The team did not get", "cannot read there")
}

func TestAttachmentsArriveByteForByteOrAreNamed(t *testing.T) {
	s := story(t, poem())
	binary := []byte{0, 0xff, '\r', '\n', 0xfe}
	s.Admin.Say(s.Shared, "@Deskforce assign "+toCora, slacksim.WithFile("../odd.bin", binary),
		slacksim.WithFile("huge.mov", bytes.Repeat([]byte{1}, work.MaxAttachmentSize+1)))
	s.Sees(s.Admin, "The team did not get huge.mov: it is over the limit of 25 MB")
	reported(s)
	same(t, "the file, which a shared channel gives as a stub", s.File("poem", "attachments/..-odd.bin"), string(binary))
}

func TestReadChannelPagesWithRepliesNamesAndLinks(t *testing.T) {
	s := story(t, bottest.Turns{"Cora": replies(
		mt.Use(mt.Tool("read_channel", "channel", "support")), mt.Use(mt.Tool("read_channel", "channel", "support", "cursor", "next:2")))})
	support := s.AddChannel("support", slacksim.Public, s.Admin, s.Member, s.App)
	s.SetPageSize(2)
	s.Member.Say(support, "The oldest complaint")
	question := s.Member.Say(support, "Is @Ana's oven hot?")
	answer := s.Admin.Reply(question, "Yes & rising")
	s.Member.Say(support, "The newest complaint")
	s.Assign(s.Admin, s.General, "--to Cora --no-plan Summarise #support")
	first := s.Called("Cora", "work", 2).News()
	s.Has(first, "Ben, ", "Is @Ana's oven hot?", "↳ Ana, ", "Yes & rising", question.Permalink(), answer.Permalink(), "The newest complaint", `cursor "next:2"`)
	s.Lacks(first, "The oldest complaint")
	s.Has(s.Called("Cora", "work", 3).News(), "The oldest complaint")
	same(t, "calls for permalinks", len(s.Calls("chat.getPermalink")), 0)
}

func TestReadChannelKeepsToItsAudience(t *testing.T) {
	s := story(t, nil)
	theirs := s.AddChannel("theirs", slacksim.Public, s.Member, s.App)
	for i, c := range []struct {
		from, read *slacksim.Channel
		want       string
	}{
		{s.General, s.Private, "it is private"},
		{s.Shared, s.General, "shared with another organisation"},
		{s.General, s.Random, "/invite"},
		{s.General, theirs, "not a member"},
		{s.Private, s.Private, "the secret of leads"},
		{s.Shared, s.Shared, "the secret of partners"},
	} {
		s.Member.Say(c.read, "the secret of "+c.read.Name)
		s.Models.SetScript(bottest.Turns{"Cora": replies(mt.Use(mt.Tool("read_channel", "channel", c.read.ID)))}.Script)
		s.Assign(s.Admin, c.from, "--to Cora --no-plan Summarise #"+c.read.Name)
		result := s.Called("Cora", "work", 2*i+2).News()
		s.Has(result, c.want)
		if c.from != c.read {
			s.Lacks(result, "the secret")
		}
	}
}
