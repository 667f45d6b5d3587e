package office

import (
	"cmp"
	"time"

	"deskforce/office/work"
	"deskforce/storage"
)

// digestLines is how many requests each list of a digest names.
const digestLines = 8

// PostDigest sends a room the digest of the last day.
func (o *Office) PostDigest(a Actor, room work.Room) error {
	return o.write(a, func(tx *storage.Tx) error {
		if err := o.authorise(tx.Company(), a, Use, nil); err != nil {
			return err
		}
		return o.postDigest(tx, room.With(a.Guest), time.Time{}, false)
	})
}

// ScheduleDigest gives a room a digest on a schedule, in place of any that it
// has. With none typed, it turns it off.
func (o *Office) ScheduleDigest(a Actor, room work.Room, when string) (t *work.Template, err error) {
	err = o.write(a, func(tx *storage.Tx) (err error) {
		if err := o.authorise(tx.Company(), a, Use, nil); err != nil {
			return err
		}
		switch t, err = tx.DigestOf(room.ID); {
		case err != nil:
			return err
		case t == nil && when == "":
			return work.Refuse("No digest is scheduled here. Start one with /deskforce digest every day at 9am.")
		case t == nil:
			t = &work.Template{Name: "Digest", Digest: true, Creator: a.ID, Room: room}
		}
		if err := o.mayChange(a, t); err != nil {
			return err
		}
		if when == "" {
			return tx.DeleteTemplate(t.ID)
		}
		if err := o.setSchedule(t, a, when); err != nil {
			return err
		}
		return tx.SaveTemplate(t)
	})
	return t, err
}

// postDigest queues the digest of what happened since a time, or else in the last day.
func (o *Office) postDigest(tx *storage.Tx, room work.Room, since time.Time, late bool) (err error) {
	now, settings := o.config.Now(), tx.Company().Settings
	d := &work.Digest{Since: cmp.Or(since, now.Add(-24*time.Hour)), Late: late, Paused: settings.Paused, Shared: room.Shared}
	if d.Delivered, err = digestList(tx.DeliveredFor(room, d.Since, digestLines)); err != nil {
		return err
	}
	if d.Running, err = digestList(tx.ActiveFor(room, false, digestLines)); err != nil {
		return err
	}
	if d.Waiting, err = digestList(tx.ActiveFor(room, true, digestLines)); err != nil {
		return err
	}
	if room.Shared {
		return tx.Notify(work.Notice{Room: room.ID, Digest: d})
	}
	d.Cap = settings.MonthlyCap
	if d.Spent, err = tx.SpentSince(d.Since); err != nil {
		return err
	}
	if d.Month, _, err = tx.Spending(work.Month(now)); err != nil {
		return err
	}
	return tx.Notify(work.Notice{Room: room.ID, Digest: d})
}

func digestList(requests []*work.Request, count int, err error) (work.DigestList, error) {
	list := work.DigestList{Count: count}
	for _, r := range requests {
		line := work.DigestLine{Title: r.Title(), Client: cmp.Or(r.ClientName, r.Client), Spent: r.Spent}
		if waits := r.Waits(); len(waits) > 0 {
			line.Wait = waits[0].Kind
		}
		list.Lines = append(list.Lines, line)
	}
	return list, err
}
