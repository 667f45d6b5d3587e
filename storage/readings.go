package storage

import (
	"strings"

	"deskforce/office/work"
)

// AddReading records how far a request has read a source, and the links there.
func (tx *Tx) AddReading(r *work.Request, source, mark string, links []string) error {
	return tx.exec("INSERT OR REPLACE INTO readings (request, source, template, mark, links) VALUES (?, ?, ?, ?, ?)",
		r.ID, source, r.Template, mark, strings.Join(links, "\n"))
}

// AddLinks records addresses that a request has been given by something other than a page.
func (tx *Tx) AddLinks(r *work.Request, links []string) error {
	if len(links) == 0 {
		return nil
	}
	return tx.exec(`INSERT INTO readings (request, source, template, mark, links) VALUES (?, '', ?, '', ?)
		ON CONFLICT DO UPDATE SET links = links || char(10) || excluded.links`, r.ID, r.Template, strings.Join(links, "\n"))
}

// Links returns every link on the pages that a request has read.
func (q Queries) Links(id work.RequestID) ([]string, error) {
	pages, err := values[string](q, "SELECT links FROM readings WHERE request = ?", id)
	return strings.Fields(strings.Join(pages, "\n")), err
}

// Mark returns how far a schedule had read a source by its last delivered
// report, or "" if it never has.
func (q Queries) Mark(template work.TemplateID, source string) (string, error) {
	return optional(value[string](q, "SELECT mark FROM readings WHERE delivered AND template = ? AND source = ?", template, source))
}

// CloseReadings ends a request's readings. If it moves its schedule on, they
// become the marks that the next run starts from.
func (tx *Tx) CloseReadings(r *work.Request, moveOn bool) error {
	if !moveOn {
		return tx.exec("DELETE FROM readings WHERE request = ? AND NOT delivered", r.ID)
	}
	if err := tx.exec(`DELETE FROM readings WHERE delivered AND template = ?
		AND source IN (SELECT source FROM readings WHERE request = ? AND NOT delivered)`, r.Template, r.ID); err != nil {
		return err
	}
	return tx.exec("UPDATE readings SET delivered = 1, links = '' WHERE request = ?", r.ID)
}
