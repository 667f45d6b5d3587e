package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// A chatChunk holds the fields of a Chat Completions event that matter here.
type chatChunk struct {
	Choices []struct {
		Delta struct {
			Content     chatContent    `json:"content"`
			Refusal     string         `json:"refusal"`
			ToolCalls   []callFragment `json:"tool_calls"`
			Annotations []struct {
				Citation Source `json:"url_citation"`
			} `json:"annotations"`
			chatReasoning
		} `json:"delta"`
		FinishReason string `json:"finish_reason"`
	} `json:"choices"`
	Usage *struct {
		Prompt int             `json:"prompt_tokens"`
		Output int             `json:"completion_tokens"`
		Total  int             `json:"total_tokens"`
		Cache  cacheDetails    `json:"prompt_tokens_details"`
		Cost   json.RawMessage `json:"cost"` // dollars on OpenRouter, anything elsewhere
	} `json:"usage"`
}

// asLenientAsV1 has the standard library's next decoder accept what its present one does.
var asLenientAsV1 = jsonv2.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true),
	jsonv2.MatchCaseInsensitiveNames(true), jsonv1.MatchCaseSensitiveDelimiter(true))

// decodeEvent is [json.Unmarshal] in a third of the time. A stream has an event for every token or two.
func decodeEvent(data []byte, into any) error { return jsonv2.Unmarshal(data, into, asLenientAsV1) }

// chatContent is a delta's content: a string, or from Mistral's reasoning models a list of parts.
type chatContent struct {
	text     string
	thinking string // as JSON; only its size matters
}

func (c *chatContent) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return decodeEvent(data, &c.text)
	}
	var parts []struct {
		Text     string
		Thinking json.RawMessage
	}
	err := json.Unmarshal(data, &parts)
	for _, p := range parts {
		c.text, c.thinking = c.text+p.Text, c.thinking+string(p.Thinking)
	}
	return err
}

type callFragment struct {
	Index    *int   `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string    `json:"name"`
		Arguments arguments `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content"`
}

// A reasoningDetail is one of OpenRouter's entries of reasoning, or a fragment of one.
type reasoningDetail struct {
	Type      string `json:"type"`
	Index     *int   `json:"index,omitempty"`
	ID        string `json:"id,omitempty"`
	Format    string `json:"format,omitempty"`
	Text      string `json:"text,omitempty"`
	Summary   string `json:"summary,omitempty"`
	Data      string `json:"data,omitempty"`
	Signature string `json:"signature,omitempty"`
}

// chatAssembly puts a Chat Completions stream back together.
type chatAssembly struct {
	received
	x                *exchange
	partial          []*partialCall
	reasoning, plain strings.Builder
	details          []*partialDetail
	counted          bool // no output has come since the running count
}

type partialCall struct {
	index     *int
	id, name  string
	arguments []byte
	extra     json.RawMessage
}

type partialDetail struct {
	reasoningDetail
	text, summary strings.Builder
}

// readChat reads to the end of the stream, since usage follows the finish reason.
func readChat(x *exchange, next func() ([]byte, error)) (*received, error) {
	a := chatAssembly{x: x}
	for {
		data, err := next()
		if err == nil {
			err = a.add(data)
		}
		if err != nil {
			a.conclude()
			return &a.received, err
		}
	}
}

func (a *chatAssembly) add(data []byte) error {
	var chunk chatChunk
	if err := decodeEvent(data, &chunk); err != nil {
		return err
	}
	before := a.output
	for _, choice := range chunk.Choices {
		delta := choice.Delta
		a.note(delta.Content.text, delta.Content.thinking, delta.Refusal)
		a.text.WriteString(delta.Content.text)
		a.text.WriteString(delta.Refusal)
		a.refused = a.refused || delta.Refusal != ""
		a.addReasoning(delta.chatReasoning)
		for _, annotation := range delta.Annotations {
			a.addSource(annotation.Citation)
		}
		for _, f := range delta.ToolCalls {
			a.addFragment(f)
			if len(a.partial) > maxCalls {
				a.finished = false
				return errTooLarge
			}
		}
		switch reason := choice.FinishReason; {
		case reason == "error", reason == "abort":
			a.finished = false
			return a.x.midStream(nil)
		case reason != "":
			a.finished = true
			a.truncated = a.truncated || reason == "length"
			a.refused = a.refused || strings.HasPrefix(reason, "content_filter")
		}
	}
	u := chunk.Usage
	if u == nil || u.Prompt <= 0 {
		a.counted = a.counted && a.output == before
		return nil
	}
	a.running, a.counted = tally{u.Prompt, u.Output, u.Total, u.Cache}.usage(), true
	if !a.finished { // a count that comes before the end would bill too little
		return nil
	}
	a.usage = a.running
	if cost, err := strconv.ParseFloat(string(u.Cost), 64); err == nil && a.x.name == OpenRouter && cost > 0 && cost < 1e6 {
		a.cost = dollars(cost)
	}
	return nil
}

func (a *chatAssembly) addFragment(f callFragment) {
	a.note(f.Function.Name, string(f.Function.Arguments))
	c := a.addressee(f)
	if c == nil || c.endedBy(f) {
		c = &partialCall{index: f.Index}
		a.partial = append(a.partial, c)
	}
	c.id, c.name = cmp.Or(c.id, f.ID), cmp.Or(c.name, f.Function.Name)
	c.arguments = append(c.arguments, f.Function.Arguments...)
	if bytes.HasPrefix(f.Extra, []byte("{")) {
		c.extra = f.Extra
	}
}

// addressee finds the call that a fragment would continue: the latest with its
// index, or failing an index the latest with its id, or simply the latest.
func (a *chatAssembly) addressee(f callFragment) *partialCall {
	for _, c := range slices.Backward(a.partial) {
		if f.Index != nil && c.index != nil {
			if *c.index == *f.Index {
				return c
			}
		} else if f.ID == "" || f.ID == c.id {
			return c
		}
	}
	return nil
}

// endedBy reports whether a fragment addressed to c begins another call. Some
// servers give every call one index or one id, and others repeat the name on
// every fragment, so no single field tells.
func (c *partialCall) endedBy(f callFragment) bool {
	switch {
	case f.Function.Name == "" || c.name == "":
		return false
	case f.Function.Name != c.name, f.ID != "" && c.id != "" && f.ID != c.id:
		return true
	case f.Function.Arguments == "" && f.Index != nil:
		return false
	}
	return bytes.HasSuffix(bytes.TrimSpace(c.arguments), []byte("}")) && json.Valid(c.arguments)
}

// addReasoning joins the fragments of each entry. An encrypted entry comes whole.
func (a *chatAssembly) addReasoning(r chatReasoning) {
	a.note(r.Content, r.Plain)
	a.reasoning.WriteString(r.Content)
	a.plain.WriteString(r.Plain)
	for _, f := range r.Details {
		if n := len(a.details); n == 0 || !a.details[n-1].continuedBy(f) {
			a.details = append(a.details, &partialDetail{reasoningDetail: f})
		}
		d := a.details[len(a.details)-1]
		d.text.WriteString(f.Text)
		d.summary.WriteString(f.Summary)
		d.ID, d.Format, d.Signature = cmp.Or(d.ID, f.ID), cmp.Or(d.Format, f.Format), cmp.Or(f.Signature, d.Signature)
	}
}

func (d *partialDetail) continuedBy(f reasoningDetail) bool {
	return f.Type == d.Type && f.Data == "" && (f.Index == nil || d.Index == nil || *f.Index == *d.Index)
}

// conclude gathers the calls and the reasoning once the stream is over.
func (a *chatAssembly) conclude() {
	if !a.finished && a.x.done && a.output > 0 { // Snowflake gives no finish reason
		a.finished = true
		if a.counted {
			a.usage = a.running
		}
	}
	raw := chatRaw{Extras: map[int]json.RawMessage{}}
	raw.Content = a.reasoning.String()
	for _, d := range a.details {
		d.Text, d.Summary = d.text.String(), d.summary.String()
		raw.Details = append(raw.Details, d.reasoningDetail)
	}
	if raw.Details == nil { // else it is the same reasoning again
		raw.Plain = a.plain.String()
	}
	for i, c := range a.partial {
		a.calls = append(a.calls, ToolCall{ID: c.id, Name: c.name, Arguments: string(c.arguments)})
		if c.extra != nil {
			raw.Extras[i] = c.extra
		}
	}
	if data := encode(raw); string(data) != "{}" {
		a.raw = data
	}
}
