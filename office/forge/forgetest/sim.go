package forgetest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

const (
	simToken = "token-of-the-office"
	pageSize = 2 // whatever is asked for, so that every list has pages
)

// A Sim is a simulated GitHub Enterprise or GitLab. It has no git behind it until [Sim.ServeGit].
type Sim struct {
	t      testing.TB
	server *httptest.Server
	path   string

	mu        sync.Mutex
	pulls     []*Pull
	serial    int64
	git       http.Handler
	intercept Interceptor
	counts    map[int]int // answers, by status
}

// An Interceptor stands before the simulator, which is next.
type Interceptor func(w http.ResponseWriter, r *http.Request, next http.Handler)

// A Pull is a simulated pull request.
type Pull struct {
	Number                    int
	Branch, Base, Title, Body string
	Merged, Closed, Conflicts bool
	Notes                     []Note
	jobs                      []job
}

// A Note is a comment on a [Pull].
type Note struct {
	ID, ReplyTo int64
	Login, Text string
	Path        string
	Line        int
}

type job struct {
	id        int64
	name, log string
}

func (p *Pull) head() string { return fmt.Sprintf("%040d", p.Number) }

func accountID(login string) int64 {
	return int64(slices.Index([]string{Office, Writer, Stranger}, login)) + 1
}

// A route answers with a status and a value for its JSON, under the simulator's lock.
type route func(w http.ResponseWriter, r *http.Request) (int, any)

type message struct {
	Message string `json:"message"`
}

func newSim(t testing.TB, path string, routes func(*Sim) map[string]route) *Sim {
	s := &Sim{t: t, path: path, counts: map[int]int{}}
	mux := http.NewServeMux()
	for pattern, answer := range routes(s) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, answer) })
	}
	s.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		git, intercept := s.git, s.intercept
		s.mu.Unlock()
		switch {
		case git != nil && strings.HasPrefix(r.URL.Path, path+".git/"):
			r.TransferEncoding = nil // the handler refuses chunks, though git reads them
			git.ServeHTTP(w, r)
		case intercept != nil:
			intercept(w, r, mux)
		default:
			mux.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(s.server.Close)
	return s
}

// ServeGit has real git serve a repository's folder at the page's address with ".git", past any interceptor.
func (s *Sim) ServeGit(dir string) {
	program, err := exec.LookPath("git")
	if err != nil {
		s.t.Skip("git is not installed")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.git = http.StripPrefix(s.path+".git", &cgi.Handler{
		Path: program, Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + filepath.Join(dir, ".git"), "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=office"},
	})
}

func (s *Sim) serve(w http.ResponseWriter, r *http.Request, answer route) {
	s.mu.Lock()
	defer s.mu.Unlock()
	status, value := http.StatusUnauthorized, any(message{"Bad credentials"})
	signedIn := r.Header.Get("Authorization") == "Bearer "+simToken || r.Header.Get("Private-Token") == simToken
	stored := strings.HasPrefix(r.URL.Path, "/storage/")
	if stored && signedIn {
		s.t.Errorf("the token was sent to %s", r.URL.Path)
	}
	if signedIn || stored {
		status, value = answer(w, r)
	}
	body, plain := value.([]byte)
	if !plain {
		body, _ = json.Marshal(value) // it is plain data
		tag := fmt.Sprintf(`"%x"`, sha256.Sum256(append(body, w.Header().Get("Link")...)))
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		w.Header().Set("ETag", tag)
		if status == http.StatusOK && r.Header.Get("If-None-Match") == tag {
			status, body = http.StatusNotModified, nil
		}
	}
	s.counts[status]++
	w.WriteHeader(status)
	_, _ = w.Write(body) // the client may have gone
}

// onPull is a route about the pull request that its path names, by number or head.
func (s *Sim) onPull(answer func(http.ResponseWriter, *http.Request, *Pull) (int, any)) route {
	return func(w http.ResponseWriter, r *http.Request) (int, any) {
		number, _ := strconv.Atoi(r.PathValue("pull")) // 0 is none
		if number < 1 || number > len(s.pulls) {
			return notFound()
		}
		return answer(w, r, s.pulls[number-1])
	}
}

func notFound() (int, any) { return http.StatusNotFound, message{"Not Found"} }

func (s *Sim) log(_ http.ResponseWriter, r *http.Request) (int, any) {
	for _, p := range s.pulls {
		for _, j := range p.jobs {
			if fmt.Sprint(j.id) == r.PathValue("job") {
				return http.StatusOK, []byte(j.log)
			}
		}
	}
	return notFound()
}

// page returns the page of a list that is asked for, and names the next as both forges do.
func page[T any](w http.ResponseWriter, r *http.Request, all []T) []T {
	query := r.URL.Query()
	number, _ := strconv.Atoi(query.Get("page")) // the first, if none is asked for
	number = max(number, 1)
	if number*pageSize < len(all) {
		query.Set("page", strconv.Itoa(number+1))
		w.Header().Set("X-Next-Page", query.Get("page"))
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, r.Host, r.URL.EscapedPath(), query.Encode()))
	}
	return append([]T{}, all[min((number-1)*pageSize, len(all)):min(number*pageSize, len(all))]...)
}

func (s *Sim) decode(r *http.Request, into any) {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		s.t.Errorf("%s %s: %v", r.Method, r.URL.Path, err)
	}
}

// open adds a pull request, or returns nil if its branch has one open.
func (s *Sim) open(p Pull) *Pull {
	if slices.ContainsFunc(s.pulls, func(other *Pull) bool { return other.Branch == p.Branch && !other.Closed }) {
		return nil
	}
	p.Number = len(s.pulls) + 1
	s.pulls = append(s.pulls, &p)
	return &p
}

func (s *Sim) note(p *Pull, n Note) Note {
	s.serial++
	n.ID = s.serial
	p.Notes = append(p.Notes, n)
	return n
}

// Change changes a pull request.
func (s *Sim) Change(number int, change func(*Pull)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(s.pulls[number-1])
}

// Pulls returns copies of the pull requests.
func (s *Sim) Pulls() (pulls []Pull) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.pulls {
		pulls = append(pulls, *p)
	}
	return pulls
}

// Intercept has every later request go through fn, unless that is nil.
func (s *Sim) Intercept(fn Interceptor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = fn
}

// Answers returns how many answers have had each status.
func (s *Sim) Answers() map[int]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.counts)
}

// Page is part of [Site].
func (s *Sim) Page() url.URL {
	return url.URL{Scheme: "http", Host: s.server.Listener.Addr().String(), Path: s.path}
}

// Token is part of [Site].
func (s *Sim) Token() string { return simToken }

// Comment is part of [Site].
func (s *Sim) Comment(number int, login, path string, line int, text string) {
	s.Change(number, func(p *Pull) { s.note(p, Note{Login: login, Path: path, Line: line, Text: text}) })
}

// Fail is part of [Site].
func (s *Sim) Fail(number int, name, log string) {
	s.Change(number, func(p *Pull) {
		s.serial++
		p.jobs = append(p.jobs, job{s.serial, name, log})
	})
}

// Merge is part of [Site].
func (s *Sim) Merge(number int) { s.Change(number, func(p *Pull) { p.Merged, p.Closed = true, true }) }

// Close is part of [Site].
func (s *Sim) Close(number int) { s.Change(number, func(p *Pull) { p.Closed = true }) }
