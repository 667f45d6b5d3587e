package storage

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"deskforce/office/work"
)

func TestProbeReallyWrites(t *testing.T) {
	dir := t.TempDir()
	db := mustOpen(t, dir)
	defer db.Close()
	var last int64
	for range 3 {
		err := db.Probe()
		log, _ := os.Stat(filepath.Join(dir, FileName+"-wal"))
		if err != nil || log.Size() <= last {
			t.Fatalf("the log went from %d to %d bytes: %v", last, log.Size(), err)
		}
		last = log.Size()
	}
	mustWrite(t, db, func(tx *Tx) error { return tx.exec("PRAGMA query_only = on") })
	if err := db.Probe(); !Unwritable(err) {
		t.Errorf("probing a read-only database: %v", err)
	}
}

func TestInspectReadsAnOpenOrClosedDatabaseAndCreatesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd ?#% name")
	inspect := func(want, wantErr string) {
		t.Helper()
		before, _ := os.ReadDir(dir)
		c, err := Inspect(dir)
		after, _ := os.ReadDir(dir)
		if (c == nil) != (want == "") || c != nil && c.ID != want || len(after) != len(before) ||
			(err == nil) != (wantErr == "") || err != nil && !strings.Contains(err.Error(), wantErr) {
			t.Errorf("got %+v and %v; the files went from %v to %v", c, err, before, after)
		}
	}
	inspect("", "")
	db := mustOpen(t, dir)
	mustWrite(t, db, func(tx *Tx) error { return tx.SaveCompany(&work.Company{ID: "acme"}) })
	inspect("acme", "")
	db.Close()
	inspect("acme", "")

	db = mustOpen(t, dir)
	mustWrite(t, db, func(tx *Tx) error {
		return tx.exec("INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)")
	})
	db.Close()
	inspect("", "newer version")
}
