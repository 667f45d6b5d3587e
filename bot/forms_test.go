package bot_test

import (
	"testing"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	"deskforce/bot/view"
	mt "deskforce/office/model/modeltest"
)

func TestAChannelTypedInAFormCountsIfTheClientIsInIt(t *testing.T) {
	s := story(t, reading("#general"))
	s.AddChannel("ovens", slacksim.Public, s.App, s.Member)
	s.Member.Say(s.General, "The oven is cold")
	s.Command(s.Admin, s.General, "assign")
	s.Submit(s.Admin, slacksim.Fill("What would you like done?", "Summarise #General and #ovens, in #ffcc00"))
	s.Has(s.Called("Maya", "plan", 2).News(), "The oven is cold")
	r, err := s.DB.Request(1)
	s.OK(err)
	same(t, "channels that may be read", len(r.Channels), 1)
}

func TestATemplatesEmptiedMenusKeepWhatWasThere(t *testing.T) {
	s := story(t, poem())
	saved := func(step string, channels int) {
		t.Helper()
		s.Settle()
		template, err := s.DB.Template(1)
		s.OK(err)
		same(t, "the room when "+step, template.Room.ID, s.Private.ID)
		same(t, "the channels when "+step, len(template.Channels), channels)
	}
	s.Assign(s.Admin, s.Private, toCora+" about #leads")
	s.Click(s.Admin, "Save as template")
	s.Submit(s.Admin, slacksim.Fill("Channel"), slacksim.Fill("reads"))
	saved("saved", 1)
	s.Command(s.Admin, s.General, "templates")
	s.Click(s.Admin, "Edit", "# Templates")
	s.Submit(s.Admin, slacksim.Fill("Request", "Write a sonnet"), slacksim.Fill("Channel"), slacksim.Fill("reads"))
	saved("edited from elsewhere", 1)
	s.Click(s.Admin, "Edit", "Template saved")
	s.Submit(s.Admin, slacksim.Fill("Stop reading", "Read no channel from now on"))
	saved("told to stop reading", 0)

	s.Command(s.Admin, s.General, "schedule daily at 9")
	s.Submit(s.Admin, slacksim.Fill("Request", "Say “hi” to Bob's team, please"), slacksim.Fill("Channel"))
	s.Sees(s.Admin, "reports in #general")
	s.Has(answerTo(s, s.Admin, "run Say “hi” to Bob's team, please"), "Started")
}

func TestAProjectContinuedFromHomeGoesToItsOwnChannel(t *testing.T) {
	s := story(t, poem())
	s.Assign(s.Admin, s.Private, toCora)
	reported(s)
	fromHome(s, "Projects")
	modalWith(s, s.Admin, "*poem*")
	s.Click(s.Admin, "Continue project")
	modalWith(s, s.Admin, "{poem}", "leads")
	s.Submit(s.Admin, slacksim.Fill("What would you like done?", "Add a verse"), slacksim.Fill("Channel"))
	s.Has(s.Board(s.Private, 2).String(), "Add a verse")
}

func TestADiffOpensOverTheHistoryInAModal(t *testing.T) {
	s := story(t, poem())
	s.Assign(s.Admin, s.General, toCora)
	reported(s)
	fromHome(s, "Projects")
	modalWith(s, s.Admin, "*poem*")
	s.Click(s.Admin, "History")
	s.Click(s.Admin, "Diff")
	modalWith(s, s.Admin, "+++ b/poem.md")
	s.OK(s.Admin.CloseModal(s.Ctx))
	modalWith(s, s.Admin, "[Undo]")
}

func TestHireAndGiveADeskStartWithARoleChosen(t *testing.T) {
	s := story(t, nil)
	s.Command(s.Admin, s.General, "hire Zoe")
	s.Submit(s.Admin)
	s.Sees(s.Admin, "Zoe has joined as Junior Dev")
	answerTo(s, s.Admin, "team")
	s.Click(s.Admin, "Give a desk")
	s.Submit(s.Admin)
	s.Sees(s.Admin, "The desk now belongs to Junior Dev")
}

func TestRequestChangesRefusesBeforeItsFormOpens(t *testing.T) {
	turns := poem()
	turns["changes"] = replies(mt.Use(mt.Tool("list_files")).After(make(chan struct{})))
	s := story(t, turns)
	s.Assign(s.Admin, s.General, toCora)
	s.Click(s.Admin, "Request changes")
	s.Submit(s.Admin, slacksim.Fill("What should change?", "Longer"))
	s.Click(s.Admin, "Request changes")
	s.Sees(s.Admin, "still at work")

	cancel, _ := s.Assign(s.Admin, s.General, bakery).Find("Cancel")
	s.OK(s.Admin.Press(s.Ctx, cancel))
	s.Sees(s.Admin, "Ana cancelled")
	cancel.Element.ActionID = string(view.Changes)
	s.OK(s.Admin.Press(s.Ctx, cancel))
	s.Sees(s.Admin, "takes no changes")
	same(t, "forms opened", len(s.Calls("views.open")), 1)
}

func TestRunningOutOfBudgetSaysWhatIsKeptForTheReview(t *testing.T) {
	s := story(t, bottest.Turns{})
	board := s.Assign(s.Admin, s.General, bakery)
	s.Click(s.Admin, "Edit", "Estimate")
	s.Submit(s.Admin, slacksim.Fill("Budget in US dollars", "0.02"))
	s.Sees(s.Admin, "This request is out of budget", "kept back for the final review")
	s.Shows(board, "kept back for the final review")
}
