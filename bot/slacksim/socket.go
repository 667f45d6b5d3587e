package slacksim

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

const (
	maxSockets  = 10
	maxAckBytes = 20_479
)

// What a person meets when the app does not take a command, click or form.
var (
	ErrNotConnected = errors.New("the app is not connected")
	ErrNoAck        = errors.New("the app did not answer in time")
)

// A socket is one Socket Mode connection.
type socket struct {
	conn   *websocket.Conn
	queue  [][]byte
	wake   chan struct{}
	done   chan struct{}
	silent bool // open, but nothing gets through either way
	closed bool
}

// An envelope is a frame that the app must acknowledge.
type envelope struct {
	Type        string          `json:"type"`
	ID          string          `json:"envelope_id"`
	Payload     json.RawMessage `json:"payload"`
	TakesAnswer bool            `json:"accepts_response_payload"`
	Attempt     int             `json:"retry_attempt"`
	Reason      string          `json:"retry_reason"`

	socket *socket // on which it went
	timer  *time.Timer
	settle func(answer json.RawMessage, err error) // called once, under the lock
}

// Connections returns the number of open sockets that are not silenced.
func (s *Sim) Connections() int { return read(s, func() int { return len(s.liveSockets()) }) }

func (s *Sim) liveSockets() (live []*socket) {
	for _, k := range s.sockets {
		if !k.silent {
			live = append(live, k)
		}
	}
	return live
}

// WaitConnected waits until the app has a socket open.
func (s *Sim) WaitConnected(ctx context.Context) error {
	if err := s.Wait(ctx, func() bool { return s.Connections() > 0 }); err != nil {
		return fmt.Errorf("%w: %w", ErrNotConnected, err)
	}
	return nil
}

func (s *Sim) openConnection(url.Values) (any, error) {
	ticket := rand.Text()
	s.tickets[ticket] = true
	return struct {
		URL string `json:"url"`
	}{"ws" + strings.TrimPrefix(s.origin, "http") + "/link/" + ticket}, nil
}

func (s *Sim) serveSocket(w http.ResponseWriter, r *http.Request) {
	valid := read(s, func() bool {
		defer delete(s.tickets, r.PathValue("ticket"))
		return s.tickets[r.PathValue("ticket")] && len(s.sockets) < maxSockets
	})
	if !valid {
		http.Error(w, "this address was used already, or too many sockets are open", http.StatusForbidden)
		return
	}
	// The ticket is the credential; clients send Slack's own origin.
	upgrader := websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return // Upgrade has answered
	}
	k := &socket{conn: conn, wake: make(chan struct{}, 1), done: make(chan struct{})}
	s.change(func() {
		if s.closed || s.trouble.offline {
			s.drop(k)
			return
		}
		s.sockets = append(s.sockets, k)
		k.write(fmt.Appendf(nil, `{"type":"hello","num_connections":%d,"connection_info":{"app_id":%q},`+
			`"debug_info":{"host":"slacksim","approximate_connection_time":3600}}`, len(s.sockets), AppID))
		s.running.Go(func() { s.readLoop(k) })
		s.running.Go(func() { s.writeLoop(k) })
	})
}

// write queues a frame, so that a slow app never holds up the workspace.
func (k *socket) write(frame []byte) {
	if k.silent {
		return
	}
	k.queue = append(k.queue, frame)
	select {
	case k.wake <- struct{}{}:
	default:
	}
}

// writeLoop runs without the lock. It ignores errors, since readLoop sees the same failure.
func (s *Sim) writeLoop(k *socket) {
	ping := time.NewTicker(s.opts.PingEvery)
	defer ping.Stop()
	for {
		select {
		case <-k.done:
			return
		case <-ping.C:
			if !read(s, func() bool { return k.silent }) {
				_ = k.conn.WriteMessage(websocket.PingMessage, []byte("slacksim"))
			}
		case <-k.wake:
			frames := read(s, func() (frames [][]byte) {
				frames, k.queue = k.queue, nil
				return frames
			})
			for _, frame := range frames {
				_ = k.conn.WriteMessage(websocket.TextMessage, frame)
			}
		}
	}
}

// readLoop runs without the lock.
func (s *Sim) readLoop(k *socket) {
	for {
		_, frame, err := k.conn.ReadMessage()
		if err != nil {
			s.change(func() { s.drop(k) })
			return
		}
		s.change(func() {
			if !k.silent {
				s.acknowledge(frame)
			}
		})
	}
}

func (s *Sim) acknowledge(frame []byte) {
	var ack envelope
	if len(frame) > maxAckBytes || json.Unmarshal(frame, &ack) != nil {
		s.fault(Dropped, "an ack of %d bytes is too large, or is not JSON", len(frame))
		return
	}
	e := s.unacked[ack.ID]
	if e == nil {
		return
	}
	delete(s.unacked, ack.ID)
	e.timer.Stop()
	if string(ack.Payload) == "null" || string(ack.Payload) == "{}" {
		ack.Payload = nil
	}
	if ack.Payload != nil && !e.TakesAnswer {
		s.fault(Dropped, "this ack takes no payload: %.80s", ack.Payload)
	}
	e.settle(ack.Payload, nil)
}

// send gives the envelope to any one socket. A missing ack is the app's fault
// only if that socket stayed in working order.
func (s *Sim) send(e envelope) {
	if len(s.sockets) == 0 {
		e.settle(nil, ErrNotConnected)
		return
	}
	sockets := s.liveSockets()
	if len(sockets) == 0 {
		sockets = s.sockets
	}
	e.ID = s.newID("envelope-")
	k := sockets[s.serial%len(sockets)]
	s.unacked[e.ID], e.socket = &e, k
	k.write(encode(e))
	e.timer = s.after(s.opts.Deadline, func() { s.timeOut(&e) })
}

func (k *socket) works() bool { return !k.closed && !k.silent }

func (s *Sim) timeOut(e *envelope) {
	if s.unacked[e.ID] == nil {
		return
	}
	delete(s.unacked, e.ID)
	e.timer.Stop()
	if e.socket.works() {
		s.fault(NoAck, "%s: %.300s", e.Type, e.Payload)
	}
	e.settle(nil, ErrNoAck)
}

func (s *Sim) drop(k *socket) {
	if !k.closed {
		k.closed = true
		close(k.done)
		_ = k.conn.Close() // it is being abandoned
		s.sockets = without(s.sockets, k)
	}
}

func (s *Sim) dropSockets() {
	for len(s.sockets) > 0 {
		s.drop(s.sockets[0])
	}
}

// An exchange is a command, click or form on its way to the app.
type exchange struct {
	kind    string
	payload any
	answer  func(json.RawMessage) error // applies the ack's payload; nil if none is taken
}

// ask builds an exchange under the lock, sends it, and waits for the ack.
// If build returns none, there is nothing to tell the app.
func (s *Sim) ask(ctx context.Context, build func() (*exchange, error)) error {
	result := make(chan error, 1)
	s.change(func() {
		x, err := build()
		if x == nil {
			result <- err
			return
		}
		settle := func(answer json.RawMessage, err error) {
			if err == nil && x.answer != nil {
				if r := s.refused("ack", x.answer(answer)); r != nil {
					err = r
				}
			}
			result <- err
		}
		s.send(envelope{Type: x.kind, Payload: encode(x.payload), TakesAnswer: x.answer != nil, settle: settle})
	})
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
