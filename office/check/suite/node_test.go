package suite

import (
	"os"
	"strings"
	"testing"

	"deskforce/office/shell"
)

// The files in testdata are what each runner printed, less its stack traces, for a test that passes, one that
// fails and, but for tape, one that is skipped.
func TestEachNodeRunnerIsRead(t *testing.T) {
	const counts = "1 passed, 1 failed, 1 skipped"
	for runner, want := range map[string]string{
		"node-tap": counts + ": totals", "node-spec": counts + ": totals", "tape": "1 passed, 1 failed: totals", "ava": counts + ": totals got 2",
		"jest": counts + ": cart › totals", "mocha": counts + ": cart totals", "vitest": counts + ": v.test.mjs > cart > totals",
	} {
		output, err := os.ReadFile("testdata/" + runner + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		var tally Tally
		nodeDependencies{}.read(&tally, shell.Result{Exit: 1, Output: string(output)})
		result := Judge("", tally, Tally{})
		if got := result.Reason + ": " + strings.Join(result.Failing, ", "); got != want || runner != "tape" && !strings.Contains(result.Output, "got 2") {
			t.Errorf("%s: got %q, want %q, with the cause in:\n%s", runner, got, want, result.Output)
		}
	}
}
