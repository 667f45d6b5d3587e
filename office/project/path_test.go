package project

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestSafeName(t *testing.T) {
	for wanted, want := range map[string]string{
		"bakery": "bakery", "My Bakery!": "my-bakery", "../../etc": "etc", ".git": "git", "": "project", "❤️": "project",
		"Cafe\u0301": "café", "パン屋": "パン屋", "बेकरी": "बेकरी", "a_b--c": "a_b-c", strings.Repeat("長", 99): strings.Repeat("長", 20),
	} {
		equal(t, SafeName(wanted), want)
	}
}

func TestCleanPath(t *testing.T) {
	for path, want := range map[string]string{
		"./a//b": "a/b", `css\site.css`: "css/site.css", " a.txt\n": "a.txt", "a/../b": "b", ".gitignore": ".gitignore",
		".github/ci.yml": ".github/ci.yml", ".env.example": ".env.example", "env.go": "env.go", "notes 9:30.md": "notes 9:30.md",
	} {
		got, err := CleanPath(path)
		must(t, err)
		equal(t, got, want)
	}
	for reason, paths := range map[string][]string{
		"empty":          {"", ".", "a/.."},
		"outside":        {"..", "../a", "a/../../b", "/etc/passwd", `..\a`, `C:\a`, "~/a"},
		"belongs to git": {".git", ".git/config", "a/.GIT/b", ".git./a", ".git /a", "GIT~1/a", ".g\u200cit/a", ".git::$INDEX_ALLOCATION/a", `a\.git\b`},
		"secrets":        {".env", "app/.ENV", ".env.local", "prod.env", ".envrc", ".env/a", ".env."},
		"control":        {"a\x00b", "a\nb", "a\u202eb", "a\xffb"},
		"long":           {strings.Repeat("a", 256), strings.Repeat("a/", 300)},
		"space":          {"a /b"},
	} {
		for _, path := range paths {
			_, err := CleanPath(path)
			expectMistake(t, err, reason)
		}
	}
}

func FuzzCleanPath(f *testing.F) {
	for _, seed := range []string{"a/b", "./a//b/", "../a", `a\..\..\b`, ".git/x", "a/.Env", "a/ ../b", "./~/a", "./c:/a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if name := SafeName(text); name == "" || name[0] == '.' || filepath.Base(name) != name || !utf8.ValidString(name) {
			t.Fatalf("SafeName gave %q", name)
		}
		path, err := CleanPath(text)
		if err != nil {
			return
		}
		folded := "/" + strings.ToLower(path) + "/"
		if !filepath.IsLocal(path) || strings.Contains(folded, "/.git/") || strings.Contains(folded, "/.env/") {
			t.Fatalf("%q was let through", path)
		}
		again, err := CleanPath(path)
		must(t, err)
		equal(t, again, path)
	})
}
