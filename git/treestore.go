package git

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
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
	tree, err := r.readTree("", c.tree, cmp.Or(r.tree, r.last))
	if err == nil {
		r.last = tree
	}
	return tree, err
}

// readTree reads only the parts that differ from like.
func (r *Repo) readTree(prefix string, h Hash, like *Tree) (*Tree, error) {
	if like != nil && like.hash == h {
		return like, nil
	}
	var decoded object.Tree
	if err := r.objects.decode(h, &decoded); err != nil {
		return nil, err
	}
	nodes := make([]node, len(decoded.Entries))
	for i, e := range decoded.Entries {
		if !ValidName(e.Name) {
			return nil, damaged(r.gitDir, "tree "+h.String(), fmt.Errorf("unsafe entry %q", e.Name))
		}
		nodes[i] = node{name: e.Name, Entry: Entry{Mode: e.Mode, Hash: e.Hash}}
		if err := r.complete(&nodes[i], prefix+e.Name, like.child(e.Name)); err != nil {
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

// writeTree stores the folders of t that are new, and returns t as stored.
func (r *Repo) writeTree(b *batch, t *Tree) (*Tree, Hash, error) {
	if t != nil && !t.hash.IsZero() {
		return t, t.hash, nil
	}
	nodes := slices.Clone(t.children())
	var encoded object.Tree
	for i, n := range nodes {
		if n.Mode == Dir {
			sub, h, err := r.writeTree(b, n.sub)
			if err != nil {
				return nil, Hash{}, err
			}
			nodes[i].sub, n.Hash = sub, h
		}
		encoded.Entries = append(encoded.Entries, object.TreeEntry{Name: n.name, Mode: n.Mode, Hash: n.Hash})
	}
	sort.Sort(object.TreeEntrySorter(encoded.Entries))
	h, err := r.objects.encode(b, &encoded)
	stored := newTree(nodes)
	if stored != nil {
		stored.hash = h
	}
	return stored, h, err
}
