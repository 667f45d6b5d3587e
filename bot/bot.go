// Package bot joins Slack to the office: commands, clicks, forms and replies
// come in, and messages go out. It holds no business rule. Every decision is the
// office's, and every message is drawn by package view.
//
// # In
//
// The socket turns each envelope into an input, which is stored, acknowledged and
// only then given to its handler. Its key makes it act once, whether it comes
// again from Slack, from the inbox after a restart, or from reading threads back
// after a reconnect. Messages of one thread act in order. A form acts before its
// ack, since only the ack can show an error beside a field.
//
// # Out
//
// The office leaves notices in the outbox and marks boards stale. Three crews
// take it from there, each with a goroutine for a request only while that has
// work: couriers post, in order and once; editors bring earlier posts up to date;
// painters send each board's newest state. They are apart so that a question
// never waits behind an edit, of which Slack allows few.
package bot

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"deskforce/office"
	"deskforce/storage"
)

// Config holds a bot's parts.
type Config struct {
	Slack  *Workspace
	Office *office.Office
	DB     *storage.DB

	// These have defaults.
	BoardGap time.Duration // the least time between two edits of one board
	Log      *slog.Logger
}

// A Bot serves one office in one workspace.
type Bot struct {
	slack  *Workspace
	office *office.Office
	db     *storage.DB // for the mail, and for reading what is to be shown
	log    *slog.Logger
	now    func() time.Time
	routes routes
	desk   *desk

	reconnected atomic.Pointer[chan struct{}] // closed and replaced at each hello

	mu      sync.Mutex
	running context.Context // nil outside Run
	jobs    sync.WaitGroup
}

// New returns a bot, which does nothing until it is run.
func New(config Config) *Bot {
	b := &Bot{
		slack: config.Slack, office: config.Office, db: config.DB, now: config.Slack.config.Now,
		log: cmp.Or(config.Log, slog.New(slog.DiscardHandler)), routes: newRoutes(),
	}
	b.reconnected.Store(new(make(chan struct{})))
	b.desk = newDesk(b)
	return b
}

// spawn runs a job in the background. [Bot.Run] cancels it, and waits for it.
func (b *Bot) spawn(job func(context.Context)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if ctx := b.running; ctx != nil {
		b.jobs.Go(func() { job(ctx) })
	}
}
