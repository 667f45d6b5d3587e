// Package agent runs one employee's round: it briefs the model, carries out the
// tools that the model calls, and lands the result.
//
// All that a round needs in order to carry on is in the database. A reply is
// stored, with its cost, before its tools run; a tool's changes are stored with
// its result; and files are written to a draft, which lands as one commit when
// the round finishes. So a round can be stopped anywhere and run again without
// paying for a reply twice. Its conversation only grows, which keeps caches warm;
// near the context limit it starts another, from a summary and the same draft.
//
// The prompts are the files under prompts/, ordered from what the whole office
// shares, through the request, to the one task.
package agent

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"deskforce/office/check"
	"deskforce/office/inspect"
	"deskforce/office/model"
	"deskforce/office/mount"
	"deskforce/office/outside"
	"deskforce/office/project"
	"deskforce/office/tools"
	"deskforce/office/web"
	"deskforce/office/work"
	"deskforce/storage"
)

// Models calls language models, one attempt at a time.
type Models interface {
	Call(context.Context, model.Request) (model.Reply, error)
	Resolve(name string) (string, error)
}

// Config holds what rounds are run with.
type Config struct {
	DB           *storage.DB
	Projects     *project.Store
	Checker      *check.Checker
	Models       Models
	Channels     tools.Channels
	Outside      outside.Gate
	Commands     tools.Commands
	DefaultModel string

	// These have defaults.
	Web      *web.Fetcher
	MaxCalls int           // in flight per provider; 0 leaves it to [model.CallsAtOnce]
	Drain    time.Duration // how long model calls in flight may go on once the office is stopping
	Backoff  time.Duration // the first wait before anything is tried again
	Now      func() time.Time
	Log      *slog.Logger
}

// WithDefaults fills in what the configuration leaves out.
func (c Config) WithDefaults() Config {
	c.Backoff = cmp.Or(c.Backoff, time.Second)
	c.Log = cmp.Or(c.Log, slog.New(slog.DiscardHandler))
	if c.Web == nil {
		c.Web = web.New(web.Public)
	}
	if c.Now == nil {
		c.Now = time.Now
	}
	return c
}

// An Agent runs employees' rounds, any number at once.
type Agent struct {
	Config
	mounter  *mount.Mounter
	services *tools.Services
	prompts  *prompts
	slots    map[string]chan struct{} // by provider
	settled  signals
	pulsed   atomic.Int64 // the last period of [ledger.Pulse] in which the office noted that it is alive
}

// New returns an agent.
func New(config Config, mounter *mount.Mounter, inspector *inspect.Inspector) *Agent {
	services := &tools.Services{
		DB: config.DB.Queries, Projects: config.Projects, Inspector: inspector,
		Web: config.Web, Channels: config.Channels, Outside: config.Outside, Commands: config.Commands, DefaultModel: config.DefaultModel, Now: config.Now,
	}
	a := &Agent{Config: config, mounter: mounter, services: services, prompts: loadPrompts(), slots: map[string]chan struct{}{}}
	for _, provider := range model.Providers() {
		a.slots[provider] = make(chan struct{}, cmp.Or(config.MaxCalls, model.CallsAtOnce(provider)))
	}
	return a
}

// ErrOver says that a round is no longer running: it finished, waits for
// something, or was stopped.
var ErrOver = errors.New("the round is no longer running")

// Stuck is a failure of the conversation itself, so that a retry needs a new one.
type Stuck string

func (s Stuck) Error() string { return string(s) }

// Run carries a running round on until it is over, and then returns [ErrOver].
// Any other error is worded for the client, and leaves the round running.
//
// To stop the round, end ctx with ErrOver as the cause. Any other end is the
// office stopping, which gives a model call in flight [Config.Drain] to finish.
func (a *Agent) Run(ctx context.Context, r *work.Request, round *work.Round, log *slog.Logger) error {
	s := &runner{Agent: a, log: log, r: r, round: round, attempt: round.Attempt}
	defer s.resources.Close()
	if round.Kind.Has(work.Speaks) {
		return s.meet(ctx)
	}
	err := s.open(ctx)
	for err == nil {
		switch {
		case s.offeredOnly():
			last, _ := s.talk.last()
			err = s.actOnText(ctx, last.reply)
		case s.talk.awaitsModel():
			err = s.think(ctx)
		case ctx.Err() != nil: // the reply is stored, and its tools run at the next start
			err = ctx.Err()
		default:
			err = s.act(ctx)
		}
	}
	if errors.As(err, new(Stuck)) { // a retry keeps the draft, so it must be whole
		return cmp.Or(s.store(nil), err)
	}
	return err
}
