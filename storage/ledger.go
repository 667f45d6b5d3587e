package storage

import (
	"strings"
	"time"

	"deskforce/office/work"
)

func (q Queries) calls(where string, args ...any) ([]work.Call, error) {
	return list(q, func(c *work.Call) []any {
		return []any{
			&c.ID, &c.Request, &c.Round, &c.Kind, &c.Employee, &c.Model, millis{&c.Began}, &c.Outcome,
			&c.Reserved, &c.Cost, &c.Usage.Input, &c.Usage.Cached, &c.Usage.CacheWrite, &c.Usage.Output,
		}
	}, "SELECT * FROM calls "+where, args...)
}

// Calls returns the ledger's records after the given id, oldest first.
func (q Queries) Calls(after int64, limit int) ([]work.Call, error) {
	return q.calls("WHERE id > ? ORDER BY id LIMIT ?", after, limit)
}

// OpenCalls returns the calls that were reserved and never settled.
func (q Queries) OpenCalls() ([]work.Call, error) { return q.calls("WHERE outcome = 'open'") }

// SettledCalls returns a request's calls that are no longer open.
func (q Queries) SettledCalls(id work.RequestID) ([]work.Call, error) {
	return q.calls("WHERE request = ? AND outcome != 'open'", id)
}

// OpenCall records a call that is about to be made, and gives it its id.
func (tx *Tx) OpenCall(c *work.Call) (err error) {
	c.ID, err = tx.insert(`INSERT INTO calls (request, round, kind, employee, model, began, outcome, reserved, input)
		VALUES (?, ?, ?, ?, ?, ?, 'open', ?, ?)`, c.Request, c.Round, c.Kind, c.Employee, c.Model, c.Began.UnixMilli(), c.Reserved, c.Usage.Input)
	return err
}

// NoteAlive records that the office is running, and its open calls with it.
func (tx *Tx) NoteAlive(now time.Time) error {
	return tx.exec("UPDATE reserve SET alive = ?", now.UnixMilli())
}

// LastAlive returns the time of the last [Tx.NoteAlive].
func (q Queries) LastAlive() (time.Time, error) {
	return first(list(q, func(t *time.Time) []any { return []any{millis{t}} }, "SELECT alive FROM reserve"))
}

// CloseCall records how a call ended.
func (tx *Tx) CloseCall(c work.Call) error {
	return tx.exec("UPDATE calls SET outcome = ?, cost = ?, input = ?, cached = ?, cache_write = ?, output = ? WHERE id = ?",
		c.Outcome, c.Cost, c.Usage.Input, c.Usage.Cached, c.Usage.CacheWrite, c.Usage.Output, c.ID)
}

// Spending returns what the office has spent in a month, and what calls in
// flight have reserved.
func (q Queries) Spending(month string) (spent, reserved work.Money, err error) {
	sums, err := first(list(q, func(s *[2]work.Money) []any { return []any{&s[0], &s[1]} },
		`SELECT coalesce((SELECT cost FROM totals WHERE month = ? AND dimension = ? AND key = ''), 0), amount FROM reserve`,
		month, work.ByOffice))
	return sums[0], sums[1], err
}

// AddTotals adds to a month's running sums.
func (tx *Tx) AddTotals(month string, totals ...work.Total) error {
	if len(totals) == 0 {
		return nil
	}
	var args []any
	for _, t := range totals {
		args = append(args, month, t.Dimension, t.Key, t.Cost, t.Tokens, t.Tasks, t.Rework)
	}
	rows := strings.Repeat(", (?, ?, ?, ?, ?, ?, ?)", len(totals))[1:]
	return tx.exec("INSERT INTO totals VALUES"+rows+` ON CONFLICT DO UPDATE SET cost = cost + excluded.cost,
		tokens = tokens + excluded.tokens, tasks = tasks + excluded.tasks, rework = rework + excluded.rework`, args...)
}

// Experience returns what work of a class has taken on a model; zero if unknown.
func (q Queries) Experience(model, class string) (work.Experience, error) {
	return optional(first(list(q, func(e *work.Experience) []any { return []any{doc{e}} },
		"SELECT doc FROM experience WHERE model = ? AND class = ?", model, class)))
}

// SaveExperience stores what work of a class has taken on a model.
func (tx *Tx) SaveExperience(model, class string, e work.Experience) error {
	return tx.exec("INSERT OR REPLACE INTO experience VALUES (?, ?, ?)", model, class, doc{e})
}

// Totals returns all of a month's running sums, the dearest first.
func (q Queries) Totals(month string) ([]work.Total, error) {
	return list(q, func(t *work.Total) []any { return []any{&t.Dimension, &t.Key, &t.Cost, &t.Tokens, &t.Tasks, &t.Rework} },
		"SELECT dimension, key, cost, tokens, tasks, rework FROM totals WHERE month = ? ORDER BY cost DESC, key", month)
}

// SpentSince returns the cost of the calls that began at or after a time.
func (q Queries) SpentSince(since time.Time) (work.Money, error) {
	return value[work.Money](q, "SELECT coalesce(sum(cost), 0) FROM calls WHERE began >= ?", since.UnixMilli())
}

// ClientName returns the name that a person had at their newest request, or "".
func (q Queries) ClientName(id string) (string, error) {
	return optional(value[string](q,
		"SELECT coalesce(CAST(doc AS TEXT) ->> 'client_name', '') FROM requests WHERE client = ? ORDER BY created DESC LIMIT 1", id))
}
