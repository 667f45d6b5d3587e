package model

import (
	"bytes"
	"encoding/json"

	"github.com/sashabaranov/go-openai"
)

// chatRequest is go-openai's request with the message fields that it lacks.
// Nothing optional is set, because Gemini refuses fields that it does not know.
type chatRequest struct {
	openai.ChatCompletionRequest
	Messages []chatMessage `json:"messages"`
	Tools    []chatTool    `json:"tools,omitempty"`
}

type chatTool struct {
	Type     openai.ToolType           `json:"type"`
	Function openai.FunctionDefinition `json:"function"`
}

type chatMessage struct {
	Role       Role       `json:"role"`
	Content    any        `json:"content,omitempty"` // a string or []chatPart
	ToolCalls  []chatCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	chatReasoning
}

type chatPart struct {
	openai.ChatMessagePart
	CacheControl json.RawMessage `json:"cache_control,omitempty"`
}

type chatCall struct {
	openai.ToolCall
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

// chatReasoning is a model's reasoning, under each name that servers give it.
type chatReasoning struct {
	Content string            `json:"reasoning_content,omitempty"` // DeepSeek, llama.cpp
	Plain   string            `json:"reasoning,omitempty"`         // Ollama, vLLM
	Details []reasoningDetail `json:"reasoning_details,omitempty"` // OpenRouter
}

// chatRaw is [Message.Raw] for Chat Completions.
type chatRaw struct {
	chatReasoning
	Extras map[int]json.RawMessage `json:"extra_content,omitempty"` // Gemini's signatures, by call
}

const systemRole Role = "system"

const (
	ephemeral = `{"type":"ephemeral"}`

	// unsigned is what Gemini accepts on a call that it did not make itself.
	unsigned = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`
)

// sendChat makes a call through Chat Completions.
func sendChat(x *exchange, r Request) (*draft, error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(newChatRequest(x.target, r)); err != nil {
		return &draft{}, err
	}
	x.body = body.Bytes()
	stream, err := x.openAI().CreateChatCompletionStream(x.ctx, openai.ChatCompletionRequest{})
	if err != nil {
		return &draft{}, err
	}
	defer stream.Close()
	return readChat(x, stream.RecvRaw)
}

func newChatRequest(t target, r Request) chatRequest {
	req := chatRequest{Messages: make([]chatMessage, 0, len(r.Messages)+1)}
	req.Model, req.Stream, req.StreamOptions = t.id, true, &openai.StreamOptions{IncludeUsage: true}
	if t.name == Gemini {
		req.MaxCompletionTokens = r.MaxOutput
	} else {
		req.MaxTokens = r.MaxOutput //nolint:staticcheck // Ollama ignores the newer field
	}
	for _, tool := range r.Tools {
		req.Tools = append(req.Tools, chatTool{openai.ToolTypeFunction,
			openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.schema()}})
	}
	marks := Provider(native(r.Model)) == Anthropic // Claude caches only where it is told, on OpenRouter too
	system := Part{Text: r.System}
	if marks {
		system.Shared = breakpoints(r)
		last := r.Messages[len(r.Messages)-1].Parts
		last[len(last)-1].Shared = true
	}
	if r.System != "" {
		req.Messages = append(req.Messages, newChatMessage(t, Message{Role: systemRole, Parts: []Part{system}}, marks))
	}
	for _, m := range r.Messages {
		req.Messages = append(req.Messages, newChatMessage(t, m, marks))
	}
	return req
}

func newChatMessage(t target, m Message, marks bool) chatMessage {
	var raw chatRaw
	if m.Raw != nil {
		_ = json.Unmarshal(m.Raw, &raw) // if unreadable, the turn goes like another model's
	}
	out := chatMessage{Role: m.Role, ToolCallID: m.CallID, chatReasoning: raw.chatReasoning}
	switch {
	case len(m.Parts) == 0:
	case m.hasImages() || (marks && m.Role != Assistant):
		out.Content = chatParts(m.Parts, marks)
	default:
		out.Content = m.Text()
	}
	for i, c := range m.Calls {
		call := chatCall{Extra: raw.Extras[i], ToolCall: openai.ToolCall{
			ID: c.ID, Type: openai.ToolTypeFunction, Function: openai.FunctionCall{Name: c.Name, Arguments: c.Arguments},
		}}
		if t.name == Gemini && i == 0 && call.Extra == nil {
			call.Extra = json.RawMessage(unsigned)
		}
		out.ToolCalls = append(out.ToolCalls, call)
	}
	return out
}

func chatParts(parts []Part, marks bool) []chatPart {
	out := make([]chatPart, len(parts))
	for i, p := range parts {
		out[i].Type, out[i].Text = openai.ChatMessagePartTypeText, p.Text
		if len(p.Image) > 0 {
			out[i].Type, out[i].ImageURL = openai.ChatMessagePartTypeImageURL, &openai.ChatMessageImageURL{URL: p.dataURL()}
		}
		if marks && p.Shared {
			out[i].CacheControl = json.RawMessage(ephemeral)
		}
	}
	return out
}
