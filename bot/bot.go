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
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"deskforce/office"
	"deskforce/office/work"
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

	connected   atomic.Bool
	reconnected atomic.Pointer[chan struct{}] // closed and replaced at each hello

	arriving  sync.Mutex
	arrivals  []arrival
	warned    *cache[only]  // the inputs whose senders know that they were not stored
	porter    *crew[only]   // stores what has arrived
	listeners *crew[string] // by thread
	reader    *crew[only]   // reads back

	couriers, editors, painters *crew[work.RequestID]
	painting, uploading         chan struct{} // slots

	mu      sync.Mutex
	running context.Context // of Run
	jobs    sync.WaitGroup
}

// New returns a bot, which does nothing until it is run.
func New(config Config) *Bot {
	b := &Bot{
		slack: config.Slack, office: config.Office, db: config.DB, now: config.Slack.config.Now,
		log: cmp.Or(config.Log, slog.New(slog.DiscardHandler)), routes: newRoutes(),
		warned:   newCache[only](10*time.Minute, config.Slack.config.Now),
		painting: make(chan struct{}, boardsAtOnce), uploading: make(chan struct{}, uploadsAtOnce),
	}
	b.reconnected.Store(new(make(chan struct{})))
	b.porter = newCrew(b, "inbox", 0, b.admit)
	b.listeners = newCrew(b, "replies", 0, b.attend)
	b.reader = newCrew(b, "reading back", 0, b.readBack)
	b.couriers = newCrew(b, "mail", 0, b.deliver)
	b.editors = newCrew(b, "edits", 0, b.revise)
	b.painters = newCrew(b, "board", cmp.Or(config.BoardGap, time.Second), b.paint)
	b.routeAssign()
	b.routeDecisions()
	b.routeForms()
	b.desk = newDesk(b)
	return b
}

// only is the key of a crew that has one job.
type only struct{}

// Run serves Slack until ctx ends, and returns once all its work has stopped.
// What is unfinished then is in the database, for the next bot. It returns an
// error if it cannot start, or if Slack refuses the app token. A bot runs once.
func (b *Bot) Run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	b.running = ctx
	defer func() {
		b.mu.Lock() // so that no job starts once the wait has begun
		cancel()
		b.mu.Unlock()
		b.jobs.Wait()
	}()
	defer b.db.Watch(b.notice)()
	if err := b.resume(); err != nil {
		return err
	}
	b.spawn(b.desk.run)
	return b.listen(ctx)
}

// notice hears of each committed step.
func (b *Bot) notice(changes storage.Changes) {
	for _, r := range changes.Requests {
		if r.Stage == work.Opening {
			b.couriers.wake(r.ID)
		} else {
			b.painters.wake(r.ID)
		}
	}
	for _, id := range changes.Mail {
		b.couriers.wake(id)
	}
	b.desk.changed(changes)
}

// resume takes up what the last run left in the inbox and the outbox.
func (b *Bot) resume() error {
	var inputs [][]byte
	var threads []string
	var mail, boards []work.RequestID
	err := b.db.Write(func(tx *storage.Tx) error {
		errs := make([]error, 5)
		inputs, errs[0] = tx.Waiting("")
		threads, errs[1] = tx.WaitingThreads()
		mail, errs[2] = tx.Addressees()
		boards, errs[3] = tx.StaleBoards()
		if _, errs[4] = tx.Horizon(); errors.Is(errs[4], storage.ErrNotFound) {
			errs[4] = tx.MoveHorizon(b.now()) // what was said before this office existed is not for it
		}
		return errors.Join(append(errs, tx.DoubtBoards())...)
	})
	if err != nil {
		return err
	}
	b.spawn(func(ctx context.Context) { b.replay(ctx, inputs) })
	for _, thread := range threads {
		b.listeners.wake(thread)
	}
	for _, id := range slices.Concat(mail, boards) {
		b.couriers.wake(id)
	}
	for _, id := range boards {
		b.painters.wake(id)
	}
	return nil
}

// spawn runs a job in the background. [Bot.Run] cancels it, and waits for it.
func (b *Bot) spawn(job func(context.Context)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if ctx := b.running; ctx.Err() == nil {
		b.jobs.Go(func() { job(ctx) })
	}
}
