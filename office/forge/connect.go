package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

// requestTime bounds one request with its answer.
const requestTime = time.Minute

// ErrUnknown says that a repository is not on a forge that this package knows.
var ErrUnknown = errors.New("no GitHub, GitLab, Gitea or Forgejo there shows this repository to the office's token")

// A Connector finds the forges of repositories. Its zero value is ready, and it
// is safe for concurrent use.
type Connector struct {
	mu    sync.Mutex
	hosts map[string]*hostQueue
}

// An api is one place where a repository's forge may answer.
type api struct {
	probe string // the repository's own record
	open  func(client *http.Client, token string) (Forge, error)
}

// Connect returns the forge of the repository whose web page is given. It tells
// a self-hosted forge by which API has the repository.
func (c *Connector) Connect(ctx context.Context, page url.URL, token string) (Forge, error) {
	client := &http.Client{Transport: newTransport(c.queue(page.Host), token), Timeout: requestTime, CheckRedirect: stayOnHost}
	problem := ErrUnknown
	for _, candidate := range candidates(page) {
		found, err := probe(ctx, client, candidate.probe, token)
		refusal, refused := errors.AsType[*Error](err)
		switch {
		case found:
			return candidate.open(client, token)
		case err != nil && (!refused || refusal.Passing()):
			return nil, err
		case refused && (refusal.Status == http.StatusUnauthorized || refusal.Status == http.StatusForbidden):
			problem = refusal
		}
	}
	return nil, problem
}

func (c *Connector) queue(host string) *hostQueue {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.hosts == nil {
		c.hosts = map[string]*hostQueue{}
	}
	if c.hosts[host] == nil {
		c.hosts[host] = &hostQueue{slot: make(chan struct{}, 1)}
	}
	return c.hosts[host]
}

func candidates(page url.URL) []api {
	parts := strings.Split(strings.Trim(page.Path, "/"), "/")
	if len(parts) < 2 {
		return nil
	}
	site := func(folders []string) string {
		return strings.TrimSuffix(page.Scheme+"://"+page.Host+"/"+strings.Join(folders, "/"), "/")
	}
	root, owner, name := site(parts[:len(parts)-2]), parts[len(parts)-2], parts[len(parts)-1]
	switch {
	case page.Host == "github.com" || strings.HasSuffix(page.Host, ".ghe.com"):
		return []api{githubAt("https://api."+page.Host, owner, name)}
	case page.Host == "gitlab.com":
		return []api{gitlabAt(site(nil), parts)}
	}
	all := []api{giteaAt(root, owner, name), githubAt(root+"/api/v3", owner, name), gitlabAt(site(nil), parts)}
	if len(parts) > 2 { // the first part is either a group or the folder that GitLab is served from
		all = append(all, gitlabAt(site(parts[:1]), parts[1:]))
	}
	return all
}

// probe reports whether an address answers with JSON, as a sign-in page does not.
func probe(ctx context.Context, client *http.Client, address, token string) (bool, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return false, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := client.Do(request)
	if err != nil {
		return false, err
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK && strings.Contains(response.Header.Get("Content-Type"), "json"), nil
}

// stayOnHost follows a renamed repository, but takes the token nowhere else.
func stayOnHost(next *http.Request, via []*http.Request) error {
	first := via[0].URL
	if next.URL.Host != first.Host || next.URL.Scheme != first.Scheme || len(via) > 5 {
		return &Error{Host: first.Host, Status: http.StatusFound, Message: fmt.Sprintf("it redirects to %s://%s", next.URL.Scheme, next.URL.Host)}
	}
	return nil
}
