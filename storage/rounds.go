package storage

import (
	"cmp"
	"database/sql"
	"errors"

	"deskforce/office/work"
)

// Messages returns a conversation, whose messages are records of the caller's.
func Messages[T any](q Queries, id work.RequestID, conversation int) ([]T, error) {
	return list(q, func(message *T) []any { return []any{doc{message}} },
		"SELECT doc FROM turns WHERE request = ? AND conversation = ? ORDER BY seq", id, conversation)
}

// AddMessage stores a message at its place in a conversation, counting from 0.
func (tx *Tx) AddMessage(id work.RequestID, conversation, seq int, message any) error {
	return tx.exec("INSERT INTO turns VALUES (?, ?, ?, ?)", id, conversation, seq, doc{message})
}

// Attachments stands in for a task to name the files that the client attached.
const Attachments work.TaskID = 0

// DraftChanges returns what a task's round has written and not yet committed.
func (q Queries) DraftChanges(id work.RequestID, task work.TaskID) ([]work.Change, error) {
	changes, err := list(q, func(c *work.Change) []any {
		c.Stored = new(work.StoredFile)
		return []any{&c.Path, &c.Content, &c.Mode, &c.Deleted, &c.Stored.Hash, &c.Stored.Size}
	}, "SELECT path, content, mode, content IS NULL, hash, size FROM drafts WHERE request = ? AND task = ? ORDER BY path", id, task)
	for i, c := range changes {
		changes[i].Stored = nil
		if c.Stored.Hash != "" {
			changes[i].Stored = q.StoredFile(id, task, c.Stored.Hash, c.Stored.Size)
		}
	}
	return changes, err
}

// AddToDraft stores changes, each in place of any earlier one to its path.
func (tx *Tx) AddToDraft(id work.RequestID, task work.TaskID, changes ...work.Change) error {
	for _, c := range changes {
		content := sql.Null[[]byte]{V: c.Content, Valid: !c.Deleted}
		if content.V == nil {
			content.V = []byte{} // the driver would store nil as NULL
		}
		stored := cmp.Or(c.Stored, &work.StoredFile{})
		if err := tx.exec("INSERT OR REPLACE INTO drafts VALUES (?, ?, ?, ?, ?, ?, ?)", id, task, c.Path, content, c.Mode, stored.Hash, stored.Size); err != nil {
			return err
		}
	}
	return nil
}

// DropDraft forgets a task's draft, but for its [Part]s.
func (tx *Tx) DropDraft(id work.RequestID, task work.TaskID) error {
	return tx.exec("DELETE FROM drafts WHERE request = ? AND task = ?", id, task)
}

// DropRounds forgets the conversations, tool calls and drafts of a request that has
// no more use for them. It keeps attachments that no commit holds yet, the drafts of
// unfinished tasks, and calls that acted outside or were put to a person.
func (tx *Tx) DropRounds(r *work.Request) error {
	if err := tx.exec("DELETE FROM turns WHERE request = ?", r.ID); err != nil {
		return err
	}
	if err := tx.exec("DELETE FROM tool_calls WHERE request = ? AND NOT outside AND held_with = 0", r.ID); err != nil {
		return err
	}
	if err := tx.exec("DELETE FROM tool_files WHERE request = ?", r.ID); err != nil {
		return err
	}
	keep := []work.TaskID{}
	if r.Stage != work.Cancelled && r.Unsaved() {
		keep = append(keep, Attachments)
	}
	for _, t := range r.Unfinished() {
		keep = append(keep, t.ID)
	}
	return errors.Join(tx.exec("DELETE FROM drafts WHERE request = ? AND task NOT IN (SELECT value FROM json_each(CAST(? AS TEXT)))", r.ID, doc{keep}),
		tx.exec("DELETE FROM draft_parts WHERE request = ?1 AND (task, hash) NOT IN (SELECT task, hash FROM drafts WHERE request = ?1)", r.ID))
}
