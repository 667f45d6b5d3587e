package view

import (
	"fmt"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

const noHandbook = "There is no handbook yet. It is one text that every employee reads: who you are, house style, what to avoid."

// HandbookReaders says who gets what is in the handbook.
const HandbookReaders = "Every employee reads the handbook in all their work, for anyone and in any channel, and every client can see it."

// KnowledgeScreen shows the start of the handbook, and a page of notes. Previous
// is the version of the text that the handbook replaced, or 0.
func KnowledgeScreen(c *work.Company, notes work.Page[work.Note], previous int64, admin bool) Screen {
	s := Screen{Title: "Knowledge"}
	var buttons []*slack.ButtonBlockElement
	if c.Handbook == "" {
		s.add(Section("*Handbook*\n" + noHandbook))
	} else {
		s.add(Section("*Handbook*\n" + Line(work.Headline(c.Handbook, 240), 800)))
		buttons = append(buttons, Button("Read handbook", ShowHandbook, Ref{}))
	}
	if admin {
		buttons = append(buttons, Button("Edit handbook", EditHandbook, Ref{}))
	}
	if admin && previous != 0 {
		buttons = append(buttons, Button("Restore previous", RestoreHandbook, Ref{Number: int(previous)}))
	}
	s.row(buttons...)
	s.add(slack.NewDividerBlock(), Section("*Notes*\nLessons that employees have saved for later projects."))
	if notes.Total == 0 {
		s.add(Small("None yet."))
	}
	for _, n := range notes.Items {
		ref, where := Ref{Request: n.Request, Number: int(n.ID), Other: notes.Number}, ""
		if n.Room.Private {
			where = "used only in " + RoomName(n.Room)
		}
		s.add(beside(fmt.Sprintf(">%s\n%s", Line(n.Text, 2_600), dotted(Who(c.Badge(n.Employee)), dayOf(n.Created), where)), Button("Delete", DeleteNote, ref)))
	}
	s.add(pager(notes, ShowKnowledge, pageRef)...)
	return s
}

// HandbookScreen shows a page of the handbook.
func HandbookScreen(c *work.Company, page int, admin bool) Screen {
	const partBytes = 900 // so that a page of parts fits one message
	s, parts := Screen{Title: "Handbook"}, work.PageOf(Split(Inert(c.Handbook), partBytes), page)
	if parts.Total == 0 {
		s.add(Section(noHandbook))
	}
	for _, part := range parts.Items {
		s.add(Section(part))
	}
	s.add(pager(parts, ShowHandbook, pageRef)...)
	if admin {
		s.row(Button("Edit handbook", EditHandbook, Ref{}), Button("Notes", ShowKnowledge, Ref{}))
	} else {
		s.row(Button("Notes", ShowKnowledge, Ref{}))
	}
	return s
}

// Drafted is the Ref.Number of a [HandbookForm] that opens with a new text, and not the handbook's own.
const Drafted = 1

// HandbookForm edits the handbook.
func HandbookForm(text string, ref Ref) slack.ModalViewRequest {
	field := Field{ID: "handbook", Label: "Handbook", Optional: true, Hint: "Every employee reads all of it. A box takes 3,000 characters, and the boxes are joined."}
	return Form("Handbook", "Save", EditHandbook, ref, field.LongText(text, 2)...)
}
