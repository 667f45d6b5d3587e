package bot_test

import (
	"strings"
	"testing"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	mt "deskforce/office/model/modeltest"
)

func TestTalkThatIsNotForTheTeamIsLeftAlone(t *testing.T) {
	s := story(t, nil)
	board := asked(s, s.General)
	ignored := []slacksim.Message{
		s.Admin.Reply(board, "Aside: lunch?"), s.Admin.Reply(board, "@Ben what do you think?"), s.Admin.Say(s.General, "Morning, all"),
		s.Admin.Reply(board, "@Deskforce aside: or dinner?"),
	}
	s.Settle()
	for _, m := range ignored {
		same(t, "reactions to "+m.Text, len(m.Now().Reactions), 0)
	}
	s.Taken(s.Admin.Reply(board, "@Deskforce warm"))
	news := s.Called("Cora", "work", 2).News()
	s.Has(news, "warm")
	s.Lacks(news, "lunch", "think", "Morning", "Deskforce")
}

func TestAReplySentBeforeTheQuestionWasPostedDoesNotAnswerIt(t *testing.T) {
	gate := make(chan struct{})
	s := story(t, bottest.Turns{"Cora": replies(asking("Which tone?")[0].After(gate))})
	board := s.Assign(s.Admin, s.General, toCora)
	s.Called("Cora", "work", 1)
	s.HoldEvents()
	early := s.Admin.Reply(board, "Make it short")
	close(gate)
	s.Sees(s.Admin, "Which tone?", "Reply in this thread")
	s.ReleaseEvents(slacksim.OldestFirst)
	s.Taken(early)
	s.Settle()
	s.Has(board.Now().String(), "has a question")
}

func TestAnAnswerThatOutrunsSlacksReplyToThePostStillAnswers(t *testing.T) {
	s := story(t, bottest.Turns{"Cora": asking("Which tone?")})
	s.Intercept("chat.postMessage", func(c slacksim.Call) (outcome slacksim.Outcome) {
		if c.Args.Get("username") != "" {
			return slacksim.LoseResponse()
		}
		return outcome
	})
	release := s.Hold("conversations.replies")
	board := s.Assign(s.Admin, s.General, toCora)
	s.Sees(s.Admin, "Which tone?", "Reply in this thread")
	s.Admin.Reply(board, "Warm")
	news := s.Called("Cora", "work", 2).News()
	release()
	s.Has(news, "Warm")
	reported(s)
}

func TestSeveralOpenQuestionsAskWhichIsAnswered(t *testing.T) {
	s := story(t, bottest.Turns{"Iris": asking("Which colour?"), "Cora": asking("Which tone?")})
	board := s.Assign(s.Admin, s.General, bakery)
	s.Click(s.Admin, "Approve", "Estimate")
	s.Settle()
	s.Admin.Reply(board, "Warm")
	which := s.Sees(s.Admin, "Which question does this answer?")
	s.Click(s.Admin, "Answer Cora")
	s.Shows(which, "Given to Cora")
	s.Has(s.Called("Cora", "work", 2).News(), "Warm")

	s.Settle()
	s.Click(s.Admin, "Answer", "Spent", "Which colour?")
	s.Submit(s.Admin, slacksim.Fill("Your answer", "Ochre"))
	s.Has(s.Called("Iris", "work", 2).News(), "Ochre")
}

func TestRepliesToAWaitingPlanAndWishesAfterAReportAreOffers(t *testing.T) {
	s := chatting(t, func(c mt.Call) mt.Reply {
		_, wish, _ := strings.Cut(c.News(), "Please: ")
		if _, later, found := strings.Cut(wish, "Please: "); found {
			wish = later
		}
		return mt.Use(mt.Tool("request_changes", "brief", wish))
	})
	board := s.Assign(s.Admin, s.General, bakery)
	s.Sees(s.Admin, "Estimate")
	s.Admin.Reply(board, "We also sell cakes")
	s.Click(s.Admin, "Replan with this")
	s.Has(s.Called("Maya", "plan", 2).Text(), "We also sell cakes")
	s.Click(s.Admin, "Approve", "version 2")
	reported(s)

	s.Admin.Reply(board, "Please: Bigger type")
	s.Sees(s.Admin, "[Apply as changes]")
	s.Admin.Reply(board, "Please: And a map")
	offer := s.Sees(s.Admin, "your 2 replies", "[Apply as changes]")
	s.Sees(s.Admin, "added that to the changes above")
	same(t, "offers", len(s.Said("as changes?")), 1)
	same(t, "rounds of changes", len(s.Models.Made("", "changes")), 0)
	s.Click(s.Admin, "Apply as changes")
	s.Has(s.Called("Maya", "changes", 1).Text(), "Bigger type\n\nAnd a map")
	s.Shows(offer, "The team took your 2 replies")
}

func TestAnotherClientsReplyCountsOnceTheyConfirmIt(t *testing.T) {
	s := story(t, nil)
	allowEveryone(s)
	board := asked(s, s.General)
	reply := s.Member.Reply(board, "Warm, surely", slacksim.WithFile("tone.txt", []byte("warm")))
	offer := s.Sees(s.Member, "[Send to team]")
	same(t, "who sees the button", offer.To, s.Member)
	same(t, "calls", len(s.Models.Calls()), 1)

	button, _ := offer.Find("Send to team")
	s.OK(s.Member.Press(s.Ctx, button))
	s.Taken(reply)
	s.Sees(s.Member, "Sent to the team.")
	s.Has(s.Called("Cora", "work", 2).News(), "Warm, surely", "tone.txt")
	reported(s)
	s.OK(s.Member.Press(s.Ctx, button))
	s.Settle()
	same(t, "offers that a second press would cause", len(s.Said("as changes?")), 0)
}

func TestSomeoneWhoIsNoClientIsRefusedOncePerThread(t *testing.T) {
	s := story(t, nil)
	board := asked(s, s.Shared)
	for _, p := range []*slacksim.Person{s.Member, s.Outsider} {
		p.Reply(board, "Cora: cold")
		p.Reply(board, "@Deskforce really cold")
		s.Settle()
		s.Restart()
		p.Reply(board, "I said cold")
		s.Settle()
		same(t, "refusals to "+p.Name, len(p.Told()), 1)
		if len(p.Told()) > 0 {
			s.Has(p.Told()[0].String(), "Ask an admin: @Ana")
		}
	}
	same(t, "calls", len(s.Models.Calls()), 1)
}

func TestAnEditOfAReplyReachesTheTeamEachTime(t *testing.T) {
	gate := make(chan struct{})
	s := story(t, bottest.Turns{"Cora": replies(mt.Use(mt.Tool("list_files")).After(gate))})
	board := s.Assign(s.Admin, s.General, toCora)
	s.Called("Cora", "work", 1)
	reply, aside := s.Admin.Reply(board, "Make it blue"), s.Admin.Reply(board, "aside: make it rhyme")
	s.Admin.Edit(reply, "Make it green")
	s.Admin.Edit(reply, "Make it blue")
	s.Redeliver(reply)
	s.Admin.Edit(aside, "Make it rhyme")
	s.Taken(aside)
	close(gate)
	news := s.Called("Cora", "work", 2).News()
	s.Has(news, "Make it green", "Make it rhyme")
	same(t, "times blue was asked for", strings.Count(news, "Make it blue"), 2)
	same(t, "edits", strings.Count(news, "earlier reply, edited"), 2)
}

func TestRepliesInOneThreadActInOrderThoughTheFirstIsSlow(t *testing.T) {
	s := story(t, nil)
	board := s.Assign(s.Admin, s.Shared, bakery)
	s.Sees(s.Admin, "Estimate")
	s.Settle()
	release := s.Hold("files.info")
	s.Admin.Reply(board, "First this", slacksim.WithFile("a.txt", []byte("a")))
	second := s.Admin.Reply(board, "Then that")
	s.OK(s.WaitAcked(s.Ctx))
	s.Assign(s.Admin, s.General, "Other work goes on meanwhile")
	release()
	s.Taken(second)
	r, err := s.DB.Request(1)
	s.OK(err)
	same(t, "the replies", r.Remarks[0].Text+", "+r.Remarks[0].Files[0]+", "+r.Remarks[1].Text, "First this, attachments/a.txt, Then that")
}
