package modeltest

import (
	"errors"
	"fmt"
	"strings"

	"deskforce/office/model"
	"deskforce/office/work"
)

// What a search adds to the bill.
const (
	searchTokens  = 9_000
	searchFee     = work.Cent
	openRouterFee = 7 * work.Cent / 10
)

// Found replies to a call that may search: the provider searches once, finds the
// pages, and the text cites the first.
func Found(text string, pages ...model.Source) Reply {
	return Reply{Text: text, searched: true, pages: pages}
}

// allowSearch notes a search tool, which must be capped so that a budget can hold.
func (c *Call) allowSearch(most int) error {
	if most != 1 || c.provider == model.XAI {
		return errors.New("nothing holds this call to one search")
	}
	c.Search = true
	return nil
}

// fee is what the answer costs besides its tokens.
func (a *answer) fee() work.Money {
	switch {
	case !a.searched:
		return 0
	case a.to.provider == model.OpenRouter:
		return openRouterFee
	}
	return searchFee
}

// list writes each page by a format that takes its address and title, with commas between.
func list(format string, pages []model.Source) string {
	all := make([]string, len(pages))
	for i, p := range pages {
		all[i] = fmt.Sprintf(format, quote(p.URL), quote(p.Title))
	}
	return strings.Join(all, ",")
}

func (a *answer) cited() []model.Source { return a.pages[:min(1, len(a.pages))] }

// searchItem is the search as Responses shows it. Its sources have no titles.
func (a *answer) searchItem() string {
	sources := list(`{"type":"url","url":%[1]s}`, a.pages)
	return `{"type":"web_search_call","id":"ws_1","status":"completed","action":{"type":"search","query":"q","sources":[` + sources + `]}}`
}

// addSearchBlocks streams Claude's search: a word about it, the query, the
// results, and then text in blocks that end where a citation does.
func (a *answer) addSearchBlocks(add func(start string, deltas []string)) {
	add(`{"type":"text","text":""}`, deltas("text_delta", "text", []string{"I will look that up."}))
	add(`{"type":"server_tool_use","id":"srvtoolu_1","name":"web_search","input":{}}`, deltas("input_json_delta", "partial_json", []string{"", `{"query":"q"}`}))
	results := list(`{"type":"web_search_result","url":%s,"title":%s,"encrypted_content":"Eq","page_age":null}`, a.pages)
	add(`{"type":"web_search_tool_result","tool_use_id":"srvtoolu_1","content":[`+results+`]}`, nil)
	var citations []string
	if len(a.pages) > 0 {
		const citation = `{"type":"citations_delta","citation":{"type":"web_search_result_location","cited_text":"…","url":%s,"title":%s,"encrypted_index":"Eo"}}`
		citations = append(citations, list(citation, a.cited()))
	}
	lead := head(a.Text, len(a.Text)/2)
	add(`{"type":"text","text":""}`, deltas("text_delta", "text", pieces(lead)))
	add(`{"citations":[],"type":"text","text":""}`, append(citations, deltas("text_delta", "text", pieces(a.Text[len(lead):]))...))
}

// annotations returns OpenRouter's deltas for the pages, which come before the text.
func (a *answer) annotations() []string {
	const delta = `{"content":"","annotations":[{"type":"url_citation","url_citation":{"url":%s,"title":%s,"start_index":0,"end_index":0,"content":"…"}}]}`
	all := make([]string, len(a.pages))
	for i := range a.pages {
		all[i] = list(delta, a.pages[i:i+1])
	}
	return all
}
