package storage

import "deskforce/office/work"

// A Standing is where an active request stands in its project.
type Standing struct {
	Request work.RequestID
	Place   work.Place
	Branch  string
}

// ActiveIn returns the standing of each request that is active or queued in a project, oldest first.
func (q Queries) ActiveIn(project string) ([]Standing, error) {
	return list(q, func(s *Standing) []any { return []any{&s.Request, &s.Place, &s.Branch} }, `
		SELECT id, coalesce(CAST(doc AS TEXT) ->> 'place', ''), coalesce(CAST(doc AS TEXT) ->> 'branch', '')
		FROM requests INDEXED BY requests_active WHERE active AND project = ? ORDER BY id`, project)
}

// OnBranches returns the newest request on each of a project's last few branches that
// someone may see, newest first.
func (q Queries) OnBranches(project string, sight work.Sight, limit int) ([]work.BranchRef, error) {
	return list(q, func(b *work.BranchRef) []any { return []any{&b.Request, &b.Name} }, `
		SELECT max(id), CAST(doc AS TEXT) ->> 'branch' AS branch FROM (
			SELECT id, doc FROM requests WHERE project = ? AND project != '' AND `+seen+` ORDER BY id DESC LIMIT 50)
		WHERE branch IS NOT NULL AND CAST(doc AS TEXT) ->> 'began' GROUP BY branch ORDER BY 1 DESC LIMIT ?`, project, doc{sight.Rooms}, sight.Public, limit)
}
