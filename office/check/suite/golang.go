package suite

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"deskforce/office/check/source"
	"deskforce/office/packages"
	"deskforce/office/shell"
	"deskforce/office/work"
)

// goTest leaves the time limit to the sandbox, since Go reports its own as a failure.
const goTest = `[ -f go.mod ] || go mod init project >/dev/null 2>&1
go list -m -f '{{.Dir}}' 2>/dev/null | grep -qxF "$PWD" || export GOWORK=off
exec go test -json -vet=off -timeout=0 ./...`

// A goModule is a folder of Go code that is tested as one.
type goModule struct {
	path     string
	external []string // what it imports from other modules
	tested   bool
}

func (r *Run) goTests() []Check {
	modules := r.goModules()
	dirs := slices.DeleteFunc(slices.Sorted(maps.Keys(modules)), func(dir string) bool { return !modules[dir].tested })
	return each("Go tests", dirs, func(ctx context.Context, dir string) Tally {
		return r.test(ctx, packages.Go, job{r.Sandbox.Go, shell.Command{Line: goTest, Dir: dir}, modules[dir].read})
	})
}

// withGoLocks has a command start from go.mod and go.sum as the install completed them, and returns a note if
// they needed it.
func withGoLocks(command *shell.Command, changes []work.Change) (notes []string) {
	command.Temporary = map[string]string{}
	for _, c := range changes {
		if strings.HasPrefix(path.Base(c.Path), "go.") {
			command.Temporary["locks/"+c.Path] = string(c.Content)
			notes = append(notes, c.Path+" lacks entries that go mod tidy adds")
		}
	}
	if len(notes) > 0 {
		command.Line = "cp -R /tmp/locks/. /project\n" + command.Line
	}
	return notes
}

// goModules returns the project's modules by folder. Code with no go.mod above it counts as one at the root.
func (r *Run) goModules() map[string]*goModule {
	modules := map[string]*goModule{".": {path: "project"}}
	for _, f := range r.Index.Files() {
		if path.Base(f.Path) == "go.mod" {
			modules[path.Dir(f.Path)] = &goModule{path: f.Module}
		}
	}
	for _, f := range r.Index.Files() {
		if f.Language != source.Go || isSample(f.Path) {
			continue
		}
		dir := path.Dir(f.Path)
		for modules[dir] == nil {
			dir = path.Dir(dir)
		}
		m := modules[dir]
		m.tested = m.tested || strings.HasSuffix(f.Path, "_test.go")
		for _, ref := range f.Refs {
			first, _, _ := strings.Cut(ref.Target, "/")
			if strings.Contains(first, ".") && !m.owns(ref.Target) && !slices.Contains(m.external, ref.Target) {
				m.external = append(m.external, ref.Target)
			}
		}
	}
	return modules
}

func (m *goModule) owns(importPath string) bool { return strings.HasPrefix(importPath+"/", m.path+"/") }

// A goEvent is a line of go test -json.
type goEvent struct{ Action, Package, Test, Output, ImportPath, FailedBuild string }

// A goUnit is a test, or with no test's name a package.
type goUnit struct{ pkg, test string }

// A goLog follows the events of a run.
type goLog struct {
	*Tally
	module  *goModule
	plain   strings.Builder // what came outside any event
	built   map[string]string
	printed map[goUnit][]string // by those that have not ended
	parents map[goUnit]bool     // tests that have subtests
	excused map[goUnit]bool     // those whose failure is that of a test within them
}

func (m *goModule) read(t *Tally, ended shell.Result) {
	log := goLog{Tally: t, module: m, built: map[string]string{}, printed: map[goUnit][]string{}, parents: map[goUnit]bool{}, excused: map[goUnit]bool{}}
	for line := range strings.Lines(ended.Output) {
		var e goEvent
		if json.Unmarshal([]byte(line), &e) != nil || e.Action == "" {
			log.plain.WriteString(line)
		} else {
			log.follow(e)
		}
	}
	for unit := range log.printed {
		if unit.test != "" && !log.parents[unit] {
			t.running = max(t.running, m.name(unit))
		}
	}
	if ended.Exit != 0 && ended.Stopped == "" && !t.Broken() && len(t.missing) == 0 {
		m.failBuild(t, "", log.plain.String())
	}
}

func (l *goLog) follow(e goEvent) {
	unit := goUnit{e.Package, e.Test}
	switch e.Action {
	case "build-output":
		l.built[e.ImportPath] += e.Output
	case "run":
		l.printed[unit] = nil
		for above := range unit.within {
			l.parents[above] = true
		}
	case "output":
		if !strings.HasPrefix(e.Output, "=== ") {
			l.printed[unit] = append(l.printed[unit], e.Output)
		}
	case "pass", "skip":
		if e.Test != "" && e.Action == "skip" {
			l.skipped++
		} else if e.Test != "" && !l.parents[unit] {
			l.passed++
		}
		delete(l.printed, unit)
	case "fail":
		l.failUnit(unit, e.FailedBuild)
	}
}

func (l *goLog) failUnit(unit goUnit, build string) {
	text := strings.Join(l.printed[unit], "")
	if unit.test == "" { // a test that crashes its program has no event of its own
		for other, lines := range l.printed {
			if other.pkg == unit.pkg && other != unit {
				text += strings.Join(lines, "")
				delete(l.printed, other)
			}
		}
	}
	delete(l.printed, unit)
	for above := range unit.within {
		l.excused[above] = true
	}
	switch {
	case l.excused[unit]:
	case unit.test != "":
		l.fail(l.module.name(unit), text)
	default:
		l.module.failBuild(l.Tally, l.module.name(unit), cmp.Or(l.built[build], l.plain.String())+text)
	}
}

// within yields the tests and the package that hold a unit.
func (u goUnit) within(yield func(goUnit) bool) {
	for u.test != "" {
		u.test = u.test[:max(strings.LastIndexByte(u.test, '/'), 0)]
		if !yield(u) {
			return
		}
	}
}

func (m *goModule) name(u goUnit) string {
	folder := strings.TrimPrefix(strings.TrimPrefix(u.pkg, m.path), "/")
	switch {
	case u.test == "":
		return u.pkg
	case folder == "":
		return u.test
	}
	return folder + "." + u.test
}

var (
	goTooOld   = regexp.MustCompile(`requires (go >= \S+)`)
	goNotFound = regexp.MustCompile(`provid(?:es|ing) package ([^\s;:]+)`)
	goOffline  = regexp.MustCompile(`GOPROXY=off|missing go\.sum entry|updates to go\.mod needed`)
)

// failBuild records that code did not build, or what it lacked in order to.
func (m *goModule) failBuild(t *Tally, name, text string) {
	absent := matches(goNotFound, text)
	switch newer := matches(goTooOld, text); {
	case len(newer) > 0:
		t.lack(newer...)
	case slices.ContainsFunc(absent, m.owns):
		t.fail(name, text)
	case len(absent) > 0:
		t.lack(absent...)
	case goOffline.MatchString(text) && len(m.external) > 0:
		t.lack(m.external...)
	default:
		t.fail(name, text)
	}
}
