package model

import (
	"encoding/json"

	"github.com/sashabaranov/go-openai"
)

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

	// oneSearch names the engine because the vendors' own ignore max_uses.
	oneSearch = `{"engine":"exa","max_uses":1,"max_results":8}`
)

// A chatRequest is go-openai's request, and the fields that it has no place
// for. Nothing optional is set, because Gemini refuses fields that it does not know.
type chatRequest struct {
	openai.ChatCompletionRequest
	more amendment
}

// sendChat makes a call through Chat Completions.
func sendChat(x *exchange, r Request) (*received, error) {
	req := newChatRequest(x.target, r)
	x.amendment = req.more
	stream, err := x.openAI().CreateChatCompletionStream(x.ctx, req.ChatCompletionRequest)
	if err != nil {
		return &received{}, err
	}
	defer stream.Close()
	return readChat(x, stream.RecvRaw)
}

func newChatRequest(t target, r Request) *chatRequest {
	req := &chatRequest{}
	req.Model, req.StreamOptions = t.id, &openai.StreamOptions{IncludeUsage: true}
	if t.name == Gemini {
		req.MaxCompletionTokens = r.MaxOutput
	} else {
		req.MaxTokens = r.MaxOutput //nolint:staticcheck // Ollama ignores the newer field
	}
	if r.mediumEffort {
		req.ReasoningEffort = openai.ReasoningEffortMedium
	}
	for _, tool := range r.Tools {
		function := &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.schema()}
		req.Tools = append(req.Tools, openai.Tool{Type: openai.ToolTypeFunction, Function: function})
	}
	if r.Search {
		req.Tools = append(req.Tools, openai.Tool{Type: "openrouter:web_search", Parameters: map[string]any{"parameters": json.RawMessage(oneSearch)}})
	}
	marks := isClaude(r.Model) && !r.Search // Claude caches only where it is told, on OpenRouter too
	system := Part{Text: r.System}
	if marks {
		system.Shared = breakpoints(r)
		last := r.Messages[len(r.Messages)-1].Parts
		last[len(last)-1].Shared = true
	}
	if r.System != "" {
		req.add(t, Message{Role: systemRole, Parts: []Part{system}}, marks)
	}
	for _, m := range r.Messages {
		req.add(t, m, marks)
	}
	// The library applies OpenAI's rules by a model's name, but they do not bind a gateway that borrows the name.
	if openai.NewReasoningValidator().Validate(req.ChatCompletionRequest) != nil {
		req.Model = ""
		req.more.set("model", encode(t.id))
	}
	return req
}

func (req *chatRequest) add(t target, m Message, marks bool) {
	var raw chatRaw
	if m.Raw != nil {
		_ = json.Unmarshal(m.Raw, &raw) // if unreadable, the message goes like another model's
	}
	out := openai.ChatCompletionMessage{Role: string(m.Role), ToolCallID: m.CallID, ReasoningContent: raw.Content}
	var more amendment
	if raw.Plain != "" {
		more.set("reasoning", encode(raw.Plain))
	}
	if raw.Details != nil {
		more.set("reasoning_details", encode(raw.Details))
	}
	if m.hasImages() || (marks && m.Role != Assistant) {
		out.MultiContent = chatParts(m.Parts)
	} else {
		out.Content = m.Text()
	}
	for i, p := range m.Parts {
		if marks && p.Shared {
			more.item("content", i).set("cache_control", json.RawMessage(ephemeral))
		}
	}
	for i, c := range m.Calls {
		function := openai.FunctionCall{Name: c.Name, Arguments: c.Arguments}
		out.ToolCalls = append(out.ToolCalls, openai.ToolCall{ID: c.ID, Type: openai.ToolTypeFunction, Function: function})
		extra := raw.Extras[i]
		if t.name == Gemini && i == 0 && extra == nil {
			extra = json.RawMessage(unsigned)
		}
		if extra != nil {
			more.item("tool_calls", i).set("extra_content", extra)
		}
	}
	if !more.empty() {
		*req.more.item("messages", len(req.Messages)) = more
	}
	req.Messages = append(req.Messages, out)
}

func chatParts(parts []Part) []openai.ChatMessagePart {
	out := make([]openai.ChatMessagePart, len(parts))
	for i, p := range parts {
		out[i].Type, out[i].Text = openai.ChatMessagePartTypeText, p.Text
		if len(p.Image) > 0 {
			out[i].Type, out[i].ImageURL = openai.ChatMessagePartTypeImageURL, &openai.ChatMessageImageURL{URL: p.dataURL()}
		}
	}
	return out
}
