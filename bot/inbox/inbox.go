// Package inbox is the way in from Slack.
//
// Each envelope becomes an [Input], which is stored, acknowledged and only then
// given to the [Handler]. Its key makes it act once, whether it comes again from
// Slack, from the database after a restart, or from reading threads back after a
// reconnect. Messages of one thread act in order. A form acts before its ack,
// since only the ack can show an error beside a field. No input that follows a
// channel's becoming private, or a reconnect, acts before that channel's work is private.
//
// An input also knows where its sender is looking, and so how to answer them privately.
package inbox

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"deskforce/bot/cache"
	"deskforce/bot/jobs"
	"deskforce/bot/slackapi"
	"deskforce/office"
	"deskforce/storage"
)

// A Handler acts on an input, whose actor is known by then.
//
// A [work.Refusal] that it returns is shown privately with whom to ask, or in a
// form beside its field. Any other error is logged, and the person is told that
// it did not work. A command's handler answers once it has taken effect.
type Handler func(context.Context, *Input) error

// Config holds an inbox's parts.
type Config struct {
	Slack  *slackapi.Workspace
	Office *office.Office
	DB     *storage.DB
	Jobs   *jobs.Group
	Log    *slog.Logger

	Handle  Handler
	Deleted func(channel, ts string) // hears that a message is gone, and must not wait
}

// An Inbox takes what people do in Slack, and has each thing act once.
type Inbox struct {
	slack   *slackapi.Workspace
	office  *office.Office
	db      *storage.DB
	jobs    *jobs.Group
	log     *slog.Logger
	handle  Handler
	deleted func(channel, ts string)

	arriving    sync.Mutex
	arrivals    []arrival
	warned      *cache.Cache[struct{}] // the inputs whose senders know that they were not stored
	storing     *jobs.Single
	lanes       *jobs.Keyed[string]
	readingBack *jobs.Single

	reviewing                *jobs.Single
	reviewsOwed, reviewsMade atomic.Int64 // one review makes up for all that were owed when it began
}

// New returns an inbox, which is the [slackapi.Listener] of its workspace.
func New(c Config) *Inbox {
	b := &Inbox{
		slack: c.Slack, office: c.Office, db: c.DB, jobs: c.Jobs, log: c.Log, handle: c.Handle, deleted: c.Deleted,
		warned: cache.New[struct{}](10*time.Minute, c.Slack.Now),
	}
	b.storing = jobs.NewSingle(c.Jobs, "inbox", 0, b.storeArrivals)
	b.lanes = jobs.NewKeyed(c.Jobs, "replies", 0, b.actInOrder)
	b.readingBack = jobs.NewSingle(c.Jobs, "reading back", 0, b.readBack)
	b.reviewing = jobs.NewSingle(c.Jobs, "private channels", 0, b.reviewIfOwed)
	b.reviewsOwed.Store(1) // for the time that the office was down
	return b
}

// Resume takes up the inputs that the last run left.
func (b *Inbox) Resume() error {
	var inputs [][]byte
	var lanes []string
	err := b.db.Write(func(tx *storage.Tx) error {
		errs := make([]error, 3)
		inputs, errs[0] = tx.Waiting("")
		lanes, errs[1] = tx.WaitingThreads()
		_, errs[2] = tx.Horizon()
		if errors.Is(errs[2], storage.ErrNotFound) {
			errs[2] = tx.MoveHorizon(b.slack.Now()) // what was said before this office existed is not for it
		}
		return errors.Join(errs...)
	})
	if err != nil {
		return err
	}
	b.jobs.Go(func(ctx context.Context) { b.replay(ctx, inputs) })
	for _, lane := range lanes {
		b.lanes.Wake(lane)
	}
	return nil
}

// Hello has what waited for Slack try again, and reads back what was missed.
func (b *Inbox) Hello() {
	b.oweReview()
	b.jobs.RetryNow()
	b.readingBack.Wake()
}
