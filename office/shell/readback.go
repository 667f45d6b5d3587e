package shell

import (
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"deskforce/office/work"
)

// The limits on what comes back from one command.
const (
	maxFileSize    = 25 << 20 // as in a project
	maxChanged     = 10_000
	maxChangedSize = 200 << 20
	maxPath        = 1024
)

var errTooMuch = errors.New("the command changed too much")

// clockStep is more than the step of the clock that stamps files. One that was stamped this shortly before a
// command may have been changed by it with no change to its stamp.
const clockStep = 20 * time.Millisecond

// A stamp changes whenever a file does. The time of its last change of status is what tells a copy that
// kept the size and the time of writing.
type stamp struct {
	size             int64
	written, changed int64 // in Unix nanoseconds
	mode             fs.FileMode
}

func stampOf(info fs.FileInfo) stamp {
	return stamp{size: info.Size(), written: info.ModTime().UnixNano(), changed: changeTime(info), mode: info.Mode()}
}

// isLitter reports whether programs leave a file or folder of this name behind, for nobody to read.
func isLitter(name string) bool {
	switch name {
	case ".git", "node_modules", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox",
		".venv", "venv", ".ipynb_checkpoints", ".coverage", ".nyc_output", ".cache", ".parcel-cache", ".turbo", ".eslintcache", ".DS_Store":
		return true
	}
	return slices.Contains([]string{".pyc", ".egg-info", ".tsbuildinfo"}, path.Ext(name))
}

// A scan compares a folder with what was laid in it.
type scan struct {
	*Folder
	ignored func(path string, isDir bool) bool
	doubt   int64           // stamps from this time on prove nothing
	folders map[string]bool // that hold a laid file
	seen    map[string]bool // the laid files that are still there

	take    func(work.Change) (work.Change, error)
	changes []work.Change
	size    int
	left    []string
}

// readBack returns, by path, what a command that began at a time has changed.
func (f *Folder) readBack(tree Tree, began time.Time, take func(work.Change) (work.Change, error)) (changes []work.Change, left []string, err error) {
	root, err := openFolder(f.projectDir())
	if err != nil {
		return nil, nil, err
	}
	defer root.Close()
	s := &scan{Folder: f, take: take, doubt: began.Add(-clockStep).UnixNano(), folders: map[string]bool{}, seen: make(map[string]bool, len(f.laid))}
	s.ignored = tree.Ignores(func(file string) string {
		content, _ := readRegular(root, file) // as in git, an unreadable file has no rules
		return string(content)
	})
	for file := range f.laid {
		for dir := path.Dir(file); dir != "." && !s.folders[dir]; dir = path.Dir(dir) {
			s.folders[dir] = true
		}
	}
	if err := s.folder(root, "", false); err != nil {
		return nil, nil, err
	}
	for file, was := range f.laid {
		if s.seen[file] {
			continue
		}
		delete(f.laid, file)
		if was.mode == work.LinkFile {
			s.putBack(file, "only a person can change a link")
		} else {
			s.changes = append(s.changes, work.Change{Path: file, Deleted: true})
		}
	}
	slices.SortFunc(s.changes, func(a, b work.Change) int { return strings.Compare(a.Path, b.Path) })
	slices.Sort(s.left)
	return s.changes, s.left, nil
}

// folder scans the folder at prefix. In litter, only the files that were laid count.
func (s *scan) folder(dir *os.Root, prefix string, litter bool) error {
	open, err := dir.Open(".")
	if err != nil {
		return err
	}
	infos, err := open.Readdir(-1)
	if err := errors.Join(err, open.Close()); err != nil {
		return err
	}
	for _, info := range infos {
		file, litter := prefix+info.Name(), litter || isLitter(info.Name())
		_, known := s.laid[file]
		if info.IsDir() {
			known = s.folders[file]
		}
		switch {
		case !known && litter:
		case !known && len(file) > maxPath:
			s.leave(work.Headline(file, 80), "its path is too long")
		case !known && s.ignored(file, info.IsDir()):
			s.leave(file, "git ignores it here")
		case info.IsDir():
			err = s.subfolder(dir, info, file, litter)
		default:
			err = s.file(dir, info, file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *scan) subfolder(dir *os.Root, info fs.FileInfo, file string, litter bool) error {
	if err := allow(dir, info.Name(), info, 0o700); err != nil {
		return err
	}
	sub, err := dir.OpenRoot(info.Name())
	if err != nil {
		return err
	}
	defer sub.Close()
	return s.folder(sub, file+"/", litter)
}

func (s *scan) file(dir *os.Root, info fs.FileInfo, file string) error {
	was, known := s.laid[file]
	s.seen[file] = true
	now := laidFile{mode: work.PlainFile, stamp: stampOf(info)}
	if known && now.stamp == was.stamp && (was.stamp.changed < s.doubt || was.mode == work.LinkFile) {
		return nil
	}
	var unfit string
	switch {
	case was.mode == work.LinkFile:
		unfit = "only a person can change a link"
	case !info.Mode().IsRegular():
		unfit = "links and special files do not come back"
	case info.Size() > maxFileSize && now.stamp == was.stamp:
		return nil
	case info.Size() > maxFileSize:
		unfit = fmt.Sprintf("it is over %d MB", maxFileSize>>20)
	}
	switch {
	case unfit != "" && known:
		s.laid[file] = laidFile{}
		s.putBack(file, unfit)
		return nil
	case unfit != "":
		s.leave(file, unfit)
		return nil
	}
	if err := allow(dir, info.Name(), info, 0o400); err != nil {
		return err
	}
	content, err := readRegular(dir, info.Name())
	if err != nil {
		return err
	}
	if info.Mode()&0o100 != 0 {
		now.mode = work.ExecutableFile
	}
	now.sum = maphash.Bytes(s.seed, content)
	if known && now.sum == was.sum && now.mode == was.mode {
		now.hash = was.hash
	} else {
		err = s.add(work.Change{Path: file, Content: content, Mode: now.mode})
	}
	s.laid[file] = now
	return err
}

func (s *scan) add(c work.Change) (err error) {
	s.size += len(c.Content)
	switch {
	case len(s.changes) == maxChanged || s.size > maxChangedSize:
		return errTooMuch
	case s.take == nil:
		c.Content = nil
	default:
		c, err = s.take(c)
	}
	s.changes = append(s.changes, c)
	return err
}

// leave says, once, that something stays in the folder and is no part of the draft.
func (s *scan) leave(file, why string) {
	if !s.mentioned[file] {
		s.mentioned[file] = true
		s.left = append(s.left, fmt.Sprintf("%q is not kept: %s.", file, why))
	}
}

// putBack says that a change to one of the draft's files is undone.
func (s *scan) putBack(file, why string) {
	s.left = append(s.left, fmt.Sprintf("%q stays as it was: %s.", file, why))
}

// readRegular reads a file of a bounded size, and never waits on a named pipe.
func readRegular(root *os.Root, name string) ([]byte, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	content := make([]byte, min(info.Size(), maxFileSize))
	_, err = io.ReadFull(file, content)
	return content, err
}
