package project

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"deskforce/git"
)

func TestCreate(t *testing.T) {
	f := newStore(t)
	equal(t, f.Exists(name), false)
	must(t, os.MkdirAll(f.path(".git/objects"), 0o777)) // as a crash leaves it
	must(t, f.Create(name))
	f.land(files{"a": "a"})
	must(t, f.Create(name))
	f.expect(files{"a": "a"})
	equal(t, f.Exists("BAKERY"), true)
	for _, bad := range []string{"", "..", "../out", "a/b"} {
		expectMistake(t, f.Create(bad), "cannot be a project's name")
	}
}

func TestHandEditsAreCommittedAsThePersons(t *testing.T) {
	f := newStore(t)
	f.env["HOME"] = t.TempDir()
	writeFiles(t, f.env["HOME"], files{".gitconfig": "[user]\nname = Robin\n", ".config/git/ignore": "*.swp\n"})
	must(t, f.Create(name))
	f.land(files{"same-size": "aaa", "removed/x": "x", "to-folder": "x", "to-file/x": "x"})
	d := f.draft(files{"leo": "leo"})
	f.byHand(files{"removed": gone, "to-folder": gone, "to-file": gone})
	edits := files{"same-size": "bbb", "to-folder/y": "y", "to-file": "y", "new/deep/z": "z"}
	f.byHand(edits)
	f.byHand(files{"a.swp": ""})

	equal(t, f.commit(d).Paths, []string{"leo"})
	equal(t, f.git("log", "--format=%an"), "Leo\nRobin\nLeo")
	f.byHand(files{"a.swp": gone})
	edits["leo"] = "leo"
	f.expect(edits)
}

func TestEditWithItsTimeSetBackIsSeen(t *testing.T) {
	f := newProject(t, files{"a": "old"})
	info, err := os.Stat(f.path("a"))
	must(t, err)
	// Syncs for long enough that the file is trusted without being read.
	for time.Since(info.ModTime()) < 50*time.Millisecond {
		f.sync()
	}
	f.land(files{"b": "b"})
	f.byHand(files{"a": "new"})
	must(t, os.Chtimes(f.path("a"), info.ModTime(), info.ModTime()))
	f.restart()
	f.expect(files{"a": "new", "b": "b"})
}

func TestWhatIsNeverCommitted(t *testing.T) {
	f := newProject(t, files{".gitignore": "node_modules/\n"})
	head := f.sync()
	f.byHand(files{".env": "KEY=1", "app [1]/.env.local": "KEY=1", "node_modules/a": "a", "nested/a": "a", "video": ""})
	must(t, os.Truncate(f.path("video"), MaxFileSize+1))
	must(t, os.Symlink(".env", f.path("link")))
	must(t, syscall.Mkfifo(f.path("pipe"), 0o666))
	runGit(t, f.path("nested"), "init", "--quiet")
	equal(t, f.sync(), head)
	f.expect(files{".gitignore": "node_modules/\n"})

	f.byHand(files{"video": "short"})
	f.expect(files{".gitignore": "node_modules/\n", "video": "short"})
}

func TestTooManyFilesByHand(t *testing.T) {
	f := newProject(t, files{"a": "a"})
	f.restart()
	f.options.MaxFiles = 2
	f.byHand(files{"deps/1": "", "deps/2": ""})
	_, err := f.Head(name, f.branch)
	expectError(t, err, "list them in .gitignore")
	f.byHand(files{".gitignore": "deps"})
	f.expect(files{"a": "a", ".gitignore": "deps"})
}

func TestAPersonUsesRealGit(t *testing.T) {
	f := newProject(t, files{"a": "a"})
	d := f.draft(files{"leo": "leo"})
	f.git("branch", "--move", "pat/topic")
	f.byHand(files{"pat": "pat"})
	f.git("add", "pat")
	f.git("commit", "--quiet", "-m", "Mine")
	f.git("gc", "--quiet", "--prune=now")
	equal(t, contentsOf(t, d), files{"a": "a", "leo": "leo"})
	f.commit(d)
	f.git("gc", "--quiet", "--prune=now")
	f.expect(files{"a": "a", "leo": "leo", "pat": "pat"})
	equal(t, f.git("log", "--format=%an"), "Leo\nPat\nLeo")

	f.git("reset", "--quiet", "--hard", "HEAD~2")
	f.git("rm", "--quiet", "--cached", "a")
	f.expect(files{"a": "a"})
	equal(t, f.git("log", "--format=%an"), "Leo")
}

func TestCommitsDuringGitGC(t *testing.T) {
	f := newProject(t, files{"dir/kept": "kept"})
	gc := gitCommand(t, f.Dir(name), "gc", "--quiet")
	must(t, gc.Start())
	done := make(chan error, 1)
	go func() { done <- gc.Wait() }()
	count := 0
	for running := true; running; running = len(done) == 0 {
		count++
		f.land(files{"n": fmt.Sprint(count)})
		equal(t, contentsOf(t, f.draft(nil))["dir/kept"], "kept")
	}
	equal(t, f.git("rev-list", "--count", "HEAD"), fmt.Sprint(count+1))
	expectSound(t, f.Dir(name))
}

func TestUnfinishedGitWorkIsLeftAlone(t *testing.T) {
	f := newProject(t, files{"a": "a"})
	f.git("checkout", "--quiet", "-b", "other")
	f.byHand(files{"a": "other"})
	f.git("commit", "--quiet", "--all", "-m", "Mine")
	f.git("checkout", "--quiet", "main")
	f.land(files{"a": "main"})
	for _, steps := range [][2][]string{{{"merge", "other"}, {"merge", "--abort"}}, {{"rebase", "other"}, {"rebase", "--abort"}}} {
		expectError(t, gitCommand(t, f.Dir(name), steps[0]...).Run(), "exit status 1")
		if _, err := f.Head(name, f.branch); !errors.Is(err, git.ErrBusy) {
			t.Fatalf("during %s: %v", steps[0], err)
		}
		f.git(steps[1]...)
		f.expect(files{"a": "main"})
	}
}

func TestDamageIsNamedAndMended(t *testing.T) {
	for label, c := range map[string]struct {
		damage files
		want   error
	}{
		"folder deleted":  {files{".": gone}, git.ErrMissing},
		".git deleted":    {files{".git": gone}, git.ErrDamaged},
		"objects deleted": {files{".git/objects": gone}, git.ErrDamaged},
		"branch deleted":  {files{".git/refs/heads/main": gone}, git.ErrDamaged},
		"branch emptied":  {files{".git/refs/heads/main": ""}, git.ErrDamaged},
		"HEAD garbled":    {files{".git/HEAD": "junk"}, git.ErrDamaged},
	} {
		t.Run(label, func(t *testing.T) {
			f := newProject(t, files{"a": "a"})
			backup := filepath.Join(t.TempDir(), "backup")
			must(t, f.Backup(name, backup))
			f.byHand(c.damage)
			_, err := f.Head(name, f.branch)
			equal(t, errors.Is(err, c.want), true)
			expectError(t, err, "projects/"+name)
			expectError(t, err, "from a backup")

			f.byHand(files{".": gone})
			must(t, os.Rename(backup, f.Dir(name)))
			f.land(files{"b": "b"})
			f.expect(files{"a": "a", "b": "b"})
		})
	}
}

func TestLostIndexIsRebuilt(t *testing.T) {
	f := newProject(t, files{"a": "a"})
	for _, index := range []string{"", "junk", gone} {
		f.byHand(files{".git/index": index})
		f.expect(files{"a": "a"})
	}
	equal(t, f.git("rev-list", "--count", "HEAD"), "1")
}

func TestCacheIsBounded(t *testing.T) {
	f := newStore(t)
	for i := range 2 * cachedFiles / projectWeight {
		_, err := f.Head(fmt.Sprint("project-", i), "")
		equal(t, errors.Is(err, git.ErrMissing), true)
	}
	equal(t, len(f.open), cachedFiles/projectWeight)
}

func TestReadingCommitsNothing(t *testing.T) {
	f := newProject(t, files{"a": "a", "b": "b"})
	head := f.sync()
	f.byHand(files{"a": "edited", "b": gone, "c": "c", ".env": "KEY=1"})
	d, err := f.Current(name)
	must(t, err)
	equal(t, contentsOf(t, d), files{"a": "edited", "c": "c"})
	_, err = f.Diff(name, []string{head})
	must(t, err)
	equal(t, f.git("rev-parse", "HEAD"), head)
}

func TestAStateOfGitThatIsNotHandledIsLeftAloneAndNamed(t *testing.T) {
	for named, enter := range map[string]func(*fixture){
		"the branch other is checked out": func(f *fixture) { f.git("checkout", "--quiet", "-b", "other") },
		"a revert is unfinished":          func(f *fixture) { f.git("revert", "--no-commit", "HEAD") },
		"a bisection is unfinished":       func(f *fixture) { f.git("bisect", "start") },
		"b is marked assume-unchanged":    func(f *fixture) { f.git("update-index", "--assume-unchanged", "b") },
		"b is marked skip-worktree":       func(f *fixture) { f.git("update-index", "--skip-worktree", "b") },
		"b goes through the filter lfs":   func(f *fixture) { f.byHand(files{".gitattributes": "b filter=lfs"}) },
		"b goes through the filter crypt": func(f *fixture) { f.byHand(files{".git/info/attributes": "b filter=crypt"}) },
	} {
		f := newProject(t, files{"a": "same", "b": "same"})
		head, d := f.land(files{"c": "c"}), f.draft(files{"d": "d"})
		enter(f)
		f.byHand(files{"b": "password"})
		_, err := f.Commit(d, Deed{By: leo, Key: "k"})
		expectError(t, err, named)
		_, err = f.Current(name)
		expectError(t, err, named)
		equal(t, f.git("rev-parse", "HEAD"), head)
	}
}
