package model_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http/httptrace"
	"slices"
	"strings"
	"testing"
	"time"

	"deskforce/office/model"
	"deskforce/office/model/modeltest"
	"deskforce/office/work"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil { // the command line still overrides it
		panic(err)
	}
	goleak.VerifyTestMain(m)
}

// A chat is a conversation with one model of the scripted provider.
type chat struct {
	testing.TB
	server *modeltest.Server
	client *model.Client
	model.Request
}

func newChat(t testing.TB, name string) *chat {
	server, err := modeltest.Start(nil)
	if err != nil {
		t.Fatal(err)
	}
	c := &chat{TB: t, server: server, Request: model.Request{
		Model: name, System: "You work here.", MaxOutput: 4096, Label: "request=12&task=40&employee=Zo%C3%AB&round=work",
		Messages: []model.Message{user("Build the <page>.")},
		Tools: []model.Tool{
			{Name: "write_file", Description: "Writes a file.", Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"}}}`)},
			{Name: "run_checks"},
		},
	}}
	c.connect(server.Config())
	t.Cleanup(func() {
		server.Close()
		for _, fault := range server.Faults() {
			t.Error(fault)
		}
	})
	return c
}

func (c *chat) connect(config model.Config) {
	c.client = model.New(config)
	c.Cleanup(c.client.Close)
}

// everyProvider runs a test against a model of each provider.
func everyProvider(t *testing.T, test func(*chat)) {
	t.Parallel()
	for _, name := range modeltest.Models() {
		t.Run(model.Provider(name), func(t *testing.T) {
			t.Parallel()
			test(newChat(t, name))
		})
	}
}

func user(text string) model.Message {
	return model.Message{Role: model.User, Parts: []model.Part{{Text: text}}}
}

// ask has the model reply, then adds the reply, as read back from storage, and
// a result for each call.
func (c *chat) ask(scripted modeltest.Reply) model.Reply {
	c.Helper()
	c.server.SetScript(modeltest.Sequence(scripted))
	reply, err := c.client.Call(c.Context(), c.Request)
	if err != nil {
		c.Fatal(err)
	}
	var stored model.Message
	if data, err := json.Marshal(reply.Message); err != nil || json.Unmarshal(data, &stored) != nil {
		c.Fatalf("the reply cannot be stored: %v", err)
	}
	c.Messages = append(c.Messages, stored)
	for _, call := range stored.Calls {
		c.Messages = append(c.Messages, model.Message{Role: model.ToolResult, CallID: call.ID, Parts: []model.Part{{Text: "Ran " + call.Name}}})
	}
	return reply
}

// fails expects a failure of the given kind whose message has the given words.
func (c *chat) fails(scripted modeltest.Reply, kind model.Kind, words string) model.Error {
	c.Helper()
	c.server.SetScript(modeltest.Sequence(scripted))
	_, err := c.client.Call(c.Context(), c.Request)
	return wantError(c, err, kind, words)
}

func wantError(t testing.TB, err error, kind model.Kind, words string) model.Error {
	t.Helper()
	e, ok := errors.AsType[*model.Error](err)
	if !ok || e.Kind != kind || !strings.Contains(e.Message, words) || strings.Contains(e.Message, modeltest.Key) {
		t.Fatalf("got %#v, want kind %s with %q and no key", err, kind, words)
	}
	return *e
}

func (c *chat) last() modeltest.Call {
	calls := c.server.Calls()
	return calls[len(calls)-1]
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func withoutIDs(calls []model.ToolCall) []model.ToolCall {
	calls = slices.Clone(calls)
	for i := range calls {
		calls[i].ID = ""
	}
	return calls
}

var (
	page    = modeltest.Write("index.html", strings.Repeat("<p>\"Brød\" & 面包 🥖</p>\n", 20))
	twoPage = modeltest.Use(page, modeltest.Write("b.html", "error"))
	done    = modeltest.Say("Done.")
)

func TestToolLoop(t *testing.T) {
	everyProvider(t, func(c *chat) {
		scripted := modeltest.Reply{Text: "error", Calls: append(slices.Clone(twoPage.Calls), modeltest.Tool("run_checks"))}
		reply := c.ask(scripted)
		same(c, "text", reply.Message.Text(), scripted.Text)
		same(c, "calls", withoutIDs(reply.Message.Calls), scripted.Calls)
		same(c, "flags", []bool{reply.Estimated, reply.Truncated, reply.Refused}, []bool{false, false, false})

		c.Messages = append(c.Messages, user("Make it blue."), user("And round."))
		c.ask(done)
		got := c.last()
		same(c, "label", fmt.Sprintln(got.Request, got.Task, got.Employee, got.Round, got.Turn), "12 40 Zoë work 1\n")
		same(c, "model", got.Model, c.Model)
		same(c, "system prompt", got.System, c.System)
		same(c, "replayed text", got.Messages[1].Text, scripted.Text)
		same(c, "replayed calls", len(got.Messages[1].Calls), 3)
		same(c, "news", got.News(), "Ran write_file\n\nRan write_file\n\nRan run_checks\n\nMake it blue.\n\nAnd round.")
	})
}

func TestTruncatedCallIsMarkedAndNeverReplayed(t *testing.T) {
	everyProvider(t, func(c *chat) {
		reply := c.ask(modeltest.Use(modeltest.Write("a.txt", "whole"), page).With(modeltest.Truncated))
		calls := reply.Message.Calls
		same(c, "truncated, first cut, second cut", []bool{reply.Truncated, calls[0].Cut, calls[1].Cut}, []bool{true, false, true})
		c.ask(done)
		same(c, "replayed arguments", c.last().Messages[1].Calls[1].Arguments, "{}")
	})
}

func TestThinkingCanUseUpTheOutputLimit(t *testing.T) {
	everyProvider(t, func(c *chat) {
		c.MaxOutput = 16
		reply := c.ask(twoPage)
		if !reply.Truncated || len(reply.Message.Calls) > 0 || reply.Usage.Output != 16 {
			c.Errorf("got %+v, want a paid, empty, truncated reply", reply)
		}
		c.ask(done)
	})
}

func TestCutStreamIsNoSuccess(t *testing.T) {
	everyProvider(t, func(c *chat) {
		for _, scripted := range []modeltest.Reply{twoPage, done, {}} {
			c.fails(scripted.With(modeltest.Cut), model.Outage, "broke off")
			c.fails(scripted.With(modeltest.Overloaded), model.Outage, "Overloaded")
		}
	})
}

func TestEmptyMessagesAreNeverSent(t *testing.T) {
	everyProvider(t, func(c *chat) {
		c.System, c.Messages = " ", []model.Message{user(""), {Role: model.User}}
		same(c, "text", c.ask(modeltest.Reply{}).Message.Text(), "")
		c.ask(modeltest.Say(" \n"))
		c.ask(modeltest.Reply{Text: "\n", Calls: twoPage.Calls})
		c.Messages[len(c.Messages)-1].Parts = nil
		c.ask(done)
		same(c, "news", c.last().News(), "Ran write_file\n\n(empty)")
	})
}

func TestReasoningIsEchoed(t *testing.T) {
	everyProvider(t, func(c *chat) {
		for range 3 {
			if c.ask(twoPage).Message.Raw == nil {
				c.Fatal("the reply kept no reasoning")
			}
		}
		// The same history without it must be refused, or the calls above prove nothing.
		strict, err := modeltest.Start(nil)
		if err != nil {
			c.Fatal(err)
		}
		defer strict.Close()
		c.connect(strict.Config())
		c.Messages[1].Raw = nil
		_, err = c.client.Call(c.Context(), c.Request)
		wantError(c, err, model.Rejected, "refused the call")
		same(c, "faults", len(strict.Faults()), 1)
	})
}

func TestConversationCanMoveBetweenModels(t *testing.T) {
	c := newChat(t, "")
	c.Messages = append(c.Messages,
		model.Message{Role: model.Assistant, Model: "custom/kimi", Calls: []model.ToolCall{{ID: "functions.x:0", Name: "a name", Arguments: "[1]"}}},
		model.Message{Role: model.ToolResult, CallID: "functions.x:0", Parts: []model.Part{{Text: "No such tool."}}})
	for _, c.Model = range append(modeltest.Models(), "openai/gpt-4o", "anthropic/claude-haiku-4-5") {
		c.ask(modeltest.Reply{Text: "Writing.", Calls: twoPage.Calls})
	}
	same(t, "messages in the last call", len(c.last().Messages), 3+8*3)
}

func TestUsageIsWhatTheProviderBilled(t *testing.T) {
	everyProvider(t, func(c *chat) {
		c.System = strings.Repeat("The handbook says so. ", 1000)
		for _, scripted := range []modeltest.Reply{twoPage, twoPage.With(modeltest.Greedy), done} {
			most := c.MostTokens()
			reply, billed := c.ask(scripted), c.last()
			same(c, "usage, thinking included", reply.Usage, billed.Usage)
			var reported work.Money
			if p := model.Provider(c.Model); p == model.XAI || p == model.OpenRouter {
				reported = billed.Cost
			}
			same(c, "reported cost", reply.Cost, reported)
			if worst := model.Lookup(c.Model).Worst(most, c.MaxOutput); billed.Cost > worst {
				c.Errorf("billed %d, above the worst case of %d", billed.Cost, worst)
			}
		}
		if u := c.last().Usage; u.Cached < u.Prompt()*9/10 && model.Provider(c.Model) != model.Ollama {
			c.Errorf("a growing conversation was billed %+v, want nearly all of it cached", u)
		}
	})
}

func TestColleaguesShareACachedPrefix(t *testing.T) {
	everyProvider(t, func(c *chat) {
		c.CacheKey = strings.Repeat("a long key ", 10)
		for _, task := range []string{"Write the page.", "Write the script."} {
			var parts []model.Part
			for i := range 5 { // more than there are breakpoints
				parts = append(parts, model.Part{Text: strings.Repeat(fmt.Sprint("fact", i), 800), Shared: true})
			}
			c.Messages = []model.Message{{Role: model.User, Parts: append(parts, model.Part{Text: task})}}
			c.ask(done)
		}
		calls := c.server.Calls()
		caches := model.Provider(c.Model) != model.Ollama // which reports no cache
		if first, second := calls[0].Usage, calls[1].Usage; first.Cached != 0 || (second.Cached >= 4800) != caches {
			c.Errorf("billed %+v and then %+v; 5,000 shared tokens cached the second time should be %t", first, second, caches)
		}
	})
}

func TestMissingUsageIsEstimated(t *testing.T) {
	everyProvider(t, func(c *chat) {
		c.System = strings.Repeat("The handbook says so. ", 100)
		reply, billed := c.ask(twoPage.With(modeltest.NoUsage)), c.last().Usage
		near := func(got, want int) bool { return got > want*3/4 && got < want*2 }
		if !reply.Estimated || !near(reply.Usage.Prompt(), billed.Prompt()) || !near(reply.Usage.Output, billed.Output) {
			c.Errorf("got %+v (estimated: %v), want an estimate near %+v", reply.Usage, reply.Estimated, billed)
		}
	})
}

func TestRefusalIsMarked(t *testing.T) {
	everyProvider(t, func(c *chat) {
		for _, text := range []string{"I cannot help with that.", ""} {
			reply := c.ask(modeltest.Say(text).With(modeltest.Refused))
			if !reply.Refused || reply.Truncated || reply.Message.Text() != text {
				c.Errorf("got %+v, want a refusal that says %q", reply, text)
			}
		}
	})
}

func TestBlankLinesDoNotEndAStream(t *testing.T) {
	everyProvider(t, func(c *chat) {
		same(c, "calls", withoutIDs(c.ask(twoPage.With(modeltest.KeepAlives)).Message.Calls), twoPage.Calls)
	})
}

func TestRetryHintIsKept(t *testing.T) {
	everyProvider(t, func(c *chat) {
		for _, wait := range []time.Duration{12 * time.Second, 250 * time.Millisecond, 0} {
			e := c.fails(modeltest.RateLimit(wait), model.Busy, "rate")
			same(c, "wait", e.RetryAfter, wait)
			same(c, "cut off", e.CutOff, false)
		}
		same(c, "attempts", len(c.server.Calls()), 3)
	})
}

func TestGeminiCallsAreAssembledAndSigned(t *testing.T) {
	c := newChat(t, "gemini/gemini-4-argon")
	same(t, "calls", withoutIDs(c.ask(twoPage.With(modeltest.NoIDs)).Message.Calls), twoPage.Calls)
	c.ask(done)
	if body := string(c.last().Body); strings.Count(body, `"thought_signature":"sig`) != 1 {
		t.Errorf("want Gemini's own signature on the first call only, in %s", body)
	}
}

func TestCallIDsAreRepaired(t *testing.T) {
	everyProvider(t, func(c *chat) {
		twin := page
		twin.ID = "call_0"
		ids := map[string]bool{}
		for _, scripted := range []modeltest.Reply{modeltest.Use(twin, twin), modeltest.Use(twin), twoPage.With(modeltest.NoIDs), done} {
			for _, call := range c.ask(scripted).Message.Calls {
				ids[call.ID] = true
			}
		}
		if len(ids) != 5 || ids[""] {
			c.Errorf("got ids %v, want five different ones", ids)
		}
	})
}

func TestOddArguments(t *testing.T) {
	everyProvider(t, func(c *chat) {
		same(c, "sent as objects", withoutIDs(c.ask(twoPage.With(modeltest.ObjectArguments)).Message.Calls), twoPage.Calls)
		reply := c.ask(modeltest.Use(model.ToolCall{Name: "run_checks"}, model.ToolCall{Name: "write_file", Arguments: "{path: 1}"}))
		same(c, "absent and malformed", withoutIDs(reply.Message.Calls),
			[]model.ToolCall{{Name: "run_checks", Arguments: "{}"}, {Name: "write_file", Arguments: "{path: 1}"}})
		c.ask(done)
	})
}

func TestFailuresSayWhatToDo(t *testing.T) {
	everyProvider(t, func(c *chat) {
		provider := model.Provider(c.Model)
		failures := []model.Error{
			c.fails(modeltest.EmptyAccount(), model.Rejected, "out of credit"),
			c.fails(modeltest.BadKey(), model.Rejected, strings.ToUpper(provider)+"_API_KEY"),
			c.fails(modeltest.Overflow(), model.Overflow, "too long"),
			c.fails(modeltest.Status(500), model.Outage, "server error"),
			c.fails(modeltest.Status(529), model.Outage, "server error"),
			c.fails(modeltest.Status(403), model.Rejected, "Forbidden"),
		}
		c.Model = provider + "/" + modeltest.Missing
		failures = append(failures, c.fails(done, model.Rejected, "the model "+modeltest.Missing))
		c.Model = provider + "/" + modeltest.Toolless
		failures = append(failures, c.fails(done, model.Rejected, "cannot call tools"))
		c.server.Close()
		c.client.Close()
		failures = append(failures, c.fails(done, model.Outage, strings.ToUpper(provider)+"_BASE_URL"))
		for _, e := range failures {
			if e.CutOff {
				c.Errorf("not free: %s", e.Message)
			}
		}
	})
}

func TestStalledStreamTimesOut(t *testing.T) {
	everyProvider(t, func(c *chat) {
		config := c.server.Config()
		config.Stall = 100 * time.Millisecond
		c.connect(config)
		c.fails(twoPage.With(modeltest.Stalled), model.Outage, "timed out")
		c.fails(done.After(make(chan struct{})), model.Outage, "timed out")
	})
}

func TestCancelledCallWrapsTheContextsError(t *testing.T) {
	everyProvider(t, func(c *chat) {
		ctx, cancel := context.WithCancel(c.Context())
		c.server.SetScript(func(modeltest.Call) modeltest.Reply {
			cancel()
			return done.After(make(chan struct{}))
		})
		for _, cutOff := range []bool{true, false} { // the second call never leaves
			_, err := c.client.Call(ctx, c.Request)
			same(c, "wraps the cancellation", errors.Is(err, context.Canceled), true)
			same(c, "cut off", wantError(c, err, model.Interrupted, "stopped").CutOff, cutOff)
		}
	})
}

func TestImages(t *testing.T) {
	everyProvider(t, func(c *chat) {
		logo := model.Part{Text: "The logo:", Image: []byte("\x89PNG"), MediaType: "image/png", Shared: true}
		c.Messages[0].Parts = []model.Part{logo, {Image: []byte("II*"), MediaType: "image/tiff"}, {Image: make([]byte, 4<<20), MediaType: "image/png"}}
		c.ask(twoPage)
		c.Messages[2].Parts = []model.Part{logo} // the first of two results
		c.ask(done)
		same(c, "images seen", c.last().Images(), 2)
		same(c, "images explained", strings.Count(c.last().Text(), "was left out"), 2)

		c.Model = model.Provider(c.Model) + "/" + modeltest.Blind
		c.ask(done)
		same(c, "images seen by a blind model", c.last().Images(), 0)
		same(c, "images explained to it", strings.Count(c.last().Text(), "could not take it"), 4)
	})
}

func TestConnectionsAreKept(t *testing.T) {
	everyProvider(t, func(c *chat) {
		c.ask(twoPage)
		c.fails(modeltest.RateLimit(0), model.Busy, "")
		c.server.SetScript(nil)
		reused := false
		ctx := httptrace.WithClientTrace(c.Context(), &httptrace.ClientTrace{GotConn: func(i httptrace.GotConnInfo) { reused = i.Reused }})
		if _, err := c.client.Call(ctx, c.Request); err != nil || !reused {
			c.Errorf("reused: %v, error: %v", reused, err)
		}
	})
}

func TestOutputLimitFitsTheModel(t *testing.T) {
	c := newChat(t, "openai/gpt-4o")
	for _, c.MaxOutput = range []int{0, 100_000} {
		c.ask(done)
		same(t, "output limit", c.last().MaxOutput, 16_384)
	}
}

func TestOllamaContextTooSmall(t *testing.T) {
	c := newChat(t, "ollama/"+modeltest.Tiny)
	c.System = strings.Repeat("word", 3000)
	c.ask(done)
	c.System = strings.Repeat("word", 5000)
	same(t, "tokens read", c.fails(done, model.Rejected, "OLLAMA_CONTEXT_LENGTH").Usage.Input, 4096)

	c.Model += "-but-not-listed-as-loaded"
	c.System = strings.Repeat("word", 10_000)
	c.fails(done, model.Rejected, "OLLAMA_CONTEXT_LENGTH")
}

func TestPlainTextGoesAsAStringToChatServers(t *testing.T) {
	c := newChat(t, "custom/scripted")
	c.Messages = []model.Message{{Role: model.User, Parts: []model.Part{{Text: "one", Shared: true}, {Text: "two"}}}, user("three")}
	c.ask(done)
	if body := string(c.last().Body); !strings.Contains(body, `{"role":"user","content":"one\n\ntwo\n\nthree"}]`) {
		t.Errorf("got %s", body)
	}
	same(t, "the caller's own message", len(c.Messages[0].Parts), 2)
}
