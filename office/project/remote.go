package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"deskforce/git"
)

// Clone makes a new project of the repository at an HTTPS or SSH address, or in
// a local folder. It checks nothing out, and on failure leaves nothing.
func (s *Store) Clone(ctx context.Context, name, url string) error {
	url = strings.TrimSpace(url)
	var cloning error // is not about the project's folder, which is not there yet
	err := s.with(name, func(repo *git.Repo) error {
		switch {
		case s.Exists(name):
			return mistakef("There is already a project called %s. Choose another name.", name)
		case s.holds(url):
			return mistakef("That folder is among the office's own projects. Continue that project instead.")
		case slices.Contains(Secrets(s.getenv), git.Locate(url).User) && git.Locate(url).User != "":
			return git.ErrSecretInAddress
		}
		if err := repo.Clone(ctx, url, s.credentials(url, repo)); err != nil {
			cloning = placeless{explainDenial(url, err), filepath.Dir(s.Dir(name))}
		}
		return nil
	})
	err = cmp.Or(err, cloning)
	if errors.Is(err, git.ErrSecretInAddress) {
		return Mistake("The address has credentials in it. It may have a user name, but the token belongs in DESKFORCE_GIT_TOKEN.")
	}
	return err
}

func explainDenial(url string, err error) error {
	switch at := git.Locate(url); {
	case !errors.Is(err, git.ErrDenied):
		return err
	case at.Scheme == "ssh":
		return fmt.Errorf("%w. Check the address, and that the office's SSH key has access", err)
	default:
		return fmt.Errorf("%w. Check the address and the token: %s", err, tokenAdvice(at.Host))
	}
}

// IsCloneOf reports whether a project's folder is there, cloned from that address.
func (s *Store) IsCloneOf(name, url string) (is bool) {
	_ = s.with(name, func(repo *git.Repo) error { // a bad name is no clone
		is = url != "" && repo.Origin() == url
		return nil
	})
	return is
}

// holds reports whether an address is a folder inside the store, which may be
// private work that whoever names it cannot see.
func (s *Store) holds(url string) bool {
	at := git.Locate(url)
	path, _ := filepath.Abs(at.Path)      // a folder that cannot be found
	path, _ = filepath.EvalSymlinks(path) // fails the clone too
	dir, _ := filepath.Abs(s.dir)
	dir, err := filepath.EvalSymlinks(dir)
	return at.Scheme == "file" && err == nil && strings.HasPrefix(path, dir+string(filepath.Separator))
}

// transfer runs use, which fetches or pushes, without holding up the project's drafts and commits.
func (s *Store) transfer(name string, use func(*git.Repo, git.Credentials) error) error {
	if err := checkName(name); err != nil {
		return err
	}
	defer s.reserved.take(name)()
	repo := git.Open(s.Dir(name), s.options)
	origin := repo.Origin()
	err := explainDenial(origin, use(repo, s.credentials(origin, repo)))
	if err == nil || errors.Is(err, git.ErrMissing) || errors.Is(err, git.ErrDamaged) || errors.Is(err, git.ErrBusy) {
		return s.explain(name, err)
	}
	return fmt.Errorf("at the address that %s was added from: %w", name, placeless{err, filepath.Dir(s.Dir(name))})
}

func (s *Store) fetch(ctx context.Context, name, branch string) (fetched git.Fetched, err error) {
	err = s.transfer(name, func(repo *git.Repo, c git.Credentials) error {
		fetched, err = repo.Fetch(ctx, branch, c)
		return err
	})
	return fetched, err
}

// Pack packs a project's objects, if enough have gathered.
func (s *Store) Pack(name string) error {
	if err := checkName(name); err != nil {
		return err
	}
	defer s.reserved.take(name)()
	return s.explain(name, git.Open(s.Dir(name), s.options).Pack())
}

// Push takes in what others have pushed to a branch, and then sends that branch
// alone to the remote. It never forces it.
func (s *Store) Push(ctx context.Context, name, branch string) error {
	fetched, err := s.fetch(ctx, name, branch)
	if err != nil {
		return err
	}
	var tip git.Hash
	err = s.onBranch(name, branch, func(b *ownBranch) error {
		if b.tip.IsZero() {
			return mistakef("There is no branch %s with commits to push.", branch)
		}
		if merged, err := b.isMerged(fetched); err != nil {
			return err
		} else if merged {
			return mistakef("%s has been merged, and has nothing new.", branch)
		}
		conflict, err := b.takeInPushed(fetched)
		tip = b.tip
		if conflict != nil {
			return mistakef("Someone else has pushed changes to the same parts of %s. Press Request changes, and the team merges the two.", someOf(conflict.Paths))
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.transfer(name, func(repo *git.Repo, c git.Credentials) error { return repo.Push(ctx, branch, tip, c) })
}

// PushedTip returns the tip of a branch, or "" if the remote is not known to have that.
func (s *Store) PushedTip(name, branch string) (tip string, err error) {
	err = s.onBranch(name, branch, func(b *ownBranch) error {
		pushed, err := b.repo.Remote(branch)
		if err != nil {
			return err
		}
		sent, err := b.repo.Contains(pushed, b.tip)
		if sent {
			tip = git.FormatHash(b.tip)
		}
		return err
	})
	return tip, err
}

// Default returns an added repository's default branch and its commit, as of the last fetch.
// Both are "" if it was empty.
func (s *Store) Default(name string) (branch, commit string, err error) {
	err = s.with(name, func(repo *git.Repo) error {
		branch, err = repo.DefaultBranch()
		if err != nil || branch == "" {
			return err
		}
		tip, err := repo.Remote(branch)
		commit = git.FormatHash(tip)
		return err
	})
	return branch, commit, err
}
