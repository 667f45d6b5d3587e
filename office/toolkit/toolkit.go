// Package toolkit installs the programs that employees compute and write documents with, as one
// conda-forge environment.
//
// A toolkit's folder holds the environment, a lock, and a receipt that is written last. Without the receipt
// there is no toolkit, so an install that is cut short is never used, and the next one starts again.
package toolkit

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Contents says what the toolkit holds, to people and to models.
const Contents = "Python with pandas, DuckDB, matplotlib, openpyxl, formulas, python-docx, python-pptx and pytest; pandoc, typst and poppler"

//go:embed packages.txt
var packages string

// proof fails unless all of the toolkit works.
const proof = `import pandas, duckdb, matplotlib, openpyxl, formulas, docx, pptx, pytest, os, subprocess, sys
for program, flag in ("pandoc", "--version"), ("typst", "--version"), ("pdftotext", "-v"):
    subprocess.run([os.path.join(os.path.dirname(sys.executable), program), flag], check=True, capture_output=True)`

const lockName = "toolkit.lock"

func environment(dir string) string { return filepath.Join(dir, "env") }
func receipt(dir string) string     { return filepath.Join(dir, "installed.txt") }

// Prefix returns the environment of the toolkit in dir, or "" if none is wholly installed there. One that
// was moved does not count, since its programs hold the path that they were installed at.
func Prefix(dir string) string {
	if dir == "" {
		return ""
	}
	prefix, _ := readReceipt(dir)
	if prefix != environment(dir) {
		return ""
	}
	if _, err := os.Stat(filepath.Join(prefix, "bin", "python3")); err != nil {
		return ""
	}
	return prefix
}

func readReceipt(dir string) (prefix, list string) {
	text, _ := os.ReadFile(receipt(dir)) // with none, nothing is installed
	prefix, list, _ = strings.Cut(string(text), "\n")
	return prefix, list
}

// Installer returns the machine's micromamba, mamba or conda.
func Installer(getenv func(string) string) (string, error) {
	var candidates []string
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		for _, dir := range filepath.SplitList(getenv("PATH")) {
			candidates = append(candidates, filepath.Join(dir, name))
		}
	}
	// Their shell set-up makes each a function, and keeps the program's path in a variable.
	for _, candidate := range append(candidates, getenv("MAMBA_EXE"), getenv("CONDA_EXE")) {
		program, err := exec.LookPath(candidate)
		if err == nil && filepath.IsAbs(program) {
			return program, nil
		}
	}
	return "", errors.New("the toolkit is installed with micromamba, mamba or conda, and none is on PATH: " +
		"get micromamba from https://mamba.readthedocs.io, and run deskforce toolkit")
}

// Install puts the toolkit in dir, and writes its progress to out. It leaves a sound toolkit as it is, adds
// what an older one lacks, and replaces one that is broken.
func Install(ctx context.Context, dir string, getenv func(string) string, out io.Writer) error {
	lock, err := claim(ctx, dir, out)
	if err != nil {
		return err
	}
	defer lock.Close()
	_, list := readReceipt(dir)
	sound := Prefix(dir) != "" && prove(ctx, dir) == nil
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case sound && list == packages:
		fmt.Fprintf(out, "The toolkit is already installed in %s, and works.\n", dir)
		return nil
	}
	installer, err := Installer(getenv)
	if err != nil {
		return err
	}
	verb := "install"
	if !sound {
		verb = "create"
		if err := errors.Join(os.RemoveAll(receipt(dir)), os.RemoveAll(environment(dir))); err != nil {
			return err
		}
	}
	fmt.Fprintf(out, "Installing %s.\n%s downloads about 200 MB from conda-forge, which takes 1 GB in %s.\n\n", Contents, filepath.Base(installer), dir)
	args := []string{verb, "--yes", "--prefix", environment(dir), "--override-channels", "--channel", "conda-forge"}
	cmd := exec.CommandContext(ctx, installer, append(args, strings.Fields(packages)...)...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = out, out, time.Second
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s did not install the toolkit (%w): mend what it says above, and run deskforce toolkit again", filepath.Base(installer), err)
	}
	fmt.Fprintln(out, "\nTrying each program…")
	if err := prove(ctx, dir); err != nil {
		return fmt.Errorf("the toolkit was downloaded but does not work: %w", err)
	}
	if err := os.WriteFile(receipt(dir), []byte(environment(dir)+"\n"+packages), 0o644); err != nil {
		return err
	}
	fmt.Fprintln(out, "The toolkit is ready. An office that is running uses it from its next command.")
	return nil
}

// claim makes the folder and locks it. It refuses one that holds something else, as an install deletes.
func claim(ctx context.Context, dir string, out io.Writer) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("%w: set DESKFORCE_TOOLKIT to a folder of your own", err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, lockName))
	if _, err := os.Stat(lock.Path()); err != nil && len(entries) > 0 {
		return nil, fmt.Errorf("%s holds other files: set DESKFORCE_TOOLKIT to a new or empty folder", dir)
	}
	locked, err := lock.TryLock()
	if err == nil && !locked {
		fmt.Fprintln(out, "Waiting for another install of the toolkit to end…")
		_, err = lock.TryLockContext(ctx, 200*time.Millisecond)
	}
	return lock, err
}

func prove(ctx context.Context, dir string) error {
	output, err := exec.CommandContext(ctx, filepath.Join(environment(dir), "bin", "python3"), "-I", "-c", proof).CombinedOutput()
	if err != nil {
		lines := strings.Split(strings.TrimSpace(string(output)), "\n")
		return fmt.Errorf("%s (%w)", lines[len(lines)-1], err)
	}
	return nil
}
