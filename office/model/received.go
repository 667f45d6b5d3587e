package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"deskforce/office/work"
)

// received is what a stream has delivered so far, in no provider's terms.
type received struct {
	text     strings.Builder
	calls    []ToolCall
	raw      json.RawMessage
	sources  []Source
	searches int

	output  int        // a bound on the tokens that have arrived, reasoning included
	running work.Usage // the provider's latest count before its final one
	usage   work.Usage // zero until the final count arrives
	cost    work.Money

	truncated bool
	refused   bool
	finished  bool // the provider said that the reply is complete
}

// note counts pieces of the model's output as they arrive.
func (got *received) note(pieces ...string) {
	for _, piece := range pieces {
		got.output += mostTokens(piece)
	}
}

// addParagraph adds one of several blocks of text.
func (got *received) addParagraph(text string) {
	if got.text.Len() > 0 {
		got.text.WriteString("\n\n")
	}
	got.text.WriteString(text)
}

// reply makes a finished stream the answer to r.
func (got *received) reply(r Request, maxOutput int) Reply {
	m := Message{Role: Assistant, Model: r.Model, Calls: got.calls, Raw: got.raw, Parts: []Part{{Text: got.text.String()}}}
	for i := range m.Calls {
		c := &m.Calls[i]
		if i == len(m.Calls)-1 {
			// Some servers report an ordinary end even when the limit cut a call.
			c.Cut = endsEarly(c.Arguments) || (isBlank(c.Arguments) && (got.truncated || got.refused))
			got.truncated = got.truncated || (c.Cut && !got.refused)
		}
		if isBlank(c.Arguments) {
			c.Arguments = "{}"
		}
		c.Name = cmp.Or(c.Name, unnamedTool)
	}
	reply := Reply{
		Usage: got.usage, Cost: got.cost, Truncated: got.truncated, Refused: got.refused,
		Sources: got.sources, Searches: max(got.searches, min(len(got.sources), 1)),
	}
	switch {
	case got.usage == (work.Usage{}):
		reply.Estimated = true
		reply.Usage = work.Usage{Input: r.Tokens(), Output: maxOutput}
		if !got.truncated {
			reply.Usage.Output = min(maxOutput, Request{Messages: []Message{m}}.Tokens())
		}
	case Provider(r.Model) != Ollama: // which counts only what it kept of a prompt
		m.Prompt = PromptSize{Counted: got.usage.Prompt(), Bound: r.bounding().request(r)}
	}
	reply.Message = withWrittenCall(withoutThinking(m, r), r.Tools)
	repairIDs(reply.Message.Calls, r.Messages)
	return reply
}

// withText returns the message with other text, or none.
func (m Message) withText(text string) Message {
	m.Parts = nil
	if text != "" {
		m.Parts = []Part{{Text: text}}
	}
	return m
}

// endsEarly reports whether s is the beginning of a JSON value but not all of it.
func endsEarly(s string) bool {
	if json.Valid([]byte(s)) {
		return false
	}
	return errors.Is(json.NewDecoder(strings.NewReader(s)).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF)
}

// repairIDs gives a new id to each call that has none, or one that is taken.
func repairIDs(calls []ToolCall, earlier []Message) {
	taken := map[string]bool{"": true}
	for _, m := range earlier {
		for _, c := range m.Calls {
			taken[c.ID] = true
		}
	}
	for i := range calls {
		for n := len(taken); taken[calls[i].ID]; n++ {
			calls[i].ID = fmt.Sprintf("call%05d", n) // nine letters and digits suit the strictest chat templates
		}
		taken[calls[i].ID] = true
	}
}

// arguments is a call's JSON arguments, which most servers send as a string and
// some as the object itself.
type arguments string

func (a *arguments) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || string(data) == "null" {
		return decodeEvent(data, (*string)(a))
	}
	*a = arguments(data)
	return nil
}

// A tally is usage as Chat Completions and Responses count it: the cached
// tokens are part of the prompt, and reasoning may show only in the total.
type tally struct {
	prompt, output, total int
	cache                 cacheDetails
}

type cacheDetails struct {
	Read    int `json:"cached_tokens"`
	Written int `json:"cache_write_tokens"`
}

func (t tally) usage() work.Usage {
	prompt, read, written := count(t.prompt), count(t.cache.Read), count(t.cache.Written)
	return work.Usage{
		Input: max(0, prompt-read-written), Cached: read, CacheWrite: written,
		Output: max(count(t.output), count(t.total)-prompt),
	}
}

// count keeps a server's figure within what a ledger can add up.
func count[N int | int64](tokens N) int { return int(min(max(tokens, 0), math.MaxInt32/4)) }
