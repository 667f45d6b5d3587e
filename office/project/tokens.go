package project

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"deskforce/git"
)

// tokens holds each token by the host that it is for, and under "" one that names no host.
type tokens map[string]string

var (
	hostAndToken = regexp.MustCompile(`^(?i)(?:https?://)?(localhost|\[[0-9a-f:]+\]|[a-z0-9-]+(?:\.[a-z0-9-]+)*)(:\d+)?/?=([^=].*)$`)
	aroundEquals = regexp.MustCompile(`\s*=\s+|\s+=`)
)

// readTokens reads DESKFORCE_GIT_TOKEN as a list of host=token, and each service's own variable.
func readTokens(getenv func(string) string) tokens {
	all := tokens{"github.com": strings.TrimSpace(getenv("GITHUB_TOKEN")), "gitlab.com": strings.TrimSpace(getenv("GITLAB_TOKEN"))}
	list := aroundEquals.ReplaceAllString(getenv("DESKFORCE_GIT_TOKEN"), "=")
	for entry := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		const longestLabel = 63 // Atlassian's tokens have an equals sign near their end
		if m := hostAndToken.FindStringSubmatch(entry); m != nil && (strings.Contains(m[1], ".") || len(m[1]) <= longestLabel) {
			all[strings.TrimSuffix(strings.ToLower(m[1])+m[2], ":443")] = m[3]
		} else {
			all[""] = entry
		}
	}
	maps.DeleteFunc(all, func(_, token string) bool { return token == "" })
	return all
}

// Secrets returns every token that the environment has for repositories.
func Secrets(getenv func(string) string) []string {
	return append(slices.Collect(maps.Values(readTokens(getenv))), getenv("GITHUB_TOKEN"), getenv("GITLAB_TOKEN"))
}

// token returns the token of a remote's host. One that names no host goes only where the first
// release has sent it already: to the host of a repository which that release cloned.
func (s *Store) token(host string, repo *git.Repo) string {
	all := readTokens(s.getenv)
	if all[""] != "" && repo.ClonedWithCheckout() {
		return cmp.Or(all[host], all[""])
	}
	return all[host]
}

func (s *Store) credentials(remote string, repo *git.Repo) git.Credentials {
	c := git.Credentials{Home: s.getenv("HOME"), Agent: s.getenv("SSH_AUTH_SOCK")}
	if at := git.Locate(remote); strings.HasPrefix(at.Scheme, "http") {
		c.Token = s.token(at.Host, repo)
	}
	return c
}

// tokenAdvice says how a host gets its token.
func tokenAdvice(host string) string {
	return "DESKFORCE_GIT_TOKEN needs the entry " + host + "=<token>, since a token goes only to the host that it names"
}
