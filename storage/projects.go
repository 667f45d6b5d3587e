package storage

import "deskforce/office/work"

// Project finds a project by name, whatever its letter case, or returns [ErrNotFound].
func (q Queries) Project(name string) (*work.Project, error) {
	return document[work.Project](q, "SELECT doc FROM projects WHERE folded = ?", work.Fold(name))
}

// SaveProject stores a new or changed project.
func (tx *Tx) SaveProject(p *work.Project) error {
	return tx.exec(`INSERT INTO projects (folded, room, private, doc) VALUES (?, ?, ?, ?)
		ON CONFLICT (folded) DO UPDATE SET room = excluded.room, private = excluded.private, doc = excluded.doc`, work.Fold(p.Name), p.Room.ID, p.Room.Private, doc{p})
}

func (q Queries) projects(where string, args ...any) ([]*work.Project, error) {
	return documents[work.Project](q, "SELECT doc FROM projects "+where, args...)
}

// Projects is like [Queries.Notes].
func (q Queries) Projects(sight work.Sight, number int) (work.Page[*work.Project], error) {
	return page(q, q.projects, "projects", "WHERE "+seen, "id DESC", number, doc{sight.Rooms}, sight.Public)
}

// HiddenProjects returns the projects that are out of sight.
func (q Queries) HiddenProjects(sight work.Sight) ([]*work.Project, error) {
	return q.projects("WHERE "+seen+" IS NOT TRUE", doc{sight.Rooms}, sight.Public)
}

// InProject returns a page's worth of the requests of a project that are within
// sight, going back from an id.
func (q Queries) InProject(project string, sight work.Sight, from work.RequestID) ([]*work.Request, error) {
	return q.requests("WHERE project = ? AND project != '' AND id <= ? AND "+seen+" ORDER BY id DESC LIMIT ?", project, from, doc{sight.Rooms}, sight.Public, work.PageSize)
}

// HiddenInProject counts the requests that [Queries.InProject] leaves out.
func (q Queries) HiddenInProject(project string, sight work.Sight) (int, error) {
	return value[int](q, "SELECT count(*) FROM requests WHERE project = ? AND project != '' AND "+seen+" IS NOT TRUE", project, doc{sight.Rooms}, sight.Public)
}
