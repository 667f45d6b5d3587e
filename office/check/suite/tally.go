package suite

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"deskforce/office/work"
)

const (
	maxOutput    = 12 << 10 // of a result
	maxFailure   = 4 << 10  // of what one test printed
	maxExplained = 100      // failures whose output is kept
	maxFailing   = 50       // names in a result
	maxInReason  = 5
)

// A Tally is what one check saw in one version of a project.
type Tally struct {
	// Lasting says that the same files would give the same tally again.
	Lasting bool

	passed, skipped int // tests
	parsed          int // files whose syntax is sound
	failures        []failure
	failed          int  // the runner's own count, where that may be more than it names
	uncounted       bool // it succeeded, and its runner gave no count

	missing  []string // libraries and programs without which some tests cannot run
	obstacle string   // what kept it from starting, or from ending
	running  string   // a test that never ended
	notes    []string
}

// A failure is a test or a file that is at fault. It has no name if the runner gave none.
type failure struct{ name, text string }

// Broken reports whether anything failed.
func (t Tally) Broken() bool { return len(t.failures) > 0 }

// Size estimates the bytes of memory that t holds.
func (t Tally) Size() int {
	size := 512
	for _, f := range t.failures {
		size += 32 + len(f.name) + len(f.text)
	}
	return size
}

// missingProgram matches how shells, Go, Node and Python say that a program is not installed.
var missingProgram = regexp.MustCompile(`sh: (?:line )?(?:\d+: )?([\w.+-]+): (?:command )?not found|env: ['‘]?([\w.+-]+)['’]?: No such file|` +
	`exec: "([\w.+-]+)": executable file not found|spawn(?:Sync)? ([\w.+-]+) ENOENT|` +
	`_execute_child[^$]{0,300}FileNotFoundError: [^'\n]*'([\w.+-]+)'`)

// fail records a failure, unless what it printed puts that down to a program that is not installed.
func (t *Tally) fail(name, text string) {
	if match := missingProgram.FindStringSubmatch(text); match != nil {
		t.lack(strings.Join(match[1:], ""))
		return
	}
	room := maxFailure
	switch {
	case name == "":
		room = maxOutput
	case len(t.failures) >= maxExplained:
		text = ""
	}
	t.failures = append(t.failures, failure{strings.Clone(name), strings.Clone(ends(text, room))})
}

func (t *Tally) lack(names ...string) {
	for _, name := range names {
		if !slices.Contains(t.missing, name) {
			t.missing = append(t.missing, strings.Clone(name))
		}
	}
}

// Judge gives the verdict on a check. Before is its tally on the project as the request found it, if it has one.
func Judge(name string, now, before Tally) work.CheckResult {
	fresh, old := split(now, before)
	result := work.CheckResult{Name: name, Verdict: work.Passed}
	reasons := []string{now.counts(), now.obstacle}
	if len(now.missing) > 0 {
		reasons = append(reasons, "some need "+someOf(now.missing)+", which the sandbox lacks")
	}
	switch {
	case len(fresh) > 0:
		result.Verdict, result.Failing, result.Output = work.Broken, names(fresh), explain(fresh)
		if len(old) > 0 {
			reasons = append(reasons, "failed before this request too: "+someOf(names(old)))
		}
	case now.obstacle != "" || len(now.missing) > 0 && len(old) == 0:
		result.Verdict = work.NotRun
	case len(old) > 0:
		result.Verdict, result.Failing = work.BrokenBefore, names(old)
	case now.passed+now.parsed == 0 && !now.uncounted:
		result.Verdict, reasons = work.NotRun, append(reasons, "no test ran")
	}
	if more := len(result.Failing) - maxFailing; more > 0 {
		result.Failing = append(result.Failing[:maxFailing], fmt.Sprintf("and %d more", more))
	}
	result.Reason = strings.Join(slices.DeleteFunc(append(reasons, now.notes...), func(s string) bool { return s == "" }), "; ")
	return result
}

// split divides failures into those that are new and those that were there before.
func split(now, before Tally) (fresh, old []failure) {
	known := map[string]int{}
	for _, f := range before.failures {
		known[f.name]++
	}
	for _, f := range now.failures {
		known[f.name]--
		if known[f.name] < 0 {
			fresh = append(fresh, f)
		} else {
			old = append(old, f)
		}
	}
	if len(fresh) == 0 && now.failed > before.failed { // the new one cannot be told by its name
		return old, nil
	}
	return fresh, old
}

func (t Tally) counts() string {
	if t.parsed > 0 {
		return ""
	}
	var parts []string
	add := func(n int, outcome string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, outcome))
		}
	}
	add(t.passed, "passed")
	if t.failed > 0 {
		add(t.failed, "failed")
	} else {
		add(len(names(t.failures)), "failed")
	}
	add(t.skipped, "skipped")
	return strings.Join(parts, ", ")
}

func names(failures []failure) (all []string) {
	for _, f := range failures {
		if f.name != "" {
			all = append(all, f.name)
		}
	}
	return all
}

func someOf(names []string) string {
	if len(names) > maxInReason {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxInReason], ", "), len(names)-maxInReason)
	}
	return strings.Join(names, ", ")
}

func explain(failures []failure) string {
	var texts []string
	for _, f := range failures {
		if text := strings.TrimSpace(f.text); text != "" && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return ends(strings.Join(texts, "\n\n"), maxOutput)
}

// ends keeps the start of a long text, where the first error is, and its end, where the summary is.
func ends(text string, room int) string {
	if cut := len(text) - room; cut > 0 {
		text = fmt.Sprintf("%s\n[%d bytes left out]\n%s", text[:room/2], cut, text[room/2+cut:])
	}
	return strings.ToValidUTF8(text, "")
}

func brief(text string) string { return work.Headline(text, 300) }

// matches returns what the first group of a pattern captures in a tool's output, without repeats.
func matches(pattern *regexp.Regexp, output string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(output, -1) {
		if !slices.Contains(found, match[1]) {
			found = append(found, match[1])
		}
	}
	return found
}
