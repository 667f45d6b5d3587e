package storage

import (
	"errors"
	"slices"

	"deskforce/office/work"
)

// unshared is the condition that a project has the standing of its room.
const unshared = "CAST(doc AS TEXT) ->> 'shared_by' IS NULL"

// PublicRooms returns the conversations that have work which counts as public on their account.
func (q Queries) PublicRooms() ([]string, error) {
	return values[string](q, `SELECT room FROM requests INDEXED BY requests_in_public WHERE NOT private
		UNION SELECT room FROM projects WHERE NOT private AND `+unshared+`
		UNION SELECT room FROM templates WHERE NOT private AND room != '' -- an imported one has none
		UNION SELECT room FROM notes WHERE NOT private`)
}

// MakePrivate makes all the work of a conversation private, apart from projects that were shared
// with the office.
func (tx *Tx) MakePrivate(room string) error {
	const set = " SET private = 1, doc = CAST(json_set(CAST(doc AS TEXT), '$.room.private', json('true')) AS BLOB) WHERE room = ? AND NOT private"
	tx.changes.Office = true
	return errors.Join(tx.exec("UPDATE projects"+set+" AND "+unshared, room),
		tx.exec("UPDATE requests"+set, room), tx.exec("UPDATE templates"+set, room), tx.exec("UPDATE notes SET private = 1 WHERE room = ?", room))
}

// PublicProjectsOf returns the projects that [Tx.MakePrivate] would change.
func (q Queries) PublicProjectsOf(room string) ([]*work.Project, error) {
	return q.projects("WHERE room = ? AND NOT private AND "+unshared, room)
}

// FirstInProject returns the oldest request of a project, or nil.
func (q Queries) FirstInProject(project string) (*work.Request, error) {
	return optional(first(q.requests("WHERE project = ? AND project != '' ORDER BY id LIMIT 1", project)))
}

// PublicAnswersOn returns the answers that are still to come in public channels, and read a project.
func (q Queries) PublicAnswersOn(project string) ([]*work.Request, error) {
	all, err := q.requests("INDEXED BY requests_expiring WHERE stage IN ('talking', 'offering') AND NOT private")
	return slices.DeleteFunc(all, func(r *work.Request) bool { return r.Stage != work.Talking || r.Talk.Project != project }), err
}

// PublicInProject returns the active requests of a project that are from public channels.
func (q Queries) PublicInProject(project string) ([]*work.Request, error) {
	return q.requests("INDEXED BY requests_active WHERE active AND project = ? AND NOT private", project)
}
