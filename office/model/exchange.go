package model

import (
	"bufio"
	"bytes"
	"cmp"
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
	stallsPerCall = 4
	drainTime     = 500 * time.Millisecond
)

var (
	errStalled  = errors.New("stalled")
	errTimeUp   = errors.New("time limit reached")
	errTooLarge = errors.New("reply too large")
)

// An exchange is the HTTP client that a provider's library uses for one call.
// The libraries lose the headers and half the bodies of failures, wait for ever
// and take a cut stream for a whole one, so all that is handled beneath them.
type exchange struct {
	target
	client      *Client
	label       string
	amendment   amendment // to the library's request
	namedEvents bool      // the library wants an event line before each data line

	caller   context.Context
	ctx      context.Context // also ends at a stall
	cancel   context.CancelCauseFunc
	watchdog *time.Timer
	patience time.Duration // with silence
	deadline *time.Timer
	sent     atomic.Bool // the request may have reached the provider
	response io.ReadCloser
	began    bool // an event has arrived
	done     bool // so has the event that ends a Chat Completions stream
	doomed   bool // its connection will be kept, though the server is about to close it
}

func (c *Client) open(ctx context.Context, t target, r Request) *exchange {
	x := &exchange{target: t, client: c, label: r.Label, caller: ctx, patience: cmp.Or(c.config.Stall, t.patience(r.MaxOutput))}
	allowed, overrun := stallsPerCall*x.patience, errStalled
	if r.TimeLimit > 0 && r.TimeLimit < allowed {
		allowed, overrun = r.TimeLimit, errTimeUp
	}
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { x.sent.Store(true) }})
	x.ctx, x.cancel = context.WithCancelCause(ctx)
	x.watchdog = time.AfterFunc(x.patience, func() { x.cancel(errStalled) })
	x.deadline = time.AfterFunc(allowed, func() { x.cancel(overrun) })
	return x
}

// drain reads what follows a finished reply, so that the connection can be used again.
func (x *exchange) drain() {
	x.watchdog.Reset(drainTime)
	_, _ = io.CopyN(io.Discard, x.response, maxComplaintBytes)
}

func (x *exchange) close() {
	x.watchdog.Stop()
	x.deadline.Stop()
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
	if err := x.amend(req); err != nil {
		return nil, err
	}
	_, req.Close = x.client.hangsUp.Load(x.BaseURL)
	resp, err := x.client.http.Do(req)
	if err != nil {
		return nil, err
	}
	x.response = resp.Body
	x.doomed = !req.Close && resp.Header.Get("Server") == "llama.cpp"
	if x.doomed {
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

func (x *exchange) amend(req *http.Request) error {
	if x.amendment.empty() {
		return nil
	}
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return err
	}
	body, err = x.amendment.apply(body)
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return err
}

// watched reads a response, putting off the watchdog while bytes arrive.
type watched struct {
	x    *exchange
	size int
}

func (w *watched) Read(p []byte) (int, error) {
	w.x.watchdog.Reset(w.x.patience)
	n, err := w.x.response.Read(p)
	w.size += n
	if w.size > maxStreamBytes {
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
			if !e.x.began && len(e.stray) < maxComplaintBytes && !bytes.HasPrefix(line, []byte(":")) && !bytes.HasPrefix(line, []byte("event:")) {
				e.stray = append(e.stray, line...)
			}
			continue
		}
		e.x.began = true
		if bytes.Count(data, []byte(`"error"`)) > bytes.Count(data, []byte(`"error":null`)) {
			if _, failed := parseComplaint(data); failed {
				return 0, e.x.midStream(data)
			}
		}
		e.pass(bytes.TrimSpace(data))
	}
	return e.pending.Read(p)
}

func (e *events) pass(data []byte) {
	if len(data) == 0 {
		return
	}
	e.x.done = string(data) == "[DONE]"
	if e.x.namedEvents {
		e.pending.WriteString("event: message\n") // the data has the true name, as its type
	}
	e.pending.WriteString("data: ")
	e.pending.Write(data)
	e.pending.WriteString("\n\n")
}

// end says why there are no more events.
func (e *events) end() error {
	if err := e.lines.Err(); err != nil {
		return err
	}
	if e.x.began || len(bytes.TrimSpace(e.stray)) <= len("data:") {
		return io.EOF
	}
	if _, failed := parseComplaint(e.stray); failed {
		return e.x.midStream(e.stray)
	}
	answered := bytes.Contains(e.stray, []byte(`"choices"`))
	return &Error{Kind: Rejected, CutOff: answered, Message: fmt.Sprintf(
		"%s did not answer with a stream. Check that %s is the address of its API, then retry.", e.x.title, e.x.urlVariable())}
}

// midStream classifies a complaint that came after the provider accepted the call.
func (x *exchange) midStream(body []byte) *Error { return x.classify(0, nil, body) }

// explain says why a stream is unfinished, and what is known of its bill. err is
// whatever ended it, if anything.
func (x *exchange) explain(err error, got *received) *Error {
	e, complained := errors.AsType[*Error](err)
	if complained {
		e.CutOff = e.CutOff || got.output > 0
	} else {
		e = x.breakage(err)
	}
	switch {
	case got.usage.Output > 0:
		e.Usage, e.CutOff = got.usage, false
	case e.CutOff:
		e.SoFar = got.running
		e.SoFar.Output = max(got.running.Output, got.output)
	}
	return e
}

// breakage describes a call that ended with no word from the provider. One that
// we hung up on may be billed once it was sent, and any other once its stream began.
func (x *exchange) breakage(err error) *Error {
	e := &Error{Kind: Outage, CutOff: x.began}
	switch why := context.Cause(x.ctx); {
	case x.caller.Err() != nil:
		e.Kind, e.Message, e.cause, e.CutOff = Interrupted, "The call was stopped.", x.caller.Err(), x.sent.Load()
	case errors.Is(why, errTimeUp):
		e.Message, e.CutOff = x.id+" reasoned for longer than the budget could cover. Add budget, or ask for less at once.", x.sent.Load()
	case errors.Is(why, errStalled):
		e.Message = x.title + " stopped answering and the call timed out. Try again later."
	case errors.Is(err, errTooLarge), errors.Is(err, bufio.ErrTooLong):
		e.Kind, e.Message = Rejected, fmt.Sprintf("The reply from %s was too large to use. Retry, or choose another model.", x.id)
	case !x.sent.Load():
		if wrapped, ok := errors.AsType[*url.Error](err); ok {
			err = wrapped.Err // the address may hold a secret
		}
		e.Message = fmt.Sprintf("%s could not be reached.%s Check the network and %s.", x.title, x.quote(fmt.Sprint(err)), x.urlVariable())
	default:
		e.Message = x.title + " broke off before its reply was complete. Try again later."
	}
	return e
}
