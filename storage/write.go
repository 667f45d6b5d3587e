package storage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/mattn/go-sqlite3"

	"deskforce/office/work"
)

// maxBatch bounds how many goroutines one commit sets running. More would share
// each flush more widely, but keep a click's ack waiting longer for a processor.
const maxBatch = 16

// ErrClosed says that the database has been closed.
var ErrClosed = errors.New("the database is closed")

// A Tx is one transaction: all of its writes are kept, or none.
type Tx struct {
	Queries
	company *work.Company
	changes Changes
	after   []func()
}

// Changes says what a committed transaction changed. Its records are shared, and must
// not be modified.
type Changes struct {
	Requests []*work.Request  // as they now stand
	Mail     []work.RequestID // threads with new notices; 0 for those outside any
	Office   bool             // the company, or a template
	Approved bool             // a tool call that no round waits for
}

// A write is a transaction that waits for the writer, or for its commit.
type write struct {
	run  func(*Tx) error
	tx   Tx
	err  error
	done chan struct{}
}

// Write runs fn as one transaction, and returns once that is on disk. If fn returns an
// error or panics, the transaction is undone. Transactions run one at a time, so fn must not
// wait for anything, least of all for a model, git, Slack or another Write.
func (db *DB) Write(fn func(*Tx) error) error { return db.submit(db.queue, fn) }

// WriteFirst is [DB.Write] for a transaction that a person is waiting for. It goes
// ahead of the queue.
func (db *DB) WriteFirst(fn func(*Tx) error) error { return db.submit(db.urgent, fn) }

func (db *DB) submit(queue chan<- *write, fn func(*Tx) error) error {
	w := &write{run: fn, done: make(chan struct{})}
	select {
	case queue <- w:
		<-w.done
		return w.err
	case <-db.closing:
		return ErrClosed
	}
}

// After has fn called once the transaction is committed. Like a watcher, it must not wait.
func (tx *Tx) After(fn func()) { tx.after = append(tx.after, fn) }

// Watch has fn called after each committed transaction, in order, until stop is called.
// It runs on the writing goroutine, so it must not wait.
func (db *DB) Watch(fn func(Changes)) (stop func()) {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.watchers = append(db.watchers, &fn)
	return func() {
		db.mu.Lock()
		defer db.mu.Unlock()
		db.watchers = slices.DeleteFunc(db.watchers, func(other *func(Changes)) bool { return other == &fn })
	}
}

// Signal is [DB.Watch] as a channel. That holds one value if any transaction that matters
// has been committed since it was last read. With a nil matters, every transaction does.
func (db *DB) Signal(matters func(Changes) bool) (committed <-chan struct{}, stop func()) {
	signal := make(chan struct{}, 1)
	return signal, db.Watch(func(changes Changes) {
		if matters == nil || matters(changes) {
			select {
			case signal <- struct{}{}:
			default:
			}
		}
	})
}

func (db *DB) serve() {
	defer close(db.closed)
	for {
		select {
		case first := <-db.urgent:
			db.commit(first, true)
		case first := <-db.queue:
			db.commit(first, false)
		case <-db.closing:
			return
		}
	}
}

// next returns a transaction that is waiting, an urgent one if there is one, or nil.
func (db *DB) next() (w *write, urgent bool) {
	select {
	case w = <-db.urgent:
		return w, true
	default:
	}
	select {
	case w = <-db.queue:
	default:
	}
	return w, false
}

// commit runs a transaction and those that wait behind it in one commit, and then
// lets them all return.
func (db *DB) commit(first *write, urgent bool) {
	batch, err := db.transact(first, urgent)
	if err != nil {
		_ = db.exec("ROLLBACK") // after some errors, SQLite has already rolled back
	}
	for _, w := range batch {
		if err != nil {
			w.err = fmt.Errorf("write the database: %w", err)
		}
		if w.err == nil {
			db.announce(&w.tx)
		}
		close(w.done)
	}
}

func (db *DB) announce(tx *Tx) {
	for _, fn := range tx.after {
		fn()
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	for _, watch := range db.watchers {
		(*watch)(tx.changes)
	}
}

// Unwritable reports whether an error is the database's own and may pass, as a
// full disk does, so that the same transaction is worth trying again later.
func Unwritable(err error) bool {
	var e sqlite3.Error
	return errors.As(err, &e) && slices.Contains([]sqlite3.ErrNo{
		sqlite3.ErrFull, sqlite3.ErrIoErr, sqlite3.ErrBusy, sqlite3.ErrReadonly, sqlite3.ErrCantOpen, sqlite3.ErrNomem,
	}, e.Code)
}

// transact runs each transaction within a savepoint, until none waits, the batch is
// full or an urgent one has run.
func (db *DB) transact(w *write, urgent bool) ([]*write, error) {
	batch, company := []*write{w}, db.Company()
	if err := db.exec("BEGIN IMMEDIATE"); err != nil {
		return batch, err
	}
	for {
		if err := db.exec("SAVEPOINT write"); err != nil {
			return batch, err
		}
		w.tx = Tx{Queries: Queries{db.writer, db.pages}, company: company}
		w.err = w.try()
		if w.err == nil {
			company = w.tx.company
		} else if err := db.exec("ROLLBACK TO write"); err != nil {
			return batch, w.err // it took the whole batch with it
		}
		if err := db.exec("RELEASE write"); err != nil {
			return batch, err
		}
		if urgent || len(batch) == maxBatch {
			break
		}
		w, urgent = db.next()
		if w == nil {
			break
		}
		batch = append(batch, w)
	}
	return batch, db.commitWith(company)
}

// commitWith commits. If that changes the company, [DB.Company] waits meanwhile, so that
// nobody reads the commit's rows and then the company from before it.
func (db *DB) commitWith(company *work.Company) error {
	if company == db.Company() {
		return db.exec("COMMIT")
	}
	db.changingCompany.Lock()
	defer db.changingCompany.Unlock()
	err := db.exec("COMMIT")
	if err == nil {
		db.company = company
	}
	return err
}

func (w *write) try() (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	return w.run(&w.tx)
}

func (db *DB) exec(query string) error {
	_, err := db.writer.ExecContext(context.Background(), query)
	return err
}

func (tx *Tx) exec(query string, args ...any) error {
	_, err := tx.result(query, args...)
	return err
}

// insert runs an INSERT and returns the new row's id.
func (tx *Tx) insert(query string, args ...any) (int64, error) {
	result, err := tx.result(query, args...)
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
}

// affects runs a statement and reports whether it changed a row.
func (tx *Tx) affects(query string, args ...any) (bool, error) {
	result, err := tx.result(query, args...)
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}

func (tx *Tx) result(query string, args ...any) (sql.Result, error) {
	return tx.conn.ExecContext(context.Background(), query, args...)
}
