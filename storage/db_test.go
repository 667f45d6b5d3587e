package storage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"deskforce/office/work"
)

func mustOpen(t *testing.T, dir string) *DB {
	t.Helper()
	db, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return db
}

func mustWrite(t *testing.T, db *DB, fn func(*Tx) error) {
	t.Helper()
	if err := db.Write(fn); err != nil {
		t.Fatal(err)
	}
}

func TestAFailedStepUndoesOnlyItself(t *testing.T) {
	db := mustOpen(t, filepath.Join(t.TempDir(), "odd ?#% name"))
	defer db.Close()
	mustWrite(t, db, func(tx *Tx) error { return tx.SaveCompany(&work.Company{}) })
	told := 0
	db.Watch(func(c Changes) { told += len(c.Mail) })
	var steps sync.WaitGroup
	for i := range 90 {
		steps.Go(func() {
			err := db.Write(func(tx *Tx) error {
				c := tx.Company().Clone()
				c.Handbook += "x"
				err := errors.Join(tx.SaveCompany(c), tx.Notify(work.Notice{}))
				switch i % 3 {
				case 1:
					panic("oops")
				case 2:
					return errors.New("no")
				}
				return err
			})
			if (err == nil) != (i%3 == 0) {
				t.Errorf("step %d: %v", i, err)
			}
		})
	}
	steps.Wait()
	if rows, err := value[int](db.Queries, "SELECT count(*) FROM outbox"); err != nil || rows != 30 || told != 30 || len(db.Company().Handbook) != 30 {
		t.Errorf("%d rows, %d told, handbook %q, %v", rows, told, db.Company().Handbook, err)
	}
}

func TestAnInputIsClaimedOnce(t *testing.T) {
	db := mustOpen(t, t.TempDir())
	defer db.Close()
	for _, want := range []bool{true, false} {
		mustWrite(t, db, func(tx *Tx) error {
			first, err := tx.Claim("key", time.Now())
			if first != want {
				t.Errorf("first = %t", first)
			}
			return err
		})
	}
}

func TestPartsLastAsLongAsTheirDraftHasTheFile(t *testing.T) {
	db := mustOpen(t, t.TempDir())
	defer db.Close()
	r := &work.Request{}
	r.Start(1, time.Now())
	readable := func() (texts string) {
		for _, hash := range []string{"kept", "replaced"} {
			content, _ := db.StoredFile(r.ID, 1, hash, 3).Read() // one that is gone has none
			texts += string(content)
		}
		return texts
	}
	for _, step := range []struct {
		write func(*Tx) error
		want  string
	}{
		{func(tx *Tx) error {
			return errors.Join(tx.AddRequest(r), tx.AddParts(r.ID, 1, Part{"kept", 2, []byte("e")}, Part{"kept", 0, []byte("ry")}, Part{"replaced", 0, []byte("oat")}),
				tx.AddToDraft(r.ID, 1, work.Change{Path: "a", Stored: &work.StoredFile{Hash: "kept", Size: 3}}), tx.DropUnusedParts(r.ID, 2))
		}, "ryeoat"},
		{func(tx *Tx) error { return tx.DropUnusedParts(r.ID, 1) }, "rye"},
		{func(tx *Tx) error { return tx.DropRounds(r) }, ""},
	} {
		if mustWrite(t, db, step.write); readable() != step.want {
			t.Errorf("got %q, want %q", readable(), step.want)
		}
	}
}

func TestAnUnfinishedTaskKeepsOnlyThePartsOfItsDraft(t *testing.T) {
	db := mustOpen(t, t.TempDir())
	defer db.Close()
	r := &work.Request{
		Tasks:  []*work.Task{{ID: 1, Kind: work.WorkRound, State: work.Stopped}},
		Rounds: []*work.Round{{ID: 1, Kind: work.ReportRound, State: work.Finished}},
	}
	mustWrite(t, db, func(tx *Tx) error {
		return errors.Join(tx.AddRequest(r), tx.AddParts(r.ID, 1, Part{"kept", 0, []byte("rye")}, Part{"deleted", 0, []byte("oat")}),
			tx.AddToDraft(r.ID, 1, work.Change{Path: "a", Stored: &work.StoredFile{Hash: "kept", Size: 3}}), tx.DropRounds(r))
	})
	if left, err := value[string](db.Queries, "SELECT group_concat(hash) FROM draft_parts"); err != nil || left != "kept" {
		t.Errorf("the parts left are of %q: %v", left, err)
	}
}

func TestAChatsLargeFileIsReadOnlyWhenItIsNeeded(t *testing.T) {
	db := mustOpen(t, t.TempDir())
	defer db.Close()
	large := make([]byte, largeScratch+1)
	mustWrite(t, db, func(tx *Tx) error {
		return tx.SaveScratch(1, time.Now(), work.Change{Path: "large", Content: large}, work.Change{Path: "small", Content: []byte("rye")})
	})
	files, err := db.ScratchDraft(1)
	if err != nil || len(files) != 2 || string(files[0].Content) != "rye" || files[1].Content != nil || files[1].Size() != len(large) {
		t.Fatalf("%d files, %v", len(files), err)
	}
	if content, err := files[1].Read(); err != nil || work.HashOf(content) != files[1].Stored.Hash {
		t.Errorf("read %d bytes, %v", len(content), err)
	}
}

func TestADraftTellsEmptyFromDeleted(t *testing.T) {
	db := mustOpen(t, t.TempDir())
	defer db.Close()
	r := &work.Request{}
	r.Start(1, time.Now())
	mustWrite(t, db, func(tx *Tx) error {
		return errors.Join(tx.AddRequest(r), tx.AddToDraft(r.ID, 1, work.Change{Path: "empty"}, work.Change{Path: "gone", Deleted: true}))
	})
	if draft, err := db.DraftChanges(r.ID, 1); err != nil || len(draft) != 2 || draft[0].Deleted || !draft[1].Deleted {
		t.Errorf("%+v, %v", draft, err)
	}
}

func TestAFullDiskIsUnwritableUntilThereIsRoom(t *testing.T) {
	db := mustOpen(t, t.TempDir())
	defer db.Close()
	large := func(tx *Tx) error { return tx.SaveCompany(&work.Company{Handbook: strings.Repeat("x", 1<<20)}) }
	mustWrite(t, db, func(tx *Tx) error { return tx.exec("PRAGMA max_page_count = 1") })
	if err := db.Write(large); !Unwritable(err) || db.Company() != nil {
		t.Fatalf("on a full disk: %v", err)
	}
	mustWrite(t, db, func(tx *Tx) error { return tx.exec("PRAGMA max_page_count = 100000") })
	mustWrite(t, db, large)
}

func TestTheDataDirectoryIsPrivateAndHasOneUser(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	db := mustOpen(t, dir)
	defer db.Close()
	if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "already running") {
		t.Errorf("a second Open: %v", err)
	}
	for _, name := range []string{"", FileName, FileName + "-wal"} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%q: %v, %v", name, info, err)
		}
	}
}

func TestANewerDatabaseIsRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	db := mustOpen(t, dir)
	mustWrite(t, db, func(tx *Tx) error {
		return tx.exec("INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)")
	})
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	before, _ := os.ReadFile(filepath.Join(dir, FileName))
	_, err := Open(dir)
	after, _ := os.ReadFile(filepath.Join(dir, FileName))
	if err == nil || !strings.Contains(err.Error(), "newer version") || !bytes.Equal(before, after) || len(before) == 0 {
		t.Errorf("Open: %v; unchanged: %t", err, bytes.Equal(before, after))
	}
}

func TestTheCompanyIsNeverOlderThanWhatWasReadBeforeIt(t *testing.T) {
	db := mustOpen(t, t.TempDir())
	defer db.Close()
	mustWrite(t, db, func(tx *Tx) error { return tx.SaveCompany(&work.Company{}) })
	var reader sync.WaitGroup
	defer reader.Wait()
	done, finish := context.WithCancel(t.Context())
	defer finish()
	reader.Go(func() {
		for done.Err() == nil {
			stored, err := document[work.Company](db.Queries, "SELECT doc FROM company")
			if known := db.Company(); err != nil || known.Handbook < stored.Handbook {
				t.Errorf("after reading %+v (%v), the handbook is %q", stored, err, known.Handbook)
				return
			}
		}
	})
	for n := range 300 {
		mustWrite(t, db, func(tx *Tx) error { return tx.SaveCompany(&work.Company{Handbook: fmt.Sprintf("%03d", n)}) })
	}
}
