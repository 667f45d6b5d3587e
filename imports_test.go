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

// mayImport holds the layering: cmd → bot → office → storage and git, with the
// records of office/work open to all but git. Our own packages are named
// without the module.
func mayImport(from, to string, ours bool) bool {
	switch {
	case to == "text/template" || to == "html/template": // they stop the linker from dropping unused methods
		return false
	case under(to, "github.com/slack-go"):
		return under(from, "bot", "cmd")
	case under(to, "database/sql", "github.com/mattn/go-sqlite3"):
		return from == "storage"
	case under(to, "github.com/go-git"):
		return under(from, "git")
	case !ours:
		return true
	case under(to, "git"):
		return under(from, "git", "office/project")
	case under(from, "git", "office/work"):
		return false
	case under(from, "storage"):
		return to == "office/work"
	case under(from, "office"):
		return strings.HasPrefix(to, "office/") || to == "storage"
	}
	return under(from, "cmd") || !under(to, "cmd")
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
