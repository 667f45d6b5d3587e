// Package git keeps ordinary git repositories, without the git program.
//
// A commit is read as an immutable [Tree], changed in memory, and written back
// as loose objects. A repository is used in one of two ways:
//
//   - One made by [Repo.Init] has a work tree. [Repo.Sync] commits what a person
//     changed on disk, so that [Repo.Commit] starts from a work tree that matches HEAD.
//   - One made by [Repo.Clone] is used by its branches alone, through [Repo.Store] and
//     [Repo.MoveBranch]. Whatever a person checks out there is neither read nor written.
//
// # Crashes
//
// Moving HEAD touches a ref, the index and some files, which cannot be done at
// once. So objects are flushed first, then a one-line journal names the move,
// then the ref is replaced, which is the moment at which the move has happened.
// Files and index follow, and the journal is cleared. Sync finishes a move that
// it finds in the journal before it looks for edits, so half a checkout is
// never taken for a person's work.
//
// # Living with real git
//
// A move holds git's own lock files and gives way with [ErrMoved] if git got
// there first. HEAD is read afresh by every Sync, and objects are looked for
// again when a repack has moved them.
//
// # What go-git does, and what it does not
//
// go-git supplies every format and the HTTP and SSH protocols. Its Repository
// and Worktree are not used, because they flush nothing:
//
//   - What its encoders produce is put on disk here, in the order that a crash needs.
//   - Fetch and push are driven from here, since a pack must be flushed before it
//     is used, and a remote that is a folder must work with no git program.
//   - Its merge base and its list of objects to push both walk the whole history.
//   - [Ignore] and [Attributes] give their own reasons.
package git

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"
)

// The states in which a repository cannot be used until a person acts.
var (
	ErrMissing  = errors.New("the folder is missing")
	ErrDamaged  = errors.New("the repository is damaged")
	ErrBusy     = errors.New("git is in the middle of something")
	ErrTooLarge = errors.New("the folder is too large")
	// ErrLeftAlone is wrapped with the state of git that is not handled, and the way out of it.
	ErrLeftAlone = errors.New("its folder was left alone")
)

// ErrMoved says that real git changed the repository since the last Sync.
// Nothing was done: sync and try again.
var ErrMoved = errors.New("git keeps changing the repository")

// A Hash names an object. As a commit, the zero Hash is the empty history.
type Hash = plumbing.Hash

// ParseHash reads a full hexadecimal id, or "" for the zero Hash.
func ParseHash(s string) (Hash, error) {
	if s != "" && !plumbing.IsHash(s) {
		return Hash{}, fmt.Errorf("%q is not a commit id", s)
	}
	return plumbing.NewHash(s), nil
}

// FormatHash is the inverse of [ParseHash].
func FormatHash(h Hash) string {
	if h.IsZero() {
		return ""
	}
	return h.String()
}

// Options say what [Repo.Sync] commits, and in whose name.
type Options struct {
	Private     func(name string) bool // files and folders by such a name are never committed
	MaxFileSize int64                  // nor are larger files
	MaxFiles    int                    // edits that take the tree past this fail with ErrTooLarge
	MaxSize     int64                  // likewise, in bytes
	User        func() User            // the person at this machine; asked only when needed
}

// A Repo is one repository and what is remembered about it. It holds no open
// file. Only [Repo.Blob] and [Repo.Excludes] are safe for concurrent use, but
// a second Repo of the same folder may fetch, push or pack meanwhile.
type Repo struct {
	dir, gitDir string
	options     Options
	objects     *objects

	head     head // as of the last Sync or move
	tree     *Tree
	index    stamp                // of the index file, likewise
	indexed  bool                 // whether the index then matched tree
	seen     map[string]knownFile // work tree files whose content is known
	withheld *string              // our list in info/exclude, once known
	commits  map[Hash]Commit
	last     *Tree // read or stored, which the next shares most of
}

// Open returns the repository in dir without touching the disk.
func Open(dir string, options Options) *Repo {
	gitDir := filepath.Join(dir, ".git")
	return &Repo{
		dir: dir, gitDir: gitDir, options: options,
		objects: &objects{gitDir: gitDir},
		seen:    map[string]knownFile{},
		commits: map[Hash]Commit{},
	}
}

// Init makes the folder a repository on the branch main, unless it is one.
func (r *Repo) Init() error { return r.create("", mainBranch) }

// create writes HEAD last, so that if it is interrupted, the next call finishes.
func (r *Repo) create(origin, branch string) error {
	if _, err := os.Lstat(r.gitPath("HEAD")); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(r.dir), 0o700); err != nil {
		return err
	}
	b := r.newBatch()
	for _, dir := range []string{r.dir, r.gitDir, r.gitPath("objects"), r.gitPath("refs"), r.gitPath("refs/heads")} {
		if err := b.mkdir(dir); err != nil {
			return err
		}
	}
	if err := b.replace(r.gitPath("config"), newConfig(origin), 0o666, nil); err != nil {
		return err
	}
	if err := b.replace(r.gitPath("HEAD"), []byte(symbolic+branchPrefix+branch+"\n"), 0o666, nil); err != nil {
		return err
	}
	return b.flush()
}

// Head returns the commit and tree that the last Sync or move left checked out.
func (r *Repo) Head() (Hash, *Tree) { return r.head.commit, r.tree }

// Remembered returns how many files are remembered.
func (r *Repo) Remembered() int {
	files, _ := cmp.Or(r.tree, r.last).Total()
	return files
}

func (r *Repo) gitPath(name string) string  { return r.gitDir + "/" + name }
func (r *Repo) workPath(path string) string { return r.dir + "/" + path }

// damaged explains a failure to read the repository's own data.
func damaged(gitDir, what string, cause error) error {
	if _, err := os.Stat(filepath.Dir(gitDir)); errors.Is(err, fs.ErrNotExist) {
		return ErrMissing
	}
	return fmt.Errorf("%w: %s: %w", ErrDamaged, what, cause)
}
