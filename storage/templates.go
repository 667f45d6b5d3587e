package storage

import (
	"database/sql"
	"errors"
	"time"

	"deskforce/office/work"
)

// templates returns the templates that the rest of a query selects.
func (q Queries) templates(where string, args ...any) ([]*work.Template, error) {
	return list(q, func(t **work.Template) []any {
		*t = &work.Template{}
		return []any{&(*t).ID, doc{*t}}
	}, "SELECT id, doc FROM templates "+where, args...)
}

// Template returns a template, or [ErrNotFound].
func (q Queries) Template(id work.TemplateID) (*work.Template, error) {
	return first(q.templates("WHERE id = ?", id))
}

// TemplatesNamed returns the templates of every room that have a name, however
// it was typed. Digests are not among them.
func (q Queries) TemplatesNamed(name string) ([]*work.Template, error) {
	return q.templates("WHERE folded = ? AND NOT digest", work.Fold(name))
}

// Templates returns a page of the templates that are within sight, by name.
func (q Queries) Templates(sight work.Sight, number int) (work.Page[*work.Template], error) {
	return page(q, q.templates, "templates", "WHERE "+seen, "folded, id", number, doc{sight.Rooms}, sight.Public)
}

// DigestOf returns a room's scheduled digest, or nil.
func (q Queries) DigestOf(room string) (*work.Template, error) {
	return optional(first(q.templates("WHERE digest AND room = ?", room)))
}

// SaveTemplate stores a template, and gives a new one its id.
func (tx *Tx) SaveTemplate(t *work.Template) error {
	tx.changes.Office = true
	due := sql.NullInt64{Int64: t.Schedule.Next.UnixMilli(), Valid: t.Schedule.Live()}
	id, err := tx.insert("INSERT OR REPLACE INTO templates VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?)",
		t.ID, work.Fold(t.Name), t.Room.ID, t.Room.Private, t.Digest, due, doc{t})
	t.ID = work.TemplateID(id)
	return err
}

// DeleteTemplate deletes a template, with its schedule's memory of its sources.
func (tx *Tx) DeleteTemplate(id work.TemplateID) error {
	tx.changes.Office = true
	if err := tx.exec("DELETE FROM readings WHERE delivered AND template = ?", id); err != nil {
		return err
	}
	return errors.Join(tx.SetTemplateFiles(id, nil), tx.exec("DELETE FROM templates WHERE id = ?", id))
}

// SetTemplateFiles replaces the files that a template's runs are given.
func (tx *Tx) SetTemplateFiles(id work.TemplateID, files []work.Upload) error {
	err := tx.exec("DELETE FROM template_files WHERE template = ?", id)
	for _, file := range files {
		err = errors.Join(err, tx.exec("INSERT INTO template_files VALUES (?, ?, coalesce(?, x''))", id, file.Name, file.Data))
	}
	return err
}

// TemplateFiles returns them, in order.
func (q Queries) TemplateFiles(id work.TemplateID) ([]work.Upload, error) {
	return list(q, func(f *work.Upload) []any { return []any{&f.Name, &f.Data} }, "SELECT name, content FROM template_files WHERE template = ? ORDER BY rowid", id)
}

// DueTemplates returns the templates whose next run is not after a time, the
// longest due first.
func (q Queries) DueTemplates(now time.Time) ([]*work.Template, error) {
	return q.templates("WHERE due <= ? ORDER BY due, id", now.UnixMilli())
}

// NextDue returns the first run of any schedule after a time, or the zero time.
func (q Queries) NextDue(after time.Time) (time.Time, error) {
	return optional(first(list(q, func(t *time.Time) []any { return []any{millis{t}} },
		"SELECT due FROM templates WHERE due > ? ORDER BY due LIMIT 1", after.UnixMilli())))
}

// ActiveRuns returns a template's requests that are not over.
func (q Queries) ActiveRuns(id work.TemplateID) ([]*work.Request, error) {
	return q.requests("WHERE template = ? AND template != 0 AND active", id)
}

// ReportedRuns returns a template's newest requests that have their report.
func (q Queries) ReportedRuns(id work.TemplateID, limit int) ([]*work.Request, error) {
	return q.requests("WHERE template = ? AND template != 0 AND stage = ? ORDER BY id DESC LIMIT ?", id, work.Reported, limit)
}

// ProjectOfRuns returns the project of a template's last run in a room that has one, or "".
func (q Queries) ProjectOfRuns(id work.TemplateID, room string) (string, error) {
	return optional(value[string](q, `SELECT project FROM requests INDEXED BY requests_by_template
		WHERE template = ? AND template != 0 AND room = ? AND project != '' ORDER BY id DESC LIMIT 1`, id, room))
}
