package jobs

import (
	"context"
	"sync"
	"time"

	"deskforce/office/backoff"
)

// Keyed does one kind of job for any number of keys, such as sending a request's
// notices. A key has a goroutine only while it has work, and never two. However
// often it is woken meanwhile, one more pass follows. A pass that fails is tried
// again, ever more slowly.
type Keyed[K comparable] struct {
	group *Group
	name  string        // for the log
	delay time.Duration // before each pass, so that a burst of changes costs one
	pass  func(context.Context, K) error

	mu    sync.Mutex
	woken map[K]bool // has the keys with a goroutine
}

// NewKeyed returns a job that runs pass for a key, a delay after that is woken.
func NewKeyed[K comparable](g *Group, name string, delay time.Duration, pass func(context.Context, K) error) *Keyed[K] {
	return &Keyed[K]{group: g, name: name, delay: delay, pass: pass, woken: map[K]bool{}}
}

// Wake asks for a pass, and never waits.
func (k *Keyed[K]) Wake(key K) {
	k.mu.Lock()
	defer k.mu.Unlock()
	_, working := k.woken[key]
	k.woken[key] = true
	if !working {
		k.group.Go(func(ctx context.Context) { k.work(ctx, key) })
	}
}

func (k *Keyed[K]) work(ctx context.Context, key K) {
	for again := true; again && backoff.Sleep(ctx, k.delay) == nil; {
		k.group.Retry(ctx, k.name, key, func() error {
			k.mu.Lock()
			k.woken[key] = false
			k.mu.Unlock()
			return k.pass(ctx, key)
		})
		k.mu.Lock()
		again = k.woken[key]
		if !again {
			delete(k.woken, key)
		}
		k.mu.Unlock()
	}
}

// Single is a [Keyed] job with one key.
type Single struct{ keyed *Keyed[struct{}] }

// NewSingle returns a job that runs pass a delay after it is woken.
func NewSingle(g *Group, name string, delay time.Duration, pass func(context.Context) error) *Single {
	return &Single{NewKeyed(g, name, delay, func(ctx context.Context, _ struct{}) error { return pass(ctx) })}
}

// Wake asks for a pass, and never waits.
func (s *Single) Wake() { s.keyed.Wake(struct{}{}) }
