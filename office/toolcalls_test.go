package office_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
)

func TestACrashRepeatsOnlyTheCallThatHadNoResult(t *testing.T) {
	var first, second atomic.Int32
	underWay := make(chan struct{})
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/first" {
			first.Add(1)
		} else if second.Add(1) == 1 {
			close(underWay)
			<-r.Context().Done()
		}
		fmt.Fprint(w, "The text of ", r.URL.Path)
	}))
	defer site.Close()
	g := newRig(t, turns{"Cora": {mt.Use(fetching(site.URL+"/first"), fetching(site.URL+"/second"))}}.script)
	id := g.direct("Cora", "Compare "+site.URL+"/first with "+site.URL+"/second")
	<-underWay

	r, err := g.db.Request(id)
	g.ok(err)
	g.has(r.Round(1).Doing, "reading", "/second")
	g.crash()
	g.report(id)
	if first.Load() != 1 || second.Load() != 2 {
		t.Errorf("the pages were fetched %d and %d times, want 1 and 2", first.Load(), second.Load())
	}
	g.has(g.models.Made("Cora", "work")[1].News(), "The text of /first", "The text of /second")
}

func TestAStoredCallKeepsItsArgumentsResultAndCost(t *testing.T) {
	question := mt.Tool("ask_manager", "question", "How tall?")
	g := newRig(t, turns{"Iris": {mt.Use(question, mt.Tool("ask_client", "question", "Which colour?"))}}.script)
	id := g.planned("Build")
	g.waiting(id, work.WaitQuestion)

	call, err := g.db.ToolCall(id, 1)
	g.ok(err)
	if call.State != work.ToolDone || call.Arguments != question.Arguments {
		t.Errorf("the record is %+v", call)
	}
	g.has(call.Result, "Maya answers")
	if call.Cost == 0 {
		t.Error("the manager's answer has no cost")
	}
}
