package project

import (
	"errors"
	"testing"

	"deskforce/office/work"
)

func storedChange(path, content string) work.Change {
	read := func() ([]byte, error) { return []byte(content), nil }
	return work.Change{Path: path, Stored: &work.StoredFile{Hash: work.HashOf([]byte(content)), Size: len(content), Read: read}}
}

func TestFilesThatAreStoredElsewhereAreMergedAndOutlastAConflict(t *testing.T) {
	f := newProject(t, files{"list": lines(20, nil), "name": "Rye"})
	d := f.draft(nil)
	d.Apply([]work.Change{storedChange("list", lines(20, map[int]string{2: "mine"})), storedChange("name", "Oat"), storedChange("new", "Bun")})
	f.land(files{"list": lines(20, map[int]string{15: "theirs"}), "name": "Spelt"})
	conflict := f.commit(d)
	equal(t, conflict.Conflicts, []string{"name"})

	d, err := f.Draft(name, conflict.Base, conflict.Changes)
	must(t, err)
	f.commit(d)
	f.expect(files{"list": lines(20, map[int]string{2: "mine", 15: "theirs"}), "name": "Spelt", "new": "Bun"})
}

func TestFilesThatAreStoredElsewhereLandOnABranchAsGitWouldCommitThem(t *testing.T) {
	f, _ := newClone(t, files{".gitattributes": "*.txt text\n"})
	d := f.draft(nil)
	d.Apply([]work.Change{storedChange("a.txt", "Rye\r\n"), storedChange("a.bin", "Oat\r\n")})
	f.commit(d)
	got := contentsOf(t, f.draft(nil))
	equal(t, []string{got["a.txt"], got["a.bin"]}, []string{"Rye\n", "Oat\r\n"})
}

func TestAFileIsReadAfterItsStoredCopyHasGone(t *testing.T) {
	d, copied := newProject(t, files{"a": "Rye"}).draft(nil), storedChange("b", "Rye")
	d.Apply([]work.Change{copied})
	d.Apply([]work.Change{{Path: "b", Deleted: true}})
	copied.Stored.Read = func() ([]byte, error) { return nil, errors.New("gone") }
	equal(t, contentsOf(t, d), files{"a": "Rye"})
}
