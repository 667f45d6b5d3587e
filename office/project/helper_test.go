package project

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"deskforce/git"
)

const name = "bakery"

var leo = Author{"Leo", "leo@example.com"}

// files maps paths to contents, or to gone.
type files map[string]string

const gone = "(deleted)"

// A fixture is a store with one project, named by name.
type fixture struct {
	*Store
	t      testing.TB
	env    map[string]string
	keys   int
	branch string // that drafts land on, in a clone
}

func newStore(t testing.TB) *fixture {
	f := &fixture{t: t, env: map[string]string{}}
	f.Store = NewStore(filepath.Join(t.TempDir(), "projects"), func(key string) string { return f.env[key] })
	return f
}

func newProject(t testing.TB, initial files) *fixture {
	t.Helper()
	f := newStore(t)
	must(t, f.Create(name))
	f.land(initial)
	return f
}

// restart forgets all that is not on disk.
func (f *fixture) restart() { f.Store = NewStore(f.dir, f.getenv) }

func (f *fixture) path(p string) string { return filepath.Join(f.Dir(name), p) }

func (f *fixture) sync() string {
	f.t.Helper()
	head, err := f.Head(name, f.branch)
	must(f.t, err)
	return head
}

// draft starts a draft at HEAD and makes changes in it, removals first.
func (f *fixture) draft(changes files) *Draft {
	f.t.Helper()
	d, err := f.Draft(name, f.sync(), nil)
	must(f.t, err)
	for path, content := range changes {
		if content == gone {
			_, err = d.Delete(path)
			must(f.t, err)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		if changes[path] != gone {
			_, err = d.Write(path, []byte(changes[path]))
			must(f.t, err)
		}
	}
	return d
}

func (f *fixture) commit(d *Draft) Landing {
	f.t.Helper()
	f.keys++
	l, err := f.Commit(d, Deed{Branch: f.branch, By: leo, Message: "Do some work", Key: fmt.Sprint("round-", f.keys)})
	must(f.t, err)
	return l
}

func (f *fixture) land(changes files) string {
	f.t.Helper()
	l := f.commit(f.draft(changes))
	equal(f.t, l.Conflicts, nil)
	return l.Commit
}

func (f *fixture) byHand(changes files) { f.t.Helper(); writeFiles(f.t, f.Dir(name), changes) }

func (f *fixture) git(args ...string) string { f.t.Helper(); return runGit(f.t, f.Dir(name), args...) }

// expect checks that HEAD and the work tree have exactly these files, and that
// real git finds nothing wrong.
func (f *fixture) expect(want files) {
	f.t.Helper()
	equal(f.t, contentsOf(f.t, f.draft(nil)), want)
	for path, content := range want {
		equal(f.t, readFile(f.t, f.path(path)), content)
	}
	expectSound(f.t, f.Dir(name))
}

func expectSound(t testing.TB, dir string) {
	t.Helper()
	equal(t, runGit(t, dir, "--no-optional-locks", "status", "--porcelain"), "")
	equal(t, strings.TrimSuffix(runGit(t, dir, "fsck", "--strict", "--no-dangling"), "notice: HEAD points to an unborn branch (no-checkout)"), "")
}

func contentsOf(t testing.TB, d *Draft) files {
	t.Helper()
	all := files{}
	for _, file := range d.Files() {
		content, err := d.Read(file.Path)
		must(t, err)
		equal(t, file.Size, int64(len(content)))
		all[file.Path] = string(content)
	}
	return all
}

func writeFiles(t testing.TB, dir string, changes files) {
	t.Helper()
	for path, content := range changes {
		if path = filepath.Join(dir, path); content == gone {
			must(t, os.RemoveAll(path))
			continue
		}
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		must(t, os.WriteFile(path, []byte(content), 0o666))
	}
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func gitCommand(t testing.TB, dir string, args ...string) *exec.Cmd {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	cmd := exec.Command("git", append([]string{"-c", "user.name=Pat", "-c", "user.email=pat@example.com"}, args...)...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	return cmd
}

func runGit(t testing.TB, dir string, args ...string) string {
	t.Helper()
	out, err := gitCommand(t, dir, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// lines returns "1\n" up to n, with some replaced.
func lines(n int, replaced map[int]string) string {
	var out strings.Builder
	for i := 1; i <= n; i++ {
		if text, ok := replaced[i]; ok {
			fmt.Fprintln(&out, text)
		} else {
			fmt.Fprintln(&out, i)
		}
	}
	return out.String()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

func expectError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one with %q", err, text)
	}
}

func expectMistake(t testing.TB, err error, text string) {
	t.Helper()
	expectError(t, err, text)
	if _, ok := errors.AsType[Mistake](err); !ok {
		t.Fatalf("%v is not a Mistake", err)
	}
}

// landedAs returns the commit made for key on the current branch, if there is one.
func (s *Store) landedAs(name, key string) (l Landing, ok bool, err error) {
	err = s.synced(name, func(repo *git.Repo) (err error) {
		head, _ := repo.Head()
		l, err = landed(repo, head, git.Hash{}, key)
		return err
	})
	return l, l.Commit != "", err
}
