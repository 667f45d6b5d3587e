package project

import (
	"cmp"
	"context"
	"net/url"
	"path/filepath"
	"strings"

	"deskforce/git"
)

// Clone makes a new project of the repository at an HTTPS or SSH address, or in
// a local folder. On failure it leaves nothing.
func (s *Store) Clone(ctx context.Context, name, url string) error {
	return s.with(name, func(repo *git.Repo) error {
		if s.Exists(name) {
			return mistakef("There is already a project called %s. Choose another name.", name)
		}
		if url = strings.TrimSpace(url); s.holds(url) {
			return mistakef("That folder is among the office's own projects. Continue that project instead.")
		}
		return repo.Clone(ctx, url, s.credentials())
	})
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
	host, path := git.Locate(url)
	path, _ = filepath.Abs(path)          // a folder that cannot be found
	path, _ = filepath.EvalSymlinks(path) // fails the clone too
	dir, _ := filepath.Abs(s.dir)
	dir, err := filepath.EvalSymlinks(dir)
	return host == "" && err == nil && strings.HasPrefix(path, dir+string(filepath.Separator))
}

// Branch checks out a branch and returns its head. A new one starts at the
// remote's default branch, freshly fetched. Changes made by hand are first
// committed to the branch that they were made on.
func (s *Store) Branch(ctx context.Context, name, branch string) (head string, err error) {
	err = s.synced(name, func(repo *git.Repo) error {
		exists, err := repo.HasBranch(branch)
		if err != nil {
			return err
		}
		var start git.Hash
		if !exists {
			if start, err = repo.Fetch(ctx, s.credentials()); err != nil {
				return err
			}
			// A fetch is long enough for someone to save a file.
			if err := repo.Sync(); err != nil {
				return err
			}
		}
		if err := repo.Switch(branch, start); err != nil {
			return err
		}
		head = headOf(repo)
		return nil
	})
	return head, err
}

// Push sends that branch alone to the remote, and never forces it.
func (s *Store) Push(ctx context.Context, name, branch string) error {
	return s.with(name, func(repo *git.Repo) error { return repo.Push(ctx, branch, s.credentials()) })
}

func (s *Store) credentials() git.Credentials {
	return git.Credentials{Token: s.token, Home: s.getenv("HOME"), Agent: s.getenv("SSH_AUTH_SOCK")}
}

// token shows a service's own token to that service only.
func (s *Store) token(host string) string {
	var own string
	switch host {
	case "github.com":
		own = s.getenv("GITHUB_TOKEN")
	case "gitlab.com":
		own = s.getenv("GITLAB_TOKEN")
	}
	return strings.TrimSpace(cmp.Or(s.getenv("DESKFORCE_GIT_TOKEN"), own))
}

// PullRequestURL returns the page that opens a pull request for a pushed
// branch on GitHub or GitLab, and "" for any other remote.
func PullRequestURL(remote, branch string) string {
	host, path := git.Locate(strings.TrimSpace(remote))
	page := url.URL{Scheme: "https", Host: host, Path: "/" + strings.TrimSuffix(strings.Trim(path, "/"), ".git")}
	switch {
	case host == "github.com":
		page.Path += "/compare/" + branch
		page.RawQuery = "expand=1"
	case strings.HasPrefix(host, "gitlab."):
		page.Path += "/-/merge_requests/new"
		page.RawQuery = url.Values{"merge_request[source_branch]": {branch}}.Encode()
	default:
		return ""
	}
	return page.String()
}
