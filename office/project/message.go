package project

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"deskforce/git"
)

// keyTrailer starts the last line of a commit's message, and names its key.
const keyTrailer = "Deskforce-Key: "

const subjectsShown = 8

// Subjects returns the first lines of the messages of the last few commits up to a given one, which show a repository's style.
func (s *Store) Subjects(name, commit string) (subjects []string, err error) {
	err = s.with(name, func(repo *git.Repo) error {
		h, err := git.ParseHash(commit)
		if err == nil {
			subjects, err = recentSubjects(repo, h)
		}
		return err
	})
	return subjects, err
}

// OwnSubjects returns those of the commits that a branch has gained since fork, oldest first, without merges.
func (s *Store) OwnSubjects(name, branch, fork string) (subjects []string, err error) {
	err = s.onBranch(name, branch, func(b *ownBranch) error {
		since, err := git.ParseHash(fork)
		if err != nil {
			return err
		}
		commits, err := b.repo.Recent(b.tip, since)
		for _, c := range commits {
			if shared, err := b.repo.Contains(since, c.Hash); shared || err != nil {
				return err
			}
			if len(c.Parents) < 2 {
				subjects = slices.Insert(subjects, 0, c.Subject)
			}
		}
		return err
	})
	return subjects, err
}

// recentSubjects gives, for a merge, the last commit that it brought.
func recentSubjects(repo *git.Repo, h git.Hash) (subjects []string, err error) {
	for range subjectsShown {
		if h.IsZero() {
			break
		}
		c, err := repo.Lookup(h)
		h = c.Parent
		if err == nil && len(c.Parents) > 1 {
			c, err = repo.Lookup(c.Parents[1])
		}
		if err != nil {
			return nil, err
		}
		if len(c.Parents) < 2 {
			subjects = append(subjects, c.Subject)
		}
	}
	return subjects, nil
}

var conventional = regexp.MustCompile(`^(feat|fix|chore|docs|refactor|test|ci|build|perf|style)(\(.+\))?!?: `)

// describe writes a commit's message from its paths alone, as a conventional commit if most before it are.
func (m *merge) describe(deltas []git.Delta) (string, error) {
	verb := "Update"
	switch {
	case !slices.ContainsFunc(deltas, func(d git.Delta) bool { return d.Old.Exists() }):
		verb = "Add"
	case !slices.ContainsFunc(deltas, func(d git.Delta) bool { return d.New.Exists() }):
		verb = "Remove"
	}
	subjects, err := recentSubjects(m.repo, m.commit)
	if all := len(subjects); 2*len(slices.DeleteFunc(subjects, conventional.MatchString)) < all {
		verb = "chore: " + strings.ToLower(verb)
	}
	return verb + " " + someOf(pathsOf(deltas)), err
}

// someOf names the first paths, within a line.
func someOf(paths []string) string {
	const room = 45
	named := 1
	for named < len(paths) && len(strings.Join(paths[:named+1], ", ")) <= room {
		named++
	}
	if named < len(paths) {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:named], ", "), len(paths)-named)
	}
	return strings.Join(paths, ", ")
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
	for line := range strings.Lines(strings.TrimSpace(message)) {
		token, _, labelled := strings.Cut(strings.ToLower(line), ":")
		token = strings.TrimSpace(token)
		if labelled && (strings.HasPrefix(token, "deskforce-") || strings.HasSuffix(token, "-by")) {
			out.WriteString("> ")
		}
		out.WriteString(line)
	}
	return out.String() + "\n\n" + keyLine(key)
}
