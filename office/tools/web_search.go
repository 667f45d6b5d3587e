package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"deskforce/office/ledger"
	"deskforce/office/material"
	"deskforce/office/model"
	"deskforce/office/work"
	"deskforce/storage"
)

const (
	longestQuery = 400 // characters
	searchBrief  = "Search the web once for the user's query. Report what the results say about it in under 300 words: facts, figures and dates, " +
		"each with its source. Add nothing from memory, and say so if nothing was found. Today is %s."
)

type webSearchArgs struct {
	Query string `json:"query" about:"It leaves the office, so put nothing private in it."`
}

// SearchModel returns the model that searches the web for someone who works on the
// given one, or "" if none does.
func SearchModel(s work.Settings, own string) string {
	switch {
	case s.NoSearch:
		return ""
	case model.CanSearch(own):
		return own
	}
	return s.SearchModel
}

var webSearch = define(spec[webSearchArgs]{
	Name:        "web_search",
	Description: "Search the web, for a few cents. Returns a summary, and addresses that fetch_url can read.",
	Offered:     func(env *Env) bool { return SearchModel(env.Company.Settings, env.Round.Model) != "" },
	Action: func(_ context.Context, env *Env, args webSearchArgs) (Action, error) {
		switch query := strings.TrimSpace(args.Query); {
		case SearchModel(env.Company.Settings, env.Round.Model) == "":
			return Action{}, mistake("This office has no web search. Say so, and use only the addresses that you were given. An admin can change that in /deskforce settings.")
		case query == "" || utf8.RuneCountInString(query) > longestQuery:
			return Action{}, mistake("A query has 1 to %d characters.", longestQuery)
		}
		return Action{Title: "searching for " + work.Headline(args.Query, 80)}, nil
	},
	Run: func(ctx context.Context, env *Env, args webSearchArgs) (Result, error) {
		query := strings.TrimSpace(args.Query)
		name := "the web search for “" + work.Headline(query, 80) + "”"
		failed := func(cause error) Result {
			result, _ := unread(ctx, name, cause) // its error is only that of ctx
			return result
		}
		request := model.Request{
			Model: SearchModel(env.Company.Settings, env.Round.Model), Search: true, MaxOutput: ledger.LeastOutput,
			System:   fmt.Sprintf(searchBrief, env.Now().Format("2 January 2006")),
			Messages: []model.Message{{Role: model.User, Parts: []model.Part{{Text: query}}}},
		}
		read := func(reply model.Reply) Result {
			if reply.Searches == 0 { // whatever it says is from memory
				return failed(errors.New("the provider made no search"))
			}
			return found(name, reply)
		}
		return Result{ModelCall: &ModelCall{Kind: work.SearchRound, Employee: env.Round.Employee, Request: request, Read: read, Failed: failed}}, nil
	},
})

// found returns what a search gave, and lets the request fetch its sources.
func found(name string, reply model.Reply) Result {
	text := material.Clip(strings.TrimSpace(reply.Message.Text()), material.MostBytes/2) + "\n\nSources:"
	var links []string
	for _, source := range reply.Sources {
		text, links = text+"\n- "+strings.TrimSpace(work.Headline(source.Title, 120)+" "+source.URL), append(links, source.URL)
	}
	if len(links) == 0 {
		text += " none"
	}
	return news("What the search found, as material:\n%s\nLink each claim that you take from it to its source.", material.Fence(text)).
		recording(func(tx *storage.Tx, r *work.Request, _ *work.Round) error {
			r.NoteSource(name, "")
			return tx.AddLinks(r, links)
		})
}
