package main

import (
	"context"
	"errors"
	"fmt"
	"os"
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
func (p program) importFile(ctx context.Context, getenv func(string) string, args []string) (err error) {
	path := args[slices.IndexFunc(args, func(arg string) bool { return arg != "--yes" })]
	f, err := readOfficeFile(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	c, err := readConfig(getenv)
	if err != nil {
		return err
	}
	db, err := storage.Open(c.data)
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
	shown, err := o.Import(f, false)
	if err != nil {
		return fmt.Errorf("%s: %s. Nothing was changed", path, strings.TrimSuffix(visible(err.Error()), "."))
	}
	if len(shown.Changes) == 0 {
		fmt.Fprintf(p.out, "The office in %s already has all that is in %s.\n", c.data, path)
		return nil
	}
	fmt.Fprintf(p.out, "In the office in %s, this will:\n\n  %s\n\n", c.data, visible(strings.Join(shown.Changes, "\n  ")))
	for _, warning := range shown.Warnings {
		fmt.Fprintf(p.out, "Note: %s.\n", strings.TrimSuffix(visible(warning), "."))
	}
	if !slices.Contains(args, "--yes") && !p.confirms(ctx, "Make these changes? [y/N] ") {
		return errors.New("nothing was changed; answer y, or add --yes, to make these changes")
	}
	if _, err := o.Import(f, true); err != nil {
		return err
	}
	fmt.Fprintln(p.out, "Imported.")
	return nil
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
