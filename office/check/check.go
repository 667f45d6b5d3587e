// Package check decides whether finished work can be believed, without asking a model.
//
// [Checker.Fit], [Vanished] and [Checker.Verify] only read files, and always run. [Checker.Run] and
// [Checker.Preview] run the project's code, which happens in a sandbox or not at all.
//
// This package holds the caches and joins the parts: source reads one file, fit compares files with each
// other, suite checks syntax and runs tests, and browser drives Chromium.
package check

import (
	"hash/maphash"
	"os"
	"path/filepath"
	"time"

	"deskforce/office/check/source"
	"deskforce/office/check/suite"
	"deskforce/office/document"
	"deskforce/office/memo"
	"deskforce/office/packages"
	"deskforce/office/sandbox"
	"deskforce/office/shell"
	"deskforce/office/toolkit"
	"deskforce/office/work"
)

// A Tree is a project at one moment: a commit or a draft. No check reads it from two goroutines at once.
type Tree interface {
	Files() []work.File
	Read(path string) ([]byte, error)
}

// A Checker runs the checks. It is safe for concurrent use.
type Checker struct {
	Shell     *shell.Runner
	Packages  *packages.Installer
	Documents *document.Reader

	seed     maphash.Seed
	facts    memo.Cache[factsKey, *source.Facts]
	findings memo.Cache[uint64, []work.Finding] // by a hash of the whole tree
	tallies  memo.Cache[tallyKey, suite.Tally]

	box      *sandbox.Sandbox
	testTime time.Duration
}

// Config says where a Checker keeps and finds things.
type Config struct {
	// Cache holds packages, builds and the folders of commands. Project code never sees it or the folder
	// above it, even where they lie among the system's files.
	Cache   string
	Private []string            // other paths that it must never see
	Toolkit string              // the toolkit's folder, whether or not it is installed; "" for none
	Getenv  func(string) string // for the settings of registries; nil for the process's own
}

// New returns a Checker. It does no I/O.
func New(config Config) *Checker {
	if config.Getenv == nil {
		config.Getenv = os.Getenv
	}
	box := sandbox.New(sandbox.Config{
		Private: append([]string{config.Cache, filepath.Dir(config.Cache)}, config.Private...),
		Toolkit: func() string { return toolkit.Prefix(config.Toolkit) },
	})
	runner, installer := shell.New(config.Cache, box), packages.New(box, filepath.Join(config.Cache, "packages"), config.Getenv)
	runner.Packages = installer
	return &Checker{
		Shell:     runner,
		Packages:  installer,
		Documents: document.NewReader(filepath.Join(config.Cache, "pdfium")),
		seed:      maphash.MakeSeed(),
		facts:     memo.Cache[factsKey, *source.Facts]{Limit: 8 << 20, Size: (*source.Facts).Size},
		findings:  memo.Cache[uint64, []work.Finding]{Limit: 256 << 10, Size: func(f []work.Finding) int { return 64 + 200*len(f) }},
		box:       box,
		tallies:   memo.Cache[tallyKey, suite.Tally]{Limit: 2 << 20, Size: suite.Tally.Size},
		testTime:  testTime,
	}
}

// Sandbox returns nil if project code can be run, and otherwise says why not and how to get a sandbox.
func (c *Checker) Sandbox() error { return c.box.Check() }

// Browser returns nil if previews can be made, and otherwise says what is missing.
func (c *Checker) Browser() error {
	if err := c.box.Check(); err != nil {
		return err
	}
	_, err := c.box.Chromium()
	return err
}
