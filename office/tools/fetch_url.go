package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"deskforce/office/material"
	"deskforce/office/web"
	"deskforce/office/work"
)

type fetchArgs struct {
	URL    string     `json:"url"`
	Offset loose[int] `json:"offset,omitzero" about:"Where to read on, as the last result gave it."`
}

// fetchURL reads a page whose address came from a person or from another page.
// An address that a model made up could carry data out.
var fetchURL = define(spec[fetchArgs]{
	Name:        "fetch_url",
	Description: "Read a web page or document as text. Only an address that you were given, or that a fetched page links to.",
	Action: func(_ context.Context, env *Env, args fetchArgs) (Action, error) {
		given, err := givenAddresses(env)
		if err != nil {
			return Action{}, err
		}
		address := strings.TrimSpace(args.URL)
		if !web.Allowed(address, given) {
			return Action{}, mistake("You may fetch only an address that the client or the handbook gave, or that a fetched page links to, exactly as it was given.")
		}
		return Action{Title: "reading " + work.Headline(address, 80)}, nil
	},
	Run: fetch,
})

func fetch(ctx context.Context, env *Env, args fetchArgs) (Result, error) {
	address := strings.TrimSpace(args.URL)
	page, err := env.Web.Fetch(ctx, address)
	var file material.File
	if err == nil && page.File != nil {
		file, err = env.reader().Decode(ctx, page.URL, page.File)
		page.Text, page.Note, page.Links = file.Text, "It is "+file.Summary+".", web.Addresses(file.Text)
	}
	if err != nil {
		return unread(ctx, address, err)
	}
	known, err := mark(env, address)
	if err != nil {
		return Result{}, err
	}
	read := reading(address, address, page.Text, page.Links)
	text, heading := page.Text, "The page"
	if known != "" {
		text, heading = newLines(known, page.Text), "What is new since the last report on the page"
		if strings.TrimSpace(text) == "" {
			return news("Nothing is new on %s since the last report.", page.URL).recording(read), nil
		}
	}
	before := material.Clip(text, max(args.Offset.value, 0))
	shown, more := material.Clip(text[len(before):], material.MostBytes), ""
	if end := len(before) + len(shown); end < len(text) {
		more = fmt.Sprintf("\nThere is more: fetch it again with offset %d (of %d).", end, len(text))
	}
	result := news("%s %s, as material:\n%s%s", heading, page.URL, material.Noted(page.Note, strings.TrimSpace(page.Title+"\n\n"+shown)), more)
	result.Images = env.reader().Pictures(ctx, file, shown)
	return result.recording(read), nil
}

// givenAddresses returns the addresses that people wrote, and those that the
// request's fetched pages link to.
func givenAddresses(env *Env) ([]string, error) {
	texts := append(env.Request.ClientsWords(), env.Company.Handbook)
	links, err := env.DB.Links(env.Request.ID)
	return slices.Concat(web.Addresses(strings.Join(texts, "\n")), links), err
}

// newLines returns the lines of text that known lacks. A changelog may say
// "Bug fixes" in every release, so each known line excuses only one, the last.
func newLines(known, text string) string {
	old := map[string]int{}
	for line := range strings.Lines(known) {
		old[strings.TrimSpace(line)]++
	}
	var fresh []string
	for _, line := range slices.Backward(strings.Split(text, "\n")) {
		key := strings.TrimSpace(line)
		old[key]--
		if old[key] < 0 && key != "" {
			fresh = append(fresh, line)
		}
	}
	slices.Reverse(fresh)
	return strings.Join(fresh, "\n")
}
