// Package model calls language models: seven providers, three wire formats and
// one vocabulary, with a dated table of prices.
//
// [Client.Call] makes one streamed attempt and never retries, because each
// attempt costs money and the caller holds the budget. It has four stages:
//
//  1. tidy makes the conversation one that every provider accepts.
//  2. A wire format (chat.go, responses.go, claude.go) sends it through the
//     provider's client library and gathers the stream.
//  3. Beneath those libraries, an exchange labels the request, watches for a
//     stall and makes each provider's complaints an [Error].
//  4. What was received becomes a [Reply] only if the provider said that it had
//     finished. Tagged reasoning is taken out of it, and a tool call that it wrote
//     as text is marked.
//
// A conversation that only grows gives requests that only grow, which keeps
// prompt caches warm and Claude's thinking blocks valid.
package model

import (
	"encoding/json"
	"strings"
	"time"

	"deskforce/office/work"
)

// A Request is everything that one model call sends.
type Request struct {
	Model     string // "provider/model", as [Client.Resolve] gives it
	System    string
	Tools     []Tool
	Messages  []Message
	MaxOutput int    // tokens, reasoning included; 0 means [DefaultMaxOutput] or the model's limit
	Label     string // the X-Deskforce-Call header, already encoded
	CacheKey  string // calls that share a prefix should share a key

	// Search lets the provider search the web, once. See [CanSearch].
	Search bool
	// TimeLimit, if set, is how long the call may stay open. It bounds reasoning
	// that the provider does not count against MaxOutput.
	TimeLimit time.Duration

	mediumEffort bool
}

// A Tool is a function that the model may call.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"schema,omitempty"` // JSON Schema of an object; empty for no arguments
}

// A Role says who a message is from.
type Role string

// The roles of a conversation.
const (
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
)

// A Message is what one side says in a conversation. Its JSON form is stable, so
// that it can be stored.
type Message struct {
	Role   Role       `json:"role"`
	Parts  []Part     `json:"parts,omitempty"`
	Calls  []ToolCall `json:"calls,omitempty"`   // of an Assistant
	CallID string     `json:"call_id,omitempty"` // the call that a ToolResult answers
	Model  string     `json:"model,omitempty"`   // the model that wrote an Assistant's message

	// Raw holds the provider's own fields, such as signed reasoning. It is
	// replayed only to the same Model.
	Raw json.RawMessage `json:"raw,omitempty"`

	// Prompt is the size of the request that an Assistant's message answered.
	Prompt PromptSize `json:"prompt,omitzero"`
}

// A PromptSize is a request's input tokens as its provider counted them, and as
// they are bounded without that count.
type PromptSize struct {
	Counted int `json:"counted"`
	Bound   int `json:"bound"`
}

// Text returns the message's text parts, with a blank line between them.
func (m Message) Text() string {
	texts := make([]string, 0, len(m.Parts))
	for _, p := range m.Parts {
		if p.Text != "" {
			texts = append(texts, p.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// A Part is a piece of text, an image, or text followed by an image.
type Part struct {
	Text      string `json:"text,omitempty"`
	Image     []byte `json:"image,omitempty"`
	MediaType string `json:"media_type,omitempty"` // of the Image, as "image/png"

	// Shared says that other conversations begin the same way up to the end of
	// this part of a User message, so a cache breakpoint belongs after it.
	Shared bool `json:"shared,omitempty"`
}

// A ToolCall is a model's request to run a tool.
type ToolCall struct {
	ID        string `json:"id"` // never empty, and unique in its conversation
	Name      string `json:"name"`
	Arguments string `json:"arguments,omitempty"` // as the model wrote them, so not always valid JSON

	// Cut says that the reply ended inside the arguments. Such a call must not
	// run, but needs a result like any other. It is replayed with no arguments.
	Cut bool `json:"cut,omitempty"`

	// Written says that the model wrote the call in its text instead of making
	// it. Such a call has no arguments, and like a Cut one must not run.
	Written bool `json:"written,omitempty"`
}

// A Reply is a model's finished answer.
type Reply struct {
	Message   Message
	Usage     work.Usage
	Cost      work.Money // as the provider reported it, else 0
	Estimated bool       // the provider sent no usage, so Usage is an estimate
	Truncated bool       // the reply hit the output limit
	Refused   bool       // the model or a content filter declined

	Sources  []Source // of a [Request.Search], those that the text cites first
	Searches int      // how many the provider says that it made; at least one if there are sources
}
