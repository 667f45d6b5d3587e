package storage

import (
	"time"

	"deskforce/office/work"
)

// requests returns the requests that the rest of a query selects.
func (q Queries) requests(where string, args ...any) ([]*work.Request, error) {
	type row struct {
		r      *work.Request
		hashes string
	}
	rows, err := list(q, func(row *row) []any {
		row.r = &work.Request{}
		return []any{&row.r.ID, doc{row.r}, &row.hashes}
	}, "SELECT id, doc, "+pageHashes+" FROM requests "+where, args...)
	if err != nil {
		return nil, err
	}
	var all []*work.Request
	for _, row := range rows {
		r, err := q.withAllPages(row.r, row.hashes)
		if err != nil {
			return nil, err
		}
		all = append(all, r)
	}
	return all, nil
}

// Request returns a request, or [ErrNotFound].
func (q Queries) Request(id work.RequestID) (*work.Request, error) {
	return first(q.requests("WHERE id = ?", id))
}

// AddRequest gives a new request its id. [Tx.SaveRequest] must follow in the same transaction.
func (tx *Tx) AddRequest(r *work.Request) error {
	id, err := tx.insert(`INSERT INTO requests VALUES (NULL, ?, '', 0, '', ?, '', 0, 0, 0, 0, ?, 0, x'')`,
		r.Client, r.Template, r.Created.UnixMilli())
	r.ID = work.RequestID(id)
	return err
}

// SaveRequest stores a request with the notices that it has queued, and marks
// its board stale. The caller must not change r afterwards.
func (tx *Tx) SaveRequest(r *work.Request, now time.Time) error {
	for _, n := range r.TakeNotices() {
		if err := tx.Notify(n); err != nil {
			return err
		}
	}
	tx.changes.Requests = append(tx.changes.Requests, r)
	if r.Talk == nil {
		if err := tx.markStale(r.ID); err != nil {
			return err
		}
	}
	return tx.SaveProgress(r, now)
}

// SaveProgress is [Tx.SaveRequest] for a change to a round's own bookkeeping,
// of which nobody needs to be told.
func (tx *Tx) SaveProgress(r *work.Request, now time.Time) error {
	if err := tx.savePages(r); err != nil {
		return err
	}
	if err := tx.exec("UPDATE requests SET updated = ?, doc = ? WHERE id = ?", now.UnixMilli(), doc{withFirstPage(*r)}, r.ID); err != nil {
		return err
	}
	// SQLite rewrites the indexes of each column that is set, even to the value that it has.
	const copies, values = "(client, room, private, project, stage, active, busy, waiting, stalled)", "(?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)"
	return tx.exec("UPDATE requests SET "+copies+" = "+values+" WHERE id = ?1 AND "+copies+" != "+values, r.ID,
		r.Client, r.Room.ID, r.Room.Private, r.Project, r.Stage, r.Active() && r.Talk == nil, r.Busy(), len(r.Waits()) > 0, r.Stalled())
}

// BusyRequests returns the requests that have a running round.
func (q Queries) BusyRequests() ([]*work.Request, error) { return q.requests("WHERE busy") }

// ActiveWith returns the ids of the requests that are not over, and have a task
// of any of these employees that is not yet vacant.
func (q Queries) ActiveWith(employees []work.EmployeeID) ([]work.RequestID, error) {
	return values[work.RequestID](q, pagesOf("active")+`SELECT DISTINCT pages.id FROM pages, json_each(page, '$.tasks') AS task
		WHERE task.value ->> 'vacant' IS NULL AND task.value ->> 'employee' IN (SELECT value FROM json_each(CAST(? AS TEXT)))`, doc{employees})
}

// StalledRequests returns the ids of those that wait for the cap or for the office to resume.
func (q Queries) StalledRequests() ([]work.RequestID, error) {
	return values[work.RequestID](q, "SELECT id FROM requests WHERE stalled")
}

// EarlierInProject returns the newest requests of r's project that are over,
// with how many there are in all.
func (q Queries) EarlierInProject(r *work.Request, limit int) (earlier []*work.Request, all int, err error) {
	const where = "WHERE project = ? AND project != '' AND id != ? AND NOT active"
	earlier, err = q.requests(where+" ORDER BY id DESC LIMIT ?", r.Project, r.ID, limit)
	if err != nil || len(earlier) < limit {
		return earlier, len(earlier), err
	}
	all, err = value[int](q, "SELECT count(*) FROM requests "+where, r.Project, r.ID)
	return earlier, all, err
}

// EarlierWork returns the tasks of the project's other requests that r must not
// repeat. Runs of r's own template do not count, nor does work that r may not know of.
func (q Queries) EarlierWork(r *work.Request) ([]work.Wording, error) {
	if r.Project == "" {
		return nil, nil
	}
	earlier, err := q.requests("WHERE project = ? AND project != '' AND id != ? AND NOT active AND (template = 0 OR template != ?)",
		r.Project, r.ID, r.Template)
	var wordings []work.Wording
	for _, e := range earlier {
		if e.Room.UsableIn(r.Audience()) {
			wordings = append(wordings, e.Wordings()...)
		}
	}
	return wordings, err
}

// LastRun returns the newest reported run of r's template in r's room before r, or nil.
func (q Queries) LastRun(r *work.Request) (*work.Request, error) {
	return optional(first(q.requests("WHERE template = ? AND template != 0 AND id < ? AND room = ? AND stage = ? ORDER BY id DESC LIMIT 1",
		r.Template, r.ID, r.Room.ID, work.Reported)))
}

// RequestsSince counts the requests that a client has made since a time.
func (q Queries) RequestsSince(client string, since time.Time) (int, error) {
	return value[int](q, "SELECT count(*) FROM requests WHERE client = ? AND created >= ?", client, since.UnixMilli())
}
