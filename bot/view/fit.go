package view

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/slack-go/slack"
)

// Slack's limits. Sizes are UTF-8 bytes after escaping, the harshest reading.
const (
	SectionBytes  = 3000  // in one text object
	MessageBytes  = 9_999 // of text in all the blocks of a message
	MessageBlocks = 50
)

const fence = "```"

// Sections returns as many verbatim sections as it takes to show mrkdwn, which
// is already escaped. Blank text takes none.
func Sections(mrkdwn string) []slack.Block {
	var blocks []slack.Block
	for _, part := range Split(mrkdwn, SectionBytes) {
		text := &slack.TextBlockObject{Type: slack.MarkdownType, Text: part, Verbatim: true}
		blocks = append(blocks, slack.NewSectionBlock(text, nil, nil))
	}
	return blocks
}

// Split cuts escaped mrkdwn into parts of at most limit bytes (64 at the least),
// between paragraphs, lines or words where it can. It never cuts a character, an
// entity or a link that fits in a part. A code block that spans parts is closed
// and opened again. Only white space is dropped.
func Split(mrkdwn string, limit int) []string {
	const reopen, closing = fence + "\n", "\n" + fence
	limit = max(limit, 64)
	var parts []string
	keep := func(part string) {
		part = strings.TrimRight(part, " \n")
		if strings.TrimSpace(part) != "" {
			parts = append(parts, part)
		}
	}
	rest, lead := strings.Trim(mrkdwn, "\n"), ""
	for len(lead)+len(rest) > limit {
		end := breakPoint(rest, limit-len(lead)-len(closing))
		part := lead + rest[:end]
		rest, lead = strings.TrimLeft(rest[end:], "\n"), ""
		if strings.Count(part, fence)%2 == 1 {
			part, lead = strings.TrimRight(part, "\n"), reopen
			if before, empty := strings.CutSuffix(part, "\n"+fence); empty {
				part = before
			} else {
				part += closing
			}
			if after, ends := strings.CutPrefix(rest, fence+"\n"); ends || rest == fence {
				rest, lead = strings.TrimPrefix(after, fence), ""
			}
		}
		keep(part)
	}
	keep(lead + rest)
	return parts
}

// breakPoint picks where to end a part that has room for n bytes of text.
func breakPoint(text string, n int) int {
	end := cutPoint(text, n)
	for _, gap := range [...]string{"\n\n", "\n", " "} {
		if i := strings.LastIndex(text[:end], gap); i > n/2 && cutPoint(text, i) == i {
			return i + len(gap)
		}
	}
	return end
}

// Pack puts groups of blocks, in order, into as few messages as fit Slack's
// limits. A group, such as a title and its buttons, is divided only if it is too
// big for a message of its own.
func Pack(groups ...[]slack.Block) [][]slack.Block {
	var messages [][]slack.Block
	used := 0
	add := func(size int, blocks ...slack.Block) {
		last := len(messages) - 1
		if last < 0 || len(messages[last])+len(blocks) > MessageBlocks || used+size > MessageBytes {
			messages, last, used = append(messages, nil), last+1, 0
		}
		messages[last], used = append(messages[last], blocks...), used+size
	}
	for _, group := range groups {
		if size := TextBytes(group...); len(group) > 0 && len(group) <= MessageBlocks && size <= MessageBytes {
			add(size, group...)
			continue
		}
		for _, block := range group {
			add(TextBytes(block), block)
		}
	}
	return messages
}

// TextBytes measures the text in blocks, as [MessageBytes] counts it.
func TextBytes(blocks ...slack.Block) int {
	// Reading the wire form covers every kind of block. Inside a JSON string a
	// quote is escaped, so the key below can only be a key.
	wire, _ := json.Marshal(blocks) // blocks are plain data
	size := 0
	for {
		_, rest, found := bytes.Cut(wire, []byte(`text":"`))
		if !found {
			return size
		}
		var text string
		value := json.NewDecoder(bytes.NewReader(wire[len(wire)-len(rest)-1:]))
		_ = value.Decode(&text) // Marshal has just written it
		size, wire = size+len(text), rest
	}
}
