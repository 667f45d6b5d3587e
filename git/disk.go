package git

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// scratchName is where a file is written before it takes its place. It is
// inside .git, so a crash leaves nothing in the work tree.
const scratchName = "deskforce-scratch"

// A batch replaces files atomically. Once flushed, they survive a power loss.
type batch struct {
	scratch string
	dirs    map[string]bool // whose entries changed
}

func (r *Repo) newBatch() *batch {
	return &batch{scratch: r.gitPath(scratchName), dirs: map[string]bool{}}
}

// touch notes that path was created or removed.
func (b *batch) touch(path string) { b.dirs[filepath.Dir(path)] = true }

// mkdir makes a folder and its parents, unless they exist.
func (b *batch) mkdir(dir string) error {
	err := os.Mkdir(dir, 0o777)
	if errors.Is(err, fs.ErrNotExist) && b.mkdir(filepath.Dir(dir)) == nil {
		err = os.Mkdir(dir, 0o777)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	b.touch(dir)
	return err
}

func (b *batch) replace(path string, content []byte, perm fs.FileMode) error {
	err := create(b.scratch, content, perm, true)
	if errors.Is(err, fs.ErrExist) && os.Remove(b.scratch) == nil {
		err = create(b.scratch, content, perm, true)
	}
	if err != nil {
		return err
	}
	return b.rename(b.scratch, path)
}

// rename makes the folder of to if need be: git gc removes empty ones.
func (b *batch) rename(from, to string) error {
	err := syscall.Rename(from, to)
	for try := 0; errors.Is(err, fs.ErrNotExist) && try < 3; try++ {
		if err = b.mkdir(filepath.Dir(to)); err == nil {
			err = syscall.Rename(from, to)
		}
	}
	if err != nil {
		return &fs.PathError{Op: "replace", Path: to, Err: err}
	}
	b.touch(to)
	return nil
}

func (b *batch) flush() error {
	for dir := range b.dirs {
		if err := flushPath(dir); err != nil && !absent(err) {
			return err
		}
	}
	clear(b.dirs)
	return nil
}

// open keeps the file out of the runtime's poller, which has no use for files
// on disk and costs five system calls to find that out.
func open(path string, flag int, perm fs.FileMode) (*os.File, error) {
	for {
		fd, err := syscall.Open(path, flag|syscall.O_CLOEXEC, uint32(perm))
		if err == nil {
			return os.NewFile(uintptr(fd), path), nil
		}
		if !errors.Is(err, syscall.EINTR) {
			return nil, &fs.PathError{Op: "open", Path: path, Err: err}
		}
	}
}

// create writes a file that must not exist yet, and leaves none on failure.
func create(path string, content []byte, perm fs.FileMode, flush bool) error {
	f, err := open(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	if _, err = f.Write(content); err == nil && flush {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// readFile reads a file, but not through a symbolic link.
func readFile(path string) ([]byte, error) {
	f, err := open(path, os.O_RDONLY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(f)
}

func flushPath(path string) error {
	f, err := open(path, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	return f.Sync()
}

// absent reports whether err means that there is nothing at a path.
func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
