package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"deskforce/office"
	"deskforce/office/connect"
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
	hub := connect.New(c.connections)
	defer hub.Close()
	blotConnections, err := hub.Blotter()
	if err != nil {
		fmt.Fprintf(p.logs, "Note: %v, so its secrets were not looked for.\n", err)
	}
	var file bytes.Buffer
	configured, blotted := c.secrets(), false
	err = officefile.Write(&file, f, func(text string) string {
		clean := blotKeys(blotConnections(configured.Replace(text)))
		blotted = blotted || clean != text
		return clean
	})
	if err == nil && path == "" {
		_, err = p.out.Write(file.Bytes())
	} else if err == nil {
		err = writeNew(path, file.Bytes())
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(p.logs, "Exported the handbook and: roles %d, staff %d, prices %d, templates %d.\n", len(f.Roles), len(f.Staff), len(f.Prices), len(f.Templates))
	if leftOut > 0 {
		fmt.Fprintf(p.logs, "Left out private templates, reminders and digests: %d.\n", leftOut)
	}
	if blotted {
		fmt.Fprintln(p.logs, "A key, token or password was in a text, and is written [secret]. Take it out of the office too.")
	}
	return nil
}

// The forms in which secrets are known without being configured, as the office's own are not in a
// shell that lacks the service's environment.
var (
	issuedKey  = regexp.MustCompile(`\b(?:xox[a-z]-|xapp-|sk-|sk_live_|xai-|gh[pousr]_|github_pat_|glpat-|AIza|AKIA)[\w-]{16,}`)
	privateKey = regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?-----END [A-Z ]*PRIVATE KEY-----`)
	password   = regexp.MustCompile(`(://[^\s/:@]*:)[^\s/@]+@`)
)

func blotKeys(text string) string {
	text = issuedKey.ReplaceAllStringFunc(text, func(key string) string {
		if !strings.ContainsAny(key, "0123456789") { // words with hyphens
			return key
		}
		return "[secret]"
	})
	return password.ReplaceAllString(privateKey.ReplaceAllLiteralString(text, "[secret]"), "$1[secret]@")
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
