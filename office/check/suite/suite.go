// Package suite checks a project's syntax and runs its tests, which it finds by convention.
//
// A [Check] gives a [Tally] of what it saw, and [Judge] makes that a verdict. Only a failure that is new is
// worth a round of fixing. So a missing library or program, a time-out and a failure that was there before
// are never called one, and a run in which nothing was tested is never called a pass.
package suite

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"deskforce/office/check/fit"
	"deskforce/office/packages"
	"deskforce/office/sandbox"
	"deskforce/office/shell"
	"deskforce/office/work"
)

const maxSuites = 8 // for each language

// A Run is one checking of one version of a project.
type Run struct {
	Sandbox *sandbox.Sandbox
	Folder  *shell.Folder
	Time    time.Duration // for each suite
	// Install fetches the project's packages. It is called before each suite.
	Install func() (packages.Outcome, error)

	Tree  shell.Tree
	Index *fit.Project
	// Touched reports whether the request wrote a file. The syntax of the others is not its business.
	Touched func(path string) bool
	// Original returns a file as it was before the request, or nil.
	Original func(path string) []byte
}

// A Check is one syntax check or test suite.
type Check struct {
	Name  string
	Tests bool // its outcome follows from the project's files, whichever of them were touched
	Run   func(context.Context) Tally
}

// Checks returns those that apply: syntax first, then tests.
func (r *Run) Checks() []Check {
	return slices.Concat(r.syntax(), r.pythonSyntax(), r.pythonTests(), r.nodeTests(), r.goTests())
}

// paths returns the project's own files that pass a test.
func (r *Run) paths(match func(file string) bool) (paths []string) {
	for _, f := range r.Tree.Files() {
		if match(f.Path) && !fit.Foreign(f.Path) && !isSample(f.Path) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// touched returns the files that the request wrote and that have one of the extensions.
func (r *Run) touched(extensions ...string) []string {
	return r.paths(func(file string) bool {
		return slices.Contains(extensions, strings.ToLower(path.Ext(file))) && r.Touched(file)
	})
}

// isSample reports whether a file is input for tests, and so may be broken on purpose.
func isSample(file string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(dir string) bool {
		return dir == "testdata" || dir == "fixtures" || dir == "__fixtures__"
	})
}

// A job is a command that checks something, with the way to read what it prints.
type job struct {
	needs   func() (sandbox.Tool, error)
	command shell.Command
	read    func(*Tally, shell.Result)
}

func (r *Run) available(j job) error {
	if err := r.Sandbox.Check(); err != nil {
		return err
	}
	_, err := j.needs()
	return err
}

// execute runs a job on a copy of the project.
func (r *Run) execute(ctx context.Context, j job) (t Tally) {
	if err := r.available(j); err != nil {
		return Tally{obstacle: work.WithoutPaths(err.Error())}
	}
	j.command.Time, j.command.WholeOutput = r.Time, true
	ended, err := r.Folder.Run(ctx, r.Tree, j.command)
	if err != nil {
		return Tally{obstacle: work.WithoutPaths(err.Error())}
	}
	ended.Output = strings.ReplaceAll(ended.Output, sandbox.ProjectDir+"/", "")
	t.Lasting = true
	j.read(&t, ended)
	if ended.Stopped != "" {
		t.obstacle = "stopped because " + ended.Stopped
		if t.running != "" {
			t.obstacle += ", in " + t.running
		}
	}
	return t
}

// test is execute for a suite, whose packages it installs first.
func (r *Run) test(ctx context.Context, language string, j job) Tally {
	if err := r.available(j); err != nil {
		return Tally{obstacle: work.WithoutPaths(err.Error())}
	}
	installed, err := r.Install()
	var notes []string
	if language == packages.Go {
		notes = withGoLocks(&j.command, installed.Changes)
	}
	t := r.execute(ctx, j)
	t.notes = append(t.notes, notes...)
	if len(t.missing) > 0 && t.passed+len(t.failures) == 0 {
		t.Lasting = false // so that installing it is enough
	}
	if failure := failureIn(err, language); failure != nil && (len(t.missing) > 0 || t.Broken()) {
		t.Lasting, t.notes = false, append(t.notes, brief(failure.Error()))
	}
	return t
}

// failureIn returns the part of an install's error that concerns a language.
func failureIn(err error, language string) error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all []error
		for _, part := range joined.Unwrap() {
			all = append(all, failureIn(part, language))
		}
		return errors.Join(all...)
	}
	if failure, ok := errors.AsType[*packages.Failure](err); ok && failure.Language() != language {
		return nil
	}
	return err
}

// each returns a suite for each of the folders, as far as there is time for.
func each(name string, dirs []string, run func(ctx context.Context, dir string) Tally) (checks []Check) {
	for i, dir := range dirs {
		check := Check{Name: name + " in " + dir, Tests: true, Run: func(ctx context.Context) Tally { return run(ctx, dir) }}
		if i == maxSuites {
			return append(checks, impossible(name+" in other folders", fmt.Sprintf("only the first %d of %d suites are run", maxSuites, len(dirs))))
		}
		if dir == "." {
			check.Name = name
		}
		checks = append(checks, check)
	}
	return checks
}

func impossible(name, why string) Check {
	return Check{Name: name, Run: func(context.Context) Tally { return Tally{obstacle: why} }}
}
