package git

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// A Mode is the kind of an entry. The zero Mode means that there is none.
type Mode = filemode.FileMode

// The modes of files and folders. Trees also hold symbolic links and submodules.
const (
	Regular    = filemode.Regular
	Executable = filemode.Executable
	Dir        = filemode.Dir
)

// An Entry is what a tree has at one path.
type Entry struct {
	Mode Mode
	Hash Hash  // unset for a folder
	Size int64 // likewise
}

// Exists reports whether there is anything at the path.
func (e Entry) Exists() bool { return e.Mode != filemode.Empty }

// IsFile reports whether e is a plain file, executable or not.
func (e Entry) IsFile() bool { return e.Mode == Regular || e.Mode == Executable }

// Same reports whether two entries have the same kind and content.
func (e Entry) Same(other Entry) bool { return e.Mode == other.Mode && e.Hash == other.Hash }

// A Tree is an immutable folder, which shares unchanged subfolders with the
// tree that it was made from. The nil Tree is empty.
type Tree struct {
	hash  Hash   // zero if not stored
	nodes []node // by name
	files int
	size  int64
}

type node struct {
	name string
	Entry
	sub *Tree
}

func newTree(nodes []node) *Tree {
	if len(nodes) == 0 {
		return nil
	}
	slices.SortFunc(nodes, func(a, b node) int { return strings.Compare(a.name, b.name) })
	t := &Tree{nodes: nodes}
	for _, n := range nodes {
		files, size := n.sub.Total()
		if n.Mode != Dir {
			files, size = 1, n.Size
		}
		t.files += files
		t.size += size
	}
	return t
}

// Total returns how many files t holds, and their size.
func (t *Tree) Total() (files int, size int64) {
	if t == nil {
		return 0, 0
	}
	return t.files, t.size
}

func (t *Tree) children() []node {
	if t == nil {
		return nil
	}
	return t.nodes
}

func (t *Tree) child(name string) node {
	nodes := t.children()
	if i, ok := slices.BinarySearchFunc(nodes, name, func(n node, name string) int { return strings.Compare(n.name, name) }); ok {
		return nodes[i]
	}
	return node{name: name}
}

func (t *Tree) find(path string) node {
	n := node{sub: t}
	for name := range strings.SplitSeq(path, "/") {
		n = n.sub.child(name)
	}
	return n
}

// At returns the entry at a path.
func (t *Tree) At(path string) Entry { return t.find(path).Entry }

// Sub returns the folder at a path.
func (t *Tree) Sub(path string) *Tree { return t.find(path).sub }

// Children yields the files and folders directly in t, by name.
func (t *Tree) Children() iter.Seq2[string, Entry] {
	return func(yield func(string, Entry) bool) {
		for _, n := range t.children() {
			if !yield(n.name, n.Entry) {
				return
			}
		}
	}
}

// With returns t with the entries set at their paths. A zero Entry removes a
// file, and folders come and go with their files.
func (t *Tree) With(entries map[string]Entry) *Tree {
	if len(entries) == 0 {
		return t
	}
	touched := map[string]node{}
	below := map[string]map[string]Entry{}
	for path, entry := range entries {
		name, rest, nested := strings.Cut(path, "/")
		switch {
		case !nested && (entry.Exists() || t.child(name).Mode != Dir):
			touched[name] = node{name: name, Entry: entry}
		case nested && below[name] == nil:
			below[name] = map[string]Entry{rest: entry}
		case nested:
			below[name][rest] = entry
		}
	}
	for name, entries := range below {
		old := t.child(name)
		if sub := old.sub.With(entries); sub != nil {
			touched[name] = node{name, Entry{Mode: Dir}, sub}
		} else if old.Mode == Dir && !touched[name].Exists() {
			touched[name] = node{}
		}
	}
	nodes := make([]node, 0, len(t.children())+len(touched))
	for _, n := range t.children() {
		if _, ok := touched[n.name]; !ok {
			nodes = append(nodes, n)
		}
	}
	for _, n := range touched {
		if n.Exists() {
			nodes = append(nodes, n)
		}
	}
	return newTree(nodes)
}

// A Delta is a path, never that of a folder, at which two trees differ.
type Delta struct {
	Path     string
	Old, New Entry
}

// Compare lists the differences between two trees, by path.
func Compare(old, new *Tree) []Delta {
	deltas := compare(nil, "", old, new)
	slices.SortFunc(deltas, func(a, b Delta) int { return strings.Compare(a.Path, b.Path) })
	return deltas
}

func compare(deltas []Delta, prefix string, old, new *Tree) []Delta {
	if old == new {
		return deltas
	}
	for olds, news := old.children(), new.children(); len(olds)+len(news) > 0; {
		var a, b node
		switch {
		case len(news) == 0 || len(olds) > 0 && olds[0].name < news[0].name:
			a, olds = olds[0], olds[1:]
			b.name = a.name
		case len(olds) == 0 || news[0].name < olds[0].name:
			b, news = news[0], news[1:]
		default:
			a, b, olds, news = olds[0], news[0], olds[1:], news[1:]
		}
		if !a.leaf().Same(b.leaf()) {
			deltas = append(deltas, Delta{prefix + b.name, a.leaf(), b.leaf()})
		}
		if a.sub != b.sub {
			deltas = compare(deltas, prefix+b.name+"/", a.sub, b.sub)
		}
	}
	return deltas
}

// leaf is the node's entry unless it is a folder.
func (n node) leaf() Entry {
	if n.Mode == Dir {
		return Entry{}
	}
	return n.Entry
}

// ValidName reports whether a file or folder may have this name: it is no way
// out of the work tree, and no file system takes it for .git.
func ValidName(name string) bool {
	if name == "" || name == "." || name == ".." || strings.ContainsAny(name, "/\x00") {
		return false
	}
	for part := range strings.SplitSeq(name, `\`) {
		if Spells(part, ".git") || Spells(part, "git~1") {
			return false
		}
	}
	return true
}

// Spells reports whether Windows or macOS would open reserved when given name.
// They ignore letter case, trailing dots and spaces, a stream after a colon,
// and invisible characters.
func Spells(name, reserved string) bool {
	name, _, _ = strings.Cut(name, ":")
	name = strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, name)
	return strings.EqualFold(strings.TrimRight(name, ". "), reserved)
}
