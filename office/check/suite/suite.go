// Package suite checks a project's syntax and runs its tests, which it finds by convention.
//
// Each check ends in one of three ways. It passed; it failed, and the project is to blame; or it was not
// run, because this machine lacks something. Only a failure is worth a round of fixing, so a missing
// library is never called one, and a run in which nothing was tested is never called a pass.
package suite

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"deskforce/office/check/fit"
	"deskforce/office/sandbox"
	"deskforce/office/work"
)

const (
	maxOutput  = 12 << 10 // of a result
	maxFailing = 50
	maxSuites  = 8 // for each language
)

// A Run is one checking of one project.
type Run struct {
	Sandbox *sandbox.Sandbox
	Limits  sandbox.Limits
	GoCache string // a folder for Go's compiled standard library

	Files  []work.File
	Read   func(path string) ([]byte, error)
	Parsed []*fit.File
}

// Results returns the outcome of each check that applies: syntax first, then tests.
func (r *Run) Results(ctx context.Context) []work.CheckResult {
	return slices.Concat(r.syntax(), r.pythonSyntax(ctx), r.pythonTests(ctx), r.nodeTests(ctx), r.goTests(ctx))
}

// paths returns the project's own files whose names pass a test.
func (r *Run) paths(match func(name string) bool) (paths []string) {
	for _, f := range r.Files {
		if match(path.Base(f.Path)) && !fit.Foreign(f.Path) && !isSample(f.Path) {
			paths = append(paths, f.Path)
		}
	}
	slices.Sort(paths)
	return paths
}

// isSample reports whether a file is input for tests, and so may be broken on purpose.
func isSample(file string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(dir string) bool {
		return dir == "testdata" || dir == "fixtures" || dir == "__fixtures__"
	})
}

// A judge fills in the verdict on a job that ended by itself.
type judge func(result *work.CheckResult, ended sandbox.Result)

// execute runs a job on a copy of the project, with the tool that find returns.
func (r *Run) execute(ctx context.Context, name string, find func() (sandbox.Tool, error), job sandbox.Job, judge judge) work.CheckResult {
	err := r.Sandbox.Check()
	if err == nil {
		job.Tool, err = find()
	}
	if err != nil {
		return notRun(name, err.Error())
	}
	var size int64
	for _, f := range r.Files {
		size += f.Size
	}
	if size > r.Limits.Disk/2 {
		return notRun(name, fmt.Sprintf("the project is larger than %d MiB", r.Limits.Disk/2>>20))
	}
	job.Project, job.Limits = r.archive, r.Limits
	ended, err := r.Sandbox.Run(ctx, job)
	if err != nil {
		return notRun(name, err.Error())
	}
	result := work.CheckResult{Name: name, Verdict: work.Broken, Output: ended.Output}
	if ended.Stopped != "" {
		result.Reason = "stopped because " + ended.Stopped
	} else {
		judge(&result, ended)
	}
	return tidy(result)
}

func (r *Run) archive(w io.Writer) error {
	archive, now := tar.NewWriter(w), time.Now().Add(-time.Minute)
	for _, f := range r.Files {
		content, err := r.Read(f.Path)
		if err != nil {
			return err
		}
		header := tar.Header{Name: f.Path, Size: int64(len(content)), Mode: 0o644, ModTime: now}
		if bytes.HasPrefix(content, []byte("#!")) {
			header.Mode = 0o755
		}
		if err := archive.WriteHeader(&header); err != nil {
			return err
		}
		if _, err := archive.Write(content); err != nil {
			return err
		}
	}
	return archive.Close()
}

func notRun(name, reason string) work.CheckResult {
	return work.CheckResult{Name: name, Verdict: work.NotRun, Reason: reason}
}

// lacks says that a suite could not run without libraries that would have to be downloaded.
func lacks(result *work.CheckResult, libraries []string) {
	result.Verdict = work.NotRun
	result.Reason = fmt.Sprintf("they need %s, which the sandbox has no network to install", strings.Join(libraries[:min(len(libraries), 5)], ", "))
}

// each returns the results of a check in each of the folders, as far as there is time for.
func each(name string, dirs []string, check func(name, dir string) work.CheckResult) (results []work.CheckResult) {
	for i, dir := range dirs {
		switch {
		case i == maxSuites:
			return append(results, notRun(name+" in other folders", fmt.Sprintf("only the first %d of %d suites are run", maxSuites, len(dirs))))
		case dir == ".":
			results = append(results, check(name, dir))
		default:
			results = append(results, check(name+" in "+dir, dir))
		}
	}
	return results
}

// tidy bounds a result. Of long output it keeps the start, where the first error is, and the end, where
// the summary is.
func tidy(result work.CheckResult) work.CheckResult {
	if result.Verdict != work.Broken {
		result.Output, result.Failing = "", nil
		return result
	}
	output := strings.TrimSpace(strings.ReplaceAll(result.Output, sandbox.ProjectDir+"/", ""))
	if cut := len(output) - maxOutput; cut > 0 {
		output = fmt.Sprintf("%s\n[%d bytes left out]\n%s", output[:maxOutput/2], cut, output[maxOutput/2+cut:])
	}
	result.Output = strings.ToValidUTF8(strings.ReplaceAll(output, "\x00", ""), "\ufffd")
	if more := len(result.Failing) - maxFailing; more > 0 {
		result.Failing = append(result.Failing[:maxFailing:maxFailing], fmt.Sprintf("and %d more", more))
	}
	return result
}

// matches returns what the first group of a pattern captures in a tool's output, without repeats.
func matches(pattern, output string) (found []string) {
	seen := map[string]bool{}
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(output, -1) {
		if !seen[match[1]] {
			seen[match[1]], found = true, append(found, match[1])
		}
	}
	return found
}
