package storage

import "deskforce/office/work"

// AddToolFiles stores files that an outside tool gave, for as long as the request's rounds are kept.
func (tx *Tx) AddToolFiles(id work.RequestID, files ...work.Upload) error {
	for _, file := range files {
		if err := tx.exec("INSERT OR REPLACE INTO tool_files VALUES (?, ?, coalesce(?, x''))", id, file.Name, file.Data); err != nil {
			return err
		}
	}
	return nil
}

// ToolFile returns the content of one, or [ErrNotFound].
func (q Queries) ToolFile(id work.RequestID, name string) ([]byte, error) {
	return value[[]byte](q, "SELECT content FROM tool_files WHERE request = ? AND name = ?", id, name)
}

// ToolFileNames lists a request's files from outside tools.
func (q Queries) ToolFileNames(id work.RequestID) ([]string, error) {
	return values[string](q, "SELECT name FROM tool_files WHERE request = ?", id)
}
