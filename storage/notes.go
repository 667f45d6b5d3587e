package storage

import (
	"time"

	"deskforce/office/work"
)

// deletedNotesKept is how long a deleted note is sure to be there to restore.
const deletedNotesKept = 30 * 24 * time.Hour

// notes returns the notes that the rest of a query selects.
func (q Queries) notes(where string, args ...any) ([]work.Note, error) {
	return list(q, func(n *work.Note) []any {
		return []any{&n.ID, &n.Text, &n.Employee, &n.Request, &n.Room.ID, &n.Room.Private, millis{&n.Created}}
	}, "SELECT id, text, employee, request, room, private, created FROM notes "+where, args...)
}

// AddNote stores a new note.
func (tx *Tx) AddNote(n work.Note) error {
	return tx.exec("INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?, ?, 0)",
		n.Text, n.Employee, n.Request, n.Room.ID, n.Room.Private, n.Created.UnixMilli())
}

// NotesFor returns the newest notes of other requests that r may use, as
// [work.Room.UsableIn] decides, with how many there are in all.
func (q Queries) NotesFor(r *work.Request, limit int) (notes []work.Note, all int, err error) {
	const where = "WHERE NOT deleted AND request != ? AND " + usable
	notes, err = q.notes(where+" ORDER BY id DESC LIMIT ?", r.ID, r.Room.ID, r.Audience().Shared, limit)
	if err != nil || len(notes) < limit {
		return notes, len(notes), err
	}
	all, err = value[int](q, "SELECT count(*) FROM notes "+where, r.ID, r.Room.ID, r.Audience().Shared)
	return notes, all, err
}

// Notes returns a page of the notes that are within sight, newest first.
func (q Queries) Notes(sight work.Sight, number int) (work.Page[work.Note], error) {
	return page(q, q.notes, "notes", "WHERE NOT deleted AND "+seen, "id DESC", number, doc{sight.Rooms}, sight.Public)
}

// DeleteNote deletes a note that a request left, and reports whether there was one.
func (tx *Tx) DeleteNote(from work.RequestID, id int64, now time.Time) (deleted bool, err error) {
	if err := tx.exec("DELETE FROM notes WHERE deleted AND deleted < ?", now.Add(-deletedNotesKept).UnixMilli()); err != nil {
		return false, err
	}
	return tx.affects("UPDATE notes SET deleted = ? WHERE id = ? AND request = ? AND NOT deleted", now.UnixMilli(), id, from)
}

// RestoreNote takes back [Tx.DeleteNote], and reports whether it could.
func (tx *Tx) RestoreNote(from work.RequestID, id int64) (restored bool, err error) {
	return tx.affects("UPDATE notes SET deleted = 0 WHERE id = ? AND request = ? AND deleted", id, from)
}
