package shell

import (
	"context"
	"errors"
	"hash/maphash"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"deskforce/office/work"
)

// A laidFile is what the folder is known to hold at one path. A command may have made any mess of the folder,
// so it is only ever touched through an [os.Root].
type laidFile struct {
	hash  string // of the tree's file that it is a copy of; "" once a command has changed it
	mode  work.FileMode
	sum   uint64 // of its content
	stamp stamp
}

// lay makes the folder hold the tree's files as the tree has them. It leaves alone what was never read back,
// such as ignored files.
func (f *Folder) lay(ctx context.Context, tree Tree, temporary map[string]string) error {
	if f.dir == "" {
		if err := f.create(); err != nil {
			return err
		}
	}
	if err := f.layTemporary(temporary); err != nil {
		return err
	}
	root, err := openFolder(f.projectDir())
	if err != nil {
		return err
	}
	defer root.Close()
	files := tree.Tracked()
	if err := f.removeOthers(root, files); err != nil {
		return err
	}
	w := writer{root: root}
	defer w.close()
	for _, file := range files {
		have, ok := f.laid[file.Path]
		if ok && have.hash == file.Hash && have.mode == file.Mode {
			continue
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		content, err := tree.Content(file)
		if err != nil {
			return err
		}
		want := laidFile{hash: file.Hash, mode: file.Mode, sum: maphash.Bytes(f.seed, content), stamp: have.stamp}
		// What the last command wrote keeps its times, which make and its like go by.
		if !ok || have.sum != want.sum || have.mode != want.mode {
			if want.stamp, err = w.write(file.Path, file.Mode, content); err != nil {
				return err
			}
		}
		f.laid[file.Path] = want
	}
	return nil
}

func (f *Folder) layTemporary(files map[string]string) error {
	root, err := openFolder(f.tempDir())
	if err != nil {
		return err
	}
	defer root.Close()
	w := writer{root: root}
	defer w.close()
	for name, content := range files {
		if _, err := w.write(name, work.PlainFile, []byte(content)); err != nil {
			return err
		}
	}
	return nil
}

// openFolder opens one of the two folders that a command can write to, whose permissions it can change too.
func openFolder(dir string) (*os.Root, error) {
	if err := os.Chmod(dir, 0o755); err != nil {
		return nil, err
	}
	return os.OpenRoot(dir)
}

// removeOthers removes what is laid and not among files, with the folders that this empties.
func (f *Folder) removeOthers(root *os.Root, files []work.File) error {
	wanted := make(map[string]bool, len(files))
	for _, file := range files {
		wanted[file.Path] = true
	}
	for file := range f.laid {
		if wanted[file] {
			continue
		}
		if err := root.RemoveAll(file); err != nil {
			return err
		}
		delete(f.laid, file)
		for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
			if err := root.Remove(dir); err != nil {
				break // it is not empty
			}
		}
	}
	return nil
}

// A writer puts files under a root, in place of whatever is in their way. It keeps the last folder open.
type writer struct {
	root, open *os.Root
	openPath   string
}

func (w *writer) close() {
	if w.open != nil {
		w.open.Close()
		w.open = nil
	}
}

func (w *writer) write(file string, mode work.FileMode, content []byte) (stamp, error) {
	dir, name := path.Split(file)
	if err := w.enter(dir); err != nil {
		return stamp{}, err
	}
	if err := w.open.RemoveAll(name); err != nil {
		return stamp{}, err
	}
	var err error
	switch mode {
	case work.LinkFile:
		err = w.open.Symlink(string(content), name)
	case work.ExecutableFile:
		err = w.open.WriteFile(name, content, 0o755)
	default:
		err = w.open.WriteFile(name, content, 0o644)
	}
	if err != nil {
		return stamp{}, err
	}
	info, err := w.open.Lstat(name)
	if err != nil {
		return stamp{}, err
	}
	return stampOf(info), nil
}

// enter opens a folder, given with its last slash. It follows no link, which would put a file elsewhere.
func (w *writer) enter(dir string) (err error) {
	if w.open != nil && w.openPath == dir {
		return nil
	}
	w.close()
	here := "./"
	for name := range strings.SplitAfterSeq(dir, "/") {
		here += name
		if err := makeFolder(w.root, path.Clean(here)); err != nil {
			return err
		}
	}
	w.open, err = w.root.OpenRoot(path.Clean(here))
	w.openPath = dir
	return err
}

func makeFolder(root *os.Root, dir string) error {
	info, err := root.Lstat(dir)
	if err == nil && info.IsDir() {
		return allow(root, dir, info, 0o700)
	}
	if err := root.RemoveAll(dir); err != nil {
		return err
	}
	return root.Mkdir(dir, 0o755)
}

// allow gives the office back the permissions that a command took from it.
func allow(root *os.Root, name string, info fs.FileInfo, needed fs.FileMode) error {
	if info.Mode()&needed == needed {
		return nil
	}
	return root.Chmod(name, info.Mode().Perm()|needed)
}

// removeAll removes a folder, even one in which a command has taken permissions away.
func removeAll(dir string) error {
	err := os.RemoveAll(dir)
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // the second try reports what still stands in the way
		}
		return nil
	})
	return os.RemoveAll(dir)
}
