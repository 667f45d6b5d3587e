// Package memo remembers what was slow to work out, within a bound on memory.
package memo

import "sync"

// A Cache keeps the values most recently used, up to twice its limit in bytes. When the young half is
// full it becomes the old half, and what was not used since the last such turn is dropped. It is safe for
// concurrent use.
type Cache[K comparable, V any] struct {
	Limit int
	Size  func(V) int

	mu         sync.Mutex
	young, old map[K]V
	held       int // by young
}

// Get returns the value that was put under key, if it is still held.
func (c *Cache[K, V]) Get(key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	value, ok := c.young[key]
	if !ok {
		value, ok = c.old[key]
		if ok {
			c.add(key, value)
		}
	}
	return value, ok
}

// Put keeps a value, unless it alone is over the limit.
func (c *Cache[K, V]) Put(key K, value V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.add(key, value)
}

// Forget drops a value that will not be asked for again.
func (c *Cache[K, V]) Forget(key K) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if value, ok := c.young[key]; ok {
		c.held -= c.Size(value)
	}
	delete(c.young, key)
	delete(c.old, key)
}

func (c *Cache[K, V]) add(key K, value V) {
	size := c.Size(value)
	if size > c.Limit {
		return
	}
	if c.young == nil || c.held+size > c.Limit {
		c.young, c.old, c.held = map[K]V{}, c.young, 0
	}
	c.young[key] = value
	c.held += size
}
