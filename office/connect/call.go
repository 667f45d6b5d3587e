package connect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"deskforce/office/work"
)

// A Result is what a tool answered.
type Result struct {
	Text   string
	Files  []File
	Failed bool // by the tool's own account
}

// A File is an image, a sound or another part of a result that is not text.
type File struct {
	MediaType string
	Content   []byte
}

// An Error says why a call has no result.
type Error struct {
	Text string
	// InDoubt says that the server may have acted all the same. Otherwise the call is known not to have run.
	InDoubt bool
}

func (e *Error) Error() string { return e.Text }

// Call calls a tool, once. Its error is an [*Error].
func (h *Hub) Call(ctx context.Context, tool work.OutsideTool, arguments string) (Result, error) {
	s, err := h.server(tool.Server)
	if err != nil {
		return Result{}, &Error{Text: err.Error()}
	}
	if !tool.ReadOnly {
		return s.call(ctx, tool, arguments, 0) // a server that has just answered leaves less in doubt
	}
	result, err := s.call(ctx, tool, arguments, listAge)
	if failure, ok := errors.AsType[*lostSession](err); ok { // which a read need not suffer for
		if result, err = s.call(ctx, tool, arguments, 0); err != nil {
			return result, failure.cause
		}
	}
	return result, err
}

// gaveUp matches the error of a server, or of a bridge to one, that stopped waiting for what it had begun.
var gaveUp = regexp.MustCompile(`(?i)time[d -]*out|deadline exceeded|connection (closed|reset)|socket hang up|ECONNRESET`)

// A lostSession is the failure of a call on a session that may have ended before the call was made.
type lostSession struct{ cause *Error }

func (l *lostSession) Error() string { return l.cause.Text }
func (l *lostSession) Unwrap() error { return l.cause }

func (s *server) call(parent context.Context, tool work.OutsideTool, arguments string, age time.Duration) (Result, error) {
	open, err := s.take(parent, age)
	if err != nil {
		return Result{}, &Error{Text: err.Error()}
	}
	ctx, cancel := context.WithTimeout(parent, s.timeout)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	defer time.AfterFunc(s.timeout+grace, open.end).Stop() // no context ends a write to a server that does not read
	ctx, status := watchStatus(ctx)
	answer, err := open.CallTool(ctx, &mcp.CallToolParams{Name: tool.Name, Arguments: json.RawMessage(arguments)})
	s.release(err)
	if err == nil {
		return s.read(answer), nil
	}
	err = open.process.blame(err)
	refusal, refused := errors.AsType[*unauthorized](err)
	if refused {
		s.noteChallenges(ctx, refusal.challenges)
	}
	network, _ := errors.AsType[*net.OpError](err)
	unsent := refused || network != nil && network.Op == "dial" && status.Load() == 0
	turnedAway := status.Load()/100 == 4 || answered(err) != nil && status.Load() < 500 && !gaveUp.MatchString(answered(err).Message)
	failure := &Error{Text: s.explain(withStatus(err, status), s.timeout), InDoubt: !unsent && !turnedAway}
	if errors.Is(err, mcp.ErrSessionMissing) || errors.Is(err, mcp.ErrConnectionClosed) || ctx.Err() == nil && !open.alive() && !strings.Contains(failure.Text, errTooLarge.Error()) {
		return Result{}, &lostSession{failure}
	}
	return Result{}, failure
}

// take returns a session for one call, which must be released.
func (s *server) take(ctx context.Context, age time.Duration) (*session, error) {
	done, _ := s.refresh(age)
	for {
		select {
		case <-done:
		case <-ctx.Done():
			return nil, errors.New("the work was stopped before the call was sent")
		}
		s.mu.Lock()
		open, problem, asking := s.session, s.problem, s.asking
		if asking == nil && open != nil {
			s.underWay++
		}
		s.mu.Unlock()
		switch {
		case asking != nil: // another refresh has begun, and may end this session
			done = asking
		case open == nil && problem == "":
			return nil, errors.New("the office is closing")
		case open == nil:
			return nil, errors.New(problem)
		default:
			return open, nil
		}
	}
}

func (s *server) release(failure error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.underWay--
	if failure != nil {
		s.listed = time.Time{} // so that a server which hangs is found out, and started again
	}
}

func (s *server) read(answer *mcp.CallToolResult) Result {
	result := Result{Failed: answer.IsError}
	var parts []string
	keep := func(mediaType string, content []byte) {
		result.Files = append(result.Files, File{mediaType, []byte(s.hub.secrets.blot(string(content)))})
	}
	for _, content := range answer.Content {
		switch c := content.(type) {
		case *mcp.TextContent:
			parts = append(parts, c.Text)
		case *mcp.ImageContent:
			keep(c.MIMEType, c.Data)
		case *mcp.AudioContent:
			keep(c.MIMEType, c.Data)
		case *mcp.ResourceLink:
			parts = append(parts, strings.TrimSpace(fmt.Sprintf("%s: %s %s", c.Name, c.URI, c.Description)))
		case *mcp.EmbeddedResource:
			if c.Resource != nil && len(c.Resource.Blob) > 0 {
				keep(c.Resource.MIMEType, c.Resource.Blob)
			} else if c.Resource != nil {
				parts = append(parts, c.Resource.Text)
			}
		}
	}
	result.Text = strings.Join(parts, "\n")
	// Most servers repeat their structured content as text, but some put only a summary there.
	structured, _ := json.Marshal(answer.StructuredContent) // it has just been read as JSON
	if answer.StructuredContent != nil && !json.Valid([]byte(result.Text)) && !holds(structured, result.Text) {
		result.Text = strings.TrimSpace(result.Text + "\n" + string(structured))
	}
	result.Text = strings.ToValidUTF8(s.hub.secrets.blot(result.Text), "\ufffd")
	return result
}

// holds reports whether structured content is only a wrapping of the text.
func holds(structured []byte, text string) bool {
	var wrapped map[string]string
	if json.Unmarshal(structured, &wrapped) != nil || len(wrapped) != 1 {
		return false
	}
	for _, inner := range wrapped {
		return inner == text
	}
	return false
}
