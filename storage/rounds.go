package storage

import (
	"database/sql"

	"deskforce/office/work"
)

// Turns returns a conversation, whose turns are records of the caller's.
func Turns[T any](q Queries, id work.RequestID, conversation int) ([]T, error) {
	return list(q, func(turn *T) []any { return []any{doc{turn}} },
		"SELECT doc FROM turns WHERE request = ? AND conversation = ? ORDER BY seq", id, conversation)
}

// AddTurn stores a turn at its place in a conversation, counting from 0.
func (tx *Tx) AddTurn(id work.RequestID, conversation, seq int, turn any) error {
	return tx.exec("INSERT INTO turns VALUES (?, ?, ?, ?)", id, conversation, seq, doc{turn})
}

// ClientDraft stands in for a task to name the draft that holds the client's attachments.
const ClientDraft work.TaskID = 0

// Draft returns what a task's round has written and not yet committed.
func (q Queries) Draft(id work.RequestID, task work.TaskID) ([]work.Change, error) {
	return list(q, func(c *work.Change) []any { return []any{&c.Path, &c.Content, &c.Deleted} },
		"SELECT path, content, content IS NULL FROM drafts WHERE request = ? AND task = ? ORDER BY path", id, task)
}

// AddToDraft stores changes, each in place of any earlier one to its path.
func (tx *Tx) AddToDraft(id work.RequestID, task work.TaskID, changes ...work.Change) error {
	for _, c := range changes {
		content := sql.Null[[]byte]{V: c.Content, Valid: !c.Deleted}
		if content.V == nil {
			content.V = []byte{} // the driver would store nil as NULL
		}
		if err := tx.exec("INSERT OR REPLACE INTO drafts VALUES (?, ?, ?, ?)", id, task, c.Path, content); err != nil {
			return err
		}
	}
	return nil
}

// DropDraft forgets a task's draft.
func (tx *Tx) DropDraft(id work.RequestID, task work.TaskID) error {
	return tx.exec("DELETE FROM drafts WHERE request = ? AND task = ?", id, task)
}

// DropRounds forgets the conversations and drafts of a request that has no more
// use for them. Attachments that no commit holds yet are kept.
func (tx *Tx) DropRounds(r *work.Request) error {
	if err := tx.exec("DELETE FROM turns WHERE request = ?", r.ID); err != nil {
		return err
	}
	keep := r.Stage != work.Cancelled && r.Unsaved()
	return tx.exec("DELETE FROM drafts WHERE request = ? AND NOT (? AND task = ?)", r.ID, keep, ClientDraft)
}
