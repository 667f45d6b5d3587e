package project

import (
	"os"
	"strings"
	"testing"

	"deskforce/office/work"
)

func TestModesSurviveStoringEditingAndLanding(t *testing.T) {
	f := newProject(t, files{"build.sh": "1\n", "old.txt": "x"})
	d := f.draft(nil)
	stored, refused := d.Apply([]work.Change{
		{Path: "build.sh", Content: []byte("1\n"), Mode: work.ExecutableFile},
		{Path: "old.txt", Deleted: true},
		{Path: "old.txt/tool", Content: []byte("\x7fELF\x00"), Mode: work.ExecutableFile},
	})
	equal(t, refused, nil)
	edit, err := d.Edit("build.sh", "1", "2", false)
	must(t, err)
	d, err = f.Draft(name, f.sync(), append(stored, edit))
	must(t, err)
	d, err = f.Draft(name, f.sync(), d.Changes())
	must(t, err)
	f.commit(d)
	modes := func() string { return strings.TrimSpace(f.git("ls-files", "--format=%(objectmode) %(path)")) }
	equal(t, modes(), "100755 build.sh\n100755 old.txt/tool")

	d = f.draft(nil)
	d.Apply([]work.Change{{Path: "build.sh", Content: []byte("2\n"), Mode: work.PlainFile}})
	f.commit(d)
	equal(t, modes(), "100644 build.sh\n100755 old.txt/tool")
	f.expect(files{"build.sh": "2\n", "old.txt/tool": "\x7fELF\x00"})
}

func TestApplyRefusesWhatAWriteWould(t *testing.T) {
	d := newProject(t, files{"Logo.png": "1"}).draft(nil)
	var changes []work.Change
	for _, path := range []string{".env", ".gitmodules", "A/1", "a/2", `back\slash`, "fine", "logo.png"} {
		changes = append(changes, work.Change{Path: path, Content: []byte("2")})
	}
	_, refused := d.Apply(changes)
	equal(t, len(refused), 5)
	equal(t, contentsOf(t, d), files{"Logo.png": "1", "A/1": "2", "fine": "2"})
}

func TestCommandsSeeLinksAndSettingsForTestsButNoSecrets(t *testing.T) {
	f := newProject(t, files{"a.txt": "a"})
	f.byHand(files{".env": "key", ".env.production": "key", ".env.test": "t", "testdata/plain.env": "p"})
	must(t, os.Symlink("a.txt", f.path("link")))
	f.git("add", "-f", ".")
	f.git("commit", "-m", "Add by hand")
	d, got := f.draft(nil), files{}
	for _, file := range d.Tracked() {
		content, err := d.Content(file)
		must(t, err)
		got[file.Path] = string(content)
		equal(t, file.Mode == work.LinkFile, file.Path == "link")
	}
	equal(t, got, files{"a.txt": "a", "link": "a.txt", ".env.test": "t", "testdata/plain.env": "p"})
}
