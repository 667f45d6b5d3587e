package storage

import (
	"time"

	"deskforce/office/work"
)

// A Thread is where a request is talked about.
type Thread struct {
	ID      int64
	Request work.RequestID
	Channel string
	TS      string // of its first message; empty while that is in doubt
	Board   bool   // that message is a board, not a scheduled run's content
	Lost    bool   // nothing more is posted in it
	Digest  string // of the board as Slack has it, if that is known
	Touched time.Time
}

func (q Queries) threads(where string, args ...any) ([]Thread, error) {
	return list(q, func(t *Thread) []any {
		return []any{&t.ID, &t.Request, &t.Channel, &t.TS, &t.Board, &t.Lost, &t.Digest, millis{&t.Touched}}
	}, "SELECT id, request, channel, ts, board, lost, digest, touched FROM threads "+where, args...)
}

// Thread returns a request's present thread, or the zero Thread.
func (q Queries) Thread(id work.RequestID) (Thread, error) {
	return optional(first(q.threads("WHERE request = ? AND NOT lost", id)))
}

// ThreadAt returns the thread that starts with a message. Failing that, it
// returns one of that channel whose first message is in doubt, or the zero Thread.
func (q Queries) ThreadAt(channel, ts string) (Thread, error) {
	return optional(first(q.threads("WHERE channel = ? AND ts IN (?, '') AND (ts != '' OR NOT lost) ORDER BY ts DESC, touched LIMIT 1", channel, ts)))
}

// LiveThreads returns the threads in which a reply is likely: those of requests
// that wait on a person, then of other active ones, then those touched since a time.
func (q Queries) LiveThreads(since time.Time) ([]Thread, error) {
	return q.threads(`WHERE ts != '' AND id IN (
			SELECT id FROM threads WHERE touched >= ? UNION
			SELECT id FROM threads WHERE request IN (SELECT id FROM requests WHERE active))
		ORDER BY (SELECT active + waiting FROM requests WHERE id = request) DESC, touched DESC`, since.UnixMilli())
}

// AddThread stores a thread whose first message is about to be posted.
func (tx *Tx) AddThread(t *Thread) (err error) {
	t.ID, err = tx.insert("INSERT INTO threads (request, channel, board, touched) VALUES (?, ?, ?, ?)", t.Request, t.Channel, t.Board, t.Touched.UnixMilli())
	return err
}

// AdoptThread has replies under a message count for a request, unless they
// already do for another. Nothing is posted there.
func (tx *Tx) AdoptThread(id work.RequestID, channel, ts string, now time.Time) error {
	return tx.exec(`INSERT INTO threads (request, channel, ts, board, lost, touched) SELECT ?1, ?2, ?3, 0, 1, ?4
		WHERE NOT EXISTS (SELECT 1 FROM threads WHERE channel = ?2 AND ts = ?3)`, id, channel, ts, now.UnixMilli())
}

// RootThread records a thread's first message. The request may have changed
// since that was drawn, so its board is stale.
func (tx *Tx) RootThread(t Thread) error {
	if err := tx.exec("UPDATE threads SET ts = ? WHERE id = ?", t.TS, t.ID); err != nil {
		return err
	}
	return tx.markStale(t.Request)
}

// LoseThread says that nothing more can be posted in a thread.
func (tx *Tx) LoseThread(t Thread) error {
	if lost, err := tx.affects("UPDATE threads SET lost = 1 WHERE id = ?", t.ID); err != nil || !lost {
		return err
	}
	return tx.markStale(t.Request)
}

func (tx *Tx) markStale(id work.RequestID) error {
	return tx.exec("INSERT INTO stale_boards VALUES (?, 1) ON CONFLICT DO UPDATE SET changes = changes + 1", id)
}

// StaleBoards returns the requests that have changed since their board was sent.
func (q Queries) StaleBoards() ([]work.RequestID, error) {
	return values[work.RequestID](q, "SELECT request FROM stale_boards")
}

// BoardChanges counts a request's changes since its board was last true.
func (q Queries) BoardChanges(id work.RequestID) (int, error) {
	return optional(value[int](q, "SELECT changes FROM stale_boards WHERE request = ?", id))
}

// Painted records a thread's digest and time. The request's board is then true,
// unless it has had more changes than were counted before it was drawn.
func (tx *Tx) Painted(id work.RequestID, t Thread, changes int) error {
	if err := tx.exec("UPDATE threads SET digest = ?, touched = ? WHERE id = ?", t.Digest, t.Touched.UnixMilli(), t.ID); err != nil {
		return err
	}
	return tx.exec("DELETE FROM stale_boards WHERE request = ? AND changes = ?", id, changes)
}

// DoubtBoards forgets what the stale boards show, since an edit of any of them
// may have been under way when the office stopped.
func (tx *Tx) DoubtBoards() error {
	return tx.exec("UPDATE threads SET digest = '' WHERE request IN (SELECT request FROM stale_boards) AND digest != ''")
}
