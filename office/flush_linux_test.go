package office_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
	"deskforce/storage"
)

// unflushed asks the kernel whether any of a file is only in memory, where a power cut would lose it.
func unflushed(path string) (bool, error) {
	f, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer f.Close()
	var pages unix.Cachestat_t
	err = unix.Cachestat(uint(f.Fd()), &unix.CachestatRange{}, &pages, 0)
	return pages.Dirty+pages.Writeback > 0, err
}

func TestACommitIsOnDiskBeforeTheDatabaseSaysSo(t *testing.T) {
	t.Parallel()
	g := newRig(t, turns{"Cora": {finishing(naming("poem"), mt.Write("verses/one.md", "Bread\n"))}}.script)
	control := filepath.Join(g.dir, "control")
	g.ok(os.WriteFile(control, []byte("never flushed"), 0o600))
	if seen, err := unflushed(control); !seen {
		t.Skipf("this kernel or file system does not show unflushed pages (%v)", err)
	}

	var looked []string
	look := func(path string, entry fs.DirEntry, err error) error {
		// A torn index is rebuilt, and a move whose journal was not cleared is safe to make again.
		if err != nil || entry.IsDir() || entry.Name() == "index" || entry.Name() == "deskforce-journal" {
			return err
		}
		looked = append(looked, entry.Name())
		dirty, err := unflushed(path)
		if dirty {
			t.Errorf("%s is not on disk", path)
		}
		return err
	}
	var once sync.Once
	// A watcher runs just after a transaction, and before the next can begin.
	defer g.db.Watch(func(changes storage.Changes) {
		for _, r := range changes.Requests {
			if !slices.ContainsFunc(r.Rounds, func(round *work.Round) bool { return round.Commit != "" }) {
				continue
			}
			once.Do(func() {
				for _, top := range []string{g.path("poem"), filepath.Join(g.dir, storage.FileName+"-wal")} {
					if err := filepath.WalkDir(top, look); err != nil {
						t.Error(err)
					}
				}
			})
		}
	})()
	g.report(g.direct("Cora", "Write a poem"))
	for _, name := range []string{"one.md", "main", storage.FileName + "-wal"} {
		if !slices.Contains(looked, name) {
			t.Errorf("%s was not among the files that were looked at: %v", name, looked)
		}
	}
}
