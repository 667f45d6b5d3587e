package forgetest

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"code.gitea.io/sdk/gitea"
)

const (
	owner, repository = "bakery", "shop"
	founder           = "founder"
	password          = "only-for-this-test"
	nobody            = 65534
)

const giteaSettings = `[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %d
ROOT_URL = http://127.0.0.1:%[1]d/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1000$50
[cron.update_checker]
ENABLED = false
[log]
logger.router.MODE =
`

// A Gitea is a real one. Its repository is an organisation's, where [Writer] and
// [Office] are in a team that writes, and [Stranger] in one that reads.
type Gitea struct {
	t     testing.TB
	site  url.URL
	token string
}

// StartGitea starts the gitea on PATH, or skips the test.
func StartGitea(t testing.TB) *Gitea {
	program, err := exec.LookPath("gitea")
	if err != nil {
		t.Skip("gitea is not installed")
	}
	g := &Gitea{t: t}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	g.ok(err)
	g.ok(listener.Close())
	g.site = url.URL{Scheme: "http", Host: listener.Addr().String()}
	home, err := os.MkdirTemp("", "gitea") // a test's own folder is closed to another user
	g.ok(err)
	t.Cleanup(func() { g.ok(os.RemoveAll(home)) })
	settings := filepath.Join(home, "app.ini")
	g.ok(os.WriteFile(settings, fmt.Appendf(nil, giteaSettings, listener.Addr().(*net.TCPAddr).Port), 0o600))
	process := &syscall.SysProcAttr{}
	if os.Geteuid() == 0 { // Gitea refuses to run as root
		process.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		g.ok(os.Chown(home, nobody, nobody))
		g.ok(os.Chown(settings, nobody, nobody))
	}
	command := func(args ...string) *exec.Cmd {
		c := exec.Command(program, append([]string{"-w", home, "-c", settings}, args...)...)
		c.Dir, c.Env, c.SysProcAttr = home, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}, process
		return c
	}
	for _, args := range [][]string{{"migrate"}, {"admin", "user", "create", "--admin", "--username", founder, "--email", founder + "@example.test", "--password", password}} {
		if output, err := command(args...).CombinedOutput(); err != nil {
			t.Fatalf("gitea %s: %v\n%s", args[0], err, output)
		}
	}
	g.serve(command("web"))
	g.populate()
	return g
}

func (g *Gitea) serve(web *exec.Cmd) {
	output, err := web.StdoutPipe()
	g.ok(err)
	g.ok(web.Start())
	g.t.Cleanup(func() {
		g.ok(web.Process.Kill())
		_ = web.Wait() // it says that it was killed
	})
	for lines := bufio.NewScanner(output); !strings.Contains(lines.Text(), "Starting new Web server"); {
		if !lines.Scan() {
			g.t.Fatal("gitea stopped before it served")
		}
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
	g.until("gitea to answer", func() bool {
		_, _, err := g.as(founder).ServerVersion()
		return err == nil
	})
}

// until polls, since Gitea tells of nothing that its queues have done.
func (g *Gitea) until(what string, met func() bool) {
	deadline := time.Now().Add(time.Minute)
	for now := range time.Tick(50 * time.Millisecond) {
		if met() {
			return
		} else if now.After(deadline) {
			g.t.Fatalf("waited in vain for %s", what)
		}
	}
}

func (g *Gitea) populate() {
	c := g.as(founder)
	g.made(c.CreateOrg(gitea.CreateOrgOption{Name: owner}))
	g.made(c.CreateOrgRepo(owner, gitea.CreateRepoOption{Name: repository, Private: true, AutoInit: true, DefaultBranch: "main"}))
	for mode, logins := range map[gitea.AccessMode][]string{gitea.AccessModeWrite: {Office, Writer}, gitea.AccessModeRead: {Stranger}} {
		units := []gitea.RepoUnitType{gitea.RepoUnitCode, gitea.RepoUnitIssues, gitea.RepoUnitPulls}
		team, _, err := c.CreateTeam(owner, gitea.CreateTeamOption{Name: string(mode), Permission: mode, Units: units, IncludesAllRepositories: true})
		g.ok(err)
		for _, login := range logins {
			g.made(c.AdminCreateUser(gitea.CreateUserOption{Username: login, Email: login + "@example.test", Password: password, MustChangePassword: new(false)}))
			_, err := c.AddTeamMember(team.ID, login)
			g.ok(err)
		}
	}
	scopes := []gitea.AccessTokenScope{"write:repository", "write:issue", "read:organization"}
	token, _, err := g.as(Office).CreateAccessToken(gitea.CreateAccessTokenOption{Name: "deskforce", Scopes: scopes})
	g.ok(err)
	g.token = token.Token
}

func (g *Gitea) as(login string) *gitea.Client {
	c, err := gitea.NewClient(g.site.String(), gitea.SetBasicAuth(login, password), gitea.SetGiteaVersion(""))
	g.ok(err)
	return c
}

func (g *Gitea) ok(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

func (g *Gitea) made(_ any, _ *gitea.Response, err error) {
	g.t.Helper()
	g.ok(err)
}

// Page is part of [Site].
func (g *Gitea) Page() url.URL { return *g.site.JoinPath("/", owner, repository) }

// Token is part of [Site].
func (g *Gitea) Token() string { return g.token }

// Commit has [Writer] add a file to a branch, which starts at main if it is new.
func (g *Gitea) Commit(branch, path, content string) {
	c, options := g.as(Writer), gitea.FileOptions{BranchName: branch}
	if _, response, _ := c.GetRepoBranch(owner, repository, branch); response != nil && response.StatusCode == http.StatusNotFound {
		options = gitea.FileOptions{BranchName: "main", NewBranchName: branch}
	}
	g.made(c.CreateFile(owner, repository, path, gitea.CreateFileOptions{FileOptions: options, Content: base64.StdEncoding.EncodeToString([]byte(content))}))
}

// File returns a file of a branch.
func (g *Gitea) File(branch, path string) string {
	content, _, err := g.as(Writer).GetFile(owner, repository, branch, path)
	g.ok(err)
	return string(content)
}

// Comment is part of [Site].
func (g *Gitea) Comment(number int, login, path string, line int, text string) {
	if path == "" {
		g.made(g.as(login).CreateIssueComment(owner, repository, int64(number), gitea.CreateIssueCommentOption{Body: text}))
		return
	}
	comments := []gitea.CreatePullReviewComment{{Path: path, NewLineNum: int64(line), Body: text}}
	g.made(g.as(login).CreatePullReview(owner, repository, int64(number), gitea.CreatePullReviewOptions{State: gitea.ReviewStateComment, Comments: comments}))
}

// Fail is part of [Site]. With no runner there is no job, so the log is the description of a status.
func (g *Gitea) Fail(number int, name, log string) {
	p, _, err := g.as(Writer).GetPullRequest(owner, repository, int64(number))
	g.ok(err)
	g.made(g.as(Writer).CreateStatus(owner, repository, p.Head.Sha, gitea.CreateStatusOption{State: gitea.StatusFailure, Context: name, Description: log}))
}

// Merge is part of [Site]. It squashes, so that git alone cannot tell that the branch was merged.
func (g *Gitea) Merge(number int) {
	g.until("gitea to merge", func() bool {
		merged, _, _ := g.as(Writer).MergePullRequest(owner, repository, int64(number), gitea.MergePullRequestOption{Style: gitea.MergeStyleSquash})
		return merged // it refuses while it is still looking for conflicts
	})
}

// Close is part of [Site].
func (g *Gitea) Close(number int) {
	g.made(g.as(Writer).EditPullRequest(owner, repository, int64(number), gitea.EditPullRequestOption{State: new(gitea.StateClosed)}))
}
