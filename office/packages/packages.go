// Package packages gives a project its Go, npm and Python dependencies.
//
// An install is the only job in the sandbox that reaches the network. So none of the project's code is in it:
// the package manager sees copies of the manifests, cut down to what names a dependency, runs no script, and
// can reach only the registries that the machine is set up for. What it fetches is kept for that project
// alone, and later commands get it read-only and offline.
package packages

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"deskforce/office/sandbox"
	"deskforce/office/shell"
	"deskforce/office/work"
)

// The languages whose packages are installed.
const (
	Go     = "Go"
	Npm    = "npm"
	Python = "Python"
)

const (
	maxSets     = 8        // for each language
	maxManifest = 20 << 20 // bytes, which a large lock file stays under
)

// An Installer installs packages, and lends them to commands. It is safe for concurrent use.
type Installer struct {
	box    *sandbox.Sandbox
	getenv func(string) string
	cache  *cache
}

// New returns an installer that keeps what it fetches under dir. It does no I/O.
func New(box *sandbox.Sandbox, dir string, getenv func(string) string) *Installer {
	return &Installer{box: box, getenv: getenv, cache: newCache(dir)}
}

// A set is the packages that one run of a package manager installs.
type set struct {
	language string
	dir      string            // of the project, where the manager runs
	inputs   map[string][]byte // all that the manager sees, by path
	locks    []string          // those of the inputs that it may bring up to date
	left     []string          // what the project asks for and is never installed, each with the reason
	install  func(context.Context, *attempt) error
}

func (s set) title() string {
	if s.dir == "." {
		return s.language + " packages"
	}
	return s.language + " packages in " + s.dir
}

// A Failure says why some of a project's packages are not installed.
type Failure struct {
	language, title string
	cause           error
}

// Language returns [Go], [Npm] or [Python].
func (f *Failure) Language() string { return f.language }
func (f *Failure) Error() string    { return f.title + " could not all be installed: " + f.cause.Error() }
func (f *Failure) Unwrap() error    { return f.cause }

// An Outcome is what an install did.
type Outcome struct {
	Ready   []string      // such as "npm packages in web"
	Changes []work.Change // to go.mod, go.sum and package-lock.json, where they lacked something
}

// Update installs what the project's manifests name, unless that is done. One language's failure does not
// stop another's install: the error joins a [Failure] for each.
func (i *Installer) Update(ctx context.Context, project string, tree shell.Tree) (Outcome, error) {
	sets, err := i.sets(tree, Go, Npm, Python)
	if len(sets) == 0 {
		return Outcome{}, err
	}
	if project == "" {
		return Outcome{}, errors.New("packages are kept for a project, and this one has no name yet")
	}
	store, unlock, lockErr := i.cache.lock(ctx, project)
	if lockErr != nil {
		return Outcome{}, lockErr
	}
	defer unlock()
	var outcome Outcome
	failures := []error{err}
	for _, s := range sets {
		err := i.ensure(ctx, store, s)
		if ctx.Err() != nil {
			return Outcome{}, ctx.Err()
		}
		if len(s.left) > 0 {
			err = errors.Join(err, errors.New("left out "+strings.Join(s.left, "; ")))
		}
		if err != nil {
			failures = append(failures, &Failure{s.language, s.title(), err})
		} else {
			outcome.Ready = append(outcome.Ready, s.title())
		}
		outcome.Changes = append(outcome.Changes, s.changes(store.entry(s))...)
	}
	return outcome, errors.Join(failures...)
}

// sets returns what the project needs in the languages, and a [Failure] for each manifest that cannot be read.
func (i *Installer) sets(tree shell.Tree, languages ...string) (all []set, err error) {
	finders := map[string]func(*source) []set{Go: i.goSets, Npm: i.npmSets, Python: i.pythonSets}
	files := ownFiles(tree)
	var failures []error
	for _, language := range languages {
		src := &source{tree: tree, paths: files}
		found := finders[language](src)
		if len(found) > maxSets {
			src.fail(found[maxSets].dir, fmt.Errorf("only the first %d of %d folders get packages", maxSets, len(found)))
		}
		all = append(all, found[:min(len(found), maxSets)]...)
		if src.err != nil {
			failures = append(failures, &Failure{language, language + " packages", src.err})
		}
	}
	return all, errors.Join(failures...)
}

// changes returns the lock files that the manager changed.
func (s set) changes(entry string) (changes []work.Change) {
	for _, name := range s.locks {
		content, err := os.ReadFile(filepath.Join(entry, filesDir, name))
		if err == nil && !bytes.Equal(content, s.inputs[name]) {
			changes = append(changes, work.Change{Path: name, Content: content})
		}
	}
	return changes
}

// Provide returns what lets a command in folder use the project's packages. If the manifests have changed
// since the last install, it gives what that one fetched.
func (i *Installer) Provide(_ context.Context, project string, tree shell.Tree, folder string) (tool sandbox.Tool, err error) {
	store := i.cache.project(project)
	families := store.families()
	if len(families) == 0 {
		return tool, nil
	}
	i.cache.use(string(store))
	tool = goModules(store)
	for _, entries := range families {
		entry := entries[0]
		language := readReceipt(entry).Language
		if language == Go {
			continue
		}
		if len(entries) > 1 {
			sets, _ := i.sets(tree, language) // a manifest that cannot be read matches no entry
			for _, s := range sets {
				if slices.Contains(entries, store.entry(s)) {
					entry = store.entry(s)
				}
			}
		}
		i.cache.use(entry)
		if language == Python {
			tool = tool.With(pythonLibraries(entry))
		} else {
			tool = tool.With(nodeModules(entry, folder))
		}
	}
	return tool, nil
}

// A source reads a project's manifests, and gathers the errors in doing so.
type source struct {
	tree  shell.Tree
	paths map[string]int64 // sizes
	err   error
}

func ownFiles(tree shell.Tree) map[string]int64 {
	sizes := map[string]int64{}
	for _, f := range tree.Files() {
		sizes[f.Path] = f.Size
	}
	return sizes
}

func (s *source) has(file string) bool {
	_, ok := s.paths[file]
	return ok
}

// named returns the files whose names pass a test, the highest first, without samples or other people's code.
func (s *source) named(match func(name string) bool) (found []string) {
	for file := range s.paths {
		if match(path.Base(file)) && !within(file, "node_modules", "vendor", "third_party", "site-packages", "testdata", "fixtures", "__fixtures__") {
			found = append(found, file)
		}
	}
	slices.SortFunc(found, func(a, b string) int {
		return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), strings.Compare(a, b))
	})
	return found
}

// read returns a file without its byte order mark, or nil if there is none.
func (s *source) read(file string) []byte {
	if !s.has(file) {
		return nil
	}
	if s.paths[file] > maxManifest {
		s.fail(file, fmt.Errorf("it is larger than %d MB", maxManifest>>20))
		return nil
	}
	content, err := s.tree.Read(file)
	s.fail(file, err)
	return bytes.TrimPrefix(content, []byte("\ufeff"))
}

func (s *source) fail(file string, err error) {
	if err != nil {
		s.err = errors.Join(s.err, fmt.Errorf("%s: %w", file, err))
	}
}

func within(file string, folders ...string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(dir string) bool { return slices.Contains(folders, dir) })
}

// isAside reports whether a manifest is for something beside the project, which its tests do without.
func isAside(file string) bool {
	return within(file, "example", "examples", "doc", "docs", "bench", "benchmark", "benchmarks", "demo", "demos", "website")
}
