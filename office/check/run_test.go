package check

import (
	"context"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"deskforce/office/project"
	"deskforce/office/work"
)

// noRegistries keeps installs off the network.
func noRegistries(name string) string {
	return map[string]string{"GOPROXY": "off", "PIP_NO_INDEX": "1"}[name]
}

// sandboxed returns a checker, or skips the test if there is no sandbox or one of the programs is missing.
func sandboxed(t *testing.T, programs ...string) *Checker {
	t.Helper()
	c := New(Config{Cache: filepath.Join(t.TempDir(), "cache"), Getenv: noRegistries})
	if err := c.Sandbox(); err != nil {
		t.Skip(err)
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	return c
}

func (f files) draft(t *testing.T) *project.Draft {
	t.Helper()
	var changes []work.Change
	for path, content := range f {
		changes = append(changes, work.Change{Path: path, Content: []byte(content)})
	}
	draft, err := project.NewStore(t.TempDir(), os.Getenv).Draft("", "", changes)
	if err != nil {
		t.Fatal(err)
	}
	return draft
}

// over returns the work of writing f over a project.
func (f files) over(t *testing.T, before files) Subject {
	all := files{}
	maps.Copy(all, before)
	maps.Copy(all, f)
	return Subject{Project: "shop", Files: all.draft(t), Before: before.draft(t), ClientsOwn: func(path string) bool { return strings.HasPrefix(path, "attachments/") }}
}

// A runCase is a project, its results in brief, and something that their reasons or output must say.
type runCase struct {
	name    string
	project files
	want    []string
	says    string
}

func (test runCase) check(t *testing.T, c *Checker) {
	t.Helper()
	test.checkOver(t, c, nil)
}

func (test runCase) checkOver(t *testing.T, c *Checker, before files) {
	t.Helper()
	var got []string
	var said string
	for _, r := range c.Run(t.Context(), test.project.over(t, before)) {
		got = append(got, strings.TrimSpace(r.Name+": "+string(r.Verdict)+" "+strings.Join(r.Failing, ", ")))
		said += r.Reason + "\n" + r.Output + "\n"
	}
	if diff := cmp.Diff(test.want, got); diff != "" || !strings.Contains(said, test.says) {
		t.Errorf("%s: (-want +got)\n%s\nwant %q in:\n%s", test.name, diff, test.says, said)
	}
}

func TestSyntax(t *testing.T) {
	for _, test := range []runCase{
		{"nothing to check", files{"index.html": "<p>", "notes.md": "{"}, nil, ""},
		{"sound", files{
			"a.json": "\ufeff{\"a\": 1}\r\n", "tsconfig.json": "{ // comment\n\"a\": [1,], }", "a.yml": "a: !Ref b\n---\nc: 1",
			"chart/templates/a.yaml": "{{- if .a }}\nb: 1\n{{- end }}", "a.js": "#!/usr/bin/env node\nconst a = <p/>; await a;",
			"a.ts": "const a = <T>b;", "a.d.ts": "export const a: number;", "a.go": "package a",
			"testdata/bad.json": "{", "node_modules/a/bad.js": "{",
		}, []string{"JSON syntax: passed", "YAML syntax: passed", "JavaScript syntax: passed", "TypeScript syntax: passed", "Go syntax: passed"}, ""},
		{"JSON", files{"a.json": "{\n\"a\": 1,\n}", "b.json": "[]", "c.json": ""}, []string{"JSON syntax: failed a.json, c.json"}, "a.json:3: invalid character"},
		{"YAML", files{"a.yaml": "a: 1\n---\nb: [\n"}, []string{"YAML syntax: failed a.yaml"}, "line 3"},
		{"JavaScript", files{"a.js": "let a;\nlet b: number;"}, []string{"JavaScript syntax: failed a.js"}, "a.js:2:"},
		{"TypeScript", files{"a.tsx": "const a = <p>;"}, []string{"TypeScript syntax: failed a.tsx"}, "a.tsx:1:"},
		{"Go", files{"a.go": "package a\nfunc {"}, []string{"Go syntax: failed a.go"}, "a.go:2:"},
		{"too large", files{"a.yaml": strings.Repeat("- a\n", 200_000)}, []string{"YAML syntax: not run"}, "too large"},
		{"too deep", files{"a.js": strings.Repeat("[", 100_000)}, []string{"JavaScript syntax: not run"}, "too deeply nested"},
	} {
		test.check(t, New(Config{}))
	}
}

func TestNothingRunsWithoutASandbox(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	c := New(Config{Cache: t.TempDir()})
	if c.Sandbox() == nil || c.Browser() == nil {
		t.Error("a sandbox or browser was found on an empty PATH")
	}
	runCase{"no sandbox", files{"test_a.py": "", "a.json": "1"},
		[]string{"JSON syntax: passed", "Python syntax: not run", "Python tests: not run"}, "bubblewrap"}.check(t, c)
}

func TestAMissingInterpreterIsNoFailure(t *testing.T) {
	c := sandboxed(t)
	t.Setenv("PATH", t.TempDir())
	runCase{"no Python", files{"a.py": ""}, []string{"Python syntax: not run"}, "Python 3 is not installed"}.check(t, c)
}

func TestCancelledChecksAreNotRun(t *testing.T) {
	c := sandboxed(t, "python3")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got := c.Run(ctx, files{"a.py": ""}.over(t, nil)); len(got) != 1 || got[0].Verdict != work.NotRun {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyTheRequestsOwnSyntaxCounts(t *testing.T) {
	before := files{"tool.json": "{ // why\n\"a\": 1 }", "deploy.yaml": "a: {{ b }}-c: [", "old.js": "let = = 1"}
	for _, test := range []runCase{
		{"untouched", files{"a.json": "1", "attachments/b.json": "{"}, []string{"JSON syntax: passed"}, ""},
		{"comments kept", files{"tool.json": "{ // why\n\"a\": 2 }"}, []string{"JSON syntax: passed"}, ""},
		{"broken beside its comments", files{"tool.json": "{ // why\n\"a\": "}, []string{"JSON syntax: failed tool.json"}, ""},
		{"never was YAML", files{"deploy.yaml": "a: {{ d }}-c: ["}, []string{"YAML syntax: failed before deploy.yaml"}, ""},
	} {
		test.checkOver(t, New(Config{}), before)
	}
}

// unit returns a file of unittest cases, from the name and the one line of each.
func unit(imports string, cases ...string) string {
	text := "import unittest\n" + imports + "\nclass T(unittest.TestCase):\n"
	for pair := range slices.Chunk(cases, 2) {
		text += "    def test_" + pair[0] + "(self):\n        " + pair[1] + "\n"
	}
	return text
}

// testPython holds with pytest and without.
func testPython(t *testing.T, c *Checker) {
	const sound = "Python syntax: passed"
	total := unit("from price import total", "total", "self.assertEqual(total(), 3)")
	for _, test := range []runCase{
		{"indentation", files{"a.py": "if 1:\npass\n", "json.py": "raise SystemExit"}, []string{"Python syntax: failed a.py"}, "a.py: line 2"},
		{"passes", files{"price.py": "def total(): return 3", "test_price.py": total}, []string{sound, "Python tests: passed"}, "1 passed"},
		{"fails", files{"price.py": "def total(): return 2", "test_price.py": total}, []string{sound, "Python tests: failed test_price.py::T::test_total"}, "2 != 3"},
		{"in a package", files{"a/__init__.py": "", "a/b.py": "x = 1", "a/b_test.py": unit("from .b import x", "x", "assert x", "y", "self.skipTest('')")},
			[]string{sound, "Python tests: passed"}, "1 passed, 1 skipped"},
		{"module under test is missing", files{"test_price.py": total}, []string{sound, "Python tests: failed test_price.py"}, "No module named 'price'"},
		{"library is missing", files{"test_lexing.py": unit("import lexing.all", "a", "pass"), "test_b.py": unit("", "b", "pass")},
			[]string{sound, "Python tests: not run"}, "1 passed; some need lexing"},
		{"program is missing", files{"test_a.py": unit("import subprocess", "a", "subprocess.run(['no-such-oven'])")}, []string{sound, "Python tests: not run"}, "need no-such-oven"},
		{"no tests", files{"test_a.py": "import unittest"}, []string{sound, "Python tests: not run"}, "no test ran"},
		{"leaves early", files{"test_a.py": unit("import os", "a", "os._exit(0)")}, []string{sound, "Python tests: failed test_a.py::T::test_a"}, "ended early"},
	} {
		test.check(t, c)
	}
	before := files{"price.py": "X = 1", "test_a.py": unit("from price import X", "old", "assert X == 0", "new", "assert X == 1, 'X is %d' % X")}
	for _, test := range []runCase{
		{"red before", files{"notes.md": "A"}, []string{"Python tests: failed before test_a.py::T::test_old"}, "1 passed, 1 failed"},
		{"and a new failure", files{"price.py": "X = 2"}, []string{sound, "Python tests: failed test_a.py::T::test_new"}, "too: test_a.py::T::test_old"},
	} {
		test.checkOver(t, c, before)
	}
}

func TestPython(t *testing.T) {
	t.Parallel()
	testPython(t, sandboxed(t, "python3"))
}

func TestPytest(t *testing.T) {
	t.Setenv("PATH", "/usr/bin:/bin")
	c := sandboxed(t, "python3")
	if err := exec.Command("python3", "-c", "import pytest").Run(); err != nil {
		t.Skip("the system's python3 has no pytest")
	}
	testPython(t, c)
	runCase{"its own settings", files{
		"pytest.ini":           "[pytest]\ntestpaths = tests\naddopts = --no-such-plugin",
		"src/shop/__init__.py": "total = sum", "examples/test_broken.py": "assert False",
		"tests/conftest.py":  "import pytest\n@pytest.fixture\ndef loaf(): return 1",
		"tests/test_shop.py": "import pytest, shop\n@pytest.mark.parametrize('n', [1, 2])\ndef test_total(n, loaf): assert shop.total([n, loaf]) == 2",
	}, []string{"Python syntax: passed", "Python tests: failed tests/test_shop.py::test_total[2]"}, "1 passed, 1 failed"}.check(t, c)
}

func TestATimeOutIsNoFailure(t *testing.T) {
	t.Parallel()
	c := sandboxed(t, "python3")
	c.testTime = 3 * time.Second
	spin := files{"test_a.py": unit("import time", "spin", "time.sleep(100)")}
	runCase{"hangs", files{"a.md": ""}, []string{"Python tests: not run"}, "stopped because it ran for more than 3s"}.checkOver(t, c, spin)
}

func TestTestsAreNotRunAgainOnTheSameFiles(t *testing.T) {
	t.Parallel()
	c, random := sandboxed(t, "python3"), files{"test_a.py": unit("import os", "a", "assert False, os.urandom(8).hex()")}
	output := func() string { return c.Run(t.Context(), random.over(t, nil))[1].Output }
	first, again := output(), output()
	random["data.txt"] = "new"
	if changed := output(); first != again || first == changed {
		t.Errorf("first %q, again %q, after a change %q", first, again, changed)
	}
}

func TestLongOutputKeepsBothEnds(t *testing.T) {
	c := sandboxed(t, "python3")
	results := c.Run(t.Context(), files{"test_a.py": unit("", "a", "raise ValueError('é' * 100000 + 'the end')")}.over(t, nil))
	if got := results[1].Output; len(got) > 13<<10 || !strings.Contains(got, "the end") || !strings.Contains(got, "left out") {
		t.Errorf("got %d bytes: %.200s", len(got), got)
	}
}

func TestNode(t *testing.T) {
	t.Parallel()
	c, sound := sandboxed(t, "node", "npm"), []string{"JSON syntax: passed", "JavaScript syntax: passed"}
	script := "const test = require('node:test'), assert = require('node:assert');\ntest('adds up', () => assert.equal(1 + 1, SUM));"
	passing, failing := strings.Replace(script, "SUM", "2", 1), strings.Replace(script, "SUM", "3", 1)
	for _, test := range []runCase{
		{"npm test passes", files{"web/package.json": `{"scripts": {"test": "node --test"}}`, "web/a.test.js": passing},
			append(sound, "Node tests in web: passed"), "1 passed"},
		{"no package.json", files{"a.test.js": failing}, []string{sound[1], "Node tests: failed adds up"}, "2 == 3"},
		{"does not load", files{"a.test.js": "require('node:test'); oven();"}, []string{sound[1], "Node tests: failed a.test.js"}, "oven is not defined"},
		{"runner not installed", files{"package.json": `{"scripts": {"test": "vitest"}}`, "a.test.js": ""}, append(sound, "Node tests: not run"), "need vitest"},
		{"library not installed", files{"package.json": `{"scripts": {"test": "node --test"}, "dependencies": {"@a/b": "github:a/b"}}`, "a.test.js": "require('@a/b/c')"},
			append(sound, "Node tests: not run"), "need @a/b"},
		{"npm's placeholder", files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}, sound[:1], ""},
	} {
		test.check(t, c)
	}
}

func TestGo(t *testing.T) {
	t.Parallel()
	c, sound := sandboxed(t, "go"), "Go syntax: passed"
	test := func(body string) string {
		return "package a\nimport \"testing\"\nfunc TestSum(t *testing.T) {" + body + "}"
	}
	const old, fresh = `t.Run("old", func(t *testing.T) { t.Fail() }); t.Run("fine", func(*testing.T) {});`, `t.Run("new", func(t *testing.T) { t.Error("got 2") })`
	for _, test := range []runCase{
		{"passes", files{"a_test.go": test("")}, []string{sound, "Go tests: passed"}, "1 passed"},
		{"fails", files{"api/go.mod": "module api", "api/b/a_test.go": test(`panic("burnt")`)}, []string{sound, "Go tests in api: failed b.TestSum"}, "burnt"},
		{"does not compile", files{"go.mod": "module a", "a_test.go": "package a\nvar x int = y"}, []string{sound, "Go tests: failed a"}, "undefined: y"},
		{"imports what it lacks", files{"go.mod": "module example.com/a", "a_test.go": "package a\nimport _ \"example.com/a/b\""},
			[]string{sound, "Go tests: failed example.com/a"}, "example.com/a/b"},
		{"needs a download", files{"go.mod": "module a\ngo 1.21\nrequire example.com/b v1.0.0", "a_test.go": "package a\nimport _ \"example.com/b\""},
			[]string{sound, "Go tests: not run"}, "need example.com/b"},
	} {
		test.check(t, c)
	}
	runCase{"a new case of a test that was red", files{"a_test.go": test(old + fresh)}, []string{sound, "Go tests: failed TestSum/new"}, "1 passed, 2 failed"}.
		checkOver(t, c, files{"a_test.go": test(old)})
}
