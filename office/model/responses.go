package model

import (
	"encoding/json"
	"strings"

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
	Action    struct {
		Sources []Source `json:"sources"`
	} `json:"action,omitzero"` // of a search
}

const (
	messageItem   = "message"
	callItem      = "function_call"
	reasoningItem = "reasoning"
	searchItem    = "web_search_call"
)

// sendResponses makes a call through the Responses API, storing nothing there.
func sendResponses(x *exchange, r Request) (*received, error) {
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
	if r.Search {
		req.Tools, req.MaxToolCalls = append(req.Tools, openai.ResponseTool{Type: openai.ToolTypeWebSearch}), 1
		req.Include = append(req.Include, openai.ResponseIncludeWebSearchCallActionSources)
	}
	stream, err := x.openAI().CreateResponseStream(x.ctx, req)
	if err != nil {
		return &received{}, err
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

// replayItems returns an assistant's message, in its original order if that is known.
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
