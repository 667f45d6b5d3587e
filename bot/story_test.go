package bot_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	"deskforce/office"
	"deskforce/office/model"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
)

const bakery = "Build a site for the bakery"

// story starts an office whose model follows the turns, and otherwise the standard script.
func story(t *testing.T, turns bottest.Turns, adjust ...func(*bottest.Options)) *bottest.Story {
	t.Helper()
	t.Parallel()
	return bottest.Start(t, turns.Script, adjust...)
}

func replies(all ...mt.Reply) []mt.Reply { return all }

func finishing(calls ...model.ToolCall) mt.Reply { return mt.Use(append(calls, mt.Finish("Done."))...) }

func asking(question string) []mt.Reply {
	return replies(mt.Use(mt.Tool("ask_client", "question", question)))
}

// poem is a request that Cora delivers alone, in one call and one file.
func poem() bottest.Turns {
	return bottest.Turns{"Cora": replies(finishing(mt.Tool("name_project", "name", "poem"), mt.Write("poem.md", "Crust and crumb\n")))}
}

const toCora = "--to Cora --no-plan Write a poem"

// asked has Cora ask the admin a question, and returns the board.
func asked(s *bottest.Story, c *slacksim.Channel) slacksim.Message {
	s.Models.SetScript(bottest.Turns{"Cora": asking("Which tone?")}.Script)
	board := s.Assign(s.Admin, c, toCora)
	s.Sees(s.Admin, "Which tone?", "Reply in this thread")
	s.Settle()
	return board
}

func allowEveryone(s *bottest.Story) { s.Alter(func(c *work.Company) { c.Settings.Everyone = true }) }

func adminOf(s *bottest.Story) office.Actor {
	return office.Actor{Person: work.Person{ID: s.Admin.ID, Name: s.Admin.Name, Admin: true}}
}

func reported(s *bottest.Story) slacksim.Message { return s.Sees(s.Admin, "[Request changes]") }

func same[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestTheStandardRequestFromAssignToReport(t *testing.T) {
	s := story(t, nil)
	board := s.Assign(s.Admin, s.General, bakery)
	plan := s.Sees(s.Admin, "Estimate", "[Approve] [Edit] [Replan]")
	s.Shows(board, "Waiting on you", "[Cancel]", "[Hand over]")
	same(t, "the plan mentions the client", plan.Mentions(s.Admin), true)
	same(t, "calls before approval", len(s.Models.Calls()), 1)

	s.Click(s.Admin, "Approve", "Estimate")
	report := reported(s)
	s.Settle()
	s.Has(plan.Now().String(), "Approved by @Ana")
	s.Lacks(plan.Now().String(), "[Approve]")
	s.Has(report.String(), "✓ A page that works", "Sam", "index.html", "against an estimate of", "[Continue project] [History] [Save as template]")
	s.Has(board.Now().String(), "Delivered", "Kit")
	s.Lacks(board.Now().String(), "[Cancel]", "working")
	same(t, "calls", len(s.Models.Calls()), 9)
	same(t, "messages: board, plan, report and files", len(board.Thread()), 4)
	data := s.Uploads()[0].Data
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	s.OK(err)
	same(t, "files in the zip", len(archive.File), 4)
}

func TestNothingIsSpentUntilTheBoardIsPosted(t *testing.T) {
	s := story(t, nil)
	spentFirst := make(chan int, 20)
	s.Intercept("chat.postMessage", func(c slacksim.Call) slacksim.Outcome {
		if c.Args.Get("thread_ts") == "" && len(spentFirst) < 4 {
			spentFirst <- len(s.Models.Calls())
			return slacksim.ServerError(503)
		}
		return slacksim.Outcome{}
	})
	s.Assign(s.Admin, s.General, bakery)
	s.Sees(s.Admin, "Estimate")
	for range 4 {
		same(t, "calls while the board was failing", bottest.Receive(s, "a try at the board", spentFirst), 0)
	}
}

func TestADirectAnswerCarriesOnAsAConversation(t *testing.T) {
	s := story(t, bottest.Turns{"plan": replies(mt.Use(mt.Finish("About **four** hours.")), mt.Use(mt.Finish("Overnight, then.")))})
	board := s.Assign(s.Admin, s.General, "How long does rye prove?")
	same(t, "the speaker", s.Sees(s.Admin, "About *four* hours.").Author(), "Maya")
	s.Shows(board, "Answered")
	s.Taken(s.Admin.Reply(board, "And in the fridge?"))
	s.Sees(s.Admin, "Overnight, then.")
	s.Has(s.Called("Maya", "plan", 2).News(), "And in the fridge?")
}

func TestEditChangesAddsAndRemovesSteps(t *testing.T) {
	s := story(t, nil)
	s.Assign(s.Admin, s.General, bakery)
	plan := s.Sees(s.Admin, "Estimate")
	s.Click(s.Admin, "Edit", "Estimate")
	s.OK(s.Admin.Type(s.Ctx, slacksim.Fill("Step 1: brief"), slacksim.Fill("Step 2: brief", "Use nothing but teal")))
	s.Click(s.Admin, "Add a step")

	s.Has(s.Try(s.Admin, slacksim.Fill("Step 4: brief", "Script the menu"))["Step 4: who"], "Choose someone")
	s.Has(s.Try(s.Admin, slacksim.Fill("Step 4: who", "Kit, Junior Dev"), slacksim.Fill("Step 4: after", "7"))["Step 4: after"], "earlier steps")
	s.Has(s.Try(s.Admin, slacksim.Fill("Step 4: after", "2"), slacksim.Fill("Budget in US dollars", "lots"))["Budget in US dollars"], "not an amount")
	s.Submit(s.Admin, slacksim.Fill("Budget in US dollars", "$3,50"))
	reported(s)
	s.Shows(plan, "Edited and approved by @Ana", "3. Script the menu", "after 1", "budget $3.50")
	s.Has(s.Called("Iris", "work", 1).Text(), "Use nothing but teal")
	same(t, "calls by Leo, whose step was removed", len(s.Models.Made("Leo", "")), 0)
	same(t, "plan calls", len(s.Models.Made("", "plan")), 1)
}

func TestALongPlanIsSplitAndEachPartIsEdited(t *testing.T) {
	var steps []mt.Step
	for i := range 6 {
		steps = append(steps, mt.NewStep("Maya", fmt.Sprintf("Part %d. %s End of %d.", i, strings.Repeat("Knead the dough well. ", 200), i)))
	}
	plan := mt.Tool("propose_plan", "project", "bakery", "summary", strings.Repeat("Bread, and more bread. ", 1000), "steps", steps)
	s := story(t, bottest.Turns{"plan": replies(mt.Use(plan)), "Maya": nil})
	board := s.Assign(s.Admin, s.General, bakery)
	s.Sees(s.Admin, "Estimate", "*Edit* shows each step in full")
	same(t, "the plan takes several messages", len(board.Thread()) > 3, true)
	s.Lacks(slacksim.Transcript(board.Thread()), "End of 0.")

	s.Click(s.Admin, "Edit", "Estimate")
	form, err := s.Admin.WaitModal(s.Ctx, "Step 6")
	s.OK(err)
	var emptied []slacksim.Entry
	for _, block := range form.Blocks {
		if block.Element != nil && block.Element.Multiline && strings.HasPrefix(block.ID, "step-") && !strings.HasPrefix(block.ID, "step-6") {
			emptied = append(emptied, slacksim.Fill(block.ID))
		}
	}
	s.Submit(s.Admin, emptied...)
	s.Has(s.Called("Maya", "work", 1).Text(), steps[5].Brief)
	reported(s)
	s.Settle()
	s.Lacks(slacksim.Transcript(board.Thread()), "*2. Part", "[Approve]")
	same(t, "messages that say who approved", len(s.Said("Edited and approved")), 1)
}

func TestOnlyTheNewestPlanCanBeApproved(t *testing.T) {
	s := story(t, bottest.Turns{"plan": replies(
		mt.Use(mt.Plan("bakery", mt.NewStep("Iris", "Design it all"))), mt.Use(mt.Plan("bakery", mt.NewStep("Cora", "Only a poem"))))})
	s.Assign(s.Admin, s.General, bakery)
	first := s.Sees(s.Admin, "Estimate")
	stale, _ := first.Find("Approve")
	s.Click(s.Admin, "Replan", "Estimate")
	s.Submit(s.Admin, slacksim.Fill("What should change?", "Far smaller"))
	s.Sees(s.Admin, "version 2", "Only a poem")
	s.Shows(first, "Sent back")
	s.Has(s.Called("Maya", "plan", 2).Text(), "Far smaller")

	s.OK(s.Admin.Press(s.Ctx, stale))
	same(t, "who sees the refusal", s.Sees(s.Admin, "has been replaced").To, s.Admin)
	same(t, "calls", len(s.Models.Calls()), 2)
}

func TestAFormForAPlanThatHasMovedOnKeepsWhatWasTyped(t *testing.T) {
	s := story(t, nil)
	s.Assign(s.Admin, s.General, bakery)
	approve, _ := s.Sees(s.Admin, "Estimate").Find("Approve")
	s.Click(s.Admin, "Replan", "Estimate")
	s.OK(s.Admin.Type(s.Ctx, slacksim.Fill("What should change?", "Smaller")))
	s.OK(s.Admin.Press(s.Ctx, approve))
	reported(s)
	s.Has(s.Try(s.Admin)["What should change?"], "already approved")
}

func TestHeldHandOffsAreDecidedOneByOne(t *testing.T) {
	s := story(t, bottest.Turns{"Iris": replies(finishing(mt.Delegate("Leo", "Upward: pick the hosting"), mt.Delegate("Quinn", "Sideways: test it"))), "Leo": nil})
	board := s.Assign(s.Admin, s.General, "--to Iris --no-plan Lead the look")
	held := s.Sees(s.Admin, "2 hand-offs")
	s.Shows(board, "Held: Upward", "[Wrap up]")
	s.Click(s.Admin, "Decline", "2 hand-offs", "Sideways")
	s.Shows(held, "Declined by @Ana", "[Approve]")
	s.Click(s.Admin, "Approve", "2 hand-offs", "Upward")
	s.Shows(held, "Declined by @Ana", "Approved by @Ana")
	s.Has(reported(s).String(), "Declined: Sideways")
	same(t, "calls by Quinn", len(s.Models.Made("Quinn", "")), 0)
}

func TestADeclinedHandOffIsNoPointToLookAt(t *testing.T) {
	s := story(t, bottest.Turns{"Cora": replies(finishing(mt.Write("poem.md", "Crumb\n"), mt.Delegate("Leo", "Pick the hosting")))})
	s.Assign(s.Admin, s.General, toCora)
	s.Click(s.Admin, "Decline", "1 hand-off")
	s.Has(reported(s).String(), "Report: done", "Declined: Pick the hosting")
}

func TestAFailureOffersRetryAndSkip(t *testing.T) {
	s := story(t, bottest.Turns{"Cora": replies(mt.EmptyAccount(), mt.EmptyAccount())})
	s.Assign(s.Admin, s.General, toCora)
	failure := s.Sees(s.Admin, "could not finish", "[Retry] [Skip]")
	s.Click(s.Admin, "Retry", "could not finish")
	s.Shows(failure, "Retried.")
	s.Click(s.Admin, "Skip", "could not finish")
	s.Has(reported(s).String(), "Skipped: Write a poem")
}

func TestTheBoardSaysWhyACallIsRetried(t *testing.T) {
	s := story(t, bottest.Turns{"Cora": replies(mt.RateLimit(time.Minute))})
	s.Shows(s.Assign(s.Admin, s.General, toCora), "_retrying_: ")
}

func TestAddBudgetCarriesOnAndWrapUpReports(t *testing.T) {
	s := story(t, bottest.Turns{"Cora": asking("Which tone?")})
	board := s.Assign(s.Admin, s.General, "--budget 0.01 "+toCora)
	s.Click(s.Admin, "Add budget", "This request is out of budget")
	s.Has(s.Try(s.Admin, slacksim.Fill("US dollars to add", "0"))["US dollars to add"], "A budget is between")
	s.Submit(s.Admin, slacksim.Fill("US dollars to add", "1"))
	s.Shows(board, "Which tone?", "of $1.01")
	s.Click(s.Admin, "Wrap up", "Spent")
	s.Has(reported(s).String(), "wrapped up early", "Not finished: Write a poem")
	same(t, "calls", len(s.Models.Calls()), 1)
}

func TestTheCapWarnsEachAdminInTheirDM(t *testing.T) {
	s := story(t, nil, func(o *bottest.Options) { o.Admins = []string{"U0BEN"} })
	s.Alter(func(c *work.Company) { c.Settings.MonthlyCap = work.Cent })
	s.Shows(s.Assign(s.Admin, s.General, toCora), "Monthly cap reached")
	s.Settle()
	for _, admin := range []*slacksim.Person{s.Admin, s.Member} {
		same(t, "warnings to "+admin.Name, strings.Count(slacksim.Transcript(admin.DM().Messages()), "monthly cap"), 1)
	}
	same(t, "warnings to a member", len(s.Member2.DM().Messages()), 0)
}

func TestCancelStopsTheWork(t *testing.T) {
	s := story(t, bottest.Turns{"Cora": replies(finishing(mt.Write("poem.md", "x")).After(make(chan struct{})))})
	board := s.Assign(s.Admin, s.General, toCora)
	s.Called("Cora", "work", 1)
	s.Click(s.Admin, "Cancel")
	s.Sees(s.Admin, "Ana cancelled this request")
	s.Lacks(s.Shows(board, "Cancelled").String(), "[Cancel]")
	s.Admin.Reply(board, "Go on after all")
	s.Sees(s.Admin, "was cancelled. Start a new one")
}

func TestHandOverGoesOnlyToAClientWhoCanSeeTheRequest(t *testing.T) {
	s := story(t, nil)
	board := asked(s, s.Private)
	s.Click(s.Admin, "Hand over")
	s.Has(s.Try(s.Admin, slacksim.Fill("New client", "Ben"))["New client"], "not a client")
	allowEveryone(s)
	s.Has(s.Try(s.Admin, slacksim.Fill("New client", "Cleo"))["New client"], "not in this request's conversation")
	s.Submit(s.Admin, slacksim.Fill("New client", "Ben"))
	s.Sees(s.Member, "@Ben Ana handed this request over to you")
	s.Shows(board, "for @Ben")
	s.Member.Reply(board, "Warm")
	same(t, "the report mentions the new client", s.Sees(s.Member, "[Request changes]").Mentions(s.Member), true)
}

func TestTheTaskOfSomeoneLetGoIsReassigned(t *testing.T) {
	s := story(t, nil)
	asked(s, s.General)
	cora, _ := s.DB.Company().Named("Cora")
	_, err := s.Office.LetGo(adminOf(s), cora.ID)
	s.OK(err)
	s.Click(s.Admin, "Reassign", "needs someone else")
	s.Has(modalWith(s, s.Admin, "Who takes it over?"), "✓ Sam, Junior Dev")
	s.Submit(s.Admin, slacksim.Fill("Who takes it over?", "Kit, Junior Dev"))
	s.Has(reported(s).String(), "Kit")
}

func TestChangesGoToThePickedTaskAndTheNextReportIsNumbered(t *testing.T) {
	s := story(t, bottest.Turns{"changes": replies(finishing(mt.Write("hours.md", "Seven to three\n")))})
	s.Assign(s.Admin, s.General, bakery)
	s.Click(s.Admin, "Approve", "Estimate")
	s.Click(s.Admin, "Request changes")
	s.Submit(s.Admin, slacksim.Fill("What should change?", "Add our hours"),
		slacksim.Fill("Whose task?", "Iris: Design the colours and lettering"), slacksim.Attach("Files", slacksim.File{Name: "hours.csv", Data: []byte("7;3")}))
	s.Sees(s.Admin, "Report 2", "Add our hours", "*What changed:* `hours.md`")
	s.Has(s.Called("Iris", "changes", 1).Text(), "Add our hours")
	same(t, "the attachment", s.File("bakery", "attachments/hours.csv"), "7;3")
}

func TestContinueProjectQueuesBehindAnActiveRequest(t *testing.T) {
	s := story(t, poem())
	s.Assign(s.Admin, s.General, toCora)
	s.Has(reported(s).String(), "Crust and crumb")
	s.Models.SetScript(bottest.Turns{"Maya": asking("How long?")}.Script)
	s.Click(s.Admin, "Continue project")
	s.Submit(s.Admin, slacksim.Fill("What would you like done?", "Add a verse"), slacksim.Fill("Plan"))
	s.Shows(s.Board(s.General, 2), "Add a verse", "project `poem`", "How long?")
	s.Shows(s.Assign(s.Admin, s.General, "--project POEM Add another"), "Queued")
	same(t, "the one file comes as itself", s.Uploads()[0].Name, "poem.md")
}

func TestAMeetingIsHeardUnderTheSpeakersNames(t *testing.T) {
	s := story(t, bottest.Turns{
		"plan":    replies(mt.Use(mt.Plan("bakery", mt.NewStep("Iris", "Style the header", "page.txt"), mt.NewStep("Cora", "Word the footer", "page.txt")))),
		"meeting": replies(mt.Say("Top is Iris's.")),
	})
	s.Assign(s.Admin, s.General, bakery)
	s.Click(s.Admin, "Approve", "Estimate")
	reported(s)
	turns := s.Said("Top is Iris's.")
	same(t, "speakers", turns[0].Author()+" "+turns[1].Author(), "Iris Cora")
	s.Has(turns[0].String(), "Meeting", "page.txt")
}

func TestABusyRequestCostsAHandfulOfEdits(t *testing.T) {
	s := story(t, nil, func(o *bottest.Options) { o.BoardGap = 400 * time.Millisecond })
	began := time.Now()
	board := s.Assign(s.Admin, s.General, bakery)
	s.Click(s.Admin, "Approve", "Estimate")
	s.Shows(board, "Delivered")
	if most := int(time.Since(began) / (400 * time.Millisecond)); board.Now().Edits > most {
		t.Errorf("%d edits, where the gap allows %d", board.Now().Edits, most)
	}
}
