package model

import (
	"cmp"
	"encoding/json"
	"fmt"

	"deskforce/office/work"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"
)

// readClaude reads a Messages stream up to its stop reason.
func readClaude(stream *ssestream.Stream[anthropic.MessageStreamEventUnion]) (*received, error) {
	got := &received{}
	var message anthropic.Message
	for stream.Next() {
		event := stream.Current()
		switch event.Type {
		case "content_block_stop": // at which the SDK would empty a call that was cut short, and hide the cut
			continue
		case "content_block_start":
			got.output++
		case "content_block_delta":
			got.note(event.Delta.Text, event.Delta.Thinking, event.Delta.PartialJSON)
		}
		if err := message.Accumulate(event); err != nil {
			return got, err
		}
		u := message.Usage // which counts cached tokens apart from the input, not as part of it
		got.running = work.Usage{
			Input: count(u.InputTokens), Cached: count(u.CacheReadInputTokens),
			CacheWrite: count(u.CacheCreationInputTokens), Output: count(u.OutputTokens),
		}
		switch {
		case len(message.Content) > 2*maxCalls:
			return got, errTooLarge
		case message.StopReason != "":
			got.takeClaude(message)
			return got, nil
		}
	}
	return got, stream.Err()
}

// takeClaude finishes with a whole message.
func (got *received) takeClaude(message anthropic.Message) {
	var kept []claudeBlock
	var found []anthropic.WebSearchResultBlock
	thought := false
	for _, b := range message.Content {
		switch {
		case b.Type == callBlock:
			got.calls = append(got.calls, ToolCall{ID: b.ID, Name: b.Name, Arguments: claudeArguments(b.Input)})
		case b.Type == textBlock && found != nil:
			got.addCited(b)
		case b.Type == textBlock && !isBlank(b.Text):
			got.addParagraph(b.Text)
		case b.Type == thinkingBlock && b.Signature != "", b.Type == redactedBlock:
			thought = true
		case b.Type == "web_search_tool_result":
			found = append(found, b.Content.OfWebSearchResultBlockArray...)
			got.text.Reset() // it only announced the search
			continue
		default:
			continue // empty, unsigned or unknown, so it cannot be sent back
		}
		kept = append(kept, claudeBlock{Type: b.Type, Text: b.Text, Thinking: b.Thinking, Signature: b.Signature, Data: b.Data})
	}
	for _, page := range found {
		got.addSource(Source{URL: page.URL, Title: page.Title})
	}
	if thought {
		got.raw = encode(kept)
	}
	got.usage, got.searches = got.running, count(message.Usage.ServerToolUse.WebSearchRequests)
	got.truncated = message.StopReason == anthropic.StopReasonMaxTokens || message.StopReason == "model_context_window_exceeded"
	got.refused = message.StopReason == anthropic.StopReasonRefusal
	got.finished = true
}

// claudeArguments returns a call's arguments. Every call opens with an empty
// object, so that is no sign that it is whole.
func claudeArguments(input json.RawMessage) string {
	if string(input) == "{}" {
		return ""
	}
	return string(input)
}

// addCited adds a block of the text that follows a search. Blocks end where a
// citation does, in mid-sentence too, and only the block says what it cites.
func (got *received) addCited(b anthropic.ContentBlockUnion) {
	got.text.WriteString(b.Text)
	cited := map[string]bool{"": true}
	for _, c := range b.Citations {
		if !cited[c.URL] {
			cited[c.URL] = true
			fmt.Fprintf(&got.text, " ([%s](%s))", cmp.Or(c.Title, "source"), c.URL)
			got.addSource(Source{URL: c.URL, Title: c.Title})
		}
	}
}
