// Package bot joins Slack to the office. It holds no business rule: every decision
// is the office's, and every message is drawn by package view.
//
// This package only wires the parts. What people do comes in through package inbox
// and is answered by package frontdesk; what the office has to say goes out through
// package outbox. All three reach Slack through package slackapi.
package bot

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"deskforce/bot/frontdesk"
	"deskforce/bot/inbox"
	"deskforce/bot/jobs"
	"deskforce/bot/outbox"
	"deskforce/bot/slackapi"
	"deskforce/office"
	"deskforce/storage"
)

// Config holds a bot's parts.
type Config struct {
	Slack  *slackapi.Workspace
	Office *office.Office
	DB     *storage.DB

	// These have defaults.
	BoardGap time.Duration // the least time between two edits of one board
	Log      *slog.Logger
}

// A Bot serves one office in one workspace.
type Bot struct {
	slack  *slackapi.Workspace
	db     *storage.DB
	jobs   *jobs.Group
	inbox  *inbox.Inbox
	outbox *outbox.Outbox
	desk   *frontdesk.Desk
}

// New returns a bot, which does nothing until it is run. It comes before the office is run.
func New(c Config) *Bot {
	log, gap := cmp.Or(c.Log, slog.New(slog.DiscardHandler)), cmp.Or(c.BoardGap, time.Second)
	b := &Bot{slack: c.Slack, db: c.DB, jobs: jobs.NewGroup(log, c.Slack.Backoff())}
	b.outbox = outbox.New(outbox.Config{Slack: c.Slack, Office: c.Office, DB: c.DB, Jobs: b.jobs, Log: log, BoardGap: gap})
	b.desk = frontdesk.New(frontdesk.Config{Slack: c.Slack, Office: c.Office, DB: c.DB, Jobs: b.jobs, Log: log, HomeGap: gap})
	c.Office.SetCommands(b.desk)
	b.inbox = inbox.New(inbox.Config{
		Slack: c.Slack, Office: c.Office, DB: c.DB, Jobs: b.jobs, Log: log, Handle: b.desk.Handle, Deleted: b.outbox.Deleted,
	})
	return b
}

// Idle is [jobs.Group.Idle] for all that the bot does.
func (b *Bot) Idle() <-chan struct{} { return b.jobs.Idle() }

// Run serves Slack until ctx ends, and returns once all its work has stopped.
// What is unfinished then is in the database, for the next bot. It returns an
// error if it cannot start, or if Slack refuses the app token. A bot runs once.
func (b *Bot) Run(ctx context.Context) error {
	stop := b.jobs.Start(ctx)
	defer stop()
	unwatch := b.db.Watch(func(changes storage.Changes) {
		b.outbox.Changed(changes)
		b.desk.Changed(changes)
	})
	defer unwatch()
	if err := b.outbox.Resume(); err != nil {
		return err
	}
	if err := b.inbox.Resume(); err != nil {
		return err
	}
	b.jobs.Go(b.desk.Open)
	return b.slack.Listen(ctx, b.inbox)
}
