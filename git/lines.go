package git

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// exactLimit is how many changed lines lcs finds before it gives up, and calls
// all that lies between them changed too.
const exactLimit = 100

func splitLines(content []byte) []string { return slices.Collect(strings.Lines(string(content))) }

// diffLines returns the changes from a to b. Where they are too many for lcs,
// it splits both at a line that they share, and compares the halves.
func diffLines(a, b []string) []lcs.Diff {
	diffs, changed := lcs.DiffLines(a, b), 0
	for _, d := range diffs {
		changed += d.End - d.Start + d.ReplEnd - d.ReplStart
	}
	if changed < exactLimit {
		return diffs
	}
	i, j, ok := anchor(a, b)
	if !ok {
		return diffs
	}
	diffs = diffLines(a[:i], b[:j])
	i, j = i+1, j+1
	for _, d := range diffLines(a[i:], b[j:]) {
		diffs = append(diffs, lcs.Diff{Start: d.Start + i, End: d.End + i, ReplStart: d.ReplStart + j, ReplEnd: d.ReplEnd + j})
	}
	return diffs
}

// anchor finds a line that is once in a and once in b. Of those it takes the
// one that has shifted by the median, which is unlikely to have been moved.
func anchor(a, b []string) (i, j int, ok bool) {
	inA, inB := positions(a), positions(b)
	var shared [][2]int
	for i, line := range a {
		if j, ok := inB[line]; ok && j >= 0 && inA[line] >= 0 {
			shared = append(shared, [2]int{i, j})
		}
	}
	if len(shared) == 0 {
		return 0, 0, false
	}
	slices.SortStableFunc(shared, func(x, y [2]int) int { return (x[1] - x[0]) - (y[1] - y[0]) })
	median := shared[len(shared)/2]
	return median[0], median[1], true
}

// positions maps each line to its index, or to -1 if it is repeated.
func positions(lines []string) map[string]int {
	at := make(map[string]int, len(lines))
	for i, line := range lines {
		if _, repeated := at[line]; repeated {
			i = -1
		}
		at[line] = i
	}
	return at
}
