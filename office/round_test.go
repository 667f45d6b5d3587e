package office_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"deskforce/office"
	"deskforce/office/agent"
	"deskforce/office/document/documenttest"
	"deskforce/office/model"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
)

func editing(path, old, new string) model.ToolCall {
	return mt.Tool("edit_file", "path", path, "old", old, "new", new)
}

func raw(name, arguments string) model.ToolCall {
	return model.ToolCall{Name: name, Arguments: arguments}
}

func TestAMistakeGoesBackAndKeepsTheRoundOpen(t *testing.T) {
	for want, call := range map[string]model.ToolCall{
		"no tool called":       raw("bash", "{}"),
		"not a JSON object":    raw("write_file", `["a.txt"]`),
		`"content" cannot be`:  raw("write_file", `{"path":"a.txt","content":{"a":1}}`),
		"whole content":        raw("write_file", `{"path":"a.txt"}`),
		"Give the new text":    raw("edit_file", `{"path":"kept.txt","old":"}"}`),
		"2 places":             editing("kept.txt", "}", "]"),
		"project":              mt.Write("../out.txt", "x"),
		"belongs to git":       mt.Write(".GIT/config", "x"),
		"Use one of: Maya":     mt.Delegate("Nobody", "Do it"),
		"cannot be used in a":  mt.Plan("x", mt.NewStep("Sam", "Do it")),
		"no manager":           mt.Tool("ask_manager", "question", "Well?"),
		"Checks are off":       mt.Tool("run_checks"),
		"only an address that": mt.Tool("fetch_url", "url", "http://127.0.0.1/?secret=1"),
		"only a channel":       mt.Tool("read_channel", "channel", "#board"),
	} {
		t.Run(call.Name, func(t *testing.T) {
			t.Parallel()
			g := newRig(t, turns{"Maya": {finishing(mt.Write("kept.txt", "}\n}\n"), call)}}.script)
			report := g.report(g.direct("Maya", "Try"))
			g.has(g.called("Maya", "work", 2)[1].News(), "Error: ", want, "Not finished yet")
			if fmt.Sprint(report.Files) != "[kept.txt]" || g.file("try", "kept.txt") != "}\n}\n" {
				t.Errorf("files: %v", report.Files)
			}
		})
	}
}

func TestArgumentsAsModelsReallySendThem(t *testing.T) {
	g := newRig(t, turns{
		"plan": {mt.Use(raw("propose_plan", `{"project":"My Site!","summary":"S","deliverables":"A page",
			"steps":"[{\"employee\":\"sam (Junior Dev)\",\"brief\":\"One\",\"size\":\"SMALL\",\"files\":\"a.txt\"},{\"employee\":\"@Kit\",\"brief\":\"Two\",\"after\":[\"1\"]}]"}`))},
		"Sam": {mt.Use(mt.Finish("Early."), mt.Write("a.txt", "x x\r\ny\r\n"), raw("edit_file", `{"path":"./a.txt","old":"x","new":"z","all":"true"}`), editing("a.txt", "z\ny", "z\nw"))},
		"Kit": {mt.Use(raw("read_file", `"{\"path\":\"a.txt\",\"offset\":\"2\",\"limit\":null}"`), raw("list_files", "{}"), mt.Tool("search_files", "pattern", "z"))},
	}.script)
	g.report(g.planned("Go"))
	if got := g.file("my-site", "a.txt"); got != "z z\r\nw\r\n" || len(g.models.Made("Sam", "")) != 1 {
		t.Errorf("a.txt is %q", got)
	}
	g.has(g.models.Made("Kit", "work")[1].News(), "```\nw\n```", "a.txt (8 bytes)", "a.txt:1: z z")
}

func TestACallCutOffNeverRuns(t *testing.T) {
	cut := mt.Use(mt.Write("whole.txt", "ok"), mt.Write("half.txt", strings.Repeat("long ", 100))).With(mt.Truncated)
	g := newRig(t, turns{"Sam": {cut}}.script)
	report := g.report(g.direct("Sam", "Write"))
	g.has(g.models.Calls()[1].News(), "output limit", "Write less at once")
	if fmt.Sprint(report.Files) != "[whole.txt]" {
		t.Errorf("files: %v", report.Files)
	}
}

func TestARoundThatGoesNowhereFails(t *testing.T) {
	for name, tc := range map[string]struct {
		script  mt.Script
		problem string
		calls   int
	}{
		"the same call":  {func(mt.Call) mt.Reply { return mt.Use(mt.Tool("list_files")) }, "going in circles", 8},
		"nothing at all": {func(mt.Call) mt.Reply { return mt.Reply{} }, "empty or ran past", 3},
		"endless text":   {func(mt.Call) mt.Reply { return mt.Say("blah blah blah").With(mt.Truncated) }, "empty or ran past", 3},
		"a refusal":      {func(mt.Call) mt.Reply { return mt.Say("No.").With(mt.Refused) }, "declined", 1},
		"never done":     {func(c mt.Call) mt.Reply { return mt.Use(mt.Write("a.txt", fmt.Sprint(c.Turn))) }, "after 80 model calls", 80},
		"no room":        {func(mt.Call) mt.Reply { return mt.Overflow() }, "larger context", 4},
		"an outage":      {func(mt.Call) mt.Reply { return mt.Status(503) }, "", 9},
		"no credit":      {func(mt.Call) mt.Reply { return mt.EmptyAccount() }, "", 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := newRig(t, tc.script)
			id := g.direct("Sam", "Write")
			failure := g.waiting(id, work.WaitFailed)
			g.has(failure.Text, tc.problem)
			if len(g.models.Calls()) != tc.calls {
				t.Errorf("%d calls, want %d", len(g.models.Calls()), tc.calls)
			}
			g.models.SetScript(func(mt.Call) mt.Reply { return finishing(mt.Write("b.txt", "b")) })
			g.ok(g.Retry(ada, id, work.RoundID(failure.Number)))
			if report := g.report(id); len(report.Gaps) != 0 || (name == "never done") != (g.file("write", "a.txt") == "79") {
				t.Errorf("gaps %v, files %v", report.Gaps, report.Files)
			}
		})
	}
}

func TestOverflowStartsAfreshWithTheDraft(t *testing.T) {
	g := newRig(t, turns{"Sam": {mt.Use(mt.Write("part.txt", "first part\n"), mt.Tool("list_files")), mt.Overflow()}}.script)
	g.report(g.direct("Sam", "Write"))
	fresh := g.models.Calls()[2]
	g.has(fresh.Text(), "already changed part.txt", "first part", "list_files")
	if len(fresh.Messages) != 1 || g.file("write", "part.txt") == "" {
		t.Errorf("%d messages", len(fresh.Messages))
	}
}

func TestTextFinishesAfterOneReminderAtMost(t *testing.T) {
	code := mt.Say("```js\nrun()\n```")
	g := newRig(t, turns{"Sam": {mt.Say("It is 4.")}, "Kit": {code, code}, "plan": {mt.Say("Paris."), mt.Say("Paris.")}}.script)
	if got := g.report(g.direct("Sam", "Add 2 and 2")); got.Content != "It is 4." || got.Project != "" || len(g.models.Calls()) != 1 {
		t.Errorf("report: %+v", got)
	}
	g.report(g.direct("Kit", "Code"))
	g.has(g.called("Kit", "work", 2)[1].News(), "not saved")
	if r := g.idle(g.order(office.Order{Message: saying("Capital of France?")})); r.Stage != work.Answered || len(g.models.Calls()) != 5 {
		t.Errorf("%s after %d calls", r.Stage, len(g.models.Calls()))
	}
}

func TestAReplyContinuesADirectAnswer(t *testing.T) {
	g := newRig(t, turns{"plan": {mt.Use(mt.Finish("Paris.")), mt.Use(mt.Finish("Two million."))}}.script)
	id := g.order(office.Order{Message: saying("Capital of France?")})
	g.idle(id)
	g.reply(id, saying("How many live there?"))
	g.idle(id)
	second, notices := g.models.Calls()[1], g.notices(id)
	g.has(second.News(), "How many live there?")
	if second.Messages[1].Role != model.Assistant || notices[1].Speech.Text != "Two million." {
		t.Errorf("messages %+v, notices %+v", second.Messages, notices)
	}
	if _, err := os.Stat(g.path()); err == nil {
		t.Error("a direct answer made a folder")
	}
}

func TestAConflictGoesBackWithTheColleaguesVersion(t *testing.T) {
	gate := make(chan struct{})
	g := newRig(t, turns{
		"Maya": {finishing(naming("list"), mt.Write("list.txt", "one\ntwo\n"), mt.Delegate("Iris", "Polish", "a"), mt.Delegate("Cora", "Rework", "b"))},
		"Iris": {finishing(editing("list.txt", "one", "uno"))},
		"Cora": {finishing(editing("list.txt", "one", "eins"), mt.Write("b", "hers")).After(gate), finishing(editing("list.txt", "uno", "uno, eins"))},
	}.script)
	id := g.direct("Maya", "Tidy")
	g.called("Cora", "work", 1)
	g.until(id, "Iris to land", func(r *work.Request) bool { return r.Task(2).State == work.Done })
	close(gate)
	report := g.report(id)
	g.has(g.models.Made("Cora", "work")[1].News(), "someone else changed", "uno\ntwo")
	if g.file("list", "list.txt") != "uno, eins\ntwo\n" || g.file("list", "b") != "hers" || len(report.Gaps) != 0 {
		t.Errorf("list.txt is %q; gaps %v", g.file("list", "list.txt"), report.Gaps)
	}
}

func TestCancelStopsCallsAndLandsNothingHalfDone(t *testing.T) {
	g := newRig(t, turns{
		"plan": planOf(mt.NewStep("Iris", "Style", "styles.css"), mt.NewStep("Sam", "Mark up", "index.html")),
		"Sam":  {mt.Use(mt.Write("half.html", "<p>")), finishing().After(make(chan struct{}))},
	}.script)
	id := g.planned("Build")
	g.called("Sam", "work", 2)
	g.until(id, "Iris to land", func(r *work.Request) bool { return r.Task(2).State == work.Done })
	g.ok(g.Cancel(ada, id))
	g.idle(id)
	calls, err := g.db.Calls(0, 10)
	g.ok(err)
	if g.file("bakery", "half.html") != "" || g.file("bakery", "styles.css") == "" || !strings.Contains(fmt.Sprint(calls), string(work.CallInterrupted)) {
		t.Errorf("calls: %+v", calls)
	}
}

func TestWrapUpHandsOverUnfinishedDraftsApart(t *testing.T) {
	g := newRig(t, turns{"Sam": {mt.Use(mt.Write("half.html", "<p>"), mt.Tool("ask_client", "question", "More?"))}}.script)
	id := g.planned("Build")
	g.waiting(id, work.WaitQuestion)
	calls := len(g.models.Calls())
	g.ok(g.WrapUp(ada, id))
	report := g.report(id)
	g.has(strings.Join(report.Gaps, "\n"), "Not finished", "(Sam)")
	if len(g.models.Calls()) != calls || g.file("bakery", "half.html") != "" || len(report.Extras) != 1 || !report.Zip {
		t.Errorf("report: %+v", report.Delivery)
	}
}

func TestSteeringCannotBeFinishedPast(t *testing.T) {
	gate := make(chan struct{})
	g := newRig(t, turns{"Sam": {finishing(mt.Write("a.txt", "red")).After(gate), finishing(editing("a.txt", "red", "purple"))}}.script)
	id := g.direct("Sam", "Paint")
	g.called("Sam", "work", 1)
	g.reply(id, office.Message{Text: "Make it purple", Files: []work.Upload{{Name: "../shade.txt", Data: []byte("#808")}}})
	close(gate)
	report := g.report(id)
	g.has(g.models.Calls()[1].News(), "Make it purple", "attachments/..-shade.txt")
	if g.file("paint", "a.txt") != "purple" || g.file("paint", "attachments/..-shade.txt") != "#808" || report.Single != "a.txt" {
		t.Errorf("report: %+v", report.Delivery)
	}
}

func TestAnAttachmentCanBeEditedAndAnImageIsSeen(t *testing.T) {
	g := newRig(t, turns{"Cora": {finishing(naming("letter"), editing("attachments/letter.txt", "thw", "the"))}}.script)
	png := documenttest.PNG(8, 8)
	g.report(g.order(office.Order{To: "Cora", PlanFirst: new(false), Message: office.Message{Text: "Fix the typos", Files: []work.Upload{
		{Name: "letter.txt", Data: []byte("thw end\r\n")}, {Name: "logo.png", Data: png}, {Name: "prices.csv", Data: []byte("caf\xe9;3\n")}, {Name: ".env", Data: []byte("KEY=1")},
	}}}))
	calls := g.models.Calls()
	g.has(calls[0].Text(), "thw end", "café;3", ".env could not be read")
	if len(calls) != 1 || calls[0].Images() != 1 || g.file("letter", "attachments/letter.txt") != "the end\r\n" || g.file("letter", "attachments/logo.png") != string(png) {
		t.Errorf("%d calls, %d images", len(calls), calls[0].Images())
	}
}

func TestAProjectHasOneActiveRequest(t *testing.T) {
	gate := make(chan struct{})
	g := newRig(t, turns{"Sam": {finishing(naming("Site"), mt.Write("a.txt", "a"))}, "Kit": {finishing(mt.Write("b.txt", "b")).After(gate)}}.script)
	g.report(g.direct("Sam", "Begin"))
	if report := g.report(g.direct("Sam", "Begin again")); report.Project != "site-2" {
		t.Errorf("the second project is %q", report.Project)
	}
	next := func(to string) work.RequestID {
		return g.order(office.Order{Message: saying("More by " + to), To: to, PlanFirst: new(false), Project: "SITE"})
	}
	active, dropped, queued := next("Kit"), next("Iris"), next("Cora")
	g.ok(g.Cancel(ada, dropped))
	if r := g.idle(queued); r.Place != work.InQueue {
		t.Fatal("the request did not queue")
	}
	close(gate)
	g.report(active)
	g.report(queued)
	g.has(g.models.Made("Cora", "work")[0].Text(), "More by Kit", "b.txt")
}

func TestLettingGoLeavesTheTaskAndItsDraftForAnother(t *testing.T) {
	g := newRig(t, turns{"Sam": {mt.Use(mt.Write("a.txt", "begun")), finishing().After(make(chan struct{}))}, "Kit": {}}.script)
	id := g.direct("Sam", "Write")
	g.called("Sam", "work", 2)
	g.alter(func(c *work.Company) { c.Employees[5].Gone = true })
	g.ok(g.Reassign(ada, id, work.TaskID(g.waiting(id, work.WaitVacant).Number), 7))
	if report := g.report(id); g.file("write", "a.txt") != "begun" || report.Work[0].Who.Name != "Kit" {
		t.Errorf("report: %+v", report)
	}
}

func TestAStoredReplyIsNotBoughtAgain(t *testing.T) {
	g := newRig(t, turns{"Sam": {mt.Use(mt.Tool("ask_manager", "question", "How?"), mt.Write("index.html", "x"), mt.Tool("ask_client", "question", "Which?"))}}.script)
	id := g.planned("Build")
	g.waiting(id, work.WaitQuestion)
	g.crash()
	g.reply(id, saying("That one"))
	g.report(id)
	if len(g.models.Made("Sam", "")) != 2 || len(g.models.Made("Leo", "answer")) != 1 || g.file("bakery", "index.html") != "x" {
		t.Errorf("calls: %v", g.models.Calls())
	}
}

func TestNotesStayWhereTheyMayBeUsed(t *testing.T) {
	g := newRig(t, nil)
	rooms := map[string]work.Room{"public": general, "private": {ID: "GSECRET", Private: true}, "shared": {ID: "CSHARED", Shared: true}}
	ask := func(room work.Room, calls ...model.ToolCall) string {
		g.models.SetScript(func(mt.Call) mt.Reply { return finishing(calls...) })
		g.idle(g.order(office.Order{Message: saying("Go"), Room: room}))
		return g.models.Calls()[len(g.models.Calls())-1].System
	}
	for name, room := range rooms {
		ask(room, mt.Tool("save_note", "text", name+" lesson"))
	}
	g.has(ask(rooms["private"]), "private lesson", "public lesson")
	g.lacks(ask(rooms["public"]), "private lesson")
	g.lacks(ask(rooms["shared"]), "private lesson", "public lesson")
}

func TestOnlyNewFindingsAreRaised(t *testing.T) {
	g := newRig(t, turns{
		"Sam":  {finishing(naming("site"), mt.Write("index.html", `<img src="old.png">`))},
		"plan": planOf(mt.NewStep("Kit", "Add a picture")),
		"Kit":  {finishing(editing("index.html", "<img", `<img src="new.png">`+"\n<img"))},
	}.script)
	g.report(g.direct("Sam", "Begin"))
	id := g.order(office.Order{Message: saying("More"), Project: "site"})
	g.ok(g.Approve(ada, id, g.waiting(id, work.WaitPlan).Number))
	report, review := g.report(id), g.models.Made("Maya", "review")[0].News()
	g.has(review, "index.html:1", "new.png")
	g.lacks(review, "old.png")
	if len(report.Findings) != 1 || report.Older != 1 {
		t.Errorf("findings %+v, and %d older", report.Findings, report.Older)
	}
}

func TestADeletedFolderStopsOnlyItsRequestUntilMended(t *testing.T) {
	g := newRig(t, turns{"Sam": {finishing(naming("site"), mt.Write("a.txt", "a"))}}.script)
	g.report(g.direct("Sam", "Begin"))
	g.ok(os.Rename(g.path("site"), g.path("away")))
	id := g.order(office.Order{Message: saying("More"), To: "Cora", PlanFirst: new(false), Project: "site"})
	failure := g.waiting(id, work.WaitFailed)
	g.has(failure.Text, "projects/site")
	g.report(g.direct("Iris", "Elsewhere"))
	g.ok(os.Rename(g.path("away"), g.path("site")))
	g.ok(g.Retry(ada, id, work.RoundID(failure.Number)))
	if report := g.report(id); report.FileCount != 2 {
		t.Errorf("files: %v", report.Files)
	}
}

// panicky is a model client with a bug that strikes one employee.
type panicky struct{ agent.Models }

func (p panicky) Call(ctx context.Context, r model.Request) (model.Reply, error) {
	if strings.Contains(r.Label, "Iris") {
		panic("out of range")
	}
	return p.Models.Call(ctx, r)
}

func TestAPanicFailsOnlyItsRound(t *testing.T) {
	g := newRig(t, nil, func(c *office.Config) { c.Models = panicky{c.Models} })
	id := g.planned("Build")
	failure := g.waiting(id, work.WaitFailed)
	g.ok(g.Skip(ada, id, work.RoundID(failure.Number)))
	report := g.report(id)
	g.has(strings.Join(report.Gaps, ""), "Skipped", "Iris", "out of range")
	if report.FileCount != 3 {
		t.Errorf("files: %v", report.Files)
	}
}

func TestNoHandOffIsDroppedOrDoubled(t *testing.T) {
	handOffs := []model.ToolCall{mt.Delegate("Sam", "Write the page", "about.html"), mt.Delegate("Sam", "Write the page", "contact.html"), mt.Delegate("Sam", "Write the page", "about.html")}
	g := newRig(t, turns{"Leo": {finishing(append(handOffs, mt.Tool("list_files"))...), finishing(handOffs...)}, "Sam": {}}.script)
	if r := g.idle(g.direct("Leo", "Build")); len(r.Tasks) != 4 || len(g.models.Made("Sam", "work")) != 2 || len(r.Waits()) != 1 {
		t.Errorf("%d tasks; waits: %+v", len(r.Tasks), r.Waits())
	}
}

func TestPastedCodeGetsAReminderUnlessItWasSaved(t *testing.T) {
	for text, calls := range map[string]int{"```js\nsaved()\n```\nRun:\n```sh\nnode a.js\n```": 2, "```js\nother()\n```": 3, "<!DOCTYPE html><p>Hi": 3} {
		g := newRig(t, turns{"Kit": {mt.Use(mt.Write("a.js", "saved()\n")), mt.Say(text)}}.script)
		g.report(g.direct("Kit", "Code"))
		if len(g.models.Calls()) != calls {
			t.Errorf("%q took %d calls, want %d", text, len(g.models.Calls()), calls)
		}
	}
}

func TestAFileAttachedMidRoundCanBeEdited(t *testing.T) {
	g := newRig(t, turns{"Sam": {mt.Use(mt.Tool("ask_client", "question", "The list?")), finishing(editing("attachments/list.txt", "one", "two"))}}.script)
	id := g.planned("Build")
	g.waiting(id, work.WaitQuestion)
	g.reply(id, office.Message{Files: []work.Upload{{Name: "list.txt", Data: []byte("one\n")}}})
	if report := g.report(id); g.file("bakery", "attachments/list.txt") != "two\n" || len(report.Gaps) != 0 {
		t.Errorf("gaps: %v", report.Gaps)
	}
}

func TestAReplanHasRepliesThatNamedSomeoneElse(t *testing.T) {
	g := newRig(t, nil)
	id := g.order(office.Order{Message: saying("Build")})
	g.waiting(id, work.WaitPlan)
	g.reply(id, saying("Iris: only teal"))
	g.ok(g.Replan(ada, id, 1, ""))
	g.ok(g.Approve(ada, id, g.waiting(id, work.WaitPlan).Number))
	g.report(id)
	g.has(g.models.Made("Maya", "plan")[1].Text(), "Iris: only teal")
	g.has(g.models.Made("Iris", "work")[0].Text(), "Iris: only teal")
	g.lacks(g.models.Made("Cora", "work")[0].Text(), "only teal")
}

func TestCancellingChangesKeepsTheReport(t *testing.T) {
	g := newRig(t, turns{"changes": {finishing().After(make(chan struct{}))}}.script)
	id := g.direct("Cora", "Write")
	g.report(id)
	g.ok(g.RequestChanges(ada, id, 0, saying("Longer")))
	g.ok(g.Cancel(ada, id))
	g.models.SetScript(nil)
	g.ok(g.RequestChanges(ada, id, 0, saying("Shorter")))
	if report := g.report(id); report.Number != 2 || report.Changes != "Shorter" {
		t.Errorf("report: %+v", report)
	}
	last := g.models.Calls()[len(g.models.Calls())-1]
	g.lacks(last.Text(), "Longer")
}
