package main

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"deskforce/bot/slacksim"
	mt "deskforce/office/model/modeltest"
	"deskforce/storage"
)

// TestTheBinary runs the real program as a child process, so that it can be
// signalled, starved of disk and searched for secrets. It is built once.
func TestTheBinary(t *testing.T) {
	binary := buildForTrust(t)
	for name, test := range map[string]func(*testing.T, string){
		"SIGKILL loses and doubles nothing":  testKills,
		"SIGTERM loses and doubles nothing":  testTerms,
		"a second process is refused":        testSecondProcess,
		"a newer database is left alone":     testNewerDatabase,
		"a full disk stops nothing for good": testFullDisk,
		"a broken project stops only itself": testBrokenProject,
		"secrets appear nowhere":             testSecrets,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, binary)
		})
	}
}

// buildForTrust builds the program, with the race detector if the test has it.
func buildForTrust(t testing.TB) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "deskforce")
	args := []string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if out, err := exec.CommandContext(t.Context(), "go", append(args, ".")...).CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	return binary
}

// A site is a data directory, a workspace and a provider, on which the program
// can be started any number of times.
type site struct {
	*slacksim.Sim
	t      testing.TB
	ctx    context.Context
	models *mt.Server
	binary string
	data   string
	env    []string
	output sharedOutput // of every process
}

type sharedOutput struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *sharedOutput) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *sharedOutput) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

func newSite(t testing.TB, binary, model string, script mt.Script) *site {
	t.Helper()
	s := &site{t: t, binary: binary, data: filepath.Join(t.TempDir(), "data")}
	var cancel context.CancelFunc
	s.ctx, cancel = context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	var err error
	s.Sim, err = slacksim.Start(slacksim.Options{Deadline: 30 * time.Second})
	s.ok(err)
	t.Cleanup(s.Close)
	s.models, err = mt.Start(script)
	s.ok(err)
	t.Cleanup(s.models.Close)
	s.env = append(s.models.Env(), "SLACK_BOT_TOKEN="+slacksim.BotToken, "SLACK_APP_TOKEN="+slacksim.AppToken, "SLACK_API_URL="+s.APIURL(),
		"DESKFORCE_DATA="+s.data, "DESKFORCE_MODEL="+model, "HOME="+filepath.Dir(s.data), "GORACE=atexit_sleep_ms=0")
	t.Cleanup(func() {
		for _, fault := range s.Faults() {
			t.Errorf("Slack: %s", fault)
		}
		for _, fault := range s.models.Faults() {
			t.Errorf("the provider: %s", fault)
		}
		if output := s.output.String(); strings.Contains(output, "DATA RACE") || strings.Contains(output, "panic") || t.Failed() {
			t.Errorf("the program's output:\n%s\nthe workspace:\n%.20000s", output, slacksim.Transcript(s.Messages()))
		}
	})
	return s
}

func (s *site) ok(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// A child is one run of the program.
type child struct {
	*os.Process
	life context.Context // ends when it has exited, with how it did as the cause
}

var errCleanExit = errors.New("exit status 0")

func (s *site) spawn() *child {
	s.t.Helper()
	cmd := exec.CommandContext(s.ctx, s.binary)
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = s.env, filepath.Dir(s.data), &s.output, &s.output
	s.ok(cmd.Start())
	life, exited := context.WithCancelCause(context.Background())
	go func() {
		if err := cmd.Wait(); err != nil {
			exited(err)
		}
		exited(errCleanExit)
	}()
	c := &child{cmd.Process, life}
	s.t.Cleanup(func() { _ = c.end(syscall.SIGKILL) }) // most have ended by then
	return c
}

// start spawns the program and waits for it to connect.
func (s *site) start() *child {
	s.t.Helper()
	s.DropSockets()
	c := s.spawn()
	s.ok(s.WaitConnected(c.life))
	return c
}

// end signals the child, unless it has gone, and returns how it exited.
func (c *child) end(signal syscall.Signal) error {
	_ = c.Signal(signal) // which fails only if it has gone
	return c.wait()
}

func (c *child) wait() error {
	<-c.life.Done()
	if err := context.Cause(c.life); !errors.Is(err, errCleanExit) {
		return err
	}
	return nil
}

func (s *site) command(c *slacksim.Channel, text string) {
	s.t.Helper()
	s.ok(s.Admin.Command(s.ctx, c, text))
}

func (s *site) sees(texts ...string) slacksim.Message {
	s.t.Helper()
	m, err := s.Admin.WaitFor(s.ctx, texts...)
	s.ok(err)
	return m
}

func holding(messages []slacksim.Message, texts ...string) []slacksim.Message {
	return slices.DeleteFunc(messages, func(m slacksim.Message) bool {
		shown := m.String()
		return m.From.Standing != slacksim.Bot || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(shown, text) })
	})
}

// eventually looks every few milliseconds, for what another process gives no sign of.
func (s *site) eventually(what string, met func() bool) {
	s.t.Helper()
	for tick := time.Tick(20 * time.Millisecond); !met(); <-tick {
		if s.ctx.Err() != nil {
			s.t.Fatalf("waited in vain for %s", what)
		}
	}
}

func (s *site) database(options string) *sql.DB {
	db, err := sql.Open("sqlite3", "file:"+filepath.Join(s.data, storage.FileName)+"?_busy_timeout=10000&"+options)
	s.ok(err)
	return db
}

// rest waits until the running program has nothing left to do or to send.
func (s *site) rest() {
	s.t.Helper()
	db := s.database("mode=ro")
	defer db.Close()
	s.eventually("the office to come to rest", func() bool {
		var left int
		s.ok(db.QueryRow(`SELECT (SELECT count(*) FROM inbox WHERE body IS NOT NULL) + (SELECT count(*) FROM requests WHERE busy) +
			(SELECT count(*) FROM outbox) + (SELECT count(*) FROM stale_boards) +
			(SELECT count(*) FROM templates WHERE due <= ?)`, time.Now().UnixMilli()).Scan(&left))
		return left == 0
	})
}

// git runs real git in a project.
func (s *site) git(project string, args ...string) string {
	s.t.Helper()
	cmd := exec.CommandContext(s.ctx, "git", args...)
	cmd.Dir, cmd.Env = filepath.Join(s.data, "projects", project), []string{"GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Errorf("git %v in %s: %v\n%s", args, project, err, out)
	}
	return string(out)
}

func (s *site) checkRepository(project string) {
	s.t.Helper()
	s.git(project, "fsck", "--strict", "--full")
	if dirt := s.git(project, "status", "--porcelain", "--ignored"); dirt != "" {
		s.t.Errorf("the work tree of %s is not clean:\n%s", project, dirt)
	}
}

func needsRealGit(t testing.TB) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("real git judges the repositories, and is not installed")
	}
}

// stalled is a script whose replies never come.
func stalled(mt.Call) mt.Reply { return mt.Say("").After(make(chan struct{})) }

func (s *site) awaitCalls(n int) {
	s.t.Helper()
	s.ok(s.models.Wait(s.ctx, func(calls []mt.Call) bool { return len(calls) >= n }))
}

// BenchmarkRestart times, with twenty requests in mid-call, how long the program
// takes after a kill from its start to the last of those calls being made again.
func BenchmarkRestart(b *testing.B) {
	const requests = 20
	s := newSite(b, buildForTrust(b), "custom/scripted", stalled)
	s.env = append(s.env, "DESKFORCE_MAX_CALLS=20")
	c := s.start()
	for range requests {
		s.command(s.General, "assign Build a site")
	}
	s.awaitCalls(requests)
	var resuming time.Duration
	for b.Loop() {
		_ = c.end(syscall.SIGKILL) // which is its exit status
		calls, started := len(s.models.Calls()), time.Now()
		c = s.spawn()
		s.awaitCalls(calls + requests)
		resuming += time.Since(started)
	}
	b.ReportMetric(resuming.Seconds()*1000/float64(b.N), "ms/resume")
}
