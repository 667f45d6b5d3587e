package slacksim

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A Message is a snapshot of one message. [Message.Now] gives a newer one.
type Message struct {
	Channel   *Channel
	TS        string
	ThreadTS  string  // the root's timestamp, in a reply
	From      *Person // [Sim.App] for the app's, whatever name it used
	To        *Person // the only one who sees it, if it is ephemeral
	Username  string  // the name that the app posted under, if not its own
	Icon      string  // the emoji that the app posted under
	Text      string  // as on the wire; with blocks, only the notification
	Blocks    []Block
	Files     []*File
	Reactions []string // the app's, without colons
	Metadata  *Metadata
	Broadcast bool // a reply that was also sent to the channel
	Replies   int
	Edits     int
	Deleted   bool

	printed   string
	rawBlocks json.RawMessage
	forwards  []Message
	live      *Message  // the stored message, whose slices are replaced and never written to
	original  *Message  // as first posted, once it has been edited
	event     *envelope // that announced it
}

// Metadata is what an app attaches to a message for its own use.
type Metadata struct {
	Type    string          `json:"event_type"`
	Payload json.RawMessage `json:"event_payload,omitempty"`
}

// Now returns the message as it is now.
func (m Message) Now() Message { return read(m.Channel.sim, func() Message { return *m.live }) }

// AsPosted returns the message as it was before any edit.
func (m Message) AsPosted() Message { return *cmp.Or(m.original, &m) }

// Root returns the timestamp of the thread that m starts or is in.
func (m Message) Root() string { return cmp.Or(m.ThreadTS, m.TS) }

// Thread returns the thread that m starts or is in, as it is now, root first.
func (m Message) Thread() []Message { return m.Channel.Thread(m.Root()) }

// Author is the name shown above the message.
func (m Message) Author() string { return cmp.Or(m.Username, m.From.Name) }

// Mentions reports whether the message holds a live mention of p.
func (m Message) Mentions(p *Person) bool {
	return slices.ContainsFunc(m.markup(), func(t Text) bool {
		return strings.Contains(t.Text, "<@"+p.ID+">") || strings.Contains(t.Text, "<@"+p.ID+"|")
	})
}

// Messages returns what shows in the channel itself, oldest first.
func (c *Channel) Messages() []Message {
	return read(c.sim, func() []Message { return snapshots(c.top) })
}

// Thread returns the root with this timestamp, unless it was deleted, and its replies.
func (c *Channel) Thread(ts string) []Message {
	return read(c.sim, func() []Message { return snapshots(c.thread(ts)) })
}

func (c *Channel) thread(ts string) []*Message {
	if root := c.byTS[ts]; root != nil {
		return append([]*Message{root}, c.replies[ts]...)
	}
	return c.replies[ts]
}

// Messages returns every message in the workspace, oldest first, with replies and ephemerals.
func (s *Sim) Messages() []Message { return read(s, func() []Message { return snapshots(s.messages) }) }

// Told returns the ephemeral messages that p was shown, oldest first.
func (p *Person) Told() []Message { return read(p.sim, func() []Message { return snapshots(p.told) }) }

// Message returns the message with this timestamp, if p can see it.
func (p *Person) Message(ts string) (Message, bool) {
	p.sim.mu.Lock()
	defer p.sim.mu.Unlock()
	i, ok := slices.BinarySearchFunc(p.sim.messages, ts, compareTS)
	if !ok || !p.sees(p.sim.messages[i]) {
		return Message{}, false
	}
	return *p.sim.messages[i], true
}

func compareTS(m *Message, ts string) int { return strings.Compare(m.TS, ts) }

// Sees returns the newest message from the app, ephemeral or not, that p can see
// and whose [Message.String] holds all the texts.
func (p *Person) Sees(texts ...string) (Message, bool) {
	p.sim.mu.Lock()
	defer p.sim.mu.Unlock()
	for _, m := range slices.Backward(p.sim.messages) {
		if m.From == p.sim.App && p.sees(m) && containsAll(m.searchable(), texts) {
			return *m, true
		}
	}
	return Message{}, false
}

// searchable is String, kept until the next edit: waiters search every message at every change.
func (m *Message) searchable() string {
	if m.printed == "" {
		m.printed = m.String()
	}
	return m.printed
}

// WaitFor waits until [Person.Sees] finds a message.
func (p *Person) WaitFor(ctx context.Context, texts ...string) (m Message, err error) {
	err = p.await(ctx, fmt.Sprintf("a message with %q", texts), func() (ok bool) {
		m, ok = p.Sees(texts...)
		return ok
	})
	return m, err
}

// await is [Sim.Wait] with an error that shows what p was looking at instead.
func (p *Person) await(ctx context.Context, what string, done func() bool) error {
	err := p.sim.Wait(ctx, done)
	if err == nil {
		return nil
	}
	seen := read(p.sim, func() []Message {
		return slices.DeleteFunc(snapshots(p.sim.messages), func(m Message) bool { return !p.sees(&m) })
	})
	screen := Transcript(seen[max(0, len(seen)-8):])
	if v, ok := p.Modal(); ok {
		screen += "\n" + v.String()
	}
	return fmt.Errorf("%s waited for %s: %w\nfaults: %v\non screen:\n%s", p.Name, what, err, p.sim.Faults(), screen)
}

func (p *Person) sees(m *Message) bool { return m.To == p || m.To == nil && m.Channel.has(p) }

func containsAll(s string, parts []string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(s, part) })
}

func snapshots[T any](list []*T) []T {
	out := make([]T, len(list))
	for i, item := range list {
		out[i] = *item
	}
	return out
}

// post stores m and tells the app. A reply to a root that is gone lands in the channel.
func (s *Sim) post(m *Message) {
	c := m.Channel
	m.TS, m.live = s.newTS(), m
	parent := c.byTS[m.ThreadTS]
	m.ThreadTS = ""
	if parent != nil {
		m.ThreadTS = parent.Root()
	}
	s.messages = append(s.messages, m)
	if m.To != nil {
		m.To.told = append(m.To.told, m)
		return
	}
	c.byTS[m.TS] = m
	if m.ThreadTS != "" {
		c.setReplies(m.ThreadTS, append(c.replies[m.ThreadTS], m))
	}
	if m.ThreadTS == "" || m.Broadcast {
		c.top = append(c.top, m)
	}
	m.event = s.announce(c, messageEvent{wireMessage: m.wire(false).asEvent(c)})
}

func (c *Channel) setReplies(ts string, replies []*Message) {
	c.replies[ts] = replies
	if root := c.byTS[ts]; root != nil {
		root.Replies = len(replies)
	}
}

func (s *Sim) edit(m *Message, apply func()) {
	before := *m
	m.original = cmp.Or(m.original, &before)
	m.Edits, m.printed = m.Edits+1, ""
	apply()
	if m.To == nil {
		s.announce(m.Channel, messageEvent{
			wireMessage: s.notice("message_changed"), Hidden: true,
			Message: new(m.wire(false)), Previous: new(before.wire(false)),
		})
	}
}

func (s *Sim) remove(m *Message) {
	c := m.Channel
	m.Deleted = true
	s.messages = without(s.messages, m)
	if m.To != nil {
		m.To.told = without(m.To.told, m)
		return
	}
	delete(c.byTS, m.TS)
	c.top = without(c.top, m)
	if m.ThreadTS != "" {
		c.setReplies(m.ThreadTS, without(c.replies[m.ThreadTS], m))
	}
	s.announce(c, messageEvent{
		wireMessage: s.notice("message_deleted"), Hidden: true, DeletedTS: m.TS, Previous: new(m.wire(false)),
	})
}

func (s *Sim) notice(subtype string) wireMessage {
	return wireMessage{Type: "message", Subtype: subtype, TS: s.newTS()}
}

type wireMessage struct {
	Type        string          `json:"type"`
	Subtype     string          `json:"subtype,omitempty"`
	TS          string          `json:"ts"`
	ThreadTS    string          `json:"thread_ts,omitempty"`
	User        string          `json:"user,omitempty"`
	Team        string          `json:"team,omitempty"`
	BotID       string          `json:"bot_id,omitempty"`
	Username    string          `json:"username,omitempty"`
	Text        string          `json:"text,omitempty"`
	Blocks      json.RawMessage `json:"blocks,omitempty"`
	Files       []wireFile      `json:"files,omitempty"`
	Forwards    []wireForward   `json:"attachments,omitempty"`
	Metadata    *Metadata       `json:"metadata,omitempty"`
	ReplyCount  int             `json:"reply_count,omitempty"`
	LatestReply string          `json:"latest_reply,omitempty"`
}

type wireForward struct {
	IsShare bool       `json:"is_share"`
	Author  string     `json:"author_name"`
	Text    string     `json:"text,omitempty"`
	Link    string     `json:"from_url"`
	Files   []wireFile `json:"files,omitempty"`
}

func (m *Message) wire(withPayload bool) wireMessage {
	w := wireMessage{
		Type: "message", TS: m.TS, ThreadTS: m.ThreadTS, User: m.From.ID, Team: m.From.team(), Username: m.Username,
		Text: m.Text, Blocks: m.rawBlocks, Metadata: m.Metadata, ReplyCount: m.Replies,
	}
	if m.From.Standing == Bot {
		w.BotID = idFor("B0", m.From.Name)
	}
	if replies := m.Channel.replies[m.TS]; len(replies) > 0 {
		w.ThreadTS, w.LatestReply = m.TS, replies[len(replies)-1].TS
	}
	if m.Metadata != nil && !withPayload {
		w.Metadata = &Metadata{Type: m.Metadata.Type}
	}
	for _, f := range m.Files {
		w.Files = append(w.Files, f.wire())
	}
	for _, shared := range m.forwards {
		w.Forwards = append(w.Forwards, wireForward{true, shared.Author(), shared.Text, shared.Permalink(), shared.wire(false).Files})
	}
	switch {
	case m.Username != "":
		w.Subtype, w.User = "bot_message", ""
	case m.Broadcast:
		w.Subtype = "thread_broadcast"
	case len(m.Files) > 0:
		w.Subtype = "file_share"
	}
	return w
}

// asEvent drops what an event does not carry: metadata, and in a shared channel
// all of a file but its id.
func (w wireMessage) asEvent(c *Channel) wireMessage {
	w.Metadata = nil
	if c.Kind == Shared {
		for i, f := range w.Files {
			w.Files[i] = wireFile{ID: f.ID, Access: "check_file_info"}
		}
	}
	return w
}
