package git

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/go-git/go-git/v5/plumbing/format/index"
)

func (r *Repo) indexStamp() stamp { return stampAt(r.gitPath("index")) }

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
		// As in git, a stamp from the index's own tick proves nothing.
		s := stamp{e.Mode, int64(e.Size), e.ModifiedAt.UnixNano(), e.CreatedAt.UnixNano(), e.Inode, e.UID, e.GID}
		if s.size > 0 && s.changed < r.index.modified {
			r.seen[e.Name] = knownFile{s, e.Hash}
		}
	}
	return tree.With(entries), true, nil
}

// encodeIndex lists tree in version 2 of the index format. Git reads a file
// that has no stamp to see whether it changed. The encoder of go-git takes
// several times as long, which shows in a large repository.
func (r *Repo) encodeIndex(tree *Tree) []byte {
	const second, longestName = 1e9, 0xfff
	files := Compare(nil, tree)
	out := append(make([]byte, 0, 32+100*len(files)), "DIRC\x00\x00\x00\x02"...)
	out = binary.BigEndian.AppendUint32(out, uint32(len(files)))
	for _, f := range files {
		var s stamp
		if known := r.seen[f.Path]; known.hash == f.New.Hash && known.mode == f.New.Mode {
			s = known.stamp
		}
		start := len(out)
		for _, field := range [...]int64{
			s.changed / second, s.changed % second, s.modified / second, s.modified % second,
			0, int64(s.inode), int64(f.New.Mode), int64(s.user), int64(s.group), s.size,
		} {
			out = binary.BigEndian.AppendUint32(out, uint32(field))
		}
		out = binary.BigEndian.AppendUint16(append(out, f.New.Hash[:]...), uint16(min(len(f.Path), longestName)))
		out = append(out, f.Path...)
		out = append(out, make([]byte, 8-(len(out)-start)%8)...)
	}
	sum := sha1.Sum(out)
	return append(out, sum[:]...)
}
