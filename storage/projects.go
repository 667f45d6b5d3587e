package storage

import "deskforce/office/work"

// Project finds a project by name, whatever its letter case, or returns [ErrNotFound].
func (q Queries) Project(name string) (*work.Project, error) {
	return document[work.Project](q, "SELECT doc FROM projects WHERE folded = ?", work.Fold(name))
}

// SaveProject stores a new or changed project.
func (tx *Tx) SaveProject(p *work.Project) error {
	return tx.exec(`INSERT INTO projects (folded, room, private, doc) VALUES (?, ?, ?, ?)
		ON CONFLICT (folded) DO UPDATE SET doc = excluded.doc`, work.Fold(p.Name), p.Room.ID, p.Room.Private, doc{p})
}
