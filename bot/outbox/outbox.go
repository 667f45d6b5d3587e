// Package outbox is the way out to Slack.
//
// The office stores notices and marks boards stale. Three jobs take it from there,
// each with a goroutine for a request only while that has work: one posts notices,
// in order and once; one edits earlier posts; one sends each board's newest state.
// They are apart so that a question never waits behind an edit, of which Slack
// allows few.
package outbox

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"deskforce/bot/jobs"
	"deskforce/bot/slackapi"
	"deskforce/office"
	"deskforce/office/work"
	"deskforce/storage"
)

// Config holds an outbox's parts.
type Config struct {
	Slack    *slackapi.Workspace
	Office   *office.Office
	DB       *storage.DB
	Jobs     *jobs.Group
	Log      *slog.Logger
	BoardGap time.Duration // the least time between two edits of one board
}

// An Outbox shows in Slack what the office has stored to be shown.
type Outbox struct {
	slack  *slackapi.Workspace
	office *office.Office
	db     *storage.DB
	jobs   *jobs.Group
	log    *slog.Logger

	posts, edits, boards    *jobs.Keyed[work.RequestID]
	boardSlots, uploadSlots *semaphore.Weighted
}

// New returns an outbox, which sends nothing until it is resumed or told of a change.
func New(c Config) *Outbox {
	o := &Outbox{
		slack: c.Slack, office: c.Office, db: c.DB, jobs: c.Jobs, log: c.Log,
		boardSlots: semaphore.NewWeighted(boardsAtOnce), uploadSlots: semaphore.NewWeighted(uploadsAtOnce),
	}
	o.posts = jobs.NewKeyed(c.Jobs, "mail", 0, o.deliver)
	o.edits = jobs.NewKeyed(c.Jobs, "edits", 0, o.sendEdits)
	o.boards = jobs.NewKeyed(c.Jobs, "board", c.BoardGap, o.updateBoard)
	return o
}

// Resume takes up the notices and the stale boards that the last run left.
func (o *Outbox) Resume() error {
	var mail, boards []work.RequestID
	err := o.db.Write(func(tx *storage.Tx) error {
		var errMail, errBoards error
		mail, errMail = tx.Addressees()
		boards, errBoards = tx.StaleBoards()
		return errors.Join(errMail, errBoards, tx.DoubtBoards())
	})
	if err != nil {
		return err
	}
	for _, id := range slices.Concat(mail, boards) {
		o.posts.Wake(id)
	}
	for _, id := range boards {
		o.boards.Wake(id)
	}
	return nil
}

// Changed hears of each commit, and never waits.
func (o *Outbox) Changed(changes storage.Changes) {
	for _, r := range changes.Requests {
		if r.Stage == work.Opening {
			o.posts.Wake(r.ID)
		} else if r.Talk == nil {
			o.boards.Wake(r.ID)
		}
	}
	for _, id := range changes.Mail {
		o.posts.Wake(id)
	}
}

// post posts once, under a key that no other office in the workspace has.
func (o *Outbox) post(ctx context.Context, p slackapi.Posting) (ts string, err error) {
	p.Key = o.db.Company().ID + "-" + p.Key
	return o.slack.PostOnce(ctx, p)
}
