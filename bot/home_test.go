package bot_test

import (
	"strings"
	"testing"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
)

// pictureOn returns the id of the floorplan on someone's Home, if there is one.
func pictureOn(p *slacksim.Person) string {
	home, _ := p.Home()
	for _, block := range home.Blocks {
		if block.Type == "image" {
			return block.FileID()
		}
	}
	return ""
}

func TestHomeShowsWhatWaitsAndStaysFreshAcrossARestart(t *testing.T) {
	s := story(t, nil)
	s.Admin.OpenHome()
	homeWith(s, s.Admin, "Nothing waits on you", "[Assign] [Team] [Roles] [Knowledge] [Projects] [Templates] [Settings]", "$0.00")
	board := s.Assign(s.Admin, s.General, bakery)
	home := homeWith(s, s.Admin, "Maya has a plan", "*Maya* · waiting on a client", board.Permalink())
	s.Has(answerTo(s, s.Admin, "status"), "Maya has a plan", "[Approve]")

	s.Restart()
	approve, _ := home.Find("Approve")
	s.OK(s.Admin.Press(s.Ctx, approve))
	reported(s)
	s.Lacks(homeWith(s, s.Admin, "Nothing waits on you", "Nothing is running").String(), "*$0.00*")
	_, published := s.Member.Home()
	same(t, "a Home for someone who never opened it", published, false)
}

func TestHomeTellsAStrangerWhomToAskAndHidesPrivateWork(t *testing.T) {
	s := story(t, nil)
	asked(s, s.Private)
	s.Member.OpenHome()
	s.Member2.OpenHome()
	s.Lacks(homeWith(s, s.Member2, "Ask @Ana").String(), "Cora", "[")
	answerTo(s, s.Admin, "allow everyone")
	s.Lacks(homeWith(s, s.Member, "Write a poem", "waiting on Ana").String(), "[Answer]")
	s.Lacks(homeWith(s, s.Member2, "1 request in conversations that you are not in").String(), "poem", "tone")
}

func TestAnUnchangedHomeIsNotPublishedAgain(t *testing.T) {
	s := story(t, nil)
	s.Member.OpenHome()
	homeWith(s, s.Member, "Ask @Ana")
	s.Admin.OpenHome() // the later, so a round of the tabs has done with it before it gets to Ben's
	for _, name := range []string{"Al", "Bo", "Cy"} {
		answerTo(s, s.Admin, "hire "+name+" --role CEO")
		homeWith(s, s.Admin, name)
	}
	answerTo(s, s.Admin, "allow @Ben")
	homeWith(s, s.Member, "Nothing waits on you")
	closed := 0
	for _, call := range s.Calls("views.publish") {
		if strings.Contains(call.Args.Get("view"), "let you in") {
			closed++
		}
	}
	same(t, "times that Ben was told whom to ask", closed, 1)
}

func TestHomeNeverWaitsForItsPictureAndDrawsEachOnce(t *testing.T) {
	s := story(t, nil)
	release := s.Hold("files.getUploadURLExternal")
	s.Admin.OpenHome()
	homeWith(s, s.Admin, "On the floor")
	s.FailNext("views.publish", slacksim.ErrorCode("invalid_blocks")) // as for a file that is too fresh
	release()
	s.Until("the picture", func() bool { return pictureOn(s.Admin) != "" })
	atRest := pictureOn(s.Admin)
	same(t, "the picture", isPNG(s.Sim.File(atRest).Data), true)

	asked(s, s.General)
	s.Until("another picture", func() bool { return pictureOn(s.Admin) != atRest })
	s.Click(s.Admin, "Cancel", "Spent")
	s.Until("the first picture again", func() bool { return pictureOn(s.Admin) == atRest })
}

func TestHomeGoesWithoutAPictureThatSlackNeverTakes(t *testing.T) {
	s := story(t, bottest.Turns{})
	refused := make(chan struct{}, 1000)
	s.Intercept("views.publish", func(c slacksim.Call) slacksim.Outcome {
		if strings.Contains(c.Args.Get("view"), "slack_file") {
			refused <- struct{}{}
			return slacksim.ErrorCode("invalid_arguments")
		}
		return slacksim.Outcome{}
	})
	s.Admin.OpenHome()
	s.Until("five tries", func() bool { return len(refused) >= 5 })
	answerTo(s, s.Admin, "pause")
	homeWith(s, s.Admin, "The office is paused")
	same(t, "tries", len(refused), 5)
}
