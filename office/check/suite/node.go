package suite

import (
	"context"
	"path"
	"slices"
	"strings"

	"deskforce/office/check/fit"
	"deskforce/office/check/source"
	"deskforce/office/sandbox"
	"deskforce/office/work"
)

const nodeName = "Node tests"

// nodeTests runs each package's test script or, if there is none, the test files that Node can run alone.
func (r *Run) nodeTests(ctx context.Context) []work.CheckResult {
	var dirs, declared, loose []string
	foreign := false
	for _, f := range r.Parsed {
		switch {
		case isSample(f.Path):
		case f.Language == source.NodeManifest:
			declared = append(declared, f.Names...)
			if f.Test != "" && !strings.Contains(f.Test, "no test specified") {
				dirs = append(dirs, path.Dir(f.Path))
			}
		case f.Language == source.JavaScript && isNodeTest(f):
			loose = append(loose, "./"+f.Path)
		default:
			foreign = foreign || strings.Contains(f.Path, ".test.") && f.Language != source.Data
		}
	}
	run := func(name, dir string, command ...string) work.CheckResult {
		job := sandbox.Job{Command: command, Dir: dir, Env: []string{"npm_config_update_notifier=false", "npm_config_offline=true"}}
		return r.execute(ctx, name, r.Sandbox.Node, job, func(result *work.CheckResult, ended sandbox.Result) {
			judgeNode(result, ended, declared)
		})
	}
	switch {
	case len(dirs) > 0:
		return each(nodeName, dirs, func(name, dir string) work.CheckResult { return run(name, dir, "npm", "test") })
	case len(loose) > 0:
		return []work.CheckResult{run(nodeName, ".", append([]string{"node", "--test"}, loose...)...)}
	case foreign:
		return []work.CheckResult{notRun(nodeName, "no package.json has a test script that says how to run them")}
	}
	return nil
}

func isNodeTest(f *fit.File) bool {
	return strings.Contains(f.Path, "test") && slices.ContainsFunc(f.Refs, func(ref source.Ref) bool { return ref.Target == "node:test" })
}

// judgeNode knows the output of Node's own runner, in both its styles, and of Jest.
func judgeNode(result *work.CheckResult, ended sandbox.Result, declared []string) {
	if ended.Exit == 0 {
		result.Verdict = work.Passed
		if len(matches(`(?m)^(#|ℹ) pass 0$`, ended.Output)) > 0 {
			result.Verdict, result.Reason = work.NotRun, "the test script ran no test"
		}
		return
	}
	output := strings.ReplaceAll(ended.Output, sandbox.ProjectDir+"/", "")
	result.Failing = matches(`(?m)^\s*(?:not ok \d+ -|✖|●) (.*?[^:\n])(?: \([\d.]+ms\))?$`, output)
	missing := matches(`(?m)(?:^|: )([\w.-]+): (?:command )?not found$`, output)
	for _, module := range matches(`Cannot find (?:module|package) '((?:@[^/']+/)?[^/']+)`, output) {
		if slices.Contains(declared, module) {
			missing = append(missing, module)
		}
	}
	if strings.Contains(output, "ENOTCACHED") {
		missing = append(missing, "packages from npm")
	}
	// A file that could not be loaded is reported under its own name; any other name is a test that ran.
	ran := func(name string) bool { return source.LanguageOf(name) == source.Unread }
	if len(missing) > 0 && !slices.ContainsFunc(result.Failing, ran) {
		lacks(result, missing)
	}
}
