package storage

import (
	"path/filepath"

	"deskforce/office/work"
)

// A Setup is how an office is set up, with nothing from a private conversation.
type Setup struct {
	Company   *work.Company
	Templates []*work.Template // by name
	Private   int              // how many other templates there are
}

// ReadSetup reads the office in a data directory. It takes no lock, so the office may be running.
func ReadSetup(dir string) (Setup, error) {
	path := filepath.Join(dir, FileName)
	return peek(path, "mode=ro", func(q Queries) (s Setup, err error) {
		format, err := formatOf(path)
		if err != nil {
			return s, err
		}
		if _, err := checkFormat(format); err != nil {
			return s, err
		}
		if s.Company, err = document[work.Company](q, "SELECT doc FROM company"); err != nil {
			return s, err
		}
		if s.Templates, err = q.templates("WHERE NOT private ORDER BY folded, id"); err != nil {
			return s, err
		}
		s.Private, err = value[int](q, "SELECT count(*) FROM templates WHERE private")
		return s, err
	})
}
