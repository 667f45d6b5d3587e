package storage

import (
	"errors"
	"time"

	"deskforce/office/work"
)

// Chat returns what is remembered of a thread, or with "" of a DM. If that is
// nothing, it returns an empty chat that has no id yet.
func (q Queries) Chat(room, thread string) (*work.Chat, error) {
	c, err := q.chat("room = ? AND thread = ?", room, thread)
	if errors.Is(err, ErrNotFound) {
		return &work.Chat{Room: room, Thread: thread}, nil
	}
	return c, err
}

// ChatOf returns the chat that an answer belongs to.
func (q Queries) ChatOf(r *work.Request) (*work.Chat, error) { return q.chat("id = ?", r.Talk.Chat) }

func (q Queries) chat(where string, args ...any) (*work.Chat, error) {
	return first(list(q, func(c **work.Chat) []any {
		*c = &work.Chat{}
		return []any{&(*c).ID, &(*c).Room, &(*c).Thread, millis{&(*c).Touched}, doc{*c}}
	}, "SELECT id, room, thread, touched, doc FROM chats WHERE "+where, args...))
}

// ChatThreads returns the newest threads with a chat in which somebody has spoken since a time.
func (q Queries) ChatThreads(since time.Time, limit int) ([]Thread, error) {
	return list(q, func(t *Thread) []any { return []any{&t.Channel, &t.TS} }, `SELECT room, thread FROM chats WHERE touched >= ? AND thread != ''
		AND NOT EXISTS (SELECT 1 FROM threads WHERE channel = room AND ts = thread AND touched >= ?1) ORDER BY touched DESC LIMIT ?`, since.UnixMilli(), limit)
}

// SaveChat stores a chat, and gives a new one its id.
func (tx *Tx) SaveChat(c *work.Chat, now time.Time) error {
	id, err := tx.insert("INSERT OR REPLACE INTO chats VALUES (nullif(?, 0), ?, ?, ?, ?)", c.ID, c.Room, c.Thread, now.UnixMilli(), doc{c})
	c.ID, c.Touched = work.ChatID(id), now
	return err
}

// Scratch returns a chat's files, by path.
func (q Queries) Scratch(id work.ChatID) ([]work.Change, error) {
	return list(q, func(c *work.Change) []any { return []any{&c.Path, &c.Content, &c.Mode} },
		"SELECT path, content, mode FROM scratch WHERE chat = ? ORDER BY path", id)
}

// largeScratch is the size past which a chat's file is read only when it is needed.
const largeScratch = 64 << 10

// ScratchDraft is [Queries.Scratch], in no order, with the large files left where they are stored.
func (q Queries) ScratchDraft(id work.ChatID) ([]work.Change, error) {
	small, err := list(q, func(c *work.Change) []any { return []any{&c.Path, &c.Content, &c.Mode} },
		"SELECT path, content, mode FROM scratch WHERE chat = ? AND hash = ''", id)
	large, unlisted := list(q, func(c *work.Change) []any {
		c.Stored = new(work.StoredFile)
		return []any{&c.Path, &c.Mode, &c.Stored.Hash, &c.Stored.Size}
	}, "SELECT path, mode, hash, size FROM scratch WHERE chat = ? AND hash > ''", id)
	for _, c := range large {
		c.Stored.Read = func() ([]byte, error) {
			return value[[]byte](q, "SELECT content FROM scratch WHERE chat = ? AND hash = ? LIMIT 1", id, c.Stored.Hash)
		}
	}
	return append(small, large...), errors.Join(err, unlisted)
}

// ScratchHashes returns the hashes of a chat's large files.
func (q Queries) ScratchHashes(id work.ChatID) ([]string, error) {
	return values[string](q, "SELECT hash FROM scratch WHERE chat = ? AND hash > ''", id)
}

// ScratchPaths returns the paths of a chat's files.
func (q Queries) ScratchPaths(id work.ChatID) ([]string, error) {
	return values[string](q, "SELECT path FROM scratch WHERE chat = ?", id)
}

// SaveScratch makes changes to a chat's files. The oldest then go, until the rest
// are within [work.MaxScratchFiles] and [work.MaxScratchSize].
func (tx *Tx) SaveScratch(id work.ChatID, now time.Time, changes ...work.Change) error {
	if len(changes) == 0 {
		return nil
	}
	size := 0 // of a change and those after it
	for _, c := range changes {
		size += c.Size()
	}
	for _, c := range changes {
		if err := tx.exec("DELETE FROM scratch WHERE chat = ? AND path = ?", id, c.Path); err != nil {
			return err
		}
		if !c.Deleted && size <= work.MaxScratchSize {
			if err := tx.addScratch(id, now, c); err != nil {
				return err
			}
		}
		size -= c.Size()
	}
	return tx.exec(`DELETE FROM scratch WHERE id IN (SELECT id FROM (
		SELECT id, count(*) OVER newer AS files, sum(length(content)) OVER newer AS size
		FROM scratch WHERE chat = ? WINDOW newer AS (ORDER BY id DESC)) WHERE files > ? OR size > ?)`, id, work.MaxScratchFiles, work.MaxScratchSize)
}

func (tx *Tx) addScratch(id work.ChatID, now time.Time, c work.Change) error {
	content, err := c.Read()
	if err != nil {
		return err
	}
	var hash string
	if len(content) > largeScratch {
		hash = work.HashOf(content)
	}
	return tx.exec("INSERT INTO scratch VALUES (NULL, ?, ?, ?, ?, coalesce(?, x''), ?, ?)", id, c.Path, now.UnixMilli(), c.Mode, content, hash, len(content))
}

// ForgetChats deletes the files of chats that were saved before one time, and the
// chats that nobody has spoken in since another.
func (tx *Tx) ForgetChats(filesBefore, chatsBefore time.Time) error {
	return errors.Join(tx.exec("DELETE FROM scratch WHERE saved < ?", filesBefore.UnixMilli()),
		tx.exec("DELETE FROM chats WHERE touched < ?", chatsBefore.UnixMilli()))
}

// Expiring returns the answers that last changed before a time and still hold
// something: a wait, a conversation with the model, files, or commands to confirm.
func (q Queries) Expiring(before time.Time) ([]work.RequestID, error) {
	return values[work.RequestID](q, `SELECT id FROM requests WHERE stage IN ('talking', 'offering') AND updated < ?1 AND NOT busy UNION ALL
		SELECT id FROM requests WHERE id IN (SELECT request FROM turns UNION SELECT request FROM drafts) AND stage = 'answered' AND updated < ?1`, before.UnixMilli())
}
