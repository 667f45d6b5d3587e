package office_test

import (
	"fmt"
	"os/exec"
	"testing"

	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
)

func checksOn(g *rig) {
	g.t.Helper()
	if err := g.config.Checker.Sandbox(); err != nil {
		g.t.Skip(err)
	}
	g.alter(func(c *work.Company) { c.Settings.Checks = true })
}

func TestAVanishedFunctionIsNamedBeforeTheRoundEnds(t *testing.T) {
	g := newRig(t, turns{"Sam": {mt.Use(mt.Write("a.py", "def knead(): pass\ndef bake(): pass\n")), finishing(mt.Write("a.py", "def bake(): pass\n"))}}.script)
	g.report(g.direct("Sam", "Code"))
	g.has(g.called("Sam", "work", 3)[2].News(), "now gone: knead.", "Not finished yet")
}

func TestATickNeedsEvidenceInTheFinalFiles(t *testing.T) {
	g := newRig(t, turns{"review": {mt.Use(mt.Finish("Good.",
		mt.Item{Item: "A headline", OK: true, File: "index.html", Quote: "Fresh bread daily"},
		mt.Item{Item: "Ordering", OK: true, File: "index.html", Quote: "<form>"},
	))}}.script)
	list := g.report(g.planned("Build")).Checklist
	if !list[0].OK || list[1].OK || list[1].Reason == "" || len(g.models.Calls()) != 9 {
		t.Errorf("checklist: %+v", list)
	}
}

func TestAFollowUpIsNotAlarmedByAFileStillToCome(t *testing.T) {
	gate := make(chan struct{})
	g := newRig(t, func(c mt.Call) mt.Reply {
		if c.Employee == "Iris" {
			return mt.Standard(c).After(gate)
		}
		return mt.Standard(c)
	})
	id := g.planned("Build")
	followUp := g.called("Leo", "follow-up", 1)[0].Text()
	close(gate)
	g.has(followUp, "Iris has yet to deliver styles.css")
	g.lacks(followUp, "fit check")
	g.report(id)
}

func TestFailingTestsGetOneRoundOfFixing(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("python3 is not installed")
	}
	g := newRig(t, turns{
		"Sam": {finishing(mt.Write("price.py", "TOTAL = 2\n"), mt.Write("test_price.py", "import unittest\nfrom price import TOTAL\nclass T(unittest.TestCase):\n  def test_total(self):\n    assert TOTAL == 3, f'got {TOTAL}'\n"))},
		"fix": {mt.Use(mt.Write("price.py", "TOTAL = 3\n"), mt.Tool("run_checks"))},
	}.script)
	checksOn(g)
	report, fix := g.report(g.direct("Sam", "Add up")), g.models.Made("Sam", "fix")
	pinPrompt(t, "fixed", fix[1].News())
	g.has(fix[0].Text(), "test_total", "got 2", "only round of fixing")
	g.lacks(fmt.Sprint(report.Checks), string(work.Broken), string(work.NotRun))
	if len(report.Checks) == 0 {
		t.Error("the report has no checks")
	}
}

func TestAWebProjectGetsPreviewsAndItsReviewerTheConsole(t *testing.T) {
	g := newRig(t, turns{"Kit": {finishing(mt.Write("app.js", "noSuchOven();\n"))}}.script)
	checksOn(g)
	if err := g.config.Checker.Browser(); err != nil {
		t.Skip(err)
	}
	report := g.report(g.planned("Build"))
	judged := g.models.Made("Maya", "follow-up")[0]
	g.has(judged.Text(), "logged these errors", "noSuchOven", "index.html on a phone")
	if judged.Images() != 2 {
		t.Errorf("the reviewer saw %d pictures", judged.Images())
	}
	if len(report.Extras) != 2 || string(report.Extras[1].Data[1:4]) != "PNG" {
		t.Errorf("%d extras; problems: %v", len(report.Extras), report.Problems)
	}
}

func TestAPlannedModuleThatNeverCameIsFound(t *testing.T) {
	g := newRig(t, turns{
		"plan": planOf(mt.NewStep("Kit", "Code it", "main.py", "oven.py")),
		"Kit":  {finishing(mt.Write("main.py", "from oven import bake\nimport somelibrary\n"))},
	}.script)
	if found := g.report(g.planned("Code")).Findings; len(found) != 1 || found[0].Line != 1 {
		t.Errorf("findings: %+v", found)
	}
}

func TestATaskThatWroteNoneOfItsFilesIsReported(t *testing.T) {
	g := newRig(t, turns{"Cora": {}}.script)
	report := g.report(g.planned("Build"))
	g.has(g.models.Made("Maya", "follow-up")[0].Text(), "Nothing written", "copy.md")
	if len(report.Gaps) != 1 {
		t.Errorf("gaps: %v", report.Gaps)
	}
}
