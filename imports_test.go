package deskforce_test

import (
	"go/build"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

func under(pkg string, tops ...string) bool {
	for _, top := range tops {
		if pkg == top || strings.HasPrefix(pkg, top+"/") {
			return true
		}
	}
	return false
}

// layers lists the parts of the program from the top. A part may import only
// those on later lines, and the packages in its own folder.
func layers() [][]string {
	return [][]string{
		{"cmd"},
		{"bot"},
		{"bot/frontdesk"},
		{"bot/inbox", "bot/outbox"},
		{"bot/slackapi"},
		{"bot/view", "bot/typed", "bot/picture", "bot/jobs", "bot/cache"},
		{"office"},
		{"office/engine", "office/pulls"},
		{"office/agent"},
		{"office/tools"},
		{"office/outside", "office/mount", "office/inspect"},
		{"office/officefile", "office/ledger", "office/progress", "office/material", "office/deliver"},
		{"office/model", "office/forge", "office/check", "office/web", "office/project", "storage"},
		{"office/toolkit", "office/packages", "office/connect"},
		{"office/shell", "office/document"},
		{"office/work", "office/schedule", "office/backoff", "office/sandbox", "git"},
		{"office/textfile", "office/recipe", "office/memo"},
	}
}

// partOf returns the innermost part that holds a package, and its layer. That is
// -1 for a package that has no place.
func partOf(pkg string) (part string, layer int) {
	layer = -1
	for i, parts := range layers() {
		for _, p := range parts {
			if pkg == p || under(pkg, p) && p != "office" {
				part, layer = p, i
			}
		}
	}
	return part, layer
}

// mayImport holds the layering, and keeps each library where it belongs. Our own
// packages are named without the module.
func mayImport(from, to string, ours bool) bool {
	switch {
	case under(to, "github.com/slack-go"):
		return under(from, "bot")
	case under(to, "database/sql", "github.com/mattn/go-sqlite3"):
		return from == "storage"
	case under(to, "github.com/go-git"):
		return under(from, "git")
	case !ours:
		return true
	case under(to, "git"):
		return under(from, "git", "office/project")
	case from == "storage":
		return to == "office/work" || to == "office/memo"
	case under(from, "bot/view", "bot/typed", "bot/picture"):
		return under(to, "bot/typed", "office/work", "office/schedule")
	case under(from, "bot/slackapi", "bot/jobs", "bot/cache") && (to == "office" || to == "storage"):
		return false
	case under(from, "bot") && from != "bot/bottest" && strings.HasPrefix(to, "office/"):
		return under(to, "office/work", "office/schedule", "office/backoff")
	}
	importer, above := partOf(from)
	imported, below := partOf(to)
	return above >= 0 && (importer == imported || above < below)
}

func TestImportsPointOneWay(t *testing.T) {
	checked := 0
	err := filepath.WalkDir(".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if entry.Name() == "testdata" || entry.Name() == ".git" {
			return fs.SkipDir
		}
		pkg, _ := build.ImportDir(dir, 0) // a folder with no Go files imports nothing
		for _, path := range pkg.Imports {
			to, ours := strings.CutPrefix(path, "deskforce/")
			if checked++; !mayImport(filepath.ToSlash(dir), to, ours) {
				t.Errorf("%s may not import %s", dir, path)
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}
