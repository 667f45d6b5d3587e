package modeltest_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"deskforce/office/model"
	"deskforce/office/model/modeltest"
)

func start(t *testing.T, script modeltest.Script) (*modeltest.Server, *model.Client) {
	server, err := modeltest.Start(script)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return server, model.New(server.Config())
}

func TestRefusesWhatProvidersRefuse(t *testing.T) {
	const (
		hello  = `{"role":"user","content":"Hello"}`
		call   = `{"role":"assistant","tool_calls":[{"id":"a","type":"function","function":{"name":"f","arguments":"{}"}}]}`
		result = `{"role":"tool","tool_call_id":"a","content":"ok"}`
		marked = `{"type":"text","text":"a","cache_control":{"type":"ephemeral"}}`
	)
	chat := func(messages ...string) string {
		return `{"model":"m","stream":true,"stream_options":{"include_usage":true},"max_tokens":9,"max_completion_tokens":9,"messages":[` + strings.Join(messages, ",") + `]}`
	}
	claude := func(messages string) string {
		return `{"model":"m","stream":true,"max_tokens":9,"messages":[` + messages + `]}`
	}
	responses := func(more string) string {
		return `{"model":"gpt-4o","stream":true,"store":false,"max_output_tokens":9,` + more + `}`
	}
	const custom, gemini, anthropic, openai = "custom/v1/chat/completions", "gemini/v1/chat/completions", "anthropic/v1/messages", "openai/v1/responses"
	for _, tt := range []struct{ path, body, fault string }{
		{custom, chat(hello, call, result), ""},
		{custom, chat(hello, call, hello), "no result straight after"},
		{custom, chat(hello, result), "follows no such call"},
		{custom, chat(hello, call, result, call, result), "unique id"},
		{custom, chat(hello, call, `{"role":"tool","tool_call_id":"a"}`), "no content"},
		{custom, chat(hello, strings.Replace(call, "{}", `{\"a`, 1), result), "not a JSON object"},
		{custom, chat(hello, hello), "alternate"},
		{custom, chat(hello, `{"role":"assistant","content":"Hi"}`), "ends on the assistant"},
		{custom, chat(`{"role":"user","content":[` + marked + `]}`), "no cache breakpoints"},
		{"ollama/v1/chat/completions", strings.Replace(chat(hello), `"max_tokens":9,`, "", 1), "no output limit"},
		{gemini, chat(hello, call, result), "thought_signature"},
		{gemini, strings.Replace(chat(hello), "{", `{"store":false,`, 1), "unknown field"},
		{anthropic, claude(`{"role":"user","content":[{"type":"text","text":" "}]}`), "empty text"},
		{anthropic, claude(`{"role":"user","content":[` + strings.Repeat(marked+",", 4) + marked + `]}`), "5 cache breakpoints"},
		{openai, responses(`"input":[` + hello + `]`), ""},
		{openai, responses(`"input":[` + hello + `],"store":true`), "store:false"},
		{openai, responses(`"input":[` + hello + `],"tools":[{"type":"function","name":"f"}]`), "strict:false"},
		{openai, responses(`"input":[` + hello + `,{"type":"reasoning"},` + hello + `]`), "lacks the item"},
	} {
		server, _ := start(t, nil)
		req, _ := http.NewRequest(http.MethodPost, server.URL+"/"+tt.path, strings.NewReader(tt.body))
		req.Header = http.Header{"Authorization": {"Bearer " + modeltest.Key}, "X-Api-Key": {modeltest.Key}, "Anthropic-Version": {"2023-06-01"}}
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		resp.Body.Close()
		faults := strings.Join(server.Faults(), "\n")
		if (resp.StatusCode == http.StatusBadRequest) != (tt.fault != "") || !strings.Contains(faults, tt.fault) {
			t.Errorf("%s %s: got %d and %q, want %q", tt.path, tt.body, resp.StatusCode, faults, tt.fault)
		}
	}
}

func TestClaudesHistoryMayOnlyGrow(t *testing.T) {
	server, client := start(t, nil)
	r := model.Request{Model: "anthropic/claude-opus-5-5", System: "It is Monday.", Messages: []model.Message{{Role: model.User, Parts: []model.Part{{Text: "Go."}}}}}
	reply, err := client.Call(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	r.System = "It is Tuesday."
	r.Messages = append(r.Messages, reply.Message, model.Message{Role: model.ToolResult, CallID: reply.Message.Calls[0].ID})
	if _, err := client.Call(t.Context(), r); err == nil || !strings.Contains(err.Error(), "different conversation") {
		t.Errorf("got %v and faults %v", err, server.Faults())
	}
}

func TestCallsInFlightAllMissTheCache(t *testing.T) {
	gate := make(chan struct{})
	server, client := start(t, modeltest.Sequence(modeltest.Say("Hi").After(gate)))
	call := func(system string) {
		if _, err := client.Call(t.Context(), model.Request{Model: "anthropic/claude-sonnet-5-5", System: system}); err != nil {
			t.Error(err)
		}
	}
	long := strings.Repeat("word", 600)
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	var both sync.WaitGroup
	for range 2 {
		both.Go(func() {
			defer giveUp()
			call(long)
		})
	}
	if err := server.Wait(ctx, func(calls []modeltest.Call) bool { return len(calls) == 2 }); err != nil {
		t.Error(err)
	}
	close(gate)
	both.Wait()
	for _, system := range []string{long, "Too short.", "Too short."} {
		call(system)
	}
	var got []string
	for _, c := range server.Calls() {
		got = append(got, fmt.Sprint(c.Usage.Cached, "+", c.Usage.CacheWrite))
	}
	if want := "[0+605 0+605 605+0 0+0 0+0]"; fmt.Sprint(got) != want || server.Billed().Cached != 605 {
		t.Errorf("tokens read and written: got %v, want %s", got, want)
	}
}

func TestWaitEndsWithItsContext(t *testing.T) {
	server, _ := start(t, nil)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := server.Wait(ctx, func([]modeltest.Call) bool { return false }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestStandardScript(t *testing.T) {
	server, client := start(t, nil)
	for label, want := range map[string]string{
		"employee=Maya&round=plan":     "propose_plan",
		"employee=Leo&round=work":      "delegate delegate finish",
		"employee=Sam&round=work":      "write_file finish",
		"employee=Leo&round=follow-up": "finish",
		"employee=Maya&round=review":   "finish",
		"employee=Sam&round=meeting":   "",
	} {
		reply, err := client.Call(t.Context(), model.Request{Model: "custom/scripted", Label: label})
		var names []string
		for _, c := range reply.Message.Calls {
			if json.Valid([]byte(c.Arguments)) {
				names = append(names, c.Name)
			}
		}
		if got := strings.Join(names, " "); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", label, got, err, want)
		}
	}
	if leo, work := len(server.Made("Leo", "")), len(server.Made("", "work")); leo != 2 || work != 2 {
		t.Errorf("recorded %d calls by Leo and %d of work, want 2 and 2", leo, work)
	}
	for _, employee := range []string{"Sam", "Kit", "Iris", "Cora"} {
		if path, content := modeltest.StandardFile(employee); len(content) < 4000 || len(content) > 4096 {
			t.Errorf("%s has %d bytes", path, len(content))
		}
	}
}
