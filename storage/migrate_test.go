package storage

import (
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/pressly/goose/v3"

	"deskforce/office/work"
)

// openFromFirstRelease opens a database in the first release's format, to which
// the statements have been applied.
func openFromFirstRelease(t *testing.T, statements ...string) *DB {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	old, err := open(filepath.Join(dir, FileName), "")
	must(err)
	files, err := fs.Sub(migrations, "migrations")
	must(err)
	provider, err := goose.NewProvider(goose.DialectSQLite3, old, files)
	must(err)
	_, err = provider.UpTo(t.Context(), 3)
	must(err)
	for _, statement := range statements {
		_, err := old.Exec(statement)
		must(err)
	}
	must(old.Close())
	db := mustOpen(t, dir)
	t.Cleanup(func() { must(db.Close()) })
	return db
}

func oldRequest(doc string) string {
	return "INSERT INTO requests VALUES (1, 'U1', 'C1', 0, 'shop', 0, 'working', 1, 0, 0, 0, 0, 0, CAST('" + doc + "' AS BLOB))"
}

func TestAnOldRequestKeepsItsPlaceInItsProject(t *testing.T) {
	for flags, want := range map[string]work.Place{
		``:                               work.Outside,
		`"queued":true,`:                 work.InQueue,
		`"holding":true,`:                work.Holding,
		`"holding":true,"mounted":true,`: work.Mounted,
	} {
		r, err := openFromFirstRelease(t, oldRequest(`{`+flags+`"text":"Café <b>"}`)).Request(1)
		if err != nil {
			t.Fatal(err)
		}
		if r.Place != want || r.Text != "Café <b>" {
			t.Errorf("with %s it is %q and asks %q, want %q", flags, r.Place, r.Text, want)
		}
	}
}
