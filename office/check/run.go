package check

import (
	"context"
	"hash/maphash"
	"sync"
	"time"

	"deskforce/office/check/suite"
	"deskforce/office/packages"
	"deskforce/office/shell"
	"deskforce/office/work"
)

// testTime is how long one suite may run.
const testTime = 5 * time.Minute

// A Subject is a request's work on a project.
type Subject struct {
	Project       string // whose packages and builds are used
	Files, Before shell.Tree
	ClientsOwn    func(path string) bool // a file that the client added, and nobody has changed
}

// A tallyKey identifies one suite on one set of files, whose project may have been named since.
type tallyKey struct {
	suite, toolkit string
	files          uint64
}

// Run checks the syntax of the files that were written, then runs the tests that it finds by convention. It
// returns one result for each check that applies. One that fails is also tried on the project as it was
// before. Tests are not run again on the same files, and those that ctx cuts short are not run.
func (c *Checker) Run(ctx context.Context, s Subject) (results []work.CheckResult) {
	touched := s.touched()
	now, err := c.version(ctx, s, s.Files, touched)
	if err != nil {
		return []work.CheckResult{{Name: "Syntax and tests", Verdict: work.NotRun, Reason: err.Error()}}
	}
	defer now.close()
	var before *version
	for _, check := range now.checks {
		var earlier suite.Tally
		tally := now.tally(ctx, check.Name)
		if tally.Broken() && before == nil {
			if before, err = c.version(ctx, s, s.Before, touched); err != nil {
				return append(results, work.CheckResult{Name: check.Name, Verdict: work.NotRun, Reason: work.WithoutPaths(err.Error())})
			}
			defer before.close()
		}
		if tally.Broken() {
			earlier = before.tally(ctx, check.Name)
		}
		results = append(results, suite.Judge(check.Name, tally, earlier))
	}
	return results
}

// Suites names the test suites that [Checker.Run] would run on a tree. It runs nothing.
func (c *Checker) Suites(tree shell.Tree) (names []string, err error) {
	index, err := c.index(tree, tree.Files())
	if err != nil {
		return nil, err
	}
	run := &suite.Run{Sandbox: c.box, Tree: tree, Index: index, Touched: func(string) bool { return false }}
	for _, check := range run.Checks() {
		if check.Tests {
			names = append(names, check.Name)
		}
	}
	return names, nil
}

// touched returns the paths that the request has written.
func (s Subject) touched() map[string]bool {
	was, touched := map[string]string{}, map[string]bool{}
	for _, f := range s.Before.Files() {
		was[f.Path] = f.Hash
	}
	for _, f := range s.Files.Files() {
		if was[f.Path] != f.Hash && !s.ClientsOwn(f.Path) {
			touched[f.Path] = true
		}
	}
	return touched
}

// A version is the checks of a project at one moment.
type version struct {
	*Checker
	key    tallyKey
	folder *shell.Folder
	checks []suite.Check
}

func (c *Checker) version(ctx context.Context, s Subject, tree shell.Tree, touched map[string]bool) (*version, error) {
	index, err := c.index(tree, tree.Files())
	if err != nil {
		return nil, err
	}
	v := &version{Checker: c, key: tallyKey{toolkit: c.box.Toolkit()}, folder: c.Shell.Folder(s.Project)}
	for _, f := range tree.Tracked() {
		v.key.files += maphash.Comparable(c.seed, f)
	}
	run := &suite.Run{
		Sandbox: c.box, Folder: v.folder, Time: c.testTime, Tree: tree, Index: index,
		Install: sync.OnceValues(func() (packages.Outcome, error) { return c.Packages.Update(ctx, s.Project, tree) }),
		Touched: func(path string) bool { return touched[path] },
		Original: func(path string) []byte {
			content, _ := s.Before.Read(path) // a new file has none
			return content
		},
	}
	v.checks = run.Checks()
	return v, nil
}

func (v *version) close() { _ = v.folder.Close() } // the next start sweeps what is left

// tally runs the check of a name, if the version has one.
func (v *version) tally(ctx context.Context, name string) (tally suite.Tally) {
	key := v.key
	key.suite = name
	if known, ok := v.tallies.Get(key); ok {
		return known
	}
	for _, check := range v.checks {
		if check.Name != name {
			continue
		}
		tally = check.Run(ctx)
		if check.Tests && tally.Lasting && ctx.Err() == nil {
			v.tallies.Put(key, tally)
		}
	}
	return tally
}
