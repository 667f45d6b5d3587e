// Package jobs runs the bot's background work: it is tried again when it fails,
// survives a panic, and has stopped when its group has.
package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"deskforce/office/backoff"
)

// A Group runs jobs between [Group.Start] and the stop that it returns.
type Group struct {
	log       *slog.Logger
	firstWait time.Duration
	retryNow  atomic.Pointer[chan struct{}] // closed and replaced by [Group.RetryNow]

	mu      sync.Mutex
	ctx     context.Context
	running int
	idle    chan struct{} // closed while none runs, and replaced when one starts
}

// NewGroup returns a group whose failed jobs wait firstWait before their second try.
func NewGroup(log *slog.Logger, firstWait time.Duration) *Group {
	g := &Group{log: log, firstWait: firstWait, idle: make(chan struct{})}
	close(g.idle)
	g.retryNow.Store(new(make(chan struct{})))
	return g
}

// Start lets jobs run until ctx ends or stop is called, which cancels them and waits for them.
func (g *Group) Start(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	g.ctx = ctx
	return func() {
		g.mu.Lock() // so that no job starts once the wait has begun
		cancel()
		g.mu.Unlock()
		<-g.Idle()
	}
}

// Go runs a job in the background, unless the group has stopped.
func (g *Group) Go(job func(context.Context)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.ctx.Err() != nil {
		return
	}
	if g.running++; g.running == 1 {
		g.idle = make(chan struct{})
	}
	go func() {
		defer g.ended()
		job(g.ctx)
	}()
}

func (g *Group) ended() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.running--; g.running == 0 {
		close(g.idle)
	}
}

// Idle returns a channel that is closed once no job runs. From then on it returns the
// same one until another job starts.
func (g *Group) Idle() <-chan struct{} {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.idle
}

// Retry calls try until it succeeds or ctx ends, with growing waits. Job and key are for the log.
func (g *Group) Retry(ctx context.Context, job string, key any, try func() error) {
	for wait := g.firstWait; ctx.Err() == nil; wait = backoff.Next(wait) {
		now := *g.retryNow.Load()
		err := Safely(try)
		if err == nil || ctx.Err() != nil {
			return
		}
		if !errors.Is(err, ErrNotYet) {
			g.log.Warn("will try again", "job", job, "for", key, "in", wait, "error", err)
		}
		select {
		case <-time.After(wait):
		case <-now:
		case <-ctx.Done():
		}
	}
}

// RetryNow cuts short every wait between tries.
func (g *Group) RetryNow() { close(*g.retryNow.Swap(new(make(chan struct{})))) }

// ErrNotYet asks for another try, with nothing amiss.
var ErrNotYet = errors.New("not yet")

// Safely turns a panic into an error, so that it stops only its own job.
func Safely(fn func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	return fn()
}
