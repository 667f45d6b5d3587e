package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"deskforce/office/project"
	"deskforce/storage"
)

// backup copies the office to dest, a new folder, which appears whole or not at all.
func backup(ctx context.Context, getenv func(string) string, dest string, out io.Writer) (err error) {
	data, err := dataDirectory(getenv)
	if err != nil {
		return err
	}
	if dest, err = filepath.Abs(dest); err != nil {
		return err
	}
	if err := checkBackup(data, dest); err != nil {
		return err
	}
	parent := filepath.Dir(dest)
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return err
	}
	partial, err := os.MkdirTemp(parent, "."+filepath.Base(dest)+".partial-")
	if err != nil {
		return err
	}
	err = copyOffice(ctx, getenv, data, partial, out)
	if err == nil {
		err = os.Rename(partial, dest) // which refuses a folder that has appeared meanwhile
	}
	if err != nil {
		return errors.Join(fmt.Errorf("no backup was made in %s: %w", parent, err), os.RemoveAll(partial))
	}
	if err := errors.Join(flush(dest), flush(parent)); err != nil {
		return err
	}
	fmt.Fprintf(out, "Backed up %s to %s.\nTo restore it, stop the office and set DESKFORCE_DATA to that folder, or to a copy of it.\n", data, dest)
	return nil
}

func checkBackup(data, dest string) error {
	if _, err := os.Stat(filepath.Join(data, storage.FileName)); err != nil {
		return fmt.Errorf("there is no office to back up: %w; set DESKFORCE_DATA as it is where the office runs", err)
	}
	if strings.HasPrefix(dest, data+string(filepath.Separator)) {
		return fmt.Errorf("%s is inside the data directory: name a new folder elsewhere", dest)
	}
	if _, err := os.Lstat(dest); err == nil {
		return fmt.Errorf("%s exists, and a backup never overwrites: name a new folder", dest)
	}
	return nil
}

// copyOffice copies the database first, so that every commit that it names is
// in the projects that follow. Those may hold later commits too, as after a crash.
func copyOffice(ctx context.Context, getenv func(string) string, data, dest string, out io.Writer) error {
	projects, err := storage.Backup(ctx, data, dest)
	if err != nil {
		return err
	}
	store := project.NewStore(projectsDir(data), getenv)
	for _, p := range projects {
		if _, err := os.Stat(store.Dir(p.Name)); errors.Is(err, fs.ErrNotExist) {
			if p.Made {
				fmt.Fprintf(out, "Left out project %s, whose folder is gone.\n", p.Name)
			}
			continue
		}
		if err := errors.Join(store.Backup(p.Name, filepath.Join(projectsDir(dest), p.Name)), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// flush puts a file, or a folder's list of files, on disk.
func flush(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
