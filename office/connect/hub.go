// Package connect reaches the team's own tools, as a client of the MCP servers in the office's file of
// connections. It knows nothing of who may use them.
//
// Each server stands alone: it is started when it is first needed, started again when it has died, and given a
// limited time and size for all that it says. A call is sent once. No secret of any connection is in what
// this package returns, be it a result, a description or an error.
package connect

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"deskforce/office/work"
)

// Config says where connections are described, and where their sign-ins are kept.
type Config struct {
	File     string // it need not exist
	Required bool   // unless somebody named it
	Tokens   string // a folder
	Getenv   func(string) string
	Version  string // of the office, which servers are told
}

// A Hub holds the connections. It is safe for concurrent use, and a nil one has none.
type Hub struct {
	config   Config
	secrets  blotter
	patience time.Duration // for a server to start and list its tools

	life    context.Context
	end     context.CancelFunc
	workers sync.WaitGroup

	mu      sync.Mutex
	content []byte // of the file, as it was last read
	fault   error  // of the file
	servers []*server
}

// New returns a hub, which must be closed. It does no I/O.
func New(config Config) *Hub {
	h := &Hub{config: config, patience: time.Minute}
	h.life, h.end = context.WithCancel(context.Background())
	return h
}

// Close ends every session and every server's process.
func (h *Hub) Close() {
	h.mu.Lock()
	h.end()
	h.mu.Unlock()
	h.workers.Wait()
}

// spawn runs work that Close waits for, and reports false if the hub is closed.
func (h *Hub) spawn(work func()) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.life.Err() != nil {
		return false
	}
	h.workers.Go(work)
	return true
}

// load returns the servers as the file now has them. Those whose entry is unchanged keep their session, and
// while the file is faulty, as it is in the middle of an edit, they all do.
func (h *Hub) load() ([]*server, error) {
	if h == nil {
		return nil, nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	content, err := os.ReadFile(h.config.File)
	if err != nil && (h.config.Required || !errors.Is(err, fs.ErrNotExist)) {
		return h.servers, errors.New("the connections cannot be read: " + work.WithoutPaths(err.Error()))
	}
	if slices.Equal(content, h.content) {
		return h.servers, h.fault
	}
	setups, err := parse(content, filepath.Dir(h.config.File), h.config.Getenv)
	if h.content, h.fault = content, nil; err != nil {
		h.fault = fmt.Errorf("%s cannot be read: %w", filepath.Base(h.config.File), err)
		return h.servers, h.fault
	}
	var servers []*server
	for _, s := range setups {
		h.secrets.learn(s.secrets...)
		at := slices.IndexFunc(h.servers, func(old *server) bool { return reflect.DeepEqual(old.setup, s) })
		if at >= 0 {
			servers = append(servers, h.servers[at])
		} else {
			servers = append(servers, newServer(h, s))
		}
	}
	for _, old := range h.servers {
		if !slices.Contains(servers, old) {
			old.retire()
		}
	}
	h.servers = servers
	return servers, nil
}

// Names returns the connections' names, and says what is wrong with their file.
func (h *Hub) Names() (names []string, err error) {
	servers, err := h.load()
	for _, s := range servers {
		names = append(names, s.name)
	}
	return names, err
}

// Named returns the connection that a typed name stands for.
func (h *Hub) Named(typed string) (string, bool) {
	s, err := h.server(typed)
	if err != nil {
		return "", false
	}
	return s.name, true
}

func (h *Hub) server(typed string) (*server, error) {
	servers, err := h.load()
	var names []string
	for _, s := range servers {
		if s.name == nameOf(typed) {
			return s, nil
		}
		names = append(names, s.name)
	}
	switch {
	case err != nil:
		return nil, err
	case len(names) == 0:
		return nil, errors.New("there are no connections")
	}
	return nil, fmt.Errorf("there is no connection %q; there are: %s", typed, strings.Join(names, ", "))
}

// Start begins to connect to every server, so that the first call need not wait.
func (h *Hub) Start() error {
	servers, err := h.load()
	for _, s := range servers {
		s.refresh(listAge)
	}
	return err
}

// A Look says how fresh a [Hub.Survey] is, and how long it takes.
type Look struct {
	Fresh bool // ask each server again, however lately it answered
	// Brief, if set, is how long one server's start is waited for, from when it began, once another has
	// answered. The server is then shown as starting.
	Brief time.Duration
}

// Survey returns the named connections, with their tools or their problem. Any that has not answered when
// ctx ends is shown as starting.
func (h *Hub) Survey(ctx context.Context, names []string, look Look) []work.Connection {
	all, _ := h.load() // a faulty file leaves the servers as they were
	servers := slices.DeleteFunc(slices.Clone(all), func(s *server) bool { return !slices.Contains(names, s.name) })
	age := listAge
	if look.Fresh {
		age = 0
	}
	answered := make(chan struct{})
	oneAnswered := sync.OnceFunc(func() { close(answered) })
	found := make([]work.Connection, len(servers))
	var waits sync.WaitGroup
	for n, s := range servers {
		waits.Go(func() {
			done, began := s.refresh(age)
			others := answered
			if look.Brief == 0 {
				others = nil
			}
			select {
			case <-done:
			case <-ctx.Done():
			case <-others:
				select {
				case <-done:
				case <-ctx.Done():
				case <-time.After(time.Until(began.Add(look.Brief))):
				}
			}
			found[n] = s.state()
			if found[n].Problem == "" {
				oneAnswered()
			}
		})
	}
	waits.Wait()
	return found
}

// Tools returns one connection as [Hub.Survey] does, after as long a wait as it takes.
func (h *Hub) Tools(ctx context.Context, name string, look Look) work.Connection {
	found := h.Survey(ctx, []string{name}, look)
	if len(found) == 0 {
		return work.Connection{Name: name, Problem: "it is no longer in the file of connections"}
	}
	return found[0]
}
