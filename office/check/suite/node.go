package suite

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"deskforce/office/check/fit"
	"deskforce/office/check/source"
	"deskforce/office/packages"
	"deskforce/office/shell"
)

const nodeName = "Node tests"

// nodeTests runs each package's test script or, if there is none, the test files that Node can run alone.
func (r *Run) nodeTests() []Check {
	var dirs, loose []string
	var declared nodeDependencies
	foreign := false
	for _, f := range r.Index.Files() {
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
	command := shell.Command{Line: "npm test"}
	switch {
	case len(dirs) > 0:
	case len(loose) > 0:
		dirs, command = []string{"."}, shell.Command{Line: "xargs -0 node --test <" + listPath, Temporary: listOf(loose)}
	case foreign:
		return []Check{impossible(nodeName, "no package.json has a test script that says how to run them")}
	}
	return each(nodeName, dirs, func(ctx context.Context, dir string) Tally {
		command.Dir = dir
		return r.test(ctx, packages.Npm, job{r.Sandbox.Node, command, declared.read})
	})
}

func isNodeTest(f *fit.File) bool {
	return strings.Contains(f.Path, "test") && slices.ContainsFunc(f.Refs, func(ref source.Ref) bool { return ref.Target == "node:test" })
}

// These know the output of Node's own runner in both its styles, and of tape, Jest, Vitest, Mocha and AVA.
var (
	colours = regexp.MustCompile(`\x1b\[[\d;]*[A-Za-z]`)
	// nodeCount has a count after its word, or a line of counts before theirs.
	nodeCount   = regexp.MustCompile(`(?m)^(?:#|ℹ) (pass|fail|cancelled|skip)\w* +(\d+)$|^ *Tests:? +(\d.*)$|^ +(\d+ (?:tests? )?(?:pass|fail|pend|skip)\w+)(?: \(.*\))?$`)
	countInLine = regexp.MustCompile(`(\d+) (?:tests? )?(pass|fail|pend|skip)`)
	// nodeFailure begins what is said of a failed test.
	nodeFailure = regexp.MustCompile(`(?m)^ *(?:not ok \d+(?: -)?|✖|●|✘ \[fail\]:|FAIL ) (.*?[^:\n])(?: \([\d.]+ ?m?s\))?$|^  \d+\) ((?:.+\n {5,}){0,8}?.+):$`)
	// nodeOther ends that.
	nodeOther   = regexp.MustCompile(`(?m)^ *(?:ok \d+|✔|✓|# Subtest|1\.\.\d+$|ℹ tests)`)
	nodeMissing = regexp.MustCompile(`Cannot find (?:module|package) '((?:@[^/']+/)?[^/']+)`)
)

// nodeDependencies are the packages that a project's manifests name.
type nodeDependencies []string

func (declared nodeDependencies) read(t *Tally, ended shell.Result) {
	output := colours.ReplaceAllString(ended.Output, "")
	t.uncounted = !countNode(t, output)
	if ended.Exit == 0 {
		t.failed = 0
		return
	}
	found := nodeFailures(output)
	for _, f := range found {
		declared.fail(t, f.name, f.text)
	}
	if len(found) == 0 && ended.Stopped == "" {
		declared.fail(t, "", output)
	}
	if len(t.missing) > 0 {
		t.failed = 0 // the runner counted those too
	}
	// A file that could not be loaded goes by its own name, and the cause may have been printed before that.
	unloaded := func(f failure) bool { return source.LanguageOf(f.name) != source.Unread }
	if absent := declared.absent(output); len(absent) > 0 && slices.ContainsFunc(t.failures, unloaded) {
		t.failures, t.failed = slices.DeleteFunc(t.failures, unloaded), 0
		t.lack(absent...)
	}
	for i, f := range t.failures {
		if unloaded(f) {
			t.failures[i].text = strings.Clone(ends(output, maxFailure))
			break
		}
	}
}

func (declared nodeDependencies) fail(t *Tally, name, text string) {
	if absent := declared.absent(text); len(absent) > 0 {
		t.lack(absent...)
	} else {
		t.fail(name, text)
	}
}

// absent returns the packages that an output says are not installed.
func (declared nodeDependencies) absent(output string) []string {
	if strings.Contains(output, "ENOTCACHED") {
		return []string{"packages from npm"}
	}
	return slices.DeleteFunc(matches(nodeMissing, output), func(name string) bool { return !slices.Contains(declared, name) })
}

// countNode adds up the summaries in an output, and reports whether there is one.
func countNode(t *Tally, output string) bool {
	add := func(word, digits string) {
		n, _ := strconv.Atoi(digits) // too many of them count for the most
		switch word {
		case "pass":
			t.passed += n
		case "fail", "cancelled":
			t.failed += n
		default:
			t.skipped += n
		}
	}
	summaries := nodeCount.FindAllStringSubmatch(output, -1)
	for _, summary := range summaries {
		add(summary[1], summary[2])
		for _, count := range countInLine.FindAllStringSubmatch(summary[3]+summary[4], -1) {
			add(count[2], count[1])
		}
	}
	if strings.Contains(output, "✘ [fail]") { // AVA then leaves the passes out of its summary
		t.passed = max(t.passed, strings.Count(output, "\n  ✔ "))
	}
	return len(summaries) > 0
}

// nodeFailures returns each failed test once, with all that is said of it.
func nodeFailures(output string) (found []failure) {
	starts, index := nodeFailure.FindAllStringSubmatchIndex(output, -1), map[string]int{}
	for i, at := range starts {
		end := len(output)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		if other := nodeOther.FindStringIndex(output[at[1]:end]); other != nil {
			end = at[1] + other[0]
		}
		text := output[at[0]:end]
		name := strings.Join(strings.Fields(string(nodeFailure.ExpandString(nil, "$1$2", output, at))), " ")
		name, _, _ = strings.Cut(name, " [ ") // Vitest repeats the name of a file
		group := strings.Contains(text, "failureType: 'subtestsFailed'") || len(found) > 0 && strings.Contains(output[:at[0]], "▶ "+name+"\n")
		if group || strings.Contains(name, "# TODO") || name == "Console" {
			continue
		}
		if earlier, ok := index[name]; ok {
			found[earlier].text = ends(found[earlier].text+text, maxFailure)
		} else {
			index[name], found = len(found), append(found, failure{name, text})
		}
	}
	return found
}
