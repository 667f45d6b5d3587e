package modeltest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"deskforce/office/model"
	"deskforce/office/work"
)

// A Call is one request, in the same form whatever its wire format.
type Call struct {
	// From the X-Deskforce-Call header.
	Request, Task   int64
	Employee, Round string

	Turn      int    // earlier calls with the same four, failed ones included
	Model     string // "provider/model"
	MaxOutput int
	CacheKey  string
	Effort    string // that the model is asked to reason with
	Search    bool   // it may search the web, once
	Tools     []model.Tool
	System    string
	Messages  []Message
	Header    http.Header
	Body      []byte
	Began     time.Time

	// Set once the script has replied, before any of the reply is sent.
	Answered time.Time
	Usage    work.Usage // as billed: for a stream that breaks, only what was made until then
	Cost     work.Money // of that usage, at the listed or assumed price, and of any search

	provider string
	number   int
	blocks   []block
}

// A Message is what one side says in a call's conversation.
type Message struct {
	Role   model.Role
	Text   string
	Images int
	Calls  []model.ToolCall
	CallID string

	proof string // the signed reasoning that came back with an assistant's message
}

// A block is the unit of a prompt at which a cached prefix can end.
type block struct {
	role    model.Role
	content string
	image   bool
	marked  bool // a cache breakpoint follows it
}

type speaker struct {
	request, task   int64
	employee, round string
}

func newCall(r *http.Request, provider string, body []byte) Call {
	label, _ := url.ParseQuery(r.Header.Get(model.LabelHeader))
	c := Call{Employee: label.Get("employee"), Round: label.Get("round"), Header: r.Header, Body: body, Began: time.Now(), provider: provider}
	c.Request, _ = strconv.ParseInt(label.Get("request"), 10, 64)
	c.Task, _ = strconv.ParseInt(label.Get("task"), 10, 64)
	return c
}

func (c Call) String() string {
	return fmt.Sprintf("%s's %s call (request %d, task %d)", c.Employee, c.Round, c.Request, c.Task)
}

// Text returns the whole prompt: the system prompt and the text of every message.
func (c Call) Text() string { return join(c.System, texts(c.Messages)) }

// News returns the text of the messages since the assistant last spoke.
func (c Call) News() string {
	for i, m := range slices.Backward(c.Messages) {
		if m.Role == model.Assistant {
			return texts(c.Messages[i+1:])
		}
	}
	return texts(c.Messages)
}

// Images returns the number of images in the prompt.
func (c Call) Images() int {
	n := 0
	for _, m := range c.Messages {
		n += m.Images
	}
	return n
}

func texts(messages []Message) string {
	all := make([]string, len(messages))
	for i, m := range messages {
		all[i] = m.Text
	}
	return join(all...)
}

func join(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(s string) bool { return s == "" }), "\n\n")
}

func (c Call) id() string           { return strings.TrimPrefix(c.Model, c.provider+"/") }
func (c Call) is(trait string) bool { return strings.Contains(c.id(), trait) }
func (c Call) spec() model.Spec     { return model.Lookup(c.Model) }

func (c Call) key() string {
	if key := c.Header.Get("X-Api-Key"); key != "" && c.provider == model.Anthropic {
		return key
	}
	return strings.TrimPrefix(c.Header.Get("Authorization"), "Bearer ")
}

// The methods below build a Call from the pieces of any wire format.

const (
	systemRole model.Role = "system"
	toolsRole  model.Role = "tools"
)

func (c *Call) addTool(name, description string, schema json.RawMessage, marked bool) {
	c.Tools = append(c.Tools, model.Tool{Name: name, Description: description, Schema: schema})
	c.blocks = append(c.blocks, block{role: toolsRole, content: name + description + string(schema), marked: marked})
}

// speaking returns the message that a role is writing, beginning one if another role spoke last.
func (c *Call) speaking(role model.Role) *Message {
	if n := len(c.Messages); n == 0 || c.Messages[n-1].Role != role {
		c.Messages = append(c.Messages, Message{Role: role})
	}
	return &c.Messages[len(c.Messages)-1]
}

func (c *Call) addText(role model.Role, text string, marked bool) error {
	switch {
	case strings.TrimSpace(text) == "":
		return fmt.Errorf("a %s message has empty text", role)
	case role == systemRole && len(c.Messages) == 0:
		c.System = join(c.System, text)
	case role == model.User, role == model.Assistant:
		m := c.speaking(role)
		m.Text = join(m.Text, text)
	default:
		return fmt.Errorf("a message with role %q is out of place", role)
	}
	c.blocks = append(c.blocks, block{role: role, content: text, marked: marked})
	return nil
}

func (c *Call) addImage(role model.Role, dataURL string, marked bool) error {
	if role != model.User || !strings.HasPrefix(dataURL, "data:image/") {
		return errors.New("an image must be a data URL in a user message")
	}
	c.speaking(role).Images++
	c.blocks = append(c.blocks, block{role: role, content: dataURL, image: true, marked: marked})
	return nil
}

func (c *Call) addCall(id, name, arguments string) {
	m := c.speaking(model.Assistant)
	m.Calls = append(m.Calls, model.ToolCall{ID: id, Name: name, Arguments: arguments})
	c.blocks = append(c.blocks, block{role: model.Assistant, content: id + name + arguments})
}

func (c *Call) addResult(id, text string, marked bool) error {
	if text == "" {
		return fmt.Errorf("the result of %q has no content", id)
	}
	c.Messages = append(c.Messages, Message{Role: model.ToolResult, CallID: id, Text: text})
	c.blocks = append(c.blocks, block{role: model.ToolResult, content: id + text, marked: marked})
	return nil
}

// decode reads JSON that has no field but those of v.
func decode(data []byte, v any) error {
	d := json.NewDecoder(bytes.NewReader(data))
	d.DisallowUnknownFields()
	return d.Decode(v)
}

// A content is a list of parts, which the wire formats also let be one string.
type content[T any] struct {
	text  *string
	parts []T
}

func (c *content[T]) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return decode(data, &c.parts)
	}
	return json.Unmarshal(data, &c.text)
}

var identifier = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`) })

// check applies the rules that the wire formats share.
func (c Call) check() error {
	spec, marks := c.spec(), 0
	for _, b := range c.blocks {
		if b.marked {
			marks++
		}
	}
	switch n := len(c.Messages); {
	case n == 0 || c.Messages[0].Role != model.User:
		return errors.New("the first message must be the user's")
	case c.Messages[n-1].Role == model.Assistant:
		return errors.New("the conversation ends on the assistant's message")
	case c.MaxOutput <= 0:
		return errors.New("there is no output limit that this provider obeys")
	case c.MaxOutput > spec.MaxOutput && !spec.Assumed && c.provider != model.Ollama:
		return fmt.Errorf("the output limit is above the model's %d", spec.MaxOutput)
	case marks > 4:
		return fmt.Errorf("%d cache breakpoints, where 4 are allowed", marks)
	case marks > 0 && !c.cachesAtMarks():
		return errors.New("this model takes no cache breakpoints")
	}
	for i, t := range c.Tools {
		var schema struct{ Type string }
		if !identifier().MatchString(t.Name) || json.Unmarshal(t.Schema, &schema) != nil || schema.Type != "object" {
			return fmt.Errorf("tool %q needs a plain name and the schema of an object", t.Name)
		}
		if slices.ContainsFunc(c.Tools[:i], func(u model.Tool) bool { return u.Name == t.Name }) {
			return fmt.Errorf("tool %q is defined twice", t.Name)
		}
	}
	return errors.Join(c.checkCalls(), c.checkProofs())
}

// checkCalls wants each call well formed, and answered once before anything else is said.
func (c Call) checkCalls() error {
	var owed []string
	seen := map[string]bool{}
	for _, m := range append(slices.Clip(c.Messages), Message{}) {
		if i := slices.Index(owed, m.CallID); m.Role == model.ToolResult && i >= 0 {
			owed = slices.Delete(owed, i, i+1)
		} else if m.Role == model.ToolResult {
			return fmt.Errorf("the result for %q follows no such call", m.CallID)
		} else if len(owed) > 0 {
			return fmt.Errorf("call %q has no result straight after it", owed[0])
		}
		for _, call := range m.Calls {
			if !identifier().MatchString(call.ID) || !identifier().MatchString(call.Name) || seen[call.ID] {
				return fmt.Errorf("call %q to %q needs a plain, unique id and a plain name", call.ID, call.Name)
			}
			if json.Unmarshal([]byte(call.Arguments), &struct{}{}) != nil {
				return fmt.Errorf("the arguments of call %q are not a JSON object", call.ID)
			}
			seen[call.ID], owed = true, append(owed, call.ID)
		}
	}
	return nil
}

// checkProofs wants a model's own reasoning back with its calls, and nobody else's.
func (c Call) checkProofs() error {
	for _, m := range c.Messages {
		own := len(m.Calls) > 0 && strings.HasPrefix(m.Calls[0].ID, c.idPrefix())
		switch {
		case m.proof == "" && own && c.reasons():
			return fmt.Errorf("call %q came back without its reasoning", m.Calls[0].ID)
		case m.proof != "" && !strings.HasPrefix(m.proof, c.seal()):
			return errors.New("a message carries reasoning that this model did not sign")
		}
	}
	return nil
}

// beyondModel returns the failure of a sound request that this model cannot serve.
func (c Call) beyondModel() failure {
	switch {
	case c.is(Missing):
		return failure{kind: unknownModel}
	case c.is(Toolless) && len(c.Tools) > 0:
		return failure{kind: invalid, detail: c.id() + " does not support tools"}
	case c.is(Blind) && c.Images() > 0:
		return failure{kind: invalid, detail: "image input is not supported"}
	case c.is(Terse) && c.MaxOutput > terseOutput:
		return failure{kind: invalid, detail: fmt.Sprintf("max_tokens is too large: this model supports at most %d", terseOutput)}
	case c.Effort != "" && c.provider == model.Anthropic && (c.is("haiku-4") || c.is("sonnet-4-5")):
		return failure{kind: invalid, detail: "This model does not support the effort parameter."}
	case c.provider != model.Ollama && promptTokens(c.blocks) > c.context():
		return failure{kind: overflow}
	}
	return failure{}
}

func (c Call) context() int {
	if c.is(Tiny) {
		return tinyContext
	}
	return c.spec().Context
}

// reasons reports whether the model reasons before it answers.
func (c Call) reasons() bool {
	if c.provider == model.Ollama || c.provider == model.Custom {
		return c.is(Thinker)
	}
	return !c.is("gpt-4")
}

// Ids and signatures name the model that made them, so the server can judge a
// conversation without remembering it.

func (c Call) idPrefix() string { return fmt.Sprintf("call_%04x_", uint16(hash(0, c.Model))) }
func (c Call) seal() string     { return fmt.Sprintf("sig%08x", uint32(hash(0, c.Model))) }

// signature signs reasoning that follows the blocks read so far.
func (c Call) signature() string {
	var h uint64
	for _, b := range c.blocks {
		h = b.hash(h)
	}
	return fmt.Sprintf("%s%016x", c.seal(), h)
}
