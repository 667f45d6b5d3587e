package model

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/sashabaranov/go-openai"
)

// LabelHeader carries [Request.Label].
const LabelHeader = "X-Deskforce-Call"

const (
	maxStreamBytes    = 64 << 20 // the longest output limit, at a token to a chunk, with room to spare
	maxEventBytes     = 16 << 20
	maxComplaintBytes = 16 << 10
	maxCalls          = 256 // in one reply

	// A server that sends keep-alives and nothing else gets this many stall periods.
	stallsPerCall = 12
	drainTime     = 500 * time.Millisecond
)

var (
	errStalled  = errors.New("stalled")
	errTooLarge = errors.New("reply too large")
)

// An exchange is the HTTP client that a provider's library uses for one call.
// The libraries lose the headers and half the bodies of failures, wait for ever
// and take a cut stream for a whole one, so all that is handled beneath them.
type exchange struct {
	target
	client *Client
	label  string
	body   []byte // replaces the library's request body, if set

	caller   context.Context
	ctx      context.Context // also ends at a stall
	cancel   context.CancelCauseFunc
	watchdog *time.Timer
	deadline time.Time
	sent     atomic.Bool // the request may have reached the provider
	response io.ReadCloser
	doomed   bool // its connection will be kept, though the server is about to close it
}

func (c *Client) open(ctx context.Context, t target, label string) *exchange {
	x := &exchange{target: t, client: c, label: label, caller: ctx, deadline: time.Now().Add(stallsPerCall * c.config.Stall)}
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { x.sent.Store(true) }})
	x.ctx, x.cancel = context.WithCancelCause(ctx)
	x.watchdog = time.AfterFunc(c.config.Stall, func() { x.cancel(errStalled) })
	return x
}

// drain reads what follows a finished reply, so that the connection can be used again.
func (x *exchange) drain() {
	x.watchdog.Reset(drainTime)
	_, _ = io.CopyN(io.Discard, x.response, maxComplaintBytes)
}

func (x *exchange) close() {
	x.watchdog.Stop()
	if x.response != nil {
		x.response.Close()
	}
	if x.doomed {
		x.client.http.CloseIdleConnections()
	}
	x.cancel(nil)
}

// openAI returns a go-openai client that sends through the exchange.
func (x *exchange) openAI() *openai.Client {
	config := openai.DefaultConfig(x.Key)
	config.BaseURL, config.HTTPClient = x.BaseURL, x
	return openai.NewClientWithConfig(config)
}

// Do sends the request. A failure status comes back as an [*Error], and the
// body of a success holds nothing but data events.
func (x *exchange) Do(req *http.Request) (*http.Response, error) {
	if x.label != "" {
		req.Header.Set(LabelHeader, x.label)
	}
	if x.body != nil {
		body := x.body
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}
	_, req.Close = x.client.hangsUp.Load(x.BaseURL)
	resp, err := x.client.http.Do(req)
	if err != nil {
		return nil, err
	}
	x.response = resp.Body
	if x.doomed = !req.Close && resp.Header.Get("Server") == "llama.cpp"; x.doomed {
		x.client.hangsUp.Store(x.BaseURL, true)
	}
	if resp.StatusCode != http.StatusOK {
		body, _ := io.ReadAll(io.LimitReader(resp.Body, maxComplaintBytes))
		return nil, x.classify(resp.StatusCode, resp.Header, body)
	}
	lines := bufio.NewScanner(&watched{x: x})
	lines.Buffer(nil, maxEventBytes)
	resp.Body = io.NopCloser(&events{x: x, lines: lines})
	return resp, nil
}

// watched reads a response, putting off the watchdog while bytes arrive.
type watched struct {
	x    *exchange
	size int
}

func (w *watched) Read(p []byte) (int, error) {
	w.x.watchdog.Reset(min(w.x.client.config.Stall, time.Until(w.x.deadline)))
	n, err := w.x.response.Read(p)
	if w.size += n; w.size > maxStreamBytes {
		return 0, errTooLarge
	}
	return n, err
}

// events passes on a stream's data lines, each as an event of its own. It drops
// comments and blank lines, and ends with an [*Error] at a complaint.
type events struct {
	x       *exchange
	lines   *bufio.Scanner
	pending bytes.Buffer
	began   bool
	stray   []byte // what came instead of a stream
}

func (e *events) Read(p []byte) (int, error) {
	for e.pending.Len() == 0 {
		if !e.lines.Scan() {
			return 0, e.end()
		}
		line := bytes.TrimPrefix(e.lines.Bytes(), []byte("\uFEFF"))
		data, ok := bytes.CutPrefix(line, []byte("data:"))
		if !ok {
			if !e.began && len(e.stray) < maxComplaintBytes && !bytes.HasPrefix(line, []byte(":")) && !bytes.HasPrefix(line, []byte("event:")) {
				e.stray = append(e.stray, line...)
			}
			continue
		}
		e.began = true
		if bytes.Count(data, []byte(`"error"`)) > bytes.Count(data, []byte(`"error":null`)) {
			if _, failed := parseComplaint(data); failed {
				return 0, e.x.midStream(data)
			}
		}
		if data = bytes.TrimSpace(data); len(data) > 0 {
			e.pending.WriteString("data: ")
			e.pending.Write(data)
			e.pending.WriteString("\n\n")
		}
	}
	return e.pending.Read(p)
}

// end says why there are no more events.
func (e *events) end() error {
	if err := e.lines.Err(); err != nil {
		return err
	}
	if e.began || len(bytes.TrimSpace(e.stray)) <= len("data:") {
		return io.EOF
	}
	if _, failed := parseComplaint(e.stray); failed {
		return e.x.midStream(e.stray)
	}
	return &Error{Kind: Rejected, Billable: true, Message: fmt.Sprintf(
		"%s did not answer with a stream. Check that %s is the address of its API, then retry.", e.x.title, e.x.urlVariable())}
}

// midStream classifies a complaint that came after the provider accepted the call.
func (x *exchange) midStream(body []byte) *Error {
	e := x.classify(0, nil, body)
	e.Billable = true
	return e
}

// explain says why a draft is unfinished. err is whatever ended its stream, if anything.
func (x *exchange) explain(err error, d *draft) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		e.Usage = d.usage
		return e
	}
	e := &Error{Kind: Outage, Billable: x.sent.Load(), Usage: d.usage}
	switch {
	case x.caller.Err() != nil:
		e.Kind, e.Message, e.cause = Interrupted, "The call was stopped.", x.caller.Err()
	case errors.Is(context.Cause(x.ctx), errStalled):
		e.Message = x.title + " stopped answering and the call timed out. Try again later."
	case errors.Is(err, errTooLarge), errors.Is(err, bufio.ErrTooLong):
		e.Kind, e.Message = Rejected, fmt.Sprintf("The reply from %s was too large to use. Retry, or choose another model.", x.id)
	case !e.Billable:
		if wrapped, ok := errors.AsType[*url.Error](err); ok {
			err = wrapped.Err // the address may hold a secret
		}
		e.Message = fmt.Sprintf("%s could not be reached.%s Check the network and %s.", x.title, x.quote(fmt.Sprint(err)), x.urlVariable())
	default:
		e.Message = x.title + " broke off before its reply was complete. Try again later."
	}
	return e
}
