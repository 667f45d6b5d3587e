package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"deskforce/office"
	"deskforce/office/agent"
	"deskforce/office/model"
	"deskforce/office/officefile"
	"deskforce/storage"
)

// importFile shows what an office's file would change, and makes those changes once it is told to.
func (p program) importFile(ctx context.Context, getenv func(string) string, args []string) error {
	path := args[slices.IndexFunc(args, func(arg string) bool { return arg != "--yes" })]
	f, err := readOfficeFile(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	c, err := readConfig(getenv)
	if err != nil {
		return err
	}
	apply := func(o *office.Office) error {
		_, err := o.Import(f, true)
		if err == nil {
			fmt.Fprintln(p.out, "Imported.")
		}
		return err
	}
	agreed := false
	offer := func(o *office.Office, which string) error {
		shown, err := o.Import(f, false)
		if err != nil {
			return fmt.Errorf("%s: %s. Nothing was changed", path, strings.TrimSuffix(visible(err.Error()), "."))
		}
		if len(shown.Changes) == 0 {
			fmt.Fprintf(p.out, "There is nothing to change: %s already has all that is in %s.\n", which, path)
			return nil
		}
		p.showImport(which, shown)
		if agreed = slices.Contains(args, "--yes") || p.confirms(ctx, "Make these changes? [y/N] "); !agreed {
			return errors.New("nothing was changed; answer y, or add --yes, to make these changes")
		}
		return nil
	}
	if _, err := os.Stat(filepath.Join(c.data, storage.FileName)); !errors.Is(err, fs.ErrNotExist) {
		return c.inOffice(c.data, func(o *office.Office) error {
			if err := offer(o, "the office in "+c.data); err != nil || !agreed {
				return err
			}
			return apply(o)
		})
	}
	// No office is founded until the answer is yes.
	trial, err := os.MkdirTemp("", "deskforce-import-")
	if err != nil {
		return err
	}
	err = c.inOffice(trial, func(o *office.Office) error { return offer(o, "a new office in "+c.data) })
	if err := errors.Join(err, os.RemoveAll(trial)); err != nil || !agreed {
		return err
	}
	return c.inOffice(c.data, apply)
}

func (p program) showImport(which string, shown office.Import) {
	fmt.Fprintf(p.out, "In %s, this will:\n\n  %s\n\n", which, visible(strings.Join(shown.Changes, "\n  ")))
	for _, warning := range shown.Warnings {
		fmt.Fprintf(p.out, "Note: %s.\n", strings.TrimSuffix(visible(warning), "."))
	}
}

// inOffice opens the office in a directory, without running it.
func (c config) inOffice(dir string, use func(*office.Office) error) (err error) {
	db, err := storage.Open(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	models := model.New(c.models)
	defer models.Close()
	o, err := office.Open(office.Config{Config: agent.Config{DB: db, Models: models}})
	if err != nil {
		return err
	}
	return use(o)
}

func readOfficeFile(path string) (*officefile.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	return officefile.Read(file)
}

// visible keeps a file's text from moving the cursor, and so from hiding a change.
func visible(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
