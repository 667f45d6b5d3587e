package project

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const topic = BranchPrefix + "12"

// newClone returns a store that has cloned a repository of these files, and begun a branch there.
func newClone(t *testing.T, initial files) (f *fixture, upstream string) {
	t.Parallel()
	f, upstream = newStore(t), t.TempDir()
	runGit(t, upstream, "init", "--quiet", "--initial-branch=trunk")
	commitUpstream(t, upstream, initial)
	must(t, f.Clone(t.Context(), name, upstream))
	f.begin(topic)
	return f, upstream
}

func (f *fixture) begin(branch string) Checkpoint {
	f.t.Helper()
	c, err := f.Begin(f.t.Context(), name, branch)
	must(f.t, err)
	f.branch = c.Branch
	return c
}

func (f *fixture) resume(update bool) Checkpoint {
	f.t.Helper()
	c, err := f.Resume(f.t.Context(), name, f.branch, update)
	must(f.t, err)
	return c
}

func (f *fixture) push() {
	f.t.Helper()
	must(f.t, f.Push(f.t.Context(), name, f.branch))
}

// onTopic runs a colleague's deeds in the upstream's checkout of the branch.
func onTopic(t *testing.T, upstream string, deeds func()) {
	runGit(t, upstream, "checkout", "--quiet", topic)
	deeds()
	runGit(t, upstream, "checkout", "--quiet", "trunk")
}

func pushAsColleague(t *testing.T, upstream string, changes files) {
	onTopic(t, upstream, func() { commitUpstream(t, upstream, changes) })
}

func TestACheckoutInACloneIsNeitherReadNorWritten(t *testing.T) {
	f, upstream := newClone(t, files{"a": "a", "config": "password="})
	equal(t, f.git("status", "--porcelain"), "")
	for _, branch := range []string{"trunk", topic} {
		f.git("checkout", "--quiet", branch)
		f.git("update-index", "--assume-unchanged", "config")
		f.byHand(files{"config": "password=hunter2", "a": "edited", "notes": "mine"})
		head, status := f.git("rev-parse", "HEAD"), f.git("status", "--porcelain")

		landed := f.land(files{"work": branch})
		_, err := f.Undo(name, []string{f.land(files{"a": "undone"})}, Deed{Branch: topic, By: leo, Key: "undo-" + branch})
		must(t, err)
		f.push()
		equal(t, runGit(t, upstream, "diff", "--name-only", "trunk", topic), "work")
		equal(t, runGit(t, upstream, "log", "--format=%s", landed+".."+topic), "Revert \"Do some work\"\nDo some work")
		equal(t, []string{f.git("rev-parse", "HEAD"), f.git("status", "--porcelain"), readFile(t, f.path("config"))}, []string{head, status, "password=hunter2"})
	}
	equal(t, f.git("rev-parse", "trunk"), runGit(t, upstream, "rev-parse", "trunk"))
	_, err := f.Commit(f.draft(files{"b": "b"}), Deed{Branch: "trunk", By: leo, Key: "k"})
	expectError(t, err, "not one of the office's branches")
}

func TestTheDefaultBranchOfAFirstReleasesCloneIsKnownWithoutAFetch(t *testing.T) {
	f, upstream := newClone(t, files{"a": "a"})
	f.land(files{"b": "b"})
	f.push()
	f.byHand(files{".git/refs/remotes/origin/HEAD": gone})
	branch, commit, err := f.Default(name)
	must(t, err)
	equal(t, branch+" "+commit, "trunk "+runGit(t, upstream, "rev-parse", "trunk"))
}

func TestALockThatACrashLeftOnABranchIsRemoved(t *testing.T) {
	f, _ := newClone(t, files{"a": "a"})
	d := f.draft(files{"b": "b"})
	f.byHand(files{".git/deskforce-journal": "refs/heads/" + topic + "\n", ".git/refs/heads/" + topic + ".lock": ""})
	f.restart()
	first, err := f.Commit(d, Deed{Branch: topic, By: leo, Key: "once"})
	must(t, err)
	again, err := f.Commit(d, Deed{Branch: topic, By: leo, Key: "once"})
	must(t, err)
	equal(t, again, first)
	equal(t, f.git("log", "-1", "--format=%H %s", topic), first.Commit+" Add b")
}

func TestAMessageThatIsNotGivenFollowsTheRepositorysStyle(t *testing.T) {
	f, upstream := newClone(t, files{"a": "a"})
	for _, subject := range []string{"fix(api): one", "feat: two"} {
		runGit(t, upstream, "commit", "--quiet", "--allow-empty", "-m", subject)
	}
	f.resume(false)
	_, err := f.Commit(f.draft(files{"a": "b", "c": "c"}), Deed{Branch: topic, By: leo, Key: "k"})
	must(t, err)
	subjects, err := f.Subjects(name, f.sync())
	must(t, err)
	equal(t, subjects, []string{"chore: update a, c", "feat: two", "fix(api): one", "Upstream work"})
}

func TestAttributesAreHonoured(t *testing.T) {
	f, _ := newClone(t, files{".gitattributes": "*.bat text eol=crlf\n*.psd filter=lfs -text\n*.txt text=auto\n", "a.bat": "a\r\n"})
	f.land(files{"b.bat": "b\r\n", "new.txt": "c\r\n", "raw": "d\r\n"})
	d := f.draft(nil)
	equal(t, contentsOf(t, d)["b.bat"]+contentsOf(t, d)["new.txt"]+contentsOf(t, d)["raw"], "b\nc\nd\r\n")
	content, err := d.Content(d.Files()[1])
	must(t, err)
	equal(t, string(content), "a\r\n")
	equal(t, f.land(files{"a.bat": "a\r\n"}), "")

	_, err = d.Write("art/logo.psd", []byte("raw"))
	expectMistake(t, err, "filter lfs")
	_, err = d.Write("secret.key", []byte("raw"))
	must(t, err)
	_, err = d.Write(".gitattributes", []byte("*.key filter=git-crypt\n"))
	must(t, err)
	_, err = f.Commit(d, Deed{Branch: topic, By: leo, Key: "k"})
	expectMistake(t, err, "filter git-crypt")
}

func TestAConflictIsResolvedInADraftAndLandsAsAMerge(t *testing.T) {
	f, upstream := newClone(t, files{"list": lines(9, nil), "logo": "\x00old", "dropped": "x"})
	ours := f.land(files{"list": lines(9, map[int]string{1: "ours", 9: "end"}), "logo": "\x00ours", "dropped": "kept", "both": "ours\n"})
	must(t, os.Symlink("list", filepath.Join(upstream, "link")))
	theirs := commitUpstream(t, upstream, files{"list": lines(9, map[int]string{1: "theirs"}), "logo": "\x00theirs", "dropped": gone, "both": "theirs\n"})
	equal(t, f.resume(false).Conflict, nil)
	merge := f.resume(true).Conflict
	equal(t, []any{merge.From, merge.Paths, merge.Fork, f.sync()}, []any{"trunk", []string{"both", "dropped", "list", "logo"}, theirs, ours})

	d, err := f.Draft(name, merge.Commit, nil)
	must(t, err)
	marks := "<<<<<<< this branch\nours\n=======\ntheirs\n>>>>>>> incoming"
	equal(t, contentsOf(t, d), files{"list": lines(9, map[int]string{1: marks, 9: "end"}), "both": marks + "\n", "logo": "\x00theirs", "dropped": "kept"})
	deed := Deed{Branch: topic, By: leo, Message: "More", Key: "k"}
	for _, path := range []string{"both", "list", "more"} {
		if path != "more" {
			_, err = f.Commit(d, deed)
			expectMistake(t, err, path+" still has conflict marks")
		}
		_, err = d.Write(path, []byte("settled\n"))
		must(t, err)
	}
	for range 2 {
		l, err := f.Commit(d, deed)
		must(t, err)
		equal(t, l.Commit, f.sync())
	}
	equal(t, f.git("log", "-1", "--format=%P %s", topic+"^"), ours+" "+theirs+" Merge branch 'trunk' into "+topic)
	equal(t, f.git("diff", "--name-only", topic+"^", topic), "more")
	equal(t, f.git("diff", "--name-only", theirs, topic), "both\ndropped\nlist\nmore")
	f.push()
	expectSound(t, upstream)
}

func TestPushDoesNotSettleAConflictWithAColleague(t *testing.T) {
	f, upstream := newClone(t, files{"a": "a\n"})
	f.land(files{"a": "first\n"})
	f.push()
	pushAsColleague(t, upstream, files{"a": "theirs\n"})
	f.land(files{"a": "ours\n"})
	err := f.Push(t.Context(), name, topic)
	expectMistake(t, err, "same parts of a")
	equal(t, runGit(t, upstream, "show", topic+":a"), "theirs")
	equal(t, f.resume(false).Conflict.From, "origin/"+topic)
}

func TestWhatAColleagueDroppedFromTheBranchStaysOut(t *testing.T) {
	f, upstream := newClone(t, files{"a": "a"})
	for _, unpushed := range []files{nil, {"later": "x"}} {
		f.land(files{"kept": fmt.Sprint(unpushed)})
		f.land(files{"secret": "x"})
		f.push()
		onTopic(t, upstream, func() { runGit(t, upstream, "reset", "--quiet", "--hard", "HEAD^") })
		f.land(unpushed)
		f.push()
		equal(t, runGit(t, upstream, "log", "--oneline", topic, "--", "secret"), "")
	}
	equal(t, runGit(t, upstream, "ls-tree", "--name-only", topic), "a\nkept\nlater")
}

func TestABranchIsResumedUntilItIsMerged(t *testing.T) {
	for label, merge := range map[string][][]string{
		"merged":               {{"merge", "--no-ff", "--no-edit", topic}},
		"squashed":             {{"merge", "--squash", topic}, {"commit", "-m", "Squashed"}},
		"squashed and deleted": {{"merge", "--squash", topic}, {"commit", "-m", "Squashed"}, {"branch", "-D", topic}},
	} {
		t.Run(label, func(t *testing.T) {
			f, upstream := newClone(t, files{"a": "a\n"})
			f.land(files{"a": "ours\n"})
			f.push()
			commitUpstream(t, upstream, files{"b": "b"})
			equal(t, f.resume(false).Branch, topic)
			for _, args := range merge {
				runGit(t, upstream, args...)
			}
			commitUpstream(t, upstream, files{"a": "changed since\n"})
			equal(t, f.resume(false), Checkpoint{})
			err := f.Push(t.Context(), name, topic)
			expectMistake(t, err, "has been merged")
		})
	}
}

func TestANewBranchDoesNotTakeTheNameOfAnothers(t *testing.T) {
	f, upstream := newClone(t, files{"a": "a"})
	runGit(t, upstream, "branch", BranchPrefix+"13")
	equal(t, f.begin(BranchPrefix+"13").Branch, BranchPrefix+"13-2")
}

func TestObjectsGetPacked(t *testing.T) {
	f, _ := newClone(t, files{"a": "a"})
	first := f.draft(nil)
	for round := range 14 {
		many := files{}
		for n := range 120 {
			many[fmt.Sprint("file-", n)] = fmt.Sprintln(round, n)
		}
		f.land(many)
		must(t, f.Pack(name))
	}
	equal(t, strings.HasPrefix(f.git("count-objects"), "0 objects"), true)
	packs, err := filepath.Glob(f.path(".git/objects/pack/*.pack"))
	must(t, err)
	equal(t, len(packs) < 5, true)
	equal(t, contentsOf(t, first), files{"a": "a"})
	equal(t, contentsOf(t, f.draft(nil))["file-7"], "13 7\n")
	expectSound(t, f.Dir(name))
}
