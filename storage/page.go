package storage

import (
	"bytes"
	"slices"
	"unsafe"

	"deskforce/office/work"
)

// pageLength is how many records of each list a page holds. An ordinary request has one page.
const pageLength = 12

// A requestPage is a stretch of each list of a request that grows with its work. The first is in
// the request's document, and the others are rows of their own, so that a transaction
// decodes and writes what it changes, however long the request has become.
type requestPage struct {
	Tasks     []*work.Task     `json:"tasks,omitzero"`
	Rounds    []*work.Round    `json:"rounds,omitzero"`
	Questions []*work.Question `json:"questions,omitzero"`
	Remarks   []*work.Remark   `json:"remarks,omitzero"`
}

func pageCount(r *work.Request) int {
	return (max(len(r.Tasks), len(r.Rounds), len(r.Questions), len(r.Remarks)) + pageLength - 1) / pageLength
}

func pageOf(r *work.Request, number int) requestPage {
	return requestPage{stretch(r.Tasks, number), stretch(r.Rounds, number), stretch(r.Questions, number), stretch(r.Remarks, number)}
}

func stretch[T any](records []T, number int) []T {
	if len(records) <= number*pageLength {
		return nil
	}
	return records[number*pageLength : min(len(records), (number+1)*pageLength)]
}

// withFirstPage returns r as its own document holds it.
func withFirstPage(r work.Request) *work.Request {
	p := pageOf(&r, 0)
	r.Tasks, r.Rounds, r.Questions, r.Remarks = p.Tasks, p.Rounds, p.Questions, p.Remarks
	return &r
}

// copyInto appends copies of the page's records to r. They share their lists with the originals.
func (p requestPage) copyInto(r *work.Request) {
	r.Tasks, r.Rounds = appendCopies(r.Tasks, p.Tasks), appendCopies(r.Rounds, p.Rounds)
	r.Questions, r.Remarks = appendCopies(r.Questions, p.Questions), appendCopies(r.Remarks, p.Remarks)
}

func appendCopies[T any](to, records []*T) []*T {
	copies := make([]T, len(records))
	for i, record := range records {
		copies[i] = *record
		to = append(to, &copies[i])
	}
	return to
}

// untouched reports whether another page still holds the copies that [requestPage.copyInto] made of this one's records.
func (p requestPage) untouched(other requestPage) bool {
	return slices.EqualFunc(p.Tasks, other.Tasks, sameMemory) && slices.EqualFunc(p.Rounds, other.Rounds, sameMemory) &&
		slices.EqualFunc(p.Questions, other.Questions, sameMemory) && slices.EqualFunc(p.Remarks, other.Remarks, sameMemory)
}

// sameMemory is == for records that hold lists, at a fiftieth of the cost of reflect.DeepEqual.
// It takes an equal text or list at another address for a change, which costs only a write.
func sameMemory[T any](a, b *T) bool {
	memory := func(record *T) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(record)), unsafe.Sizeof(*record)) }
	return bytes.Equal(memory(a), memory(b))
}
