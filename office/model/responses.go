package model

import (
	"encoding/json"
	"slices"
	"strings"

	"deskforce/office/work"

	"github.com/sashabaranov/go-openai"
)

// A responseItem is a message, a call or reasoning, as Responses sends it and
// takes it back. [Message.Raw] is a list of them in which each call keeps only
// its place and item id, since the rest is in [Message.Calls].
type responseItem struct {
	Type      string          `json:"type"`
	ID        string          `json:"id,omitempty"`
	Role      Role            `json:"role,omitempty"`
	Status    string          `json:"status,omitempty"`
	Phase     string          `json:"phase,omitempty"`
	Content   json.RawMessage `json:"content,omitempty"`
	Summary   json.RawMessage `json:"summary,omitempty"`
	Encrypted string          `json:"encrypted_content,omitempty"`
	CallID    string          `json:"call_id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Arguments arguments       `json:"arguments,omitempty"`
}

const (
	messageItem   = "message"
	callItem      = "function_call"
	reasoningItem = "reasoning"
)

// sendResponses makes a call through the Responses API, storing nothing there.
func sendResponses(x *exchange, r Request) (*draft, error) {
	req := openai.CreateResponseRequest{
		Model: x.id, Input: responsesInput(x.target, r), MaxOutputTokens: r.MaxOutput,
		Store: new(false), PromptCacheKey: r.CacheKey,
	}
	if !strings.HasPrefix(x.id, "gpt-4") { // these do not reason, and refuse to be asked
		req.Include = []openai.ResponseInclude{openai.ResponseIncludeReasoningEncryptedContent}
	}
	for _, t := range r.Tools {
		tool := openai.NewResponseFunctionTool(openai.FunctionDefinition{Name: t.Name, Description: t.Description, Parameters: t.schema()})
		tool.Parameters["strict"] = false // strict schemas allow no optional arguments
		req.Tools = append(req.Tools, tool)
	}
	stream, err := x.openAI().CreateResponseStream(x.ctx, req)
	if err != nil {
		return &draft{}, err
	}
	defer stream.Close()
	return readResponses(x, stream.RecvRaw)
}

func responsesInput(t target, r Request) []any {
	// The models that charge for writing to the cache are those that take
	// breakpoints. They mark the end of the conversation by themselves.
	spec, _ := listed(r.Model)
	marks := t.name == OpenAI && spec.CacheWrite > spec.Input
	system := Part{Text: r.System, Shared: breakpoints(r)}
	var input []any
	if r.System != "" {
		input = append(input, inputMessage(systemRole, []Part{system}, marks))
	}
	for _, m := range r.Messages {
		switch m.Role {
		case Assistant:
			input = append(input, replayItems(m)...)
		case ToolResult:
			input = append(input, openai.ResponseFunctionCallOutput{Type: "function_call_output", CallID: m.CallID, Output: m.Text()})
		default:
			input = append(input, inputMessage(m.Role, m.Parts, marks))
		}
	}
	return input
}

func inputMessage(role Role, parts []Part, marks bool) openai.ResponseInputMessage {
	content := make([]any, len(parts))
	for i, p := range parts {
		var mark *openai.ResponsePromptCacheBreakpoint
		if marks && p.Shared {
			mark = &openai.ResponsePromptCacheBreakpoint{Mode: "explicit"}
		}
		if len(p.Image) > 0 {
			content[i] = openai.ResponseInputImage{Type: "input_image", Detail: "high", ImageURL: p.dataURL(), PromptCacheBreakpoint: mark}
		} else {
			content[i] = openai.ResponseInputText{Type: "input_text", Text: p.Text, PromptCacheBreakpoint: mark}
		}
	}
	return openai.ResponseInputMessage{Role: string(role), Content: content}
}

// replayItems returns an assistant's turn, in its original order if that is known.
func replayItems(m Message) []any {
	var kept []responseItem
	var items []any
	if json.Unmarshal(m.Raw, &kept) != nil && len(m.Parts) > 0 {
		items = append(items, openai.ResponseInputMessage{Role: string(Assistant), Content: m.Text()})
	}
	calls := m.Calls
	addCall := func(itemID string) {
		c := calls[0]
		items = append(items, responseItem{Type: callItem, ID: itemID, CallID: c.ID, Name: c.Name, Arguments: arguments(c.Arguments)})
		calls = calls[1:]
	}
	for _, item := range kept {
		if item.Type != callItem {
			items = append(items, item)
		} else if len(calls) > 0 {
			addCall(item.ID)
		}
	}
	for len(calls) > 0 {
		addCall("")
	}
	return items
}

// A responseEvent holds the fields of a Responses event that matter here. Deltas
// do not, because each item is sent again whole when it is done.
type responseEvent struct {
	Type     openai.ResponseStreamEventType `json:"type"`
	Item     *responseItem                  `json:"item"`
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
	} `json:"response"`
}

func readResponses(x *exchange, next func() ([]byte, error)) (*draft, error) {
	d := &draft{}
	var items []responseItem
	for {
		data, err := next()
		if err != nil {
			return d, err
		}
		var e responseEvent
		if err := decodeEvent(data, &e); err != nil {
			return d, err
		}
		switch e.Type {
		case openai.ResponseStreamEventOutputItemDone:
			if e.Item != nil {
				items = append(items, *e.Item)
			}
		case openai.ResponseStreamEventCompleted, openai.ResponseStreamEventIncomplete, openai.ResponseStreamEventFailed:
			u := e.Response.Usage
			d.usage = tally{u.Input, u.Output, u.Total, u.Cache}.usage()
			d.cost = scale(work.Money(u.Ticks), 1, 10)
			if e.Type == openai.ResponseStreamEventFailed {
				return d, x.midStream(e.Response.Error)
			}
			d.refused = e.Response.Incomplete.Reason == "content_filter"
			d.truncated = e.Type == openai.ResponseStreamEventIncomplete && !d.refused
			if len(e.Response.Output) > len(items) { // an item that was cut short is never done
				items = append(items, e.Response.Output[len(items):]...)
			}
			return d, d.takeItems(items)
		}
	}
}

// takeItems finishes the draft with a response's output.
func (d *draft) takeItems(items []responseItem) error {
	var kept []responseItem
	for _, item := range items {
		switch item.Type {
		case callItem:
			d.calls = append(d.calls, ToolCall{ID: item.CallID, Name: item.Name, Arguments: string(item.Arguments)})
			kept = append(kept, responseItem{Type: callItem, ID: item.ID})
		case reasoningItem:
			item.Status = "" // sent, but refused when sent back
			kept = append(kept, item)
		case messageItem:
			var content []struct{ Text, Refusal string }
			if err := json.Unmarshal(item.Content, &content); err != nil {
				return err
			}
			var text string
			for _, c := range content {
				text += c.Text + c.Refusal
				d.refused = d.refused || c.Refusal != ""
			}
			if !isBlank(text) {
				d.addParagraph(text)
				kept = append(kept, item)
			}
		}
	}
	if len(d.calls) > maxCalls {
		return errTooLarge
	}
	var err error
	if kept = replayable(kept); len(kept) > 0 {
		d.raw, err = json.Marshal(kept)
	}
	d.finished = err == nil
	return err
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
