package storage

import (
	"errors"
	"io/fs"
	"testing"

	"deskforce/office/work"
)

func TestBackupCopiesWhatIsCommittedAndWaitsForNoWriter(t *testing.T) {
	dir, dest := t.TempDir(), t.TempDir()
	db := mustOpen(t, dir)
	defer db.Close()
	mustWrite(t, db, func(tx *Tx) error { return tx.SaveProject(&work.Project{Name: "committed"}) })
	var projects []*work.Project
	mustWrite(t, db, func(tx *Tx) (err error) {
		if err = tx.SaveProject(&work.Project{Name: "under way"}); err == nil {
			projects, err = Backup(t.Context(), dir, dest)
		}
		return err
	})
	if len(projects) != 1 || projects[0].Name != "committed" {
		t.Errorf("the copy names %v", projects)
	}
	if _, err := Backup(t.Context(), dir, dest); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a second copy in the same place: %v", err)
	}
	restored := mustOpen(t, dest)
	defer restored.Close()
	if _, err := restored.Project("committed"); err != nil {
		t.Error(err)
	}
}
