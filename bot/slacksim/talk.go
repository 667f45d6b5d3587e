package slacksim

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
)

// An Extra adds something to what a person says.
type Extra func(*utterance)

type utterance struct {
	Message
	files      []File
	deliveries int
	onWire     bool
}

// WithFile attaches a file.
func WithFile(name string, data []byte) Extra {
	return func(u *utterance) { u.files = append(u.files, File{Name: name, Data: data}) }
}

// WithClip attaches a voice clip, with Slack's transcript unless that is empty.
func WithClip(transcript string) Extra {
	return func(u *utterance) {
		u.files = append(u.files, File{Name: "audio_message.m4a", Data: []byte("\x00\x00\x00\x18ftypM4A "), transcript: &transcript})
	}
}

// Forwarding shares another message, with its files.
func Forwarding(m Message) Extra {
	return func(u *utterance) { u.forwards = append(u.forwards, m) }
}

// Broadcast ticks "also send to channel" on a reply.
func Broadcast() Extra { return func(u *utterance) { u.Broadcast = true } }

// Deliveries has the message's event delivered n times. With 0, the app can only find it by reading back.
func Deliveries(n int) Extra { return func(u *utterance) { u.deliveries = n } }

// OnWire takes the text as already in Slack's encoding.
func OnWire() Extra { return func(u *utterance) { u.onWire = true } }

// WithBlocks gives the message blocks, as Slack's composer does. It must be a JSON array.
func WithBlocks(blocks string) Extra {
	return func(u *utterance) { u.rawBlocks = encode(json.RawMessage(blocks)) }
}

// Say posts text as typed: Slack escapes it, and makes links of addresses, of
// @Name (the app is @Deskforce) and of #channel. To write to the app, use [Person.DM].
func (p *Person) Say(c *Channel, text string, extras ...Extra) Message {
	return p.say(Message{Channel: c, From: p, Text: text}, extras)
}

// Reply is [Person.Say] in the thread that m starts or is in.
func (p *Person) Reply(m Message, text string, extras ...Extra) Message {
	return p.say(Message{Channel: m.Channel, From: p, Text: text, ThreadTS: m.Root()}, extras)
}

func (p *Person) say(m Message, extras []Extra) Message {
	s, u := p.sim, &utterance{Message: m, deliveries: 1}
	for _, extra := range extras {
		extra(u)
	}
	s.change(func() {
		if !u.onWire {
			u.Text = s.typed(u.Text)
		}
		u.Files = s.attach(u.files)
		s.trouble.muted = u.deliveries == 0
		s.post(&u.Message)
		s.trouble.muted = false
		for range u.deliveries - 1 {
			s.redeliver(&u.Message)
		}
		m = u.Message
	})
	return m
}

var linkable = regexp.MustCompile(`https?://[^\s<>|]*[^\s<>|.,;:!?)"']|\B[@#][\w-]+`)

// typed encodes text as Slack does what a person types.
func (s *Sim) typed(text string) string {
	var out strings.Builder
	done := 0
	for _, span := range linkable.FindAllStringIndex(text, -1) {
		out.WriteString(escape(text[done:span[0]]))
		out.WriteString(s.link(text[span[0]:span[1]]))
		done = span[1]
	}
	return out.String() + escape(text[done:])
}

func (s *Sim) link(word string) string {
	switch name := word[1:]; word[0] {
	case '@':
		if p := s.person(idFor("U0", name)); p != nil {
			return "<@" + p.ID + ">"
		}
		if name == "here" || name == "channel" || name == "everyone" {
			return "<!" + name + ">"
		}
		return word
	case '#':
		c := s.channel(idFor("C0", name))
		if c == nil {
			return word
		}
		if c.hidden() {
			return "<#" + c.ID + "|>"
		}
		return "<#" + c.ID + "|" + c.Name + ">"
	}
	return "<" + escape(word) + ">"
}

// Edit changes the text of a message. With the same text it is what a link preview causes.
func (p *Person) Edit(m Message, text string) {
	p.sim.change(func() { p.sim.edit(m.live, func() { m.live.Text = p.sim.typed(text) }) })
}

// Delete removes a message, as an admin can anyone's. Once a root is gone, what is
// posted to its thread lands in the channel.
func (p *Person) Delete(m Message) { p.sim.change(func() { p.sim.remove(m.live) }) }

// OpenHome opens the app's Home tab. [Person.Home] has it once the app has published it.
func (p *Person) OpenHome() { p.openTab("home") }

// OpenMessages opens the app's Messages tab.
func (p *Person) OpenMessages() { p.openTab("messages") }

type tabOpened struct {
	Type    string `json:"type"`
	User    string `json:"user"`
	Channel string `json:"channel"`
	Tab     string `json:"tab"`
	EventTS string `json:"event_ts"`
}

func (p *Person) openTab(tab string) {
	p.sim.change(func() {
		p.sim.emit("app_home_opened", "", false, tabOpened{"app_home_opened", p.ID, p.dm().ID, tab, p.sim.newTS()})
	})
}

// ErrOutsider is what someone from another organisation gets for a command or shortcut.
var ErrOutsider = errors.New("people from another organisation cannot run the app's commands")

func (p *Person) mayCommand() error {
	if p.Standing == Outsider {
		return ErrOutsider
	}
	return p.sim.need("commands")
}

type wireCommand struct {
	Command     string `json:"command"`
	Text        string `json:"text"`
	TeamID      string `json:"team_id"`
	AppID       string `json:"api_app_id"`
	ChannelID   string `json:"channel_id"`
	ChannelName string `json:"channel_name"`
	UserID      string `json:"user_id"`
	UserName    string `json:"user_name"`
	ResponseURL string `json:"response_url"`
	TriggerID   string `json:"trigger_id"`
}

// Command runs the slash command with text, typed as for [Person.Say], and returns once the app has acknowledged it.
func (p *Person) Command(ctx context.Context, c *Channel, text string) error {
	s := p.sim
	return s.ask(ctx, func() (*exchange, error) {
		if err := p.mayCommand(); err != nil {
			return nil, err
		}
		r, responseURL := p.newResponder(c, nil)
		payload := wireCommand{
			Command: SlashCommand, Text: s.typed(text), TeamID: TeamID, AppID: AppID, ChannelID: c.ID, ChannelName: c.brief().Name,
			UserID: p.ID, UserName: p.brief().Name, ResponseURL: responseURL, TriggerID: p.newTrigger(false),
		}
		return &exchange{"slash_commands", payload, func(answer json.RawMessage) error {
			if answer == nil {
				return nil
			}
			var fields map[string]json.RawMessage
			if err := json.Unmarshal(answer, &fields); err != nil {
				return misuse("invalid_payload", err.Error())
			}
			return s.respond(r, flatten(fields))
		}}, nil
	})
}

// brief is what a command or a click says of where it was made.
func (c *Channel) brief() wireChannel {
	names := [...]string{Public: c.Name, Shared: c.Name, Private: "privategroup", Direct: "directmessage"}
	return wireChannel{ID: c.ID, Name: names[c.Kind]}
}

// Shortcut runs the app's message shortcut on m.
func (p *Person) Shortcut(ctx context.Context, m Message) error {
	return p.sim.ask(ctx, func() (*exchange, error) {
		if err := p.mayCommand(); err != nil {
			return nil, err
		}
		in := p.newInteraction("message_action", false)
		in.CallbackID, in.ActionTS, in.MessageTS = ShortcutID, p.sim.newTS(), m.TS
		in.Channel, in.Message = m.Channel.brief(), new(m.live.wire(false))
		_, in.ResponseURL = p.newResponder(m.Channel, nil)
		return &exchange{kind: "interactive", payload: in}, nil
	})
}
