package project

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"deskforce/git"
	"deskforce/office/work"
)

// An Author is who a commit is by.
type Author struct{ Name, Email string }

// A Deed says where and how something is committed.
type Deed struct {
	Branch  string // in an added repository; "" in one of the office's own projects
	By      Author
	Message string // if it is empty, one is made that tells only what the commit itself does
	Key     string // under which it lands once
}

// A Landing is what came of a commit.
type Landing struct {
	Commit    string   // "" on a conflict, or if nothing changed but that a merge was resolved
	Paths     []string // what the commit changed, and what was resolved
	Conflicts []string
	Blocked   []string // the conflicts that are with something uncommitted of a person's, such as a symbolic link

	// After a draft's conflict, Base and Changes are the draft moved onto the head:
	// clean merges are kept, and each conflicted file is the colleague's.
	Base    string
	Changes []work.Change
}

// Commit merges a draft onto the head and commits it, on disk before it returns.
// If the deed's key has been committed already, it returns that landing instead.
func (s *Store) Commit(d *Draft, deed Deed) (Landing, error) {
	if deed.Branch != "" {
		return s.commitToBranch(d, deed)
	}
	return s.landInWorkTree(d.name, &deed, func(m *merge) error { return m.applyDraft(d) })
}

// Undo reverts commits in one new commit, once for its key, and keeps later
// work. If later work conflicts it changes nothing, and names the files.
func (s *Store) Undo(name string, commits []string, deed Deed) (l Landing, err error) {
	revert := func(m *merge) error {
		ordered, err := oldestFirst(m.repo, m.commit, commits)
		if err != nil {
			return err
		}
		for _, commit := range slices.Backward(ordered) {
			c, err := m.repo.Lookup(commit)
			if err != nil {
				return err
			}
			before, after, err := treesAround(m.repo, commit)
			if err != nil {
				return err
			}
			deed.Message = cmp.Or(deed.Message, `Revert "`+c.Subject+`"`)
			if err := m.apply(changesBetween(after, before)); err != nil {
				return err
			}
		}
		return nil
	}
	if deed.Branch == "" {
		l, err = s.landInWorkTree(name, &deed, revert)
	} else {
		err = s.onBranch(name, deed.Branch, func(b *ownBranch) error {
			l, err = b.land(&deed, git.Hash{}, revert)
			return err
		})
	}
	l.Base, l.Changes = "", nil
	return l, err
}

// landInWorkTree commits what build merges onto HEAD, unless the deed has landed.
func (s *Store) landInWorkTree(name string, deed *Deed, build func(*merge) error) (l Landing, err error) {
	err = s.synced(name, func(repo *git.Repo) (err error) {
		head, tree := repo.Head()
		l, err = landed(repo, head, git.Hash{}, deed.Key)
		if err != nil || l.Commit != "" {
			return err
		}
		m := &merge{Draft: s.draftOver(name, repo, head, tree)}
		if err := build(m); err != nil {
			return err
		}
		l, err = m.land(*deed, func(message string) (git.Hash, error) {
			return repo.Commit(m.tree, m.contents, git.Author(deed.By), message)
		})
		if blocked, ok := errors.AsType[*git.InTheWayError](err); ok {
			l, err = m.giveWay(blocked.Paths), nil
		}
		return err
	})
	if err != nil {
		return Landing{}, err
	}
	return l, nil
}

// land commits what build merges onto the tip, unless the deed has landed since a commit.
func (b *ownBranch) land(deed *Deed, since git.Hash, build func(*merge) error) (Landing, error) {
	if l, err := landed(b.repo, b.tip, since, deed.Key); err != nil || l.Commit != "" {
		return l, err
	}
	m, err := b.mergeOver(b.tip)
	if err != nil {
		return Landing{}, err
	}
	if err := build(m); err != nil {
		return Landing{}, err
	}
	return b.commit(m, *deed)
}

func (b *ownBranch) commit(m *merge, deed Deed) (Landing, error) {
	return m.land(deed, func(message string) (git.Hash, error) {
		commit, err := b.repo.Store(m.tree, m.contents, git.Author(deed.By), message, m.commit)
		if err != nil {
			return git.Hash{}, err
		}
		return commit, b.moveTo(commit)
	})
}

func (s *Store) commitToBranch(d *Draft, deed Deed) (l Landing, err error) {
	if d, err = d.asStored(); err != nil {
		return Landing{}, err
	}
	err = s.onBranch(d.name, deed.Branch, func(b *ownBranch) error {
		var base git.Commit
		if !d.commit.IsZero() {
			if b.tip.IsZero() {
				return fmt.Errorf("%w: the branch %s is gone", git.ErrDamaged, b.name)
			}
			if base, err = b.repo.Lookup(d.commit); err != nil {
				return err
			}
		}
		since := base.Hash
		if base.LastLine == unresolvedLine && len(base.Parents) == 2 {
			since = base.Parent
			if done, err := b.repo.Contains(b.tip, base.Parents[1]); err != nil {
				return err
			} else if !done {
				l, err = b.resolve(base, d, deed)
				return err
			}
		}
		l, err = b.land(&deed, since, func(m *merge) error { return m.applyDraft(d) })
		return err
	})
	return l, err
}

// resolve lands a draft that was laid over an unresolved merge: first the merge, with the draft's
// version of each file that conflicted, and then the rest as a commit of its own.
func (b *ownBranch) resolve(unresolved git.Commit, d *Draft, deed Deed) (Landing, error) {
	incoming := unresolved.Parents[1]
	m, marked, err := b.mergeWith(incoming)
	if err != nil {
		return Landing{}, err
	}
	merged := m.tree
	if err := m.applyDraft(d); err != nil {
		return Landing{}, err
	}
	if m.conflicts != nil {
		return Landing{}, fmt.Errorf("someone moved the branch %s by hand during the merge: skip this round, and ask for the changes again", b.name)
	}
	resolved := map[string]git.Entry{}
	for _, path := range marked {
		if e := m.tree.At(path); e.Mode != git.Dir {
			resolved[path] = e
		}
		if git.HasConflict(m.text(path)) {
			return Landing{}, mistakef("Not finished yet: %s still has conflict marks. Keep what both sides meant, remove the marks, and finish again.", path)
		}
	}
	m.base = merged.With(resolved)
	if m.commit, err = b.repo.Store(m.base, m.contents, git.Author(deed.By), unresolved.Subject, b.tip, incoming); err != nil {
		return Landing{}, err
	}
	l, err := b.commit(m, deed)
	if err == nil && l.Commit == "" {
		err = b.moveTo(m.commit)
	}
	l.Paths = slices.Compact(slices.Sorted(slices.Values(append(l.Paths, marked...))))
	return l, err
}

// applyDraft first moves the files that are stored elsewhere into the repository, one at a time.
func (m *merge) applyDraft(d *Draft) error {
	maps.Copy(m.contents, d.contents)
	maps.Copy(m.stored, d.stored)
	deltas := git.Compare(d.base, d.tree)
	var files []func() ([]byte, error)
	for _, delta := range deltas {
		if _, held := d.contents[delta.New.Hash]; !held && d.stored[delta.New.Hash] != nil {
			files = append(files, d.stored[delta.New.Hash].Read)
		}
	}
	if err := m.repo.AddBlobs(files); err != nil {
		return err
	}
	return m.apply(deltas)
}

// land has write commit the merge, unless it conflicts or changes nothing.
func (m *merge) land(deed Deed, write func(message string) (git.Hash, error)) (_ Landing, err error) {
	deltas := git.Compare(m.base, m.tree)
	switch {
	case m.conflicts != nil:
		return m.conflicted(), nil
	case len(deltas) == 0:
		return Landing{}, nil
	case strings.TrimSpace(deed.Message) == "":
		if deed.Message, err = m.describe(deltas); err != nil {
			return Landing{}, err
		}
	}
	defer m.store.admitWriter()()
	commit, err := write(withKey(deed.Message, deed.Key))
	if err != nil {
		return Landing{}, err
	}
	return Landing{Commit: commit.String(), Paths: pathsOf(deltas)}, nil
}

// giveWay takes back the changes to paths at which a person keeps something.
func (m *merge) giveWay(paths []string) Landing {
	for _, path := range paths {
		m.set(path, git.Entry{})
		if m.base.At(path).IsFile() {
			m.set(path, m.base.At(path))
		}
	}
	m.conflicts = paths
	l := m.conflicted()
	l.Blocked = paths
	return l
}

func (m *merge) conflicted() Landing {
	slices.Sort(m.conflicts)
	return Landing{Conflicts: slices.Compact(m.conflicts), Base: git.FormatHash(m.commit), Changes: m.Changes()}
}

// landed looks for the commit of a key, from tip back to since.
func landed(repo *git.Repo, tip, since git.Hash, key string) (Landing, error) {
	if key == "" {
		return Landing{}, errors.New("a commit needs a key")
	}
	recent, err := repo.Recent(tip, since)
	line := keyLine(key)
	i := slices.IndexFunc(recent, func(c git.Commit) bool { return c.LastLine == line })
	if i < 0 {
		return Landing{}, err
	}
	deltas, err := deltasBetween(repo, recent[i].Parent, recent[i].Hash)
	if err != nil {
		return Landing{}, err
	}
	return Landing{Commit: recent[i].Hash.String(), Paths: pathsOf(deltas)}, nil
}

func pathsOf(deltas []git.Delta) []string {
	paths := make([]string, len(deltas))
	for i, d := range deltas {
		paths[i] = d.Path
	}
	return paths
}
