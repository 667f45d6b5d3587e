package bot

import (
	"context"
	"encoding/json"
	"errors"

	"deskforce/bot/view"
	"deskforce/office/work"
	"deskforce/storage"
)

// boardsAtOnce bounds the boards that queue for Slack's allowance of edits, and
// so how many an edit of a plan or a held hand-off can be behind.
const boardsAtOnce = 4

// paint brings a request's board up to date.
func (b *Bot) paint(ctx context.Context, id work.RequestID) error {
	release, err := acquire(ctx, b.painting)
	if err != nil {
		return err
	}
	defer release()
	t, err := b.db.Thread(id)
	if err != nil {
		return err
	}
	if t.TS == "" || !t.Board {
		return b.withoutBoard(id, t)
	}
	changes, shown := 0, t.Digest
	err = b.slack.edit(ctx, t.Channel, t.TS, func() (board *view.Message, err error) {
		var r *work.Request
		if r, changes, err = b.changed(id); err != nil {
			return nil, err
		}
		board = new(view.Board(r, b.db.Company()))
		wire, err := json.Marshal(board)
		if t.Digest = digest(wire); t.Digest == shown {
			return nil, err
		}
		return board, err
	})
	switch {
	case uneditable(err):
		return b.lose(t)
	case refused(err):
		b.log.Error("Slack refused a board", "request", id, "error", err)
		t.Digest, err = "", nil
	case err != nil: // it may show either state, and stays stale
		t.Digest, changes = "", 0
	}
	return errors.Join(err, b.painted(id, t, changes))
}

// changed returns a request with a count of its changes, of which it holds all.
func (b *Bot) changed(id work.RequestID) (*work.Request, int, error) {
	changes, err := b.db.BoardChanges(id)
	if err != nil {
		return nil, 0, err
	}
	r, err := b.db.Request(id)
	return r, changes, err
}

func (b *Bot) painted(id work.RequestID, t storage.Thread, changes int) error {
	t.Touched = b.now()
	return b.db.Write(func(tx *storage.Tx) error { return tx.Painted(id, t, changes) })
}

// withoutBoard leaves it to the courier to give an open request a board. One that
// is over needs none.
func (b *Bot) withoutBoard(id work.RequestID, t storage.Thread) error {
	r, changes, err := b.changed(id)
	switch {
	case err != nil:
		return err
	case t.TS != "" && r.Open(): // changes were asked of a scheduled run
		return b.lose(t)
	case t.TS == "" && (t.ID != 0 || r.Open()):
		b.couriers.wake(id)
		return nil
	}
	return b.painted(id, t, changes)
}

// lose gives a thread up. If its request has more to say, it gets another.
func (b *Bot) lose(t storage.Thread) error {
	defer b.painters.wake(t.Request)
	defer b.couriers.wake(t.Request)
	return b.db.Write(func(tx *storage.Tx) error { return tx.LoseThread(t) })
}

// deleted hears that a message is gone, which matters if it began a request's thread.
func (b *Bot) deleted(channel, ts string) {
	b.spawn(func(ctx context.Context) {
		b.persist(ctx, "deleted message", ts, func() error {
			t, err := b.db.ThreadAt(channel, ts)
			if err != nil || t.TS == "" || t.Lost {
				return err
			}
			return b.lose(t)
		})
	})
}
