package storage

import (
	"time"

	"deskforce/office/work"
)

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
