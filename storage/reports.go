package storage

import "deskforce/office/work"

// AddReport keeps a report, without the files that come with it.
func (tx *Tx) AddReport(id work.RequestID, report work.Report) error {
	report.Extras, report.Diff, report.Patch = nil, "", nil
	return tx.exec("INSERT INTO reports VALUES (?, ?, ?)", id, report.Number, doc{report})
}

// Report returns a request's report by its number, or [ErrNotFound].
func (q Queries) Report(id work.RequestID, number int) (*work.Report, error) {
	return first(list(q, func(report **work.Report) []any {
		*report = &work.Report{}
		return []any{doc{*report}}
	}, "SELECT doc FROM reports WHERE request = ? AND number = ?", id, number))
}
