package work

// PageSize is how many items a [Page] holds.
const PageSize = 10

// A Page is one part of a list.
type Page[T any] struct {
	Items  []T
	Number int // from 0
	Total  int // items in the whole list
}

// NewPage returns the page with this number, still without its items. If the
// list has shrunk since the number was given out, it is the last page.
func NewPage[T any](number, total int) Page[T] {
	return Page[T]{Number: max(min(number, (total-1)/PageSize), 0), Total: total}
}

// PageOf returns a page of a list that is all in memory.
func PageOf[T any](all []T, number int) Page[T] {
	p := NewPage[T](number, len(all))
	p.Items = all[p.Offset():min(p.Offset()+PageSize, len(all))]
	return p
}

// Offset is the number of items on earlier pages.
func (p Page[T]) Offset() int { return p.Number * PageSize }
