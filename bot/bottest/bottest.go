// Package bottest runs the whole product for a test: a real office and bot, on
// real SQLite and git in a temporary directory, between a simulated Slack and a
// scripted provider. A test fails if either simulator saw a fault.
//
//	s := bottest.Start(t, nil)
//	board := s.Assign(s.Admin, s.General, "Build a site for the bakery")
//	s.Click(s.Admin, "Approve")
//	s.Sees(s.Admin, "Request changes")
//
// Its methods wait on events, and end the test if what they wait for does not come.
package bottest

import (
	"context"
	"errors"
	"log/slog"
	"net/netip"
	"os"
	"path/filepath"
	"runtime/pprof"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"deskforce/bot"
	"deskforce/bot/slackapi"
	"deskforce/bot/slacksim"
	"deskforce/office"
	"deskforce/office/agent"
	"deskforce/office/check"
	"deskforce/office/connect"
	"deskforce/office/model"
	"deskforce/office/model/modeltest"
	"deskforce/office/project"
	"deskforce/office/web"
	"deskforce/office/work"
	"deskforce/storage"
)

// Model is the office's default model. It costs $2 and $10 a million tokens.
const Model = "custom/scripted"

const patience = 30 * time.Second

// Options adjust a story before it starts.
type Options struct {
	Slack    slacksim.Options
	BoardGap time.Duration
	Silence  time.Duration
	Admins   []string
	GitEnv   map[string]string // the environment that repositories are reached with
}

// A Story is a running office with its workspace. DB and Office are replaced at
// each start.
type Story struct {
	*slacksim.Sim
	Models *modeltest.Server
	Dir    string // the data directory
	DB     *storage.DB
	Office *office.Office
	Ctx    context.Context // ends when the test has waited too long

	t       testing.TB
	options Options
	ahead   atomic.Int64 // how far the clock has been moved
	bot     *bot.Bot
	halt    func(crash bool)
}

// Start opens a new office whose model follows a script; nil is the standard one.
// It returns once the office has greeted its admins.
func Start(t testing.TB, script modeltest.Script, adjust ...func(*Options)) *Story {
	t.Helper()
	s := &Story{t: t, Dir: t.TempDir(), options: Options{BoardGap: 5 * time.Millisecond}}
	s.options.Slack = slacksim.Options{Now: s.Now, Deadline: 20 * time.Second}
	for _, f := range adjust {
		f(&s.options)
	}
	var cancel context.CancelFunc
	s.Ctx, cancel = context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	var err error
	s.Sim, err = slacksim.Start(s.options.Slack)
	s.OK(err)
	t.Cleanup(func() { s.promptly("Slack to close", s.Close) })
	s.Models, err = modeltest.Start(script)
	s.OK(err)
	t.Cleanup(func() { s.promptly("the provider to close", s.Models.Close) })
	t.Cleanup(s.finish)
	s.Resume()
	s.Settle()
	s.Alter(func(c *work.Company) {
		c.Prices = map[string]work.Price{Model: {Input: 2 * work.Dollar, Output: 10 * work.Dollar}}
		c.Settings.Checks = false // few stories need the sandbox, and a browser is slow
	})
	return s
}

func (s *Story) finish() {
	faults := s.Faults()
	s.Stop()
	for _, fault := range faults {
		s.t.Errorf("Slack: %s", fault)
	}
	for _, fault := range s.Models.Faults() {
		s.t.Errorf("the provider: %s", fault)
	}
	if s.t.Failed() {
		s.t.Logf("the workspace:\n%.20000s", slacksim.Transcript(s.Messages()))
	}
}

// Now is the clock of the office, the bot and Slack.
func (s *Story) Now() time.Time { return time.Now().Add(time.Duration(s.ahead.Load())) }

// Pass moves the clock on. Timers do not notice until the next start.
func (s *Story) Pass(d time.Duration) { s.ahead.Add(int64(d)) }

// Resume starts the office on its data directory, and waits for it to connect.
func (s *Story) Resume() {
	s.t.Helper()
	log := slog.New(slog.NewTextHandler(s.t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	workspace, err := slackapi.Dial(s.Ctx, slackapi.Config{
		BotToken: slacksim.BotToken, AppToken: slacksim.AppToken, APIURL: s.APIURL(),
		Backoff: 2 * time.Millisecond, Silence: s.options.Silence, Now: s.Now, Log: log,
	})
	s.OK(err)
	db, err := storage.Open(s.Dir)
	s.OK(err)
	models := model.New(s.Models.Config())
	hub := connect.New(connect.Config{File: filepath.Join(s.Dir, "mcp.json"), Tokens: filepath.Join(s.Dir, "sign-ins"), Getenv: os.Getenv})
	o, err := office.Open(office.Config{Workspace: workspace, Connections: hub, Admins: s.options.Admins, Config: agent.Config{
		DB: db, Models: models, DefaultModel: Model, Backoff: time.Millisecond, Now: s.Now, Log: log,
		Projects: project.NewStore(filepath.Join(s.Dir, "projects"), func(key string) string { return s.options.GitEnv[key] }),
		Checker:  check.New(check.Config{Cache: filepath.Join(s.Dir, "cache")}), Web: web.New(netip.Addr.IsLoopback),
	}})
	s.OK(err)
	b := bot.New(bot.Config{Slack: workspace, Office: o, DB: db, BoardGap: s.options.BoardGap, Log: log})

	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	var ended error
	running.Go(func() { o.Run(ctx) })
	running.Go(func() { ended = b.Run(ctx) })
	s.DB, s.Office, s.bot, s.halt = db, o, b, func(crash bool) {
		closeDB := sync.OnceValue(db.Close)
		s.promptly("the office to stop", func() {
			if crash {
				_ = closeDB() // its error is reported below
			}
			cancel()
			running.Wait()
			hub.Close()
			models.Close()
			workspace.Close()
			_ = closeDB() // likewise
		})
		s.OK(errors.Join(ended, closeDB()))
	}
	s.OK(s.WaitConnected(s.Ctx))
}

// promptly ends the test if fn does not return in time, and shows where every goroutine is.
func (s *Story) promptly(what string, fn func()) {
	s.t.Helper()
	done := make(chan struct{})
	go func() {
		defer close(done)
		fn()
	}()
	select {
	case <-done:
	case <-time.After(patience):
		var stacks strings.Builder
		_ = pprof.Lookup("goroutine").WriteTo(&stacks, 1) // a builder takes any write
		s.t.Fatalf("waited in vain for %s:\n%s", what, &stacks)
	}
}

// Stop stops the office as a signal would, if it is running.
func (s *Story) Stop() { s.end(false) }

// Crash stops the office without letting it store anything more.
func (s *Story) Crash() { s.end(true) }

func (s *Story) end(crash bool) {
	if halt := s.halt; halt != nil {
		s.halt = nil
		halt(crash)
		s.DropSockets()
		s.LoseEvents() // those in flight, whose acks Slack would otherwise wait for
	}
}

// Restart is a crash and a start.
func (s *Story) Restart() {
	s.t.Helper()
	s.Crash()
	s.Resume()
}

// OK ends the test on an error.
func (s *Story) OK(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// Alter changes the company behind the office's back.
func (s *Story) Alter(change func(*work.Company)) {
	s.t.Helper()
	s.OK(s.DB.Write(func(tx *storage.Tx) error {
		c := tx.Company().Clone()
		change(c)
		return tx.SaveCompany(c)
	}))
}

// File returns a file of a project's work tree, or "" if it is not there.
func (s *Story) File(project, path string) string {
	content, _ := os.ReadFile(filepath.Join(s.Dir, "projects", project, path))
	return string(content)
}

// Has fails the test unless text holds all that is wanted.
func (s *Story) Has(text string, wanted ...string) {
	s.t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			s.t.Errorf("%q is missing from:\n%.5000s", want, text)
		}
	}
}

// Lacks fails the test if text holds any that is unwanted.
func (s *Story) Lacks(text string, unwanted ...string) {
	s.t.Helper()
	for _, u := range unwanted {
		if strings.Contains(text, u) {
			s.t.Errorf("%q should not be in:\n%.5000s", u, text)
		}
	}
}
