package model

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

const (
	maxImageBytes = 3_500_000 // under 5 MB in base64, the lowest limit among providers
	maxCacheKey   = 64
	maxCallID     = 40
	maxToolName   = 64
	emptyText     = "(empty)"
	unnamedTool   = "unnamed"
)

// tidy returns a request that every provider accepts: it starts and ends with
// the user's side, no role follows itself, nothing is empty, images are in user
// messages, and replayed calls are well formed. It changes nothing of r's.
func tidy(r Request, images bool) Request {
	if len(r.CacheKey) > maxCacheKey {
		r.CacheKey = digest(r.CacheKey)
	}
	if isBlank(r.System) {
		r.System = ""
	}
	h := history{model: r.Model, images: images, messages: make([]Message, 0, len(r.Messages)+1)}
	for _, m := range r.Messages {
		switch m.Role {
		case Assistant:
			h.addAssistant(m)
		case ToolResult:
			h.addResult(m)
		default:
			h.addUser(h.usable(m.Parts))
		}
	}
	h.yield()
	r.Messages = h.messages
	return r
}

// A history is a tidy conversation in the making.
type history struct {
	model    string
	images   bool
	messages []Message
	foreign  bool   // another model wrote the latest assistant message
	pictures []Part // from tool results, waiting for the last result of their reply
}

func (h *history) endsWith(role Role) bool {
	return len(h.messages) > 0 && h.messages[len(h.messages)-1].Role == role
}

func (h *history) addUser(parts []Part) {
	parts, h.pictures = append(h.pictures, parts...), nil
	switch {
	case len(parts) == 0:
	case h.endsWith(User):
		last := &h.messages[len(h.messages)-1]
		last.Parts = append(last.Parts, parts...)
	default:
		h.messages = append(h.messages, Message{Role: User, Parts: parts})
	}
}

// yield leaves the assistant to speak next.
func (h *history) yield() {
	h.addUser(nil)
	if !h.endsWith(User) && !h.endsWith(ToolResult) {
		h.addUser([]Part{{Text: "Continue."}})
	}
}

func (h *history) addAssistant(m Message) {
	h.yield()
	h.foreign = m.Model != h.model
	said := Message{Role: Assistant, Calls: slices.Clone(m.Calls)}
	if !h.foreign {
		said.Raw = m.Raw
	}
	if text := m.Text(); !isBlank(text) {
		said.Parts = []Part{{Text: text}}
	} else if len(m.Calls) == 0 {
		said.Parts, said.Raw = []Part{{Text: emptyText}}, nil
	}
	for i, c := range said.Calls {
		c.ID = h.callID(c.ID)
		if !isIdentifier(c.Name, maxToolName) {
			c.Name = unnamedTool
		}
		if c.Cut || !strings.HasPrefix(strings.TrimSpace(c.Arguments), "{") || !json.Valid([]byte(c.Arguments)) {
			c.Arguments = "{}"
		}
		said.Calls[i] = c
	}
	h.messages = append(h.messages, said)
}

func (h *history) addResult(m Message) {
	var said Message
	for _, p := range h.usable(m.Parts) {
		if len(p.Image) > 0 {
			h.pictures = append(h.pictures, p)
			p = Part{Text: "(The image follows.)"}
		}
		said.Parts = append(said.Parts, p)
	}
	h.messages = append(h.messages, Message{
		Role: ToolResult, CallID: h.callID(m.CallID), Parts: []Part{{Text: cmp.Or(said.Text(), emptyText)}},
	})
}

// callID keeps a model's own ids, and replaces another's that it might refuse.
func (h *history) callID(id string) string {
	if h.foreign && !isIdentifier(id, maxCallID) {
		return "call_" + digest(id)
	}
	return id
}

// usable returns the parts that say something, each either text or an image.
func (h *history) usable(parts []Part) []Part {
	kept := make([]Part, 0, len(parts))
	for _, p := range parts {
		if !isBlank(p.Text) {
			kept = append(kept, Part{Text: p.Text})
		}
		if len(p.Image) > 0 {
			kept = append(kept, h.picture(p))
		}
		if p.Shared && len(kept) > 0 {
			kept[len(kept)-1].Shared = true
		}
	}
	return kept
}

// picture returns a part's image, or a line that says why it is missing.
func (h *history) picture(p Part) Part {
	var reason string
	switch {
	case !h.images:
		reason = "this model could not take it"
	case !acceptsImage(p.MediaType, len(p.Image)):
		reason = fmt.Sprintf("only PNG, JPEG, GIF and WebP of up to %g MB can be shown", maxImageBytes/1e6)
	default:
		return Part{Image: p.Image, MediaType: p.MediaType}
	}
	return Part{Text: "(An image was left out here: " + reason + ".)"}
}

// acceptsImage reports whether every provider takes an image of this type and size in bytes.
func acceptsImage(mediaType string, size int) bool {
	return size <= maxImageBytes && slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, mediaType)
}

func (r Request) hasImages() bool { return slices.ContainsFunc(r.Messages, Message.hasImages) }

func (m Message) hasImages() bool {
	return slices.ContainsFunc(m.Parts, func(p Part) bool { return len(p.Image) > 0 })
}

func (p Part) dataURL() string {
	return "data:" + p.MediaType + ";base64," + base64.StdEncoding.EncodeToString(p.Image)
}

// schema returns the tool's schema, which providers need even when it takes nothing.
func (t Tool) schema() json.RawMessage {
	if len(t.Schema) == 0 {
		return json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return t.Schema
}

// breakpoints chooses where a tidy request's shared prefixes end, for providers
// that cache only where they are told. They allow four marks, and the end of
// the conversation takes one, so the three longest prefixes keep theirs: other
// parts stop being Shared. It reports whether the system prompt has a mark.
func breakpoints(r Request) (system bool) {
	left := 3
	for _, m := range slices.Backward(r.Messages) {
		for i, p := range slices.Backward(m.Parts) {
			if p.Shared {
				m.Parts[i].Shared = left > 0
				left--
			}
		}
	}
	return left > 0
}

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }

// isIdentifier reports whether s is 1 to limit ASCII letters, digits, dashes and underscores.
func isIdentifier(s string, limit int) bool {
	return s != "" && len(s) <= limit && !strings.ContainsFunc(s, func(r rune) bool {
		return r != '_' && r != '-' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
}

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:12])
}
