package git

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// A stamp tells, without reading it, that a file still has the same content.
type stamp struct {
	modified, size int64
	hash           Hash
}

func stampOf(info fs.FileInfo, hash Hash) stamp {
	return stamp{info.ModTime().UnixNano(), info.Size(), hash}
}

// settled reports whether a write after now would change the file's time. File
// systems count time in ticks, some of them as long as two seconds.
func settled(info fs.FileInfo, now time.Time) bool {
	tick := 20 * time.Millisecond
	if info.ModTime().Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	return now.Sub(info.ModTime()) > tick
}

// identify returns the entry for a regular file, which is read only if it may
// have changed.
func (r *Repo) identify(path string, info fs.FileInfo) (Entry, error) {
	entry := Entry{Mode: Regular, Size: info.Size()}
	if info.Mode()&0o100 != 0 {
		entry.Mode = Executable
	}
	if known, ok := r.seen[path]; ok && known == stampOf(info, known.hash) {
		entry.Hash = known.hash
		return entry, nil
	}
	trusted := settled(info, time.Now())
	hash, err := hashFile(r.workPath(path), info.Size())
	if entry.Hash = hash; trusted && err == nil {
		r.seen[path] = stampOf(info, hash)
	}
	return entry, err
}

func (r *Repo) indexStamp() stamp {
	info, err := os.Lstat(r.gitPath("index"))
	if err != nil {
		return stamp{}
	}
	return stampOf(info, Hash{})
}

// readIndex returns the index's files and takes over its stamps. A missing or
// unreadable index is not an error, but is not ok.
func (r *Repo) readIndex() (tree *Tree, ok bool, err error) {
	r.index = r.indexStamp()
	raw, err := readFile(r.gitPath("index"))
	if absent(err) {
		return nil, true, nil
	}
	var decoded index.Index
	if errors.Join(err, index.NewDecoder(bytes.NewReader(raw)).Decode(&decoded)) != nil {
		return nil, false, nil
	}
	entries := make(map[string]Entry, len(decoded.Entries))
	for _, e := range decoded.Entries {
		if e.Stage != 0 {
			return nil, false, errMerging
		}
		if e.SkipWorktree {
			return nil, false, fmt.Errorf("%w: a sparse checkout leaves out %s", ErrBusy, e.Name)
		}
		entries[e.Name] = Entry{Mode: e.Mode, Hash: e.Hash}
		if modified := e.ModifiedAt.UnixNano(); e.Size > 0 && modified < r.index.modified {
			r.seen[e.Name] = stamp{modified, int64(e.Size), e.Hash}
		}
	}
	return tree.With(entries), true, nil
}

// encodeIndex lists tree as an index. A file without a stamp is one that git
// will read to see whether it changed.
func (r *Repo) encodeIndex(tree *Tree) ([]byte, error) {
	files := Compare(nil, tree)
	entries := make([]index.Entry, len(files))
	listing := index.Index{Version: 2, Entries: make([]*index.Entry, len(files))}
	for i, f := range files {
		entries[i] = index.Entry{Name: f.Path, Mode: f.New.Mode, Hash: f.New.Hash}
		if known := r.seen[f.Path]; known.hash == f.New.Hash && known.modified > 0 {
			entries[i].ModifiedAt, entries[i].Size = time.Unix(0, known.modified), uint32(known.size)
		}
		listing.Entries[i] = &entries[i]
	}
	var out bytes.Buffer
	err := index.NewEncoder(&out).Encode(&listing)
	return out.Bytes(), err
}
