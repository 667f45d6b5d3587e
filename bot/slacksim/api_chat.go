package slacksim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// WorkspaceURL starts every permalink. Nothing answers there.
const WorkspaceURL = "https://acme.slack.example/"

var (
	massPing     = regexp.MustCompile(`<!(here|channel|everyone|group|subteam)\b`)
	bareMassPing = regexp.MustCompile(`(^|[^\pL\pN])@(here|channel|everyone)\b`)
	metadataType = regexp.MustCompile(`^[\w-]+$`)
	emojiName    = regexp.MustCompile(`^[a-z0-9_+'-]+(::skin-tone-[2-6])?$`)
)

type posted struct {
	Channel string      `json:"channel"`
	TS      string      `json:"ts"`
	Text    string      `json:"text,omitempty"`
	Message wireMessage `json:"message"`
}

// visible returns the conversation if the app may know that it exists.
func (s *Sim) visible(id string) (*Channel, error) {
	c := s.channel(id)
	if c == nil || c.hidden() && !c.has(s.App) {
		return nil, refuse("channel_not_found")
	}
	return c, nil
}

// writable returns the conversation if the app may post there.
func (s *Sim) writable(id string) (*Channel, error) {
	c, err := s.visible(id)
	switch {
	case err != nil:
		return nil, err
	case c.archived:
		return nil, refuse("is_archived")
	case !c.has(s.App):
		return nil, refuse("not_in_channel")
	}
	return c, nil
}

// compose makes the app's message from the arguments that all ways of posting share.
func (s *Sim) compose(c *Channel, args url.Values) (*Message, error) {
	m := &Message{Channel: c, From: s.App, ThreadTS: args.Get("thread_ts"), Text: args.Get("text")}
	raw := args.Get("blocks")
	if markdown := args.Get("markdown_text"); markdown != "" {
		if raw != "" || m.Text != "" {
			return nil, misuse("markdown_text_conflict")
		}
		raw = fmt.Sprintf(`[{"type":"markdown","text":%s}]`, encode(markdown))
	}
	if raw != "" && raw != "null" {
		blocks, err := ParseBlocks([]byte(raw), InMessage)
		if err = cmp.Or(err, s.checkImages(blocks)); err != nil {
			return nil, err
		}
		m.Blocks, m.rawBlocks = blocks, json.RawMessage(raw)
	}
	if m.Text == "" && len(m.Blocks) == 0 {
		return nil, misuse("no_text")
	}
	if len(m.Text) > 40_000 {
		return nil, misuse("msg_too_long")
	}
	s.checkPings(m, isTrue(args.Get("link_names")) || args.Get("parse") == "full")
	return m, nil
}

func (s *Sim) checkPings(m *Message, linkNames bool) {
	for _, t := range m.markup() {
		bare := (linkNames || !t.Verbatim) && strings.Contains(t.Text, "@")
		if massPing.MatchString(t.Text) || bare && bareMassPing.MatchString(t.Text) {
			s.fault(MassPing, "in #%s: %.200q", m.Channel.Name, t.Text)
			return
		}
	}
}

// sign gives the message the name and icon asked for. Without the scope, Slack ignores them.
func (s *Sim) sign(m *Message, args url.Values) {
	name, icon := args.Get("username"), args.Get("icon_emoji")
	if name+icon != "" && s.need("chat:write.customize") == nil {
		m.Username, m.Icon = name, icon
	}
}

// metadata reads the argument of that name. Slack drops metadata of a bad type and posts anyway.
func (s *Sim) metadata(raw string) (*Metadata, error) {
	var m Metadata
	switch {
	case raw == "":
		return nil, nil
	case len(raw) > 3000:
		return nil, misuse("metadata_too_large")
	case json.Unmarshal([]byte(raw), &m) != nil:
		return nil, misuse("invalid_metadata_format")
	case !metadataType.MatchString(m.Type) || !strings.HasPrefix(string(m.Payload), "{"):
		s.fault(Dropped, "metadata needs a type of letters, digits, _ and -, and an object as payload: %s", raw)
		return nil, nil
	}
	return &m, nil
}

func (s *Sim) postMessage(args url.Values) (any, error) {
	id := args.Get("channel")
	if p := s.person(id); p != nil {
		if args.Get("username") != "" {
			s.fault(Dropped, "a post to %s under another name goes to their Slackbot DM: use the DM's id", id)
		}
		id = p.dm().ID
	}
	c, err := s.writable(id)
	if err != nil {
		return nil, err
	}
	m, err := s.compose(c, args)
	if err != nil {
		return nil, err
	}
	if m.Metadata, err = s.metadata(args.Get("metadata")); err != nil {
		return nil, err
	}
	if args.Get("unfurl_links") != "false" || args.Get("unfurl_media") != "false" {
		s.fault(Unfurl, "unfurl_links and unfurl_media must both be false: %.80q", m.Text)
	}
	m.Broadcast = m.ThreadTS != "" && isTrue(args.Get("reply_broadcast"))
	s.sign(m, args)
	s.post(m)
	return posted{Channel: c.ID, TS: m.TS, Message: m.wire(true)}, nil
}

func (s *Sim) postEphemeral(args url.Values) (any, error) {
	c, err := s.writable(args.Get("channel"))
	if err != nil {
		return nil, err
	}
	m, err := s.compose(c, args)
	if err != nil {
		return nil, err
	}
	m.To = s.person(args.Get("user"))
	if !c.has(m.To) {
		return nil, refuse("user_not_in_channel")
	}
	s.sign(m, args)
	s.post(m)
	return struct {
		TS string `json:"message_ts"`
	}{m.TS}, nil
}

// changeable returns a message in a conversation where the app may write.
func (s *Sim) changeable(channel, ts string) (*Message, error) {
	c, err := s.writable(channel)
	if err != nil {
		return nil, err
	}
	if c.byTS[ts] == nil {
		return nil, refuse("message_not_found")
	}
	return c.byTS[ts], nil
}

func (s *Sim) updateMessage(args url.Values) (any, error) {
	m, err := s.changeable(args.Get("channel"), args.Get("ts"))
	switch {
	case err != nil:
		return nil, err
	case m.From != s.App:
		return nil, misuse("cant_update_message")
	case len(args.Get("text")) > 4000:
		return nil, misuse("msg_too_long")
	}
	next, err := s.compose(m.Channel, args)
	if err != nil {
		return nil, err
	}
	if next.Metadata, err = s.metadata(args.Get("metadata")); err != nil {
		return nil, err
	}
	s.replace(m, next)
	return posted{Channel: m.Channel.ID, TS: m.TS, Text: m.Text, Message: m.wire(true)}, nil
}

// replace gives m the content of next. An edit takes away a custom name.
func (s *Sim) replace(m, next *Message) {
	s.edit(m, func() {
		m.Text, m.Blocks, m.rawBlocks = next.Text, next.Blocks, next.rawBlocks
		m.Metadata = cmp.Or(next.Metadata, m.Metadata)
		m.Username, m.Icon = "", ""
	})
}

func (s *Sim) deleteMessage(args url.Values) (any, error) {
	m, err := s.changeable(args.Get("channel"), args.Get("ts"))
	if err != nil {
		return nil, err
	}
	if m.From != s.App || m.Username != "" {
		return nil, misuse("cant_delete_message")
	}
	s.remove(m)
	return posted{Channel: m.Channel.ID, TS: m.TS}, nil
}

// Permalink returns the address that chat.getPermalink gives for m.
func (m Message) Permalink() string {
	link := WorkspaceURL + "archives/" + m.Channel.ID + "/p" + strings.Replace(m.TS, ".", "", 1)
	if m.ThreadTS != "" {
		link += "?thread_ts=" + m.ThreadTS + "&cid=" + m.Channel.ID
	}
	return link
}

func (s *Sim) permalink(args url.Values) (any, error) {
	c, err := s.visible(args.Get("channel"))
	if err != nil {
		return nil, err
	}
	m := c.byTS[args.Get("message_ts")]
	if m == nil {
		return nil, refuse("message_not_found")
	}
	return struct {
		Channel   string `json:"channel"`
		Permalink string `json:"permalink"`
	}{c.ID, m.Permalink()}, nil
}

func (s *Sim) addReaction(args url.Values) (any, error) {
	name := args.Get("name")
	m, err := s.changeable(args.Get("channel"), args.Get("timestamp"))
	switch {
	case err != nil:
		return nil, err
	case !emojiName.MatchString(name):
		return nil, misuse("invalid_name", name)
	case slices.Contains(m.Reactions, name):
		return nil, refuse("already_reacted")
	}
	m.Reactions = append(slices.Clip(m.Reactions), name)
	return nil, nil
}

func (s *Sim) removeReaction(args url.Values) (any, error) {
	m, err := s.changeable(args.Get("channel"), args.Get("timestamp"))
	if err != nil {
		return nil, err
	}
	if !slices.Contains(m.Reactions, args.Get("name")) {
		return nil, refuse("no_reaction")
	}
	m.Reactions = without(slices.Clone(m.Reactions), args.Get("name"))
	return nil, nil
}
