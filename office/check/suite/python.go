package suite

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"deskforce/office/packages"
	"deskforce/office/shell"
)

var (
	//go:embed python/syntax.py
	syntaxScript string
	//go:embed python/tests.py
	testsScript string
)

// listPath is where a command finds the names of the files to check, with a NUL between each two.
const listPath = "/tmp/check/files"

func listOf(files []string) map[string]string {
	return map[string]string{"check/files": strings.Join(files, "\x00")}
}

// pythonCommand runs a script on some files.
func pythonCommand(script string, files []string) shell.Command {
	temporary := listOf(files)
	temporary["check/deskforce_check.py"] = script
	return shell.Command{Line: "python3 /tmp/check/deskforce_check.py " + listPath, Temporary: temporary}
}

// A pythonEvent is a line that the scripts print, after eventMark.
type pythonEvent struct {
	Kind string `json:"kind"` // started, passed, skipped, failed, parsed, missing or ended
	Name string `json:"name"`
	Text string `json:"text"`
}

const eventMark = "deskforce-event "

// pythonSyntax asks Python itself, since no other parser agrees with it on indentation.
func (r *Run) pythonSyntax() []Check {
	files := r.touched(".py")
	if len(files) == 0 {
		return nil
	}
	return []Check{{Name: "Python syntax", Run: func(ctx context.Context) Tally {
		return r.execute(ctx, job{r.Sandbox.Python, pythonCommand(syntaxScript, files), r.readPython})
	}}}
}

func (r *Run) pythonTests() []Check {
	files := r.paths(func(file string) bool {
		return strings.HasPrefix(path.Base(file), "test_") && strings.HasSuffix(file, ".py") || strings.HasSuffix(file, "_test.py")
	})
	if len(files) == 0 {
		return nil
	}
	return []Check{{Name: "Python tests", Tests: true, Run: func(ctx context.Context) Tally {
		return r.test(ctx, packages.Python, job{r.Sandbox.Python, pythonCommand(testsScript, files), r.readPython})
	}}}
}

// missingLibrary matches the end of a traceback.
var missingLibrary = regexp.MustCompile(`(?:ModuleNotFoundError: No module named '(\w+)'|PackageNotFoundError: (?:No package metadata was found for )?([\w.-]+))\s*$`)

func (r *Run) readPython(t *Tally, ended shell.Result) {
	var plain strings.Builder
	var ours []string
	whole := false
	for line := range strings.Lines(ended.Output) {
		var e pythonEvent
		if text, ok := strings.CutPrefix(line, eventMark); !ok || json.Unmarshal([]byte(text), &e) != nil {
			plain.WriteString(line)
			continue
		}
		t.running = ""
		switch library := missingLibrary.FindStringSubmatch(e.Text); e.Kind {
		case "started":
			t.running = e.Name
		case "passed":
			t.passed++
		case "skipped":
			t.skipped++
		case "parsed":
			t.parsed++
		case "missing":
			t.lack(e.Name)
		case "ended":
			whole = true
		case "failed":
			if library != nil && ours == nil {
				ours = r.Index.OwnModules()
			}
			if library != nil && !slices.Contains(ours, library[1]) {
				t.lack(library[1] + library[2])
			} else {
				t.fail(e.Name, e.Name+": "+e.Text)
			}
		}
	}
	if !whole && ended.Stopped == "" {
		t.fail(t.running, fmt.Sprintf("%s ended early, with exit code %d.\n%s", cmp.Or(t.running, "Python"), ended.Exit, strings.TrimSpace(plain.String())))
	}
}
