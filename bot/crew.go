package bot

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"deskforce/office/backoff"
)

// A crew does one kind of job for any number of keys, such as sending a request's
// mail. A key has a goroutine only while it has work, and never two. However
// often it is woken meanwhile, one more pass follows. A pass that fails is tried
// again, ever more slowly.
type crew[K comparable] struct {
	bot   *Bot
	job   string        // for the log
	delay time.Duration // before each pass, so that a burst of changes costs one
	pass  func(context.Context, K) error

	mu    sync.Mutex
	woken map[K]bool // has the keys with a goroutine
}

func newCrew[K comparable](b *Bot, job string, delay time.Duration, pass func(context.Context, K) error) *crew[K] {
	return &crew[K]{bot: b, job: job, delay: delay, pass: pass, woken: map[K]bool{}}
}

// wake asks for a pass, and never waits.
func (c *crew[K]) wake(key K) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, working := c.woken[key]
	if c.woken[key] = true; !working {
		c.bot.spawn(func(ctx context.Context) { c.work(ctx, key) })
	}
}

func (c *crew[K]) work(ctx context.Context, key K) {
	for again := true; again && backoff.Sleep(ctx, c.delay) == nil; {
		c.bot.persist(ctx, c.job, key, func() error {
			c.mu.Lock()
			c.woken[key] = false
			c.mu.Unlock()
			return c.pass(ctx, key)
		})
		c.mu.Lock()
		if again = c.woken[key]; !again {
			delete(c.woken, key)
		}
		c.mu.Unlock()
	}
}

// persist calls try until it succeeds or ctx ends. The wait between tries grows,
// and is cut short when Slack is back.
func (b *Bot) persist(ctx context.Context, job string, key any, try func() error) {
	for wait := b.slack.backoff; ctx.Err() == nil; wait = backoff.Next(wait) {
		reconnected := *b.reconnected.Load()
		err := safely(try)
		if err == nil || ctx.Err() != nil {
			return
		}
		if !errors.Is(err, errNotYet) {
			b.log.Warn("will try again", "job", job, "for", key, "in", wait, "error", err)
		}
		select {
		case <-time.After(wait):
		case <-reconnected:
		case <-ctx.Done():
		}
	}
}

// errNotYet asks for another try, with nothing amiss.
var errNotYet = errors.New("not yet")

// safely turns a panic into an error, so that it stops only its own job.
func safely(fn func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	return fn()
}
