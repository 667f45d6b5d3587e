package git

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
)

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

// flushPath flushes a file or folder. One that is gone needs none.
func flushPath(path string) error {
	f, err := open(path, os.O_RDONLY, 0)
	if absent(err) {
		return nil
	}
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
