package progress

import (
	"slices"
	"time"

	"deskforce/office/work"
	"deskforce/storage"
)

// rivals returns a test of whether two requests of a project may not be active at once. In one of the
// office's own projects no two may, and in an added repository no two on the same branch.
func rivals(tx *storage.Tx, project string) (func(branch, other string) bool, error) {
	p, err := tx.Project(project)
	return func(branch, other string) bool { return p.Remote == "" || branch != "" && branch == other }, err
}

// enter gives a request its project, or a place in the queue for it.
func enter(tx *storage.Tx, r *work.Request) error {
	active, err := tx.ActiveIn(r.Project)
	if err != nil {
		return err
	}
	clash, err := rivals(tx, r.Project)
	if err != nil {
		return err
	}
	r.Place = work.Holding
	if slices.ContainsFunc(active, func(s storage.Standing) bool {
		return s.Request != r.ID && s.Place != work.Outside && clash(r.Branch, s.Branch)
	}) {
		r.Place = work.InQueue
	}
	return nil
}

// admit lets in, oldest first, each queued request of a project that no rival is ahead of.
func admit(tx *storage.Tx, project string, now time.Time) error {
	active, err := tx.ActiveIn(project)
	if err != nil || len(active) == 0 {
		return err
	}
	clash, err := rivals(tx, project)
	if err != nil {
		return err
	}
	holders := slices.DeleteFunc(slices.Clone(active), func(s storage.Standing) bool { return !s.Place.Holds() })
	for _, s := range active {
		if s.Place != work.InQueue || slices.ContainsFunc(holders, func(h storage.Standing) bool { return clash(s.Branch, h.Branch) }) {
			continue
		}
		holders = append(holders, s)
		err := Update(tx, s.Request, now, func(r *work.Request) error {
			if r.Place == work.InQueue {
				r.Place = work.Holding
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
