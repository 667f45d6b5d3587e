package modeltest

import (
	"encoding/json"
	"errors"
	"fmt"

	"deskforce/office/model"
)

type messagesRequest struct {
	Model        string
	Stream       bool
	MaxTokens    int `json:"max_tokens"`
	System       []contentBlock
	OutputConfig struct{ Effort string } `json:"output_config"`
	Messages     []struct {
		Role    model.Role
		Content []contentBlock
	}
	Tools []struct {
		Type, Name, Description string
		MaxUses                 int             `json:"max_uses"`
		Schema                  json.RawMessage `json:"input_schema"`
		CacheControl            *cacheControl   `json:"cache_control"`
	}
}

type contentBlock struct {
	Type, Text          string
	Thinking, Signature string
	ID, Name            string
	Input               json.RawMessage
	ToolUseID           string `json:"tool_use_id"`
	IsError             bool   `json:"is_error"`
	Content             []struct{ Type, Text string }
	CacheControl        *cacheControl `json:"cache_control"`
	Source              struct {
		Type, Data string
		MediaType  string `json:"media_type"`
	}
}

func parseMessages(c *Call) error {
	var r messagesRequest
	if err := decode(c.Body, &r); err != nil {
		return err
	}
	c.Model, c.MaxOutput, c.Effort = c.provider+"/"+r.Model, r.MaxTokens, r.OutputConfig.Effort
	if !r.Stream || c.Header.Get("Anthropic-Version") == "" {
		return errors.New("only a stream with an anthropic-version header is served")
	}
	var err error
	for _, t := range r.Tools {
		if t.Type == "web_search_20250305" && t.Name == "web_search" {
			err = c.allowSearch(t.MaxUses)
		} else {
			c.addTool(t.Name, t.Description, t.Schema, t.CacheControl != nil)
		}
	}
	for _, b := range r.System {
		err = errors.Join(err, c.addBlock(systemRole, b))
	}
	for _, m := range r.Messages {
		if len(m.Content) == 0 {
			return fmt.Errorf("a %s message has no content", m.Role)
		}
		for _, b := range m.Content {
			err = errors.Join(err, c.addBlock(m.Role, b))
		}
	}
	return err
}

func (c *Call) addBlock(role model.Role, b contentBlock) error {
	switch marked := b.CacheControl != nil; {
	case b.Type == "text":
		return c.addText(role, b.Text, marked)
	case b.Type == "image":
		return c.addImage(role, "data:"+b.Source.MediaType+";base64,"+b.Source.Data, marked)
	case b.Type == "tool_result" && role == model.User && len(b.Content) == 1:
		return c.addResult(b.ToolUseID, b.Content[0].Text, marked)
	case b.Type == "tool_use" && role == model.Assistant:
		c.addCall(b.ID, b.Name, string(b.Input))
	case b.Type == "thinking" && role == model.Assistant:
		if b.Signature != c.signature() || b.Thinking != thought {
			return errors.New("a thinking block was changed or is bound to a different conversation")
		}
		c.speaking(role).proof = b.Signature
	default:
		return fmt.Errorf("a %s message cannot hold this %s block", role, b.Type)
	}
	return nil
}

func streamMessages(a *answer) []string {
	u := a.usage
	opening := fmt.Sprintf(`{"input_tokens":%d,"cache_read_input_tokens":%d,"cache_creation_input_tokens":%d,"output_tokens":1}`, u.Input, u.Cached, u.CacheWrite)
	closing := fmt.Sprintf(`{"input_tokens":null,"output_tokens":%d}`, u.Output)
	if a.searched { // the results are counted only at the end
		opening = `{"input_tokens":50,"output_tokens":1}`
		closing = fmt.Sprintf(`{"input_tokens":%d,"output_tokens":%d,"server_tool_use":{"web_search_requests":1}}`, u.Input, u.Output)
	}
	if a.has(NoUsage) {
		opening, closing = "null", "null"
	}
	events := []string{event("message_start", `"message":{"id":"msg_1","role":"assistant","content":[],"usage":%s}`, opening), event("ping", `"n":1`)}
	index := 0
	add := func(start string, deltas []string) {
		events = append(events, event("content_block_start", `"index":%d,"content_block":%s`, index, start))
		for _, d := range deltas {
			events = append(events, event("content_block_delta", `"index":%d,"delta":%s`, index, d))
		}
		events = append(events, event("content_block_stop", `"index":%d`, index))
		index++
	}
	add(`{"type":"thinking","thinking":"","signature":""}`,
		append(deltas("thinking_delta", "thinking", pieces(thought)), deltas("signature_delta", "signature", []string{a.proof})...))
	if a.searched {
		a.addSearchBlocks(add)
	} else if a.Text != "" {
		add(`{"type":"text","text":""}`, deltas("text_delta", "text", pieces(a.Text)))
	}
	for _, c := range a.Calls {
		add(fmt.Sprintf(`{"type":"tool_use","id":%s,"name":%s,"input":{}}`, quote(c.ID), quote(c.Name)),
			deltas("input_json_delta", "partial_json", append([]string{""}, pieces(c.Arguments)...)))
	}
	return append(events, event("message_delta", `"delta":{"stop_reason":%q},"usage":%s`, a.stopReason(), closing), event("message_stop", `"n":1`))
}

func deltas(kind, field string, pieces []string) []string {
	all := make([]string, len(pieces))
	for i, p := range pieces {
		all[i] = fmt.Sprintf(`{"type":%q,%q:%s}`, kind, field, quote(p))
	}
	return all
}

func (a *answer) stopReason() string {
	switch {
	case a.has(Refused):
		return "refusal"
	case a.has(Truncated):
		return "max_tokens"
	case len(a.Calls) > 0:
		return "tool_use"
	}
	return "end_turn"
}
