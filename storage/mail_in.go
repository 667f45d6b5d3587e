package storage

import "time"

// horizonMargin keeps keys a little past the horizon, since a message's time is
// by Slack's clock and its receipt by ours.
const horizonMargin = time.Hour

// An Arrival is an input from Slack on its way into the inbox.
type Arrival struct {
	Key  string
	Body []byte
	// These are set for a message.
	Thread  string
	Wording string // a digest of its text
	Edited  string // the timestamp of its last edit, if it has had one
}

// Receive stores an input until [Tx.Claim] says that it has acted, and reports
// whether it is new.
func (tx *Tx) Receive(a Arrival, now time.Time) (bool, error) {
	return tx.affects("INSERT OR IGNORE INTO inbox (key, body, received, thread, wording, edited) VALUES (?, ?, ?, ?, ?, ?)",
		a.Key, a.Body, now.UnixMilli(), a.Thread, a.Wording, a.Edited)
}

// Reword notes a later wording of a message that was received, and reports
// whether it is both later and different.
func (tx *Tx) Reword(a Arrival) (bool, error) {
	return tx.affects("UPDATE inbox SET wording = ?1, edited = ?2 WHERE key = ?3 AND wording != ?1 AND edited < ?2", a.Wording, a.Edited, a.Key)
}

// Awaits reports whether an input is stored and has yet to act.
func (q Queries) Awaits(key string) (bool, error) {
	return optional(value[bool](q, "SELECT body IS NOT NULL FROM inbox WHERE key = ?", key))
}

// WaitingThreads returns the threads with messages that have yet to act.
func (q Queries) WaitingThreads() ([]string, error) {
	return values[string](q, "SELECT DISTINCT thread FROM inbox INDEXED BY inbox_pending WHERE body IS NOT NULL AND thread != ''")
}

// Waiting returns the inputs that have yet to act: a thread's messages in the
// order of their keys, or for "" all other inputs in the order in which they came.
func (q Queries) Waiting(thread string) ([][]byte, error) {
	return values[[]byte](q, `SELECT body FROM inbox INDEXED BY inbox_pending WHERE body IS NOT NULL AND thread = ?
		ORDER BY iif(thread = '', '', key), rowid`, thread)
}

// Horizon returns the time since which the inbox knows every message that has
// acted, or [ErrNotFound] before the first [Tx.MoveHorizon].
func (q Queries) Horizon() (time.Time, error) {
	return first(list(q, func(t *time.Time) []any { return []any{millis{t}} }, "SELECT at FROM horizon"))
}

// MoveHorizon forgets the inputs that acted before a time.
func (tx *Tx) MoveHorizon(to time.Time) error {
	if err := tx.exec("INSERT OR REPLACE INTO horizon (rowid, at) VALUES (1, ?)", to.UnixMilli()); err != nil {
		return err
	}
	return tx.exec("DELETE FROM inbox WHERE body IS NULL AND received < ?", to.Add(-horizonMargin).UnixMilli())
}

// Claim marks an input as having acted, and reports whether this is the first
// time. Called in the step that acts, it makes each input act once.
func (tx *Tx) Claim(key string, now time.Time) (bool, error) {
	return tx.affects(`INSERT INTO inbox (key, received) VALUES (?, ?)
		ON CONFLICT (key) DO UPDATE SET body = NULL WHERE body IS NOT NULL`, key, now.UnixMilli())
}
