package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"deskforce/office"
	"deskforce/office/officefile"
	"deskforce/storage"
)

// export writes the office's file to a new file, or with "" to the output.
func (p program) export(getenv func(string) string, path string) error {
	c, err := readConfig(getenv)
	if err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(c.data, storage.FileName)); err != nil {
		return fmt.Errorf("there is no office to export: %w; set DESKFORCE_DATA as it is where the office runs", err)
	}
	setup, err := storage.ReadSetup(c.data)
	if err != nil {
		return err
	}
	f, leftOut := office.Export(setup, time.Now())
	var plain, blotted bytes.Buffer
	if err := officefile.Write(&plain, f); err != nil {
		return err
	}
	_, _ = c.blotter(&blotted).Write(plain.Bytes()) // to memory
	if path == "" {
		_, err = p.out.Write(blotted.Bytes())
	} else {
		err = writeNew(path, blotted.Bytes())
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(p.logs, "Exported the handbook and: roles %d, staff %d, prices %d, templates %d.\n", len(f.Roles), len(f.Staff), len(f.Prices), len(f.Templates))
	if leftOut > 0 {
		fmt.Fprintf(p.logs, "Left out private templates, reminders and digests: %d.\n", leftOut)
	}
	if !bytes.Equal(plain.Bytes(), blotted.Bytes()) {
		fmt.Fprintln(p.logs, "One of the office's keys or tokens was in a text, and is written [secret]. Take it out of the office too.")
	}
	return nil
}

func writeNew(path string, content []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and an export never overwrites: name a new file, or leave the name out to print it", path)
	} else if err != nil {
		return err
	}
	_, err = f.Write(content)
	if err := errors.Join(err, f.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
