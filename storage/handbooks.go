package storage

// handbooksKept bounds the replaced texts of the handbook that can be restored.
const handbooksKept = 50

// KeepHandbook stores a text of the handbook that is being replaced, and returns its version.
func (tx *Tx) KeepHandbook(text string) (version int64, err error) {
	if version, err = tx.insert("INSERT INTO handbooks (text) VALUES (?)", text); err != nil {
		return 0, err
	}
	return version, tx.exec("DELETE FROM handbooks WHERE id <= ?", version-handbooksKept)
}

// Handbook returns a replaced text of the handbook, or [ErrNotFound].
func (q Queries) Handbook(version int64) (string, error) {
	return value[string](q, "SELECT text FROM handbooks WHERE id = ?", version)
}

// LastHandbook returns the version of the text that was replaced last, or 0 if that was empty or there is none.
func (q Queries) LastHandbook() (int64, error) {
	return optional(value[int64](q, "SELECT iif(text = '', 0, id) FROM handbooks ORDER BY id DESC LIMIT 1"))
}
