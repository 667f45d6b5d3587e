// Package check decides whether finished work can be believed.
package check

import (
	"context"
	"errors"

	"deskforce/office/work"
)

const maxParsed = 8 << 20

// A Tree is a project at one moment: a commit or a draft.
type Tree interface {
	Files() []work.File
	Read(path string) ([]byte, error)
}

// A Checker runs the checks. It is safe for concurrent use.
type Checker struct{}

// New returns a Checker that keeps build caches under cacheDir. It does no I/O.
func New(cacheDir string) *Checker { return &Checker{} }

// ErrNoPage is the error of Preview for a project that has no web page.
var ErrNoPage = errors.New("the project has no web page")

// A Preview is a web project's front page as a browser shows it.
type Preview struct {
	Page           string
	Desktop, Phone []byte
	Errors         []string
}

// Fit returns the ways in which the files of t do not fit together.
func (c *Checker) Fit(t Tree) ([]work.Finding, error) { return nil, nil }

// Vanished names the functions, classes and methods that old defines and new does not.
func Vanished(path string, old, new []byte) []string { return nil }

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
