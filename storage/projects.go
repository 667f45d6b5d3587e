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

// A TaskCommit is one commit of a task's.
type TaskCommit struct {
	work.TaskRef
	Commit string
}

// CommitsInProject returns the commits of a project's requests that are within sight, in the order in
// which their rounds ended. Those of the first release, which kept no such time, come first.
func (q Queries) CommitsInProject(project string, sight work.Sight) ([]TaskCommit, error) {
	return list(q, func(c *TaskCommit) []any { return []any{&c.Request, &c.Task, &c.Commit} },
		pagesOf("project = ? AND project != '' AND "+seen)+`
		SELECT pages.id, round.value ->> 'task', round.value ->> 'commit' AS hash FROM pages, json_each(page, '$.rounds') AS round
		WHERE hash IS NOT NULL ORDER BY unixepoch(round.value ->> 'landed', 'subsec'), pages.id, round.value ->> 'id'`, project, doc{sight.Rooms}, sight.Public)
}

// HiddenInProject counts the requests that [Queries.CommitsInProject] leaves out.
func (q Queries) HiddenInProject(project string, sight work.Sight) (int, error) {
	return value[int](q, "SELECT count(*) FROM requests WHERE project = ? AND project != '' AND "+seen+" IS NOT TRUE", project, doc{sight.Rooms}, sight.Public)
}
