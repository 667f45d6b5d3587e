package git

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"golang.org/x/sys/unix"
)

// Sync finishes whatever a crash interrupted, and commits a person's edits in
// their name. It leaves out ignored and private files, symbolic links, nested
// repositories and files over the size limit.
func (r *Repo) Sync() error {
	s, err := r.scan()
	if err != nil {
		return err
	}
	if err := r.exclude(s.withheld); err != nil {
		return err
	}
	if len(s.edits) > 0 {
		return r.commitEdits(s.edits)
	}
	if !r.indexed {
		return r.move(move{to: r.head, tree: r.tree})
	}
	return nil
}

// Uncommitted returns HEAD's files with the edits that [Repo.Sync] would commit, and
// the content of those. It commits nothing.
func (r *Repo) Uncommitted() (tree *Tree, contents map[Hash][]byte, err error) {
	s, err := r.scan()
	if err != nil {
		return nil, nil, err
	}
	contents = map[Hash][]byte{}
	err = r.readEdits(s.edits, func(content []byte) (Hash, error) {
		h := HashBlob(content)
		contents[h] = content
		return h, nil
	})
	return r.tree.With(s.edits), contents, err
}

func (r *Repo) scan() (*scan, error) {
	if err := r.recover(); err != nil {
		return nil, err
	}
	if err := r.checkIdle(); err != nil {
		return nil, err
	}
	if err := r.refresh(); err != nil {
		return nil, err
	}
	s := &scan{repo: r, edits: map[string]Entry{}, ignore: NewIgnore(r.ownExcludes, r.readRuleFile)}
	s.files, s.size = r.tree.Total()
	if err := s.folder("", r.tree); err != nil {
		return nil, err
	}
	return s, r.checkEdits(s.edits)
}

// refresh reads HEAD, and the index if either has changed.
func (r *Repo) refresh() error {
	now, err := r.readHead()
	if err != nil {
		return err
	}
	if err := r.checkBranch(now.ref); err != nil {
		return err
	}
	if now.commit.IsZero() {
		_, err = os.Stat(r.gitPath("objects"))
		if err != nil {
			return damaged(r.gitDir, "objects", err)
		}
	} else if err := r.objects.check(now.commit); err != nil {
		return err
	}
	if now == r.head && r.indexed && r.indexStamp() == r.index {
		return nil
	}
	r.indexed = false
	staged, readable, err := r.readIndex()
	if err != nil {
		return err
	}
	if now.commit.IsZero() && staged != nil && r.hasCommitted() {
		return damaged(r.gitDir, now.ref, errors.New("the branch is gone"))
	}
	tree, err := r.Tree(now.commit)
	if err != nil {
		return err
	}
	r.head, r.tree = now, tree
	r.indexed = readable && len(Compare(staged, tree)) == 0
	return nil
}

// hasCommitted tells a lost branch from files staged before the first commit.
func (r *Repo) hasCommitted() bool { return exists(r.gitPath(journalName)) }

// A scan finds how the work tree differs from HEAD.
type scan struct {
	repo     *Repo
	ignore   *Ignore
	edits    map[string]Entry
	withheld []string // untracked and not ignored, yet never committed
	files    int      // with the edits so far
	size     int64
}

func (s *scan) folder(prefix string, tracked *Tree) error {
	dir, err := os.OpenFile(s.repo.workPath(prefix), os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return s.unreadable(prefix, tracked != nil, err)
	}
	defer dir.Close()
	names, err := dir.Readdirnames(-1)
	if err != nil {
		return s.unreadable(prefix, tracked != nil, err)
	}
	if prefix != "" && tracked == nil && slices.Contains(names, ".git") {
		s.withheld = append(s.withheld, prefix)
		return nil
	}
	slices.Sort(names)
	for _, n := range tracked.children() {
		if _, ok := slices.BinarySearch(names, n.name); !ok {
			s.gone(prefix+n.name, n)
		}
	}
	for _, name := range names {
		n := tracked.child(name)
		if n.Mode == filemode.Submodule || !n.Exists() && !ValidName(name) {
			continue
		}
		info, err := lstat(int(dir.Fd()), name)
		if err == nil {
			err = s.entry(prefix+name, info, n)
		}
		if err := s.unreadable(prefix+name, n.Exists(), err); err != nil {
			return err
		}
	}
	return nil
}

func (s *scan) entry(path string, info stamp, tracked node) error {
	isDir, isFile := info.mode == Dir, Entry{Mode: info.mode}.IsFile()
	private := s.repo.options.Private(tracked.name)
	if !private && (isDir && tracked.leaf().Exists() || isFile && tracked.Mode == Dir) {
		s.gone(path, tracked)
		tracked = node{}
	}
	switch {
	case !tracked.Exists() && s.ignore.Match(path, isDir):
	case isDir && !private:
		return s.folder(path+"/", tracked.sub)
	case isFile && !private && info.size <= s.repo.options.MaxFileSize:
		return s.file(path, info, tracked)
	case !tracked.Exists():
		s.withheld = append(s.withheld, path)
	}
	return nil
}

func (s *scan) file(path string, info stamp, tracked node) error {
	limits := &s.repo.options
	now, err := s.repo.identify(path, info)
	if err != nil || now.Same(tracked.Entry) {
		return err
	}
	s.edits[path] = now
	s.size += now.Size - tracked.Size
	if !tracked.Exists() {
		s.files++
		if s.files > limits.MaxFiles || s.size > limits.MaxSize {
			return fmt.Errorf("%w: with %s it passes %d files or %d MB", ErrTooLarge, path, limits.MaxFiles, limits.MaxSize>>20)
		}
	}
	return nil
}

// unreadable passes over what vanished during the scan, and over what is
// neither tracked nor ours to read.
func (s *scan) unreadable(path string, tracked bool, err error) error {
	if path != "" && (absent(err) || !tracked && errors.Is(err, fs.ErrPermission)) {
		return nil
	}
	return err
}

func (s *scan) gone(path string, n node) {
	for _, child := range n.sub.children() {
		s.gone(path+"/"+child.name, child)
	}
	if n.Mode != Dir {
		s.edits[path] = Entry{}
		s.files--
		s.size -= n.Size
		delete(s.repo.seen, path)
	}
}

// readEdits hands keep the content of each edited file, and gives its entry the hash that keep returns.
func (r *Repo) readEdits(edits map[string]Entry, keep func([]byte) (Hash, error)) error {
	for path, entry := range edits {
		if !entry.Exists() {
			continue
		}
		content, err := readFile(r.workPath(path))
		if absent(err) {
			return ErrMoved
		}
		if err != nil {
			return err
		}
		if entry.Hash, err = keep(content); err != nil {
			return err
		}
		entry.Size = int64(len(content))
		edits[path] = entry
	}
	return nil
}

func (r *Repo) commitEdits(edits map[string]Entry) error {
	b := r.newBatch()
	if err := r.readEdits(edits, func(content []byte) (Hash, error) { return r.objects.write(b, plumbing.BlobObject, content) }); err != nil {
		return err
	}
	h, tree, err := r.writeCommit(b, r.tree.With(edits), r.person(), "Keep changes made by hand", r.head.commit)
	if err != nil {
		return err
	}
	return r.move(move{to: head{r.head.ref, h}, tree: tree})
}
