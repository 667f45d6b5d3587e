package outbox

import (
	"context"
	"encoding/json"
	"errors"

	"deskforce/bot/cache"
	"deskforce/bot/slackapi"
	"deskforce/bot/view"
	"deskforce/office/work"
	"deskforce/storage"
)

// boardsAtOnce bounds the boards that queue for Slack's allowance of edits, and
// so how many an edit of a plan or a held hand-off can be behind.
const boardsAtOnce = 4

// updateBoard brings a request's board up to date.
func (o *Outbox) updateBoard(ctx context.Context, id work.RequestID) error {
	if err := o.boardSlots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer o.boardSlots.Release(1)
	t, err := o.db.Thread(id)
	if err != nil {
		return err
	}
	if t.TS == "" || !t.Board {
		return o.withoutBoard(id, t)
	}
	changes, shown := 0, t.Digest
	err = o.slack.Edit(ctx, t.Channel, t.TS, func() (board *view.Message, err error) {
		var r *work.Request
		r, changes, err = o.changed(id)
		if err != nil {
			return nil, err
		}
		board = new(view.Board(r, o.db.Company()))
		wire, err := json.Marshal(board)
		t.Digest = cache.Digest(wire)
		if t.Digest == shown {
			return nil, err
		}
		return board, err
	})
	switch {
	case slackapi.Uneditable(err):
		return o.loseThread(t)
	case slackapi.Refused(err):
		o.log.Error("Slack refused a board", "request", id, "error", err)
		t.Digest, err = "", nil
	case err != nil: // it may show either state, and stays stale
		t.Digest, changes = "", 0
	}
	return errors.Join(err, o.boardUpdated(id, t, changes))
}

// changed returns a request with a count of its changes, of which it holds all.
func (o *Outbox) changed(id work.RequestID) (*work.Request, int, error) {
	changes, err := o.db.BoardChanges(id)
	if err != nil {
		return nil, 0, err
	}
	r, err := o.db.Request(id)
	return r, changes, err
}

func (o *Outbox) boardUpdated(id work.RequestID, t storage.Thread, changes int) error {
	t.Touched = o.slack.Now()
	return o.db.Write(func(tx *storage.Tx) error { return tx.Painted(id, t, changes) })
}

// withoutBoard leaves it to [Outbox.deliver] to give an open request a board. One that
// is over needs none.
func (o *Outbox) withoutBoard(id work.RequestID, t storage.Thread) error {
	r, changes, err := o.changed(id)
	switch {
	case err != nil:
		return err
	case t.TS != "" && r.Open(): // changes were asked of a scheduled run
		return o.loseThread(t)
	case t.TS == "" && (t.ID != 0 || r.Open()):
		o.posts.Wake(id)
		return nil
	}
	return o.boardUpdated(id, t, changes)
}

// loseThread gives a thread up. If its request has more to say, it gets another.
func (o *Outbox) loseThread(t storage.Thread) error {
	defer o.boards.Wake(t.Request)
	defer o.posts.Wake(t.Request)
	return o.db.Write(func(tx *storage.Tx) error { return tx.LoseThread(t) })
}

// Deleted hears that a message is gone, which matters if it began a request's thread.
func (o *Outbox) Deleted(channel, ts string) {
	o.jobs.Go(func(ctx context.Context) {
		o.jobs.Retry(ctx, "deleted message", ts, func() error {
			t, err := o.db.ThreadAt(channel, ts)
			if err != nil || t.TS == "" || t.Lost {
				return err
			}
			return o.loseThread(t)
		})
	})
}
