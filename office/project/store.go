// Package project keeps the office's projects, each a git repository that a
// person may also work in.
//
// A round never touches the folder. It works on a [Draft]: a commit plus
// changes that the caller stores. [Store.Commit] merges the draft three ways
// onto whatever has landed since, and commits it once for its key, so the call
// can be repeated after a crash. Whatever a person changed by hand is committed
// as theirs first. On a conflict nothing lands.
//
// A repository that was added has no work tree of ours. Each request lands on a
// branch, which [Store.Begin] starts, [Store.Resume] catches up and [Store.Push] sends.
//
// A draft neither shows nor changes .env files, symbolic links or submodules.
// A [Mistake] is the caller's own and says what to do instead; any other error
// names the folder and, where a person can mend it, the fix.
package project

import (
	"container/list"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"deskforce/git"
)

// The limits of one project, on its current files.
const (
	MaxFileSize    = 25 << 20
	MaxProjectSize = 500 << 20
	MaxFiles       = 50_000
)

// A Mistake is an error of the caller's making, worded to tell a model what to
// do instead. Any other error is a fault of the machine.
type Mistake string

func (m Mistake) Error() string { return string(m) }

func mistakef(format string, args ...any) error { return Mistake(fmt.Sprintf(format, args...)) }

const (
	// cachedFiles bounds what is remembered about projects that are not in use.
	// Each counts as its files and projectWeight more.
	cachedFiles   = 60_000
	projectWeight = 50
	// attempts is how often an operation starts again because real git got in first.
	attempts = 10
	// writers bounds the projects being written, each of which holds a few
	// threads while it waits for the disk.
	writers = 32
)

// A Store is a folder of projects. It is safe for concurrent use.
type Store struct {
	dir     string
	getenv  func(string) string
	options git.Options
	writing chan struct{} // holds a token for each writer

	mu     sync.Mutex
	open   map[string]*handle
	idle   list.List // of *handle, the longest unused first
	weight int       // of the idle handles

	reserved reservations
}

// A handle is the lock and the cache of one project.
type handle struct {
	mu   sync.Mutex
	name string
	repo *git.Repo

	// Guarded by Store.mu.
	users, weight int
	idle          *list.Element
}

// NewStore returns the projects in dir, which is made when first needed.
// Getenv supplies credentials for remotes and the user's home.
func NewStore(dir string, getenv func(string) string) *Store {
	return &Store{dir: dir, getenv: getenv, writing: make(chan struct{}, writers), open: map[string]*handle{}, options: git.Options{
		Private:     isSecret,
		MaxFileSize: MaxFileSize,
		MaxFiles:    MaxFiles,
		MaxSize:     MaxProjectSize,
		User:        sync.OnceValue(func() git.User { return git.ReadUser(getenv) }),
	}}
}

// Dir returns a project's folder.
func (s *Store) Dir(name string) string { return filepath.Join(s.dir, name) }

// Exists reports whether anything on disk has that name, whatever its case.
func (s *Store) Exists(name string) bool {
	if _, err := os.Lstat(s.Dir(name)); err == nil {
		return true
	}
	f, err := os.Open(s.dir)
	if err != nil {
		return false
	}
	defer f.Close()
	names, _ := f.Readdirnames(-1) // a folder that cannot be read fails Create too
	return slices.ContainsFunc(names, func(other string) bool { return alike(name, other) })
}

// Create makes an empty project, unless it exists.
func (s *Store) Create(name string) error {
	return s.with(name, func(repo *git.Repo) error {
		defer s.admitWriter()()
		return repo.Init()
	})
}

// admitWriter waits until the caller may be one of the writers.
func (s *Store) admitWriter() (done func()) {
	s.writing <- struct{}{}
	return func() { <-s.writing }
}

// Head returns the commit that work builds on, which is "" until the first. In an added
// repository that is the tip of the given branch. In any other project it is HEAD, once
// changes made by hand have been committed as the person's.
func (s *Store) Head(name, branch string) (_ string, err error) {
	var head git.Hash
	if branch != "" {
		err = s.onBranch(name, branch, func(b *ownBranch) error {
			head = b.tip
			return nil
		})
	} else {
		err = s.synced(name, func(repo *git.Repo) error {
			head, _ = repo.Head()
			return nil
		})
	}
	return git.FormatHash(head), err
}

// Backup copies a project's repository and work tree to dest, a new folder.
// The copy is consistent even while another process commits.
func (s *Store) Backup(name, dest string) error {
	return s.with(name, func(repo *git.Repo) error { return repo.Backup(dest) })
}

// synced runs use on a project whose work tree matches HEAD.
func (s *Store) synced(name string, use func(*git.Repo) error) error {
	return s.persistently(name, func(repo *git.Repo) error {
		if err := repo.Sync(); err != nil {
			return err
		}
		return use(repo)
	})
}

// persistently runs use under the project's lock, and again whenever real git got in first.
func (s *Store) persistently(name string, use func(*git.Repo) error) error {
	return s.with(name, func(repo *git.Repo) (err error) {
		for range attempts {
			err = use(repo)
			if !errors.Is(err, git.ErrMoved) {
				return err
			}
		}
		return fmt.Errorf("%w: %w", git.ErrBusy, err)
	})
}

func checkName(name string) error {
	if name == "" || name[0] == '.' || strings.ContainsAny(name, "/\\\x00") {
		return mistakef("%q cannot be a project's name. Use one like %q.", name, SafeName(name))
	}
	return nil
}

// with runs use under the project's lock.
func (s *Store) with(name string, use func(*git.Repo) error) error {
	if err := checkName(name); err != nil {
		return err
	}
	h := s.acquire(name)
	h.mu.Lock()
	defer func() {
		files := h.repo.Remembered()
		h.mu.Unlock()
		s.release(h, files+projectWeight)
	}()
	return s.explain(name, use(h.repo))
}

func (s *Store) acquire(name string) *handle {
	s.mu.Lock()
	defer s.mu.Unlock()
	h := s.open[name]
	if h == nil {
		h = &handle{name: name, repo: git.Open(s.Dir(name), s.options)}
		s.open[name] = h
	} else if h.users == 0 {
		s.idle.Remove(h.idle)
		s.weight -= h.weight
	}
	h.users++
	return h
}

func (s *Store) release(h *handle, weight int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	h.users--
	if h.users > 0 {
		return
	}
	h.idle, h.weight = s.idle.PushBack(h), weight
	s.weight += weight
	for s.weight > cachedFiles {
		oldest := s.idle.Remove(s.idle.Front()).(*handle)
		s.weight -= oldest.weight
		delete(s.open, oldest.name)
	}
}

// explain adds the folder and the fix to a fault.
func (s *Store) explain(name string, err error) error {
	var fix string
	_, mistake := errors.AsType[Mistake](err)
	_, blocked := errors.AsType[*git.InTheWayError](err)
	switch {
	case err == nil || mistake:
		return err
	case blocked:
		fix = ". Move it away, then try again"
	case errors.Is(err, git.ErrMissing):
		fix = ". Put it back, or restore it from a backup"
	case errors.Is(err, git.ErrDamaged):
		fix = ". Run git fsck there, or restore the folder from a backup"
	case errors.Is(err, git.ErrBusy):
		fix = ". Run git status there, and finish or abort what it shows"
	case errors.Is(err, git.ErrTooLarge):
		fix = ". Remove files, or list them in .gitignore"
	}
	return fmt.Errorf("project %s, in the data directory: %w%s", s.Place(name), placeless{err, filepath.Dir(s.Dir(name))}, fix)
}

// Place names a project's folder for people, from the data directory.
func (s *Store) Place(name string) string { return "projects/" + name }

// A placeless error names files from the data directory, since it is shown in Slack.
type placeless struct {
	error
	root string
}

func (p placeless) Error() string { return strings.ReplaceAll(p.error.Error(), p.root, "projects") }
func (p placeless) Unwrap() error { return p.error }
