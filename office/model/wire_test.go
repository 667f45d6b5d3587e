package model_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"deskforce/office/model"
	"deskforce/office/model/modeltest"
	"deskforce/office/work"

	"pgregory.net/rapid"
)

// serving returns a client whose every provider is the handler.
func serving(t testing.TB, stall time.Duration, handler http.HandlerFunc) *model.Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	config := model.Config{Endpoints: map[string]model.Endpoint{}, Stall: stall}
	for _, provider := range model.Providers() {
		config.Endpoints[provider] = model.Endpoint{Key: modeltest.Key, BaseURL: server.URL}
	}
	client := model.New(config)
	t.Cleanup(client.Close)
	return client
}

// A replay is a client whose server sends whatever bytes it is given.
type replay struct {
	client *model.Client
	body   atomic.Pointer[string]
}

func newReplay(t testing.TB) *replay {
	r := &replay{}
	r.client = serving(t, 0, func(w http.ResponseWriter, req *http.Request) {
		_, _ = io.Copy(io.Discard, req.Body)
		fmt.Fprint(w, *r.body.Load())
	})
	return r
}

func (r *replay) call(t testing.TB, name, body string) (model.Reply, error) {
	r.body.Store(&body)
	return r.client.Call(t.Context(), model.Request{Model: name})
}

func stream(events ...string) string { return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n" }

func fragments(each ...string) string {
	var events []string
	for _, f := range each {
		events = append(events, `{"choices":[{"delta":{"tool_calls":[`+f+`]}}]}`)
	}
	return stream(append(events, stop)...)
}

const stop = `{"choices":[{"delta":{},"finish_reason":"stop"}]}`

func TestNewFieldsAndEventsAreIgnored(t *testing.T) {
	r := newReplay(t)
	for name, body := range map[string]string{
		"custom/m": stream(`{"choices":[{"delta":{"content":"Hi","refusal":null,"audio":{"id":1}},"logprobs":[]}],"error":null}`,
			stop, `{"usage":{"prompt_tokens":3,"completion_tokens":1,"cost":{"total":1}}}`),
		"openai/m": stream(`{"type":"response.hologram.delta","delta":{"x":1}}`, `{"type":"response.completed","response":{"mood":"good","output":[`+
			`{"type":"hologram"},{"type":"message","content":[{"text":"Hi"}]}],"usage":{"input_tokens":3,"output_tokens":1}}}`),
		"anthropic/m": stream(`{"type":"hologram"}`, `{"type":"content_block_start","index":0,"content_block":{"type":"hologram"}}`,
			`{"type":"content_block_start","index":1,"content_block":{"type":"text","text":"Hi","citations":[]}}`,
			`{"type":"message_delta","delta":{"stop_reason":"new"},"usage":{"input_tokens":3,"output_tokens":1,"tier":"x"}}`),
	} {
		for _, body := range []string{body, "\uFEFF" + strings.NewReplacer("\n", "\r\n", "data: ", "data:").Replace(body)} {
			reply, err := r.call(t, name, body)
			if err != nil || reply.Message.Text() != "Hi" || reply.Usage != (work.Usage{Input: 3, Output: 1}) {
				t.Errorf("%s: got %+v, %v", name, reply, err)
			}
		}
	}
}

func TestCallFragments(t *testing.T) {
	r := newReplay(t)
	want := []model.ToolCall{{Name: "f", Arguments: `{"a":1}`}, {Name: "f", Arguments: `{"b":2}`}}
	for name, body := range map[string]string{
		"interleaved": fragments(`{"index":0,"id":"x","function":{"name":"f","arguments":"{\"a\""}}`, `{"index":1,"id":"y","function":{"name":"f"}}`,
			`{"index":0,"function":{"arguments":":1}"}}`, `{"index":1,"function":{"arguments":"{\"b\":2}"}}`),
		"every index 0": fragments(`{"index":0,"id":"x","function":{"name":"f","arguments":"{\"a\":1}"}}`, `{"index":0,"id":"y","function":{"name":"f","arguments":""}}`,
			`{"index":0,"function":{"arguments":"{\"b\":2}"}}`),
		"one chunk, no index or id": fragments(`{"function":{"name":"f","arguments":{"a":1}}},{"function":{"name":"f","arguments":{"b":2}}}`),
		"name on every fragment": fragments(`{"index":0,"id":"x","function":{"name":"f","arguments":"{\"a\""}}`, `{"index":0,"id":"x","function":{"name":"f","arguments":":1}"}}`,
			`{"index":0,"id":"x","function":{"name":"f","arguments":""}}`, `{"index":1,"id":"y","function":{"name":"f","arguments":"{\"b\":2}"}}`),
		"name after the id": fragments(`{"index":0,"id":"x","function":{"arguments":null}}`, `{"index":0,"function":{"name":"f","arguments":"{\"a\":1}"}}`,
			`{"index":1,"function":{"name":"f","arguments":"{\"b\":2}"}}`),
	} {
		reply, err := r.call(t, "custom/m", body)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		same(t, name, withoutIDs(reply.Message.Calls), want)
	}
}

func TestAnySplitOfArgumentsIsReassembled(t *testing.T) {
	r := newReplay(t)
	rapid.Check(t, func(rt *rapid.T) {
		indexed, named := rapid.Bool().Draw(rt, "indexed"), rapid.Bool().Draw(rt, "with ids")
		var want []model.ToolCall
		var each []string
		for i := range rapid.IntRange(1, 4).Draw(rt, "calls") {
			call := modeltest.Write("a", rapid.String().Draw(rt, "content"))
			want = append(want, call)
			f := map[string]any{"function": map[string]string{"name": call.Name}}
			if named {
				f["id"] = fmt.Sprint("id", i)
			}
			for rest := []rune(call.Arguments); ; {
				if indexed {
					f["index"] = i
				}
				data, _ := json.Marshal(f)
				if each = append(each, string(data)); len(rest) == 0 {
					break
				}
				n := rapid.IntRange(1, len(rest)).Draw(rt, "piece")
				f, rest = map[string]any{"function": map[string]string{"arguments": string(rest[:n])}}, rest[n:]
			}
		}
		reply, err := r.call(t, "custom/m", fragments(each...))
		if got := withoutIDs(reply.Message.Calls); err != nil || fmt.Sprint(got) != fmt.Sprint(want) {
			rt.Fatalf("got %v, %v; want %v", got, err, want)
		}
	})
}

func TestRunningUsageIsNeitherSummedNorTrusted(t *testing.T) {
	r := newReplay(t)
	running := `{"choices":[{"delta":{"content":"a"}}],"usage":{"prompt_tokens":9,"completion_tokens":1}}`
	reply, _ := r.call(t, "gemini/m", stream(running, running, stop, `{"usage":{"prompt_tokens":9,"completion_tokens":2,"total_tokens":40}}`))
	same(t, "usage", reply.Usage, work.Usage{Input: 9, Output: 31})
	reply, _ = r.call(t, "gemini/m", stream(running, stop))
	same(t, "estimated", reply.Estimated, true)
}

func TestRedactedAndUnsignedThinking(t *testing.T) {
	reply, _ := newReplay(t).call(t, "anthropic/m", stream(
		`{"type":"content_block_start","index":0,"content_block":{"type":"redacted_thinking","data":"abc"}}`,
		`{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"x","name":"f","input":{"a":1}}}`,
		`{"type":"content_block_start","index":2,"content_block":{"type":"thinking","thinking":"cut sh"}}`,
		`{"type":"message_delta","delta":{"stop_reason":"max_tokens"}}`))
	same(t, "kept", string(reply.Message.Raw), `[{"type":"redacted_thinking","data":"abc"},{"type":"tool_use"}]`)
	same(t, "calls", reply.Message.Calls, []model.ToolCall{{ID: "x", Name: "f", Arguments: `{"a":1}`}})
}

func TestUnencryptedReasoningIsNotReplayed(t *testing.T) {
	reply, _ := newReplay(t).call(t, "xai/m", stream(`{"type":"response.completed","response":{"output":[`+
		`{"type":"reasoning","id":"rs_1","summary":[]},{"type":"function_call","id":"fc_1","call_id":"x","name":"f","arguments":"{}"}]}}`))
	same(t, "kept", string(reply.Message.Raw), `[{"type":"function_call"}]`)
}

func TestOddSuccesses(t *testing.T) {
	r := newReplay(t)
	for _, tt := range []struct {
		body   string
		kind   model.Kind
		words  string
		cutOff bool
	}{
		{"", model.Outage, "broke off", false},
		{stream("[DONE]"), model.Outage, "broke off", true},
		{stream("not JSON", stop), model.Outage, "broke off", true},
		{stream(`{"choices":[{"finish_reason":"error"}]}`), model.Outage, "server error", false},
		{"<!doctype html>\n<h1>Sign in</h1>", model.Rejected, "CUSTOM_BASE_URL", false},
		{`{"choices":[{"message":{"content":"Hi"}}]}`, model.Rejected, "did not answer with a stream", true},
		{"{\n\"error\": {\"code\": 429, \"message\": \"Slow\"}\n}", model.Busy, "rate", false},
		{stream(`{"error":"no room for ` + modeltest.Key + `"}`), model.Outage, "no room for [key]", false},
		{stream(`{"error":"` + strings.Repeat("é", 5000) + `"}`), model.Outage, "é…", false},
		{fragments(strings.Repeat(`{"function":{"name":"f"}},{"function":{"name":"g"}},`, 200) + "{}"), model.Rejected, "too large", true},
	} {
		_, err := r.call(t, "custom/m", tt.body)
		same(t, "cut off at "+tt.words, wantError(t, err, tt.kind, tt.words).CutOff, tt.cutOff)
	}
}

func TestEndlessReplies(t *testing.T) {
	for _, tt := range []struct {
		name, piece string
		stall       time.Duration
		kind        model.Kind
		words       string
	}{
		{"one line", strings.Repeat("x", 1<<20), 0, model.Rejected, "too large"},
		{"many lines", ":" + strings.Repeat("x", 1<<20) + "\n", 0, model.Rejected, "too large"},
		{"only keep-alives", ":\n", 20 * time.Millisecond, model.Outage, "timed out"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			client := serving(t, tt.stall, func(w http.ResponseWriter, _ *http.Request) {
				for err := error(nil); err == nil; err = http.NewResponseController(w).Flush() {
					fmt.Fprint(w, tt.piece)
				}
			})
			_, err := client.Call(t.Context(), model.Request{Model: "custom/m"})
			wantError(t, err, tt.kind, tt.words)
		})
	}
}

func TestFinishedReplyDoesNotWaitForTheServerToHangUp(t *testing.T) {
	client := serving(t, 0, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprint(w, stream(stop, "[DONE]"))
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	if _, err := client.Call(t.Context(), model.Request{Model: "custom/m"}); err != nil {
		t.Error(err)
	}
}

func TestConnectionsToLlamaCppAreNotReused(t *testing.T) {
	var seen sync.Map
	client := serving(t, 0, func(w http.ResponseWriter, r *http.Request) {
		if _, reused := seen.LoadOrStore(r.RemoteAddr, true); reused {
			panic(http.ErrAbortHandler)
		}
		w.Header().Set("Server", "llama.cpp")
		fmt.Fprint(w, stream(stop, "[DONE]"))
	})
	for range 3 {
		if _, err := client.Call(t.Context(), model.Request{Model: "custom/m"}); err != nil {
			t.Error(err)
		}
	}
}

func TestStatuses(t *testing.T) {
	for _, tt := range []struct {
		model, header, body string
		status              int
		kind                model.Kind
		words               string
		wait                time.Duration
	}{
		{"openrouter/m", "Retry-After: 3", `{"error":{"code":402}}`, 402, model.Busy, "rate", 3 * time.Second},
		{"custom/m", "Retry-After: Fri, 01 Jan 2027 00:00:30 GMT", "", 503, model.Outage, "server error", 30 * time.Second},
		{"custom/m", "Retry-After: 99999999", "", 429, model.Busy, "rate", 24 * time.Hour},
		{"custom/m", "Retry-After: soon", "<html>", 504, model.Outage, "server error", 0},
		{"custom/m", "Location: /elsewhere", "", 307, model.Rejected, "has moved", 0},
		{"custom/m", "X: y", `{"error":{"message":"tools param requires --jinja flag"}}`, 500, model.Rejected, "--jinja", 0},
		{"gemini/m", "X: y", `[{"error":{"details":[{"violations":[{"quotaId":"RequestsPerDayPerProject"}]}]}}]`, 429, model.Rejected, "daily quota", 0},
		{"anthropic/m", "X: y", `{"error":{"message":"Your credit balance is too low"}}`, 400, model.Rejected, "out of credit", 0},
		{"anthropic/m", "X: y", "", 413, model.Overflow, "too long", 0},
		{"custom/m", "X: y", "upstream is warming up", 503, model.Outage, "upstream is warming up", 0},
		{"custom/m", "X: y", `{"detail":"No such route"}`, 422, model.Rejected, "No such route", 0},
		{"openai/m", "X: y", `{"error":{"message":"Please try again in 1m2.5s."}}`, 429, model.Busy, "1m2.5s", 62500 * time.Millisecond},
		{"ollama/m", "X: y", "", 404, model.Rejected, "ollama pull m", 0},
	} {
		client := serving(t, 0, func(w http.ResponseWriter, _ *http.Request) {
			name, value, _ := strings.Cut(tt.header, ": ")
			w.Header().Set(name, value)
			w.Header().Set("Date", "Fri, 01 Jan 2027 00:00:00 GMT")
			w.WriteHeader(tt.status)
			fmt.Fprint(w, tt.body)
		})
		_, err := client.Call(t.Context(), model.Request{Model: tt.model})
		if e := wantError(t, err, tt.kind, tt.words); e.RetryAfter != tt.wait || e.CutOff {
			t.Errorf("%s %d: got %+v", tt.model, tt.status, e)
		}
	}
}

// record returns the bytes that the scripted provider streams for a reply.
func record(c *chat, scripted modeltest.Reply) string {
	request := c.Request
	c.ask(scripted)
	c.Request = request
	path := map[string]string{model.OpenAI: "/responses", model.XAI: "/responses", model.Anthropic: "/messages"}[model.Provider(c.Model)]
	if path == "" {
		path = "/chat/completions"
	}
	url := c.server.Config().Endpoints[model.Provider(c.Model)].BaseURL + path
	req, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(c.last().Body))
	if err != nil {
		c.Fatal(err)
	}
	req.Header, req.Close = c.last().Header, true
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		c.Fatal(err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		c.Fatal(err)
	}
	return string(body)
}

func TestNoPrefixOfAStreamGivesPartOfAReply(t *testing.T) {
	everyProvider(t, func(c *chat) {
		scripted := modeltest.Reply{Text: "Writing.", Calls: []model.ToolCall{modeltest.Write("a", "b"), modeltest.Finish("Done.")}}
		body, r := record(c, scripted), newReplay(c)
		for n := len(body); n >= 0; n -= 23 {
			reply, err := r.call(c, c.Model, body[:n])
			if err != nil && n < len(body) {
				wantError(c, err, model.Outage, "broke off")
				continue
			}
			same(c, fmt.Sprint("calls after ", n, " bytes"), withoutIDs(reply.Message.Calls), scripted.Calls)
		}
	})
}

// FuzzStream checks that whatever a server sends ends in an Error or a usable reply.
func FuzzStream(f *testing.F) {
	names := modeltest.Models()
	for i, name := range names {
		f.Add(uint8(i), record(newChat(f, name), modeltest.Reply{Text: "Hi", Calls: []model.ToolCall{modeltest.Finish("a"), modeltest.Finish("b")}}))
	}
	r := newReplay(f)
	f.Fuzz(func(t *testing.T, i uint8, body string) {
		reply, err := r.call(t, names[int(i)%len(names)], body)
		if err != nil {
			if e, ok := err.(*model.Error); !ok || e.Kind == "" || e.Message == "" { //nolint:errorlint // it must not be wrapped
				t.Fatalf("got %#v", err)
			}
			return
		}
		if u := reply.Usage; min(u.Input, u.Cached, u.CacheWrite, u.Output) < 0 || u.Total() == 0 || reply.Cost < 0 {
			t.Errorf("usage %+v, cost %d", u, reply.Cost)
		}
		seen := map[string]bool{"": true}
		for _, call := range reply.Message.Calls {
			if seen[call.ID] || call.Name == "" || call.Arguments == "" {
				t.Errorf("malformed call %+v", call)
			}
			seen[call.ID] = true
		}
		if _, err := json.Marshal(reply.Message); err != nil {
			t.Errorf("the reply cannot be stored: %v", err)
		}
	})
}

// BenchmarkCall sends a 12 KB prompt and reads a 4 KB file back in 64-byte
// pieces. The server replays a recording, so nearly all the time is the client's.
func BenchmarkCall(b *testing.B) {
	for _, name := range []string{"custom/scripted", "openai/gpt-6.1-sol", "anthropic/claude-sonnet-5-5"} {
		b.Run(model.Provider(name), func(b *testing.B) {
			c, r := newChat(b, name), newReplay(b)
			c.Messages = []model.Message{user(strings.Repeat("A line of the \"prompt\".\n", 500))}
			r.body.Store(new(record(c, modeltest.Use(modeltest.Write(modeltest.StandardFile("Sam")), modeltest.Finish("Done.")))))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := r.client.Call(b.Context(), c.Request); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
