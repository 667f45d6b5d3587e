package office_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"deskforce/office"
	"deskforce/office/ledger"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
)

func dear(c *work.Company) {
	c.Prices = map[string]work.Price{scripted: {Input: 5 * work.Dollar, Output: 25 * work.Dollar}}
}

func TestAReportWaitsForInterruptedCallsAndSaysWhatIsAnEstimate(t *testing.T) {
	t.Parallel()
	g := newRig(t, turns{"Iris": {finishing().After(make(chan struct{}))}, "Cora": {mt.Use(mt.Tool("ask_client", "question", "Which tone?"))}}.script)
	id := g.planned("Build")
	g.called("Iris", "work", 1)
	g.until(id, "the question", func(r *work.Request) bool { return len(r.OpenQuestions()) > 0 })
	g.ok(g.WrapUp(ada, id))
	report := g.report(id)

	costs, err := g.Costs(ada, false)
	g.ok(err)
	var byProject work.Money
	for _, line := range costs.By[work.ByProject] {
		byProject += line.Cost
	}
	if r := g.idle(id); report.Spent != r.Spent || costs.Spent != r.Spent || byProject != r.Spent {
		t.Errorf("the report has %d, the board %d, costs %d and its projects %d", report.Spent, r.Spent, costs.Spent, byProject)
	}
	if report.Estimated == 0 || report.Estimated >= report.Spent {
		t.Errorf("%d of %d is an estimate", report.Estimated, report.Spent)
	}
}

func TestThreeDearTasksRunAtOnceUnderTheDefaultBudget(t *testing.T) {
	t.Parallel()
	gate := make(chan struct{})
	held := []mt.Reply{finishing().After(gate)}
	g := newRig(t, turns{"Leo": held, "Iris": held, "Cora": held}.script)
	g.alter(dear)
	g.planned("Build")
	for _, name := range []string{"Leo", "Iris", "Cora"} {
		if limit := g.called(name, "work", 1)[0].MaxOutput; limit < 2*ledger.FairOutput {
			t.Errorf("%s may write only %d tokens", name, limit)
		}
	}
	close(gate)
}

func TestALongConversationCanUseItsBudget(t *testing.T) {
	t.Parallel()
	g := newRig(t, func(c mt.Call) mt.Reply { return mt.Use(mt.Write(fmt.Sprint(c.Turn), "x")) })
	g.alter(func(c *work.Company) {
		dear(c)
		c.Handbook = strings.Repeat("Every loaf says something ordinary about bread. ", 3_700) // about 45,000 tokens
	})
	id := g.direct("Sam", "Study")
	g.waiting(id, work.WaitBudget)
	calls := g.models.Calls()
	next := ledger.Spec(g.db.Company(), scripted).Worst(calls[len(calls)-1].Usage.Prompt(), ledger.LeastOutput)
	if r := g.idle(id); r.Spent > r.Budget || r.Budget-r.Spent > next*5/4 {
		t.Errorf("it stopped at %s of %s, and the next call needs %s", r.Spent, r.Budget, next)
	}
}

func TestAStopLetsACallInFlightFinish(t *testing.T) {
	t.Parallel()
	gate := make(chan struct{})
	stopping := make(chan struct{}, 1)
	g := newRig(t, turns{"Sam": {finishing(mt.Write("a.txt", "a")).After(gate)}}.script, func(c *office.Config) {
		c.Drain, c.Log = time.Minute, logTo(func(line string) {
			if strings.Contains(line, "stopping once") {
				stopping <- struct{}{}
			}
		})
	})
	id := g.direct("Sam", "Write")
	g.called("Sam", "work", 1)
	go func() {
		<-stopping
		close(gate)
	}()
	g.halt()
	g.start()
	if report := g.report(id); report.Estimated != 0 || len(g.models.Calls()) != 1 {
		t.Errorf("%d calls, of which %s is an estimate", len(g.models.Calls()), report.Estimated)
	}
}

type lineWriter func(string)

func (w lineWriter) Write(line []byte) (int, error) {
	w(string(line))
	return len(line), nil
}

func logTo(hear func(line string)) *slog.Logger {
	return slog.New(slog.NewTextHandler(lineWriter(hear), nil))
}

func TestOllamaGetsOneCallAtATime(t *testing.T) {
	t.Parallel()
	g := newRig(t, nil, func(c *office.Config) { c.DefaultModel = "ollama/thinker" })
	g.report(g.planned("Build"))
	calls := g.models.Calls()
	for i, call := range calls[1:] {
		if call.Began.Before(calls[i].Answered) {
			t.Errorf("%v began while %v was open", call, calls[i])
		}
	}
}

func TestACallWrittenAsTextIsNeverFinishedWork(t *testing.T) {
	t.Parallel()
	written := mt.Say(`<tool_call>{"name": "write_file", "arguments": {"path": "hours.md", "content": "7 to 3"}}</tool_call>`)
	g := newRig(t, turns{"Sam": {written, written, written}}.script)
	g.has(g.waiting(g.direct("Sam", "Write the hours"), work.WaitFailed).Text, "wrote a tool call as text")
}
