package bot

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

const cacheSize = 2_000

// A cache remembers Slack's answers for a short while. Callers who ask for the
// same thing at once share one call.
type cache[V any] struct {
	life   time.Duration
	now    func() time.Time
	flight singleflight.Group

	mu      sync.Mutex
	entries map[string]cached[V]
}

type cached[V any] struct {
	value V
	until time.Time
}

func newCache[V any](life time.Duration, now func() time.Time) *cache[V] {
	return &cache[V]{life: life, now: now, entries: map[string]cached[V]{}}
}

func (c *cache[V]) get(key string, fetch func() (V, error)) (V, error) {
	c.mu.Lock()
	entry, ok := c.entries[key]
	c.mu.Unlock()
	if ok && c.now().Before(entry.until) {
		return entry.value, nil
	}
	value, err, _ := c.flight.Do(key, func() (any, error) {
		value, err := fetch()
		if err == nil {
			c.put(key, value)
		}
		return value, err
	})
	return value.(V), err
}

func (c *cache[V]) put(key string, value V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.now()
	if len(c.entries) >= cacheSize {
		maps.DeleteFunc(c.entries, func(_ string, e cached[V]) bool { return e.until.Before(now) || len(c.entries) > cacheSize/2 })
	}
	c.entries[key] = cached[V]{value, now.Add(c.life)}
}

func (c *cache[V]) forget(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.entries, key)
}
