package shell

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"deskforce/office/sandbox"
)

const (
	maxCaches    = 8
	maxCacheSize = 1 << 30
)

// buildCaches keeps what Go has compiled, which turns half a minute into less than a second. A project's code
// can write to its cache, so no two projects share one.
type buildCaches struct {
	dir      string
	maxCount int
	maxSize  int64 // of each

	mu    sync.Mutex
	users map[string]int // by folder
}

// acquire returns a project's cache, which stays until it is released.
func (b *buildCaches) acquire(project string) (string, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	cache := filepath.Join(b.dir, "project-"+url.PathEscape(project))
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return "", err
	}
	if err := os.Chtimes(cache, time.Time{}, time.Now()); err != nil {
		return "", err
	}
	b.users[cache]++
	return cache, nil
}

// release removes a cache that has outgrown its limit, and those beyond the most recently used.
func (b *buildCaches) release(cache string) error {
	outgrown := sandbox.DiskUse(cache) > b.maxSize
	b.mu.Lock()
	defer b.mu.Unlock()
	b.users[cache]--
	if b.users[cache] == 0 {
		delete(b.users, cache)
	}
	dir, err := os.Open(b.dir)
	if err != nil {
		return err
	}
	defer dir.Close()
	all, err := dir.Readdir(-1)
	slices.SortFunc(all, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for i, info := range all {
		other := filepath.Join(b.dir, info.Name())
		if b.users[other] == 0 && (i >= b.maxCount || other == cache && outgrown) {
			err = errors.Join(err, removeAll(other))
		}
	}
	return err
}
