package git

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Backup copies the whole folder to dest, which must not exist. Commits by
// this or another process wait for it. On failure it leaves nothing.
func (r *Repo) Backup(dest string) error {
	source, sourceErr := filepath.Abs(r.dir)
	dest, destErr := filepath.Abs(dest)
	if err := errors.Join(sourceErr, destErr); err != nil {
		return err
	}
	if exists(dest) || strings.HasPrefix(dest, source+"/") {
		return fmt.Errorf("%s exists or is inside the repository: name a new folder elsewhere", dest)
	}
	journal, err := r.lockJournal()
	if err != nil {
		return err
	}
	defer journal.Close()
	// A file that vanishes was moved by real git, perhaps to a folder that has
	// been copied already, so the copy starts again.
	for range 3 {
		err = r.build(dest, r.copyTo)
		if !absent(err) {
			break
		}
	}
	return err
}

// build fills a repository beside dest, and renames it once it is complete.
func (r *Repo) build(dest string, fill func(*Repo) error) error {
	partial := filepath.Join(filepath.Dir(dest), "."+filepath.Base(dest)+".partial")
	if err := errors.Join(os.RemoveAll(partial), os.MkdirAll(filepath.Dir(dest), 0o700)); err != nil {
		return err
	}
	err := fill(Open(partial, r.options))
	if err == nil {
		err = os.Rename(partial, dest)
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(partial))
	}
	return flushPath(filepath.Dir(dest))
}

func (r *Repo) copyTo(copied *Repo) error {
	b := copied.newBatch()
	err := fs.WalkDir(os.DirFS(r.dir), ".", func(path string, e fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		from, to := r.workPath(path), filepath.Clean(copied.workPath(path))
		b.touch(to)
		switch {
		case path == ".git/"+incomingName:
			return fs.SkipDir
		case strings.HasPrefix(path, ".git/"+scratchName), strings.HasPrefix(path, ".git/") && strings.HasSuffix(path, ".lock"):
			return nil
		case e.IsDir():
			return b.mkdir(to)
		case e.Type().IsRegular():
			return copyFile(from, to)
		case e.Type() == fs.ModeSymlink:
			target, err := os.Readlink(from)
			return errors.Join(err, os.Symlink(target, to))
		}
		return nil
	})
	if err != nil {
		return err
	}
	return errors.Join(copied.recover(), b.flush())
}

func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Sync(), out.Close())
}
