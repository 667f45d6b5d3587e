package project

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/crypto/ssh/knownhosts"
)

const token = "s3cret-token"

// newUpstream makes a repository with real git, on the branch trunk.
func newUpstream(t *testing.T) string {
	dir := t.TempDir()
	runGit(t, dir, "init", "--quiet", "--initial-branch=trunk")
	must(t, os.Symlink("README.md", filepath.Join(dir, "link")))
	must(t, os.WriteFile(filepath.Join(dir, "run"), []byte("run"), 0o755))
	must(t, os.Mkdir(filepath.Join(dir, "vendored"), 0o777))
	runGit(t, dir, "update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",vendored")
	commitUpstream(t, dir, files{"README.md": "one", ".env": "KEY=1"})
	return dir
}

// commitUpstream commits with a key that the tests here use as well, as an office
// that has since been restored from a backup might have.
func commitUpstream(t *testing.T, dir string, changes files) string {
	writeFiles(t, dir, changes)
	runGit(t, dir, "add", "--all")
	runGit(t, dir, "commit", "--quiet", "-m", "Upstream work", "-m", keyLine("round-1"))
	return runGit(t, dir, "rev-parse", "HEAD")
}

// gitServer serves the repositories in dir to whoever has the token.
func gitServer(t *testing.T, dir string) http.Handler {
	backend := &cgi.Handler{
		Path: gitCommand(t, dir).Path, Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=office"},
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != token {
			http.Error(w, "who are you?", http.StatusUnauthorized)
			return
		}
		r.TransferEncoding = nil // the handler refuses chunks, though git reads them
		backend.ServeHTTP(w, r)
	})
}

func serveHTTP(t *testing.T, f *fixture, dir string) string {
	server := httptest.NewServer(gitServer(t, dir))
	t.Cleanup(server.Close)
	f.env["DESKFORCE_GIT_TOKEN"] = server.Listener.Addr().String() + "=" + token
	return server.URL + "/.git"
}

func newKey(t *testing.T) (ed25519.PrivateKey, ssh.Signer) {
	_, key, err := ed25519.GenerateKey(nil)
	must(t, err)
	signer, err := ssh.NewSignerFromKey(key)
	must(t, err)
	return key, signer
}

// accept serves connections until the test ends.
func accept(t *testing.T, network, address string, serve func(net.Conn)) string {
	listener, err := net.Listen(network, address)
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() { defer conn.Close(); serve(conn) }()
		}
	}()
	return listener.Addr().String()
}

// serveSSH serves dir to the holder of the key that it returns.
func serveSSH(t *testing.T, f *fixture, dir string) (string, ed25519.PrivateKey) {
	key, user := newKey(t)
	_, host := newKey(t)
	config := &ssh.ServerConfig{PublicKeyCallback: func(_ ssh.ConnMetadata, offered ssh.PublicKey) (*ssh.Permissions, error) {
		if string(offered.Marshal()) != string(user.PublicKey().Marshal()) {
			return nil, errors.New("unknown key")
		}
		return nil, nil
	}}
	config.AddHostKey(host)
	address := accept(t, "tcp", "127.0.0.1:0", func(conn net.Conn) {
		_, channels, requests, err := ssh.NewServerConn(conn, config)
		if err != nil {
			return
		}
		go ssh.DiscardRequests(requests)
		for offer := range channels {
			if channel, requests, err := offer.Accept(); err == nil {
				runService(t, dir, channel, <-requests)
			}
		}
	})
	f.env["HOME"] = t.TempDir()
	writeFiles(t, f.env["HOME"], files{".ssh/known_hosts": knownhosts.Line([]string{address}, host.PublicKey())})
	return "ssh://git@" + address + dir, key
}

func runService(t *testing.T, dir string, channel ssh.Channel, request *ssh.Request) {
	defer channel.Close()
	_ = request.Reply(true, nil)
	service := "upload-pack"
	if strings.Contains(string(request.Payload), "git-receive-pack") {
		service = "receive-pack"
	}
	cmd := gitCommand(t, dir, service, ".")
	cmd.Stdout = channel
	in, _ := cmd.StdinPipe()
	go func() { _, _ = io.Copy(in, channel); in.Close() }()
	if cmd.Run() == nil {
		_, _ = channel.SendRequest("exit-status", false, make([]byte, 4))
	}
}

func TestCloneBranchPush(t *testing.T) {
	for label, serve := range map[string]func(*testing.T, *fixture, string) string{
		"folder": func(_ *testing.T, _ *fixture, dir string) string { return dir },
		"HTTP":   serveHTTP,
		"SSH key": func(t *testing.T, f *fixture, dir string) string {
			url, key := serveSSH(t, f, dir)
			block, err := ssh.MarshalPrivateKey(key, "")
			must(t, err)
			writeFiles(t, f.env["HOME"], files{".ssh/id_ed25519": string(pem.EncodeToMemory(block))})
			return url
		},
		"SSH agent": func(t *testing.T, f *fixture, dir string) string {
			url, key := serveSSH(t, f, dir)
			keys := agent.NewKeyring()
			must(t, keys.Add(agent.AddedKey{PrivateKey: key}))
			f.env["SSH_AUTH_SOCK"] = accept(t, "unix", filepath.Join(f.env["HOME"], "a"), func(conn net.Conn) { _ = agent.ServeAgent(keys, conn) })
			return url
		},
	} {
		t.Run(label, func(t *testing.T) {
			t.Parallel()
			f, upstream := newStore(t), newUpstream(t)
			must(t, f.Clone(t.Context(), name, serve(t, f, upstream)))
			expectSound(t, f.Dir(name))
			equal(t, strings.Contains(readFile(t, f.path(".git/config")), token), false)
			workOnABranch(t, f, upstream)
		})
	}
}

func workOnABranch(t *testing.T, f *fixture, upstream string) {
	fetched := commitUpstream(t, upstream, files{"README.md": "two", ".env": "KEY=2"})
	equal(t, f.begin(topic), Checkpoint{Branch: topic, Fork: fetched})
	f.land(files{"new": "new"})
	equal(t, contentsOf(t, f.draft(nil)), files{"README.md": "two", "run": "run", "new": "new"})

	moved := commitUpstream(t, upstream, files{"README.md": "three"})
	f.push()
	f.push()
	landed := f.land(files{"new": "newer", "deep/er/file": "x"})
	f.push()
	equal(t, runGit(t, upstream, "for-each-ref", "--format=%(objectname)"), landed+"\n"+moved)
	equal(t, runGit(t, upstream, "ls-tree", "--name-only", topic), ".env\nREADME.md\ndeep\nlink\nnew\nrun\nvendored")

	pushAsColleague(t, upstream, files{"theirs": "x"})
	f.land(files{"ours": "x"})
	f.push()
	equal(t, runGit(t, upstream, "ls-tree", "--name-only", topic, "ours", "theirs"), "ours\ntheirs")
	expectSound(t, upstream)
	expectSound(t, f.Dir(name))
}

func TestEmptyRemote(t *testing.T) {
	f, upstream := newStore(t), t.TempDir()
	runGit(t, upstream, "init", "--quiet", "--bare")
	must(t, f.Clone(t.Context(), name, upstream))
	for _, file := range []string{"first", "second", "third"} {
		f.begin(BranchPrefix + file)
		head := f.land(files{file: "x"})
		f.push()
		equal(t, runGit(t, upstream, "rev-parse", f.branch), head)
	}
	equal(t, contentsOf(t, f.draft(nil)), files{"first": "x", "third": "x"})
	expectMistake(t, f.Clone(t.Context(), "Bakery", upstream), "already a project")
}

func TestFoldersThatCannotBeServedAreNamedAsWhatTheyAre(t *testing.T) {
	f, upstream, dir := newStore(t), newUpstream(t), t.TempDir()
	commitUpstream(t, upstream, files{"README.md": "two"})
	runGit(t, upstream, "config", "uploadpack.allowFilter", "true")
	runGit(t, upstream, "worktree", "add", "--quiet", "--detach", filepath.Join(dir, "linked work tree"))
	runGit(t, dir, "clone", "--quiet", "--depth=1", "file://"+upstream, "shallow clone")
	runGit(t, dir, "clone", "--quiet", "--filter=blob:none", "file://"+upstream, "partial clone")
	runGit(t, dir, "clone", "--quiet", "--shared", upstream, "borrows")
	for _, cause := range []string{"linked work tree", "shallow clone", "partial clone", "borrows"} {
		err := f.Clone(t.Context(), name, filepath.Join(dir, cause))
		if expectError(t, err, cause); strings.Contains(err.Error(), "data directory") {
			t.Errorf("the office's own folder is blamed: %v", err)
		}
	}
	expectError(t, f.Clone(t.Context(), name, serveHTTP(t, f, filepath.Join(dir, "shallow clone"))), "shallow clone")
}

func TestARemoteThatIsGoneIsNotTakenForTheOfficesFolder(t *testing.T) {
	f, upstream := newStore(t), newUpstream(t)
	if err := errors.Join(f.Clone(t.Context(), name, upstream), os.RemoveAll(upstream)); err != nil {
		t.Fatal(err)
	}
	_, err := f.Begin(t.Context(), name, "deskforce/1")
	expectError(t, err, "was added from: there is no git repository")
}

// Azure DevOps has a user name in its addresses, and refuses a client without multi_ack.
func TestAHostThatWantsAUserNameAndMultiAck(t *testing.T) {
	f, upstream := newStore(t), newUpstream(t)
	server := httptest.NewServer(http.StripPrefix("/acme/_git/shop", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		user, _, _ := r.BasicAuth()
		if user != "ana" || strings.HasSuffix(r.URL.Path, "/git-upload-pack") && !bytes.Contains(body, []byte("multi_ack")) {
			http.Error(w, "TF401041", http.StatusBadRequest)
			return
		}
		gitServer(t, filepath.Join(upstream, ".git")).ServeHTTP(w, r)
	})))
	defer server.Close()
	f.env["DESKFORCE_GIT_TOKEN"] = server.URL + "=" + token
	must(t, f.Clone(t.Context(), name, "http://ana@"+server.Listener.Addr().String()+"/acme/_git/shop/"))
	workOnABranch(t, f, upstream)
}

func TestFailedCloneLeavesNothing(t *testing.T) {
	f, upstream := newStore(t), newUpstream(t)
	private := serveHTTP(t, f, upstream)
	stranger, _ := serveSSH(t, newStore(t), upstream)
	keyless, _ := serveSSH(t, f, upstream)
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		_, _ = io.WriteString(w, "0040"+password+strings.Repeat(" ", 64))
	}))
	defer echo.Close()
	f.env["DESKFORCE_GIT_TOKEN"] = "example.com=" + token + " " + echo.URL + "=wrong-" + token
	withUser := func(user string) string { return strings.Replace(private, "://", "://"+user+"@", 1) }
	for url, reason := range map[string]string{
		private:                        "DESKFORCE_GIT_TOKEN",
		keyless:                        "refused access",
		stranger:                       "once with ssh",
		echo.URL:                       "[token]",
		withUser("me:" + token):        "has credentials in it",
		withUser("ghp_" + token):       "has credentials in it",
		withUser(token):                "has credentials in it",
		private + "?token=" + token:    "has credentials in it",
		withUser("me:%" + token):       "not a repository's address",
		"ftp" + private[len("http"):]:  "use HTTPS, SSH or a folder",
		filepath.Join(upstream, "not"): "no git repository",
	} {
		err := f.Clone(t.Context(), name, url)
		expectError(t, err, reason)
		equal(t, strings.Contains(err.Error(), token), false)
		left, _ := os.ReadDir(f.dir)
		equal(t, len(left), 0)
	}
}

func TestCloneStopsWithItsContext(t *testing.T) {
	f := newStore(t)
	serveSSH(t, f, t.TempDir())
	for _, scheme := range []string{"http", "ssh"} {
		ctx, cancel := context.WithCancel(t.Context())
		silent := accept(t, "tcp", "127.0.0.1:0", func(net.Conn) { cancel(); <-t.Context().Done() })
		equal(t, errors.Is(f.Clone(ctx, name, scheme+"://"+silent+"/a"), context.Canceled), true)
	}
}

func TestTokensAreReadAsPeopleWriteThem(t *testing.T) {
	atlassian := "ATCTT" + strings.Repeat("x", 150) + "=1A2B3C4D"
	for list, want := range map[string]tokens{
		"Git.Example.com=a, gitea:3000 = b\nhttps://x.org:443/=c=": {"git.example.com": "a", "gitea:3000": "b", "x.org": "c="},
		"bitbucket.org=" + atlassian:                               {"bitbucket.org": atlassian},
		atlassian:                                                  {"": atlassian},
		" c2VjcmV0== ":                                             {"": "c2VjcmV0=="},
		"github.com=other":                                         {"github.com": "other"},
	} {
		want["github.com"] = cmp.Or(want["github.com"], "hub")
		equal(t, readTokens(func(key string) string {
			return map[string]string{"DESKFORCE_GIT_TOKEN": list, "GITHUB_TOKEN": "hub"}[key]
		}), want)
	}
}

func TestATokenGoesOnlyToItsHost(t *testing.T) {
	f, upstream := newStore(t), newUpstream(t)
	own := serveHTTP(t, f, upstream)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("another host got a token")
		}
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer other.Close()
	must(t, f.Clone(t.Context(), name, own))
	f.env["GITHUB_TOKEN"], f.env["GITLAB_TOKEN"] = "hub", "lab"
	for _, list := range []string{f.env["DESKFORCE_GIT_TOKEN"], token} {
		f.env["DESKFORCE_GIT_TOKEN"] = list
		expectError(t, f.Clone(t.Context(), "other", other.URL+"/a/b"), other.Listener.Addr().String()+"=<token>")
	}
	_, err := f.Begin(t.Context(), name, topic)
	expectError(t, err, "=<token>")
	f.git("update-ref", "refs/deskforce/start", "origin/trunk") // as the first release left a clone
	f.begin(topic)
}

func TestTheSiteOfARemote(t *testing.T) {
	f := newStore(t)
	f.env["GITHUB_TOKEN"], f.env["DESKFORCE_GIT_TOKEN"] = "hub", "git.example.com:3000=own"
	must(t, f.Create(name))
	for remote, want := range map[string]string{
		"https://ana@GitHub.com/acme/site.git/":     "https://github.com/acme/site hub",
		"git@github.com:acme/site.git":              "https://github.com/acme/site hub",
		"ssh://git@git.example.com:2222/acme/web/a": "https://git.example.com:3000/acme/web/a own",
		"https://github.com.example.com/acme/site":  "https://github.com.example.com/acme/site ",
	} {
		f.git("config", "remote.origin.url", remote)
		page, token, err := f.Site(name)
		equal(t, page.String()+" "+token, want)
		equal(t, err != nil, token == "")
	}
}

func TestAProjectOfTheStoreCannotBeClonedIntoAnother(t *testing.T) {
	store := NewStore(t.TempDir(), func(string) string { return "" })
	must(t, store.Create("private"))
	link := filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(store.Dir("private"), link))
	for _, address := range []string{store.Dir("private"), "file://" + store.Dir("private"), store.Dir("private") + "/.git", link} {
		expectMistake(t, store.Clone(t.Context(), "copy", address), "the office's own projects")
	}
}

func TestPullRequestURL(t *testing.T) {
	const hub, lab = "https://github.com/acme/site/compare/work/a%23b?expand=1", "/-/merge_requests/new?merge_request%5Bsource_branch%5D=work%2Fa%23b"
	for remote, want := range map[string]string{
		"https://GitHub.com/acme/site.git/":          hub,
		"git@github.com:acme/site.git":               hub,
		"https://gitlab.com/acme/web/site":           "https://gitlab.com/acme/web/site" + lab,
		"ssh://git@gitlab.example.com:2222/acme/web": "https://gitlab.example.com/acme/web" + lab,
		"https://me:secret@github.com/acme/site":     "",
		"https://example.com/acme/site":              "",
		"/srv/github.com/site":                       "",
	} {
		equal(t, PullRequestURL(remote, "work/a#b"), want)
	}
}
