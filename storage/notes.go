package storage

import "deskforce/office/work"

// notes returns the notes that the rest of a query selects.
func (q Queries) notes(where string, args ...any) ([]work.Note, error) {
	return list(q, func(n *work.Note) []any {
		return []any{&n.ID, &n.Text, &n.Employee, &n.Request, &n.Room.ID, &n.Room.Private, millis{&n.Created}}
	}, "SELECT id, text, employee, request, room, private, created FROM notes "+where, args...)
}

// AddNote stores a new note.
func (tx *Tx) AddNote(n work.Note) error {
	return tx.exec("INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?, ?)",
		n.Text, n.Employee, n.Request, n.Room.ID, n.Room.Private, n.Created.UnixMilli())
}

// NotesFor returns the newest notes of other requests that r may use, as
// [work.Room.UsableIn] decides, with how many there are in all.
func (q Queries) NotesFor(r *work.Request, limit int) (notes []work.Note, all int, err error) {
	const where = "WHERE request != ? AND " + usable
	notes, err = q.notes(where+" ORDER BY id DESC LIMIT ?", r.ID, r.Room.ID, r.Room.Shared, limit)
	if err != nil || len(notes) < limit {
		return notes, len(notes), err
	}
	all, err = value[int](q, "SELECT count(*) FROM notes "+where, r.ID, r.Room.ID, r.Room.Shared)
	return notes, all, err
}

// Notes returns a page of the notes that someone in the given private rooms
// may see, newest first.
func (q Queries) Notes(rooms []string, number int) (work.Page[work.Note], error) {
	return page(q, q.notes, "notes", "WHERE "+seen, "id DESC", number, doc{rooms})
}

// DeleteNote deletes a note that a request left, and reports whether there was one.
func (tx *Tx) DeleteNote(from work.RequestID, id int64) (deleted bool, err error) {
	return tx.affects("DELETE FROM notes WHERE id = ? AND request = ?", id, from)
}
