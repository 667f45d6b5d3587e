package office_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"deskforce/office"
	"deskforce/office/model"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
)

var searching = mt.Use(mt.Tool("web_search", "query", "price of rye"))

func onModel(name string) func(*office.Config) {
	return func(c *office.Config) { c.DefaultModel = name }
}

func offersSearch(c mt.Call) bool {
	return slices.ContainsFunc(c.Tools, func(tool model.Tool) bool { return tool.Name == "web_search" })
}

func TestASearchHoldsOnlyItsQueryAndItsSourcesCanBeFetched(t *testing.T) {
	for _, name := range slices.DeleteFunc(mt.Models(), func(name string) bool { return !model.CanSearch(name) }) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "Rye: 310 a tonne") }))
			defer site.Close()
			g := newRig(t, turns{
				"Cora":   {searching, mt.Use(mt.Tool("fetch_url", "url", site.URL+"/rye"), mt.Tool("fetch_url", "url", site.URL+"/other")), finishing()},
				"search": {mt.Found("Rye is dearer.", model.Source{URL: site.URL + "/rye", Title: "Grain"})},
			}.script, onModel(name))
			id := g.direct("Cora", "Research for the secret merger")
			g.report(id)
			search, rounds := g.called("Cora", "search", 1)[0], g.called("Cora", "work", 3)
			if !search.Search || search.Model != name || len(search.Tools) > 0 || search.News() != "price of rye" {
				t.Errorf("the search was %s", search.Body)
			}
			g.lacks(search.Text(), "merger")
			g.has(rounds[1].News(), "Rye is dearer.", site.URL+"/rye", "Link each claim")
			g.has(rounds[2].News(), "310 a tonne", "You may fetch only")

			var billed work.Money
			for _, call := range g.models.Calls() {
				billed += call.Cost
			}
			ledger, err := g.db.SettledCalls(id)
			g.ok(err)
			if spent := g.idle(id).Spent; spent != billed || ledger[1].Kind != work.SearchRound || ledger[1].Reserved < ledger[1].Cost {
				t.Errorf("spent %d of a bill for %d; the search is %+v", spent, billed, ledger[1])
			}
		})
	}
}

func TestASearchThatTheBudgetCannotCoverIsNotMade(t *testing.T) {
	t.Parallel()
	g := newRig(t, turns{"Cora": {searching}}.script, onModel(mt.Models()[0]))
	id := g.order(office.Order{Message: saying("Research"), Room: general, To: "Cora", PlanFirst: new(false), Budget: 10 * work.Cent})
	g.waiting(id, work.WaitBudget)
	if len(g.models.Made("Cora", "work")) != 1 || len(g.models.Made("", "search")) != 0 {
		t.Errorf("calls: %v", g.models.Calls())
	}
}

func TestAFailedSearchCostsOnlyItselfAndIsReported(t *testing.T) {
	for name, reply := range map[string]mt.Reply{"refused": mt.Status(400), "from memory": mt.Say("Rye is cheap, I think.")} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := newRig(t, turns{"Cora": {searching, finishing()}, "search": {reply}}.script, onModel(mt.Models()[0]))
			id := g.direct("Cora", "Research")
			g.has(fmt.Sprint(*g.report(id)), "the web search for “price of rye”")
			news := g.called("Cora", "work", 2)[1].News()
			g.has(news, "not the same as nothing being new")
			g.lacks(news, "cheap")
		})
	}
}

func TestAnAdminNamesASearchModelOrTurnsSearchOff(t *testing.T) {
	t.Parallel()
	g := newRig(t, turns{"Cora": {searching, finishing()}, "search": {mt.Found("Rye is dearer.", model.Source{URL: "https://example.com/rye"})}}.script)
	research := func(n int) (first mt.Call, result string) {
		g.report(g.direct("Cora", "Research"))
		calls := g.called("Cora", "work", 2*n)
		return calls[2*n-2], calls[2*n-1].News()
	}
	none := func(n int) {
		t.Helper()
		first, result := research(n)
		g.has(first.System+result, "There is no web_search here", "has no web search")
		if offersSearch(first) {
			t.Error("web_search is offered")
		}
	}
	none(1)

	g.refusedAt(g.Configure(ada, func(s *work.Settings) { s.SearchModel = "xai/grok-4.7" }), "search", "one search")
	g.ok(g.Configure(ada, func(s *work.Settings) { s.SearchModel = "Claude-Sonnet-5-5" }))
	first, result := research(2)
	g.has(result, "Rye is dearer.")
	if search := g.called("Cora", "search", 1)[0]; !offersSearch(first) || search.Model != "anthropic/claude-sonnet-5-5" {
		t.Errorf("the search went to %s", search.Model)
	}

	g.ok(g.Configure(ada, func(s *work.Settings) { s.NoSearch = true }))
	none(3)
}
