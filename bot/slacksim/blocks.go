package slacksim

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// A Block is one Block Kit block, decoded independently of any Slack client.
type Block struct {
	Type      string      `json:"type"`
	ID        string      `json:"block_id"`
	Text      *Text       `json:"text"`
	Fields    []Text      `json:"fields"`
	Accessory *Element    `json:"accessory"`
	Elements  []Element   `json:"elements"`
	Rows      [][]Element `json:"rows"`

	Label    *Text    `json:"label"`
	Hint     *Text    `json:"hint"`
	Element  *Element `json:"element"`
	Optional bool     `json:"optional"`
	Dispatch bool     `json:"dispatch_action"`

	Title *Text `json:"title"`
	Image
}

// Image is the picture of an image block or element.
type Image struct {
	AltText   string `json:"alt_text"`
	ImageURL  string `json:"image_url"`
	SlackFile *struct {
		ID  string `json:"id"`
		URL string `json:"url"`
	} `json:"slack_file"`
}

// FileID returns the id of the uploaded file that the image shows, if it shows one.
func (i Image) FileID() string {
	if i.SlackFile == nil {
		return ""
	}
	_, rest, _ := strings.Cut(i.SlackFile.URL, "/files/")
	id, _, _ := strings.Cut(rest, "/")
	return cmp.Or(i.SlackFile.ID, id)
}

// A Text is a text object. Where Block Kit has a bare string, Type is empty.
type Text struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Verbatim bool   `json:"verbatim,omitempty"`
	Emoji    *bool  `json:"emoji,omitempty"`
}

// UnmarshalJSON reads a text object or a bare string.
func (t *Text) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &t.Text)
	}
	type object Text
	return json.Unmarshal(data, (*object)(t))
}

// String returns the text with Slack's entities decoded; it is empty for nil.
func (t *Text) String() string {
	if t == nil {
		return ""
	}
	return Unescape(t.Text)
}

// An Element is a control, an input, a piece of a context block or a node of rich text.
type Element struct {
	Type        string   `json:"type"`
	ActionID    string   `json:"action_id"`
	Text        *Text    `json:"text"`
	Verbatim    bool     `json:"verbatim"`
	Value       string   `json:"value"`
	URL         string   `json:"url"`
	Style       Style    `json:"style"`
	Confirm     *Confirm `json:"confirm"`
	Placeholder *Text    `json:"placeholder"`

	Options []Option `json:"options"`
	Groups  []struct {
		Options []Option `json:"options"`
	} `json:"option_groups"`

	Multiline bool   `json:"multiline"`
	MinLength int    `json:"min_length"`
	MaxLength int    `json:"max_length"`
	Decimal   bool   `json:"is_decimal_allowed"`
	MinValue  string `json:"min_value"`
	MaxValue  string `json:"max_value"`
	MaxFiles  int    `json:"max_files"`

	InitialValue         string   `json:"initial_value"`
	InitialOption        *Option  `json:"initial_option"`
	InitialOptions       []Option `json:"initial_options"`
	InitialUser          string   `json:"initial_user"`
	InitialUsers         []string `json:"initial_users"`
	InitialChannel       string   `json:"initial_channel"`
	InitialChannels      []string `json:"initial_channels"`
	InitialConversation  string   `json:"initial_conversation"`
	InitialConversations []string `json:"initial_conversations"`
	InitialDate          string   `json:"initial_date"`
	InitialTime          string   `json:"initial_time"`

	Elements  []Element `json:"elements"`
	UserID    string    `json:"user_id"`
	ChannelID string    `json:"channel_id"`
	Name      string    `json:"name"`
	Range     string    `json:"range"`
	Image
}

// A Style is a button's or list's style, or the styles of rich text, such as "bold italic".
type Style string

// UnmarshalJSON reads a name, or an object of flags.
func (s *Style) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(s))
	}
	var flags map[string]bool
	err := json.Unmarshal(data, &flags)
	maps.DeleteFunc(flags, func(_ string, on bool) bool { return !on })
	*s = Style(strings.Join(slices.Sorted(maps.Keys(flags)), " "))
	return err
}

// An Option is one choice of a menu, or one checkbox or radio button.
type Option struct {
	Text        *Text  `json:"text"`
	Value       string `json:"value"`
	Description *Text  `json:"description,omitempty"`
}

// Confirm is the dialog shown before a control acts.
type Confirm struct {
	Title   *Text `json:"title"`
	Text    *Text `json:"text"`
	Confirm *Text `json:"confirm"`
	Deny    *Text `json:"deny"`
	Style   Style `json:"style"`
}

// AsText returns the text object that an element of a context block is, or nil for an image.
func (e Element) AsText() *Text {
	if e.Text == nil || e.Type != "mrkdwn" && e.Type != "plain_text" {
		return nil
	}
	return &Text{Type: e.Type, Text: e.Text.Text, Verbatim: e.Verbatim}
}

// Multiple reports whether the element holds any number of choices.
func (e Element) Multiple() bool {
	return e.Type == "checkboxes" || strings.HasPrefix(e.Type, "multi_")
}

// AllOptions returns the options that the app listed, grouped or not.
func (e Element) AllOptions() []Option {
	all := slices.Clip(e.Options)
	for _, g := range e.Groups {
		all = append(all, g.Options...)
	}
	return all
}

// Initial returns the values that the element starts with.
func (e Element) Initial() []string {
	values := slices.Concat(e.InitialUsers, e.InitialChannels, e.InitialConversations)
	for _, o := range e.initialOptions() {
		values = append(values, o.Value)
	}
	if v := cmp.Or(e.InitialValue, e.InitialUser, e.InitialChannel, e.InitialConversation, e.InitialDate, e.InitialTime); v != "" {
		values = append(values, v)
	}
	return values
}

func (e Element) initialOptions() []Option {
	if e.InitialOption != nil {
		return []Option{*e.InitialOption}
	}
	return e.InitialOptions
}

// interactive returns the controls and inputs of the block.
func (b *Block) interactive() (list []*Element) {
	switch {
	case b.Type == "actions":
		for i := range b.Elements {
			list = append(list, &b.Elements[i])
		}
	case b.Element != nil:
		list = append(list, b.Element)
	case b.Accessory != nil && b.Accessory.Type != "image":
		list = append(list, b.Accessory)
	}
	return list
}

// markup returns every text of the message in which Slack looks for mentions.
func (m Message) markup() []Text {
	texts := []Text{{Text: m.Text, Verbatim: true}}
	add := func(t *Text) {
		if t != nil && t.Type != "plain_text" {
			texts = append(texts, *t)
		}
	}
	for _, b := range m.Blocks {
		add(b.Text)
		for _, f := range b.Fields {
			add(&f)
		}
		for _, e := range slices.Concat(b.Elements, slices.Concat(b.Rows...)) {
			add(e.AsText())
			add(&Text{Text: e.Mrkdwn(), Verbatim: true})
		}
	}
	return texts
}

// Mrkdwn returns a node of rich text, or a table's cell, as mrkdwn without its styles.
func (e Element) Mrkdwn() string {
	switch e.Type {
	case "text", "raw_text":
		if e.Text != nil {
			return escape(e.Text.Text)
		}
	case "link":
		return "<" + escape(e.URL) + "|" + escape(cmp.Or(e.Text.String(), e.URL)) + ">"
	case "user":
		return "<@" + e.UserID + ">"
	case "channel":
		return "<#" + e.ChannelID + ">"
	case "broadcast":
		return "<!" + e.Range + ">"
	case "usergroup":
		return "<!subteam>"
	case "emoji":
		return ":" + e.Name + ":"
	}
	parts := make([]string, len(e.Elements))
	for i, child := range e.Elements {
		parts[i] = child.Mrkdwn()
	}
	switch e.Type {
	case "rich_text_list":
		return "• " + strings.Join(parts, "\n• ")
	case "rich_text":
		return strings.Join(parts, "\n")
	}
	return strings.Join(parts, "")
}
