package slacksim

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// token matches what Slack puts in angle brackets: a mention, a link or a date.
var token = regexp.MustCompile(`<([^<>|]+)(?:\|([^<>]*))?>`)

func escape(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(s, "&", "&amp;"), "<", "&lt;"), ">", "&gt;")
}

// Unescape decodes the three entities that Slack knows.
func Unescape(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(s, "&lt;", "<"), "&gt;", ">"), "&amp;", "&")
}

// Render returns blocks as plain text, a line or more each, with buttons and menus
// in brackets. Emphasis and emoji stay as written, and mentions show ids.
func Render(blocks []Block) string { return printer{}.blocks(blocks) }

// String returns what a reader sees, as in [Render] but with names: the blocks, or
// else the text, and then the files.
func (m Message) String() string {
	p := m.printer()
	lines := []string{p.blocks(m.Blocks)}
	if len(m.Blocks) == 0 {
		lines[0] = p.mrkdwn(m.Text)
	}
	for _, f := range m.Files {
		lines = append(lines, "(file "+f.Name+")")
	}
	return joinFilled(lines, "\n")
}

// String returns the view's title, blocks and buttons, with what its inputs hold.
func (v View) String() string {
	lines := []string{"", printer{sim: v.sim, view: v}.blocks(v.Blocks), ""}
	if v.Title != nil {
		lines[0] = "== " + v.Title.String() + " =="
	}
	if v.Submit != nil {
		lines[2] = "[" + v.Submit.String() + "]"
	}
	return joinFilled(lines, "\n")
}

// Transcript returns messages with their authors and reactions, and no timestamps.
func Transcript(messages []Message) string {
	var out strings.Builder
	for _, m := range messages {
		head := []string{"---", m.Icon, m.Author()}
		if m.To != nil {
			head = append(head, "(only to "+m.To.Name+")")
		}
		for _, name := range m.Reactions {
			head = append(head, "+:"+name+":")
		}
		fmt.Fprintf(&out, "%s\n%s\n", joinFilled(head, " "), m)
	}
	return out.String()
}

func joinFilled(parts []string, sep string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), sep)
}

// A printer renders Block Kit as plain text. Both fields are optional.
type printer struct {
	sim  *Sim
	view View
}

func (m Message) printer() printer {
	if m.Channel == nil {
		return printer{}
	}
	return printer{sim: m.Channel.sim}
}

func (p printer) blocks(blocks []Block) string {
	lines := make([]string, len(blocks))
	for i := range blocks {
		lines[i] = p.block(&blocks[i])
	}
	return strings.Join(lines, "\n")
}

func (p printer) block(b *Block) string {
	switch b.Type {
	case "divider":
		return "───"
	case "header":
		return "# " + b.Text.String()
	case "image":
		return "(image " + b.AltText + ")"
	case "rich_text":
		return p.elements(b, b.Elements, "\n")
	case "context", "actions":
		return p.elements(b, b.Elements, " ")
	case "input":
		label := b.Label.String()
		if b.Optional {
			label += " (optional)"
		}
		return joinFilled([]string{label + ": " + p.element(b, b.Element), b.Hint.String()}, "\n")
	}
	lines := []string{p.text(b.Text)}
	for _, f := range b.Fields {
		lines = append(lines, p.text(&f))
	}
	for _, row := range b.Rows {
		lines = append(lines, p.elements(b, row, " | "))
	}
	if b.Accessory != nil {
		return joinFilled(lines, "\n") + " " + p.element(b, b.Accessory)
	}
	return joinFilled(lines, "\n")
}

func (p printer) elements(b *Block, list []Element, sep string) string {
	parts := make([]string, len(list))
	for i := range list {
		parts[i] = p.element(b, &list[i])
	}
	return strings.Join(parts, sep)
}

func (p printer) element(b *Block, e *Element) string {
	switch {
	case e.Type == "button":
		return "[" + e.Text.String() + "]"
	case e.Type == "image":
		return "(image " + e.AltText + ")"
	case e.AsText() != nil:
		return p.text(e.AsText())
	case e.ActionID == "":
		return p.mrkdwn(e.Mrkdwn())
	}
	values := p.view.Values(b.ID, *e)
	var parts []string
	for _, o := range e.AllOptions() {
		if slices.Contains(values, o.Value) {
			parts = append(parts, "✓ "+o.Text.String())
		} else {
			parts = append(parts, o.Text.String())
		}
	}
	if len(parts) > 0 {
		return "[" + joinFilled([]string{e.Placeholder.String(), "▾", strings.Join(parts, " | ")}, " ") + "]"
	}
	for _, v := range values {
		parts = append(parts, p.sim.NameOf(v))
	}
	if b.Type != "input" {
		return "[" + joinFilled([]string{e.Placeholder.String(), "▾", strings.Join(parts, ", ")}, " ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func (p printer) text(t *Text) string {
	if t == nil || t.Type == "plain_text" {
		return t.String()
	}
	return p.mrkdwn(t.Text)
}

func (p printer) mrkdwn(s string) string {
	if !strings.Contains(s, "<") {
		return Unescape(s)
	}
	return Unescape(token.ReplaceAllStringFunc(s, func(match string) string {
		target, label, _ := strings.Cut(match[1:len(match)-1], "|")
		switch {
		case target[0] == '@' || target[0] == '#':
			return target[:1] + p.sim.NameOf(target[1:])
		case target[0] == '!':
			return cmp.Or(label, "@"+target[1:])
		case label == "" || label == target:
			return target
		}
		return label + " (" + target + ")"
	}))
}
