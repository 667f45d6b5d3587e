package project

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"deskforce/git"
	"deskforce/office/work"
)

// loose returns a draft of a project that is not on disk.
func loose(t *testing.T, content files) *Draft {
	var changes []work.Change
	for path, text := range content {
		changes = append(changes, work.Change{Path: path, Content: []byte(text)})
	}
	d, err := newStore(t).Draft(name, "", changes)
	must(t, err)
	return d
}

func TestEmptyDraftTouchesNoDisk(t *testing.T) {
	d := loose(t, nil)
	_, err := d.Write("./a//b.txt", []byte("hello\n"))
	must(t, err)
	equal(t, d.Files(), []work.File{{Path: "a/b.txt", Size: 6, Hash: "ce013625030ba8dba906f756967f9e9ca394464a", Mode: work.PlainFile}})
	if _, err := os.Stat(d.store.dir); err == nil {
		t.Fatal("the store's folder was made")
	}
}

func TestDraftIsRebuiltFromItsChanges(t *testing.T) {
	f := newProject(t, files{"a": "file", "dir/b": "b", "same": "same"})
	d := f.draft(nil)
	var log []work.Change
	record := func(c work.Change, err error) { must(t, err); log = append(log, c) }
	record(d.Delete("a"))
	record(d.Write("a/inner", []byte("one two")))
	record(d.Edit("a/inner", "one", "1", false))
	record(d.Edit("a/inner", "two", "2", false))
	record(d.Delete("dir/b"))
	record(d.Write("dir", nil))
	record(d.Write("scratch", nil))
	record(d.Delete("scratch"))
	record(d.Write("same", []byte("same")))
	equal(t, d.Changes(), []work.Change{{Path: "a", Deleted: true}, {Path: "a/inner", Content: []byte("1 2")}, {Path: "dir"}, {Path: "dir/b", Deleted: true}})

	f.restart()
	again, err := f.Draft(name, f.sync(), log)
	must(t, err)
	equal(t, again.Changes(), d.Changes())
	f.commit(again)
	f.expect(files{"a/inner": "1 2", "dir": "", "same": "same"})
}

func TestWriteRefuses(t *testing.T) {
	f := newProject(t, files{"README.md": "", "css/a.css": "", "café": "", "old.log": ""})
	f.land(files{".gitignore": "*.log\nbuild/\n", "css/.gitignore": "!keep.log\n"})
	f.byHand(files{".git/info/exclude": "private.txt\n"})
	d := f.draft(files{"old.log": "tracked, so not ignored", "css/keep.log": "kept"})
	for path, reason := range map[string]string{
		"readme.md": "as README.md", "CSS/b.css": "as css", "cafe\u0301": "as café", "css": "is a folder", "README.md/a": "is a file",
		"new.log": "ignored", "build/a/b": "ignored", "private.txt": "ignored", ".gitmodules": "submodules", "../a": "outside",
	} {
		_, err := d.Write(path, nil)
		expectMistake(t, err, reason)
	}
	_, err := d.Write("big", make([]byte, MaxFileSize+1))
	expectMistake(t, err, "25 MB")
	_, err = d.Read("Readme.md")
	expectMistake(t, err, "as README.md")
	_, err = d.Delete("nothing")
	expectMistake(t, err, "no file nothing")
	equal(t, len(d.Changes()), 2)
}

func TestProjectLimits(t *testing.T) {
	d := loose(t, nil)
	d.set("huge", git.Entry{Mode: git.Regular, Size: MaxProjectSize})
	_, err := d.Write("a", []byte("x"))
	expectMistake(t, err, "500 MB")
	_, err = d.Write("huge", []byte("smaller"))
	must(t, err)

	many := map[string]git.Entry{}
	for i := range MaxFiles - 1 {
		many[fmt.Sprintf("%d/%d", i/250, i)] = git.Entry{Mode: git.Regular}
	}
	d.tree = d.tree.With(many)
	_, err = d.Write("a", nil)
	expectMistake(t, err, "50000 files")
}

func TestZip(t *testing.T) {
	noise := make([]byte, 300<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	want := files{"index.html": strings.Repeat("<p>", 100_000), "bin/run": "#!/bin/sh\n", "noise": string(noise)}
	f := newProject(t, want)
	must(t, os.Chmod(f.path("bin/run"), 0o755))
	var data bytes.Buffer
	must(t, f.draft(nil).Zip(&data, "site"))
	archive, err := zip.NewReader(bytes.NewReader(data.Bytes()), int64(data.Len()))
	must(t, err)
	equal(t, len(archive.File), len(want))
	equal(t, archive.File[0].Mode(), 0o755)
	equal(t, archive.File[1].Method, zip.Deflate)
	equal(t, archive.File[2].Method, zip.Store)
	for path, content := range want {
		got, err := fs.ReadFile(archive, "site/"+path)
		must(t, err)
		equal(t, string(got), content)
	}
}
