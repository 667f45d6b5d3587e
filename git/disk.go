package git

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// create writes a file that must not exist yet, and leaves none on failure.
func create(path string, content []byte, perm fs.FileMode, flush bool) error {
	return createWith(path, perm, func(f *os.File) error {
		_, err := f.Write(content)
		if err == nil && flush {
			err = f.Sync()
		}
		return err
	})
}

// createWith is create for content that a function writes.
func createWith(path string, perm fs.FileMode, write func(*os.File) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	if err := errors.Join(write(f), f.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// openFile opens a file for reading, but not through a symbolic link.
func openFile(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW, 0)
}

func readFile(path string) ([]byte, error) {
	f, err := openFile(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(f)
}

// flushPath flushes a file or folder. One that is gone needs none.
func flushPath(path string) error {
	f, err := os.Open(path)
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
