package model

import (
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"
)

// A claudeBlock is one block of Claude's reply, as it is stored. When a reply has
// thinking, [Message.Raw] lists its blocks in order; a call keeps only its place
// there, since the rest is in [Message.Calls].
type claudeBlock struct {
	Type      string `json:"type"`
	Text      string `json:"text,omitempty"`
	Thinking  string `json:"thinking,omitempty"`
	Signature string `json:"signature,omitempty"`
	Data      string `json:"data,omitempty"`
}

const (
	textBlock     = "text"
	thinkingBlock = "thinking"
	redactedBlock = "redacted_thinking"
	callBlock     = "tool_use"
)

func isClaude(model string) bool { return Provider(native(model)) == Anthropic }

// takesEffort reports whether a model is asked for medium effort. Left alone,
// Claude thinks at high effort, which is slow and can use up the output limit.
func takesEffort(model string) bool { return isClaude(model) && !strings.Contains(model, "haiku-4") }

// sendClaude makes a call through Anthropic's Messages API.
func sendClaude(x *exchange, r Request) (*received, error) {
	service := anthropic.NewMessageService(
		option.WithBaseURL(strings.TrimSuffix(x.BaseURL, "/v1")), option.WithAPIKey(x.Key),
		option.WithHTTPClient(x), option.WithMaxRetries(0),
	)
	params := claudeParams(x.id, r)
	if workspace := x.client.config.AnthropicWorkspace; workspace != "" {
		params.WorkspaceID = anthropic.String(workspace)
	}
	x.namedEvents = true
	stream := service.NewStreaming(x.ctx, params)
	defer stream.Close()
	return readClaude(stream)
}

func claudeParams(id string, r Request) anthropic.MessageNewParams {
	params := anthropic.MessageNewParams{Model: id, MaxTokens: int64(r.MaxOutput)}
	if r.mediumEffort {
		params.OutputConfig.Effort = anthropic.OutputConfigEffortMedium
	}
	for _, t := range r.Tools {
		tool := anthropic.ToolParam{Name: t.Name, InputSchema: param.Override[anthropic.ToolInputSchemaParam](t.schema())}
		if t.Description != "" {
			tool.Description = anthropic.String(t.Description)
		}
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &tool})
	}
	mark := anthropic.NewCacheControlEphemeralParam()
	if spare := breakpoints(r); r.System != "" {
		params.System = []anthropic.TextBlockParam{{Text: r.System}}
		if spare { // tools come first, so this mark covers them too
			params.System[0].CacheControl = mark
		}
	} else if spare && len(params.Tools) > 0 {
		params.Tools[len(params.Tools)-1].OfTool.CacheControl = mark
	}
	for _, m := range r.Messages {
		n := len(params.Messages)
		switch {
		case m.Role == Assistant:
			params.Messages = append(params.Messages, anthropic.NewAssistantMessage(replayBlocks(m)...))
		case n > 0 && params.Messages[n-1].OfUser != nil: // results and the text after them are one message
			last := params.Messages[n-1].OfUser
			last.Content = append(last.Content, userBlocks(m)...)
		default:
			params.Messages = append(params.Messages, anthropic.NewUserMessage(userBlocks(m)...))
		}
	}
	if r.Search { // nothing follows a search, so its end is not worth caching
		search := anthropic.WebSearchTool20250305Param{MaxUses: anthropic.Int(1)}
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfWebSearchTool20250305: &search})
		return params
	}
	last := params.Messages[len(params.Messages)-1].OfUser.Content
	*last[len(last)-1].GetCacheControl() = mark
	return params
}

func userBlocks(m Message) []anthropic.ContentBlockParamUnion {
	if m.Role == ToolResult {
		return []anthropic.ContentBlockParamUnion{anthropic.NewToolResultBlock(m.CallID, m.Text(), false)}
	}
	blocks := make([]anthropic.ContentBlockParamUnion, len(m.Parts))
	for i, p := range m.Parts {
		if len(p.Image) > 0 {
			blocks[i] = anthropic.NewImageBlockBase64(p.MediaType, base64.StdEncoding.EncodeToString(p.Image))
		} else {
			blocks[i] = anthropic.NewTextBlock(p.Text)
		}
		if p.Shared {
			*blocks[i].GetCacheControl() = anthropic.NewCacheControlEphemeralParam()
		}
	}
	return blocks
}

// replayBlocks returns an assistant's message, with its thinking unchanged and in place.
func replayBlocks(m Message) []anthropic.ContentBlockParamUnion {
	var kept []claudeBlock
	if json.Unmarshal(m.Raw, &kept) != nil && len(m.Parts) > 0 {
		kept = []claudeBlock{{Type: textBlock, Text: m.Text()}}
	}
	var blocks []anthropic.ContentBlockParamUnion
	calls := m.Calls
	addCall := func() {
		blocks = append(blocks, anthropic.NewToolUseBlock(calls[0].ID, json.RawMessage(calls[0].Arguments), calls[0].Name))
		calls = calls[1:]
	}
	for _, b := range kept {
		switch {
		case b.Type == textBlock:
			blocks = append(blocks, anthropic.NewTextBlock(b.Text))
		case b.Type == thinkingBlock:
			blocks = append(blocks, anthropic.NewThinkingBlock(b.Signature, b.Thinking))
		case b.Type == redactedBlock:
			blocks = append(blocks, anthropic.NewRedactedThinkingBlock(b.Data))
		case len(calls) > 0:
			addCall()
		}
	}
	for len(calls) > 0 {
		addCall()
	}
	return blocks
}
