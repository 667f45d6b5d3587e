package bot_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"deskforce"
	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	"deskforce/bot/view"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
	"deskforce/storage"
)

func TestAnHourOfflineLosesNothingInEitherDirection(t *testing.T) {
	gate := make(chan struct{})
	s := story(t, nil)
	board := asked(s, s.General)
	s.Models.SetScript(bottest.Turns{"Iris": replies(finishing().After(gate))}.Script)
	other := s.Assign(s.Admin, s.Private, "--to Iris --no-plan Pick colours")
	s.Called("Iris", "work", 1)
	dm := s.Admin.DM()

	s.SetOffline(true)
	close(gate)
	s.Admin.Reply(board, "Warm")
	s.Admin.Say(dm, "assign --plan A request by DM")
	s.Pass(time.Hour)
	s.LoseEvents()
	s.SetOffline(false)
	s.Has(s.Called("Cora", "work", 2).News(), "Warm")
	s.Shows(other, "Finished")
	s.Has(s.Board(dm, 1).String(), "A request by DM")

	s.Restart()
	s.Taken(s.Admin.Reply(board, "A change"))
	s.Settle()
	same(t, "boards in the DM after reading it back again", len(bottest.Boards(dm)), 1)
	same(t, "reports", len(s.Said("[Request changes]")), 2)
}

func TestReadingBackFindsAReplyThatALaterOneOvertook(t *testing.T) {
	s := story(t, poem())
	board := s.Assign(s.Admin, s.General, toCora)
	reported(s)
	s.SetPageSize(1)
	lost := s.Admin.Reply(board, "The lost one", slacksim.Deliveries(0))
	s.Taken(s.Admin.Reply(board, "The later one"))
	s.DropSockets()
	s.Taken(lost)
	s.Settle()
	calls := s.Models.Made("Cora", "chat")
	s.Has(calls[len(calls)-1].Text(), "The lost one", "The later one")
}

func TestAMessageThatTheClientCannotDecodeIsTakenByItsWords(t *testing.T) {
	s := story(t, nil)
	board := asked(s, s.General)
	s.Admin.Reply(board, "Warm", slacksim.WithBlocks(`[{"type":"section","text":5}]`))
	s.Has(s.Called("Cora", "work", 2).News(), "Warm")
	s.Settle()

	later := s.Admin.Say(s.Admin.DM(), "Read back past that thread", slacksim.Deliveries(0))
	s.DropSockets()
	s.Taken(later)
}

func TestASilentSocketIsReplaced(t *testing.T) {
	s := story(t, nil, func(o *bottest.Options) { o.Silence, o.Slack.PingEvery = time.Second, 50*time.Millisecond })
	board := asked(s, s.General)
	s.SilenceSockets()
	s.Taken(s.Admin.Reply(board, "Warm"))
}

func TestOldInputsAreForgottenWithoutActingAgain(t *testing.T) {
	s := story(t, nil)
	board := asked(s, s.General)
	s.Taken(s.Admin.Reply(board, "Warm"))
	reported(s)
	s.Taken(s.Admin.Say(s.Admin.DM(), "Another request"))
	s.Settle()
	s.Pass(10 * 24 * time.Hour)
	pruned := make(chan struct{}, 1)
	defer s.DB.Watch(func(storage.Changes) {
		if horizon, _ := s.DB.Horizon(); horizon.After(time.Now().Add(time.Hour)) && len(pruned) == 0 {
			pruned <- struct{}{}
		}
	})()
	s.DropSockets()
	bottest.Receive(s, "the horizon to move", pruned)
	same(t, "keys kept", query[int](s, "SELECT count(*) FROM inbox"), 0)

	fresh := s.Admin.Say(s.Admin.DM(), "A third request", slacksim.Deliveries(0))
	s.DropSockets()
	s.Taken(fresh)
	s.Settle()
	same(t, "answers in the DM", len(s.Models.Made("", "chat")), 2)
}

func database(s *bottest.Story) *sql.DB {
	db, err := sql.Open("sqlite3", "file:"+filepath.Join(s.Dir, storage.FileName)+"?_busy_timeout=10000")
	s.OK(err)
	return db
}

func query[T any](s *bottest.Story, text string) (value T) {
	db := database(s)
	defer db.Close()
	s.OK(db.QueryRow(text).Scan(&value))
	return value
}

func execute(s *bottest.Story, text string) {
	db := database(s)
	defer db.Close()
	_, err := db.Exec(text)
	s.OK(err)
}

func TestAnAcknowledgedInputActsAfterACrashAndHoldsNoToken(t *testing.T) {
	s := story(t, nil)
	mend := s.Intercept("users.info", func(slacksim.Call) slacksim.Outcome { return slacksim.ServerError(503) })
	s.Command(s.Admin, s.General, "assign By command")
	s.Command(s.Admin, s.General, "assing a slip")
	s.Admin.Say(s.General, "@Deskforce By mention")
	s.OK(s.WaitAcked(s.Ctx))
	s.Crash()
	stored, err := os.ReadFile(filepath.Join(s.Dir, storage.FileName))
	s.OK(err)
	s.Has(string(stored), "By command", "By mention")
	s.Lacks(string(stored), slacksim.BotToken, slacksim.AppToken, "/respond/", "trigger.")
	mend()
	s.Resume()
	s.Sees(s.Admin, "did you mean")
	s.Settle()
	same(t, "boards", len(bottest.Boards(s.General)), 1)
	s.Has(s.Called("Maya", "chat", 1).News(), "By mention")
}

func TestAnInputThatCannotBeStoredIsSaidSo(t *testing.T) {
	s := story(t, nil)
	board := asked(s, s.General)
	execute(s, "CREATE TRIGGER broken BEFORE INSERT ON inbox BEGIN SELECT raise(ABORT, 'no room'); END")
	s.Command(s.Admin, s.General, "assign More")
	s.Sees(s.Admin, "cannot write to its database, so that was not taken")
	answer := s.Admin.Reply(board, "Warm")
	s.Sees(s.Admin, "Your message is taken once it has a reaction")
	execute(s, "DROP TRIGGER broken")
	s.Taken(answer)
}

func TestACrashAsSlackTakesEachPostDoublesNone(t *testing.T) {
	s := story(t, nil)
	taken := make(chan struct{}, 10)
	var down atomic.Bool
	s.Intercept("", func(c slacksim.Call) (outcome slacksim.Outcome) {
		switch {
		case c.Method == "chat.postMessage" || c.Method == "files.completeUploadExternal":
			down.Store(true)
			taken <- struct{}{}
			return slacksim.LoseResponse()
		case down.Load() && (strings.HasPrefix(c.Method, "conversations.") || c.Method == "files.info"):
			return slacksim.ServerError(503)
		}
		return outcome
	})
	s.Command(s.Admin, s.General, "assign "+bakery)
	for _, shown := range []string{"Spent", "Estimate", "[Request changes]", "bakery.zip"} {
		bottest.Receive(s, "the post of "+shown, taken)
		s.Sees(s.Admin, shown)
		s.Crash()
		down.Store(false)
		s.Resume()
		if shown == "Estimate" {
			s.Click(s.Admin, "Approve", "Estimate")
		}
	}
	s.Settle()
	same(t, "boards", len(s.General.Messages()), 1)
	same(t, "messages in the thread", len(s.General.Messages()[0].Thread()), 4)
	s.Has(slacksim.Transcript(s.General.Messages()[0].Thread()), "Delivered", "Approved by")
}

func TestAReplyUnderABoardThatIsInDoubtWaitsForIt(t *testing.T) {
	s := story(t, nil)
	s.FailNext("chat.postMessage", slacksim.LoseResponse())
	mend := s.Intercept("conversations.history", func(slacksim.Call) slacksim.Outcome { return slacksim.ServerError(503) })
	reply := s.Admin.Reply(s.Assign(s.Admin, s.General, bakery), "We also sell cakes")
	s.OK(s.WaitAcked(s.Ctx))
	mend()
	s.Taken(reply)
}

func TestAReplyInTheThreadOfADeletedBoardStillCounts(t *testing.T) {
	s := story(t, nil)
	board := asked(s, s.General)
	s.HoldEvents()
	s.Admin.Reply(board, "Warm")
	s.Admin.Delete(board)
	s.ReleaseEvents(slacksim.NewestFirst)
	s.Has(s.Called("Cora", "work", 2).News(), "Warm")
	s.Shows(s.Board(s.General, 1), "Finished")
}

func TestAChannelThatIsGoneGivesWayToTheClientsDM(t *testing.T) {
	for name, lose := range map[string]func(*bottest.Story){
		"archived": func(s *bottest.Story) { s.General.Archive() },
		"removed":  func(s *bottest.Story) { s.General.Remove(s.App) },
	} {
		t.Run(name, func(t *testing.T) {
			gate := make(chan struct{})
			s := story(t, bottest.Turns{"Cora": replies(asking("Which tone?")[0].After(gate))})
			s.Assign(s.Admin, s.General, toCora)
			lose(s)
			close(gate)
			question := s.Sees(s.Admin, "Which tone?", "Reply in this thread")
			same(t, "the question's thread", question.ThreadTS, s.Board(s.Admin.DM(), 1).TS)
			s.Admin.Reply(question, "Warm")
			same(t, "the report's channel", reported(s).Channel, s.Admin.DM())
		})
	}
}

func TestMailThatCanReachNobodyIsDropped(t *testing.T) {
	gate := make(chan struct{})
	s := story(t, bottest.Turns{"Cora": replies(finishing().After(gate))})
	s.Assign(s.Admin, s.General, toCora)
	s.General.Archive()
	s.Admin.DM().Archive()
	close(gate)
	s.Settle()
	same(t, "reports", len(s.Said("[Request changes]")), 0)
}

func TestFilesThatCannotBeUploadedAreSaidSo(t *testing.T) {
	for code, why := range map[string]string{"file_uploads_disabled": "turned off", "file_upload_size_restricted": "too large"} {
		t.Run(code, func(t *testing.T) {
			s := story(t, poem())
			s.FailNext("files.getUploadURLExternal", slacksim.ErrorCode(code))
			s.Assign(s.Admin, s.General, toCora)
			s.Sees(s.Admin, "could not be attached", why, "projects/poem")
			same(t, "reports", len(s.Said("[Request changes]")), 1)
		})
	}
}

func TestAMessageThatSlackRefusesNeverBlocksItsThread(t *testing.T) {
	s := story(t, bottest.Turns{"Iris": asking("Which colour?")})
	s.Intercept("chat.postMessage", func(c slacksim.Call) (outcome slacksim.Outcome) {
		if strings.Contains(c.Args.Get("blocks"), "Estimate") || c.Args.Get("username") != "" {
			return slacksim.ErrorCode("invalid_blocks")
		}
		return outcome
	})
	s.Assign(s.Admin, s.General, bakery)
	plan := s.Sees(s.Admin, "Lead the building", "Estimate", "would not show this message's buttons")
	same(t, "blocks", len(plan.Blocks), 0)
	s.Click(s.Admin, "Approve", "Spent", "has a plan")
	s.Click(s.Admin, "Answer", "Spent", "asks")
	s.Submit(s.Admin, slacksim.Fill("Your answer", "Ochre"))
	reported(s)
}

func TestASlowFormIsClosedInTimeAndStillActs(t *testing.T) {
	s := story(t, nil)
	s.Command(s.Admin, s.General, "assign")
	release := s.Hold("conversations.info")
	s.Submit(s.Admin, slacksim.Fill("What would you like done?", bakery))
	s.Crash()
	release()
	s.Resume()
	s.Has(s.Board(s.General, 1).String(), bakery)
}

func TestQuestionsAndReportsDoNotWaitForEdits(t *testing.T) {
	s := story(t, bottest.Turns{"Iris": asking("Which colour?")})
	s.FailNext("chat.update", slacksim.RateLimited(time.Hour), slacksim.RateLimited(time.Hour))
	board := s.Assign(s.Admin, s.General, bakery)
	s.Until("a 429", func() bool { return len(s.Calls("chat.update")) > 0 })
	s.Click(s.Admin, "Approve", "Estimate")
	s.Sees(s.Admin, "Which colour?", "Reply in this thread")
	s.Admin.Reply(board, "Ochre")
	reported(s)
	same(t, "edits made before Retry-After", board.Now().Edits, 0)
}

func TestUnderSlacksRateLimitsFiftyRequestsAllEndTrue(t *testing.T) {
	const n = 50
	s := story(t, bottest.Turns{"Cora": asking("Which tone?")}, func(o *bottest.Options) { o.Slack.Speed = 120 })
	s.SetRateLimits(true)
	s.FailNext("chat.postMessage", slacksim.RateLimited(time.Second)) // even a slow machine meets one
	channels := []*slacksim.Channel{s.General, s.Private, s.Shared}
	for i := len(channels); i < 10; i++ {
		channels = append(channels, s.AddChannel(fmt.Sprint("team", i), slacksim.Public, s.Admin, s.App))
	}
	for i := range n {
		s.Command(s.Admin, channels[i%len(channels)], "assign "+toCora)
	}
	s.Settle()
	same(t, "questions", len(s.Said("Reply in this thread")), n)
	same(t, "true boards", len(s.Said("has a question", "Spent")), n)
	limited := slices.DeleteFunc(s.Calls(), func(c slacksim.Call) bool { return c.Error != "ratelimited" })
	same(t, "any call met a 429", len(limited) > 0, true)
	if len(limited) > 4*n {
		t.Errorf("%d calls met a 429, which is a storm", len(limited))
	}
}

func TestTheManifestHasJustWhatTheCodeUses(t *testing.T) {
	s := story(t, nil)
	s.Admin.OpenHome()
	s.Admin.Say(s.Admin.DM(), "By DM", slacksim.WithFile("a.txt", []byte("a")))
	s.Settle()
	for _, c := range []*slacksim.Channel{s.Random, s.Private} {
		s.Taken(s.Admin.Reply(asked(s, c), "Warm"))
		s.Settle()
	}
	s.Models.SetScript(poem().Script)
	s.Assign(s.Admin, s.General, toCora)
	s.Settle()
	for what, lists := range map[string][2][]string{"scopes": {deskforce.BotScopes(), s.UsedScopes()}, "events": {deskforce.BotEvents(), s.UsedEvents()}} {
		if diff := cmp.Diff(slices.Sorted(slices.Values(lists[0])), lists[1]); diff != "" {
			t.Errorf("%s (-manifest +used):\n%s", what, diff)
		}
	}
}

func TestANoticeToAChannelThatIsGoneHoldsUpNoOther(t *testing.T) {
	s := story(t, nil)
	s.Private.Archive()
	s.OK(s.DB.Write(func(tx *storage.Tx) error {
		for _, n := range []work.Notice{{Room: s.Private.ID}, {Room: s.General.ID}, {Person: s.Member.ID}} {
			n.Text = &work.TextNotice{Text: "The oven is on."}
			if err := tx.Notify(n); err != nil {
				return err
			}
		}
		return nil
	}))
	s.Settle()
	same(t, "in the channel", len(s.General.Messages()), 1)
	same(t, "in the DM", len(s.Member.DM().Messages()), 1)
}

// askThenWrite has Cora ask one question, and then deliver a file.
func askThenWrite(c mt.Call) mt.Reply {
	switch {
	case c.Round == "plan":
		return mt.Standard(c)
	case c.Turn == 0:
		return mt.Use(mt.Tool("ask_client", "question", "Which tone?"))
	}
	return mt.Use(mt.Write("poem.md", "Crust and crumb\n"), mt.Finish("Done."))
}

// wantTrueBoards compares the boards of the first n requests with the database.
func wantTrueBoards(t *testing.T, s *bottest.Story, n int) {
	t.Helper()
	for id := range work.RequestID(n) {
		r, err := s.DB.Request(id + 1)
		s.OK(err)
		wire, err := json.Marshal(view.Board(r, s.DB.Company()).Blocks)
		s.OK(err)
		truth, err := slacksim.ParseBlocks(wire, slacksim.InMessage)
		s.OK(err)
		boards := s.Said(fmt.Sprintf("Request %d for", r.ID), "Spent ")
		if len(boards) != 1 {
			t.Fatalf("request %d has the boards\n%s", r.ID, slacksim.Transcript(boards))
		}
		same(t, "the board", slacksim.Render(boards[0].Blocks), slacksim.Render(truth))
	}
}

func TestEveryKindOfSlackTroubleAtOnceLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	const n = 8
	s := bottest.Start(t, askThenWrite)
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(8, 0))
	troubles := []slacksim.Outcome{
		slacksim.HangUp(), slacksim.LoseResponse(), slacksim.LoseResponse(), slacksim.ServerError(503),
		slacksim.ServerError(500).AfterActing(), slacksim.ErrorCode("internal_error").AfterActing(),
	}
	s.FailNext("chat.postMessage", slacksim.RateLimited(time.Second))
	s.FailNext("files.completeUploadExternal", slacksim.RateLimited(time.Second))
	s.Intercept("", func(c slacksim.Call) (outcome slacksim.Outcome) {
		mu.Lock()
		defer mu.Unlock()
		if i := random.IntN(4 * len(troubles)); i < len(troubles) && c.Method != "apps.connections.open" {
			return troubles[i]
		}
		return outcome
	})
	s.HoldEvents()
	for i := range n {
		s.Admin.Say(s.General, fmt.Sprint("@Deskforce assign --to Cora --no-plan Poem ", i), slacksim.Deliveries(2))
	}
	s.ReleaseEvents(slacksim.NewestFirst)
	s.Until("the questions", func() bool { return len(s.Said("Reply in this thread")) >= n })
	var answers []slacksim.Message
	for i, board := range bottest.Boards(s.General) {
		answers = append(answers, s.Admin.Reply(board, "Warm", slacksim.Deliveries(i%3)))
		s.DropSockets()
		s.OK(s.WaitConnected(s.Ctx))
	}
	for _, answer := range answers {
		s.Taken(answer)
		s.Redeliver(answer)
	}
	s.LoseEvents()
	s.Settle()
	wantTrueBoards(t, s, n)
	for _, board := range bottest.Boards(s.General) {
		thread := board.Thread()
		if len(thread) != 5 {
			t.Fatalf("want a board, a question, its answer, a report and its file:\n%s", slacksim.Transcript(thread))
		}
		same(t, "files in the last message", len(thread[4].Files), 1)
	}
	if calls := len(s.Models.Calls()); calls != 2*n {
		t.Errorf("%d model calls, not %d", calls, 2*n)
	}
}

func TestUnderRateLimitsPlansAndQuestionsOvertakeFiftyBoards(t *testing.T) {
	t.Parallel()
	const n = 50
	gate := make(chan struct{})
	s := bottest.Start(t, func(c mt.Call) mt.Reply { return askThenWrite(c).After(gate) }, func(o *bottest.Options) { o.Slack.Speed = 10 })
	for i := range n {
		c := s.AddChannel(fmt.Sprint("team", i), slacksim.Public, s.Admin, s.App)
		s.Assign(s.Admin, c, []string{"Build a site", "--to Cora --no-plan Write a poem"}[i%2])
	}
	s.SetRateLimits(true)
	before := len(s.Calls())
	close(gate)
	s.Settle()
	wantTrueBoards(t, s, n)
	posts, editsBehind, limited := 0, 0, 0
	for _, call := range s.Calls()[before:] {
		switch {
		case call.Error != "":
			limited++
		case call.Method == "chat.postMessage":
			posts, editsBehind = posts+1, 0
		case call.Method == "chat.update":
			editsBehind++
		}
	}
	same(t, "plans and questions posted", posts, n)
	same(t, "any call was limited", limited > 0, true)
	same(t, "any edit came after the last of them", editsBehind > 0, true)
}

func TestWhileTheAppIsUninstalledItsMailWaits(t *testing.T) {
	t.Parallel()
	gate := make(chan struct{})
	s := bottest.Start(t, func(c mt.Call) mt.Reply { return askThenWrite(c).After(gate) })
	board := s.Assign(s.Admin, s.General, "--to Cora --no-plan Write a poem")
	reinstall := s.Intercept("", func(slacksim.Call) slacksim.Outcome { return slacksim.ErrorCode("account_inactive") })
	close(gate)
	s.Until("the question to be refused", func() bool {
		return slices.ContainsFunc(s.Calls("chat.postMessage"), func(c slacksim.Call) bool { return c.Error != "" })
	})
	s.Stop()
	reinstall()
	s.Resume()
	s.Settle()
	wantTrueBoards(t, s, 1)
	s.Has(slacksim.Transcript(board.Thread()[1:]), "Which tone?")
}

// holdNext holds the next call to a method up until the test ends, and returns a
// channel that is closed once it has come.
func holdNext(t *testing.T, s *bottest.Story, method string) <-chan struct{} {
	came := make(chan struct{})
	var held atomic.Bool
	s.Intercept(method, func(slacksim.Call) (outcome slacksim.Outcome) {
		if held.Swap(true) {
			return outcome
		}
		close(came)
		<-t.Context().Done()
		return slacksim.HangUp()
	})
	return came
}

func TestAStopWhileAFileIsFetchedLosesNeitherItNorTheReaction(t *testing.T) {
	t.Parallel()
	s := bottest.Start(t, askThenWrite)
	s.Assign(s.Admin, s.Shared, "--to Cora --no-plan Write a poem") // where a file comes as a stub, to be looked up
	question := s.Sees(s.Admin, "Reply in this thread")
	fetching, reacting := holdNext(t, s, "files.info"), holdNext(t, s, "reactions.add")
	answer := s.Admin.Reply(question, "Like this", slacksim.WithFile("tone.txt", []byte("warm")))
	bottest.Receive(s, "the file to be looked up", fetching)
	s.Stop()
	s.Resume()
	bottest.Receive(s, "the reaction to be tried", reacting)
	s.Restart()
	s.Taken(answer)
	s.Has(s.Sees(s.Admin, "[Request changes]").String(), "attachments/tone.txt")
}
