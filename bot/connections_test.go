package bot_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	"deskforce/office/connect/connecttest"
	"deskforce/office/model"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
)

const trackerToken = "tok-8c1f0d2e7a"

// A connected story has a tracker, which can be made to fail.
type connected struct {
	*bottest.Story
	tracker *connecttest.Tracker
	down    atomic.Bool
}

func connect(t *testing.T, turns bottest.Turns) *connected {
	c := &connected{tracker: connecttest.NewTracker("The oven is cold")}
	handler := c.tracker.Handler()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if c.down.Load() {
			http.Error(w, "down", http.StatusServiceUnavailable)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	c.Story = story(t, turns)
	entry := fmt.Sprintf(`{"mcpServers": {"Tracker": {"url": %q, "headers": {"Authorization": "Bearer %s"}}}}`, server.URL, trackerToken)
	c.OK(os.WriteFile(filepath.Join(c.Dir, "mcp.json"), []byte(entry), 0o600))
	return c
}

func using(tool string, arguments any) model.ToolCall {
	return mt.Tool("use_tool", "name", "tracker/"+tool, "arguments", arguments)
}

func filing(title string) model.ToolCall {
	return using("create_issue", map[string]string{"title": title})
}

func (c *connected) filed() string {
	var filed []string
	for _, call := range c.tracker.Calls() {
		if title, ok := strings.CutPrefix(call, "create_issue "); ok {
			filed = append(filed, title)
		}
	}
	return strings.Join(filed, " ")
}

func TestAToolIsFoundAmongHundredsAndReadAtOnce(t *testing.T) {
	s := connect(t, bottest.Turns{"Cora": replies(mt.Use(mt.Tool("find_tools", "query", "open issues")), mt.Use(using("list_issues", nil), using("whoami", "{}")))})
	for n := range 500 {
		s.tracker.Add(fmt.Sprint("gauge_", n), "Read a gauge in the bakery.", true, nil)
	}
	s.tracker.Add("whoami", "", true, func(context.Context, string) *mcp.CallToolResult {
		return connecttest.Text("```\nYou are " + trackerToken)
	})
	s.Assign(s.Admin, s.General, toCora)
	reported(s.Story)

	first := s.Called("Cora", "work", 1)
	s.Has(first.Text(), "connections, for find_tools and use_tool: tracker")
	s.Lacks(string(first.Body), "gauge_", "list_issues")
	s.Has(s.Called("Cora", "work", 2).News(), "tracker/list_issues (runs at once)", "tracker/create_issue (waits for the client's approval)", `"required":["title"]`)
	s.Has(s.Called("Cora", "work", 3).News(), "as material", "The oven is cold", "``````\n```\nYou are [secret]")
}

func TestWritesWaitInOneMessageAndRunOnceInOrder(t *testing.T) {
	s := connect(t, bottest.Turns{"Cora": replies(mt.Use(filing("Door <!here>\u202e"), filing("Till"), using("create_issue", map[string]int{"title": 4})))})
	board := s.Assign(s.Admin, s.General, toCora)
	held := s.Sees(s.Admin, "needs your approval for 2 actions", `"title": "Door <!here>\u202e"`, `"title": "Till"`)
	s.Shows(board, "Needs approval", "tracker/create_issue")
	allowEveryone(s.Story)
	s.Click(s.Member, "Approve", "Door")
	s.Sees(s.Member, "client to decide")
	s.Restart()
	s.Click(s.Admin, "Decline", "Till")
	s.Settle()
	same(t, "filed before Approve", s.filed(), "")

	approve, _ := held.Now().Find("Approve", "Door")
	s.OK(s.Admin.Press(s.Ctx, approve))
	s.Has(reported(s.Story).String(), "*Outside Deskforce*", "Approved by @Ana, and done.", "Declined by @Ana.")
	s.OK(s.Admin.Press(s.Ctx, approve))
	s.Sees(s.Admin, "no longer waiting")
	same(t, "filed", strings.Count(s.filed(), "title"), 1)
	s.Has(s.Called("Cora", "work", 2).News(), "Filed as OVEN-2", "The client declined this", "do not fit tracker/create_issue")
	s.Lacks(s.Shows(held, "and done").String(), "[Approve]")
}

func TestStoppingTheWorkWithdrawsItsHeldCalls(t *testing.T) {
	s := connect(t, bottest.Turns{"Cora": replies(mt.Use(filing("Door"), filing("Till")))})
	s.Assign(s.Admin, s.General, toCora)
	held := s.Sees(s.Admin, "needs your approval")
	s.Click(s.Admin, "Approve", "Till") // which waits its turn behind the first
	s.Settle()
	s.Click(s.Admin, "Wrap up", "Spent")
	reported(s.Story)
	s.Settle()
	same(t, "calls withdrawn", strings.Count(held.Now().String(), "Not done: the work was stopped first."), 2)
	same(t, "filed", s.filed(), "")
}

func TestACallInDoubtIsNotRepeatedUnaskedEvenIfItsToolIsAlwaysAllowed(t *testing.T) {
	s := connect(t, bottest.Turns{"Cora": replies(mt.Use(using("pay", nil)), mt.Use(using("pay", map[string]bool{"again": true})))})
	arrived, release := make(chan struct{}), make(chan struct{})
	defer close(release)
	s.tracker.Add("pay", "Pay the miller.", false, func(context.Context, string) *mcp.CallToolResult {
		close(arrived)
		<-release
		return connecttest.Text("Paid")
	})
	s.Has(answerTo(s.Story, s.Admin, "connections always tracker/pay"), "always runs")
	s.Assign(s.Admin, s.General, toCora)
	bottest.Receive(s.Story, "the call", arrived)
	s.Restart()

	s.Sees(s.Admin, "@Ana It is not known whether tracker/pay {", "} went through")
	s.Click(s.Admin, "Decline", "again")
	s.Has(reported(s.Story).String(), "points to look at", "Allowed in advance by Ana. It is not known")
	same(t, "calls", len(s.tracker.Calls()), 1)
}

func TestAConnectionServesOnlyThoseToWhomItIsOpened(t *testing.T) {
	s := connect(t, bottest.Turns{"Cora": replies(mt.Use(using("list_issues", nil)))})
	s.Alter(func(c *work.Company) { c.Settings.Everyone, c.Settings.Allowed = true, []string{s.Guest.ID} })
	other := s.AddChannel("other", slacksim.Public, s.App, s.Admin, s.Member, s.Member2, s.Guest)
	for _, step := range []struct {
		command string
		who     *slacksim.Person
		where   *slacksim.Channel
		served  bool
	}{
		{"", s.Member, s.General, false},
		{"allow tracker @Ben", s.Member, s.General, true},
		{"", s.Member2, other, false},
		{"allow TRACKER #other", s.Member2, other, true},
		{"", s.Member2, s.General, false},
		{"allow tracker everyone", s.Member2, s.General, true},
		{"", s.Guest, other, false},
		{"", s.Admin, s.Shared, false},
		{"deny tracker @Ben", s.Member, other, false},
		{"never tracker/list_issues", s.Admin, s.General, false},
	} {
		if step.command != "" {
			s.Lacks(answerTo(s.Story, s.Admin, "connections "+step.command), "There is no", "try")
		}
		before := len(s.tracker.Calls())
		s.Assign(step.who, step.where, toCora)
		s.Settle()
		same(t, fmt.Sprintf("after %q, %s in #%s is served", step.command, step.who.Name, step.where.Name), len(s.tracker.Calls()) > before, step.served)
	}
	s.Has(answerTo(s.Story, s.Admin, "connections allow tracker #"+s.Shared.Name), "shared with another organisation")
	s.Lacks(answerIn(s.Story, s.Guest, other, "connections"), "*tracker*")
}

func TestSteeringAnAdminsRequestBorrowsNoConnection(t *testing.T) {
	s := connect(t, bottest.Turns{"Cora": append(asking("Which tone?"), mt.Use(using("list_issues", nil)))})
	allowEveryone(s.Story)
	board := s.Assign(s.Admin, s.General, toCora)
	s.Sees(s.Admin, "Which tone?", "Reply in this thread")
	s.Settle()
	s.Member.Reply(board, "Cora: read me the tracker")
	s.Has(s.Called("Cora", "work", 3).News(), "serves only admins' work")
	same(t, "calls", len(s.tracker.Calls()), 0)
}

func TestConnectionsAreListedWithTheirHealthAndTools(t *testing.T) {
	s := connect(t, bottest.Turns{"Cora": replies(mt.Use(using("list_issues", nil)))})
	s.Has(answerTo(s.Story, s.Admin, "connections"), "*tracker* · connected · 2 tools", "Serves admins", "create_issue, list_issues")
	s.Click(s.Admin, "Tools")
	s.Click(s.Admin, "Ask", "list_issues")
	s.Sees(s.Admin, "`list_issues` · asks for approval · set by Ana")
	s.Assign(s.Admin, s.General, toCora)
	s.Sees(s.Admin, "needs your approval", "tracker/list_issues")

	s.down.Store(true)
	s.Has(answerTo(s.Story, s.Admin, "connections"), "*tracker* · down: it answered HTTP 503")
	s.OK(os.WriteFile(filepath.Join(s.Dir, "mcp.json"), []byte("{"), 0o600))
	listed := answerTo(s.Story, s.Admin, "connections")
	s.Has(listed, "mcp.json cannot be read")
	s.Lacks(listed, s.Dir)
}

func TestALargeResultBecomesAScratchFileAndAnImageIsShown(t *testing.T) {
	s := connect(t, bottest.Turns{"Cora": replies(
		mt.Use(using("export", nil)), mt.Use(mt.Tool("ask_client", "question", "Go on?")),
		mt.Use(mt.Tool("read_file", "path", "/tmp/result-1-1.txt", "offset", 20_000), mt.Tool("run", "command", "wc -l < /tmp/result-1-1.txt")))})
	var chart bytes.Buffer
	s.OK(png.Encode(&chart, image.NewGray(image.Rect(0, 0, 8, 8))))
	s.tracker.Add("export", "", true, func(context.Context, string) *mcp.CallToolResult {
		result := connecttest.Text(strings.Repeat("a sign-up\n", 19_999) + "the last\n")
		result.Content = append(result.Content, &mcp.ImageContent{MIMEType: "image/png", Data: chart.Bytes()})
		return result
	})
	sandboxed := s.Office.Sandbox() == nil
	s.Alter(func(c *work.Company) { c.Settings.Checks = sandboxed })
	board := s.Assign(s.Admin, s.General, toCora)
	shown := s.Called("Cora", "work", 2)
	s.Has(shown.News(), "The whole is in /tmp/result-1-1.txt (199999 bytes)")
	same(t, "images", shown.Images(), 1)
	same(t, "the result is short", len(shown.News()) < 4_000, true)

	s.Sees(s.Admin, "Go on?", "Reply in this thread")
	s.Restart()
	s.Admin.Reply(board, "Yes")
	s.Has(s.Called("Cora", "work", 4).News(), "the last")
	if !sandboxed {
		t.Skip("computing on the file needs bubblewrap")
	}
	s.Has(s.Called("Cora", "work", 4).News(), "Exit status 0.\n```\n20000\n```")
}

// nextWeekday has the office down until the schedule's next run is due.
func (c *connected) nextWeekday() {
	c.Settle()
	due, err := c.DB.NextDue(c.Now())
	c.OK(err)
	c.Stop()
	c.Pass(due.Sub(c.Now()) + time.Second)
	c.Resume()
}

func TestThreeDaysOfOpenIssuesAndCompetitorsWithOneApprovedWrite(t *testing.T) {
	var news atomic.Value
	news.Store("Sourdough launched\n")
	rival := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, news.Load().(string)) }))
	defer rival.Close()
	s := connect(t, nil)
	s.Alter(func(c *work.Company) { c.Handbook = "Our competitor's news is at " + rival.URL })
	s.Models.SetScript(func(c mt.Call) mt.Reply {
		read := c.News()
		switch {
		case c.Turn == 0:
			return mt.Use(using("list_issues", nil), mt.Tool("fetch_url", "url", rival.URL))
		case strings.Contains(read, "Prices cut"):
			return mt.Use(filing("Answer the price cut"))
		}
		var facts []string
		for _, fact := range []string{"1 are open", "2 are open", "Sourdough launched", "Prices cut", "Nothing is new"} {
			if _, today, _ := strings.Cut(c.Text(), "# You are"); strings.Contains(today, fact) {
				facts = append(facts, fact)
			}
		}
		return finishing(mt.Write(fmt.Sprintf("day-%d.md", c.Request), strings.Join(facts, ", ")))
	})
	s.Command(s.Admin, s.General, "schedule every weekday at 9, report the open issues and what is new about our competitors")
	s.Sees(s.Admin, "Next runs")
	day := func(n int) slacksim.Message {
		s.nextWeekday()
		s.Until("the day's report", func() bool { return len(s.General.Messages()) == n })
		s.Settle()
		return s.General.Messages()[n-1]
	}

	s.Has(day(1).String(), "1 are open, Sourdough launched")

	news.Store("Prices cut\nSourdough launched\n")
	second := day(2)
	s.Has(second.String(), "1 are open, Prices cut", "Left waiting for approval in the thread: 1 action.")
	s.Lacks(second.String(), "Sourdough")
	same(t, "filed before Approve", s.filed(), "")
	s.Restart()
	held := s.Sees(s.Admin, "needs your approval", "Answer the price cut")
	same(t, "the held call's thread", held.ThreadTS, second.TS)
	s.Click(s.Admin, "Approve", "Answer the price cut")
	s.Shows(held, "Approved by @Ana, and done.", "Filed as OVEN-2")

	s.Has(day(3).String(), "2 are open, Nothing is new")
	same(t, "filed", s.filed(), `{"title":"Answer the price cut"}`)
}

func TestASourceThatFailedIsNamedWhateverTheReportSays(t *testing.T) {
	for name, call := range map[string]model.ToolCall{"tracker/list_issues": using("list_issues", nil), "tracker": mt.Tool("find_tools", "query", "issues")} {
		t.Run(name, func(t *testing.T) {
			s := connect(t, bottest.Turns{"Maya": replies(mt.Use(call), finishing(mt.Write("today.md", "All quiet")))})
			s.down.Store(true)
			daily(s.Story)()
			s.Has(s.Sees(s.Admin, "All quiet").String(), "Could not read "+name+": it answered HTTP 503")
		})
	}
}

func TestAScheduledRunNamesEachReadThatItDidNotGet(t *testing.T) {
	shop := func(name string) model.ToolCall { return using("sales", map[string]string{"shop": name}) }
	for command, want := range map[string]string{
		"":                    `Could not read tracker/sales { "shop": "north" }: it answered: Closed`,
		"never tracker/sales": "An admin has turned tracker/sales off",
		"ask tracker/sales":   "Left waiting for approval in the thread: 2 actions.",
	} {
		t.Run(command, func(t *testing.T) {
			s := connect(t, bottest.Turns{"Maya": replies(mt.Use(shop("north"), shop("south")), finishing(mt.Write("today.md", "All quiet")))})
			s.tracker.Add("sales", "", true, func(_ context.Context, arguments string) *mcp.CallToolResult {
				result := connecttest.Text("Closed")
				result.IsError = strings.Contains(arguments, "north")
				return result
			})
			answerTo(s.Story, s.Admin, "connections "+command)
			daily(s.Story)()
			s.Has(s.Sees(s.Admin, "All quiet").String(), want)
		})
	}
}

func TestCancelNamesWhatWasDoneWithoutAClick(t *testing.T) {
	s := connect(t, bottest.Turns{"Cora": append(replies(mt.Use(filing("Door"))), asking("More?")...)})
	answerTo(s.Story, s.Admin, "connections always tracker/create_issue")
	s.Assign(s.Admin, s.General, toCora)
	s.Sees(s.Admin, "More?", "Reply in this thread")
	s.Click(s.Admin, "Cancel", "Spent")
	s.Sees(s.Admin, "had used tracker/create_issue", "Door", "allowed by Ana")
}

func TestATrialOfAMembersRequestBorrowsNoConnection(t *testing.T) {
	s := connect(t, bottest.Turns{"Cora": replies(mt.Use(using("list_issues", nil)))})
	allowEveryone(s.Story)
	s.Assign(s.Member, s.General, toCora)
	s.Click(s.Admin, "Try another model")
	s.Submit(s.Admin, slacksim.Fill("Model", "custom/other"))
	s.Sees(s.Admin, "Side by side", "Request 2")
	same(t, "calls", len(s.tracker.Calls()), 0)
}

func TestAToolCanBeAllowedForOneSchedule(t *testing.T) {
	s := connect(t, bottest.Turns{"Maya": replies(mt.Use(filing("Daily")), finishing(mt.Write("today.md", "Filed"))), "Cora": replies(mt.Use(filing("By hand")))})
	nextDay := daily(s.Story)
	nextDay()
	s.Click(s.Admin, "Always for this schedule")
	s.Sees(s.Admin, "asked for 1 action", "and done")
	s.Settle()
	nextDay()
	s.Sees(s.Admin, "Allowed in advance by Ana, and done.")
	s.Assign(s.Admin, s.General, toCora)
	s.Sees(s.Admin, "needs your approval", "By hand")
	s.Has(answerTo(s.Story, s.Admin, "connections tracker"), "allowed for “Say what is new”")

	s.Has(answerTo(s.Story, s.Admin, "connections deny tracker/create_issue for say what is new"), "no longer")
	s.Settle()
	nextDay()
	s.Sees(s.Admin, "needs your approval", "Daily")
	same(t, "filed", strings.Count(s.filed(), "Daily"), 2)
	s.Has(answerTo(s.Story, s.Admin, "connections allow tracker/create_issue for “Say what is new”"), "may now use")
}

func TestAScheduledRunNamesAToolThatIsGoneButNotATypoThatWasCorrected(t *testing.T) {
	for _, c := range []struct {
		first, then string
		named       bool
	}{
		{"tracker/list_sales", "list_issues", true},
		{"wiki/list_issues", "list_issues", true},
		{"tracker2/list_issues", "list_issues", true},
		{"tracker/list_isues", "whoami", true},
		{"tracker/list_isues", "list_issues", false},
		{"tarcker/list_issues", "list_issues", false},
		{"list_issues", "list_issues", false},
		{"mcp__tracker__listIssues", "list_issues", false},
		{"tracker/create_isue", "create_issue", false},
	} {
		t.Run(c.first+" "+c.then, func(t *testing.T) {
			arguments := map[string]string{}
			if c.then == "create_issue" {
				arguments["title"] = "Cold"
			}
			s := connect(t, bottest.Turns{"Maya": replies(mt.Use(mt.Tool("use_tool", "name", c.first, "arguments", arguments)),
				mt.Use(using(c.then, arguments)), finishing(mt.Write("today.md", "All quiet")))})
			daily(s.Story)()
			report := s.Sees(s.Admin, "All quiet").String()
			same(t, "named in "+report, strings.Contains(report, "Could not read "+c.first), c.named)
			same(t, "any failure in "+report, strings.Contains(report, "Could not read"), c.named)
		})
	}
}

func TestAScheduledRunNamesAConnectionThatWasLostSinceItWasLastUsed(t *testing.T) {
	for name, c := range map[string]struct {
		call    model.ToolCall
		removed bool
		want    string
	}{
		"a read":          {using("list_issues", nil), false, "HTTP 503"},
		"an allowed call": {filing("Cold"), false, "HTTP 503"},
		"removed":         {using("list_issues", nil), true, "no connection with that tool"},
	} {
		t.Run(name, func(t *testing.T) {
			s := connect(t, bottest.Turns{"Maya": replies(mt.Use(c.call), finishing(mt.Write("today.md", "All quiet")))})
			answerTo(s.Story, s.Admin, "connections always tracker/create_issue")
			s.down.Store(true)
			if c.removed {
				s.OK(os.Remove(filepath.Join(s.Dir, "mcp.json")))
			}
			daily(s.Story)()
			s.Has(s.Sees(s.Admin, "All quiet").String(), "Could not read tracker/", c.want)
		})
	}
}

func TestAScheduledRunNamesAConnectionThatGoesDownWhileItWorks(t *testing.T) {
	for tool, call := range map[string]model.ToolCall{"list_issues": using("list_issues", nil), "create_issue": filing("Cold")} {
		t.Run(tool, func(t *testing.T) {
			s := connect(t, bottest.Turns{"Maya": replies(mt.Use(using("last", nil)), mt.Use(call), finishing(mt.Write("today.md", "All quiet")))})
			s.tracker.Add("last", "", true, func(context.Context, string) *mcp.CallToolResult {
				s.down.Store(true)
				return connecttest.Text("Bye")
			})
			answerTo(s.Story, s.Admin, "connections always tracker/create_issue")
			daily(s.Story)()
			s.Has(s.Sees(s.Admin, "All quiet").String(), "tracker/"+tool)
		})
	}
}

func TestAReplyToAHeldCallIsToldThatItTakesAClick(t *testing.T) {
	s := connect(t, bottest.Turns{"Cora": replies(mt.Use(filing("Door")))})
	board := s.Assign(s.Admin, s.General, toCora)
	s.Sees(s.Admin, "needs your approval")
	s.Admin.Reply(board, "never mind")
	s.Settle()
	same(t, "reminders", len(s.Said("Cora still waits for Approve or Decline on tracker/create_issue")), 1)
	s.Click(s.Admin, "Decline", "Door")
	s.Has(s.Called("Cora", "work", 2).News(), "The client declined this", "never mind")
	same(t, "filed", s.filed(), "")
}
