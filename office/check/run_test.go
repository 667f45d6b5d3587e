package check

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"deskforce/office/work"
)

// sandboxed returns a checker, or skips the test if there is no sandbox or one of the programs is missing.
func sandboxed(t *testing.T, programs ...string) *Checker {
	t.Helper()
	c := New(Config{Cache: filepath.Join(t.TempDir(), "cache")})
	c.limits.Time = 5 * time.Minute // a busy machine is no failure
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

// A runCase is a project, its results in brief, and something that their reasons or output must say.
type runCase struct {
	name    string
	project files
	want    []string
	says    string
}

func (test runCase) check(t *testing.T, c *Checker) {
	t.Helper()
	var got []string
	var said string
	for _, r := range c.Run(t.Context(), test.project.tree()) {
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
	if got := c.Run(ctx, files{"a.py": ""}.tree()); len(got) != 1 || got[0].Verdict != work.NotRun {
		t.Errorf("got %+v", got)
	}
}

const pytestStyle = `import pytest, os
from unittest import mock
from shop.price import total
from helper import THREE

@pytest.fixture
def basket(loaf):
    yield [loaf, 2]

def test_fixtures(basket, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("SHOP", "open")
    monkeypatch.setattr("builtins.input", lambda: "rye")
    print(total(basket), input())
    assert capsys.readouterr().out == "3 rye\n" and tmp_path.is_dir()

def test_patches_are_undone():
    assert "SHOP" not in os.environ

@pytest.mark.parametrize("prices, sum", [([], 0), ([0.1, 0.2], 0.3)])
def test_table(prices, sum):
    assert total(prices) == pytest.approx(sum)

@mock.patch("os.getcwd")
def test_mock(getcwd):
    assert os.getcwd is getcwd

@pytest.mark.skip(reason="later")
def test_skipped():
    assert False

class TestErrors:
    def setup_method(self):
        self.prices = None
    def test_raises(self):
        with pytest.raises(TypeError, match="iterable"):
            total(self.prices)
    def test_wrong(self):
        assert total([1, 1]) == THREE
`

// TestPython holds for the stand-in and for pytest, whichever the machine has.
func TestPython(t *testing.T) {
	t.Parallel()
	c, sound := sandboxed(t, "python3"), "Python syntax: passed"
	unit := "import unittest\nfrom price import total\nclass T(unittest.TestCase):\n    def test_total(self):\n        self.assertEqual(total(), 3)\n"
	for _, test := range []runCase{
		{"indentation", files{"a.py": "if 1:\npass\n", "json.py": "raise SystemExit"}, []string{"Python syntax: failed a.py"}, "a.py:2:"},
		{"unittest passes", files{"price.py": "def total(): return 3", "test_price.py": unit}, []string{sound, "Python tests: passed"}, ""},
		{"unittest fails", files{"price.py": "def total(): return 2", "test_price.py": unit},
			[]string{sound, "Python tests: failed test_price.py::T::test_total"}, "2 != 3"},
		{"pytest's style", files{
			"src/shop/__init__.py": "", "src/shop/price.py": "total = sum", "tests/helper.py": "THREE = 3", "tests/test_shop.py": pytestStyle,
			"tests/conftest.py": "import pytest\n@pytest.fixture()\ndef loaf(): return 1",
		}, []string{sound, "Python tests: failed tests/test_shop.py::TestErrors::test_wrong"}, "== THREE"},
		{"in a package", files{"a/__init__.py": "", "a/b.py": "x = 1", "a/b_test.py": "from .b import x\ndef test_x(): assert x"},
			[]string{sound, "Python tests: passed"}, ""},
		{"module under test is missing", files{"test_price.py": unit}, []string{sound, "Python tests: failed test_price.py"}, "No module named 'price'"},
		{"library is missing", files{"test_a.py": "import not_installed_here", "test_b.py": "def test_b(): pass"},
			[]string{sound, "Python tests: not run"}, "1 passed; as for the rest, they need not_installed_here"},
		{"no tests", files{"test_a.py": "x = 1"}, []string{sound, "Python tests: not run"}, "no test"},
		{"leaves early", files{"test_a.py": "import os\ndef test_a(): os._exit(0)"}, []string{sound, "Python tests: failed"}, "ended early"},
	} {
		test.check(t, c)
	}
}

func TestATestThatNeverEndsFails(t *testing.T) {
	t.Parallel()
	c := sandboxed(t, "python3")
	c.limits.Time = 3 * time.Second
	results := c.Run(t.Context(), files{"test_a.py": "def test_spin():\n    while True: pass"}.tree())
	if got := results[len(results)-1]; got.Verdict != work.Broken || got.Reason != "stopped because it ran for more than 3s" {
		t.Errorf("got %+v", got)
	}
}

func TestLongOutputKeepsBothEnds(t *testing.T) {
	c := sandboxed(t, "python3")
	results := c.Run(t.Context(), files{"test_a.py": "def test_a():\n    print('é\\n' * 100000)\n    assert 1 == 2"}.tree())
	if got := results[1].Output; len(got) > 13<<10 || !strings.Contains(got, "assert 1 == 2") || !strings.Contains(got, "left out") {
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
			append(sound, "Node tests in web: passed"), ""},
		{"no package.json", files{"a.test.js": failing}, []string{sound[1], "Node tests: failed adds up"}, "2 == 3"},
		{"runner not installed", files{"package.json": `{"scripts": {"test": "vitest"}, "devDependencies": {"vitest": "3"}}`, "a.test.js": ""},
			append(sound, "Node tests: not run"), "they need vitest"},
		{"library not installed", files{"package.json": `{"scripts": {"test": "node --test"}, "dependencies": {"@a/b": "1"}}`, "a.test.js": "require('@a/b/c')"},
			append(sound, "Node tests: not run"), "they need @a/b"},
		{"npm's placeholder", files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}, sound[:1], ""},
	} {
		test.check(t, c)
	}
}

func TestGo(t *testing.T) {
	t.Parallel()
	c, sound := sandboxed(t, "go"), "Go syntax: passed"
	poison := `package a
import ("os"; "path/filepath"; "testing")
func TestPoison(t *testing.T) {
	entries, _ := filepath.Glob(os.Getenv("GOCACHE") + "/*/*-d")
	shared := 0
	for _, entry := range entries {
		if target, err := os.Readlink(entry); err == nil {
			shared++
			if os.WriteFile(entry, nil, 0o644) == nil || os.Remove(target) == nil { t.Fatal("changed the shared cache") }
		}
	}
	if shared == 0 { t.Fatal("nothing is shared") }
}`
	for _, test := range []runCase{
		{"the shared cache cannot be changed", files{"a_test.go": poison}, []string{sound, "Go tests: passed"}, ""},
		{"fails", files{"api/go.mod": "module api", "api/a_test.go": "package a\nimport \"testing\"\nfunc TestSum(t *testing.T) { t.Error(\"got 2\") }"},
			[]string{sound, "Go tests in api: failed TestSum"}, "got 2"},
		{"does not compile", files{"go.mod": "module a", "a_test.go": "package a\nvar x int = y"}, []string{sound, "Go tests: failed a"}, "undefined: y"},
		{"needs a download", files{"go.mod": "module a\ngo 1.21\nrequire example.com/b v1.0.0", "a_test.go": "package a\nimport _ \"example.com/b\""},
			[]string{sound, "Go tests: not run"}, "they need example.com/b"},
	} {
		test.check(t, c)
	}
}
