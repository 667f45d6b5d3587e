package agent

import (
	"maps"
	"slices"
	"testing"

	"deskforce/office/work"
)

func TestOnlyWhatATaskIsAboutIsRelevant(t *testing.T) {
	contents := map[string]string{
		"parser.go": "package cron // that parses\nfunc ParseStandard()", "parser_test.go": "package cron\nParseStandard()",
		"logger.go": "package cron // with that function", "chain.go": "package cron",
	}
	var files []work.File
	for _, path := range slices.Sorted(maps.Keys(contents)) {
		files = append(files, work.File{Path: path, Size: int64(len(contents[path]))})
	}
	read := func(path string) ([]byte, error) { return []byte(contents[path]), nil }
	for text, want := range map[string][]string{
		"Make ParseStandard take a year, in the cron package": {"parser.go", "parser_test.go"},
		"The Logger drops lines":                              {"logger.go"},
		"Add a function with tests that greets":               nil,
	} {
		if got := relevant(text, files, read); !slices.Equal(got, want) {
			t.Errorf("%q gives %v, want %v", text, got, want)
		}
	}
}

func TestBoilerplateIsToldFromWork(t *testing.T) {
	for path, want := range map[string]bool{
		"LICENSE": true, "LICENSE-MIT": true, "docs/Licence.md": true, "CHANGELOG.md": true, "go.sum": true, "package-lock.json": true, ".github/workflows/ci.yml": true,
		"license.go": false, "history.py": false, "security/login.go": false, "README.md": false, "notice-board.html": false,
	} {
		if boilerplate.MatchString(path) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}
