// Package cache remembers for a short while what is slow to ask for.
package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"sync"
	"time"
)

const size = 2_000

// A Cache remembers answers for a short while. Callers who ask for the
// same thing at once share one call.
type Cache[V any] struct {
	life time.Duration
	now  func() time.Time

	mu      sync.Mutex
	entries map[string]*entry[V]
}

type entry[V any] struct {
	answer func() (V, error) // fetches once, for all who call it
	until  time.Time         // zero until the answer has come
}

// New returns a cache whose entries last for life.
func New[V any](life time.Duration, now func() time.Time) *Cache[V] {
	return &Cache[V]{life: life, now: now, entries: map[string]*entry[V]{}}
}

// Get returns what is remembered under a key, or else what fetch finds. An error is not remembered.
func (c *Cache[V]) Get(key string, fetch func() (V, error)) (V, error) {
	return c.entry(key, fetch).answer()
}

func (c *Cache[V]) entry(key string, fetch func() (V, error)) *entry[V] {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.now()
	if e := c.entries[key]; e != nil && !e.over(now) {
		return e
	}
	if len(c.entries) >= size {
		maps.DeleteFunc(c.entries, func(_ string, e *entry[V]) bool { return e.over(now) || len(c.entries) > size/2 })
	}
	e := &entry[V]{}
	e.answer = sync.OnceValues(func() (V, error) {
		var life time.Duration
		defer func() { // after a panic too
			c.mu.Lock()
			defer c.mu.Unlock()
			e.until = c.now().Add(life)
		}()
		value, err := fetch()
		if err == nil {
			life = c.life
		}
		return value, err
	})
	c.entries[key] = e
	return e
}

func (e *entry[V]) over(now time.Time) bool { return !e.until.IsZero() && !now.Before(e.until) }

// Forget drops an entry. No later caller gets an answer that was asked for before, even one that has yet to come.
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
