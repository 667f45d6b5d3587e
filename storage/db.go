// Package storage keeps the office in SQLite. All SQL lives here.
//
// One goroutine owns the only writing connection. [DB.Write] hands it a transaction,
// which is atomic, and on disk when Write returns. Those that arrive together
// share one commit, so durability costs one fsync however busy the office is.
// After each commit, watchers are told what changed; nothing polls.
//
// Reads are methods of [Queries]. Through a [DB] they see the last commit and
// never wait for the writer; through a [Tx] they see its changes so far.
package storage

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"

	"deskforce/office/work"
)

// FileName is the name of the database in the data directory.
const FileName = "office.db"

//go:embed migrations/*.sql
var migrations embed.FS

// ErrNotFound says that there is no such record.
var ErrNotFound = errors.New("not found")

// A DB is an open database, with the lock on its data directory.
type DB struct {
	Queries
	lock             *flock.Flock
	readers, writers *sql.DB
	writer           *sql.Conn

	changingCompany sync.RWMutex
	company         *work.Company

	queue   chan *write
	urgent  chan *write
	closing chan struct{}
	closed  chan struct{}

	mu       sync.Mutex
	watchers []*func(Changes)
}

// Open opens or creates the database in a data directory, which it makes
// private. It refuses a directory that another process holds, and leaves
// untouched a database that a newer version wrote.
func Open(dir string) (_ *DB, err error) {
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.Chmod(dir, 0o700)); err != nil {
		return nil, fmt.Errorf("data directory: %w; set DESKFORCE_DATA to a folder of your own", err)
	}
	db := &DB{
		lock:  flock.New(filepath.Join(dir, "office.lock")),
		queue: make(chan *write), urgent: make(chan *write), closing: make(chan struct{}), closed: make(chan struct{}),
	}
	if locked, err := db.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	} else if !locked {
		return nil, fmt.Errorf("another deskforce is already running on %s; stop it, or set DESKFORCE_DATA to another folder", dir)
	}
	path := filepath.Join(dir, FileName)
	if err := db.connect(path); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.disconnect())
	}
	go db.serve()
	return db, nil
}

func open(path, options string) (*sql.DB, error) {
	return sql.Open("sqlite3", "file:"+(&url.URL{Path: path}).EscapedPath()+"?_busy_timeout=10000&_stmt_cache_size=128&"+options)
}

func (db *DB) connect(path string) (err error) {
	file, err := os.OpenFile(path, os.O_CREATE, 0o600) // SQLite gives its other files this one's mode
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	if db.writers, err = open(path, "_journal_mode=WAL&_synchronous=FULL&_foreign_keys=on&_txlock=immediate"); err != nil {
		return err
	}
	if err := migrate(path, db.writers); err != nil {
		return err
	}
	if db.writer, err = db.writers.Conn(context.Background()); err != nil {
		return err
	}
	if _, err := db.writer.ExecContext(context.Background(), "PRAGMA temp_store = MEMORY"); err != nil {
		return err
	}
	if db.readers, err = open(path, "_query_only=on"); err != nil {
		return err
	}
	db.readers.SetMaxOpenConns(4)
	db.readers.SetMaxIdleConns(4)
	db.Queries = Queries{db.readers, newDecodedPages()}
	company, err := document[work.Company](db.Queries, "SELECT doc FROM company")
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	db.company = company
	return err
}

func migrate(path string, writers *sql.DB) error {
	found, err := formatOf(path)
	if err != nil {
		return err
	}
	if behind, err := checkFormat(found); !behind {
		return err
	}
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, writers, files)
	if err != nil {
		return err
	}
	_, err = provider.Up(context.Background())
	return err
}

// checkFormat refuses a format that a newer version wrote, and reports whether
// any other has migrations to come.
func checkFormat(found int64) (behind bool, err error) {
	files, err := migrations.ReadDir("migrations")
	if err != nil {
		return false, err
	}
	known, err := goose.NumericComponent(files[len(files)-1].Name())
	if err == nil && found > known {
		err = fmt.Errorf("written by a newer version of Deskforce (format %d; this one reads up to %d); upgrade Deskforce", found, known)
	}
	return found < known, err
}

// formatOf returns a database's format version, or 0 if it is empty. Its
// connection is read-only, so that not even a checkpoint is written.
func formatOf(path string) (version int64, err error) {
	db, err := open(path, "mode=ro")
	if err != nil {
		return 0, err
	}
	defer db.Close()
	q := Queries{conn: db}
	if tables, err := value[int](q, "SELECT count(*) FROM sqlite_schema WHERE name = 'goose_db_version'"); err != nil || tables == 0 {
		return 0, err
	}
	return value[int64](q, "SELECT coalesce(max(version_id), 0) FROM goose_db_version")
}

// Close finishes the transactions under way and releases the data directory.
func (db *DB) Close() error {
	close(db.closing)
	<-db.closed
	return db.disconnect()
}

func (db *DB) disconnect() error {
	var errs []error
	if db.writer != nil {
		errs = append(errs, db.writer.Close())
	}
	for _, pool := range []*sql.DB{db.readers, db.writers} {
		if pool != nil {
			errs = append(errs, pool.Close())
		}
	}
	return errors.Join(append(errs, db.lock.Unlock())...)
}
