package browser

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// maxMessage bounds what the browser, and so the page, can make the office hold. A screenshot is the largest.
const maxMessage = 48 << 20

// A message is a command of the DevTools protocol, the reply to one, or an event.
type message struct {
	ID      int             `json:"id,omitempty"`
	Session string          `json:"sessionId,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *struct {
		Message string `json:"message"`
	} `json:"error,omitempty"`
}

// A conn talks to Chromium over a pair of pipes, from one goroutine: events are handled while it waits
// for a reply.
type conn struct {
	out     io.Writer
	in      *bufio.Scanner
	lastID  int
	onEvent func(message) error
}

func newConn(in io.Reader, out io.Writer, onEvent func(message) error) *conn {
	scanner := bufio.NewScanner(in)
	scanner.Buffer(nil, maxMessage)
	scanner.Split(func(data []byte, _ bool) (int, []byte, error) {
		if token, _, ok := bytes.Cut(data, []byte{0}); ok {
			return len(token) + 1, token, nil
		}
		return 0, nil, nil
	})
	return &conn{out: out, in: scanner, onEvent: onEvent}
}

// send gives a command and does not wait for the reply. The session "" is the browser itself.
func (c *conn) send(session, method string, params any) error {
	encoded, err := json.Marshal(params)
	if err != nil {
		return err
	}
	c.lastID++
	if encoded, err = json.Marshal(message{ID: c.lastID, Session: session, Method: method, Params: encoded}); err == nil {
		_, err = c.out.Write(append(encoded, 0))
	}
	return err
}

// call gives a command and decodes the reply into result, unless that is nil.
func (c *conn) call(session, method string, params, result any) error {
	if err := c.send(session, method, params); err != nil {
		return err
	}
	for id := c.lastID; ; {
		switch m, err := c.next(); {
		case err != nil:
			return err
		case m.ID != id:
		case m.Error != nil:
			return fmt.Errorf("%s: %s", method, m.Error.Message)
		case result == nil:
			return nil
		default:
			return json.Unmarshal(m.Result, result)
		}
	}
}

var errClosed = errors.New("the browser closed")

// next reads one message, and handles it if it is an event.
func (c *conn) next() (m message, err error) {
	if !c.in.Scan() {
		return m, cmp.Or(c.in.Err(), errClosed)
	}
	if err = json.Unmarshal(c.in.Bytes(), &m); err == nil && m.Method != "" {
		err = c.onEvent(m)
	}
	return m, err
}
