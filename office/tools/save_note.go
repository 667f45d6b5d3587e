package tools

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"deskforce/office/work"
	"deskforce/storage"
)

type noteArgs struct {
	Text string `json:"text"`
}

var saveNote = define(spec[noteArgs]{
	Name:        "save_note",
	Description: "Keep a lesson that colleagues will read in later projects. Rarely needed; two a task at most.",
	Run: func(_ context.Context, env *Env, args noteArgs) (Result, error) {
		text, notes := strings.Join(strings.Fields(args.Text), " "), env.task().Notes
		switch {
		case text == "" || utf8.RuneCountInString(text) > work.MaxNoteLength:
			return Result{}, mistake("A note is a lesson of 1 to %d characters.", work.MaxNoteLength)
		case slices.Contains(notes, text):
			return done("Noted."), nil
		case len(notes) >= work.MaxNotes:
			return Result{}, mistake("A task leaves %d notes at most, so this one was not saved. Carry on without it.", work.MaxNotes)
		}
		return done("Noted.").recording(func(tx *storage.Tx, r *work.Request, round *work.Round) error {
			t := r.Task(round.Task)
			t.Notes = append(slices.Clip(t.Notes), text)
			return tx.AddNote(work.Note{Text: text, Employee: round.Employee, Request: r.ID, Room: r.Room, Created: env.Now()})
		}), nil
	},
})
