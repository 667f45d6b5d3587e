package git

import (
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"golang.org/x/sys/unix"
)

// An InTheWayError says that nothing was done, because uncommitted things of a
// person's, such as ignored files or symbolic links, stand at these paths.
type InTheWayError struct{ Paths []string }

func (e *InTheWayError) Error() string {
	return "something uncommitted is in the way of " + strings.Join(e.Paths, ", ")
}

// checkWay fails unless checkout would apply every delta.
func (r *Repo) checkWay(deltas []Delta) error {
	removed := map[string]bool{}
	for _, d := range deltas {
		removed[d.Path] = !d.New.Exists()
	}
	var paths []string
	for _, d := range deltas {
		free, err := r.isFree(d, removed)
		if err != nil {
			return err
		}
		if !free {
			paths = append(paths, d.Path)
		}
	}
	if paths != nil {
		return &InTheWayError{paths}
	}
	return nil
}

func (r *Repo) isFree(d Delta, removed map[string]bool) (bool, error) {
	if parent := r.blockingParent(d.Path); parent != "" {
		return removed[parent], nil
	}
	now, err := r.onDisk(d.Path)
	switch {
	case err != nil:
		return false, err
	case now.Mode != Dir:
		return now.Same(d.Old) || now.Same(d.New) || !d.Old.IsFile() && !now.Exists() || r.isCaseRename(d, removed), nil
	case d.New.Mode == filemode.Submodule || !d.New.Exists():
		return true, nil
	}
	free := true
	err = fs.WalkDir(os.DirFS(r.dir), d.Path, func(path string, e fs.DirEntry, err error) error {
		free = free && err == nil && (e.IsDir() || removed[path])
		return err
	})
	return free, err
}

// isCaseRename reports whether, on a file system that ignores letter case, the
// file found at d's path is one that is being removed under another spelling.
func (r *Repo) isCaseRename(d Delta, removed map[string]bool) bool {
	for other, gone := range removed {
		if gone && other != d.Path && strings.EqualFold(other, d.Path) {
			a, _ := os.Lstat(r.workPath(other))
			b, _ := os.Lstat(r.workPath(d.Path))
			return os.SameFile(a, b)
		}
	}
	return false
}

// blockingParent returns the file or symbolic link, if any, that stands where
// path needs a folder.
func (r *Repo) blockingParent(path string) string {
	for i, c := range path {
		if c != '/' {
			continue
		}
		if info, err := os.Lstat(r.workPath(path[:i])); err == nil && !info.IsDir() {
			return path[:i]
		}
	}
	return ""
}

// onDisk describes what the work tree has at path.
func (r *Repo) onDisk(path string) (Entry, error) {
	info, err := lstat(unix.AT_FDCWD, r.workPath(path))
	switch {
	case absent(err):
		return Entry{}, nil
	case err != nil:
		return Entry{}, err
	case info.mode == Dir:
		return Entry{Mode: Dir}, nil
	case info.mode == filemode.Symlink:
		target, err := os.Readlink(r.workPath(path))
		return Entry{Mode: filemode.Symlink, Hash: HashBlob([]byte(target))}, err
	case info.mode == foreign:
		return Entry{Mode: foreign}, nil
	}
	return r.identify(path, info)
}

// checkout applies deltas to the work tree, removals first. It can be repeated,
// and keeps whatever a person has changed meanwhile.
func (r *Repo) checkout(deltas []Delta, contents map[Hash][]byte) error {
	b := r.newBatch()
	for _, removals := range []bool{true, false} {
		for _, d := range deltas {
			if d.New.Exists() == removals || r.blockingParent(d.Path) != "" {
				continue
			}
			if err := r.update(b, d, contents); err != nil {
				return err
			}
		}
	}
	return b.flush()
}

func (r *Repo) update(b *batch, d Delta, contents map[Hash][]byte) error {
	if d.New.Mode != filemode.Submodule {
		removeEmpty(r.workPath(d.Path))
	}
	now, err := r.onDisk(d.Path)
	if err != nil {
		return err
	}
	delete(r.seen, d.Path)
	b.touch(r.workPath(d.Path))
	untouched := now.Same(d.Old) || !now.Exists() && (!d.Old.IsFile() || !d.New.Exists())
	switch {
	case untouched && d.New.Exists():
		return r.place(b, d, contents)
	case untouched:
		return r.remove(b, d.Path)
	case !now.Same(d.New) && now.IsFile() && d.Old.IsFile() && d.New.IsFile():
		return r.mergeInto(b, d, now.Mode)
	}
	return nil
}

func (r *Repo) place(b *batch, d Delta, contents map[Hash][]byte) (err error) {
	if d.New.Mode == filemode.Submodule {
		if err := r.remove(b, d.Path); err != nil {
			return err
		}
		return b.mkdir(r.workPath(d.Path))
	}
	content, ok := contents[d.New.Hash]
	if !ok {
		if content, err = r.Blob(d.New.Hash); err != nil {
			return err
		}
	}
	return b.replace(r.workPath(d.Path), content, fileMode(d.New.Mode), r.unchanged(d.Path))
}

// unchanged returns a test of whether path is still as it is now.
func (r *Repo) unchanged(path string) func() bool {
	before := stampAt(r.workPath(path))
	return func() bool { return r.blockingParent(path) == "" && stampAt(r.workPath(path)) == before }
}

// remove deletes a file, and the folders that this leaves empty.
func (r *Repo) remove(b *batch, name string) error {
	if err := os.Remove(r.workPath(name)); err != nil && !absent(err) {
		return err
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if err := syscall.Rmdir(r.workPath(dir)); err != nil {
			break // it is not empty
		}
		b.touch(r.workPath(dir))
	}
	return nil
}

// removeEmpty removes dir if it is a folder with only empty folders in it.
func removeEmpty(dir string) {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		removeEmpty(dir + "/" + e.Name())
	}
	_ = syscall.Rmdir(dir) // refused if anything is left
}

// mergeInto brings d to a file that a person edited before it was updated.
// Where the two conflict the person's version stays; ours is in the history.
func (r *Repo) mergeInto(b *batch, d Delta, mode Mode) error {
	base, err := r.Blob(d.Old.Hash)
	if err != nil {
		return err
	}
	ours, err := r.Blob(d.New.Hash)
	if err != nil {
		return err
	}
	theirs, err := readFile(r.workPath(d.Path))
	if err != nil {
		return err
	}
	if merged, ok := MergeText(base, ours, theirs); ok {
		return b.replace(r.workPath(d.Path), merged, fileMode(mode), r.unchanged(d.Path))
	}
	return nil
}

func fileMode(mode Mode) fs.FileMode {
	switch mode {
	case Executable:
		return 0o777
	case filemode.Symlink:
		return fs.ModeSymlink
	}
	return 0o666
}
