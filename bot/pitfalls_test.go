package bot_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"deskforce"
	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	"deskforce/office/model"
	mt "deskforce/office/model/modeltest"
)

// Each test in this file shows that we lack a fault that another Slack bot has shipped.

func TestAReplyThatComesOnlyAsARetryActsOnce(t *testing.T) {
	s := story(t, nil)
	board := asked(s, s.General)
	s.Stop()
	answer := s.Admin.Reply(board, "Warm")
	s.Intercept("conversations.replies", func(slacksim.Call) slacksim.Outcome { return slacksim.ErrorCode("access_denied") })
	s.Resume()
	s.RetryEvents()
	reported(s)
	s.Pass(time.Hour)
	s.Restart()
	s.Redeliver(answer)
	s.Settle()
	same(t, "times the answer was given", strings.Count(s.Called("Cora", "work", 2).Text(), "Warm"), 1)
	same(t, "offers that a second copy would cause", len(s.Said("as changes?")), 0)
}

func TestAMentionThatComesAsSeveralEventsActsOnce(t *testing.T) {
	s := story(t, nil, func(o *bottest.Options) {
		o.Slack.Events, o.Slack.Scopes = append(deskforce.BotEvents(), "app_mention"), append(deskforce.BotScopes(), "app_mentions:read")
	})
	s.Admin.Say(s.General, "@Deskforce assign --plan "+bakery, slacksim.Deliveries(3))
	s.Sees(s.Admin, "Estimate")
	s.Settle()
	same(t, "boards", len(bottest.Boards(s.General)), 1)
	same(t, "calls", len(s.Models.Calls()), 1)
}

func TestAnAnswerCountsWhenItIsBroadcastOrHasAFile(t *testing.T) {
	for name, extra := range map[string]slacksim.Extra{"broadcast": slacksim.Broadcast(), "file": slacksim.WithFile("tone.txt", []byte("warm"))} {
		for how, deliveries := range map[string]int{"live": 1, "read back": 0} {
			t.Run(name+" "+how, func(t *testing.T) {
				s := story(t, nil)
				s.Admin.Reply(asked(s, s.General), "Warm", extra, slacksim.Deliveries(deliveries))
				if deliveries == 0 {
					s.Disconnect("refresh_requested")
				}
				s.Has(s.Called("Cora", "work", 2).News(), "Warm")
			})
		}
	}
}

func TestALinkPreviewIsNoNewMessage(t *testing.T) {
	s := story(t, nil)
	const text = "Like https://example.com/tone"
	answer := s.Admin.Reply(asked(s, s.General), text)
	s.Admin.Edit(answer, text)
	reported(s)
	s.Admin.Edit(answer, text)
	s.Settle()
	same(t, "calls", len(s.Models.Calls()), 2)
	same(t, "times the answer was given", strings.Count(s.Called("Cora", "work", 2).Text(), text), 1)
	same(t, "offers", len(s.Said("as changes?")), 0)
}

func TestAnotherAppsMessagesAreIgnored(t *testing.T) {
	s := story(t, nil)
	board := asked(s, s.General)
	other := s.AddPerson("Pagerbot", slacksim.Bot, "")
	s.General.Invite(other)
	before := len(s.Calls("chat.postMessage", "chat.postEphemeral", "users.info", "reactions.add"))
	alert := other.Say(s.General, "@Deskforce disk at 90%")
	other.Reply(board, "Cora: cold")
	for i := range 20 {
		other.Edit(alert, "@Deskforce disk at 9"+strings.Repeat("9", i))
	}
	s.Settle()
	same(t, "calls to Slack", len(s.Calls("chat.postMessage", "chat.postEphemeral", "users.info", "reactions.add")), before)
	same(t, "model calls", len(s.Models.Calls()), 1)
}

func TestOnlyTheClientOrAnAdminCanDecide(t *testing.T) {
	s := story(t, nil)
	allowEveryone(s)
	s.Shared.Invite(s.Guest)
	s.Shared.Invite(s.Member2)
	board := s.Assign(s.Member, s.Shared, bakery)
	controls := slices.Concat(s.Sees(s.Member, "Estimate").Controls(), s.Shows(board, "Waiting on you").Controls())
	for p, refusal := range map[*slacksim.Person]string{
		s.Member2: "Ask @Ben, or an admin: @Ana.", s.Guest: "not one of this office's clients", s.Outsider: "only for people of the organisation",
	} {
		for _, control := range controls {
			s.OK(p.Press(s.Ctx, control))
		}
		s.Settle()
		same(t, "refusals to "+p.Name, len(p.Told()), len(controls))
		same(t, "forms opened for "+p.Name, len(p.Modals()), 0)
		s.Sees(p, refusal)
	}
	same(t, "calls", len(s.Models.Calls()), 1)
	s.Click(s.Admin, "Approve", "Estimate")
	reported(s)
}

func TestButtonsWorkAfterARestart(t *testing.T) {
	s := story(t, nil)
	s.Assign(s.Admin, s.General, bakery)
	approve, _ := s.Sees(s.Admin, "Estimate").Find("Approve")
	s.Restart()
	s.OK(s.Admin.Press(s.Ctx, approve))
	reported(s)
	s.Restart()
	s.OK(s.Admin.Press(s.Ctx, approve))
	s.Sees(s.Admin, "already approved")
	same(t, "calls", len(s.Models.Calls()), 9)
}

// The simulator records a fault for each live mention, and the harness fails on it.
func TestNobodysTextCanPingOnAnyPath(t *testing.T) {
	const loud = "<!channel> @here <@U0BEN> <!subteam^S1>"
	s := story(t, bottest.Turns{
		"plan":   replies(mt.Use(mt.Plan("bakery", mt.NewStep("Iris", loud, loud)))),
		"Iris":   replies(asking(loud)[0], mt.Use(mt.Delegate("Leo", loud), mt.Tool("save_note", "text", loud), mt.Write("a.md", loud), mt.Finish(loud))),
		"review": replies(mt.Use(mt.Finish(loud, mt.Item{Item: loud, OK: true}))),
	})
	board := s.Assign(s.Admin, s.General, loud)
	s.Click(s.Admin, "Approve", "Estimate")
	s.Sees(s.Admin, "Reply in this thread")
	s.Admin.Reply(board, loud)
	s.Click(s.Admin, "Decline", "hand-off")
	s.Has(reported(s).String(), "<!channel>")
	s.Command(s.Admin, s.General, loud)
	s.Sees(s.Admin, "no command")
	for _, m := range s.Said() {
		same(t, "a mention of Ben in "+m.Text, m.Mentions(s.Member), false)
	}
}

func TestLongTextThatIsNotASCIICanBeEdited(t *testing.T) {
	long := strings.Repeat("長い文👩‍🍳", 600)
	s := story(t, bottest.Turns{"plan": replies(mt.Use(mt.Plan("bakery", mt.NewStep("Cora", long)))), "Cora": asking(long)})
	board := s.Assign(s.Admin, s.General, long)
	s.Click(s.Admin, "Approve", "Estimate")
	s.Sees(s.Admin, "Approved by @Ana")
	s.Shows(board, "has a question")
	s.Settle()
	for _, call := range s.Calls("chat.update") {
		same(t, "an edit's error", call.Error, "")
	}
	same(t, "characters shown by request and question", strings.Count(slacksim.Transcript(board.Thread()[1:]), "長") >= 2*600, true)
}

func TestAMessageUnderAnEmployeesNameIsNeverEdited(t *testing.T) {
	s := story(t, bottest.Turns{"Iris": asking("Which colour?")})
	board := s.Assign(s.Admin, s.General, bakery)
	s.Click(s.Admin, "Approve", "Estimate")
	question := s.Sees(s.Admin, "Which colour?", "Reply in this thread")
	s.Admin.Reply(board, "Ochre")
	reported(s)
	s.Settle()
	same(t, "who asked", question.Now().Author(), "Iris")
	for _, m := range board.Thread() {
		same(t, "an edited message was posted under a name", m.Edits > 0 && m.AsPosted().Username != "", false)
	}
	s.Has(s.Sees(s.Admin, "Approved by").String(), "Maya has a plan")
}

func TestALostResponseDoublesNoPostOrFile(t *testing.T) {
	s := story(t, bottest.Turns{"Iris": asking(strings.Repeat("Which colour? ", 1000))})
	s.SetShareDelay(50 * time.Millisecond)
	s.Intercept("chat.postMessage", func(slacksim.Call) slacksim.Outcome { return slacksim.LoseResponse() })
	s.FailNext("files.completeUploadExternal", slacksim.HangUp(), slacksim.ServerError(500).AfterActing())
	board := s.Assign(s.Admin, s.General, bakery)
	s.Click(s.Admin, "Approve", "Estimate")
	s.Sees(s.Admin, "Reply in this thread")
	s.Admin.Reply(board, "Ochre")
	s.Sees(s.Admin, "bakery.zip")
	s.Settle()
	same(t, "messages in the channel", len(s.General.Messages()), 1)
	same(t, "messages: board, plan, a question in two, answer, report and files", len(board.Thread()), 7)
	same(t, "files staged", len(s.Calls("files.getUploadURLExternal")), 1)
}

func TestADeletedBoardIsReplacedAndRepliesGoUnderIt(t *testing.T) {
	for name, heard := range map[string]bool{"heard": true, "unheard": false} {
		t.Run(name, func(t *testing.T) {
			gate := make(chan struct{})
			s := story(t, bottest.Turns{"Cora": replies(finishing().After(gate))})
			board := s.Assign(s.Admin, s.General, toCora)
			s.Shows(board, "working")
			s.Called("Cora", "work", 1)
			if !heard {
				s.HoldEvents()
			}
			s.Admin.Delete(board)
			if heard {
				s.Board(s.General, 1)
			}
			close(gate)
			again := s.Board(s.General, 1)
			s.Until("the report under the new board", func() bool { return len(again.Thread()) == 2 })
			s.ReleaseEvents(slacksim.OldestFirst)
			s.Settle()
			same(t, "messages in the channel", len(s.General.Messages()), 1)
			s.Has(slacksim.Transcript(again.Thread()), "Finished", "[Request changes]")
		})
	}
}

func TestARequestKeepsItsAmpersandsAndBrackets(t *testing.T) {
	s := story(t, nil)
	const text = "R&D <fast> & cheap, &amp; a > b"
	s.Has(s.Assign(s.Admin, s.General, text).String(), text)
	s.Has(s.Called("Maya", "plan", 1).Text(), text)
	s.Admin.Say(s.Admin.DM(), text)
	s.Has(s.Called("Maya", "chat", 1).Text(), text)
}

func TestASignInPageIsNotTakenForAnAttachment(t *testing.T) {
	s := story(t, nil)
	s.SetSignInForDownloads(true)
	s.Admin.Say(s.Admin.DM(), "Use this logo", slacksim.WithFile("logo.png", []byte("\x89PNG")))
	s.Sees(s.Admin, "The team did not get logo.png", "files:read", "reinstall")
	call := s.Called("Maya", "chat", 1)
	s.Lacks(call.Text(), "Sign in", "attachments/logo.png")
	same(t, "images", call.Images(), 0)
}

func TestAReplyDuringARestartReachesTheResumedWork(t *testing.T) {
	s := story(t, bottest.Turns{"Cora": replies(finishing().After(make(chan struct{})))})
	board := s.Assign(s.Admin, s.General, toCora)
	s.Called("Cora", "work", 1)
	s.Stop()
	gate := make(chan struct{})
	s.Models.SetScript(func(mt.Call) mt.Reply { return finishing().After(gate) })
	followUp := s.Admin.Reply(board, "Make it rhyme")
	s.Resume()
	s.Taken(followUp)
	s.Shows(board, "working")
	close(gate)
	reported(s)
	calls := s.Models.Calls()
	s.Has(calls[len(calls)-1].Text(), "Make it rhyme")
	same(t, "private messages", len(s.Admin.Told()), 0)
}

func TestACutStreamAndAnAmbiguousEditReachNoFile(t *testing.T) {
	t.Parallel()
	edit := func(old, replacement string) model.ToolCall {
		return mt.Tool("edit_file", "path", "a.txt", "old", old, "new", replacement)
	}
	s := bottest.Start(t, mt.Sequence(
		mt.Use(mt.Write("cut.txt", "half"), mt.Finish("A stream that is cut is no reply.")).With(mt.Cut),
		mt.Use(mt.Tool("name_project", "name", "edits"), mt.Write("a.txt", "one\r\n}\r\ntwo\r\n}\r\n"), edit("}", "]")),
		mt.Use(edit("one\n}", "1\n}"), edit("two", "2"), edit("1", "first"), mt.Finish("Done.")),
	))
	s.Assign(s.Admin, s.General, "--to Sam --no-plan Edit")
	s.Sees(s.Admin, "[Request changes]")
	s.Has(s.Called("Sam", "work", 3).News(), "in 2 places")
	same(t, "a.txt", s.File("edits", "a.txt"), "first\r\n}\r\n2\r\n}\r\n")
	same(t, "cut.txt", s.File("edits", "cut.txt"), "")
}
