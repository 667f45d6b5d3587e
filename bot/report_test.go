package bot_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	"deskforce/office/check"
	"deskforce/office/model"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
)

var tick = mt.Item{Item: "A page that works", OK: true, File: "index.html", Quote: "Fresh bread daily"}

func TestAFollowUpWithAChecklistIsTheReview(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		reply   mt.Reply
		reviews int
	}{
		"a checklist":    {mt.Use(mt.Finish("The site is up.", tick)), 0},
		"none":           {mt.Use(mt.Finish("The site is up.")), 1},
		"and a hand-off": {mt.Use(mt.Delegate("Kit", "Translate the greeting into Welsh", "cy.txt"), mt.Finish("Nearly.", tick)), 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := bottest.Start(t, func(call mt.Call) mt.Reply {
				if call.Round == "follow-up" && call.Employee == "Maya" {
					return c.reply
				} else if call.Round == "follow-up" {
					return mt.Use(mt.Finish("Mine fit.", mt.Item{Item: "A senior's own list", OK: true}))
				}
				return mt.Standard(call)
			})
			s.Assign(s.Admin, s.General, "Build a site for the bakery")
			s.Click(s.Admin, "Approve")
			report := s.Sees(s.Admin, "Request changes").String()
			s.Has(report, "✓ A page that works")
			s.Lacks(report, "A senior's own list")
			s.Has(s.Called("Maya", "follow-up", 1).Text(), "checklist: an entry for each thing")
			s.Lacks(s.Called("Leo", "follow-up", 1).Text(), "checklist: an entry for each thing")
			if got := len(s.Models.Made("", "review")); got != c.reviews {
				t.Errorf("%d reviews, want %d", got, c.reviews)
			}
		})
	}
}

func finishWith(pairs ...any) model.ToolCall { return mt.Tool("finish", pairs...) }

func TestAReportIsShortAndItsDetailsAreWhole(t *testing.T) {
	t.Parallel()
	var checklist []any
	for n := range 30 {
		checklist = append(checklist, mt.Item{Item: fmt.Sprintf("Held %d.", n), OK: true, File: "findings.md", Quote: "Rye"},
			mt.Item{Item: fmt.Sprintf("Missed %d.", n)})
	}
	checklist = append(checklist, map[string]string{"item": "Looks right in Word"})
	s := bottest.Start(t, bottest.Turns{"Maya": {mt.Use(
		mt.Write("findings.md", "Rye is up.\n"), mt.Write("table.csv", "Loaf,Sold\nRye,12\n"), mt.Write("scratch.py", "x = 1\n"),
		finishWith("summary", "Rye outsold spelt.", "deliver", []string{"findings.md", "table.csv"}, "checklist", checklist),
	)}}.Script)
	s.Assign(s.Admin, s.General, "--no-plan Study the sales")
	report := s.Sees(s.Admin, "Request changes").String()
	s.Has(report, "with points to look at*\nRye outsold spelt.", "Rye is up.", "Sold", "✗ Missed 0.", "◌ Looks right in Word _(not verified)_",
		"23 more under", "✓ 30 of 61 points hold")
	s.Lacks(report, "Held 1.", "Missed 29.")
	if lines := strings.Count(report, "\n"); lines > 30 || strings.Count(report, "Rye outsold") != 1 {
		t.Errorf("the report has %d lines:\n%s", lines, report)
	}
	s.Settle()
	if names := uploadNames(s); names != "findings.md table.csv" {
		t.Errorf("uploaded %s", names)
	}
	s.Restart()
	s.Click(s.Admin, "Details")
	s.Sees(s.Admin, "Held 29.", "Missed 29.", "scratch.py", "Study the sales")
}

func uploadNames(s *bottest.Story) string {
	var names []string
	for _, m := range s.Messages() {
		for _, f := range m.Files {
			if m.From == s.App && m.Channel == s.General {
				names = append(names, f.Name)
			}
		}
	}
	return strings.Join(names, " ")
}

func TestAFileToDeliverMustExistAndComesOnce(t *testing.T) {
	t.Parallel()
	both := finishWith("summary", "Done.", "deliver", []string{"a.json", "b.json"})
	s := bottest.Start(t, bottest.Turns{
		"Maya":    {mt.Use(mt.Write("a.json", "1"), both), mt.Use(mt.Write("b.json", "2"), both)},
		"changes": {mt.Use(mt.Write("b.json", "3"), mt.Finish("Done."))},
	}.Script)
	s.Assign(s.Admin, s.General, "--no-plan Count")
	s.Has(s.Called("Maya", "work", 2).Text(), "There is no file b.json to deliver")
	s.Click(s.Admin, "Request changes")
	s.Submit(s.Admin, slacksim.Fill("What should change?", "Count again"))
	s.Sees(s.Admin, "Report 2: done", "Unchanged, so not sent again: `a.json`")
	s.Settle()
	if names := uploadNames(s); names != "a.json b.json b.json" {
		t.Errorf("uploaded %s", names)
	}
}

func TestATickIsProvedByItsCommand(t *testing.T) {
	t.Parallel()
	const sum = "awk '{ n += $1 } END { print n }' n.txt"
	entry := func(item, command, quote string) any {
		return map[string]any{"item": item, "ok": true, "command": command, "quote": quote}
	}
	script := bottest.Turns{"Maya": {mt.Use(mt.Write("n.txt", "400\n20\n"), finishWith("summary", "It is 420.", "checklist", []any{
		entry("It spoils nothing", "echo 1 > n.txt", ""), entry("The total", sum, "420"), entry("Part of it", sum, "42"), entry("It runs", "echo 420; exit 3", "420"),
	}))}}.Script
	t.Run("with checks on", func(t *testing.T) {
		t.Parallel()
		if err := check.New(check.Config{Cache: t.TempDir(), Getenv: os.Getenv}).Sandbox(); err != nil {
			t.Skip(err)
		}
		s := bottest.Start(t, script)
		s.Alter(func(c *work.Company) { c.Settings.Checks = true })
		s.Assign(s.Admin, s.General, "--no-plan Add it up")
		s.Has(s.Sees(s.Admin, "Request changes").String(), "✓ The total _ran_", "✗ Part of it — its command did not print “42”", "✗ It runs — its command failed, with status 3")
		s.Has(s.File("add-it-up", "n.txt"), "400")
	})
	t.Run("with checks off", func(t *testing.T) {
		t.Parallel()
		s := bottest.Start(t, script)
		s.Assign(s.Admin, s.General, "--no-plan Add it up")
		report := s.Sees(s.Admin, "Request changes").String()
		s.Has(report, "points to look at", "◌ The total _(not verified)_ — its command was not run, since checks are off")
		s.Lacks(report, "✓", "✗")
	})
}

func TestTestsThatAreSwitchedOffKeepAReportFromDone(t *testing.T) {
	t.Parallel()
	s := bottest.Start(t, bottest.Turns{"Maya": {mt.Use(mt.Write("test_sum.py", "def test_sum():\n    assert 1 + 1 == 3\n"), mt.Finish("Tested."))}}.Script)
	s.Assign(s.Admin, s.General, "--no-plan Test it")
	s.Has(s.Sees(s.Admin, "Request changes").String(), "points to look at", "Not run: Python tests (checks are off; an admin can type /deskforce checks on)")
}

func TestLargeFilesArriveWhole(t *testing.T) {
	t.Parallel()
	rye, bun := strings.Repeat("rye\n", 300_000), strings.Repeat("bun\n", 300_000)
	s := bottest.Start(t, bottest.Turns{"Maya": {mt.Use(mt.Tool("copy_file", "from", "attachments/a.log", "to", "rye.log"),
		mt.Tool("copy_file", "from", "attachments/b.log", "to", "bun.log"), finishWith("summary", "Named.", "deliver", []string{"rye.log", "bun.log"}))}}.Script)
	s.Admin.Say(s.General, "@Deskforce assign --no-plan Name these", slacksim.WithFile("a.log", []byte(rye)), slacksim.WithFile("b.log", []byte(bun)))
	s.Sees(s.Admin, "Request changes")
	s.Settle()
	got := map[string]string{}
	for _, f := range s.Uploads() {
		got[f.Name] = string(f.Data)
	}
	if got["rye.log"] != rye || got["bun.log"] != bun {
		t.Errorf("the files have %d and %d bytes", len(got["rye.log"]), len(got["bun.log"]))
	}
}
