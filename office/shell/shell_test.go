package shell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"deskforce/office/project"
	"deskforce/office/sandbox"
	"deskforce/office/work"
)

type files map[string]string

// A bench is a folder with the draft that its commands work on.
type bench struct {
	*Folder
	t     testing.TB
	draft *project.Draft
}

func newRunner(t testing.TB) *Runner {
	t.Helper()
	dir := t.TempDir()
	r := New(dir, sandbox.New(sandbox.Config{Private: []string{dir}}))
	if err := r.Sandbox.Check(); err != nil {
		t.Skip(err)
	}
	return r
}

func open(t testing.TB, r *Runner, name string, initial files) *bench {
	t.Helper()
	var changes []work.Change
	for path, content := range initial {
		changes = append(changes, work.Change{Path: path, Content: []byte(content)})
	}
	draft, err := project.NewStore(t.TempDir(), func(string) string { return "" }).Draft(name, "", changes)
	must(t, err)
	b := &bench{r.Folder(name), t, draft}
	t.Cleanup(func() { must(t, b.Close()) })
	return b
}

// try runs a command and throws its changes away.
func (b *bench) try(line string) Result {
	b.t.Helper()
	result, err := b.Run(b.t.Context(), b.draft, Command{Line: line, Take: Hold})
	must(b.t, err)
	return result
}

// keep runs a command and takes its changes into the draft.
func (b *bench) keep(line string) Result {
	b.t.Helper()
	result := b.try(line)
	b.draft.Apply(result.Changes)
	return result
}

func changed(r Result) files {
	all := files{}
	for _, c := range r.Changes {
		switch {
		case c.Deleted:
			all[c.Path] = "(deleted)"
		case c.Mode == work.ExecutableFile:
			all[c.Path] = "(executable) " + string(c.Content)
		default:
			all[c.Path] = string(c.Content)
		}
	}
	return all
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func entries(t testing.TB, dir string) (names []string) {
	t.Helper()
	all, err := os.ReadDir(dir)
	must(t, err)
	for _, entry := range all {
		names = append(names, entry.Name())
	}
	return names
}

func TestWhatComesBack(t *testing.T) {
	r := newRunner(t)
	initial := files{"a.txt": "aaa", "b.txt": "bbb", "src/c.txt": "c", ".gitignore": "dist/\n*.log\n", "dist/kept.js": "1", "node_modules/own/x.js": "1"}
	for _, test := range []struct {
		line string
		want files
		left string
	}{
		{"cat a.txt; touch b.txt; cp src/c.txt /tmp/c; mv /tmp/c src/c.txt; mkdir empty", files{}, ""},
		{`printf '\0\377' >new.bin; printf x >>a.txt; rm b.txt`, files{"new.bin": "\x00\xff", "a.txt": "aaax", "b.txt": "(deleted)"}, ""},
		{"chmod +x a.txt", files{"a.txt": "(executable) aaa"}, ""},
		{"touch -r a.txt b.txt; cp -p b.txt a.txt", files{"a.txt": "bbb"}, ""},
		{"rm -r src a.txt; printf s >src; mkdir a.txt; printf d >a.txt/d", files{"src": "s", "src/c.txt": "(deleted)", "a.txt": "(deleted)", "a.txt/d": "d"}, ""},
		{"printf 2 >dist/kept.js; printf 2 >node_modules/own/x.js", files{"dist/kept.js": "2", "node_modules/own/x.js": "2"}, ""},
		{"mkdir -p .git src/__pycache__ node_modules/b; touch .git/HEAD src/__pycache__/c node_modules/b/i.js x.pyc", files{}, ""},
		{"touch dist/new.js", files{}, `"dist/new.js" is not kept: git ignores it here.`},
		{"printf out >src/.gitignore; mkdir src/out; touch src/out/1", files{"src/.gitignore": "out"}, `"src/out" is not kept: git ignores it here.`},
		{"ln -s a.txt link", files{}, `"link" is not kept: links and special files do not come back.`},
		{"mkfifo src/.gitignore; touch src/n", files{"src/n": ""}, `"src/.gitignore" is not kept: links and special files do not come back.`},
		{"ln -sf b.txt a.txt", files{}, `"a.txt" stays as it was: links and special files do not come back.`},
		{"truncate -s 26M big", files{}, `"big" is not kept: it is over 25 MB.`},
		{"printf x >src/d; chmod 0 src/d src .", files{"src/d": "x"}, ""},
		{"seq 10001 | xargs touch", files{}, "None of its changes is kept, and /tmp was emptied: it wrote more than 10000 files or 200 MB into the project."},
	} {
		t.Run(test.line, func(t *testing.T) {
			b := open(t, r, "shop", initial)
			got := b.try(test.line)
			equal(t, got.Exit, 0)
			equal(t, changed(got), test.want)
			equal(t, strings.Join(got.Left, "\n"), test.left)

			again := b.try("cat a.txt b.txt src/c.txt dist/kept.js; [ -x a.txt ] || [ -L a.txt ] || [ -e new.bin ] || echo")
			equal(t, again.Output, "aaabbbc1\n")
		})
	}
}

func TestTheFolderFollowsTheDraft(t *testing.T) {
	b := open(t, newRunner(t), "shop", files{"old/a.txt": "a", "b.txt": "b", ".gitignore": "build"})
	b.keep("printf '#!/bin/sh\necho ran' >go.sh; chmod +x go.sh; touch -d 2001-01-01 go.sh; echo built >build; echo kept >/tmp/t; ln -s old new")
	_, err := b.draft.Delete("old/a.txt")
	must(t, err)
	for _, path := range []string{"b.txt", "new/c.txt"} {
		_, err = b.draft.Write(path, []byte("written\n"))
		must(t, err)
	}
	equal(t, b.try("./go.sh; date -r go.sh +%Y; cat build /tmp/t b.txt new/c.txt; echo *"),
		Result{Output: "ran\n2001\nbuilt\nkept\nwritten\nwritten\nb.txt build go.sh new\n"})
}

func TestExitStatusAndBothEndsOfTheOutput(t *testing.T) {
	got := open(t, newRunner(t), "", nil).try(`echo first; seq 100000; printf 'last \377\0' >&2; [[ a == b ]] || exit 3`)
	equal(t, got.Exit, 3)
	equal(t, got.Output[:6], "first\n")
	equal(t, got.Output[len(got.Output)-8:], "last \ufffd")
	if len(got.Output) > 2*outputEnd+100 {
		t.Errorf("got %d bytes", len(got.Output))
	}
}

func TestACommandThatRunsOutOfTimeKeepsWhatItWrote(t *testing.T) {
	b := open(t, newRunner(t), "", nil)
	got, err := b.Run(t.Context(), b.draft, Command{Line: "printf half >a; sleep 600", Time: time.Second, Take: Hold})
	must(t, err)
	equal(t, got.Stopped, "it ran for more than 1s")
	equal(t, changed(got), files{"a": "half"})
	equal(t, limits(time.Hour).Time, MaxTime)
}

func TestNothingStaysOnDisk(t *testing.T) {
	r := newRunner(t)
	b := open(t, r, "shop", files{"a": "a"})
	b.try("mkdir -p node_modules/locked/in; chmod 0 node_modules/locked")
	must(t, b.Close())
	equal(t, entries(t, r.work), nil)

	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err := b.Run(ctx, b.draft, Command{Line: "touch b; sleep 600"})
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	equal(t, entries(t, r.work), nil)

	b.try("true")
	must(t, New(filepath.Dir(r.work), r.Sandbox).Sweep())
	equal(t, entries(t, filepath.Dir(r.work)), nil)
}

func TestEachProjectHasItsOwnBoundedBuildCache(t *testing.T) {
	r := newRunner(t)
	r.builds.maxCount, r.builds.maxSize = 2, 1<<20
	in := func(name, line string) string {
		b := open(t, r, name, files{"a.go": "package a"})
		defer func() { must(t, b.Close()) }()
		return b.try("cd $GOCACHE; " + line).Output
	}
	in("one", "touch secret")
	equal(t, in("two", "ls"), "")
	equal(t, in("one", "ls"), "secret\n")
	in("three", "true")
	equal(t, entries(t, r.builds.dir), []string{"project-one", "project-three"})
	in("one", "head -c 2000000 /dev/zero >large")
	equal(t, entries(t, r.builds.dir), []string{"project-three"})
}

func TestProgramsAreListed(t *testing.T) {
	r := newRunner(t)
	list, err := r.Programs(t.Context())
	must(t, err)
	if !strings.Contains(list, "awk") {
		t.Errorf("got %q", list)
	}
	t.Log(list)
}

// BenchmarkCommand times a command that changes one file, with the sandbox's start and the taking of the
// change into the draft. The first command of a round also copies the project.
func BenchmarkCommand(b *testing.B) {
	r := newRunner(b)
	for _, count := range []int{20, 5000} {
		initial := files{}
		for i := range count {
			initial[fmt.Sprintf("pkg%d/file%d.txt", i/25, i)] = strings.Repeat(fmt.Sprintf("%7d\n", i), 1000)
		}
		folder := open(b, r, "shop", initial)
		folder.try("true")
		b.Run(fmt.Sprintf("files=%d", count), func(b *testing.B) {
			for b.Loop() {
				equal(b, len(folder.keep("echo more >>log.txt").Changes), 1)
			}
		})
		b.Run(fmt.Sprintf("files=%d/first", count), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				must(b, folder.Close())
				b.StartTimer()
				folder.keep("echo more >>log.txt")
			}
		})
	}
}

func TestAToolkitUnderTmpIsSeenAndItsPlaceCannotBeRedirected(t *testing.T) {
	top, err := os.MkdirTemp("/tmp", "toolkit")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(top)) })
	prefix, outside := filepath.Join(top, "env"), t.TempDir()
	must(t, os.MkdirAll(prefix+"/bin", 0o755))
	must(t, os.WriteFile(prefix+"/bin/knead", []byte("#!/bin/sh\necho kneaded\n"), 0o755))
	r := newRunner(t)
	r.Sandbox = sandbox.New(sandbox.Config{Toolkit: func() string { return prefix }})
	b := open(t, r, "shop", nil)
	equal(t, b.try(fmt.Sprintf("knead && mv %s /tmp/moved && ln -s /oldroot%s %[1]s", top, outside)).Output, "kneaded\n")
	equal(t, b.try("knead").Output, "kneaded\n")
	if made, _ := os.ReadDir(outside); len(made) > 0 {
		t.Errorf("made outside the sandbox: %v", made)
	}
}
