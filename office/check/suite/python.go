package suite

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"

	"deskforce/office/sandbox"
	"deskforce/office/work"
)

var (
	//go:embed python/syntax.py
	syntaxScript string
	//go:embed python/tests.py
	testsScript string
	//go:embed python/standin.py
	standInScript string
)

// A pythonReport is the line with which each of the scripts ends its output.
type pythonReport struct {
	Passed  int      `json:"passed"`
	Failing []string `json:"failing"`
	Missing []string `json:"missing"` // libraries, and features of pytest, without which tests could not run
}

const reportMark = "\ndeskforce-report "

// pythonSyntax asks Python itself, since no other parser agrees with it on indentation.
func (r *Run) pythonSyntax(ctx context.Context) []work.CheckResult {
	files := r.paths(func(name string) bool { return strings.HasSuffix(name, ".py") })
	return r.python(ctx, "Python syntax", files, syntaxScript)
}

func (r *Run) pythonTests(ctx context.Context) []work.CheckResult {
	files := r.paths(func(name string) bool {
		return strings.HasPrefix(name, "test_") && strings.HasSuffix(name, ".py") || strings.HasSuffix(name, "_test.py")
	})
	return r.python(ctx, "Python tests", files, testsScript, standInScript, fmt.Sprint(r.Limits.Time.Seconds()))
}

// python runs a script on the files, if there are any. Until the script says otherwise, the project's
// modules do not hide the standard ones.
func (r *Run) python(ctx context.Context, name string, files []string, script string, args ...string) []work.CheckResult {
	if len(files) == 0 {
		return nil
	}
	job := sandbox.Job{Command: append([]string{"python3", "-c", "import sys; sys.path[:] = filter(None, sys.path); exec(sys.argv.pop(1))", script}, args...)}
	job.Command = append(job.Command, files...)
	return []work.CheckResult{r.execute(ctx, name, r.Sandbox.Python, job, judgePython)}
}

func judgePython(result *work.CheckResult, ended sandbox.Result) {
	var report pythonReport
	at := strings.LastIndex(ended.Output, reportMark)
	if at < 0 || json.NewDecoder(strings.NewReader(ended.Output[at+len(reportMark):])).Decode(&report) != nil {
		result.Reason = fmt.Sprintf("Python ended early, with exit code %d", ended.Exit)
		return
	}
	result.Output, result.Failing = ended.Output[:at], report.Failing
	switch {
	case len(report.Failing) > 0:
	case len(report.Missing) > 0:
		lacks(result, report.Missing)
		if report.Passed > 0 {
			result.Reason = fmt.Sprintf("%d passed; as for the rest, %s", report.Passed, result.Reason)
		}
	case report.Passed == 0:
		result.Verdict, result.Reason = work.NotRun, "the test files hold no test that ran"
	default:
		result.Verdict = work.Passed
	}
}
