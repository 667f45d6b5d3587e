package storage

import (
	"time"

	"deskforce/office/work"
)

// An Outgoing is a notice in the outbox.
type Outgoing struct {
	ID int64
	work.Notice
	Progress
}

// Progress is how far a letter has been sent.
type Progress struct {
	Part  int       `json:"part,omitzero"`  // how many of its messages are posted
	Doubt time.Time `json:"doubt,omitzero"` // when the next may have been, unless it surely was not
	Files []string  `json:"files,omitzero"` // the ids of uploads that may have been shared
}

// Outbox returns a request's outbox in order, or with 0 what belongs to no request.
func (q Queries) Outbox(id work.RequestID) ([]Outgoing, error) {
	return list(q, func(l *Outgoing) []any { return []any{&l.ID, doc{&l.Notice}, doc{&l.Progress}} },
		"SELECT id, doc, progress FROM outbox WHERE request = ? ORDER BY id", id)
}

// Addressees returns the requests that have letters, with 0 for those of none.
func (q Queries) Addressees() ([]work.RequestID, error) {
	return values[work.RequestID](q, "SELECT DISTINCT request FROM outbox")
}

// SaveOutgoing stores a letter's progress.
func (tx *Tx) SaveOutgoing(l *Outgoing) error {
	return tx.exec("UPDATE outbox SET progress = ? WHERE id = ?", doc{l.Progress}, l.ID)
}

// DropOutgoing takes a letter out of the outbox.
func (tx *Tx) DropOutgoing(l *Outgoing) error {
	return tx.exec("DELETE FROM outbox WHERE id = ?", l.ID)
}

// A Post is one message of a notice that may be edited.
type Post struct {
	Part        int
	Channel, TS string
}

// Posts returns the messages that show a letter's subject, in order.
func (q Queries) Posts(l *Outgoing) ([]Post, error) {
	return list(q, func(p *Post) []any { return []any{&p.Part, &p.Channel, &p.TS} },
		"SELECT part, channel, ts FROM posts WHERE request = ? AND subject = ? ORDER BY part", l.Request, l.Subject)
}

// SavePost records a message that shows a letter's subject.
func (tx *Tx) SavePost(l *Outgoing, p Post) error {
	return tx.exec("INSERT OR REPLACE INTO posts VALUES (?, ?, ?, ?, ?)", l.Request, l.Subject, p.Part, p.Channel, p.TS)
}

// DropPosts forgets a subject's messages from a part on.
func (tx *Tx) DropPosts(l *Outgoing, from int) error {
	return tx.exec("DELETE FROM posts WHERE request = ? AND subject = ? AND part >= ?", l.Request, l.Subject, from)
}

// Notify puts a notice in the outbox.
func (tx *Tx) Notify(n work.Notice) error {
	tx.changes.Mail = append(tx.changes.Mail, n.Request)
	return tx.exec("INSERT INTO outbox (request, doc) VALUES (?, ?)", n.Request, doc{n})
}
