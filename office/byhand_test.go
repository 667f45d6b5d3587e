package office_test

import (
	"os"
	"testing"

	"deskforce/office"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
)

func TestEditsByHandAreSeenByAPlannerAndCommittedOnlyByWork(t *testing.T) {
	g := newRig(t, turns{"Sam": {finishing(naming("shop"), mt.Write("hours.txt", "seven to three\n"))}}.script)
	g.report(g.direct("Sam", "Begin"))
	g.models.SetScript(turns{"Sam": {finishing(mt.Write("days.txt", "Monday\n"))}}.script)
	g.report(g.order(office.Order{To: "Sam", PlanFirst: new(false), Project: "shop", Message: saying("Add the days")}))
	head := func() string { return g.file("shop", ".git/refs/heads/main") }
	before := head()
	edit := func(text string) { g.ok(os.WriteFile(g.path("shop", "hours.txt"), []byte(text), 0o644)) }
	uncommitted := func(after string) {
		t.Helper()
		if head() != before {
			t.Fatalf("%s committed the edit", after)
		}
	}
	seen := func(text string) {
		t.Helper()
		plans := g.models.Made("Maya", "plan")
		g.has(plans[len(plans)-1].Text(), text)
	}

	edit("eight to four\n")
	_, err := g.History(ada, "shop", work.TaskRef{})
	g.ok(err)
	uncommitted("History")

	g.models.SetScript(turns{"plan": {mt.Use(mt.Finish("At eight."))}}.script)
	question := g.order(office.Order{Project: "shop", Message: saying("What is in hours.txt?")})
	if r := g.idle(question); r.Stage != work.Answered {
		t.Fatalf("the question is %v", r.Stage)
	}
	seen("eight to four")
	uncommitted("an answer")

	edit("nine to five\n")
	plan := planOf(mt.NewStep("Cora", "Write the sign"))[0]
	g.models.SetScript(turns{"plan": {plan, plan}, "Cora": {finishing(mt.Write("sign.txt", "Open\n"))}}.script)
	g.reply(question, saying("Make a sign from hours.txt"))
	wait := g.waiting(question, work.WaitPlan)
	seen("nine to five")
	uncommitted("a plan")

	g.ok(g.Approve(ada, question, wait.Number))
	g.report(question)
	r := g.idle(question)
	for name, commit := range map[string]string{"the request's base": r.Base, "a trial's start": r.FirstBase()} {
		if commit+"\n" == before {
			t.Errorf("%s lacks the edit", name)
		}
	}
}
