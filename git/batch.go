package git

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"
)

const (
	// scratchName starts the names of files that have yet to take their place.
	// They are inside .git, so a crash leaves nothing in the work tree.
	scratchName = "deskforce-scratch-"
	// batchWidth is how many flushes wait for the disk together.
	batchWidth = 32
)

// A batch replaces files, each atomically. Once it is flushed they are all in
// place, and survive a power loss.
type batch struct {
	scratch string
	staged  []stagedFile
	dirs    map[string]bool // whose entries changed
}

type stagedFile struct {
	scratch, path string
	link          bool
	wanted        func() bool // if set, asked just before the file takes its place
}

func (r *Repo) newBatch() *batch {
	return &batch{scratch: r.gitPath(scratchName), dirs: map[string]bool{}}
}

// replaceFile is a batch of one.
func (r *Repo) replaceFile(path, content string) error {
	b := r.newBatch()
	if err := b.replace(path, []byte(content), 0o666, nil); err != nil {
		return err
	}
	return b.flush()
}

// touch notes that path was created or removed.
func (b *batch) touch(path string) { b.dirs[filepath.Dir(path)] = true }

// mkdir makes a folder and its parents, unless they exist.
func (b *batch) mkdir(dir string) error {
	err := os.Mkdir(dir, 0o777)
	if errors.Is(err, fs.ErrNotExist) {
		if err := b.mkdir(filepath.Dir(dir)); err != nil {
			return err
		}
		err = os.Mkdir(dir, 0o777)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	b.touch(dir)
	return err
}

// replace stages a file, or a symbolic link to content if mode says so.
func (b *batch) replace(path string, content []byte, mode fs.FileMode, wanted func() bool) error {
	link := mode == fs.ModeSymlink
	return b.stage(stagedFile{path: path, link: link, wanted: wanted}, func(scratch string) error {
		if link {
			return os.Symlink(string(content), scratch)
		}
		return create(scratch, content, mode, false)
	})
}

// stage has write create a file under a scratch name.
func (b *batch) stage(f stagedFile, write func(scratch string) error) error {
	f.scratch = b.scratch + strconv.Itoa(len(b.staged))
	err := write(f.scratch)
	if errors.Is(err, fs.ErrExist) { // left by a crash
		if err := os.Remove(f.scratch); err != nil {
			return err
		}
		err = write(f.scratch)
	}
	if err != nil {
		return err
	}
	b.staged = append(b.staged, f)
	if len(b.staged) == batchWidth {
		return b.install()
	}
	return nil
}

// install flushes the staged files, and only then gives them their names.
func (b *batch) install() error {
	var paths []string
	for _, f := range b.staged {
		if !f.link {
			paths = append(paths, f.scratch)
		}
	}
	err := flushAll(paths)
	for _, f := range b.staged {
		if err == nil && (f.wanted == nil || f.wanted()) {
			err = b.rename(f.scratch, f.path)
		}
	}
	b.staged = nil
	return err
}

// rename makes the folder of to if need be: git gc removes empty ones.
func (b *batch) rename(from, to string) error {
	err := os.Rename(from, to)
	for try := 0; errors.Is(err, fs.ErrNotExist) && try < 3; try++ {
		err = b.mkdir(filepath.Dir(to))
		if err == nil {
			err = os.Rename(from, to)
		}
	}
	if err != nil {
		return err
	}
	b.touch(to)
	return nil
}

func (b *batch) flush() error {
	if err := b.install(); err != nil {
		return err
	}
	return flushAll(slices.Collect(maps.Keys(b.dirs)))
}

// flushAll flushes files or folders side by side.
func flushAll(paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	var group errgroup.Group
	group.SetLimit(batchWidth)
	for _, path := range paths[1:] {
		group.Go(func() error { return flushPath(path) })
	}
	return errors.Join(flushPath(paths[0]), group.Wait())
}
