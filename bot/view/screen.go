package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

// A Screen is one of the front desk's lists or pages. The same blocks make a
// private answer to a command, and a modal over Home.
type Screen struct {
	Title  string
	Blocks []slack.Block
}

func (s *Screen) add(blocks ...slack.Block) { s.Blocks = append(s.Blocks, blocks...) }

// row adds the buttons, if there are any.
func (s *Screen) row(buttons ...*slack.ButtonBlockElement) {
	if len(buttons) > 0 {
		s.add(buttonRow(buttons...))
	}
}

// Noted returns the screen under a line of mrkdwn that says what has just happened.
func (s Screen) Noted(mrkdwn string, buttons ...*slack.ButtonBlockElement) Screen {
	note := Screen{Blocks: []slack.Block{Section(mrkdwn)}}
	note.row(buttons...)
	s.Blocks = slices.Concat(note.Blocks, []slack.Block{slack.NewDividerBlock()}, s.Blocks)
	return s
}

// Modal returns the screen as a modal.
func (s Screen) Modal() slack.ModalViewRequest { return Modal(s.Title, s.Blocks...) }

// Messages returns the screen as a message, or as several if its text is long.
// A title stays with the buttons beneath it.
func (s Screen) Messages() []Message {
	groups := [][]slack.Block{{heading(s.Title)}}
	for _, block := range s.Blocks {
		if block.BlockType() != slack.MBTAction {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], block)
	}
	return Messages(Line(s.Title, 200), groups...)
}

// Prompt returns a sentence of mrkdwn with the buttons that follow from it.
func Prompt(mrkdwn string, buttons ...*slack.ButtonBlockElement) Message {
	s := Screen{Blocks: Sections(mrkdwn)}
	s.row(buttons...)
	return Message{Text: Split(mrkdwn, 300)[0], Blocks: s.Blocks}
}

func heading(text string) slack.Block { return slack.NewHeaderBlock(Plain(text, 150)) }

// beside returns a section with a button at its side.
func beside(mrkdwn string, button *slack.ButtonBlockElement) slack.Block {
	return slack.NewSectionBlock(Mrkdwn(mrkdwn), nil, slack.NewAccessory(button))
}

// pager returns the way to a list's other pages, if it has any.
func pager[T any](p work.Page[T], action Action, refOf func(page int) Ref) []slack.Block {
	if p.Total <= work.PageSize {
		return nil
	}
	var buttons []*slack.ButtonBlockElement
	last := p.Offset() + len(p.Items)
	if p.Number > 0 {
		buttons = append(buttons, Button("Previous", action, refOf(p.Number-1)))
	}
	if last < p.Total {
		buttons = append(buttons, Button("Next", action, refOf(p.Number+1)))
	}
	return []slack.Block{Small(fmt.Sprintf("%d–%d of %d", p.Offset()+1, last, p.Total)), buttonRow(buttons...)}
}

func pageRef(page int) Ref { return Ref{Number: page} }

// dotted joins the parts that are not empty.
func dotted(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

// someOf lists plain texts as mrkdwn: the first few, and how many more there are.
func someOf(texts []string, most int) string {
	var shown []string
	for _, text := range texts[:min(len(texts), most)] {
		shown = append(shown, Line(text, 80))
	}
	if more := len(texts) - most; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), more)
	}
	return strings.Join(shown, ", ")
}

// dayOf returns a date that Slack shows in the reader's own time zone.
func dayOf(t time.Time) string {
	return fmt.Sprintf("<!date^%d^{date_short}|%s>", t.Unix(), t.UTC().Format("2 Jan 2006"))
}

// RoomName returns a conversation as mrkdwn, for a reader who is in it.
func RoomName(room work.Room) string {
	if IsDM(room.ID) {
		return "your DM with Deskforce"
	}
	return "<#" + Escape(room.ID) + ">"
}

// IsDM reports whether a conversation's id is that of a DM.
func IsDM(channel string) bool { return strings.HasPrefix(channel, "D") }
