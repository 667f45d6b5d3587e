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

// A draft is what a stream has delivered so far, in no provider's terms.
type draft struct {
	text      strings.Builder
	calls     []ToolCall
	raw       json.RawMessage
	usage     work.Usage // zero until the provider's final count arrives
	cost      work.Money
	truncated bool
	refused   bool
	finished  bool // the provider said that the reply is complete
}

// reply turns a finished draft into the answer to r.
func (d *draft) reply(r Request, maxOutput int) Reply {
	m := Message{Role: Assistant, Model: r.Model, Calls: d.calls, Raw: d.raw}
	if text := d.text.String(); text != "" {
		m.Parts = []Part{{Text: text}}
	}
	repairIDs(m.Calls, r.Messages)
	for i := range m.Calls {
		c := &m.Calls[i]
		if i == len(m.Calls)-1 {
			// Some servers report an ordinary end even when the limit cut a call.
			c.Cut = endsEarly(c.Arguments) || (isBlank(c.Arguments) && (d.truncated || d.refused))
			d.truncated = d.truncated || (c.Cut && !d.refused)
		}
		if isBlank(c.Arguments) {
			c.Arguments = "{}"
		}
		c.Name = cmp.Or(c.Name, unnamedTool)
	}
	reply := Reply{Message: m, Usage: d.usage, Cost: d.cost, Truncated: d.truncated, Refused: d.refused}
	if d.usage == (work.Usage{}) {
		reply.Estimated = true
		reply.Usage = work.Usage{Input: r.Tokens(), Output: maxOutput}
		if !d.truncated {
			reply.Usage.Output = min(maxOutput, Request{Messages: []Message{m}}.Tokens())
		}
	}
	return reply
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
func count(tokens int) int { return min(max(tokens, 0), math.MaxInt32/4) }

// addParagraph adds one of several blocks of text.
func (d *draft) addParagraph(text string) {
	if d.text.Len() > 0 {
		d.text.WriteString("\n\n")
	}
	d.text.WriteString(text)
}
