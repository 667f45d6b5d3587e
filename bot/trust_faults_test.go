package bot_test

import (
	"encoding/json"
	"errors"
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

	"github.com/slack-go/slack"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	"deskforce/bot/typed"
	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/model"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/project"
	"deskforce/office/work"
)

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
		if len(boards) != 1 || slacksim.Render(boards[0].Blocks) != slacksim.Render(truth) {
			t.Errorf("request %d has the boards\n%s\nwant one:\n%s", r.ID, slacksim.Transcript(boards), slacksim.Render(truth))
		}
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
		if thread := board.Thread(); len(thread) != 5 || len(thread[4].Files) != 1 {
			t.Errorf("want a board, a question, its answer, a report and its file:\n%s", slacksim.Transcript(thread))
		}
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
	if posts != n || limited == 0 || editsBehind == 0 {
		t.Errorf("%d plans and questions went out, with %d edits after the last and %d calls limited; want %d, some and some", posts, editsBehind, limited, n)
	}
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

func TestAClientPastTheHourlyLimitIsRefusedUntilTheHourIsOver(t *testing.T) {
	t.Parallel()
	s := bottest.Start(t, nil)
	s.Alter(func(c *work.Company) { c.Settings.Everyone, c.Settings.Paused = true, true })
	for range work.RequestsPerHour {
		_, err := s.Office.Assign(office.Actor{Person: work.Person{ID: s.Member.ID}}, office.Order{Message: office.Message{Text: "More"}, Room: work.Room{ID: s.Private.ID}})
		s.OK(err)
	}
	s.Command(s.Member, s.General, "assign One too many")
	s.Sees(s.Member, "100 requests in the last hour, which is the limit")
	s.Assign(s.Member2, s.General, "Somebody else's")
	s.Pass(time.Hour)
	s.Assign(s.Member, s.General, "An hour later")
	s.Lacks(slacksim.Transcript(s.General.Messages()), "One too many")
}

func TestFilesAndRepliesPastTheLimitsAreNamed(t *testing.T) {
	t.Parallel()
	s := bottest.Start(t, askThenWrite)
	var files []slacksim.Extra
	for i := range work.MaxAttachments + 1 {
		files = append(files, slacksim.WithFile(fmt.Sprintf("%d.txt", i), []byte("x")))
	}
	s.Admin.Say(s.General, "@Deskforce assign --to Cora --no-plan Read these", files...)
	s.Sees(s.Admin, "did not get 50.txt", "50 files")
	question := s.Sees(s.Admin, "Reply in this thread")
	s.Admin.Reply(question, strings.Repeat("é", work.MaxRequestLength+1))
	s.Sees(s.Admin, "40001 characters, and the limit is 40000")
	s.Admin.Reply(question, "Warm", slacksim.WithFile("more.txt", []byte("x")))
	s.Sees(s.Admin, "did not get more.txt", "50 attachments at most")
}

func TestARepositoryThatWasClonedJustBeforeACrashCanStillBeAdded(t *testing.T) {
	t.Parallel()
	s := bottest.Start(t, nil)
	elsewhere := project.NewStore(t.TempDir(), os.Getenv)
	s.OK(errors.Join(elsewhere.Create("shop"), elsewhere.Create("other")))
	s.OK(project.NewStore(filepath.Join(s.Dir, "projects"), os.Getenv).Clone(s.Ctx, "shop", elsewhere.Dir("shop")))
	s.Command(s.Admin, s.General, "projects add shop "+elsewhere.Dir("other"))
	s.Sees(s.Admin, "The name shop is taken")
	s.Command(s.Admin, s.General, "projects add shop "+elsewhere.Dir("shop"))
	s.Sees(s.Admin, "Added *shop*")
}

// These are faults that other agent tools have shipped, seen from the client's side.
func TestFaults2And13To15ReachNoFile(t *testing.T) {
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
	if got, cut := s.File("edits", "a.txt"), s.File("edits", "cut.txt"); got != "first\r\n}\r\n2\r\n}\r\n" || cut != "" {
		t.Errorf("a.txt is %q and cut.txt %q", got, cut)
	}
}

// FuzzSlackMessage reads any message that the Slack client can decode.
func FuzzSlackMessage(f *testing.F) {
	f.Add(`{"text":"a &lt;b&gt; <@U1> <#C1|c> <https://a.example|d>"}`)
	f.Add(`{"attachments":[{"title":"t","text":"<!here>","fields":[{"title":"a","value":"b"}]}],"blocks":[{"type":"section","text":{"type":"mrkdwn","text":"a"}}]}`)
	f.Add(`{"blocks":[{"type":"rich_text","elements":[{"type":"rich_text_list","style":"ordered","indent":1,"offset":2,"elements":[
		{"type":"rich_text_section","elements":[{"type":"text","text":"a","style":{"code":true}},{"type":"link","url":"u"},{"type":"user","user_id":"U1"}]}]},
		{"type":"rich_text_quote","elements":[{"type":"channel","channel_id":"C1"}]},{"type":"rich_text_preformatted","elements":[{"type":"emoji","name":"x"}]}]}]}`)
	f.Add(`{"blocks":[{"type":"rich_text","elements":[{"type":"rich_text_list","indent":-1,"elements":[{"type":"rich_text_section","elements":[]}]}]}]}`)
	f.Add(`{"blocks":[{"type":"rich_text","elements":[{"type":"rich_text_list","indent":9999999,"elements":[{"type":"rich_text_section","elements":[{"type":"text","text":"a"}]}]}]}]}`)
	f.Add(`{"blocks":[{"type":"section"},{"type":"header"},{"type":"context","elements":[]},{"type":"table","rows":[[null]]}]}`)
	f.Fuzz(func(t *testing.T, wire string) {
		var m slack.Msg
		if json.Unmarshal([]byte(wire), &m) != nil {
			return
		}
		if words := typed.Message(m, nil).Words; len(words) > 10*len(wire) {
			t.Errorf("%d bytes became %d", len(wire), len(words))
		}
	})
}
