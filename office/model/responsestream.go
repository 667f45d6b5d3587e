package model

import (
	"encoding/json"
	"slices"

	"deskforce/office/work"

	"github.com/sashabaranov/go-openai"
)

// A responseEvent holds the fields of a Responses event that matter here, of
// which go-openai's own type drops several. A delta matters only for its size,
// because each item is sent again whole when it is done.
type responseEvent struct {
	Type     openai.ResponseStreamEventType `json:"type"`
	Item     *responseItem                  `json:"item"`
	Delta    json.RawMessage                `json:"delta"`
	Response struct {
		Output     []responseItem  `json:"output"`
		Error      json.RawMessage `json:"error"`
		Incomplete struct {
			Reason string `json:"reason"`
		} `json:"incomplete_details"`
		Usage struct {
			Input  int          `json:"input_tokens"`
			Output int          `json:"output_tokens"`
			Total  int          `json:"total_tokens"`
			Cache  cacheDetails `json:"input_tokens_details"`
			Ticks  int64        `json:"cost_in_usd_ticks"` // xAI's, ten to one unit of Money
		} `json:"usage"`
		ToolUsage struct {
			Search struct {
				Requests int `json:"num_requests"`
			} `json:"web_search"`
		} `json:"tool_usage"`
	} `json:"response"`
}

func readResponses(x *exchange, next func() ([]byte, error)) (*received, error) {
	got := &received{}
	var done []responseItem
	for {
		data, err := next()
		if err != nil {
			return got, err
		}
		var e responseEvent
		if err := json.Unmarshal(data, &e); err != nil {
			return got, err
		}
		got.note(string(e.Delta))
		switch e.Type {
		case openai.ResponseStreamEventOutputItemAdded:
			got.output++
		case openai.ResponseStreamEventOutputItemDone:
			if e.Item != nil {
				done = append(done, *e.Item)
			}
		case openai.ResponseStreamEventCompleted, openai.ResponseStreamEventIncomplete, openai.ResponseStreamEventFailed:
			u := e.Response.Usage
			got.usage = tally{u.Input, u.Output, u.Total, u.Cache}.usage()
			got.cost = scale(work.Money(u.Ticks), 1, 10)
			if e.Type == openai.ResponseStreamEventFailed {
				return got, x.midStream(e.Response.Error)
			}
			got.refused = e.Response.Incomplete.Reason == "content_filter"
			got.truncated = e.Type == openai.ResponseStreamEventIncomplete && !got.refused
			got.searches = count(e.Response.ToolUsage.Search.Requests)
			return got, got.takeItems(mergeItems(done, e.Response.Output))
		}
	}
}

// mergeItems joins the items that were sent as done with the response's final
// list. Either may lack some: an item that was cut short is never done, and some
// servers list nothing at the end. Where both have an item, the done one is kept.
func mergeItems(done, final []responseItem) []responseItem {
	merged, at := slices.Clone(done), 0
	for _, item := range final {
		if i := slices.IndexFunc(merged[at:], item.same); i >= 0 {
			at += i + 1
		} else if item.ID == "" || !slices.ContainsFunc(done, item.same) {
			merged = slices.Insert(merged, at, item)
			at++
		}
	}
	return merged
}

// same reports whether two items are one. Gateways may give an item a new id in
// each event, so an equal call id or content counts too.
func (a responseItem) same(b responseItem) bool {
	switch {
	case a.Type != b.Type:
		return false
	case a.CallID != "" && b.CallID != "":
		return a.CallID == b.CallID && (a.ID == b.ID || a.Arguments == b.Arguments)
	}
	return a.ID == b.ID || a.Type == messageItem && string(a.Content) == string(b.Content)
}

// takeItems finishes with a response's output.
func (got *received) takeItems(items []responseItem) error {
	var kept []responseItem
	var found []Source
	searches := 0
	for _, item := range items {
		switch item.Type {
		case callItem:
			got.calls = append(got.calls, ToolCall{ID: item.CallID, Name: item.Name, Arguments: string(item.Arguments)})
			kept = append(kept, responseItem{Type: callItem, ID: item.ID})
		case reasoningItem:
			item.Status = "" // sent, but refused when sent back
			kept = append(kept, item)
		case searchItem:
			found, searches = append(found, item.Action.Sources...), searches+1
		case messageItem:
			said, err := got.takeMessage(item)
			if err != nil {
				return err
			}
			if said {
				kept = append(kept, item)
			}
		}
	}
	if len(got.calls) > maxCalls {
		return errTooLarge
	}
	for _, page := range found {
		got.addSource(page)
	}
	if got.searches == 0 {
		got.searches = searches
	}
	kept = replayable(kept)
	if len(kept) > 0 {
		got.raw = encode(kept)
	}
	got.finished = true
	return nil
}

// takeMessage adds a message's text and citations, and reports whether it says anything.
func (got *received) takeMessage(item responseItem) (said bool, err error) {
	var content []struct {
		Text, Refusal string
		Annotations   []Source
	}
	if err := json.Unmarshal(item.Content, &content); err != nil {
		return false, err
	}
	var text string
	for _, c := range content {
		text += c.Text + c.Refusal
		got.refused = got.refused || c.Refusal != ""
		for _, cited := range c.Annotations {
			got.addSource(cited)
		}
	}
	if isBlank(text) {
		return false, nil
	}
	got.addParagraph(text)
	return true, nil
}

// replayable drops the reasoning that would be refused: any that leads to
// nothing, and any that only a stored response could supply. Item ids go with
// the latter, because they refer to it.
func replayable(items []responseItem) []responseItem {
	for len(items) > 0 && items[len(items)-1].Type == reasoningItem {
		items = items[:len(items)-1]
	}
	if !slices.ContainsFunc(items, func(i responseItem) bool { return i.Type == reasoningItem && i.Encrypted == "" }) {
		return items
	}
	items = slices.DeleteFunc(items, func(i responseItem) bool { return i.Type == reasoningItem })
	for i := range items {
		items[i].ID = ""
	}
	return items
}
