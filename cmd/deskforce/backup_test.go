package main

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"deskforce/bot/bottest"
	"deskforce/office/model/modeltest"
)

// midRequest returns an office in which Sam's call hangs, and the others have delivered.
func midRequest(t *testing.T) (*bottest.Story, func(string) string) {
	s := bottest.Start(t, func(c modeltest.Call) modeltest.Reply {
		if c.Employee == "Sam" {
			return modeltest.Standard(c).After(make(chan struct{}))
		}
		return modeltest.Standard(c)
	})
	board := s.Assign(s.Admin, s.General, "--budget 10 Build a site")
	s.Click(s.Admin, "Approve")
	s.Until("three deliveries", func() bool { return strings.Count(board.Now().String(), "_done_") == 3 })
	return s, lookUp(map[string]string{"DESKFORCE_DATA": s.Dir})
}

func TestABackupTakenMidRequestRunsToItsReport(t *testing.T) {
	s, getenv := midRequest(t)
	dest := filepath.Join(t.TempDir(), "nightly", "monday")
	s.OK(backup(t.Context(), getenv, dest, io.Discard))
	for path, want := range map[string]os.FileMode{dest: 0o700, dest + "/office.db": 0o600} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}

	s.Crash()
	s.OK(os.RemoveAll(s.Dir))
	s.Dir = dest
	s.Models.SetScript(nil)
	s.Resume()
	s.Sees(s.Admin, "✓ A page that works", "Request changes")
	for _, employee := range []string{"Sam", "Kit", "Iris", "Cora"} {
		if path, content := modeltest.StandardFile(employee); s.File("bakery", path) != content {
			t.Errorf("%s is not as %s wrote it", path, employee)
		}
		if calls := len(s.Models.Made(employee, "work")); employee != "Sam" && calls != 1 {
			t.Errorf("%s's work was bought %d times", employee, calls)
		}
	}
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git to check the repository")
	}
	for _, args := range [][]string{{"fsck", "--no-dangling"}, {"status", "--porcelain"}} {
		if out, err := exec.Command("git", append([]string{"-C", dest + "/projects/bakery"}, args...)...).CombinedOutput(); err != nil || len(out) > 0 {
			t.Errorf("git %s: %v\n%s", args[0], err, out)
		}
	}
}

func TestABackupThatCannotBeWholeLeavesNothing(t *testing.T) {
	s, getenv := midRequest(t)
	parent := t.TempDir()
	dest := filepath.Join(parent, "copy")
	refused := func(ctx context.Context, getenv func(string) string, dest, want string) {
		t.Helper()
		err := backup(ctx, getenv, dest, io.Discard)
		if left, _ := os.ReadDir(parent); err == nil || !strings.Contains(err.Error(), want) || len(left) > 0 {
			t.Errorf("want %q, got %v, leaving %v", want, err, left)
		}
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	refused(stopped, getenv, dest, "no backup was made")
	refused(t.Context(), getenv, parent, "never overwrites")
	refused(t.Context(), getenv, s.Dir+"/projects/copy", "inside the data directory")
	refused(t.Context(), lookUp(map[string]string{"DESKFORCE_DATA": parent}), dest, "no office to back up")
	s.OK(os.RemoveAll(s.Dir + "/projects/bakery/.git"))
	refused(t.Context(), getenv, dest, "bakery")

	s.OK(os.RemoveAll(s.Dir + "/projects/bakery"))
	var out strings.Builder
	s.OK(backup(t.Context(), getenv, dest, &out))
	s.Has(out.String(), "Left out project bakery")
}
