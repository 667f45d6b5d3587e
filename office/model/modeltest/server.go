// Package modeltest is a strict, scripted stand-in for every model provider.
//
// One loopback [Server] speaks Responses, Messages and Chat Completions, with a
// path for each provider. It refuses what that provider is documented to refuse,
// streams with its quirks, and bills by its rules of caching. What the model
// says comes from a [Script], which sees each call in the same form whatever the
// wire format. The server was written from documentation and recorded traffic,
// not checked against the live services.
//
// A token is four bytes. Words in a model's name give it a trait: see [Missing].
//
// The package does not import testing, so that a demonstration can ship it.
package modeltest

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"deskforce/office/model"
	"deskforce/office/work"
)

// The API keys that the server accepts.
const (
	Key        = "sk-modeltest-never-shown"
	RoamingKey = Key + "-roaming" // an Anthropic key that is bound to no workspace
)

// Traits that a model has if its name contains the word, as in "ollama/tiny".
const (
	Missing  = "missing"  // the provider does not have it
	Toolless = "toolless" // it cannot call tools
	Blind    = "blind"    // it refuses images
	Tiny     = "tiny"     // its context is 4,096 tokens
	Thinker  = "thinker"  // a local model that reasons, and wants its reasoning back
	Terse    = "terse"    // it refuses an output limit above 8,192 tokens
)

const (
	tinyContext = 4096
	terseOutput = 8192
)

// A Script says what the model replies. It runs on the call's own goroutine, so
// it may block, and several may run at once.
type Script func(Call) Reply

// A Server plays every provider.
type Server struct {
	URL    string
	http   *http.Server
	ollama sync.Mutex // it serves one call at a time, and the rest wait in silence

	mu      sync.Mutex
	script  Script
	calls   []Call
	turns   map[speaker]int
	cache   map[uint64]bool
	faults  []string
	changed chan struct{} // closed and replaced whenever calls changes
}

// A format is one of the three wire formats.
type format struct {
	parse  func(*Call) error
	stream func(*answer) []string
}

// Start serves a script on a loopback port. A nil script means [Standard].
func Start(script Script) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the scripted model: %w", err)
	}
	s := &Server{
		URL:   "http://" + listener.Addr().String(),
		turns: map[speaker]int{}, cache: map[uint64]bool{}, changed: make(chan struct{}),
	}
	s.SetScript(script)
	mux := http.NewServeMux()
	for _, provider := range model.Providers() {
		path, f := "/chat/completions", format{parseChat, streamChat}
		switch provider {
		case model.OpenAI, model.XAI:
			path, f = "/responses", format{parseResponses, streamResponses}
		case model.Anthropic:
			path, f = "/messages", format{parseMessages, streamMessages}
		}
		mux.HandleFunc("POST /"+provider+"/v1"+path, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, provider, f) })
	}
	mux.HandleFunc("GET /ollama/api/ps", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"models":[{"name":"%s:latest","context_length":%d}]}`, Tiny, tinyContext)
	})
	s.http = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = s.http.Serve(listener) }() // it ends only at Close
	return s, nil
}

// Close stops the server and cuts every call. A script that is blocked stays
// so: let go of it, or use [Reply.After].
func (s *Server) Close() { s.http.Close() }

// SetScript changes the script for later calls. Nil means [Standard].
func (s *Server) SetScript(script Script) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = script
	if script == nil {
		s.script = Standard
	}
}

// Config points every provider at the server.
func (s *Server) Config() model.Config {
	config := model.Config{Endpoints: map[string]model.Endpoint{}}
	for _, provider := range model.Providers() {
		config.Endpoints[provider] = model.Endpoint{Key: Key, BaseURL: s.URL + "/" + provider + "/v1"}
	}
	return config
}

// Env is [Server.Config] as environment variables, in the form NAME=value.
func (s *Server) Env() []string {
	var env []string
	for provider, e := range s.Config().Endpoints {
		prefix := strings.ToUpper(provider)
		env = append(env, prefix+"_API_KEY="+e.Key, prefix+"_BASE_URL="+e.BaseURL)
	}
	slices.Sort(env)
	return env
}

// Models returns one model of each provider, for a suite that runs against all.
func Models() []string {
	return []string{
		"openai/gpt-6.1-sol", "anthropic/claude-sonnet-5-5", "gemini/gemini-3.8-flash", "xai/grok-4.7",
		"openrouter/anthropic/claude-sonnet-5.5", "ollama/" + Thinker, "custom/" + Thinker,
	}
}

// Calls returns the calls that reached the script, in order of arrival.
func (s *Server) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// Made returns the calls of an employee in a round. An empty name matches any.
func (s *Server) Made(employee, round string) []Call {
	return slices.DeleteFunc(s.Calls(), func(c Call) bool {
		return (employee != "" && c.Employee != employee) || (round != "" && c.Round != round)
	})
}

// Billed returns the usage of all calls so far.
func (s *Server) Billed() work.Usage {
	var total work.Usage
	for _, c := range s.Calls() {
		total = total.Plus(c.Usage)
	}
	return total
}

// Faults lists the requests that were refused for breaking a provider's rules.
// A correct client causes none.
func (s *Server) Faults() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.faults)
}

// Wait blocks until the calls satisfy done, which is asked again whenever a call
// arrives or is answered.
func (s *Server) Wait(ctx context.Context, done func([]Call) bool) error {
	for {
		s.mu.Lock()
		calls, changed := slices.Clone(s.calls), s.changed
		s.mu.Unlock()
		if done(calls) {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return fmt.Errorf("still waiting after %d model calls: %w", len(calls), ctx.Err())
		}
	}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, provider string, f format) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	c := newCall(r, provider, body)
	switch key := c.key(); {
	case provider == model.Ollama:
		s.ollama.Lock()
		defer s.ollama.Unlock()
	case key == RoamingKey && r.Header.Get("Anthropic-Workspace-Id") == "":
		failure{kind: invalid, detail: "anthropic-workspace-id is required when authenticating with an identity-linked API key"}.write(w, c)
		return
	case key != Key && key != RoamingKey:
		failure{kind: badKey, detail: key}.write(w, c)
		return
	}
	err = f.parse(&c)
	if err == nil {
		err = c.check()
	}
	if err != nil {
		s.mu.Lock()
		s.faults = append(s.faults, fmt.Sprintf("%s would refuse %s: %v", provider, c, err))
		s.mu.Unlock()
		failure{kind: invalid, detail: err.Error()}.write(w, c)
		return
	}
	if refusal := c.beyondModel(); refusal.kind != none {
		refusal.write(w, c)
		return
	}
	s.play(w, r, c, f)
}

// play runs the script for a call that the provider accepted, and sends its reply.
func (s *Server) play(w http.ResponseWriter, r *http.Request, c Call, f format) {
	bill := c.price()
	script := s.admit(&c, &bill)
	reply := script(c)
	if reply.gate != nil {
		select {
		case <-reply.gate:
		case <-r.Context().Done():
		}
	}
	switch {
	case reply.failure.kind != none:
		s.settle(c, work.Usage{}, 0, nil)
		if reply.quirks&InStream != 0 {
			reply.failure.stream(w, c, f.stream(newAnswer(c, Reply{}, bill.usage))[0])
		} else {
			reply.failure.write(w, c)
		}
	case r.Context().Err() != nil:
		s.settle(c, bill.usage, 0, nil)
	default:
		a := newAnswer(c, reply, bill.usage)
		events := f.stream(a)
		if a.has(Cut | Stalled | Overloaded) {
			events = a.breakOff(events)
		}
		s.settle(c, a.usage, a.fee(), bill.writes)
		a.send(w, r, events)
	}
}

// admit records a call and looks its prompt up in the cache.
func (s *Server) admit(c *Call, b *bill) Script {
	s.mu.Lock()
	defer s.mu.Unlock()
	who := speaker{c.Request, c.Task, c.Employee, c.Round}
	c.Turn, c.number = s.turns[who], len(s.calls)
	s.turns[who]++
	s.calls = append(s.calls, *c)
	b.read(s.cache)
	s.notify()
	return s.script
}

// settle records what a call is billed. Only now can others read what it caches.
func (s *Server) settle(c Call, usage work.Usage, fee work.Money, prefixes []prefix) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.Usage, c.Cost, c.Answered = usage, c.spec().Cost(usage)+fee, time.Now()
	s.calls[c.number] = c
	for _, p := range prefixes {
		s.cache[p.hash] = true
	}
	s.notify()
}

func (s *Server) notify() {
	close(s.changed)
	s.changed = make(chan struct{})
}
