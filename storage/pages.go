package storage

import (
	"crypto/sha256"
	"encoding/base64"
	"strings"

	"deskforce/office/memo"
	"deskforce/office/work"
)

// A decodedPage is shared, and never changed.
type decodedPage struct {
	requestPage
	size int // as stored
}

// decodedPages remembers pages by the hash of their content. It therefore cannot go stale,
// whether a transaction is undone or a reader is a commit behind.
type decodedPages struct {
	memo.Cache[string, decodedPage]
}

func newDecodedPages() *decodedPages {
	return &decodedPages{memo.Cache[string, decodedPage]{Limit: 4 << 20, Size: func(p decodedPage) int { return p.size }}}
}

func (d *decodedPages) decode(hash string, data []byte) (decodedPage, error) {
	if p, known := d.Get(hash); known {
		return p, nil
	}
	p := decodedPage{size: len(data)}
	if err := (doc{&p.requestPage}).Scan(data); err != nil {
		return p, err
	}
	d.Put(hash, p)
	return p, nil
}

// pageHashes lists the hashes of a request's further pages, in a query on requests.
// Most have none, and are spared the sorting.
const pageHashes = `iif(EXISTS (SELECT 1 FROM request_pages WHERE request = requests.id),
	(SELECT group_concat(hash, ' ' ORDER BY number) FROM request_pages WHERE request = requests.id), '')`

// withAllPages completes a request that was read with these [pageHashes].
func (q Queries) withAllPages(r *work.Request, hashes string) (*work.Request, error) {
	for hash := range strings.FieldsSeq(hashes) {
		p, known := q.pages.Get(hash)
		if !known {
			return q.wholeRequest(r.ID)
		}
		p.copyInto(r)
	}
	return r, nil
}

// wholeRequest reads a request with its pages in one statement, so that no commit falls between them.
func (q Queries) wholeRequest(id work.RequestID) (*work.Request, error) {
	type row struct {
		number int
		hash   string
		data   []byte
	}
	rows, err := list(q, func(r *row) []any { return []any{&r.number, &r.hash, &r.data} },
		"SELECT 0, '', doc FROM requests WHERE id = ?1 UNION ALL SELECT number, hash, doc FROM request_pages WHERE request = ?1 ORDER BY 1", id)
	own, err := first(rows, err)
	if err != nil {
		return nil, err
	}
	r := &work.Request{ID: id}
	if err := (doc{r}).Scan(own.data); err != nil {
		return nil, err
	}
	for _, row := range rows[1:] {
		p, err := q.pages.decode(row.hash, row.data)
		if err != nil {
			return nil, err
		}
		p.copyInto(r)
	}
	return r, nil
}

// savePages stores those of a request's further pages that have changed.
func (tx *Tx) savePages(r *work.Request) error {
	listed, err := value[string](tx.Queries, "SELECT "+pageHashes+" FROM requests WHERE id = ?", r.ID)
	if err != nil {
		return err
	}
	hashes, count := strings.Fields(listed), pageCount(r)
	for number := 1; number < count; number++ {
		var stored string
		if number <= len(hashes) {
			stored = hashes[number-1]
		}
		if err := tx.savePage(r.ID, number, pageOf(r, number), stored); err != nil {
			return err
		}
	}
	if len(hashes) < max(count, 1) {
		return nil
	}
	return tx.exec("DELETE FROM request_pages WHERE request = ? AND number >= ?", r.ID, count)
}

// savePage stores a page in place of the one with the given hash, unless they are the same.
func (tx *Tx) savePage(id work.RequestID, number int, p requestPage, stored string) error {
	if before, known := tx.pages.Get(stored); known && before.untouched(p) {
		return nil
	}
	data, err := doc{p}.encode()
	if err != nil {
		return err
	}
	sum := sha256.Sum256(data)
	hash := base64.RawStdEncoding.EncodeToString(sum[:])
	if _, err := tx.pages.decode(hash, data); err != nil || hash == stored {
		return err
	}
	tx.After(func() { tx.pages.Forget(stored) })
	return tx.exec("INSERT OR REPLACE INTO request_pages VALUES (?, ?, ?, ?)", id, number, hash, data)
}

// pagesOf begins a query in which pages(id, page) has each page of the requests that match, as text.
func pagesOf(where string) string {
	return `WITH matching AS (SELECT id, doc FROM requests WHERE ` + where + `), pages(id, page) AS (
		SELECT id, CAST(doc AS TEXT) FROM matching UNION ALL
		SELECT id, CAST(further.doc AS TEXT) FROM matching CROSS JOIN request_pages AS further ON request = id) `
}
