package project

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"deskforce/office/work"
)

func TestCommitOncePerKey(t *testing.T) {
	f := newProject(t, nil)
	equal(t, f.sync(), "")
	d := f.draft(files{"a.b": "1", "a/b": "2", "a0": ""})
	first, err := f.Commit(d, Deed{By: leo, Message: "Start", Key: "round 7"})
	must(t, err)
	equal(t, first, Landing{Commit: f.git("rev-parse", "HEAD"), Paths: []string{"a.b", "a/b", "a0"}})
	equal(t, f.git("log", "--format=%an <%ae> %s %(trailers)"), "Leo <leo@example.com> Start Deskforce-Key: round%207")

	f.land(files{"a.b": "later"})
	f.git("gc", "--quiet")
	f.restart()
	again, err := f.Commit(d, Deed{By: leo, Message: "Start", Key: "round 7"})
	must(t, err)
	equal(t, again, first)
	found, ok, err := f.landedAs(name, "round 7")
	must(t, err)
	equal(t, ok, true)
	equal(t, found, first)
	_, ok, err = f.landedAs(name, "round")
	must(t, err)
	equal(t, ok, false)

	equal(t, f.commit(f.draft(files{"a0": ""})), Landing{})
	equal(t, f.git("rev-list", "--count", "HEAD"), "2")
	f.expect(files{"a.b": "later", "a/b": "2", "a0": ""})
}

func TestNamesAndMessagesStayText(t *testing.T) {
	f := newProject(t, nil)
	by := Author{"Eve <x@y> 0 +0000\nparent abc", "a>\x00b"}
	_, err := f.Commit(f.draft(files{"a": "1"}), Deed{By: by, Message: "Hi\x00\x1b\r\n\r\nSigned-off-by: Pat\nDeskforce-Key: other", Key: "mine\n\nDeskforce-Key: other"})
	must(t, err)
	_, ok, err := f.landedAs(name, "other")
	must(t, err)
	equal(t, ok, false)
	equal(t, f.git("log", "--format=%an|%ae|%B"),
		"Eve x@y 0 +0000 parent abc|a b|Hi\n\n> Signed-off-by: Pat\n> Deskforce-Key: other\n\nDeskforce-Key: mine%0A%0ADeskforce-Key:%20other")
	_, err = f.Commit(f.draft(files{"a": gone}), Deed{By: Author{}, Message: "", Key: "blank"})
	must(t, err)
	f.expect(nil)
}

func TestParallelRoundsAllLand(t *testing.T) {
	f := newProject(t, files{"list": lines(40, nil)})
	edits := map[int]string{}
	var drafts []*Draft
	for line := 2; line <= 40; line += 4 {
		edits[line] = fmt.Sprint("edited ", line)
		drafts = append(drafts, f.draft(files{"list": lines(40, map[int]string{line: edits[line]})}))
	}
	var rounds sync.WaitGroup
	for i, d := range drafts {
		rounds.Go(func() {
			if l, err := f.Commit(d, Deed{By: leo, Message: "Edit", Key: fmt.Sprint(i)}); err != nil || l.Commit == "" {
				t.Error(l, err)
			}
		})
	}
	rounds.Wait()
	f.expect(files{"list": lines(40, edits)})
}

func TestConflictMovesTheDraftOntoHead(t *testing.T) {
	f := newProject(t, files{"near": lines(9, nil), "far": lines(9, nil)})
	mine := f.draft(files{"near": lines(9, map[int]string{4: "mine"}), "far": lines(9, map[int]string{1: "mine"}), "new": "mine"})
	theirs := files{"near": lines(9, map[int]string{5: "theirs"}), "far": lines(9, map[int]string{9: "theirs"})}
	head := f.land(theirs)

	l := f.commit(mine)
	far := lines(9, map[int]string{1: "mine", 9: "theirs"})
	equal(t, l, Landing{Conflicts: []string{"near"}, Base: head, Changes: []work.Change{{Path: "far", Content: []byte(far)}, {Path: "new", Content: []byte("mine")}}})
	f.expect(theirs)

	moved, err := f.Draft(name, l.Base, l.Changes)
	must(t, err)
	f.commit(moved)
	f.expect(files{"near": theirs["near"], "far": far, "new": "mine"})
}

func TestWhatConflicts(t *testing.T) {
	for label, c := range map[string]struct {
		theirs, mine files
		want         []string
	}{
		"same change":       {files{"a": "x", "n": "x"}, files{"a": "x", "n": "x"}, nil},
		"both delete":       {files{"a": gone}, files{"a": gone}, nil},
		"both add":          {files{"n": "x"}, files{"n": "y"}, []string{"n"}},
		"edit of deleted":   {files{"a": gone}, files{"a": "y"}, []string{"a"}},
		"delete of edited":  {files{"a": "x"}, files{"a": gone}, []string{"a"}},
		"file on folder":    {files{"n/x": "x"}, files{"n": "y"}, []string{"n"}},
		"folder on file":    {files{"n": "x"}, files{"n/y": "y"}, []string{"n/y"}},
		"letter case":       {files{"N": "x"}, files{"n": "y"}, []string{"n"}},
		"rename by case":    {files{"n": "x"}, files{"a": gone, "A": "a"}, nil},
		"binary":            {files{"bin": "x\n\x00\n\n\n"}, files{"bin": "\n\x00\n\ny\n"}, []string{"bin"}},
		"folder still used": {files{"d/new": "x"}, files{"d/b": gone, "d": "y"}, []string{"d"}},
	} {
		t.Run(label, func(t *testing.T) {
			f := newProject(t, files{"a": "a", "d/b": "b", "bin": "\n\x00\n\n\n"})
			mine := f.draft(c.mine)
			f.land(c.theirs)
			equal(t, f.commit(mine).Conflicts, c.want)
			expectSound(t, f.Dir(name))
		})
	}
}

func TestCommitLeavesAPersonsThingsAlone(t *testing.T) {
	f := newProject(t, files{"a": "a"})
	d := f.draft(files{"link": "x", "linked/x": "x", "local.db": "x", "cache": "x", "fine": "x"})
	outside := t.TempDir()
	must(t, os.Symlink(filepath.Join(outside, "target"), f.path("link")))
	must(t, os.Symlink(outside, f.path("linked")))
	f.byHand(files{".gitignore": "*.db\n", "local.db": "precious", "cache/a.db": "precious"})

	l := f.commit(d)
	blocked := []string{"cache", "link", "linked/x", "local.db"}
	equal(t, l, Landing{Conflicts: blocked, Blocked: blocked, Base: f.sync(), Changes: []work.Change{{Path: "fine", Content: []byte("x")}}})
	equal(t, readFile(t, f.path("local.db"))+readFile(t, f.path("cache/a.db")), "preciousprecious")
	entries, err := os.ReadDir(outside)
	must(t, err)
	equal(t, len(entries), 0)
	_, err = f.draft(nil).Write("linked/x", nil)
	expectMistake(t, err, "ignored")
}

func TestExecutableBitsAreKept(t *testing.T) {
	f := newProject(t, files{"run": "1\n"})
	before := f.draft(files{"run": "2\n"})
	must(t, os.Chmod(f.path("run"), 0o755))
	equal(t, f.commit(before).Paths, []string{"run"})
	f.land(files{"run": "3\n"})
	equal(t, f.git("ls-files", "--stage")[:6], "100755")
	f.expect(files{"run": "3\n"})
}

func TestUndo(t *testing.T) {
	f := newProject(t, files{"list": lines(9, nil), "old": "old"})
	first := f.land(files{"list": lines(9, map[int]string{1: "one"}), "css/a.css": "a", "old": gone})
	f.land(files{"list": lines(9, map[int]string{1: "one", 9: "later"})})
	second := f.land(files{"list": lines(9, map[int]string{1: "uno", 9: "later"}), "css/a.css": "b"})

	l, err := f.Undo(name, []string{first}, Deed{By: leo, Message: "Undo half", Key: "undo-1"})
	must(t, err)
	equal(t, l, Landing{Conflicts: []string{"css/a.css", "list"}})
	equal(t, f.sync(), second)

	for range 2 {
		l, err = f.Undo(name, []string{second, first, first}, Deed{By: leo, Message: "Undo the task", Key: "undo-2"})
		must(t, err)
		equal(t, l, Landing{Commit: f.sync(), Paths: []string{"css/a.css", "list", "old"}})
	}
	f.expect(files{"list": lines(9, map[int]string{9: "later"}), "old": "old"})
	if _, err := os.Stat(f.path("css")); err == nil {
		t.Fatal("an empty folder is left")
	}
}

func TestDiff(t *testing.T) {
	f := newProject(t, files{"list": lines(20, nil), "old": "-- x\n"})
	from := f.sync()
	first := f.land(files{"list": lines(20, map[int]string{2: "++ two", 19: "nineteen"}), "old": gone})
	second := f.land(files{"new": "no newline"})
	d, err := f.DiffRange(name, from, second)
	must(t, err)
	equal(t, []int{d.Added, d.Removed, strings.Count(d.Text, "diff --git ")}, []int{3, 3, 3})
	text, err := f.Diff(name, []string{first, second})
	must(t, err)

	for _, patch := range []string{d.Text, text} {
		f.git("reset", "--quiet", "--hard", from)
		apply := gitCommand(t, f.Dir(name), "apply", "--index")
		apply.Stdin = strings.NewReader(patch)
		must(t, apply.Run())
		equal(t, f.git("diff", "--cached", second), "")
	}

	text, err = f.Diff(name, []string{f.land(files{"logo": "\x00"})})
	must(t, err)
	equal(t, text, "diff --git a/logo b/logo\nnew file mode 100644\nBinary files /dev/null and b/logo differ\n")
}
