package git

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var merges = flag.Int("merges", 200, "how many random merges of each kind to compare with git")

// mutate replaces, inserts or deletes lines in up to three places.
func mutate(random *rand.Rand, lines []string, line func() string) []string {
	lines = slices.Clone(lines)
	for range 1 + random.IntN(3) {
		at := random.IntN(len(lines) + 1)
		var added []string
		for range random.IntN(3) {
			added = append(added, line())
		}
		lines = slices.Replace(lines, at, min(len(lines), at+random.IntN(3)), added...)
	}
	return lines
}

// compareWithGit merges random edits of random files, of which repeated lines
// in a hundred are braces or blank, and counts the outcomes.
func compareWithGit(t *testing.T, repeated int) map[string]int {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(3, uint64(repeated)))
	line := func() string {
		if random.IntN(100) < repeated {
			return []string{"}\n", "\n"}[random.IntN(2)]
		}
		return fmt.Sprintln(random.Uint32())
	}
	outcomes := map[string]int{}
	for range *merges {
		base := make([]string, 30)
		for i := range base {
			base[i] = line()
		}
		var texts [3][]byte
		for i, lines := range [][]string{mutate(random, base, line), base, mutate(random, base, line)} {
			texts[i] = []byte(strings.Join(lines, ""))
			writeFile(t, filepath.Join(dir, fmt.Sprint(i)), string(texts[i]))
		}
		want, clean := realGit(t, dir, "merge-file", "--stdout", "0", "1", "2")
		switch got, ok := MergeText(texts[1], texts[0], texts[2]); {
		case ok && clean && string(got) == want:
			outcomes["merged"]++
		case !ok && !clean:
			outcomes["conflict"]++
		case !ok:
			outcomes["only git merged"]++
		case !clean:
			outcomes["only we merged"]++
		default:
			t.Errorf("merged %q into %q, and git into %q", texts, got, want)
		}
	}
	t.Log(outcomes)
	return outcomes
}

func TestMergeAgreesWithGitOnDistinctLines(t *testing.T) {
	t.Parallel()
	if o := compareWithGit(t, 0); o["merged"]+o["conflict"] != *merges || min(o["merged"], o["conflict"]) < *merges/10 {
		t.Fatal(o)
	}
}

// Among repeated lines a change has no one place, and two diffs may choose
// differently. We then lean towards a conflict.
func TestMergeIsCautiousAmongRepeatedLines(t *testing.T) {
	t.Parallel()
	if o := compareWithGit(t, 30); o["only we merged"] > *merges/200 || o["only git merged"] > *merges/20 {
		t.Fatal(o)
	}
}

func TestMergeText(t *testing.T) {
	const conflict = "(conflict)"
	for _, c := range []struct{ name, base, ours, theirs, want string }{
		{"one line apart", "a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", "A\nb\nC\n"},
		{"adjacent", "a\nb\n", "A\nb\n", "a\nB\n", conflict},
		{"both append", "a\n", "a\nb\n", "a\nc\n", conflict},
		{"a shared change counts once", "a\nb\nc\n", "a\nx\nb\nc\n", "a\nx\nb\nC\n", "a\nx\nb\nC\n"},
		{"CRLF and no last newline", "a\r\nb\r\nc", "A\r\nb\r\nc", "a\r\nb\r\nC", "A\r\nb\r\nC"},
	} {
		got, ok := MergeText([]byte(c.base), []byte(c.ours), []byte(c.theirs))
		if !ok {
			got = []byte(conflict)
		}
		if string(got) != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestManyChangesLeaveTheLinesBetweenThemAlone(t *testing.T) {
	// text has 3,000 lines, with those that pick chooses rewritten.
	text := func(pick func(line int) bool) []byte {
		var out []byte
		for line := range 3000 {
			out = fmt.Appendln(out, line, pick(line))
		}
		return out
	}
	base, ours := text(func(int) bool { return false }), text(func(n int) bool { return n%10 == 0 })
	got, ok := MergeText(base, ours, text(func(n int) bool { return n == 1505 }))
	if !ok || !slices.Equal(got, text(func(n int) bool { return n%10 == 0 || n == 1505 })) {
		t.Errorf("the merge is wrong, or a conflict (clean: %v)", ok)
	}
	if p, err := textPatch("a", "b", string(base), string(ours)); err != nil || p.Added != 300 || p.Removed != 300 {
		t.Errorf("+%d -%d, %v", p.Added, p.Removed, err)
	}
}
