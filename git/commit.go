package git

import (
	"cmp"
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
	Parent   Hash   // the first
	LastLine string // of the message, where a trailer goes
	tree     Hash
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
	c := Commit{Hash: h, tree: decoded.TreeHash, LastLine: lastLine(decoded.Message)}
	if len(decoded.ParentHashes) > 0 {
		c.Parent = decoded.ParentHashes[0]
	}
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

// Recent returns the last few hundred commits that were made here rather than
// fetched, newest first, following first parents.
func (r *Repo) Recent() ([]Commit, error) {
	start, err := r.readRef(startRef)
	if err != nil {
		return nil, err
	}
	var commits []Commit
	for h := r.head.commit; !h.IsZero() && h != start && len(commits) < historyDepth; {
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
	for _, d := range deltas {
		if content, ok := contents[d.New.Hash]; ok {
			if _, err := r.objects.write(b, plumbing.BlobObject, content); err != nil {
				return Hash{}, err
			}
		}
	}
	m, err := r.writeCommit(b, tree, by, message)
	if err != nil {
		return Hash{}, err
	}
	m.deltas, m.contents = deltas, contents
	return m.to.commit, r.move(m)
}

// writeCommit stores a child of HEAD, flushes b, and returns the move to it.
func (r *Repo) writeCommit(b *batch, tree *Tree, by Author, message string) (move, error) {
	tree, treeHash, err := r.writeTree(b, tree)
	if err != nil {
		return move{}, err
	}
	signature := by.signature(time.Now())
	message = strings.TrimSpace(strings.ReplaceAll(strings.ToValidUTF8(message, "\uFFFD"), "\x00", ""))
	encoded := object.Commit{TreeHash: treeHash, Author: signature, Committer: signature, Message: message + "\n"}
	if !r.head.commit.IsZero() {
		encoded.ParentHashes = []Hash{r.head.commit}
	}
	h, err := r.objects.encode(b, &encoded)
	if err != nil {
		return move{}, err
	}
	r.remember(Commit{Hash: h, Parent: r.head.commit, LastLine: lastLine(message), tree: treeHash})
	return move{to: head{r.head.ref, h}, tree: tree}, b.flush()
}

func (a Author) signature(when time.Time) object.Signature {
	plain := func(s string) string {
		return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(s, ""), func(r rune) bool {
			return r == '<' || r == '>' || unicode.IsControl(r) || unicode.IsSpace(r)
		}), " ")
	}
	return object.Signature{Name: cmp.Or(plain(a.Name), "Unknown"), Email: plain(a.Email), When: when}
}
