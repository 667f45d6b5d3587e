package connect

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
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
	"go.uber.org/goleak"

	"deskforce/office/connect/connecttest"
	"deskforce/office/work"
)

// TestMain is also the servers that the tests start on standard input and output.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "be-a-tracker":
		fmt.Println("Tracker 1.0 is ready")
		_ = stdioTracker().Run(context.Background(), &mcp.StdioTransport{})
	case "be-broken":
		fmt.Fprintln(os.Stderr, "Error: bad token", os.Getenv("API_TOKEN"), "\n    at start.js:1")
		os.Exit(3)
	case "be-silent":
		_, _ = io.Copy(io.Discard, os.Stdin)
	default:
		goleak.VerifyTestMain(m)
	}
}

func stdioTracker() *connecttest.Tracker {
	tracker := connecttest.NewTracker("Door")
	say := func(name string, readOnly bool, text func() string) {
		tracker.Add(name, "", readOnly, func(context.Context, string) *mcp.CallToolResult { return connecttest.Text(text()) })
	}
	say("env", true, func() string { return strings.Join(os.Environ(), " ") })
	say("pid", true, func() string { return fmt.Sprint(os.Getpid()) })
	say("flood", true, func() string { return strings.Repeat("x", maxMessage) })
	say("die", false, func() string { os.Exit(1); return "" })
	return tracker
}

func stdio(role string) string {
	return fmt.Sprintf(`{"command": %q, "args": [%q], "env": {"API_TOKEN": "${TOKEN}", "TEAM": "Bakery team"}}`, os.Args[0], role)
}

func serve(t *testing.T, handler http.Handler) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func hubOf(t *testing.T, format string, args ...any) *Hub {
	dir := t.TempDir()
	h := New(Config{File: filepath.Join(dir, "mcp.json"), Tokens: filepath.Join(dir, "tokens"), Getenv: settings})
	t.Cleanup(h.Close)
	must(t, os.WriteFile(h.config.File, fmt.Appendf(nil, format, args...), 0o600))
	return h
}

// use calls a tool of the connection "it", and returns its text or its error, marked if that leaves doubt.
func use(t *testing.T, h *Hub, name string) string {
	c := h.Tools(t.Context(), "it", Look{})
	tool, ok := c.Tool(name)
	if !ok {
		return "no tool: " + c.Problem
	}
	result, err := h.Call(t.Context(), tool, `{"title":"Oven"}`)
	failure, failed := errors.AsType[*Error](err)
	switch {
	case !failed:
		return result.Text
	case failure.InDoubt:
		return "in doubt: " + failure.Text
	}
	return "not done: " + failure.Text
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func says(t *testing.T, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Errorf("want %q in: %.500v", want, got)
	}
}

func TestAStdioServerGetsOnlyItsOwnEnvironment(t *testing.T) {
	t.Setenv("SLACK_BOT_TOKEN", "xoxb-planted")
	h := hubOf(t, `{"it": %s}`, stdio("be-a-tracker"))
	if got := use(t, h, "env"); got != "PATH=/bin HOME=/home/ana API_TOKEN=[secret] TEAM=Bakery team" {
		t.Errorf("it has %s", got)
	}
}

func TestAStdioServerThatDiesIsStartedAgain(t *testing.T) {
	h := hubOf(t, `{"it": %s}`, stdio("be-a-tracker"))
	first := use(t, h, "pid")
	says(t, use(t, h, "die"), "in doubt: it stopped (exit status 1)")
	says(t, use(t, h, "create_issue"), "Filed as OVEN-2")
	says(t, use(t, h, "flood"), "more than 16 MB")
	says(t, use(t, h, "list_issues"), "1 are open")
	if use(t, h, "pid") == first {
		t.Error("it is the same process")
	}
}

func TestAServerThatIsDownSlowOrHugeCostsOnlyItsOwnTools(t *testing.T) {
	huge := connecttest.NewTracker()
	for n := range maxTools {
		huge.Add(fmt.Sprint("tool", n), "", true, nil)
	}
	down := serve(t, nil)
	down.Close()
	h := hubOf(t, `{"it": {"url": %q}, "huge": {"url": %q}, "down": {"url": "%s?key=${TOKEN}"}, "broken": %s, "slow": %s, "absent": {"command": "no-such-program"}}`,
		serve(t, connecttest.NewTracker().Handler()).URL, serve(t, huge.Handler()).URL, down.URL, stdio("be-broken"), stdio("be-silent"))
	for name, want := range map[string]string{"huge": "more than 2000 tools", "down": "connection refused", "absent": "not on the office's PATH",
		"broken": "it stopped (exit status 3): Error: bad token [secret]"} {
		says(t, h.Tools(t.Context(), name, Look{}).Problem, want)
	}
	found := h.Survey(t.Context(), []string{"it", "slow"}, Look{Brief: time.Millisecond})
	says(t, len(found[0].Tools), "2")
	says(t, found[1].Starting, "true")

	impatient := hubOf(t, `{"it": %s}`, stdio("be-silent"))
	impatient.patience = 50 * time.Millisecond
	says(t, use(t, impatient, "any"), "it did not answer in 50ms")
}

func TestEveryTransportAndVersionIsSpoken(t *testing.T) {
	tracker := connecttest.NewTracker("Door")
	server := func(*http.Request) *mcp.Server { return tracker.Server }
	onlyStateless := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Protocol-Version") != "2026-07-28" {
			http.Error(w, "unsupported protocol version", http.StatusBadRequest)
			return
		}
		tracker.Handler().ServeHTTP(w, r)
	})
	for name, handler := range map[string]http.Handler{"sessions": mcp.NewStreamableHTTPHandler(server, nil), "SSE": mcp.NewSSEHandler(server, nil), "2026-07-28": onlyStateless} {
		t.Run(name, func(t *testing.T) {
			says(t, use(t, hubOf(t, `{"it": {"url": %q}}`, serve(t, handler).URL), "list_issues"), "1 are open")
		})
	}
}

func TestAServerThatForgotItsSessionIsUsedAgain(t *testing.T) {
	tracker := connecttest.NewTracker()
	var handler atomic.Pointer[mcp.StreamableHTTPHandler]
	restart := func() {
		for session := range tracker.Sessions() {
			session.Close()
		}
		handler.Store(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tracker.Server }, nil))
	}
	restart()
	h := hubOf(t, `{"it": {"url": %q}}`, serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handler.Load().ServeHTTP(w, r) })).URL)
	for _, tool := range []string{"list_issues", "create_issue", "list_issues"} {
		use(t, h, tool)
		restart()
	}
	says(t, tracker.Calls(), `[list_issues {"title":"Oven"} create_issue {"title":"Oven"} list_issues {"title":"Oven"}]`)
}

func TestAWriteIsSentOnceAndIsInDoubtOnlyIfItMayHaveRun(t *testing.T) {
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	rpcError := func(message string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			var call struct{ ID int }
			_ = json.NewDecoder(r.Body).Decode(&call)
			w.Header().Set("Content-Type", "application/json")
			_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%d,"error":{"code":-32001,"message":%q}}`, call.ID, message)
		}
	}
	for want, fail := range map[string]http.HandlerFunc{
		"in doubt: it did not answer in 200ms":     func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"in doubt: EOF":                            func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"in doubt: it answered HTTP 502":           status(http.StatusBadGateway),
		"in doubt: it answered: Request timed out": rpcError("Request timed out"),
		"not done: it answered: No such team":      rpcError("No such team"),
		"not done: it answered HTTP 429":           status(http.StatusTooManyRequests),
		"not done: it refused the credentials":     status(http.StatusUnauthorized),
	} {
		var sent atomic.Int32
		tracker := connecttest.NewTracker().Handler()
		server := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body))
			if !bytes.Contains(body, []byte("tools/call")) {
				tracker.ServeHTTP(w, r)
				return
			}
			sent.Add(1)
			fail(w, r)
		}))
		says(t, use(t, hubOf(t, `{"it": {"url": %q, "timeout": 0.2, "headers": {"Authorization": "Bearer ${TOKEN}"}}}`, server.URL), "create_issue"), want)
		if sent.Load() != 1 {
			t.Errorf("%s: it was sent %d times", want, sent.Load())
		}
	}
}

func TestHeadersGoToTheirOwnHostAlone(t *testing.T) {
	var own, other atomic.Value
	tracker := connecttest.NewTracker().Handler()
	elsewhere := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		other.Store("key:" + r.Header.Get("X-Key") + ".")
		tracker.ServeHTTP(w, r)
	}))
	server := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		own.Store(r.Header.Get("X-Key"))
		http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
	}))
	says(t, use(t, hubOf(t, `{"it": {"url": %q, "headers": {"X-Key": "${TOKEN}"}}}`, server.URL), "list_issues"), "0 are open")
	says(t, own.Load(), "open-sesame")
	says(t, other.Load(), "key:.")
}

func TestAnEditOfTheFileNeedsNoRestart(t *testing.T) {
	h := hubOf(t, `{"it": %s}`, stdio("be-a-tracker"))
	pid := use(t, h, "pid")
	for n, want := range [][2]string{{`{"it": `, "[it] "}, {`{"it": ` + stdio("be-a-tracker") + `, "new": {}}`, "[it new] <nil>"}} {
		must(t, os.WriteFile(h.config.File, []byte(want[0]), 0o600))
		says(t, fmt.Sprintln(h.Names()), want[1])
		if got := use(t, h, "pid"); got != pid {
			t.Errorf("after edit %d the process is %s, not %s", n, got, pid)
		}
	}
	must(t, os.Remove(h.config.File))
	says(t, use(t, h, "pid"), "no longer in the file")
}

// browse signs in as a browser on the same machine does.
func browse(t *testing.T) Person {
	return Person{Visit: func(address string) {
		page, err := authClient().Get(address)
		must(t, err)
		page.Body.Close()
	}}
}

func TestASignInIsKeptRenewedAndAskedForAgain(t *testing.T) {
	tracker := connecttest.NewTracker()
	authority := connecttest.Protect(tracker.Handler(), 3600)
	tracker.Add("whoami", "", true, func(context.Context, string) *mcp.CallToolResult {
		return connecttest.Text("you hold " + authority.Token())
	})
	office := hubOf(t, `{"it": {"url": "%s/mcp"}}`, serve(t, authority).URL)
	says(t, use(t, office, "whoami"), `run "deskforce connect it"`)

	terminal := New(office.config)
	defer terminal.Close()
	must(t, terminal.SignIn(t.Context(), "It", browse(t)))
	says(t, use(t, office, "whoami"), "you hold [secret]")
	info, err := os.Stat(office.servers[0].signInFile())
	must(t, err)
	says(t, info.Mode(), "-rw-------")

	authority.Revoke(false)
	says(t, use(t, office, "create_issue"), "Filed as OVEN-1")
	says(t, use(t, terminal, "whoami"), "you hold [secret]")
	says(t, authority.Token(), "access-token-2")

	authority.Revoke(true)
	says(t, use(t, office, "create_issue"), `not done: it needs a sign-in`)
	must(t, terminal.SignIn(t.Context(), "it", browse(t)))
	says(t, use(t, office, "create_issue"), "Filed as OVEN-2")
}

func TestASignInCanBePastedAndAnExpiredTokenIsRenewedFirst(t *testing.T) {
	authority := connecttest.Protect(connecttest.NewTracker().Handler(), 1)
	h := hubOf(t, `{"it": {"url": "%s/mcp"}, "open": {"url": %q}}`, serve(t, authority).URL, serve(t, connecttest.NewTracker().Handler()).URL)
	var ended string
	elsewhere := Person{
		Visit: func(address string) {
			browser := authClient()
			browser.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
			page, err := browser.Get(address)
			must(t, err)
			page.Body.Close()
			ended = page.Header.Get("Location")
		},
		Paste: func(_ context.Context, again bool) (string, error) {
			if !again {
				return "http://127.0.0.1/callback?code=old&state=old", nil
			}
			return " <" + ended + ">\r", nil
		},
	}
	must(t, h.SignIn(t.Context(), "it", elsewhere))
	says(t, use(t, h, "list_issues"), "0 are open")
	if authority.Token() == "access-token-1" {
		t.Error("the token was not renewed")
	}
	says(t, h.SignIn(t.Context(), "open", elsewhere), ErrNoSignIn.Error())
	says(t, h.SignIn(t.Context(), "other", elsewhere), "there are: it, open")
}

func TestSearchPutsTheFittingToolFirst(t *testing.T) {
	var tools []work.OutsideTool
	for _, name := range []string{"list_issue_comments", "listIssues", "create_issue", "search-repositories", "list_users"} {
		tools = append(tools, work.OutsideTool{Server: "hub", Name: name, Description: "Use the hub."})
	}
	tools = append(tools, work.OutsideTool{Server: "db", Name: "query", Description: "Run SQL on sign-ups and orders."})
	for query, want := range map[string]string{"list open issues": "listIssues", "Create an issue": "create_issue", "repository": "search-repositories",
		"count the orders": "query", "db": "query", "HUB/list_users": "list_users"} {
		if got := Search(tools, query)[0].Name; got != want {
			t.Errorf("%q found %s", query, got)
		}
	}
	says(t, len(Search(tools, "weather")), "0")
}

func TestArgumentsAreHeldToASchemaThatCanBeUnderstood(t *testing.T) {
	const needsTitle = `"type":"object","required":["title"]`
	for schema, want := range map[string]string{
		`{` + needsTitle + `}`: "title",
		`{"$schema":"http://json-schema.org/draft-07/schema#",` + needsTitle + `}`: "title",
		`{"$schema":"http://json-schema.org/draft-04/schema#",` + needsTitle + `}`: "<nil>",
		`{"$ref":"https://elsewhere.test/schema"}`:                                 "<nil>",
		`{"properties":{"n":{"pattern":"(?=x)"}}}`:                                 "<nil>",
	} {
		says(t, Fits(work.OutsideTool{Schema: schema}, `{"n":"1"}`), want)
	}
}
