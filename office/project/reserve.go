package project

import "sync"

// reservations lets one caller at a time have a project for several operations.
type reservations struct {
	mu     sync.Mutex
	byName map[string]*reservation
}

type reservation struct {
	sync.Mutex
	wanted int // by the holder and those who wait
}

// Reserve waits until no other caller has a project's branch reserved, for a series of
// operations that another series must not come between, such as seeing that nobody
// works on it and then pushing it. Single operations do not wait for it.
func (s *Store) Reserve(name, branch string) (release func()) {
	return s.reserved.take(name + "/" + branch)
}

func (all *reservations) take(name string) (release func()) {
	all.mu.Lock()
	if all.byName == nil {
		all.byName = map[string]*reservation{}
	}
	if all.byName[name] == nil {
		all.byName[name] = &reservation{}
	}
	t := all.byName[name]
	t.wanted++
	all.mu.Unlock()

	t.Lock()
	return func() {
		t.Unlock()
		all.mu.Lock()
		defer all.mu.Unlock()
		t.wanted--
		if t.wanted == 0 {
			delete(all.byName, name)
		}
	}
}
