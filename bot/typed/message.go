package typed

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/slack-go/slack"
)

// Message returns all that a message says: its text, what only its blocks hold
// (a table, an app's layout), what is said in its clips, and then its attachments
// and the messages that it shares, quoted. Previews of links are left out, since
// nobody typed them.
func Message(m slack.Msg, names Names) Text {
	return Plain(joinLines(withBlocks(m.Text, m.Blocks), enclosed(m)), names)
}

// Beyond returns, as markup, what [Message] finds outside a message's text. A
// command is parsed from the text alone, and this belongs to its request.
func Beyond(m slack.Msg) string {
	return joinLines(joinLines(unsaid(m.Text, m.Blocks)...), enclosed(m))
}

// Files returns a message's files, with those of the messages that it shares.
func Files(m slack.Msg) []slack.File {
	files := slices.Clone(m.Files)
	for _, a := range m.Attachments {
		for _, file := range a.Files {
			if !slices.ContainsFunc(files, func(f slack.File) bool { return f.ID == file.ID }) {
				files = append(files, file)
			}
		}
	}
	return files
}

// Transcript returns Slack's text of a voice or video clip, and whether that is
// all that is said in it.
func Transcript(file slack.File) (text string, whole bool) {
	if file.Transcription == nil || file.Transcription.Preview == nil {
		return "", false
	}
	preview := file.Transcription.Preview
	text = strings.TrimSpace(preview.Content)
	return text, text != "" && (preview.HasMore == nil || !*preview.HasMore)
}

func enclosed(m slack.Msg) string {
	parts := []string{clipsMarkup(m.Files)}
	for _, a := range m.Attachments {
		parts = append(parts, attachmentMarkup(a))
	}
	return joinLines(parts...)
}

func clipsMarkup(files []slack.File) string {
	var parts []string
	for _, file := range files {
		text, whole := Transcript(file)
		switch {
		case whole:
			parts = append(parts, "Said in a clip, as Slack transcribed it: "+escape(text))
		case text != "":
			parts = append(parts, "The start of a clip, as Slack transcribed it: "+escape(text))
		}
	}
	return joinLines(parts...)
}

// withBlocks adds to text the blocks that say more than it does. If the blocks
// say all that text does, they replace it.
func withBlocks(text string, blocks slack.Blocks) string {
	var all []string
	for _, block := range blocks.BlockSet {
		all = append(all, blockMarkup(block))
	}
	added := unsaid(text, blocks)
	if len(added) > 0 && says(joinLines(all...), text) {
		return joinLines(all...)
	}
	return joinLines(text, joinLines(added...))
}

// unsaid returns the blocks that say more than text does. A table does even if
// text has its words, since those lack their rows.
func unsaid(text string, blocks slack.Blocks) (added []string) {
	for _, block := range blocks.BlockSet {
		said := blockMarkup(block)
		if block.BlockType() == slack.MBTTable || !says(text, said) {
			added = append(added, said)
		}
	}
	return added
}

// says reports whether whole has every word of part.
func says(whole, part string) bool {
	split := func(s string) []string {
		return strings.FieldsFunc(Plain(s, nil).Words, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	known := make(map[string]bool)
	for _, word := range split(whole) {
		known[word] = true
	}
	return !slices.ContainsFunc(split(part), func(word string) bool { return !known[word] })
}

func attachmentMarkup(a slack.Attachment) string {
	shared := a.IsShare || a.IsMsgUnfurl
	if !shared && a.OriginalURL != "" && !strings.Contains(a.OriginalURL, "/archives/") {
		return ""
	}
	lines := []string{a.Pretext, a.Title, withBlocks(a.Text, a.Blocks)}
	if a.TitleLink != "" {
		lines[1] = linkMarkup(a.TitleLink, unescape(a.Title))
	}
	for _, field := range a.Fields {
		lines = append(lines, field.Title+": "+field.Value)
	}
	if a.ImageURL != "" && !shared {
		lines = append(lines, "Image: "+linkMarkup(a.ImageURL, ""))
	}
	body := joinLines(cmp.Or(joinLines(lines...), a.Fallback), clipsMarkup(a.Files), a.Footer)
	if body == "" || !shared && a.AuthorName == "" {
		return body
	}
	heading := "From " + escape(cmp.Or(a.AuthorName, a.AuthorSubname, "a shared message"))
	if a.FromURL != "" {
		heading += ", " + linkMarkup(a.FromURL, "")
	}
	return heading + ":\n" + quoted(body)
}

func joinLines(parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(s string) bool { return s == "" }), "\n")
}

func quoted(text string) string { return "&gt; " + strings.ReplaceAll(text, "\n", "\n&gt; ") }

func linkMarkup(address, label string) string {
	return "<" + escape(strings.ReplaceAll(address, "|", "%7C")) + "|" + escape(label) + ">"
}

// A node is any part of a block, in its wire form. Slack has dozens of kinds,
// and adds more, but they keep their words in the same few fields.
type node struct {
	Type      string   `json:"type"`
	Text      nodeText `json:"text"`
	Elements  []node   `json:"elements"`
	Fields    []node   `json:"fields"`
	Rows      [][]node `json:"rows"`
	URL       string   `json:"url"`
	UserID    string   `json:"user_id"`
	ChannelID string   `json:"channel_id"`
	Name      string   `json:"name"`
	Range     string   `json:"range"`
	Value     any      `json:"value"`
	Style     any      `json:"style"`
	Indent    int      `json:"indent"`
	Offset    int      `json:"offset"`
}

// nodeText is a text field, which is a string or a text object, as markup.
type nodeText string

func (t *nodeText) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, (*string)(t))
	}
	var object node
	err := json.Unmarshal(data, &object)
	*t = object.Text
	return err
}

func blockMarkup(block slack.Block) string {
	var n node
	wire, _ := json.Marshal(block) // it came from JSON
	_ = json.Unmarshal(wire, &n)   // a field of an unforeseen type is skipped, and the rest is read
	return strings.TrimSpace(n.markup())
}

func (n node) markup() string {
	switch n.Type {
	case "actions":
		return ""
	case "rich_text_section":
		return joinNodes(n.Elements, "")
	case "rich_text_quote":
		return quoted(joinNodes(n.Elements, ""))
	case "rich_text_preformatted":
		return "```\n" + joinNodes(n.Elements, "") + "\n```"
	case "rich_text_list":
		return n.listMarkup()
	case "text", "raw_text":
		return escape(string(n.Text))
	case "raw_number", "color":
		return cmp.Or(escape(string(n.Text)), fmt.Sprint(n.Value))
	case "user":
		return "<@" + n.UserID + ">"
	case "channel":
		return "<#" + n.ChannelID + ">"
	case "broadcast":
		return "@" + n.Range
	case "emoji":
		return ":" + n.Name + ":"
	}
	if n.URL != "" {
		return linkMarkup(n.URL, string(n.Text))
	}
	lines := []string{string(n.Text), joinNodes(n.Fields, "\n"), joinNodes(n.Elements, "\n")}
	for _, row := range n.Rows {
		lines = append(lines, "| "+joinNodes(row, " | ")+" |")
	}
	return joinLines(lines...)
}

func (n node) listMarkup() string {
	var lines []string
	for i, item := range n.Elements {
		marker := "• "
		if n.Style == "ordered" {
			marker = fmt.Sprintf("%d. ", n.Offset+i+1)
		}
		lines = append(lines, strings.Repeat("    ", min(max(n.Indent, 0), 8))+marker+item.markup())
	}
	return joinLines(lines...)
}

func joinNodes(nodes []node, gap string) string {
	parts := make([]string, len(nodes))
	for i, n := range nodes {
		parts[i] = n.markup()
	}
	return strings.Join(parts, gap)
}
