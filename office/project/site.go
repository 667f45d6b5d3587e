package project

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"deskforce/git"
)

// MayHavePulls reports whether a remote can be on a forge whose pull requests the office opens.
func MayHavePulls(remote string) bool {
	at := git.Locate(remote)
	others := []string{"bitbucket.org", ".azure.com", ".visualstudio.com"}
	return at.Host != "" && !strings.Contains(at.Path, "/_git/") && !slices.ContainsFunc(others, func(other string) bool { return strings.HasSuffix(at.Host, other) })
}

// Site returns the web page of an added repository, and the token for its host.
func (s *Store) Site(name string) (page url.URL, token string, err error) {
	repo := git.Open(s.Dir(name), s.options)
	at := git.Locate(repo.Origin())
	page = pageOf(at)
	if at.Scheme == "ssh" { // whose address does not have the web's port, though the token's entry may
		hosts := slices.Sorted(maps.Keys(readTokens(s.getenv)))
		if i := slices.IndexFunc(hosts, func(host string) bool { return strings.HasPrefix(host+":", page.Host+":") }); i >= 0 {
			page.Host = hosts[i]
		}
	}
	token = s.token(page.Host, repo)
	if token == "" {
		return page, "", mistakef("The office has no token for %s. %s.", page.Host, tokenAdvice(page.Host))
	}
	return page, token, nil
}

// PullRequestURL returns the page on which a person opens a pull request for a pushed
// branch on GitHub or GitLab, and "" for any other remote.
func PullRequestURL(remote, branch string) string {
	page := pageOf(git.Locate(remote))
	switch {
	case page.Host == "github.com":
		page.Path += "/compare/" + branch
		page.RawQuery = "expand=1"
	case strings.HasPrefix(page.Host, "gitlab."):
		page.Path += "/-/merge_requests/new"
		page.RawQuery = url.Values{"merge_request[source_branch]": {branch}}.Encode()
	default:
		return ""
	}
	return page.String()
}

// pageOf returns the web page of a remote.
func pageOf(at git.Address) url.URL {
	page := url.URL{Scheme: at.Scheme, Host: at.Host, Path: "/" + strings.TrimSuffix(strings.Trim(at.Path, "/"), ".git")}
	if at.Scheme == "ssh" {
		page.Scheme, page.Host = "https", strings.NewReplacer("ssh.github.com", "github.com", "altssh.gitlab.com", "gitlab.com").Replace(at.Host)
	}
	return page
}
