package slacksim

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"deskforce"
)

// The identity of the workspace and of the app installed in it.
const (
	BotToken = "xoxb-simulated-bot-token"
	AppToken = "xapp-simulated-app-token"
	TeamID   = "T0ACME"
	AppID    = "A0DESKFORCE"
	BotID    = "B0DESKFORCE"

	// SlashCommand, ShortcutName and ShortcutID are as in the manifest.
	SlashCommand = "/deskforce"
	ShortcutName = "Give to Deskforce"
	ShortcutID   = "assign_message"
)

// Options adjust a [Sim]. The zero value is Slack with the app installed from its manifest.
type Options struct {
	Scopes []string // granted to the bot token; nil for the manifest's
	Events []string // subscribed to; nil for the manifest's
	// Speed makes Slack's long waits pass that many times faster: rate limits, the
	// pauses before an event is retried, and the life of a response URL.
	Speed float64
	// Deadline is the time allowed for an ack and for using a trigger id: 3 s unless set.
	Deadline time.Duration
	// PingEvery is the period of WebSocket pings: 10 s unless set.
	PingEvery time.Duration
	// Now is the clock behind message timestamps: time.Now unless set.
	Now func() time.Time
}

// A Sim is one Slack workspace with the app installed.
type Sim struct {
	App      *Person // the app's bot user, "Deskforce"
	Admin    *Person // Ana, in America/New_York
	Member   *Person // Ben, in Europe/London
	Member2  *Person // Cleo, in Asia/Tokyo
	Guest    *Person // Gus, with no time zone; in General only
	Outsider *Person // Olga, of another organisation; in Shared only

	General *Channel // #general: public, with the app
	Random  *Channel // #random: public, without the app
	Private *Channel // #leads: private, with Admin, Member and the app
	Shared  *Channel // #partners: shared with Outsider's organisation, with the app

	opts    Options
	origin  string
	server  *http.Server
	methods map[string]method
	names   sync.Map // id to name, readable without the lock
	running sync.WaitGroup

	mu         sync.Mutex
	changed    chan struct{} // closed at the next change; nil while nobody waits
	closed     bool
	serial     int
	lastMicros int64
	people     []*Person
	channels   []*Channel
	messages   []*Message // all of them, ephemerals too, oldest first
	files      map[string]*File
	uploads    []*File
	triggers   map[string]*trigger
	responders map[string]*responder
	tickets    map[string]bool // socket addresses not yet dialled
	sockets    []*socket
	unacked    map[string]*envelope
	events     []*delivery // not yet acknowledged, oldest first
	trouble    trouble
	calls      []Call
	faults     []Fault
	usedScopes map[string]bool
	usedEvents map[string]bool
}

// Start opens a workspace on a free loopback port.
func Start(opts Options) (*Sim, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the Slack simulator: %w", err)
	}
	s := &Sim{
		opts:       opts.withDefaults(),
		origin:     "http://" + listener.Addr().String(),
		files:      map[string]*File{},
		triggers:   map[string]*trigger{},
		responders: map[string]*responder{},
		tickets:    map[string]bool{},
		unacked:    map[string]*envelope{},
		usedScopes: map[string]bool{},
		usedEvents: map[string]bool{},
	}
	s.methods = s.methodTable()
	s.populate()
	s.server = &http.Server{Handler: s.routes(), ReadHeaderTimeout: time.Minute}
	s.running.Go(func() { _ = s.server.Serve(listener) }) // ends with Close
	return s, nil
}

func (o Options) withDefaults() Options {
	if o.Scopes == nil {
		o.Scopes = deskforce.BotScopes()
	}
	if o.Events == nil {
		o.Events = deskforce.BotEvents()
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	o.Speed = cmp.Or(o.Speed, 1)
	o.Deadline = cmp.Or(o.Deadline, 3*time.Second)
	o.PingEvery = cmp.Or(o.PingEvery, 10*time.Second)
	return o
}

func (s *Sim) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/api/{method}", s.serveAPI)
	mux.HandleFunc("GET /link/{ticket}", s.serveSocket)
	mux.HandleFunc("POST /respond/{id}", s.serveResponseURL)
	mux.HandleFunc("POST /upload/{id}", s.serveUpload)
	mux.HandleFunc("GET /files/{id}/{name}", s.serveDownload)
	mux.HandleFunc("GET /signin", serveSignIn)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if read(s, func() bool { return s.trouble.offline }) {
			panic(http.ErrAbortHandler)
		}
		mux.ServeHTTP(w, r)
	})
}

// APIURL is the value for slack.OptionAPIURL and SLACK_API_URL.
func (s *Sim) APIURL() string { return s.origin + "/api/" }

// Close stops the server and its sockets. What was said can still be read.
func (s *Sim) Close() {
	s.change(func() {
		s.closed = true
		s.dropSockets()
		s.loseEvents()
	})
	_ = s.server.Close() // nothing is left to save
	s.running.Wait()
}

// Wait returns once done reports true, asking again after each change in the
// workspace. done may call any method that only reads.
func (s *Sim) Wait(ctx context.Context, done func() bool) error {
	for {
		changed := s.Changed()
		if done() {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Changed returns a channel that is closed at the next change in the workspace.
func (s *Sim) Changed() <-chan struct{} {
	return read(s, func() chan struct{} {
		if s.changed == nil {
			s.changed = make(chan struct{})
		}
		return s.changed
	})
}

// UsedScopes returns, sorted, the granted scopes that a call or an event has needed.
func (s *Sim) UsedScopes() []string {
	return read(s, func() []string { return slices.Sorted(maps.Keys(s.usedScopes)) })
}

// UsedEvents returns, sorted, the subscriptions that have brought the app an event.
func (s *Sim) UsedEvents() []string {
	return read(s, func() []string { return slices.Sorted(maps.Keys(s.usedEvents)) })
}

// read runs f under the lock. Unexported methods expect the lock to be held,
// unless they serve HTTP or take a context.
func read[T any](s *Sim, f func() T) T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return f()
}

// change runs f under the lock and wakes the waiters.
func (s *Sim) change(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
}

// after makes a change later, unless the workspace has closed by then.
func (s *Sim) after(d time.Duration, f func()) *time.Timer {
	return time.AfterFunc(d, func() {
		s.change(func() {
			if !s.closed {
				f()
			}
		})
	})
}

func (s *Sim) scaled(d time.Duration) time.Duration {
	return time.Duration(float64(d) / s.opts.Speed)
}

func (s *Sim) newID(prefix string) string {
	s.serial++
	return fmt.Sprintf("%s%09d", prefix, s.serial)
}

// newTS returns a timestamp later than all before it. They sort as strings.
func (s *Sim) newTS() string {
	s.lastMicros = max(s.lastMicros+1, s.opts.Now().UnixMicro())
	return fmt.Sprintf("%010d.%06d", s.lastMicros/1e6, s.lastMicros%1e6)
}

// encode marshals one of this package's own wire types, which cannot fail.
func encode(v any) json.RawMessage {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}
