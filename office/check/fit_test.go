package check

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"deskforce/office/work"
)

// A fitCase is a project from testdata and the findings that it should have.
type fitCase struct {
	name    string
	project files
	want    []string
}

// fitCases reads a file in which "== " starts a project, "! " gives a finding and "-- " starts a file.
func fitCases(t *testing.T, name string) (cases []fitCase) {
	text, err := os.ReadFile("testdata/fit/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for _, section := range strings.Split(string(text), "\n== ")[1:] {
		parts := strings.Split(section, "\n-- ")
		head := strings.Split(parts[0], "\n! ")
		c := fitCase{name: head[0], project: files{}}
		c.want = append(c.want, head[1:]...)
		for _, part := range parts[1:] {
			path, content, _ := strings.Cut(part, "\n")
			c.project[path] = content + "\n"
		}
		cases = append(cases, c)
	}
	return cases
}

func findings(t testing.TB, c *Checker, tree Tree) []work.Finding {
	t.Helper()
	found, err := c.Fit(tree)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func describe(found []work.Finding) (lines []string) {
	for _, f := range found {
		lines = append(lines, fmt.Sprintf("%s:%d %s %s", f.File, f.Line, f.Kind, f.Message))
	}
	return lines
}

func TestFit(t *testing.T) {
	for _, c := range append(fitCases(t, "faults.txt"), fitCases(t, "sound.txt")...) {
		t.Run(c.name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, describe(findings(t, New(Config{}), c.project.tree()))); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
			for path, content := range c.project {
				c.project[path] = "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n")
			}
			if diff := cmp.Diff(c.want, describe(findings(t, New(Config{}), c.project.tree()))); diff != "" {
				t.Errorf("as saved on Windows (-want +got)\n%s", diff)
			}
		})
	}
}

func TestFitSeesLargeAndBinaryFiles(t *testing.T) {
	project := files{
		"index.html": `<img src="photo.jpg"><script type="module" src="big.js"></script><script src=user.js></script><script src=deep.js></script>` + strings.Repeat("<p>Bread</p>\n", 100_000) + `<a href="gone.html">`,
		"photo.jpg":  strings.Repeat("\x00\xff", 1<<20),
		"big.js":     "import './lost.js';\n/*" + strings.Repeat("x", 2<<20) + "*/ export const last = 1;",
		"user.js":    "import { last } from './big.js';",
		"clip.ts":    "\x47\x00import './noise'",
		"deep.js":    strings.Repeat("(", 5000) + "1" + strings.Repeat(")", 5000),
	}
	want := []string{
		"big.js:1 missing-file The imported module ./lost.js is not in the project.",
		"index.html:100001 missing-file The link's target gone.html is not in the project.",
	}
	if diff := cmp.Diff(want, describe(findings(t, New(Config{}), project.tree()))); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestFitGivesUpOnTextThatTrapsTheParser(t *testing.T) {
	t.Parallel()
	project := files{"trap.js": "E>{:z[3/{z<?d/K^u):B;F#", "app.js": "import { a } from './trap.js';"}
	if found := findings(t, New(Config{}), project.tree()); len(found) > 0 {
		t.Errorf("got %v", found)
	}
}

func TestFitReadsOnlyWhatChanged(t *testing.T) {
	c, project := New(Config{}), files{"index.html": `<a href="a.html">`, "a.html": "<p>A", "logo.png": "\x00"}
	findings(t, c, project.tree())
	same := project.tree()
	if found := findings(t, c, same); same.reads != 0 || len(found) != 0 {
		t.Errorf("an unchanged tree took %d reads and has %v", same.reads, found)
	}
	project["a.html"] = `<img src="gone.png">`
	changed := project.tree()
	if found := findings(t, c, changed); changed.reads != 1 || len(found) != 1 {
		t.Errorf("one changed file took %d reads and gave %v", changed.reads, found)
	}
}

func TestFitReportsAFileThatCannotBeRead(t *testing.T) {
	tree := files{"index.html": ""}.tree()
	clear(tree.content)
	if _, err := New(Config{}).Fit(tree); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "index.html") {
		t.Errorf("got %v", err)
	}
}

func TestFitFromManyGoroutines(t *testing.T) {
	c := New(Config{})
	c.facts.Limit = 4 << 10 // so that the cache turns over meanwhile
	var wg sync.WaitGroup
	for _, test := range fitCases(t, "faults.txt") {
		for range 3 {
			wg.Go(func() {
				found, err := c.Fit(test.project.tree())
				if diff := cmp.Diff(test.want, describe(found)); diff != "" || err != nil {
					t.Errorf("%s: %v (-want +got)\n%s", test.name, err, diff)
				}
			})
		}
	}
	wg.Wait()
}

func TestFresh(t *testing.T) {
	c := New(Config{})
	before := findings(t, c, files{"index.html": `<img src="old.png">`}.tree())
	after := findings(t, c, files{"index.html": "<img src=\"new.png\">\n<img src=\"old.png\">"}.tree())
	want := []string{"index.html:1 missing-file The image new.png is not in the project."}
	if diff := cmp.Diff(want, describe(Fresh(before, after))); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

// FuzzFit feeds the same text to every parser. Whatever it is, findings have a place in a file.
func FuzzFit(f *testing.F) {
	for _, seed := range []string{`<a href="%">`, "from ... import (", "export * as", "@import url(", "module.exports = {", "[a](b.md)", "package"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		project := files{}
		for _, name := range strings.Fields("index.html a.css a.md a.js a.ts a.py a.go go.mod package.json .gitignore") {
			project[name] = text
			Vanished(name, []byte(text), nil)
		}
		for _, found := range findings(t, New(Config{}), project.tree()) {
			if found.Line < 1 || found.Line > 1+strings.Count(text, "\n") {
				t.Errorf("%+v is outside the file", found)
			}
		}
	})
}
