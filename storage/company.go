package storage

import "deskforce/office/work"

// Company returns the company as last committed, from memory, or nil in a new
// database. The value is shared: change only a clone.
func (db *DB) Company() *work.Company {
	db.changingCompany.RLock()
	defer db.changingCompany.RUnlock()
	return db.company
}

// Company returns the company as this transaction sees it. The value is shared.
func (tx *Tx) Company() *work.Company { return tx.company }

// SaveCompany replaces the company. The caller must not change c afterwards.
func (tx *Tx) SaveCompany(c *work.Company) error {
	tx.company, tx.changes.Office = c, true
	return tx.exec("INSERT OR REPLACE INTO company (id, doc) VALUES (1, ?)", doc{c})
}
