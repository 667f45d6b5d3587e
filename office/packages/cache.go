package packages

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"deskforce/office/sandbox"
)

// The cache has a folder for each project, which holds:
//
//	downloads/LANGUAGE     the package manager's own cache
//	sets/FAMILY-INPUTS     an entry: a receipt, and the files as one install left them
//	partial                the entry that is being made
//	size                   the bytes in all of those
const (
	filesDir    = "files"
	receiptName = "receipt.json"

	keptEntries = 2                // of a family: enough for a request's start and its end
	inUse       = 20 * time.Minute // longer than any command
)

// A cache bounds what is kept. Past its limit, the projects that were used longest ago lose their packages.
type cache struct {
	dir                 string
	limit, projectLimit int64

	mu   sync.Mutex
	used map[string]time.Time     // projects and entries that a command may be reading
	busy map[string]chan struct{} // projects that are being installed for; closed at the end
}

func newCache(dir string) *cache {
	return &cache{dir: dir, limit: 10 << 30, projectLimit: 4 << 30, used: map[string]time.Time{}, busy: map[string]chan struct{}{}}
}

// A store is one project's folder in the cache.
type store string

// A receipt says what an entry holds.
type receipt struct {
	Language string   `json:"language"`
	Modules  []string `json:"modules,omitempty"` // the node_modules folders among its files
	Partial  bool     `json:"partial,omitempty"` // some packages are missing, so the next install tries again
}

func readReceipt(entry string) (r receipt) {
	text, _ := os.ReadFile(filepath.Join(entry, receiptName))
	_ = json.Unmarshal(text, &r) // without one, nothing is installed
	return r
}

func digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:12])
}

func (c *cache) project(name string) store { return store(filepath.Join(c.dir, digest(name))) }

func (s store) path(parts ...string) string {
	return filepath.Join(string(s), filepath.Join(parts...))
}

func (s store) downloads(language string) string { return s.path("downloads", language) }

// entry returns where a set is kept. Sets of one language and folder are a family.
func (s store) entry(of set) string {
	var inputs []string
	for _, name := range slices.Sorted(maps.Keys(of.inputs)) {
		inputs = append(inputs, name, string(of.inputs[name]))
	}
	return s.path("sets", digest(of.language, of.dir)+"-"+digest(inputs...))
}

// families returns the entries of each family, the latest first.
func (s store) families() (families [][]string) {
	last := ""
	found, _ := os.ReadDir(s.path("sets")) // a project may have none
	for _, entry := range found {
		family, _, _ := strings.Cut(entry.Name(), "-")
		if family != last {
			families, last = append(families, nil), family
		}
		families[len(families)-1] = append(families[len(families)-1], s.path("sets", entry.Name()))
	}
	for _, entries := range families {
		slices.SortFunc(entries, latestFirst)
	}
	return families
}

func latestFirst(a, b string) int { return modified(b).Compare(modified(a)) }

func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// lock waits until nothing else is installing for a project.
func (c *cache) lock(ctx context.Context, project string) (_ store, unlock func(), _ error) {
	s, done := c.project(project), make(chan struct{})
	for {
		c.mu.Lock()
		other := c.busy[string(s)]
		if other == nil {
			c.busy[string(s)] = done
			c.mu.Unlock()
			return s, func() {
				c.mu.Lock()
				defer c.mu.Unlock()
				delete(c.busy, string(s))
				close(done)
			}, nil
		}
		c.mu.Unlock()
		select {
		case <-other:
		case <-ctx.Done():
			return "", nil, ctx.Err()
		}
	}
}

// use keeps a project or an entry for as long as a command may run, and makes it the last to go after that.
func (c *cache) use(path string) {
	now := time.Now()
	_ = os.Chtimes(path, now, now) // which only orders the removals
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.used, func(_ string, at time.Time) bool { return now.Sub(at) > inUse })
	c.used[path] = now
}

// discard removes a project or an entry unless it is in use, and reports whether it did.
func (c *cache) discard(path string) bool {
	trash := filepath.Join(c.dir, "trash-"+digest(path))
	c.mu.Lock()
	gone := c.busy[path] == nil && time.Since(c.used[path]) > inUse && os.Rename(path, trash) == nil
	c.mu.Unlock()
	_ = os.RemoveAll(trash) // what is left counts as a project, and goes when room is next made
	return gone
}

// makeRoom drops a project's old entries, and then other projects, and returns the bytes that it may add.
func (c *cache) makeRoom(s store) (int64, error) {
	for _, entries := range s.families() {
		for _, old := range entries[min(len(entries), keptEntries):] {
			c.discard(old)
		}
	}
	own := s.measure()
	if own > c.projectLimit/2 { // downloads pile up as versions change, and can be fetched again
		if err := errors.Join(os.RemoveAll(s.downloads(Npm)), os.RemoveAll(s.downloads(Python))); err != nil {
			return 0, err
		}
		own = s.measure()
	}
	var others []string
	found, _ := os.ReadDir(c.dir) // it holds at least this project
	for _, project := range found {
		if path := filepath.Join(c.dir, project.Name()); path != string(s) {
			others = append(others, path)
		}
	}
	slices.SortFunc(others, latestFirst)
	var kept int64
	for _, other := range others {
		size := store(other).size()
		if kept+size <= c.limit-c.projectLimit || !c.discard(other) {
			kept += size
		}
	}
	if kept+own >= c.limit {
		return 0, fmt.Errorf("the cache of packages is full, at %d MiB, with projects that are at work: try again in %d minutes", c.limit>>20, inUse/time.Minute)
	}
	return min(c.projectLimit, c.limit-kept) - own, nil
}

// size returns the bytes that were last measured.
func (s store) size() int64 {
	text, _ := os.ReadFile(s.path("size"))
	size, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil {
		return s.measure()
	}
	return size
}

func (s store) measure() int64 {
	size := sandbox.DiskUse(string(s))
	_ = os.WriteFile(s.path("size"), strconv.AppendInt(nil, size, 10), 0o600) // or it is measured again
	return size
}
