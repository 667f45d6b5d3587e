package storage

import (
	"fmt"

	"deskforce/office/work"
)

// A Part is a stretch of a file that is stored ahead of the change which puts it in a draft.
type Part struct {
	Hash    string // of the whole file
	Start   int
	Content []byte
}

// AddParts stores parts for a task's draft. Those of one file must always be cut at the same places.
func (tx *Tx) AddParts(id work.RequestID, task work.TaskID, parts ...Part) error {
	for _, p := range parts {
		if err := tx.exec("INSERT OR IGNORE INTO draft_parts VALUES (?, ?, ?, ?, ?)", id, task, p.Hash, p.Start, p.Content); err != nil {
			return err
		}
	}
	return nil
}

// DropUnusedParts forgets a task's parts of the files that its draft does not have.
func (tx *Tx) DropUnusedParts(id work.RequestID, task work.TaskID) error {
	return tx.exec(`DELETE FROM draft_parts WHERE request = ?1 AND task = ?2
		AND hash NOT IN (SELECT hash FROM drafts WHERE request = ?1 AND task = ?2)`, id, task)
}

// StoredFile returns the means of reading a file from its parts.
func (q Queries) StoredFile(id work.RequestID, task work.TaskID, hash string, size int) *work.StoredFile {
	return &work.StoredFile{Hash: hash, Size: size, Read: func() ([]byte, error) {
		content := make([]byte, 0, size)
		for len(content) < size {
			part, err := value[[]byte](q, "SELECT content FROM draft_parts WHERE request = ? AND task = ? AND hash = ? AND start = ?", id, task, hash, len(content))
			if err != nil {
				return nil, fmt.Errorf("read a file of the draft: %w", err)
			}
			content = append(content, part...)
		}
		return content, nil
	}}
}
