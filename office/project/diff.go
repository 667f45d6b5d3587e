package project

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"deskforce/git"
	"deskforce/office/textfile"
)

// A Diff is the difference between two commits, in the files that a draft shows.
type Diff struct {
	Text           string // unified, in UTF-8, to be read
	Patch          []byte // the same with each file's own bytes, to be applied
	Added, Removed int    // lines; a binary file has none
}

// Diff returns the unified diffs of commits, in the order given.
func (s *Store) Diff(name string, commits []string) (text string, err error) {
	err = s.with(name, func(repo *git.Repo) error {
		for _, commit := range commits {
			h, err := git.ParseHash(commit)
			if err != nil {
				return err
			}
			before, after, err := treesAround(repo, h)
			if err != nil {
				return err
			}
			d, err := diffTrees(repo, before, after)
			if err != nil {
				return err
			}
			text += d.Text
		}
		return nil
	})
	return text, err
}

// DiffRange compares two commits. Either may be "", the empty tree.
func (s *Store) DiffRange(name, from, to string) (d Diff, err error) {
	err = s.with(name, func(repo *git.Repo) error {
		before, err := treeAt(repo, from)
		if err != nil {
			return err
		}
		after, err := treeAt(repo, to)
		if err != nil {
			return err
		}
		d, err = diffTrees(repo, before, after)
		return err
	})
	return d, err
}

func diffTrees(repo *git.Repo, before, after *git.Tree) (diff Diff, err error) {
	var text strings.Builder
	for _, d := range changesBetween(before, after) {
		var legacy textfile.File // a side that is not UTF-8
		patch, err := repo.Patch(d, func(content []byte) (string, bool) {
			file, ok := textfile.Decode(content)
			if ok && file.Encoding != "utf-8" {
				legacy = file
			}
			return file.Lines(), ok
		})
		if err != nil {
			return Diff{}, err
		}
		text.WriteString(readable(patch.Text, legacy))
		diff.Patch = append(diff.Patch, patch.Text...)
		diff.Added, diff.Removed = diff.Added+patch.Added, diff.Removed+patch.Removed
	}
	diff.Text = text.String()
	return diff, nil
}

// readable returns a file's patch in UTF-8.
func readable(patch string, of textfile.File) string {
	names, hunks, found := strings.Cut(patch, "\n@@")
	if !found || utf8.ValidString(hunks) {
		return patch
	}
	decoded, _ := textfile.DecodeAs([]byte(hunks), "text/plain; charset="+cmp.Or(of.Encoding, "utf-8")) // they came from text
	if of.Assumed {
		names = strings.Replace(names, "\n", "\nshown as "+of.Encoding+", which is assumed; the file keeps its own bytes\n", 1)
	}
	return names + "\n@@" + decoded.Text
}

// treesAround returns the files before and after a commit.
func treesAround(repo *git.Repo, commit git.Hash) (before, after *git.Tree, err error) {
	c, err := repo.Lookup(commit)
	if err != nil {
		return nil, nil, err
	}
	if before, err = repo.Tree(c.Parent); err != nil {
		return nil, nil, err
	}
	after, err = repo.Tree(commit)
	return before, after, err
}

func deltasBetween(repo *git.Repo, from, to git.Hash) ([]git.Delta, error) {
	before, err := repo.Tree(from)
	if err != nil {
		return nil, err
	}
	after, err := repo.Tree(to)
	return git.Compare(before, after), err
}

// oldestFirst puts commits in the order of head's history, without blanks or repeats.
// Those that are not recent come first, in the order given.
func oldestFirst(repo *git.Repo, head git.Hash, commits []string) ([]git.Hash, error) {
	var hashes []git.Hash
	for _, commit := range commits {
		h, err := git.ParseHash(commit)
		if err != nil {
			return nil, err
		}
		if !h.IsZero() && !slices.Contains(hashes, h) {
			hashes = append(hashes, h)
		}
	}
	recent, err := repo.Recent(head, git.Hash{})
	rank := map[git.Hash]int{}
	for i, c := range recent {
		rank[c.Hash] = len(recent) - i
	}
	slices.SortStableFunc(hashes, func(a, b git.Hash) int { return rank[a] - rank[b] })
	return hashes, err
}
