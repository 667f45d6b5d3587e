package tools

import (
	"slices"

	"deskforce/office/work"
	"deskforce/storage"
)

const (
	heldBytes = 4 << 20 // of one command's files, or of one transaction's parts
	partSize  = 1 << 20
)

// An intake takes a command's files as they are read back. It refuses those that are not what their names
// say, and past the first few megabytes moves their content to the database. So neither the office's
// memory nor the length of a transaction, for which every click waits, grows with what a command writes.
type intake struct {
	env     *Env
	refused map[string]string // why, by path
	held    int

	parts       []storage.Part // that wait for a transaction
	size        int            // of those
	transaction int            // how many there have been
	err         error          // of the last
}

func (in *intake) take(c work.Change) (work.Change, error) {
	if problem := newMismatch(in.env.Files, c); problem != "" {
		in.refused[c.Path] = problem
		return work.Change{Path: c.Path}, nil
	}
	if in.held+len(c.Content) <= heldBytes {
		in.held += len(c.Content)
		return c, nil
	}
	hash, start := work.HashOf(c.Content), 0
	for part := range slices.Chunk(c.Content, partSize) {
		in.parts = append(in.parts, storage.Part{Hash: hash, Start: start, Content: part})
		start, in.size = start+len(part), in.size+len(part)
		if in.size >= heldBytes && in.flush() != nil {
			return c, in.err
		}
	}
	c.Content, c.Stored = nil, in.env.DB.StoredFile(in.env.Request.ID, in.env.Round.Task, hash, start)
	return c, nil
}

// flush stores the parts that wait, and returns the first error in storing any.
func (in *intake) flush() error {
	if in.err != nil || len(in.parts) == 0 {
		return in.err
	}
	in.err = in.env.Store(func(tx *storage.Tx, r *work.Request, round *work.Round) error {
		if in.transaction == 0 { // earlier commands' files that have been replaced make room
			if err := tx.DropUnusedParts(r.ID, round.Task); err != nil {
				return err
			}
		}
		return tx.AddParts(r.ID, round.Task, in.parts...)
	})
	in.parts, in.size, in.transaction = nil, 0, in.transaction+1
	return in.err
}

// sort parts the command's changes into those that are sound and the reasons against the others.
func (in *intake) sort(changes []work.Change) (sound []work.Change, refused []string) {
	for _, c := range changes {
		if problem := in.refused[c.Path]; problem != "" {
			refused = append(refused, problem)
		} else {
			sound = append(sound, c)
		}
	}
	return sound, refused
}
