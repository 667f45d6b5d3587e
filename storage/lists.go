package storage

import (
	"time"

	"deskforce/office/work"
)

// seen is [work.Sight.Sees] for a row's room. Its arguments are the sight's
// Rooms, as a [doc], and Public.
const seen = "(room IN (SELECT value FROM json_each(CAST(? AS TEXT))) OR NOT private AND ?)"

// usable is [work.Room.UsableIn] for a row's room. Its arguments are the other
// room's ID and Shared.
const usable = "(room = ? OR NOT private AND NOT ?)"

// page returns a page of the rows that load finds for a condition, in an order.
func page[T any](q Queries, load func(string, ...any) ([]T, error), table, where, order string, number int, args ...any) (work.Page[T], error) {
	total, err := value[int](q, "SELECT count(*) FROM "+table+" "+where, args...)
	p := work.NewPage[T](number, total)
	if err != nil || total == 0 {
		return p, err
	}
	p.Items, err = load(where+" ORDER BY "+order+" LIMIT ? OFFSET ?", append(args, work.PageSize, p.Offset())...)
	return p, err
}

// active starts the condition of a list of active requests.
const active = "INDEXED BY requests_agenda WHERE active AND "

// Agenda fills in the lists of a person's agenda, each at the given page.
// Work that the monthly cap has stopped waits on every admin.
func (q Queries) Agenda(a *work.Agenda, sight work.Sight, waitingPage, runningPage int) (err error) {
	const theirs = "(waiting AND (client = ? OR stalled AND ?))"
	args := []any{doc{sight.Rooms}, sight.Public, a.Person, a.Admin && !a.Paused}
	if a.Waiting, err = page(q, q.requests, "requests", active+seen+" AND "+theirs, "id DESC", waitingPage, args...); err != nil {
		return err
	}
	if a.Running, err = page(q, q.requests, "requests", active+seen+" AND NOT "+theirs, "id DESC", runningPage, args...); err != nil {
		return err
	}
	a.Elsewhere, err = value[int](q, "SELECT count(*) FROM requests "+active+seen+" IS NOT TRUE", doc{sight.Rooms}, sight.Public)
	return err
}

// OnTheFloor returns the newest requests that have a running round, and the
// newest that only wait on a person: so many of each.
func (q Queries) OnTheFloor(limit int) ([]*work.Request, error) {
	busy, err := q.requests("WHERE busy AND active ORDER BY id DESC LIMIT ?", limit)
	if err != nil {
		return nil, err
	}
	waiting, err := q.requests(active+"(waiting OR stalled) AND NOT busy ORDER BY id DESC LIMIT ?", limit)
	return append(busy, waiting...), err
}

// ActiveFor returns the newest active requests that do, or do not, wait on a
// person and that may be shown in a room, with how many there are anywhere.
func (q Queries) ActiveFor(room work.Room, waiting bool, limit int) ([]*work.Request, int, error) {
	return q.shownIn(room, limit, active+"waiting = ?", waiting)
}

// DeliveredFor is like [Queries.ActiveFor], for those reported or answered since a time.
func (q Queries) DeliveredFor(room work.Room, since time.Time, limit int) ([]*work.Request, int, error) {
	return q.shownIn(room, limit, "WHERE id IN (SELECT request FROM deliveries WHERE at >= ?)", since.UnixMilli())
}

func (q Queries) shownIn(room work.Room, limit int, where string, arg any) ([]*work.Request, int, error) {
	all, err := value[int](q, "SELECT count(*) FROM requests "+where, arg)
	if err != nil {
		return nil, 0, err
	}
	shown, err := q.requests(where+" AND "+usable+" ORDER BY id DESC LIMIT ?", arg, room.ID, room.Shared, limit)
	return shown, all, err
}
