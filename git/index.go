package git

import (
	"bytes"
	"time"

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
	if err == nil {
		err = index.NewDecoder(bytes.NewReader(raw)).Decode(&decoded)
	}
	if err != nil {
		return nil, false, nil
	}
	if err := checkFlags(raw, decoded.Entries); err != nil {
		return nil, false, err
	}
	entries := make(map[string]Entry, len(decoded.Entries))
	for _, e := range decoded.Entries {
		entries[e.Name] = Entry{Mode: e.Mode, Hash: e.Hash}
		// As in git, a stamp from the index's own tick proves nothing.
		s := stamp{e.Mode, int64(e.Size), e.ModifiedAt.UnixNano(), e.CreatedAt.UnixNano(), e.Inode, e.UID, e.GID}
		if s.size > 0 && s.changed < r.index.modified {
			r.seen[e.Name] = knownFile{s, e.Hash}
		}
	}
	return tree.With(entries), true, nil
}

// encodeIndex lists tree as an index. Git reads a file that has no stamp to see
// whether it changed.
func (r *Repo) encodeIndex(tree *Tree) ([]byte, error) {
	listed := index.Index{Version: 2}
	for _, f := range Compare(nil, tree) {
		e := &index.Entry{Name: f.Path, Mode: f.New.Mode, Hash: f.New.Hash}
		if s := r.seen[f.Path]; s.hash == e.Hash && s.mode == e.Mode && s.modified >= 0 {
			e.CreatedAt, e.ModifiedAt = time.Unix(0, s.changed), time.Unix(0, s.modified)
			e.Size, e.Inode, e.UID, e.GID = uint32(s.size), s.inode, s.user, s.group
		}
		listed.Entries = append(listed.Entries, e)
	}
	var out bytes.Buffer
	err := index.NewEncoder(&out).Encode(&listed)
	return out.Bytes(), err
}
