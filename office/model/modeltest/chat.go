package modeltest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"deskforce/office/model"
)

type chatRequest struct {
	Model               string
	Messages            []chatMessage
	Stream              bool
	Effort              string `json:"reasoning_effort"`
	MaxTokens           int    `json:"max_tokens"`
	MaxCompletionTokens int    `json:"max_completion_tokens"`
	StreamOptions       struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	Tools []struct {
		Type     string
		Function struct {
			Name, Description string
			Parameters        json.RawMessage
		}
		Parameters struct { // of OpenRouter's search
			Engine     string
			MaxUses    int `json:"max_uses"`
			MaxResults int `json:"max_results"`
		}
	}
}

type chatMessage struct {
	Role       model.Role
	Content    content[chatPart]
	ToolCallID string `json:"tool_call_id"`
	ToolCalls  []struct {
		ID, Type string
		Function struct{ Name, Arguments string }
		Extra    struct {
			Google struct {
				Signature string `json:"thought_signature"`
			}
		} `json:"extra_content"`
	} `json:"tool_calls"`
	Reasoning        string
	ReasoningContent string `json:"reasoning_content"`
	ReasoningDetails []struct {
		Type, Text, Signature, Format string
		Index                         int
	} `json:"reasoning_details"`
}

type chatPart struct {
	Type, Text   string
	ImageURL     struct{ URL string } `json:"image_url"`
	CacheControl *cacheControl        `json:"cache_control"`
}

type cacheControl struct{ Type string }

func parseChat(c *Call) error {
	var r chatRequest
	if err := decode(c.Body, &r); err != nil {
		return err
	}
	c.Model, c.MaxOutput, c.Effort = c.provider+"/"+r.Model, r.MaxTokens, r.Effort
	if c.provider == model.Gemini {
		c.MaxOutput = r.MaxCompletionTokens
	}
	if !r.Stream || !r.StreamOptions.IncludeUsage {
		return errors.New("only a stream with usage is served")
	}
	for _, t := range r.Tools {
		if t.Type == "openrouter:web_search" && c.provider == model.OpenRouter && t.Parameters.Engine == "exa" { // other engines ignore the cap
			if err := c.allowSearch(t.Parameters.MaxUses); err != nil {
				return err
			}
			continue
		}
		if t.Type != "function" {
			return errors.New("a tool's type must be function")
		}
		c.addTool(t.Function.Name, t.Function.Description, t.Function.Parameters, false)
	}
	for i, m := range r.Messages {
		if i > 0 && m.Role == r.Messages[i-1].Role && m.Role != model.ToolResult {
			return errors.New("roles must alternate")
		}
		if err := errors.Join(c.addChatContent(m), c.addChatCalls(m)); err != nil {
			return err
		}
	}
	return nil
}

func (c *Call) addChatContent(m chatMessage) error {
	parts := m.Content.parts
	if m.Content.text != nil {
		parts = []chatPart{{Type: "text", Text: *m.Content.text}}
	}
	if len(parts) == 0 && len(m.ToolCalls) == 0 {
		return fmt.Errorf("a %s message has no content", m.Role)
	}
	var err error
	for _, p := range parts {
		switch marked := p.CacheControl != nil; {
		case p.Type == "image_url":
			err = errors.Join(err, c.addImage(m.Role, p.ImageURL.URL, marked))
		case m.Role == model.ToolResult:
			err = errors.Join(err, c.addResult(m.ToolCallID, p.Text, marked))
		default:
			err = errors.Join(err, c.addText(m.Role, p.Text, marked))
		}
	}
	return err
}

func (c *Call) addChatCalls(m chatMessage) error {
	if len(m.ToolCalls) == 0 {
		return nil
	}
	for _, call := range m.ToolCalls {
		if call.Type != "function" {
			return errors.New("a call's type must be function")
		}
		c.addCall(call.ID, call.Function.Name, call.Function.Arguments)
	}
	said := c.speaking(model.Assistant)
	switch signature := m.ToolCalls[0].Extra.Google.Signature; {
	case c.provider == model.Gemini && signature == "":
		return errors.New("a function call is missing its thought_signature")
	case c.provider == model.Gemini:
		said.proof = strings.TrimPrefix(signature, "skip_thought_signature_validator")
	case c.provider == model.Ollama:
		said.proof = m.Reasoning
	case c.provider == model.Custom:
		said.proof = m.ReasoningContent
	case len(m.ReasoningDetails) > 0:
		if len(m.ReasoningDetails) > 1 || m.ReasoningDetails[0].Text != thought {
			return errors.New("reasoning_details must be merged into the entry that was signed")
		}
		said.proof = m.ReasoningDetails[0].Signature
	}
	return nil
}

func streamChat(a *answer) []string {
	deltas := append([]string{`{"role":"assistant","content":"","refusal":null}`}, a.chatReasoning()...)
	deltas = append(deltas, a.annotations()...)
	text := `{"content":%s}`
	if a.has(ContentParts) {
		deltas = append(deltas, `{"content":[{"type":"thinking","thinking":[{"type":"text","text":`+quote(thought)+`}]}]}`)
		text = `{"content":[{"type":"text","text":%s}]}`
	}
	for _, p := range pieces(a.Text) {
		deltas = append(deltas, fmt.Sprintf(text, quote(p)))
	}
	for i, c := range a.Calls {
		for _, fragment := range a.chatFragments(i, c) {
			deltas = append(deltas, `{"content":null,"tool_calls":[{`+fragment+`}]}`)
		}
	}
	var events []string
	if a.to.provider == model.OpenRouter {
		events = append(events, ": OPENROUTER PROCESSING\n\n")
	}
	for _, d := range deltas {
		events = append(events, chunk(choice(d, "null"), "null"))
	}
	last := choice("{}", quote(a.chatFinish()))
	switch {
	case a.has(NoUsage):
		events = append(events, chunk(last, "null"))
	case a.to.provider == model.OpenRouter:
		events = append(events, chunk(last, "null"), chunk(last, a.chatUsage()))
	case a.to.provider == model.Gemini:
		events = append(events, chunk(last, a.chatUsage()))
	default:
		events = append(events, chunk(last, "null"), chunk("", a.chatUsage()))
	}
	events[len(events)-1] += "data: [DONE]\n\n"
	return events
}

func chunk(choice, usage string) string {
	return `data: {"id":"chatcmpl-1","object":"chat.completion.chunk","novelty":{"x":[1]},"choices":[` + choice + `],"usage":` + usage + "}\n\n"
}

func choice(delta, finish string) string {
	return `{"index":0,"delta":` + delta + `,"finish_reason":` + finish + `}`
}

// chatReasoning returns the deltas that carry reasoning. A local model signs
// nothing, so its reasoning is the proof itself.
func (a *answer) chatReasoning() []string {
	if a.proof == "" || a.to.provider == model.Gemini {
		return nil
	}
	if a.to.provider == model.OpenRouter {
		const detail = `{"reasoning":%q,"reasoning_details":[{"type":"reasoning.text","format":"anthropic-claude-v1","index":0,%q:%q}]}`
		return []string{
			fmt.Sprintf(detail, thought[:6], "text", thought[:6]),
			fmt.Sprintf(detail, thought[6:], "text", thought[6:]),
			fmt.Sprintf(detail, "", "signature", a.proof),
		}
	}
	field := "reasoning_content"
	if a.to.provider == model.Ollama {
		field = "reasoning"
	}
	return []string{fmt.Sprintf("{%q:%q}", field, a.proof[:6]), fmt.Sprintf("{%q:%q}", field, a.proof[6:])}
}

// chatFragments returns the fields of each fragment of the i-th call.
func (a *answer) chatFragments(i int, c model.ToolCall) []string {
	index := fmt.Sprintf(`"index":%d,`, i)
	if a.to.provider == model.Gemini {
		index = ""
	}
	first, rest := `""`, pieces(c.Arguments)
	if a.has(ObjectArguments) {
		first, rest = cmp.Or(c.Arguments, "{}"), nil
	} else if a.to.provider == model.Ollama {
		first, rest = quote(c.Arguments), nil
	}
	fragments := []string{fmt.Sprintf(`%s"id":%s,"type":"function","function":{"name":%s,"arguments":%s}`, index, quote(c.ID), quote(c.Name), first)}
	for _, p := range rest {
		fragments = append(fragments, index+`"function":{"arguments":`+quote(p)+`}`)
	}
	if a.to.provider == model.Gemini && i == 0 {
		fragments = append(fragments, fmt.Sprintf(`"extra_content":{"google":{"thought_signature":%q}}`, a.proof))
	}
	return fragments
}

func (a *answer) chatFinish() string {
	switch calls := len(a.Calls) > 0; {
	case a.has(NoFinishReason):
		return ""
	case a.has(Refused):
		return "content_filter"
	case calls && a.to.provider == model.OpenRouter: // even when the limit cut a call
		return "tool_calls"
	case a.has(Truncated):
		return "length"
	case calls && a.to.provider != model.Gemini:
		return "tool_calls"
	}
	return "stop"
}

func (a *answer) chatUsage() string {
	u, completion, cost := a.usage, a.usage.Output, ""
	switch a.to.provider {
	case model.Gemini: // its thinking shows only in the total
		completion -= a.thinking
	case model.OpenRouter:
		cost = `,"cost":` + (a.to.spec().Cost(u) + a.fee()).Decimal()
	}
	return fmt.Sprintf(`{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d,"prompt_tokens_details":{"cached_tokens":%d,"cache_write_tokens":%d}%s}`,
		u.Prompt(), completion, u.Total(), u.Cached, u.CacheWrite, cost)
}
