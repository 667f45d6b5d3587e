package suite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"deskforce/office/check/source"
	"deskforce/office/sandbox"
	"deskforce/office/work"
)

// goTest starts from a cache of links to the shared one, which it cannot write to. Its arguments go to go test.
const goTest = `cp -rs /cache "$GOCACHE" && rm -f "$GOCACHE/trim.txt"
[ -f go.mod ] || go mod init project 2>/dev/null
exec go test -vet=off "$@" ./...`

// A goModule is a folder of Go code that is tested as one.
type goModule struct {
	path               string
	standard, external []string // what it imports
	tested             bool
}

func goEnv(cache string) []string {
	return []string{"GOCACHE=" + cache, "GOPROXY=off", "GOTOOLCHAIN=local", "GOWORK=off", "CGO_ENABLED=0"}
}

func (r *Run) goTests(ctx context.Context) []work.CheckResult {
	modules := r.goModules()
	var dirs []string
	for dir, m := range modules {
		if m.tested {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	return each("Go tests", dirs, func(name, dir string) work.CheckResult {
		m := modules[dir]
		if slices.Contains(m.standard, "C") {
			return notRun(name, "they need cgo, and the sandbox has no C compiler")
		}
		// Go's own timeout comes first, so that the output names the test that hung.
		job := sandbox.Job{Dir: dir, Env: goEnv("/tmp/go-build"),
			Command: []string{"sh", "-c", goTest, "go", fmt.Sprint("-timeout=", r.Limits.Time*2/3)}}
		find := func() (sandbox.Tool, error) {
			tool, err := r.prepareGo(ctx, m.standard)
			return tool.With(sandbox.Tool{Mounts: []sandbox.Mount{{Source: r.GoCache, Target: "/cache"}}}), err
		}
		return r.execute(ctx, name, find, job, m.judge)
	})
}

// goModules returns the project's modules by folder. Code with no go.mod above it counts as one at the root.
func (r *Run) goModules() map[string]*goModule {
	modules := map[string]*goModule{".": {path: "project"}}
	for _, f := range r.Parsed {
		if path.Base(f.Path) == "go.mod" {
			modules[path.Dir(f.Path)] = &goModule{path: f.Module}
		}
	}
	for _, f := range r.Parsed {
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
			switch {
			case strings.HasPrefix(ref.Target+"/", m.path+"/") || slices.Contains(m.external, ref.Target) || slices.Contains(m.standard, ref.Target):
			case strings.Contains(first, "."):
				m.external = append(m.external, ref.Target)
			default:
				m.standard = append(m.standard, ref.Target)
			}
		}
	}
	return modules
}

// goCompile builds those of its arguments that are folders of the standard library, and what every test needs.
const goCompile = `for p; do shift; [ -d "$GOROOT/src/$p" ] && set -- "$@" "$p"; done
exec go list -e -export -deps -f '' -- testing testing/internal/testdeps "$@" >/dev/null`

// prepareGo compiles parts of the standard library into the shared cache, in a sandbox that holds no
// project. Nothing else ever writes there, so one project's tests cannot change another's.
func (r *Run) prepareGo(ctx context.Context, packages []string) (sandbox.Tool, error) {
	tool, err := r.Sandbox.Go()
	if err != nil {
		return tool, err
	}
	if err := os.MkdirAll(r.GoCache, 0o700); err != nil {
		return tool, err
	}
	job := sandbox.Job{Tool: tool.With(sandbox.Tool{Mounts: []sandbox.Mount{{Source: r.GoCache, Target: "/cache", Writable: true}}}), Env: goEnv("/cache"), Limits: r.Limits,
		Command: append([]string{"sh", "-c", goCompile, "go"}, packages...)}
	job.Limits.Time, job.Limits.Disk = 10*time.Minute, 4<<30
	ended, err := r.Sandbox.Run(ctx, job)
	if err == nil && ended.Exit != 0 {
		err = errors.New("the standard library of Go did not compile: " + strings.TrimSpace(ended.Stopped+" "+ended.Output))
	}
	return tool, err
}

func (m *goModule) judge(result *work.CheckResult, ended sandbox.Result) {
	result.Failing = matches(`(?m)^--- FAIL: (\S+)`, ended.Output)
	result.Failing = append(result.Failing, matches(`running tests:\s+(\S+)`, ended.Output)...)
	offline := matches(`(GOPROXY=off|missing go\.sum entry|no required module provides|updates to go\.mod needed)`, ended.Output)
	switch newer := matches(`requires (go >= \S+)`, ended.Output); {
	case ended.Exit == 0 && len(matches(`(?m)^(ok) .*[^\]\n]$`, ended.Output)) == 0:
		result.Verdict, result.Reason = work.NotRun, "the test files hold no test that ran"
	case ended.Exit == 0:
		result.Verdict = work.Passed
	case len(result.Failing) > 0:
	case len(newer) > 0:
		lacks(result, newer)
	case len(offline) > 0 && len(m.external) > 0:
		lacks(result, m.external)
	default:
		result.Failing = matches(`(?m)^FAIL\t(\S+)`, ended.Output)
	}
}
