package git

import (
	"io/fs"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"golang.org/x/sys/unix"
)

// foreign is the mode of what is on disk but cannot be in a tree.
const foreign Mode = 1

// A stamp changes whenever a file does. The change time is part of it because
// a program can set the modification time back.
type stamp struct {
	mode               Mode
	size               int64
	modified, changed  int64 // in nanoseconds
	inode, user, group uint32
}

// A knownFile is the content that goes with a stamp.
type knownFile struct {
	stamp
	hash Hash
}

// lstat looks at name in the open folder dir, which is about twice as quick
// as a whole path.
func lstat(dir int, name string) (stamp, error) {
	var st unix.Stat_t
	if err := unix.Fstatat(dir, name, &st, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return stamp{}, &fs.PathError{Op: "lstat", Path: name, Err: err}
	}
	s := stamp{foreign, st.Size, st.Mtim.Nano(), st.Ctim.Nano(), uint32(st.Ino), st.Uid, st.Gid}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		s.mode = Dir
	case unix.S_IFLNK:
		s.mode = filemode.Symlink
	case unix.S_IFREG:
		s.mode = Regular
		if st.Mode&unix.S_IXUSR != 0 {
			s.mode = Executable
		}
	}
	return s, nil
}

// stampAt returns the zero stamp if there is nothing at path.
func stampAt(path string) stamp {
	s, _ := lstat(unix.AT_FDCWD, path)
	return s
}

// reliable reports whether a write from now on would change the stamp. File
// systems count time in ticks, some of them as long as two seconds.
func (s stamp) reliable() bool {
	tick := 20 * time.Millisecond
	if s.changed%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	return time.Since(time.Unix(0, s.changed)) > tick
}

// identify returns the entry for a regular file, which is read only if it may
// have changed.
func (r *Repo) identify(path string, s stamp) (Entry, error) {
	if known := r.seen[path]; known.stamp == s {
		return Entry{s.mode, known.hash, s.size}, nil
	}
	reliable := s.reliable()
	hash, err := hashFile(r.workPath(path), s.size)
	if reliable && err == nil {
		r.seen[path] = knownFile{s, hash}
	}
	return Entry{s.mode, hash, s.size}, err
}
