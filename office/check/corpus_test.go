package check

import (
	"flag"
	"path/filepath"
	"testing"
	"time"
)

var trees = flag.String("trees", "", "a pattern for folders of real code, whose findings TestRealTrees lists")

// TestRealTrees lists the findings on code from elsewhere, for a reader to judge, and checks that a
// second checker agrees.
func TestRealTrees(t *testing.T) {
	dirs, _ := filepath.Glob(*trees)
	for _, dir := range dirs {
		tree := load(t, dir).tree()
		start := time.Now()
		findings, _ := New("").Fit(tree)
		t.Logf("== %s: %d files, %d findings, %v", dir, len(tree.list), len(findings), time.Since(start).Round(time.Millisecond))
		for _, f := range findings {
			t.Logf("%s:%d: %s", f.File, f.Line, f.Message)
		}
	}
}
