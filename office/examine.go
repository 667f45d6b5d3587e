package office

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"deskforce/office/document"
	"deskforce/office/material"
	"deskforce/office/work"
)

// Examine opens a file that has just arrived, and notes in it why the team will not be able to read it. That is
// slow for a large one, so it is done before the file's transaction.
func (o *Office) Examine(ctx context.Context, file *work.Upload) {
	opened, err := material.Reader{Documents: o.config.Checker.Documents}.Decode(ctx, file.Name, file.Data)
	if err == nil && opened.Kind == "" && document.NamedKind(file.Name) != "" && !opened.IsTable() { // text, under a document's name
		_, err = o.config.Checker.Documents.Read(ctx, file.Name, file.Data)
	}
	if problem, ok := errors.AsType[document.Problem](err); ok {
		file.Unreadable = string(problem)
	}
}

// tellUnreadable names a file that is kept and cannot be read. One that is no document, such as a font, may be of
// use as it is, so it does not count against the report.
func tellUnreadable(r *work.Request, file work.Upload) {
	switch file.Unreadable {
	case "": // it may be the sound copy of one that came before
		r.Sources = slices.DeleteFunc(r.Sources, func(s work.Source) bool { return s.Name == file.Name })
	case string(document.ErrOpaque):
		r.Tell(fmt.Sprintf("The team cannot read %s, since its format is not supported. They can still use it as a file.", file.Name))
	default:
		r.NoteSource(file.Name, file.Unreadable+".")
		r.Tell(fmt.Sprintf("The team cannot read %s: %s.", file.Name, file.Unreadable))
	}
}
