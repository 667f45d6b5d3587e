package git

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Tree returns the files of a commit.
func (r *Repo) Tree(commit Hash) (*Tree, error) {
	if commit.IsZero() {
		return nil, nil
	}
	c, err := r.Lookup(commit)
	if err != nil {
		return nil, err
	}
	return r.readTree("", c.tree, r.tree)
}

// readTree reads only the parts that differ from like.
func (r *Repo) readTree(prefix string, h Hash, like *Tree) (*Tree, error) {
	if like != nil && like.hash == h {
		return like, nil
	}
	raw, err := r.objects.read(plumbing.TreeObject, h)
	if err != nil {
		return nil, err
	}
	nodes, err := decodeTree(raw)
	if err != nil {
		return nil, damaged(r.gitDir, "tree "+h.String(), err)
	}
	for i := range nodes {
		if err := r.complete(&nodes[i], prefix+nodes[i].name, like.child(nodes[i].name)); err != nil {
			return nil, err
		}
	}
	t := newTree(nodes)
	if t != nil {
		t.hash = h
	}
	return t, nil
}

// complete gives a decoded node its subfolder or its size.
func (r *Repo) complete(n *node, path string, like node) (err error) {
	switch {
	case n.Mode == Dir:
		n.sub, err = r.readTree(path+"/", n.Hash, like.sub)
		n.Hash = Hash{}
	case n.Hash == like.Hash:
		n.Size = like.Size
	case n.Hash == r.seen[path].hash:
		n.Size = r.seen[path].size
	case n.Mode != filemode.Submodule:
		n.Size, err = r.objects.size(n.Hash)
	}
	return err
}

func decodeTree(raw []byte) ([]node, error) {
	var nodes []node
	for len(raw) > 0 {
		label, rest, _ := bytes.Cut(raw, []byte{0})
		octal, name, _ := strings.Cut(string(label), " ")
		mode, err := filemode.New(octal)
		if err != nil || mode.IsMalformed() || len(rest) < len(Hash{}) || !ValidName(name) {
			return nil, fmt.Errorf("unsafe entry %q", label)
		}
		if mode == filemode.Deprecated {
			mode = Regular
		}
		nodes = append(nodes, node{name: name, Entry: Entry{Mode: mode, Hash: Hash(rest)}})
		raw = rest[len(Hash{}):]
	}
	return nodes, nil
}

// writeTree stores the folders of t that are new, and returns t as stored.
func (r *Repo) writeTree(b *batch, t *Tree) (*Tree, Hash, error) {
	if t != nil && !t.hash.IsZero() {
		return t, t.hash, nil
	}
	nodes := slices.Clone(t.children())
	slices.SortFunc(nodes, func(a, b node) int { return strings.Compare(a.sortKey(), b.sortKey()) })
	var raw []byte
	for i, n := range nodes {
		if n.Mode == Dir {
			var err error
			if nodes[i].sub, n.Hash, err = r.writeTree(b, n.sub); err != nil {
				return nil, Hash{}, err
			}
		}
		raw = append(strconv.AppendUint(raw, uint64(n.Mode), 8), ' ')
		raw = append(append(append(raw, n.name...), 0), n.Hash[:]...)
	}
	h, err := r.objects.write(b, plumbing.TreeObject, raw)
	stored := newTree(nodes)
	if stored != nil {
		stored.hash = h
	}
	return stored, h, err
}

// sortKey gives git's order, in which a folder's name ends in a slash.
func (n node) sortKey() string {
	if n.Mode == Dir {
		return n.name + "/"
	}
	return n.name
}
