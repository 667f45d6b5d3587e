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

func (q Queries) projects(where string, args ...any) ([]*work.Project, error) {
	return documents[work.Project](q, "SELECT doc FROM projects "+where, args...)
}

// Projects is like [Queries.Notes].
func (q Queries) Projects(rooms []string, number int) (work.Page[*work.Project], error) {
	return page(q, q.projects, "projects", "WHERE "+seen, "id DESC", number, doc{rooms})
}

// HiddenProjects returns the projects that someone in the given private rooms may not see.
func (q Queries) HiddenProjects(rooms []string) ([]*work.Project, error) {
	return q.projects("WHERE "+seen+" IS NOT TRUE", doc{rooms})
}

// InProject returns a page's worth of the requests of a project that someone in
// the given private rooms may see, going back from an id.
func (q Queries) InProject(project string, rooms []string, from work.RequestID) ([]*work.Request, error) {
	return q.requests("WHERE project = ? AND project != '' AND id <= ? AND "+seen+" ORDER BY id DESC LIMIT ?", project, from, doc{rooms}, work.PageSize)
}

// HiddenInProject counts the requests that [Queries.InProject] leaves out.
func (q Queries) HiddenInProject(project string, rooms []string) (int, error) {
	return value[int](q, "SELECT count(*) FROM requests WHERE project = ? AND project != '' AND "+seen+" IS NOT TRUE", project, doc{rooms})
}
