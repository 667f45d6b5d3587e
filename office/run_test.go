package office_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"deskforce/office"
	"deskforce/office/check"
	"deskforce/office/document/documenttest"
	"deskforce/office/model"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
)

func running(command string) model.ToolCall { return mt.Tool("run", "command", command) }

// noFoldersLeft waits for the rounds to end, and checks that their commands left nothing on disk.
func (g *rig) noFoldersLeft() {
	g.t.Helper()
	g.stop()
	if left, _ := os.ReadDir(filepath.Join(g.dir, "cache", "work")); len(left) > 0 {
		g.t.Errorf("left on disk: %v", left)
	}
}

func TestACommandsFilesJoinTheDraftAndOutliveACrash(t *testing.T) {
	t.Parallel()
	gate := make(chan struct{})
	g := newRig(t, turns{"Sam": {
		mt.Use(naming("oven"), mt.Write("old.txt", "x"), running(`printf '#!/bin/sh\n' > go.sh; chmod +x go.sh; printf '\0\377' > a.bin; rm old.txt; date +%N | tee once.txt`)),
		finishing().After(gate), // lost in the crash
		finishing(running("./go.sh && cp a.bin b.bin")),
	}}.script)
	checksOn(g)
	id := g.direct("Sam", "Bake")
	news := g.called("Sam", "work", 2)[1].News()
	g.has(news, "Exit status 0.", "Written: a.bin (2 bytes), go.sh", "Deleted: old.txt")
	g.crash()
	close(gate)
	g.report(id)
	g.has(news, g.file("oven", "once.txt"))
	if info, err := os.Stat(g.path("oven", "go.sh")); err != nil || info.Mode()&0o100 == 0 || g.file("oven", "b.bin") != "\x00\xff" || g.file("oven", "old.txt") != "" {
		t.Errorf("go.sh: %v, %v; b.bin: %q", info, err, g.file("oven", "b.bin"))
	}
	g.noFoldersLeft()
}

func TestACommandsLargeFilesAreStoredApartAndOutliveACrash(t *testing.T) {
	t.Parallel()
	const size = 4_200_000
	gate := make(chan struct{})
	g := newRig(t, turns{"Sam": {
		mt.Use(naming("oven"), running(fmt.Sprintf("yes rye | head -c %d > rye.log; echo small > z.txt", size))),
		finishing().After(gate), // lost in the crash
		finishing(running("tr r R < rye.log > loud.log")).After(gate),
	}}.script)
	checksOn(g)
	id := g.direct("Sam", "Bake")
	second := g.called("Sam", "work", 2)[1]
	g.has(second.News(), "rye.log (4200000 bytes)")
	g.crash()
	draft, err := g.db.DraftChanges(id, work.TaskID(second.Task))
	if err != nil || len(draft) != 2 || draft[0].Stored == nil || len(draft[0].Content) > 0 || draft[1].Stored != nil {
		t.Fatalf("of the draft's %d files, only the large one should be in parts: %v", len(draft), err)
	}
	close(gate)
	g.report(id)
	if g.file("oven", "rye.log") != strings.Repeat("rye\n", size/4) || g.file("oven", "loud.log") != strings.Repeat("Rye\n", size/4) {
		t.Error("the files did not land whole")
	}
	if _, err := draft[0].Read(); err == nil {
		t.Error("the parts outlived their draft")
	}
}

func TestWrapUpSendsTheDraftsThatFitAndKeepsTheRest(t *testing.T) {
	t.Parallel()
	g := newRig(t, turns{
		"Sam":     {mt.Use(naming("oven"), running("truncate -s 11M large.bin; echo rye > small.txt"), mt.Tool("ask_client", "question", "More?"))},
		"changes": {mt.Use(mt.Tool("restore_draft", "path", "large.bin"), running("wc -c large.bin; rm large.bin"))},
	}.script)
	checksOn(g)
	id := g.direct("Sam", "Bake")
	g.waiting(id, work.WaitQuestion)
	g.ok(g.WrapUp(ada, id))
	report := g.report(id)
	g.has(strings.Join(report.Problems, "\n"), "too large to attach: 1.")
	g.has(string(report.Extras[0].Data), "small.txt")
	g.lacks(string(report.Extras[0].Data), "large.bin")
	g.ok(g.RequestChanges(ada, id, 0, saying("Send the rest")))
	g.has(g.called("Sam", "changes", 2)[1].News(), "11534336 large.bin")
}

func TestOnlyAFailedCommandHoldsFinishBack(t *testing.T) {
	t.Parallel()
	g := newRig(t, turns{"Sam": {
		finishing(running("echo burnt >&2; exit 3")),
		finishing(raw("run", `{"command": "sleep 60", "seconds": "0.2"}`)),
		finishing(running("echo baked > log.txt")),
	}}.script)
	checksOn(g)
	g.report(g.direct("Sam", "Bake"))
	calls := g.models.Calls()
	if len(calls) != 3 || g.file("bake", "log.txt") != "baked\n" {
		t.Fatalf("%d calls; log.txt: %q", len(calls), g.file("bake", "log.txt"))
	}
	g.has(calls[0].Text(), "Work figures out with run", "bash")
	g.has(calls[1].News(), "Exit status 3.", "burnt", "Not finished yet")
	g.has(calls[2].News(), "ran for more than 200ms", "up to 900")
}

func TestAPlannersChangesAreThrownAway(t *testing.T) {
	t.Parallel()
	g := newRig(t, turns{"plan": {mt.Use(running("echo $((6 * 7)) | tee notes.txt")), mt.Use(running("ls notes.txt")), planOf(mt.NewStep("Sam", "Do it", "a.txt"))[0]}}.script)
	checksOn(g)
	report := g.report(g.planned("Bake"))
	plans := g.models.Made("Maya", "plan")
	g.has(plans[1].News(), "42", "thrown away")
	g.has(plans[2].News(), "No such file")
	if g.file(report.Project, "notes.txt") != "" {
		t.Error("the planner's file landed")
	}
}

func TestCancelStopsACommand(t *testing.T) {
	t.Parallel()
	g := newRig(t, turns{"Sam": {finishing(running("sleep 100"))}}.script)
	checksOn(g)
	id := g.direct("Sam", "Bake")
	g.until(id, "the command", func(r *work.Request) bool { return len(r.Rounds) > 0 && r.Round(1).Doing == "running sleep 100" })
	g.ok(g.Cancel(ada, id))
	g.idle(id)
	g.noFoldersLeft()
}

func TestPackagesAreInstalledForCommandsAndChecks(t *testing.T) {
	t.Parallel()
	if exec.Command("python3", "-m", "pip", "--version").Run() != nil {
		t.Skip("python3 has no pip")
	}
	wheels := t.TempDir()
	for name, figure := range map[string]string{"yeast": "42", "salt": "7"} {
		info := name + "-1.0.dist-info/"
		wheel := documenttest.Zip(map[string]string{
			name + ".py": "GRAMS = " + figure, info + "RECORD": "", info + "METADATA": "Metadata-Version: 2.1\nName: " + name + "\nVersion: 1.0\n",
			info + "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		})
		if err := os.WriteFile(filepath.Join(wheels, name+"-1.0-py3-none-any.whl"), wheel, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	weigh, test := running("python3 -c 'import yeast; print(yeast.GRAMS)'"), "import unittest, salt\nclass T(unittest.TestCase):\n  def test_salt(self): assert salt.GRAMS == 7"
	g := newRig(t, turns{"Sam": {
		mt.Use(mt.Write("requirements.txt", "yeast\n"), weigh), mt.Use(mt.Tool("install_packages"), weigh),
		finishing(mt.Write("requirements.txt", "yeast\nsalt\n"), mt.Write("test_salt.py", test)),
	}}.script, func(c *office.Config) {
		registry := map[string]string{"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": wheels}
		c.Checker = check.New(check.Config{Cache: filepath.Join(t.TempDir(), "cache"), Getenv: func(name string) string { return registry[name] }})
	})
	checksOn(g)
	report, calls := g.report(g.direct("Sam", "Bake")), g.models.Calls()
	g.has(calls[1].News(), "No module named 'yeast'", "call install_packages")
	g.has(calls[2].News(), "Installed: Python packages.", "42")
	if got := report.Checks[len(report.Checks)-1]; got.Verdict != work.Passed || got.Reason != "1 passed" {
		t.Errorf("checks: %+v", report.Checks)
	}
}

func TestWithChecksOffNothingRunsAndThePromptSaysSo(t *testing.T) {
	g := newRig(t, turns{"Sam": {mt.Use(mt.Write("a.md", "A"), running("echo x > ran.txt"))}}.script)
	g.report(g.direct("Sam", "Bake"))
	g.has(g.models.Calls()[1].Text(), "No command can run", "/deskforce checks on")
	if g.file("bake", "ran.txt") != "" {
		t.Error("it ran")
	}
}
