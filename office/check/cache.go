package check

import "sync"

// A cache keeps the values most recently used, up to twice its limit in bytes. When the young half is
// full it becomes the old half, and what was not used since the last such turn is dropped.
type cache[K comparable, V any] struct {
	limit int
	size  func(V) int

	mu         sync.Mutex
	young, old map[K]V
	held       int // by young
}

func (c *cache[K, V]) get(key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	value, ok := c.young[key]
	if !ok {
		if value, ok = c.old[key]; ok {
			c.add(key, value)
		}
	}
	return value, ok
}

func (c *cache[K, V]) put(key K, value V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.add(key, value)
}

func (c *cache[K, V]) add(key K, value V) {
	size := c.size(value)
	if size > c.limit {
		return
	}
	if c.young == nil || c.held+size > c.limit {
		c.young, c.old, c.held = map[K]V{}, c.young, 0
	}
	c.young[key] = value
	c.held += size
}
