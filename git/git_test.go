package git

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/transport"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newRepo(t *testing.T) *Repo {
	r := Open(filepath.Join(t.TempDir(), "repo"), Options{
		Private: func(string) bool { return false }, User: func() User { return User{} },
		MaxFileSize: 1 << 20, MaxFiles: 1000, MaxSize: 1 << 20,
	})
	must(t, r.Init())
	must(t, r.Sync())
	return r
}

func commitFile(r *Repo, path, text string) error {
	e := Entry{Regular, HashBlob([]byte(text)), int64(len(text))}
	_, err := r.Commit(r.tree.With(map[string]Entry{path: e}), map[Hash][]byte{e.Hash: []byte(text)}, Author{"Leo", "leo@example.com"}, "Write "+path)
	return err
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, []byte(text), 0o666))
}

// realGit returns git's output and whether it succeeded.
func realGit(t *testing.T, dir string, args ...string) (string, bool) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	cmd := exec.Command("git", append([]string{"-c", "user.name=Pat", "-c", "user.email=pat@example.com"}, args...)...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.Output()
	return string(out), err == nil
}

func TestTreeFollowsAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var tree *Tree
	want := map[string]Entry{}
	for step := range 2000 {
		path := []string{"a", "a.b", "a/b", "a/b/c", "a/c", "b", "b/a/a"}[random.IntN(7)]
		before, edits := maps.Clone(want), map[string]Entry{path: {}}
		delete(want, path)
		if random.IntN(3) > 0 {
			for other := range want {
				if strings.HasPrefix(other, path+"/") || strings.HasPrefix(path, other+"/") {
					edits[other] = Entry{}
					delete(want, other)
				}
			}
			want[path] = Entry{Regular, HashBlob(fmt.Append(nil, step)), 1}
			edits[path] = want[path]
		}
		next := tree.With(edits)
		for _, d := range Compare(tree, next) {
			before[d.Path] = d.New
			if !d.New.Exists() {
				delete(before, d.Path)
			}
		}
		if files, size := next.Total(); !maps.Equal(before, want) || files != len(want) || size != int64(files) {
			t.Fatalf("step %d: %d files, deltas give %v, want %v", step, files, before, want)
		}
		tree = next
	}
}

func TestCommitGivesWayToGit(t *testing.T) {
	r := newRepo(t)
	must(t, commitFile(r, "a", "a"))
	realGit(t, r.dir, "commit", "--allow-empty", "-m", "Pat was first")
	if err := commitFile(r, "b", "b"); !errors.Is(err, ErrMoved) {
		t.Fatal(err)
	}
	must(t, r.Sync())
	must(t, commitFile(r, "b", "b"))
	if log, _ := realGit(t, r.dir, "log", "--format=%an"); log != "Leo\nPat\nLeo\n" {
		t.Fatal(log)
	}
}

func TestGitsLockIsNeverBroken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRepo(t)
		writeFile(t, r.gitPath(indexLock), "")
		if err := commitFile(r, "a", "a"); !errors.Is(err, ErrBusy) {
			t.Fatal(err)
		}
		must(t, r.Sync())
		must(t, os.Remove(r.gitPath(indexLock)))
		must(t, commitFile(r, "a", "a"))
	})
}

func TestFailedCheckoutIsFinishedOnceMended(t *testing.T) {
	r := newRepo(t)
	must(t, commitFile(r, "a", "a"))
	late := Entry{Regular, HashBlob([]byte("late")), 4}
	if _, err := r.Commit(r.tree.With(map[string]Entry{"b": late}), nil, Author{}, "Unreadable"); !errors.Is(err, ErrDamaged) {
		t.Fatal(err)
	}
	if err := r.Sync(); !errors.Is(err, ErrDamaged) {
		t.Fatal(err)
	}
	b := r.newBatch()
	_, err := r.objects.write(b, plumbing.BlobObject, []byte("late"))
	must(t, errors.Join(err, b.flush()))
	must(t, r.Sync())
	if content, _ := readFile(r.workPath("b")); string(content) != "late" || exists(r.gitPath(indexLock)) {
		t.Fatalf("b holds %q, or the lock is left", content)
	}
}

func TestCloneRefusesTreesThatLeaveTheFolder(t *testing.T) {
	for _, name := range []string{"..", ".git", ".GIT"} {
		source := newRepo(t)
		b := source.newBatch()
		blob, err := source.objects.write(b, plumbing.BlobObject, nil)
		must(t, err)
		commit, _, err := source.writeCommit(b, newTree([]node{{name: name, Entry: Entry{Mode: Regular, Hash: blob}}}), Author{}, "Unsafe")
		must(t, err)
		must(t, source.MoveBranch(mainBranch, Hash{}, commit))
		clone := Open(filepath.Join(t.TempDir(), "clone"), source.options)
		if err := clone.Clone(t.Context(), source.dir, Credentials{}); err == nil || exists(clone.dir) {
			t.Fatalf("%s was cloned: %v", name, err)
		}
	}
}

func TestPlainHTTPIsForLoopbackOnly(t *testing.T) {
	for url, ok := range map[string]bool{"http://example.com/a": false, "git://example.com/a": false, "http://[::1]:80/a": true, "https://example.com/a": true} {
		if _, err := parseURL(url); (err == nil) != ok {
			t.Errorf("%s: %v", url, err)
		}
	}
}

func TestIgnoreAgreesWithGit(t *testing.T) {
	paths := []string{"a.log", "b.txt", "src/a.log", "src/b.txt", "src/out/b.txt", "out/a.log", "out/src/c", "doc/out", "#c", "c "}
	patterns := []string{
		"*.log", "!a.log", "out", "out/", "/out", "!out/", "src/*", "!src/out", "**/out/*.txt", "src/**", "*", "!*/", "!src",
		"src/**/b.txt", "[!a].*", "?.txt\r", `\#c`, "#c", `c\ `, "b.txt  ", "/*.txt", "**/src", "out/**/c",
	}
	r, random := newRepo(t), rand.New(rand.NewPCG(2, 2))
	for _, path := range paths {
		writeFile(t, r.workPath(path), "")
	}
	for range 100 {
		rules := map[string]string{}
		for _, file := range []string{".gitignore", "src/.gitignore", ".git/" + excludeFile} {
			for range random.IntN(4) {
				rules[file] += patterns[random.IntN(len(patterns))] + "\n"
			}
			writeFile(t, r.workPath(file), rules[file])
		}
		out, _ := realGit(t, r.dir, "ls-files", "--others", "--exclude-standard")
		ignore := NewIgnore(r.Excludes, r.readRuleFile)
		for _, path := range paths {
			if got := ignore.Match(path, false); got == slices.Contains(strings.Split(out, "\n"), path) {
				t.Fatalf("%q ignored: %v, unlike in git, under %q", path, got, rules)
			}
		}
	}
}

func TestLineEndingsAgreeWithGit(t *testing.T) {
	paths, texts := []string{"a.bat", "b c.txt", "src/a.bat", "src/deep/c"}, []string{"a\r\nb\n", "a\nb\n", "a\rb\r\n", "\x00\r\n"}
	patterns := []string{"*", "*.bat", "/a.bat", "src/*", "src/**", "deep/", `"b c.txt"`, "b[[:space:]]c.txt", "**/deep/c"}
	settings := []string{"text", "-text", "!text", "text=auto", "eol=crlf", "eol=lf", "text eol=crlf", "text=auto eol=crlf", "binary", "crlf=input", "win"}
	r, random := newRepo(t), rand.New(rand.NewPCG(3, 3))
	for range 40 {
		rules := map[string]string{".gitattributes": "[attr]win text eol=crlf\n"}
		for _, file := range []string{".gitattributes", "src/.gitattributes"} {
			for range 1 + random.IntN(4) {
				rules[file] += patterns[random.IntN(len(patterns))] + " " + settings[random.IntN(len(settings))] + "\n"
			}
			writeFile(t, r.workPath(file), rules[file])
		}
		path, text := paths[random.IntN(len(paths))], texts[random.IntN(len(texts))]
		writeFile(t, r.workPath(path), text)
		c := NewAttributes(r.readRuleFile).Of(path)
		stored := c.Stored([]byte(text), func() []byte { return nil })
		id, _ := realGit(t, r.dir, "hash-object", "-w", path)
		out, _ := realGit(t, r.dir, "cat-file", "--filters", "--path="+path, strings.TrimSpace(id))
		if HashBlob(stored).String() != strings.TrimSpace(id) || string(c.CheckedOut(stored)) != out {
			t.Fatalf("%s holding %q is stored as %q and checked out as %q, unlike in git, under %q", path, text, stored, c.CheckedOut(stored), rules)
		}
	}
}

func TestAncestryAgreesWithAWholeWalk(t *testing.T) {
	r, random := newRepo(t), rand.New(rand.NewPCG(4, 4))
	commits, ancestors := []Hash{{}}, map[Hash]map[Hash]bool{}
	recent := func() Hash { return commits[len(commits)-1-random.IntN(min(len(commits), 5))] }
	for n := range 40 { // all within a second or so, which leaves the walk no order to go by
		first, second := recent(), []Hash{recent(), {}}[random.IntN(2)]
		h, err := r.Store(nil, nil, Author{}, fmt.Sprint(n), first, second)
		must(t, err)
		ancestors[h] = map[Hash]bool{h: true}
		maps.Copy(ancestors[h], ancestors[first])
		maps.Copy(ancestors[h], ancestors[second])
		commits = append(commits, h)
	}
	for a := range ancestors {
		for b := range ancestors {
			contains, err := r.Contains(a, b)
			must(t, err)
			base, err := r.MergeBase(a, b)
			must(t, err)
			shared := func(h Hash) bool { return ancestors[a][h] && ancestors[b][h] }
			better := slices.ContainsFunc(commits, func(h Hash) bool { return shared(h) && h != base && (base.IsZero() || ancestors[h][base]) })
			if contains != ancestors[a][b] || better || !base.IsZero() && !shared(base) {
				t.Fatalf("%s and %s: contains %v, base %s", a, b, contains, base)
			}
		}
	}
}

// silentTransport connects to nothing, and waits.
type silentTransport struct{ transport.Transport }

func (silentTransport) NewUploadPackSession(*transport.Endpoint, transport.AuthMethod) (transport.UploadPackSession, error) {
	<-time.After(time.Hour)
	return nil, errors.New("too late")
}

func TestASilentRemoteIsGivenUpOn(t *testing.T) {
	r := newRepo(t)
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		err := withRemote(t.Context(), "http://127.0.0.1:1/a", Credentials{}, func(ctx context.Context, rm *remote) error {
			rm.transport = silentTransport{}
			_, err := r.fetch(ctx, rm, "")
			return err
		})
		if !errors.Is(err, errSilent) || time.Since(began) != longestSilence {
			t.Errorf("after %s: %v", time.Since(began), err)
		}
		<-time.After(time.Hour)
	})
}
