// Package check decides whether finished work can be believed.
package check

import (
	"context"
	"errors"
	"hash/maphash"

	"deskforce/office/check/source"
	"deskforce/office/work"
)

// A Tree is a project at one moment: a commit or a draft.
type Tree interface {
	Files() []work.File
	Read(path string) ([]byte, error)
}

// A Checker runs the checks. It is safe for concurrent use.
type Checker struct {
	seed     maphash.Seed
	facts    cache[factsKey, *source.Facts]
	findings cache[uint64, []work.Finding]
}

// New returns a Checker that keeps build caches under cacheDir. It does no I/O.
func New(cacheDir string) *Checker {
	return &Checker{seed: maphash.MakeSeed(),
		facts:    cache[factsKey, *source.Facts]{limit: 8 << 20, size: (*source.Facts).Size},
		findings: cache[uint64, []work.Finding]{limit: 256 << 10, size: func(f []work.Finding) int { return 64 + 200*len(f) }},
	}
}

// ErrNoPage is the error of Preview for a project that has no web page.
var ErrNoPage = errors.New("the project has no web page")

// A Preview is a web project's front page as a browser shows it.
type Preview struct {
	Page           string
	Desktop, Phone []byte
	Errors         []string
}

// Sandbox returns nil if project code can be run.
func (c *Checker) Sandbox() error { return errors.ErrUnsupported }

// Browser returns nil if previews can be made.
func (c *Checker) Browser() error { return errors.ErrUnsupported }

// Run checks syntax and runs the project's tests.
func (c *Checker) Run(ctx context.Context, t Tree) []work.CheckResult { return nil }

// Preview photographs the project's front page.
func (c *Checker) Preview(ctx context.Context, t Tree) (Preview, error) {
	return Preview{}, errors.ErrUnsupported
}
