package bot_test

import (
	"testing"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	mt "deskforce/office/model/modeltest"
)

func twoSteps() []mt.Reply {
	return replies(mt.Use(mt.Tool("propose_plan", "project", "bakery", "summary", "A site.", "deliverables", []string{"A stylesheet", "A tariff in prices.md"},
		"steps", []mt.Step{mt.NewStep("Iris", "Choose brown headings", "styles.css"), mt.NewStep("Cora", "List what each loaf costs", "prices.md")})))
}

func TestAnEditedPlanIsWhatTheTeamIsTold(t *testing.T) {
	s := story(t, bottest.Turns{"plan": append(twoSteps(), twoSteps()...)})
	board := s.Assign(s.Admin, s.General, bakery)
	s.Click(s.Admin, "Replan", "Estimate")
	s.Submit(s.Admin, slacksim.Fill("What should change?", "Prices matter most"))
	s.Sees(s.Admin, "version 2")
	s.Click(s.Admin, "Edit", "version 2")
	s.Submit(s.Admin, slacksim.Fill("Step 2: brief"), slacksim.Fill("Step 1: brief", "Draw a logo as logo.svg"), slacksim.Fill("Deliverables", "A logo\nA tariff in prices.md"))

	s.Has(s.Called("Iris", "work", 1).Text(), "Draw a logo", "Prices matter most (This was before editing the plan")
	s.Lacks(s.Called("Iris", "work", 1).Text(), "Your files: styles.css")
	review := s.Called("", "review", 1).Text()
	s.Has(review, "Deliverables:\n- A logo\nSteps:", "The client removed these", "Cora's step “List what each loaf costs”, in prices.md", "the deliverable “A stylesheet”")
	s.Has(slacksim.Transcript(board.Thread()), "Ana sent the plan back:", "Prices matter most")
}

func TestSteeringByNameReachesThoseWhoCheckTheWork(t *testing.T) {
	gate := make(chan struct{})
	s := story(t, bottest.Turns{"Sam": replies(finishing(mt.Write("index.html", "<h1>Bread</h1>")).After(gate))})
	board := s.Assign(s.Admin, s.General, bakery)
	s.Click(s.Admin, "Approve", "Estimate")
	s.Called("Sam", "work", 1)
	s.Taken(s.Admin.Reply(board, "Sam: make the headings blue"))
	close(gate)

	s.Has(s.Called("Leo", "follow-up", 1).Text(), "make the headings blue")
	s.Has(s.Called("Maya", "review", 1).Text(), "make the headings blue")
}

func TestANameAddressesOnlySomeoneWhoCanHearIt(t *testing.T) {
	s := story(t, nil)
	s.Admin.Reply(asked(s, s.General), "Leo, my husband, and me")
	s.Has(s.Called("Cora", "work", 2).News(), "Leo, my husband, and me")
	s.Sees(s.Admin, "Leo has no work in hand here, so your reply went to Cora")
}

func TestAnAnswerFromTheFormAppearsInTheThread(t *testing.T) {
	s := story(t, nil)
	board := asked(s, s.General)
	s.Click(s.Admin, "Answer", "Which tone?")
	s.Submit(s.Admin, slacksim.Fill("Your answer", "Warm and plain"))
	s.Settle()
	s.Has(slacksim.Transcript(board.Thread()), "Ana answered Cora:", "Warm and plain")
}

func TestAQuestionAboutAPlanLeavesItWaiting(t *testing.T) {
	s := story(t, bottest.Turns{"plan": append(twoSteps(), mt.Use(mt.Finish("Because Iris knows type.")))})
	board := s.Assign(s.Admin, s.General, bakery)
	s.Sees(s.Admin, "Estimate")
	s.Admin.Reply(board, "Why Iris?")
	offer := s.Sees(s.Admin, "[Replan with this]")
	s.Click(s.Admin, "Replan with this")
	s.Sees(s.Admin, "Because Iris knows type.", "still waits for you")
	s.Has(s.Called("Maya", "plan", 2).Text(), "If they only ask about it")
	s.Settle()
	s.Lacks(offer.Now().String(), "[Replan with this]")

	s.Click(s.Admin, "Approve", "Estimate")
	s.Called("Cora", "work", 1)
}

func TestButtonsThatCanNoLongerActAreRemoved(t *testing.T) {
	s := story(t, bottest.Turns{"Cora": asking("Which tone?")})
	s.Assign(s.Admin, s.General, "--budget 0.01 "+toCora)
	money := s.Sees(s.Admin, "This request is out of budget")
	s.Click(s.Admin, "Add budget", "This request is out of budget")
	s.Submit(s.Admin, slacksim.Fill("US dollars to add", "1"))
	s.Lacks(s.Shows(money, "The budget is now $1.01").String(), "[Add budget]")
	s.Settle()

	cora, _ := s.DB.Company().Named("Cora")
	_, err := s.Office.LetGo(adminOf(s), cora.ID)
	s.OK(err)
	vacancy := s.Sees(s.Admin, "needs someone else")
	s.Click(s.Admin, "Reassign", "needs someone else")
	s.Submit(s.Admin, slacksim.Fill("Who takes it over?", "Kit, Junior Dev"))
	s.Lacks(s.Shows(vacancy, "Reassigned to Kit.").String(), "[Reassign]")
}

func TestFinishingTheRestGetsTheStoppedStepsAndTheirDrafts(t *testing.T) {
	s := story(t, bottest.Turns{
		"plan":    twoSteps(),
		"Cora":    replies(mt.Use(mt.Write("prices.md", "Rye 4.20\n"), mt.Tool("ask_client", "question", "And spelt?"))),
		"changes": replies(finishing(mt.Tool("restore_draft", "path", "prices.md"), mt.Tool("edit_file", "path", "prices.md", "old", "4.20", "new", "4.20\nSpelt 5"))),
	})
	s.Assign(s.Admin, s.General, bakery)
	s.Click(s.Admin, "Approve", "Estimate")
	s.Sees(s.Admin, "And spelt?")
	s.Settle()
	s.Click(s.Admin, "Wrap up", "Spent")
	s.Sees(s.Admin, "Request changes")
	s.Restart()
	s.Click(s.Admin, "Request changes")
	s.Submit(s.Admin, slacksim.Fill("What should change?", "Finish the rest"))

	prompt := s.Called("Maya", "changes", 1).Text()
	s.Has(prompt, "# Stopped by Wrap up", "- Cora, in prices.md: List what each loaf costs", "Rye 4.20")
	s.Lacks(prompt, "- Iris, in styles.css")
	s.Settle()
	same(t, "the file", s.File("bakery", "prices.md"), "Rye 4.20\nSpelt 5\n")
}

func TestHomeSaysWhoHasWhichTaskAndWhoOnlyWaits(t *testing.T) {
	s := story(t, bottest.Turns{"plan": twoSteps(), "Cora": asking("Which prices?"), "Iris": replies(finishing().After(make(chan struct{})))})
	s.Assign(s.Admin, s.General, bakery)
	s.Click(s.Admin, "Approve", "Estimate")
	s.Admin.OpenHome()
	homeWith(s, s.Admin, "*Iris* · working · Choose brown headings", "*Cora* · waiting on a client · List what each loaf costs",
		"*Maya* · waiting on colleagues", "*Idle:* Leo, Quinn, Sam, Kit")
}

func TestHomeShowsNoPictureThatDisagreesWithItsWords(t *testing.T) {
	s := story(t, nil)
	s.Admin.OpenHome()
	s.Until("the picture", func() bool { return pictureOn(s.Admin) != "" })
	defer s.Hold("files.getUploadURLExternal")()
	s.Models.SetScript(bottest.Turns{"Cora": asking("Which tone?")}.Script)
	s.Assign(s.Admin, s.General, toCora)
	homeWith(s, s.Admin, "*Cora* · waiting on a client")
	same(t, "the picture of the idle office", pictureOn(s.Admin), "")
}
