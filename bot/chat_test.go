package bot_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	"deskforce/office/model"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
)

// chatting starts a story whose chat rounds follow a script, and whose others the standard one.
func chatting(t *testing.T, answer mt.Script) *bottest.Story {
	t.Helper()
	t.Parallel()
	return bottest.Start(t, func(c mt.Call) mt.Reply {
		if c.Round == "chat" {
			return answer(c)
		}
		return poem().Script(c)
	})
}

// numbered answers each message with its request's number.
func numbered(c mt.Call) mt.Reply { return mt.Say(fmt.Sprintf("Answer %d.", c.Request)) }

// planning answers with the standard plan.
func planning(c mt.Call) mt.Reply {
	c.Round = "plan"
	return mt.Standard(c)
}

// chat sends the admin's DM a message, and returns the call that answered it.
func chat(s *bottest.Story, text string, extras ...slacksim.Extra) mt.Call {
	s.Taken(s.Admin.Say(s.Admin.DM(), text, extras...))
	s.Settle()
	calls := s.Models.Made("", "chat")
	return calls[len(calls)-1]
}

// obeying uses the command that a message holds after "do: ", and then repeats its result.
func obeying(c mt.Call) mt.Reply {
	if _, line, found := strings.Cut(c.News(), "do: "); found && c.Turn == 0 {
		return mt.Use(mt.Tool("command", "text", line))
	}
	return mt.Say(fmt.Sprintf("Answer %d: %s", c.Request, c.News()))
}

func TestADMIsAnsweredInPlaceInOneSmallCall(t *testing.T) {
	s := chatting(t, numbered)
	s.Alter(func(c *work.Company) { c.Handbook = "Spell it colour." })
	first := chat(s, "How long does rye keep?")
	if first.Usage.Prompt() > 3_500 {
		t.Errorf("a first question takes %d tokens", first.Usage.Prompt())
	}
	second := chat(s, "And spelt?")
	s.Has(second.Text(), "Spell it colour.", "does rye keep", "Answer 1.")
	s.Lacks(second.News(), "rye")
	s.Taken(s.Admin.Say(s.Admin.DM(), "Thanks, Maya! :pray:"))
	s.Settle()
	answers := s.Said("Answer ")
	same(t, "the answers", fmt.Sprint(len(answers), answers[1].Author()[:4], answers[1].ThreadTS), "2Maya")
	same(t, "messages, with the greeting", len(s.Admin.DM().Messages()), 6)
	same(t, "calls", len(s.Models.Calls()), 2)
	same(t, "boards", len(bottest.Boards(s.Admin.DM())), 0)
	s.Has(answerTo(s, s.Admin, "costs"), "Ana", "Maya")
	s.Lacks(answerTo(s, s.Admin, "status")+answerTo(s, s.Admin, "projects"), "rye")

	same(t, "who is named", chat(s, "Hi Leo, what do you think?").Employee, "Leo")
	same(t, "who goes on", chat(s, "Why?").Employee, "Leo")
	s.Pass(2 * time.Hour)
	same(t, "who answers later", chat(s, "Anything new?").Employee, "Maya")
}

func TestAChatsMemoryDoesNotGrow(t *testing.T) {
	s := chatting(t, numbered)
	largest := 0
	for i := range 24 {
		call := chat(s, fmt.Sprintf("Message %d: %s", i, strings.Repeat("crumb ", 300)))
		s.Has(call.Text(), fmt.Sprintf("Message %d:", max(i-2, 0)))
		largest = max(largest, len(call.Text()))
	}
	if first := len(s.Models.Calls()[0].Text()); largest > first+work.MaxChatLength+2_000 {
		t.Errorf("the prompt grew from %d to %d bytes", first, largest)
	}
}

func TestMessagesInQuickSuccessionGetOneAnswer(t *testing.T) {
	gate := make(chan struct{})
	s := chatting(t, func(c mt.Call) mt.Reply { return mt.Say(fmt.Sprint("Try ", c.Turn)).After(gate) })
	s.Admin.Say(s.Admin.DM(), "Quick one")
	s.Called("Maya", "chat", 1)
	s.Taken(s.Admin.Say(s.Admin.DM(), "What is in this?", slacksim.WithFile("menu.txt", []byte("rye"))))
	s.Taken(s.Admin.Say(s.Admin.DM(), "In French"))
	s.Await("all three to be taken", func() bool {
		r, err := s.DB.Request(1)
		return err == nil && len(r.Remarks) == 2
	})
	close(gate)
	s.Settle()
	same(t, "answers", len(s.Said("Try ")), 1)
	s.Has(s.Called("Maya", "chat", 2).News(), "attachments/menu.txt", "In French")
}

func TestAMentionIsAnsweredInItsThreadWithWhatWasSaidThere(t *testing.T) {
	s := chatting(t, numbered)
	root := s.Member.Say(s.General, "Could you sponsor our quiz night?", slacksim.WithFile("flyer.txt", []byte("Friday at eight")))
	s.Admin.Reply(root, "aside: they never pay")
	s.Admin.Reply(root, "@Deskforce draft a polite no")
	same(t, "the thread", s.Sees(s.Member, "Answer 1.").ThreadTS, root.TS)
	s.Has(s.Called("Maya", "chat", 1).Text(), "quiz night", "Friday at eight")
	s.Member.Reply(root, "It is for charity")
	s.Admin.Reply(root, "@Deskforce make it warmer")
	second := s.Called("Maya", "chat", 2).Text()
	s.Has(second, "for charity")
	s.Lacks(second, "never pay")
	same(t, "mentions of the first message and answer", strings.Count(second, "quiz night")+strings.Count(second, "Answer 1."), 2)

	top := s.Admin.Say(s.General, "@Deskforce and something else")
	same(t, "the thread of a new one", s.Sees(s.Member, "Answer 3.").ThreadTS, top.TS)
	s.Lacks(s.Called("Maya", "chat", 3).Text(), "quiz")
	s.Member.Reply(root, "@Deskforce say yes")
	s.Sees(s.Member, "not one of this office's clients")
}

func TestAChartComesAsAPictureAndScratchFilesExpire(t *testing.T) {
	s := chatting(t, func(c mt.Call) mt.Reply {
		if c.Request == 1 && c.Turn == 0 {
			return mt.Use(mt.Tool("run", "command", `(printf '\211PNG\r\n\032\n\0'; head -c 4200000 /dev/zero; cat attachments/sales.csv) > chart.png; echo 'draw()' > chart.py`))
		}
		return numbered(c)
	})
	if err := s.Office.Sandbox(); err != nil {
		t.Skip(err)
	}
	s.Alter(func(c *work.Company) { c.Settings.Checks = true })
	s.Has(chat(s, "Chart this", slacksim.WithFile("sales.csv", []byte("rye,3\n"))).Text(), "rye,3")
	s.Has(string(fileIn(s, s.Admin.DM(), "chart.png")), "rye,3")
	s.Has(chat(s, "And now?").News(), "attachments/sales.csv", "chart.py", "chart.png")
	s.Lacks(slacksim.Transcript(s.Admin.DM().Messages()), "chart.py")
	s.Has(answerTo(s, s.Admin, "projects"), "No projects")

	later := func(d time.Duration) mt.Call {
		s.Stop()
		s.Pass(d)
		s.Resume()
		s.Await("the files to expire", func() bool {
			kept, _ := s.DB.Chat(s.Admin.DM().ID, "")
			paths, err := s.DB.ScratchPaths(kept.ID)
			return err == nil && len(paths) == 0 && (d < work.ChatLife || kept.ID == 0)
		})
		return chat(s, "Still there?")
	}
	s.Has(later(work.ScratchLife+time.Hour).Text(), "Chart this")
	s.Lacks(later(work.ChatLife+time.Hour).Text(), "Chart this")
}

func TestAnAnswerReadsALargeFileThatAnotherHasMeanwhileReplaced(t *testing.T) {
	asked, replaced := make(chan struct{}), make(chan struct{})
	s := chatting(t, func(c mt.Call) mt.Reply {
		word := map[int64]string{1: "rye", 3: "oat"}[c.Request]
		switch {
		case c.Turn == 0 && word != "":
			return mt.Use(mt.Write("list.txt", strings.Repeat(word+"\n", 20_000)))
		case c.Turn == 0:
			close(asked)
			return mt.Use(mt.Tool("read_file", "path", "list.txt")).After(replaced)
		case word != "":
			return mt.Say("Listed " + word + ".")
		}
		return mt.Say(fmt.Sprint("Found oat: ", strings.Contains(c.News(), "oat")))
	})
	s.Alter(func(c *work.Company) { c.Settings.Everyone = true })
	root := s.Admin.Say(s.General, "@Deskforce make a list")
	s.Sees(s.Admin, "Listed rye.")
	s.Member.Reply(root, "@Deskforce what is in it?")
	<-asked
	s.Admin.Reply(root, "@Deskforce make it again")
	s.Sees(s.Admin, "Listed oat.")
	close(replaced)
	s.Sees(s.Member, "Found oat: true")
}

func TestADirectAnswersScratchDataExpires(t *testing.T) {
	s := story(t, bottest.Turns{"plan": replies(mt.Use(mt.Finish("Five days.")))})
	s.Admin.Say(s.General, "@Deskforce assign --plan How long?", slacksim.WithFile("loaf.txt", []byte("rye")))
	s.Sees(s.Admin, "Five days.")
	s.Settle()
	s.Stop()
	s.Pass(work.ScratchLife + time.Hour)
	s.Resume()
	s.Await("the attachment to expire", func() bool {
		files, err := s.DB.DraftChanges(1, 0)
		return err == nil && len(files) == 0
	})
	s.Admin.Reply(s.Board(s.General, 1), "And now?")
	s.Has(s.Called("Maya", "plan", 2).Text(), "Five days.", "it has expired")
}

func TestTalkBecomesARequestWithItsConversationAndFiles(t *testing.T) {
	for _, planFirst := range []bool{true, false} {
		t.Run(fmt.Sprint("plan first ", planFirst), func(t *testing.T) {
			s := chatting(t, func(c mt.Call) mt.Reply {
				if strings.Contains(c.News(), "Yes") {
					return mt.Use(mt.Plan("poem", mt.NewStep("Cora", "Write the poem", "poem.md")))
				}
				return mt.Say("Shall I have a poem written?")
			})
			s.Alter(func(c *work.Company) { c.Settings.PlanFirst = planFirst })
			root := s.Admin.Say(s.General, "@Deskforce our motto is Up Before You", slacksim.WithFile("menu.txt", []byte("rye\n")))
			s.Sees(s.Admin, "Shall I")
			s.Admin.Reply(root, "@Deskforce Yes")
			board := s.Board(s.General, 1)
			same(t, "where it is said", s.Sees(s.Admin, "made it request 2").ThreadTS, root.TS)
			if planFirst {
				s.Click(s.Admin, "Approve")
			}
			same(t, "the report's thread", reported(s).ThreadTS, board.TS)
			s.Has(s.Called("Cora", "work", 1).Text(), "Up Before You", "Shall I have", "attachments/menu.txt")
			same(t, "the attachment", s.File("poem", "attachments/menu.txt"), "rye\n")
			same(t, "plan rounds", len(s.Models.Made("", "plan")), 0)
		})
	}
}

func TestAStepThatBreaksARuleIsHeldWhenNobodyApprovesThePlan(t *testing.T) {
	s := chatting(t, func(mt.Call) mt.Reply {
		return mt.Use(mt.Plan("poem", mt.NewStep("Maya", "Write the poem", "poem.md")))
	})
	s.Alter(func(c *work.Company) { c.Settings.PlanFirst = false })
	chat(s, "Cora: a poem, please")
	s.Sees(s.Admin, "handed down only", "[Decline]")
	same(t, "work", len(s.Models.Made("", "work")), 0)
}

func TestACommandThatChangesWaitsForItsOwnPersonToConfirm(t *testing.T) {
	s := chatting(t, obeying)
	allowEveryone(s)
	s.Admin.Say(s.General, "@Deskforce do: handbook add Use British spelling")
	offer := s.Sees(s.Member, "Answer 1", "/deskforce handbook add Use British spelling", "Every employee reads", "[Confirm]")
	confirm, _ := offer.Find("Confirm")
	s.OK(s.Member.Press(s.Ctx, confirm))
	s.Sees(s.Member, "for Ana to confirm")
	same(t, "the handbook", s.DB.Company().Handbook, "")
	s.Settle()
	s.Restart()
	s.OK(s.Admin.Press(s.Ctx, confirm))
	s.Lacks(s.Shows(offer, "Confirmed by").String(), "[Confirm]")
	same(t, "the handbook", s.DB.Company().Handbook, "Use British spelling")
	s.OK(s.Admin.Press(s.Ctx, confirm))
	s.Sees(s.Admin, "already been confirmed")

	s.Member.Say(s.General, "@Deskforce do: hire Noor --role Designer")
	s.Lacks(s.Sees(s.Member, "Only an admin").String(), "[Confirm]")
	s.Has(chat(s, "do: schedule every day at 4 News").News(), "4am or 4pm")

	chat(s, "do: deny @Ben")
	s.Click(s.Admin, "Confirm", "deny @Ben")
	s.Sees(s.Admin, "can no longer give")

	chat(s, "do: schedule tomorrow at 9am remind me to call the bank")
	s.Lacks(s.Sees(s.Admin, "call the bank", "[Confirm]").String(), "/deskforce schedule tomorrow")
	s.Click(s.Admin, "Confirm", "call the bank")
	s.Sees(s.Admin, "The reminder “call the bank”")
	aDayLater(s)
	aDayLater(s)
	same(t, "a mention", s.Sees(s.Admin, "Reminder: call the bank").Mentions(s.Admin), true)
}

func TestAConfirmedRequestTakesTheFilesThatItWasShownWith(t *testing.T) {
	s := chatting(t, obeying)
	chat(s, "For later", slacksim.WithFile("logo.txt", []byte("a wheatsheaf")), slacksim.WithFile("payroll.txt", []byte("secret")))
	chat(s, "do: assign "+toCora+" about logo.txt", slacksim.WithFile("menu.txt", []byte("rye")))
	s.Click(s.Admin, "Confirm", "With logo.txt, menu.txt.")
	brief := s.Called("Cora", "work", 1).Text()
	s.Has(brief, "a wheatsheaf", "attachments/menu.txt")
	s.Lacks(brief, "payroll")
}

func TestACommandIsStillOfferedBesideAPlan(t *testing.T) {
	s := chatting(t, func(mt.Call) mt.Reply {
		return mt.Use(mt.Plan("poem", mt.NewStep("Cora", "Write the poem")), mt.Tool("command", "text", "handbook add Use British spelling"))
	})
	chat(s, "Always use British spelling, and write us a poem")
	s.Board(s.Admin.DM(), 1)
	s.Click(s.Admin, "Confirm", "British spelling")
	s.Sees(s.Admin, "Added to the handbook")
}

func TestAChatThatOverflowsTheContextStartsAfresh(t *testing.T) {
	s := chatting(t, mt.Sequence(mt.Overflow(), mt.Say("Five days.")))
	s.Has(chat(s, "How long does rye keep?").News(), "does rye keep")
	s.Sees(s.Admin, "Five days.")
}

func TestAnAnswerWrittenWithItsCommandTakesOneCall(t *testing.T) {
	s := chatting(t, func(mt.Call) mt.Reply {
		return mt.Reply{Text: "Noor it is.", Calls: []model.ToolCall{mt.Tool("command", "text", "/deskforce hire Noor --role Designer")}}
	})
	chat(s, "We need another designer")
	s.Sees(s.Admin, "Noor it is.", "[Confirm]")
	same(t, "calls", len(s.Models.Calls()), 1)
}

func TestACommandThatLooksShowsOnlyWhatTheRoomMaySee(t *testing.T) {
	s := chatting(t, obeying)
	s.Assign(s.Admin, s.General, "Plan the picnic")
	s.Assign(s.Admin, s.Private, "Plan the layoffs")
	s.Settle()
	look := func(c *slacksim.Channel, command string) string {
		n := len(s.Models.Made("", "chat"))
		s.Admin.Say(c, "@Deskforce do: "+command)
		return s.Called("Maya", "chat", n+2).News()
	}
	public := look(s.General, "status")
	s.Has(public, "picnic")
	s.Lacks(public, "layoffs", "do: status")
	s.Has(look(s.Private, "status"), "picnic", "layoffs")
	s.Lacks(look(s.Shared, "status"), "picnic", "layoffs")
	s.Lacks(look(s.Shared, "costs"), "$")
}

func TestAfterAReportAQuestionIsAnsweredAndAWishIsOffered(t *testing.T) {
	s := chatting(t, func(c mt.Call) mt.Reply {
		if strings.Contains(c.News(), "Could it") {
			return mt.Use(mt.Tool("request_changes", "brief", "Add a verse on the logo"))
		}
		return mt.Say("Because it rhymes.")
	})
	allowEveryone(s)
	board := s.Assign(s.Admin, s.General, toCora)
	reported(s)
	s.Settle()
	s.Member.Reply(board, "Lovely, who is it for?")
	s.Settle()
	same(t, "calls for chatter", len(s.Models.Made("", "chat")), 0)
	s.Admin.Reply(board, "Why crumb?")
	same(t, "the thread", s.Sees(s.Admin, "Because it rhymes.").ThreadTS, board.TS)
	s.Has(s.Called("Cora", "chat", 1).Text(), "Write a poem", "Crust and crumb", "who is it for")

	s.Admin.Reply(board, "Could it mention this?", slacksim.WithFile("logo.txt", []byte("a wheatsheaf")))
	s.Sees(s.Admin, "Add a verse on the logo", "[Apply as changes]")
	same(t, "changes before the click", len(s.Models.Made("", "changes")), 0)
	s.Click(s.Admin, "Apply as changes")
	s.Has(s.Called("Cora", "changes", 1).Text(), "Add a verse on the logo", "attachments/logo.txt")
}

func TestAPlanUnderAReportDoesNotStartItsProjectAfresh(t *testing.T) {
	s := chatting(t, func(c mt.Call) mt.Reply {
		if c.Turn > 0 {
			return mt.Say("Told: " + c.News())
		}
		_, rest, _ := strings.Cut(c.Text(), "in the project ")
		name, _, _ := strings.Cut(rest, ":")
		return mt.Use(mt.Plan(name, mt.NewStep("Cora", "Add a second poem", "second.md")))
	})
	board := s.Assign(s.Admin, s.General, toCora)
	reported(s)
	s.Admin.Reply(board, "Now a second one")
	s.Sees(s.Admin, "Told:", "A plan starts an empty project")
}

func TestAPlanTakesTheScratchFilesThatItNames(t *testing.T) {
	s := chatting(t, func(c mt.Call) mt.Reply {
		if c.Turn == 0 {
			return mt.Use(mt.Write("rhymes.txt", "rye, pie\n"), mt.Write("spare.txt", "unused\n"))
		}
		return mt.Use(mt.Plan("poem", mt.NewStep("Cora", "Write the poem from rhymes.txt", "poem.md")))
	})
	s.Admin.Say(s.General, "@Deskforce find rhymes, and have a poem written")
	s.Click(s.Admin, "Approve")
	reported(s)
	same(t, "the named file", s.File("poem", "rhymes.txt"), "rye, pie\n")
	same(t, "whether the other is there", strings.Contains(s.Called("Cora", "work", 1).Text(), "spare.txt"), false)
}

func TestAScheduledReportCanBeAskedAbout(t *testing.T) {
	s := story(t, bottest.Turns{"Maya": replies(finishing(mt.Write("today.md", "Rye is up\n"))), "chat": replies(mt.Say("By a tenth."))})
	daily(s)()
	root := s.Sees(s.Admin, "Rye is up")
	s.Settle()
	s.Admin.Reply(root, "By how much?")
	same(t, "the thread", s.Sees(s.Admin, "By a tenth.").ThreadTS, root.Root())
	s.Has(s.Called("Maya", "chat", 1).Text(), "Rye is up")
	s.Settle()
	same(t, "boards", len(bottest.Boards(s.General)), 0)
}

func TestAnAnswerWaitsOutAPauseAndSurvivesACrashAndAFailure(t *testing.T) {
	gate := make(chan struct{})
	s := chatting(t, mt.Sequence(mt.Say("Lost.").After(gate), mt.EmptyAccount(), mt.Say("Five days.")))
	answerTo(s, s.Admin, "pause")
	s.Admin.Say(s.Admin.DM(), "How long does rye keep?")
	s.Sees(s.Admin, "The office is paused")
	s.Settle()
	same(t, "calls while paused", len(s.Models.Calls()), 0)
	answerTo(s, s.Admin, "resume")
	s.Called("Maya", "chat", 1)
	s.Crash()
	close(gate)
	s.Resume()
	s.Click(s.Admin, "Retry", "could not finish")
	s.Sees(s.Admin, "Five days.")
	s.Settle()
	same(t, "answers", len(slices.Concat(s.Said("Five days."), s.Said("Lost."))), 1)
}

func TestAnAnswerKeepsToTheDefaultBudget(t *testing.T) {
	s := chatting(t, numbered)
	s.Alter(func(c *work.Company) { c.Settings.Budget = work.Cent })
	s.Admin.Say(s.Admin.DM(), "How long does rye keep?")
	s.Click(s.Admin, "Wrap up", "out of budget")
	s.Settle()
	same(t, "calls", len(s.Models.Calls()), 0)
	same(t, "boards and reports", len(bottest.Boards(s.Admin.DM()))+len(s.Said("[Request changes]")), 0)
}

func TestACommandThatCannotWorkIsRefusedToTheModel(t *testing.T) {
	s := chatting(t, obeying)
	s.Alter(func(c *work.Company) { c.Handbook = "Be brief" })
	for _, c := range [][2]string{
		{"run Payroll", "no template"},
		{"assign --to Zed Write a poem", "Nobody called"},
		{"assign --project nowhere Write a poem", "no project"},
		{"schedule every day at 9am --to Zed Write a poem", "Nobody called"},
		{"hire Cora --role Designer", "already works here"},
		{"hire Noor --role Astronaut", "no role"},
		{"handbook add Be brief", "already says"},
		{"digest off", "No digest"},
		{"deny @Ana", "is an admin"},
		{"connections allow tracker everyone", "no connection"},
		{"connections never tracker/pay", "no connection"},
	} {
		news := chat(s, "do: "+c[0]).News()
		if !strings.Contains(news, c[1]) || !strings.Contains(news, "Nothing was done") {
			t.Errorf("%s: the model was told %q", c[0], news)
		}
	}
	same(t, "offers", len(s.Said("[Confirm]")), 0)

	for _, line := range []string{"hire Noor --role Designer", "pause", "assign Write a poem", "schedule every day at 9am Write a poem", "digest"} {
		s.Has(chat(s, "do: "+line).News(), "not done yet")
	}
	_, hired := s.DB.Company().Named("Noor")
	templates, err := s.DB.TemplatesNamed("Write a poem")
	s.OK(err)
	same(t, "a change before Confirm", hired || s.DB.Company().Settings.Paused || len(templates) > 0 || len(s.Models.Made("", "plan")) > 0, false)
}

func TestACommandMayNameSomeoneWhomTheOneBeforeItHires(t *testing.T) {
	s := chatting(t, func(mt.Call) mt.Reply {
		return mt.Reply{Text: "Noor it is.", Calls: []model.ToolCall{
			mt.Tool("command", "text", "hire Noor --role Designer"), mt.Tool("command", "text", "assign --to noor Draw a logo"),
		}}
	})
	chat(s, "Hire a designer for our logo")
	s.Sees(s.Admin, "Noor it is.", "Draw a logo", "[Confirm]")
	same(t, "calls", len(s.Models.Calls()), 1)
}

func TestAConversationAboutARequestThatWasWrappedUpAtOnceHasItsFiles(t *testing.T) {
	s := story(t, poem())
	s.Assign(s.Admin, s.General, toCora)
	s.Settle()
	s.Models.SetScript(bottest.Turns{
		"plan": asking("Which verse?"),
		"chat": replies(mt.Use(mt.Tool("read_file", "path", "poem.md"), mt.Tool("read_file", "path", "attachments/logo.txt")), mt.Say("One verse.")),
	}.Script)
	s.Admin.Say(s.General, "@Deskforce assign --project poem Add the logo", slacksim.WithFile("logo.txt", []byte("a wheatsheaf")))
	board := s.Board(s.General, 2)
	s.Click(s.Admin, "Wrap up", "Add the logo")
	s.Settle()

	s.Admin.Reply(board, "What is there so far?")
	s.Has(s.Called("", "chat", 2).News(), "Crust and crumb", "a wheatsheaf")
	s.Sees(s.Admin, "One verse.")
}
