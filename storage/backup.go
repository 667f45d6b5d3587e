package storage

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"deskforce/office/work"
)

// Backup copies the database of a data directory, as it is at one moment, into
// the folder dest, and returns the projects that the copy names. It takes no
// lock, so an office may be running there.
func Backup(ctx context.Context, dir, dest string) ([]*work.Project, error) {
	from, to := filepath.Join(dir, FileName), filepath.Join(dest, FileName)
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	_, err = peek(from, "mode=ro", func(q Queries) (any, error) { return q.conn.ExecContext(ctx, "VACUUM INTO ?", to) })
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return nil, err
	}
	return peek(to, "mode=ro", func(q Queries) ([]*work.Project, error) { return q.projects("ORDER BY id") })
}

// peek reads a database through a connection of its own.
func peek[T any](path, options string, read func(Queries) (T, error)) (found T, err error) {
	db, err := open(path, options)
	if err == nil {
		found, err = read(Queries{db, newDecodedPages()})
		err = errors.Join(err, db.Close())
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return found, err
}
