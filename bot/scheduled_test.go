package bot_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	"deskforce/office"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
)

// daily saves a schedule that reports to #general, and returns a way to have its
// next run fall due while the office is down.
func daily(s *bottest.Story, sources ...work.Channel) (nextDay func()) {
	order := office.Order{Message: office.Message{Text: "Say what is new", Channels: sources}, Room: work.Room{ID: s.General.ID}}
	_, err := s.Office.SaveTemplate(adminOf(s), office.Recipe{Order: order, When: "0 9 * * *"})
	s.OK(err)
	return func() {
		s.Stop()
		s.Pass(24 * time.Hour)
		s.Resume()
	}
}

func TestAScheduledRunIsOneMessageWithItsPaperworkInTheThread(t *testing.T) {
	s := story(t, bottest.Turns{"Maya": replies(mt.Use(mt.Tool("read_channel", "channel", "random")),
		finishing(mt.Write("today.md", "Rye is up: [prices](https://example.com/rye)\n")))})
	s.FailNext("chat.postMessage", slacksim.LoseResponse())
	daily(s, work.Channel{ID: s.Random.ID, Name: "random"})()
	paperwork := reported(s)
	s.Settle()
	same(t, "messages in the channel", len(s.General.Messages()), 1)
	root := s.General.Messages()[0]
	s.Has(root.String(), "Rye is up", "https://example.com/rye", "late", "Could not read #random")
	s.Lacks(root.String(), "Cost", "[")
	same(t, "the paperwork's thread", paperwork.ThreadTS, root.TS)
	same(t, "mentions and edits", root.Mentions(s.Admin) || paperwork.Mentions(s.Admin) || root.Edits > 0, false)

	s.Click(s.Admin, "Request changes")
	s.Submit(s.Admin, slacksim.Fill("What should change?", "Add wheat"))
	s.Sees(s.Admin, "Report 2")
	s.Settle()
	same(t, "edits of the content", root.Now().Edits, 0)
}

func TestAScheduledRunThatNeedsAPersonGetsABoardAndThenBroadcasts(t *testing.T) {
	s := story(t, bottest.Turns{"Maya": replies(mt.EmptyAccount(), finishing(mt.Write("today.md", "Rye is up\n")))})
	daily(s)()
	board := s.Board(s.General, 1)
	s.Click(s.Admin, "Retry", "could not finish")
	content := s.Sees(s.Admin, "Rye is up")
	same(t, "the content is a broadcast under the board", content.Broadcast && content.ThreadTS == board.TS, true)
	s.Shows(board, "Delivered")
}

func TestADailySummaryReadsOnlyWhatIsNewOverThreeDays(t *testing.T) {
	s := story(t, bottest.Turns{"Maya": replies(mt.Use(mt.Tool("read_channel", "channel", "support")), mt.Use(mt.Finish("The summary")))})
	support := s.AddChannel("support", slacksim.Public, s.Admin, s.Member, s.App)
	nextDay, days := daily(s, work.Channel{ID: support.ID, Name: "support"}), 0
	read := func() string {
		nextDay()
		days++
		defer s.Settle()
		return s.Called("Maya", "work", 2*days).News()
	}
	oven := s.Member.Say(support, "The oven is cold")
	s.Member.Say(support, "The till is stuck")
	s.Has(read(), "The oven is cold", "The till is stuck")

	s.Member.Reply(oven, "It is hot again")
	s.Member.Say(support, "We are out of rye")
	second := read()
	s.Has(second, "It is hot again", "We are out of rye", "[from before, with new replies] The oven is cold")
	s.Lacks(second, "The till is stuck")

	s.Has(read(), "no messages in #support since the last report")
	same(t, "messages in the channel", len(s.General.Messages()), 3)
	same(t, "summaries", strings.Count(slacksim.Transcript(s.General.Messages()), "The summary"), 3)
}

func TestARunByHandThatWaitsOnItsPlanHoldsUpNoScheduledRun(t *testing.T) {
	t.Parallel()
	s := bottest.Start(t, func(c mt.Call) mt.Reply {
		if c.Round == "plan" {
			return mt.Use(mt.Plan("news", mt.NewStep("Maya", "Write the special", "special.md")))
		}
		return finishing(mt.Write([]string{"one.md", "special.md", "two.md"}[c.Request-1], fmt.Sprintln("Run", c.Request)))
	})
	nextDay := daily(s)
	nextDay()
	s.Sees(s.Admin, "Run 1")
	s.Command(s.Admin, s.General, "run Say what is new")
	s.Sees(s.Admin, "[Approve]")
	nextDay()
	s.Sees(s.Admin, "Run 3")
	s.Click(s.Admin, "Approve")
	s.Sees(s.Admin, "special.md", "[Request changes]")
}
