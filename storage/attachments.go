package storage

import "deskforce/office/work"

// AttachedInProject returns the path and hash of each file that any request has
// attached to a project. A file that the team wrote among them has no hash.
func (q Queries) AttachedInProject(project string) ([]work.Attachment, error) {
	return list(q, func(a *work.Attachment) []any { return []any{&a.Path, &a.Hash} }, pagesOf(`id IN (
			SELECT id FROM requests WHERE project = ?1 AND project != ''
			UNION ALL
			SELECT id FROM requests INDEXED BY requests_active WHERE active AND project = '' AND CAST(doc AS TEXT) ->> 'unconfirmed' = ?1)`)+`
		SELECT value ->> 'path', coalesce(value ->> 'hash', '') FROM pages, json_each(page, '$.attachments')
		UNION
		SELECT written.value, '' FROM pages, json_each(page, '$.rounds') AS round, json_each(round.value, '$.paths') AS written
		WHERE written.value LIKE 'attachments/%'`, project)
}
