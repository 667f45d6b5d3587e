package storage

import "time"

// OpenedHome records that a person has looked at their Home tab.
func (tx *Tx) OpenedHome(person string, now time.Time) error {
	return tx.exec("INSERT OR REPLACE INTO homes VALUES (?, ?)", person, now.UnixMilli())
}

// Homes returns those who have opened their Home tab, the latest first.
func (q Queries) Homes() ([]string, error) {
	return values[string](q, "SELECT person FROM homes ORDER BY opened DESC")
}
