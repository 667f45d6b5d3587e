package model

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"deskforce/office/work"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"
)

// A claudeBlock is one block of Claude's reply, or a delta to one. When a turn
// has thinking, [Message.Raw] lists its blocks in order; a call keeps only its
// place there, since the rest is in [Message.Calls].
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

// sendClaude makes a call through Anthropic's Messages API.
func sendClaude(x *exchange, r Request) (*draft, error) {
	client := anthropic.Client{Options: []option.RequestOption{
		option.WithBaseURL(strings.TrimSuffix(x.BaseURL, "/v1")), option.WithAPIKey(x.Key),
		option.WithHTTPClient(x), option.WithMaxRetries(0),
	}}
	var resp *http.Response
	if err := client.Post(x.ctx, "v1/messages", claudeParams(x.id, r), &resp, option.WithJSONSet("stream", true)); err != nil {
		return &draft{}, err
	}
	stream := ssestream.NewDecoder(resp)
	defer stream.Close()
	var a claudeAssembly
	for !a.finished && stream.Next() {
		if err := a.add(stream.Event().Data); err != nil {
			return &a.draft, err
		}
	}
	return &a.draft, stream.Err()
}

func claudeParams(id string, r Request) anthropic.MessageNewParams {
	params := anthropic.MessageNewParams{Model: id, MaxTokens: int64(r.MaxOutput)}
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
		case n > 0 && params.Messages[n-1].OfUser != nil: // results and the text after them are one turn
			turn := params.Messages[n-1].OfUser
			turn.Content = append(turn.Content, userBlocks(m)...)
		default:
			params.Messages = append(params.Messages, anthropic.NewUserMessage(userBlocks(m)...))
		}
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

// replayBlocks returns an assistant's turn, with its thinking unchanged and in place.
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

// A claudeEvent holds the fields of a Messages event that matter here, which
// spares decoding each small delta into the SDK's union of every event.
type claudeEvent struct {
	Type  string `json:"type"`
	Index int    `json:"index"`
	Block struct {
		claudeBlock
		ID    string    `json:"id"`
		Name  string    `json:"name"`
		Input arguments `json:"input"`
	} `json:"content_block"`
	Delta struct {
		claudeBlock
		JSON       string `json:"partial_json"`
		StopReason string `json:"stop_reason"`
	} `json:"delta"`
	Message struct {
		Usage *claudeUsage `json:"usage"`
	} `json:"message"`
	Usage *claudeUsage `json:"usage"`
}

// claudeUsage counts cached tokens apart from the input, not as part of it.
type claudeUsage struct {
	Input   int `json:"input_tokens"`
	Read    int `json:"cache_read_input_tokens"`
	Written int `json:"cache_creation_input_tokens"`
	Output  int `json:"output_tokens"`
}

// claudeAssembly puts a Messages stream back together.
type claudeAssembly struct {
	draft
	blocks  []*partialBlock
	running claudeUsage
}

type partialBlock struct {
	claudeBlock
	index int
	call  ToolCall
	body  strings.Builder // its text, thinking or arguments
}

func (a *claudeAssembly) add(data []byte) error {
	// Counts are cumulative: each that an event mentions replaces the last.
	e := claudeEvent{Usage: &a.running}
	e.Message.Usage = &a.running
	if err := decodeEvent(data, &e); err != nil {
		return err
	}
	switch e.Type {
	case "content_block_start":
		if len(a.blocks) >= 2*maxCalls {
			return errTooLarge
		}
		call := ToolCall{ID: e.Block.ID, Name: e.Block.Name}
		if e.Block.Input != "{}" { // the usual opening, which deltas replace
			call.Arguments = string(e.Block.Input)
		}
		a.blocks = append(a.blocks, &partialBlock{claudeBlock: e.Block.claudeBlock, index: e.Index, call: call})
	case "content_block_delta":
		if i := slices.IndexFunc(a.blocks, func(b *partialBlock) bool { return b.index == e.Index }); i >= 0 {
			a.blocks[i].body.WriteString(cmp.Or(e.Delta.Text, e.Delta.Thinking, e.Delta.JSON))
			a.blocks[i].Signature = cmp.Or(e.Delta.Signature, a.blocks[i].Signature)
		}
	case "message_delta":
		if e.Delta.StopReason != "" {
			return a.conclude(e.Delta.StopReason)
		}
	}
	return nil
}

func (a *claudeAssembly) conclude(reason string) error {
	var kept []claudeBlock
	thought := false
	for _, b := range a.blocks {
		switch body := b.body.String(); {
		case b.Type == callBlock:
			b.call.Arguments = cmp.Or(body, b.call.Arguments)
			a.calls = append(a.calls, b.call)
		case b.Type == textBlock && !isBlank(b.Text+body):
			b.Text += body
			a.addParagraph(b.Text)
		case b.Type == thinkingBlock && b.Signature != "", b.Type == redactedBlock:
			b.Thinking += body
			thought = true
		default:
			continue // empty, unsigned or unknown, so it cannot be sent back
		}
		kept = append(kept, b.claudeBlock)
	}
	var err error
	if thought {
		a.raw, err = json.Marshal(kept)
	}
	u := a.running
	a.usage = work.Usage{Input: count(u.Input), Cached: count(u.Read), CacheWrite: count(u.Written), Output: count(u.Output)}
	a.truncated = reason == "max_tokens" || reason == "model_context_window_exceeded"
	a.refused = reason == "refusal"
	a.finished = err == nil
	return err
}
