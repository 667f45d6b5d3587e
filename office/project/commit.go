package project

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"deskforce/git"
	"deskforce/office/work"
)

// keyTrailer starts the last line of a commit's message, and names its key.
const keyTrailer = "Deskforce-Key: "

// An Author is who a commit is by.
type Author struct{ Name, Email string }

// A Landing is what came of a commit.
type Landing struct {
	Commit    string   // "" if nothing changed, or on a conflict
	Paths     []string // what the commit changed
	Conflicts []string
	Blocked   []string // the conflicts that are with something uncommitted of a person's, such as a symbolic link

	// After a draft's conflict, Base and Changes are the draft moved onto HEAD:
	// clean merges are kept, and each conflicted file is the colleague's.
	Base    string
	Changes []work.Change
}

// Commit merges a draft onto HEAD and commits it, on disk before it returns.
// If key has been committed already, it returns that landing instead.
func (s *Store) Commit(d *Draft, by Author, message, key string) (Landing, error) {
	return s.land(d.name, by, message, key, func(m *merge) error {
		maps.Copy(m.contents, d.contents)
		return m.apply(git.Compare(d.base, d.tree))
	})
}

// Undo reverts commits in one new commit, once for its key, and keeps later
// work. If later work conflicts it changes nothing, and names the files.
func (s *Store) Undo(name string, commits []string, by Author, message, key string) (Landing, error) {
	l, err := s.land(name, by, message, key, func(m *merge) error {
		ordered, err := oldestFirst(m.repo, commits)
		if err != nil {
			return err
		}
		for _, commit := range slices.Backward(ordered) {
			before, after, err := treesAround(m.repo, commit)
			if err != nil {
				return err
			}
			if err := m.apply(changesBetween(after, before)); err != nil {
				return err
			}
		}
		return nil
	})
	l.Base, l.Changes = "", nil
	return l, err
}

// land commits what build merges onto HEAD, unless key has landed.
func (s *Store) land(name string, by Author, message, key string, build func(*merge) error) (l Landing, err error) {
	if key == "" {
		return Landing{}, errors.New("a commit needs a key")
	}
	err = s.synced(name, func(repo *git.Repo) (err error) {
		if l, err = landed(repo, key); err != nil || l.Commit != "" {
			return err
		}
		_, tree := repo.Head()
		m := &merge{Draft: s.draftOver(name, repo, tree)}
		if err := build(m); err != nil {
			return err
		}
		defer s.admitWriter()()
		l, err = m.commit(by, withKey(message, key))
		return err
	})
	if err != nil {
		return Landing{}, err
	}
	return l, nil
}

func (m *merge) commit(by Author, message string) (Landing, error) {
	if m.conflicts == nil {
		deltas := git.Compare(m.base, m.tree)
		if len(deltas) == 0 {
			return Landing{}, nil
		}
		commit, err := m.repo.Commit(m.tree, m.contents, git.Author(by), message)
		blocked, ok := errors.AsType[*git.InTheWayError](err)
		if !ok {
			return Landing{Commit: commit.String(), Paths: pathsOf(deltas)}, err
		}
		for _, path := range blocked.Paths {
			m.set(path, git.Entry{})
			if m.base.At(path).IsFile() {
				m.set(path, m.base.At(path))
			}
		}
		m.conflicts, m.blocked = blocked.Paths, blocked.Paths
	}
	slices.Sort(m.conflicts)
	return Landing{Conflicts: slices.Compact(m.conflicts), Blocked: m.blocked, Base: headOf(m.repo), Changes: m.Changes()}, nil
}

func landed(repo *git.Repo, key string) (Landing, error) {
	recent, err := repo.Recent()
	line := keyLine(key)
	i := slices.IndexFunc(recent, func(c git.Commit) bool { return c.LastLine == line })
	if i < 0 {
		return Landing{}, err
	}
	before, after, err := treesAround(repo, recent[i].Hash)
	if err != nil {
		return Landing{}, err
	}
	return Landing{Commit: recent[i].Hash.String(), Paths: pathsOf(git.Compare(before, after))}, nil
}

func pathsOf(deltas []git.Delta) []string {
	paths := make([]string, len(deltas))
	for i, d := range deltas {
		paths[i] = d.Path
	}
	return paths
}

func keyLine(key string) string { return keyTrailer + url.PathEscape(key) }

// withKey makes message plain text, quotes the lines that could pass for our
// trailer or for a credit such as Signed-off-by, and adds the key.
func withKey(message, key string) string {
	message = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, message)
	var out strings.Builder
	for line := range strings.Lines(cmp.Or(strings.TrimSpace(message), "Update files")) {
		token, _, labelled := strings.Cut(strings.ToLower(line), ":")
		if token = strings.TrimSpace(token); labelled && (strings.HasPrefix(token, "deskforce-") || strings.HasSuffix(token, "-by")) {
			out.WriteString("> ")
		}
		out.WriteString(line)
	}
	return out.String() + "\n\n" + keyLine(key)
}
