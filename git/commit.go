package git

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// historyDepth is how far back [Repo.Recent] looks.
const historyDepth = 500

// An Author is who made a commit. Any text is safe in either field.
type Author struct{ Name, Email string }

// A Commit is one step of history.
type Commit struct {
	Hash     Hash
	Parent   Hash // the first
	Parents  []Hash
	Subject  string
	LastLine string // of the message, where a trailer goes
	tree     Hash
	when     time.Time
}

func commitOf(h Hash, c *object.Commit) Commit {
	subject, _, _ := strings.Cut(c.Message, "\n")
	commit := Commit{Hash: h, Parents: c.ParentHashes, Subject: strings.Clone(subject), LastLine: lastLine(c.Message), tree: c.TreeHash, when: c.Committer.When}
	if len(c.ParentHashes) > 0 {
		commit.Parent = c.ParentHashes[0]
	}
	return commit
}

// Lookup reads a commit.
func (r *Repo) Lookup(h Hash) (Commit, error) {
	if c, ok := r.commits[h]; ok {
		return c, nil
	}
	var decoded object.Commit
	if err := r.objects.decode(h, &decoded); err != nil {
		return Commit{}, err
	}
	c := commitOf(h, &decoded)
	r.remember(c)
	return c, nil
}

func (r *Repo) remember(c Commit) {
	if len(r.commits) >= 2*historyDepth {
		clear(r.commits)
	}
	r.commits[c.Hash] = c
}

func lastLine(message string) string {
	message = strings.TrimRight(message, "\n")
	return strings.Clone(message[strings.LastIndexByte(message, '\n')+1:])
}

// Recent returns up to a few hundred commits, following first parents from tip
// back to stop, which it leaves out.
func (r *Repo) Recent(tip, stop Hash) ([]Commit, error) {
	var commits []Commit
	for h := tip; !h.IsZero() && h != stop && len(commits) < historyDepth; {
		c, err := r.Lookup(h)
		if err != nil {
			return nil, err
		}
		commits, h = append(commits, c), c.Parent
	}
	return commits, nil
}

// Commit makes tree the next commit after HEAD and checks it out, all on disk
// before it returns. Contents holds the files that are not stored yet. It
// fails with an [*InTheWayError] rather than overwrite anything uncommitted.
func (r *Repo) Commit(tree *Tree, contents map[Hash][]byte, by Author, message string) (Hash, error) {
	deltas := Compare(r.tree, tree)
	if err := r.checkWay(deltas); err != nil {
		return Hash{}, err
	}
	b := r.newBatch()
	if err := r.writeBlobs(b, deltas, contents); err != nil {
		return Hash{}, err
	}
	h, tree, err := r.writeCommit(b, tree, by, message, r.head.commit)
	if err != nil {
		return Hash{}, err
	}
	return h, r.move(move{to: head{r.head.ref, h}, tree: tree, deltas: deltas, contents: contents})
}

// Store puts a commit on disk, and on no branch. Contents is as for [Repo.Commit].
func (r *Repo) Store(tree *Tree, contents map[Hash][]byte, by Author, message string, parent Hash, merged ...Hash) (Hash, error) {
	before, err := r.Tree(parent)
	if err != nil {
		return Hash{}, err
	}
	b := r.newBatch()
	if err := r.writeBlobs(b, Compare(before, tree), contents); err != nil {
		return Hash{}, err
	}
	h, _, err := r.writeCommit(b, tree, by, message, append([]Hash{parent}, merged...)...)
	return h, err
}

// AddBlobs puts files on disk ahead of the commit that is to have them, and reads one at a time.
func (r *Repo) AddBlobs(files []func() ([]byte, error)) error {
	b := r.newBatch()
	for _, read := range files {
		content, err := read()
		if err != nil {
			return err
		}
		if _, err := r.objects.write(b, plumbing.BlobObject, content); err != nil {
			return err
		}
	}
	return b.flush()
}

func (r *Repo) writeBlobs(b *batch, deltas []Delta, contents map[Hash][]byte) error {
	for _, d := range deltas {
		if content, ok := contents[d.New.Hash]; ok {
			if _, err := r.objects.write(b, plumbing.BlobObject, content); err != nil {
				return err
			}
		}
	}
	return nil
}

// writeCommit stores a commit, flushes b, and returns the commit with its tree as stored.
func (r *Repo) writeCommit(b *batch, tree *Tree, by Author, message string, parents ...Hash) (Hash, *Tree, error) {
	tree, treeHash, err := r.writeTree(b, tree)
	if err != nil {
		return Hash{}, nil, err
	}
	signature := by.signature(time.Now())
	message = strings.TrimSpace(strings.ReplaceAll(strings.ToValidUTF8(message, "\uFFFD"), "\x00", ""))
	encoded := object.Commit{
		TreeHash: treeHash, Author: signature, Committer: signature, Message: message + "\n",
		ParentHashes: slices.DeleteFunc(parents, Hash.IsZero),
	}
	h, err := r.objects.encode(b, &encoded)
	if err != nil {
		return Hash{}, nil, err
	}
	r.remember(commitOf(h, &encoded))
	r.last = tree
	return h, tree, b.flush()
}

func (a Author) signature(when time.Time) object.Signature {
	plain := func(s string) string {
		return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(s, ""), func(r rune) bool {
			return r == '<' || r == '>' || unicode.IsControl(r) || unicode.IsSpace(r)
		}), " ")
	}
	return object.Signature{Name: cmp.Or(plain(a.Name), "Unknown"), Email: plain(a.Email), When: when}
}
