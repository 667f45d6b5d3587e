package view

import (
	"cmp"
	"fmt"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

// chatMessages shows an answer in a chat, with the commands that it offers to one person.
func chatMessages(n *work.AnswerNotice, to string, ref Ref) []Message {
	if len(n.Commands) == 0 {
		return spoken(n.From, gist(n.Text, 300), Sections(Markdown(n.Text)))
	}
	text := cmp.Or(n.Text, "Shall I go ahead?")
	groups := [][]slack.Block{Sections(InertMarkdown(text))}
	for i, command := range n.Commands {
		blocks := Sections(quote(Inert("/deskforce " + command.Shown)))
		if command.Note != "" {
			blocks = append(blocks, Small(Line(command.Note, 500)))
		}
		ref.Number = i
		switch {
		case command.Confirmed:
			blocks = append(blocks, Small(fmt.Sprintf(":white_check_mark: Confirmed by %s.", to)))
		case n.Expired:
			blocks = append(blocks, Small("Not confirmed within a week, so nothing was done."))
		default:
			blocks = append(blocks, buttonRow(Primary("Confirm", ConfirmCommand, ref)))
		}
		groups = append(groups, blocks)
	}
	return spoken(n.From, gist(text, 300), groups...)
}
