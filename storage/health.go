package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"deskforce/office/work"
)

// Probe commits a write that changes nothing, and so fails when a transaction would.
func (db *DB) Probe() error {
	// SQLite skips an UPDATE that leaves a row as it was, but never this.
	return db.Write(func(tx *Tx) error { return tx.exec("PRAGMA user_version = 0") })
}

// Vitals are the office's counts at one moment.
type Vitals struct {
	Requests, Calls        int // ever made
	Active, Busy, Waiting  int // requests: not over; with a round running; waiting on a person
	OpenCalls              int
	Inbox, Outbox          int
	MonthTokens            int
	MonthSpent, MonthlyCap work.Money
}

// Vitals counts what is under way. It reads nothing that grows with the office's history.
func (db *DB) Vitals(month string) (Vitals, error) {
	v, err := first(list(db.Queries, func(v *Vitals) []any {
		return []any{&v.Requests, &v.Calls, &v.Active, &v.Busy, &v.Waiting, &v.OpenCalls, &v.Inbox, &v.Outbox, &v.MonthTokens, &v.MonthSpent}
	}, `SELECT (SELECT coalesce(max(id), 0) FROM requests), (SELECT coalesce(max(id), 0) FROM calls),
		(SELECT count(*) FROM requests `+active+`TRUE), (SELECT count(*) FROM requests WHERE busy), (SELECT count(*) FROM requests `+active+`waiting),
		(SELECT count(*) FROM calls WHERE outcome = 'open'),
		(SELECT count(*) FROM inbox WHERE body IS NOT NULL), (SELECT count(*) FROM outbox),
		coalesce(sum(tokens), 0), coalesce(sum(cost), 0) FROM totals WHERE month = ? AND dimension = ?`, month, work.ByOffice))
	if c := db.Company(); c != nil {
		v.MonthlyCap = c.Settings.MonthlyCap
	}
	return v, err
}

// Inspect returns the company in a data directory, or nil if there is none yet,
// having checked that this version can open its database. It takes no lock and
// creates no file, so an office may be running there.
func Inspect(dir string) (*work.Company, error) {
	path, options := filepath.Join(dir, FileName), "mode=ro"
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if _, err := os.Stat(path + "-wal"); errors.Is(err, fs.ErrNotExist) {
		options += "&immutable=1" // nobody has it open, and even a reader would create the log
	}
	return peek(path, options, func(q Queries) (*work.Company, error) {
		found, err := value[int64](q, "SELECT max(version_id) FROM goose_db_version")
		if err != nil {
			return nil, fmt.Errorf("%w; check that it is yours to read, or restore a backup", err)
		}
		if _, err := checkFormat(found); err != nil {
			return nil, err
		}
		return optional(document[work.Company](q, "SELECT doc FROM company"))
	})
}
