// Package cache remembers for a short while what is slow to ask for.
package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

const size = 2_000

// A Cache remembers answers for a short while. Callers who ask for the
// same thing at once share one call.
type Cache[V any] struct {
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

// New returns a cache whose entries last for life.
func New[V any](life time.Duration, now func() time.Time) *Cache[V] {
	return &Cache[V]{life: life, now: now, entries: map[string]cached[V]{}}
}

// Get returns what is remembered under a key, or else what fetch finds. An error is not remembered.
func (c *Cache[V]) Get(key string, fetch func() (V, error)) (V, error) {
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

func (c *Cache[V]) put(key string, value V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.now()
	if len(c.entries) >= size {
		maps.DeleteFunc(c.entries, func(_ string, e cached[V]) bool { return e.until.Before(now) || len(c.entries) > size/2 })
	}
	c.entries[key] = cached[V]{value, now.Add(c.life)}
}

// Forget drops an entry.
func (c *Cache[V]) Forget(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.entries, key)
}

// Digest returns a short key that stands for some data.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:12])
}
