package work_test

import (
	"testing"

	"deskforce/office/work"
)

func TestAnErrorLosesItsMachinesPathsAndNothingElse(t *testing.T) {
	for text, want := range map[string]string{
		"open /var/lib/deskforce/cache/x.lock: no space": "open …/x.lock: no space",
		`exec "/opt/bin/server" (in /home/jo/a/)`:        `exec "…/server" (in …/a)`,
		"file:///srv/repos/shop.git is gone":             "file://…/shop.git is gone",
		"see https://example.com/a/b or /deskforce team": "see https://example.com/a/b or /deskforce team",
		"projects/shop/src/a.go, 1/2/3":                  "projects/shop/src/a.go, 1/2/3",
	} {
		if got := work.WithoutPaths(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
