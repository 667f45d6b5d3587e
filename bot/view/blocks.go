// Package view turns the office's values into Block Kit, with pure functions.
// It is the one place that escapes text and fits it to Slack's limits.
//
// A parameter called mrkdwn is already escaped, by [Escape], [Inert], [Line] or
// [Markdown]. Any other text is plain, and is escaped here. Messages that get
// edited, and private answers, hold only inert text: neither can forbid link
// previews.
package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

// A Message is one post.
type Message struct {
	Text      string // the notification, in mrkdwn; with no blocks, the message itself
	Blocks    []slack.Block
	As        work.Badge // the employee who speaks, if one does; such a message is never edited
	Broadcast bool       // it belongs in the channel as well as the thread
}

// Messages packs groups of blocks into as few messages as fit, as [Pack] does.
// The notification goes with the first.
func Messages(notification string, groups ...[]slack.Block) []Message {
	var messages []Message
	for _, blocks := range Pack(groups...) {
		messages = append(messages, Message{Text: notification, Blocks: blocks})
		notification = "(continued)"
	}
	return messages
}

// Bare returns the message as text alone, for when Slack refuses its blocks.
func (m Message) Bare() Message {
	m.Text = m.Words()
	if slices.ContainsFunc(m.Blocks, func(b slack.Block) bool { return b.BlockType() == slack.MBTAction }) {
		m.Text += "\nSlack would not show this message's buttons. `/deskforce status` has those that are needed."
	}
	m.Blocks = nil
	return m
}

// Words returns what the message says, as mrkdwn.
func (m Message) Words() string {
	var lines []string
	for _, block := range m.Blocks {
		switch block := block.(type) {
		case *slack.SectionBlock:
			lines = append(lines, cmp.Or(block.Text, &slack.TextBlockObject{}).Text)
		case *slack.ContextBlock:
			for _, element := range block.ContextElements.Elements {
				if text, ok := element.(*slack.TextBlockObject); ok {
					lines = append(lines, text.Text)
				}
			}
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), m.Text)
}

// Plain returns a plain_text object of at most limit bytes, on one line.
func Plain(text string, limit int) *slack.TextBlockObject {
	return &slack.TextBlockObject{Type: slack.PlainTextType, Text: cmp.Or(Clip(text, limit), "…")}
}

// Mrkdwn returns a verbatim text object. What is over [SectionBytes] is cut, so
// text of any length goes to [Sections].
func Mrkdwn(mrkdwn string) *slack.TextBlockObject {
	return &slack.TextBlockObject{Type: slack.MarkdownType, Text: cmp.Or(clipAt(mrkdwn, SectionBytes, cutPoint), "…"), Verbatim: true}
}

// Section returns one section, cut as [Mrkdwn] cuts.
func Section(mrkdwn string) slack.Block { return slack.NewSectionBlock(Mrkdwn(mrkdwn), nil, nil) }

// Small returns a line of small print, cut as [Mrkdwn] cuts.
func Small(mrkdwn string) slack.Block { return slack.NewContextBlock("", Mrkdwn(mrkdwn)) }

// Mention returns a live mention of a person.
func Mention(id string) string { return "<@" + Escape(id) + ">" }

// Link returns a link to one of Slack's own addresses, or the label alone if
// there is no address.
func Link(address, label string) string {
	if address == "" {
		return Line(label, 300)
	}
	return "<" + Escape(address) + "|" + Line(label, 300) + ">"
}

// Who returns an employee's avatar and name.
func Who(b work.Badge) string {
	return strings.TrimSpace(Line(b.Avatar, 100) + " " + Line(b.Name, 100))
}

// Count returns a number with its noun, which takes an s unless there is one.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
