package storage

import "deskforce/office/work"

// WatchPull lists a request's pull request as the live one of its branch, or takes it off the list if it is over.
func (tx *Tx) WatchPull(r *work.Request) error {
	if !r.Pull.Live() {
		return tx.exec("DELETE FROM pulls WHERE request = ?", r.ID)
	}
	return tx.exec("INSERT INTO pulls VALUES (?, ?, ?)", r.ID, r.Project, r.Pull.Branch)
}

// WatchedPulls returns the requests that have a live pull request.
func (q Queries) WatchedPulls() ([]work.RequestID, error) {
	return values[work.RequestID](q, "SELECT request FROM pulls")
}

// WasMerged reports whether a branch's pull request was merged when the branch was at a commit.
func (q Queries) WasMerged(project, branch, commit string) (bool, error) {
	return value[bool](q, `SELECT EXISTS (SELECT 1 FROM requests WHERE project = ? AND project != ''
		AND CAST(doc AS TEXT) ->> '$.pull.branch' = ? AND CAST(doc AS TEXT) ->> '$.pull.merged' = ?)`, project, branch, commit)
}

// WithPullFor returns the request that has the live pull request of a branch, or nil.
func (q Queries) WithPullFor(project, branch string) (*work.Request, error) {
	return optional(first(q.requests("WHERE id = (SELECT request FROM pulls WHERE project = ? AND branch = ?)", project, branch)))
}
