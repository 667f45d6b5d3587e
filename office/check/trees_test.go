package check

import (
	"flag"
	"fmt"
	"path/filepath"
	"testing"

	"deskforce/office/work"
)

var trees = flag.String("trees", "", "a pattern for the folders of real code that BenchmarkTrees checks")

// BenchmarkTrees times the fit check on code from elsewhere and prints its findings, for a reader to judge.
func BenchmarkTrees(b *testing.B) {
	dirs, err := filepath.Glob(*trees)
	if err != nil {
		b.Fatal(err)
	}
	for _, dir := range dirs {
		b.Run(filepath.Base(dir), func(b *testing.B) {
			tree := load(b, dir).tree()
			var found []work.Finding
			for b.Loop() {
				found = findings(b, New(Config{}), tree)
			}
			b.ReportMetric(float64(len(tree.list)), "files")
			b.ReportMetric(float64(len(found)), "findings")
			for _, line := range describe(found) {
				fmt.Printf("%s/%s\n", dir, line)
			}
		})
	}
}
