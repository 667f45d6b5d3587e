package connect

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"deskforce/office/work"
)

const (
	listAge     = time.Minute // after which a server is asked for its tools again
	maxTools    = 2000
	maxListSize = 8 << 20
	maxMessage  = 16 << 20

	// lastWithSessions is tried before the stateless protocol, because some older servers exit, or never
	// answer, if the first thing that they hear is not initialize.
	lastWithSessions = "2025-11-25"
)

// A server is one connection as it now stands.
type server struct {
	setup
	hub    *Hub
	life   context.Context
	retire context.CancelFunc
	// stranger has it leave out the sign-in, to learn how the server asks for one.
	stranger bool

	mu       sync.Mutex
	session  *session
	tools    []work.OutsideTool
	listed   time.Time
	problem  string        // of the last refresh
	asking   chan struct{} // closed when the refresh that is under way ends
	began    time.Time     // of the last refresh
	underWay int           // calls
}

// A session is an open line to a server.
type session struct {
	*mcp.ClientSession
	end     context.CancelFunc
	over    chan struct{}
	process *process // nil over HTTP
}

func (s *session) alive() bool {
	select {
	case <-s.over:
		return false
	default:
		return true
	}
}

func newServer(h *Hub, s setup) *server {
	life, retire := context.WithCancel(h.life)
	return &server{setup: s, hub: h, life: life, retire: retire, problem: s.problem}
}

func (s *server) state() work.Connection {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := work.Connection{Name: s.name, Tools: s.tools, Problem: s.problem}
	if s.asking != nil && s.session == nil {
		c.Problem, c.Starting = cmp.Or(c.Problem, "it has not answered yet"), c.Problem == ""
	}
	return c
}

// refresh sees to it that the server is running, and that its list of tools is no older than age. It goes on
// whether or not anybody waits for done.
func (s *server) refresh(age time.Duration) (done <-chan struct{}, began time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.asking != nil {
		return s.asking, s.began
	}
	asking, open := make(chan struct{}), s.session
	if open != nil && !open.alive() {
		open, s.session = nil, nil
	}
	// A server that is busy with a call may be slow to list its tools, and must not be ended for that.
	current := open != nil && (time.Since(s.listed) < age || s.underWay > 0)
	if current || s.setup.problem != "" || !s.hub.spawn(func() { s.ask(open, asking) }) {
		close(asking)
		return asking, s.began
	}
	s.asking, s.began = asking, time.Now()
	if s.problem != "" {
		s.began = s.began.Add(-briefer)
	}
	return asking, s.began
}

// briefer is taken off the wait for a server that failed the last time.
const briefer = 4 * time.Second

// ask lists the server's tools, on a new session if the open one does not answer.
func (s *server) ask(open *session, done chan struct{}) {
	defer close(done)
	var tools []work.OutsideTool
	var err error
	if open != nil {
		ctx, cancel := context.WithTimeout(s.life, s.hub.patience/4)
		tools, err = s.list(ctx, open)
		cancel()
	}
	if open == nil || err != nil {
		if open != nil {
			open.end()
		}
		open, tools, err = s.start(s.life)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.session, s.tools, s.listed, s.problem, s.asking = open, tools, time.Now(), "", nil
	if err != nil {
		s.problem = s.explain(err, s.hub.patience)
	}
}

func (s *server) start(ctx context.Context) (*session, []work.OutsideTool, error) {
	ctx, cancel := context.WithTimeout(ctx, s.hub.patience)
	defer cancel()
	open, err := s.dial(ctx)
	if err != nil {
		return nil, nil, err
	}
	tools, err := s.list(ctx, open)
	if err != nil {
		defer open.end()
		return nil, nil, open.process.blame(err)
	}
	return open, tools, nil
}

// dial opens a session in whichever version and transport the server speaks.
func (s *server) dial(ctx context.Context) (*session, error) {
	ctx, status := watchStatus(ctx)
	open, err := s.open(ctx, s.transport == "sse", lastWithSessions)
	if err == nil {
		return open, nil
	}
	unknown := slices.Contains([]int32{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed}, status.Load())
	if unknown || answered(err) != nil {
		if open, err := s.open(ctx, s.transport == "sse", ""); err == nil {
			return open, nil
		}
	}
	if unknown && s.transport == "" {
		if open, err := s.open(ctx, true, lastWithSessions); err == nil {
			return open, nil
		}
	}
	return nil, withStatus(err, status)
}

// open opens a session that lasts until it is ended or the server is retired. ctx bounds only the opening.
func (s *server) open(ctx context.Context, sse bool, version string) (_ *session, err error) {
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	open := &session{end: end, over: make(chan struct{})}
	forget := context.AfterFunc(s.life, end)
	context.AfterFunc(life, func() { forget() })
	opening := context.AfterFunc(ctx, end)
	defer opening()
	var transport mcp.Transport
	switch {
	case s.command != "":
		if open.process, err = s.startProcess(life); err != nil {
			end()
			return nil, err
		}
		transport = open.process.transport
	case sse:
		transport = &mcp.SSEClientTransport{Endpoint: s.address, HTTPClient: s.httpClient(life)}
	default:
		transport = &mcp.StreamableClientTransport{Endpoint: s.address, HTTPClient: s.httpClient(life), DisableStandaloneSSE: true}
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "deskforce", Version: cmp.Or(s.hub.config.Version, "0")}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	if open.ClientSession, err = client.Connect(life, transport, &mcp.ClientSessionOptions{ProtocolVersion: version}); err != nil {
		defer end()
		return nil, cmp.Or(ctx.Err(), open.process.blame(err))
	}
	watch := func() {
		context.AfterFunc(life, func() { open.Close() })
		_ = open.Wait() // the next refresh finds out why
		close(open.over)
		end()
	}
	if !s.hub.spawn(watch) {
		end()
		return nil, errors.Join(context.Canceled, open.Close())
	}
	return open, nil
}

func (s *server) list(ctx context.Context, open *session) (tools []work.OutsideTool, _ error) {
	size, cursor := 0, ""
	for range maxTools { // pages
		page, err := open.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
		if refusal := answered(err); refusal != nil && refusal.Code == jsonrpc.CodeMethodNotFound {
			return nil, nil // it offers only prompts or resources
		}
		if err != nil {
			return nil, err
		}
		for _, t := range page.Tools {
			schema := []byte(`{"type":"object"}`)
			if t.InputSchema != nil {
				schema, _ = json.Marshal(t.InputSchema) // it has just been read as JSON
			}
			tools = append(tools, work.OutsideTool{
				Server: s.name, Name: t.Name, ReadOnly: t.Annotations != nil && t.Annotations.ReadOnlyHint,
				Description: s.hub.secrets.blot(cmp.Or(t.Description, t.Title)), Schema: s.hub.secrets.blot(string(schema)),
			})
			size += len(t.Name) + len(t.Description) + len(schema)
		}
		if len(tools) > maxTools || size > maxListSize {
			break
		}
		cursor = page.NextCursor
		if cursor == "" {
			return tools, nil
		}
	}
	return nil, fmt.Errorf("it lists more than %d tools, or %d MB of them: have it offer fewer", maxTools, maxListSize>>20)
}

// answered returns the error that the server itself replied with, or nil if err is another.
func answered(err error) *jsonrpc.Error {
	const rejectedByTransport = -32005 // the SDK's own
	refusal, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok || refusal.Code == rejectedByTransport {
		return nil
	}
	return refusal
}

// explain words an error for people and models, without secrets.
func (s *server) explain(err error, limit time.Duration) string {
	text := err.Error()
	failed, overHTTP := errors.AsType[*url.Error](err)
	status, hasStatus := errors.AsType[statusError](err)
	switch refusal := answered(err); {
	case errors.Is(err, context.DeadlineExceeded):
		text = fmt.Sprintf("it did not answer in %v", limit)
	case hasStatus:
		text = status.Error()
	case refusal != nil:
		text = "it answered: " + refusal.Message
	case overHTTP:
		text = failed.Err.Error() // without the address, which may hold a key
	}
	return work.Headline(strings.Join(strings.Fields(work.WithoutPaths(s.hub.secrets.blot(text))), " "), 500)
}
