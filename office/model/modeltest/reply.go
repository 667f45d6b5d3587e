package modeltest

import (
	"encoding/json"
	"strings"
	"time"

	"deskforce/office/model"
)

// A Reply is what a script tells the provider to do. The zero Reply says nothing
// at all. A reply that is longer than the call's output limit is cut off there.
type Reply struct {
	Text  string
	Calls []model.ToolCall // the server fills in missing ids

	failure   failure
	quirks    Quirk
	gate      <-chan struct{}
	reasoning int // tokens
	searched  bool
	pages     []model.Source
}

// A Quirk is a way in which a provider can misbehave while it replies.
type Quirk uint

// The quirks, which can be combined.
const (
	Cut               Quirk = 1 << iota // the stream closes cleanly halfway, in mid-line
	Stalled                             // the stream falls silent halfway
	Overloaded                          // an error event ends the stream halfway
	Truncated                           // the output limit falls inside the last call, or the text
	Greedy                              // the reply is billed at its output limit
	Refused                             // the model declines
	NoUsage                             // usage never comes
	NoIDs                               // calls have no ids
	ObjectArguments                     // Chat Completions sends arguments as an object
	KeepAlives                          // a thousand comments and blank lines come first
	InStream                            // a failure comes as an event after HTTP 200, with any wait only in its words
	ContentParts                        // Chat Completions sends content as a list, as Mistral does
	NoFinishReason                      // Chat Completions ends with [DONE] alone, as Snowflake does
	UnlistedReasoning                   // Responses leaves reasoning out of its final list of items
)

// Say replies with text.
func Say(text string) Reply { return Reply{Text: text} }

// Use replies with tool calls.
func Use(calls ...model.ToolCall) Reply { return Reply{Calls: calls} }

// With adds quirks to the reply.
func (r Reply) With(quirks Quirk) Reply {
	r.quirks |= quirks
	return r
}

// After holds the reply back until the gate is closed or yields a value. If the
// caller hangs up first, it is billed for its prompt alone.
func (r Reply) After(gate <-chan struct{}) Reply {
	r.gate = gate
	return r
}

// Reasoning has the model reason for so many tokens first. They count against
// the output limit, except on xAI.
func (r Reply) Reasoning(tokens int) Reply {
	r.reasoning = tokens
	return r
}

// Status fails the call with an HTTP status.
func Status(code int) Reply { return Reply{failure: failure{kind: plainStatus, status: code}} }

// RateLimit fails the call with a 429 that asks for a wait, each provider in its own way.
func RateLimit(wait time.Duration) Reply { return Reply{failure: failure{kind: rateLimit, wait: wait}} }

// EmptyAccount fails the call as the provider does when the money has run out.
func EmptyAccount() Reply { return Reply{failure: failure{kind: emptyAccount}} }

// Overflow fails the call as the provider does when the prompt is too long.
func Overflow() Reply { return Reply{failure: failure{kind: overflow}} }

// TooLarge fails the call with OpenAI's 429 for one that is larger than a
// minute's allowance of tokens, which no wait cures.
func TooLarge() Reply { return Reply{failure: failure{kind: tooLarge}} }

// BadKey fails the call as the provider does when the key is wrong.
func BadKey() Reply { return Reply{failure: failure{kind: badKey, detail: Key}} }

// Sequence is a script that gives each conversation the replies in order, and
// then the last one again.
func Sequence(first Reply, rest ...Reply) Script {
	replies := append([]Reply{first}, rest...)
	return func(c Call) Reply { return replies[min(c.Turn, len(replies)-1)] }
}

// Tool builds a call from alternating names and values, as in
// Tool("read_file", "path", "a.txt", "limit", 10).
func Tool(name string, namesAndValues ...any) model.ToolCall {
	var fields []string
	for i := 0; i < len(namesAndValues); i += 2 {
		fields = append(fields, quote(namesAndValues[i])+":"+quote(namesAndValues[i+1]))
	}
	return model.ToolCall{Name: name, Arguments: "{" + strings.Join(fields, ",") + "}"}
}

// quote returns a value as JSON. One that has no such form is a mistake in a script.
func quote(v any) string {
	var b strings.Builder
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	if err := e.Encode(v); err != nil {
		panic("modeltest: " + err.Error())
	}
	return strings.TrimSuffix(b.String(), "\n")
}
