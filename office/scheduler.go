package office

import (
	"context"
	"errors"
	"fmt"
	"time"

	"deskforce/office/backoff"
	"deskforce/office/ledger"
	"deskforce/office/progress"
	"deskforce/office/schedule"
	"deskforce/office/work"
	"deskforce/storage"
)

const (
	// punctual is how long after its time a run may start without being late.
	punctual = 2 * time.Minute
	// lookUpTime bounds the questions to the workspace before one run.
	lookUpTime = 20 * time.Second
)

// keepSchedules fires each schedule when it is due, until ctx ends. It sleeps
// on one timer, and looks again when a template or the company changes.
func (o *Office) keepSchedules(ctx context.Context) {
	changed, stop := o.db.Signal(func(changes storage.Changes) bool { return changes.Office })
	defer stop()
	started, retry := o.config.Now(), o.config.Backoff
	for {
		next, err := o.fireDue(ctx, started)
		if ctx.Err() != nil {
			return
		}
		if err == nil {
			retry = o.config.Backoff
		} else {
			o.config.Log.Warn("a scheduled run could not start; trying again", "error", err)
			if again := o.config.Now().Add(retry); next.IsZero() || again.Before(next) {
				next = again
			}
			retry = backoff.Next(retry)
		}
		var due <-chan time.Time
		if !next.IsZero() {
			due = time.After(next.Sub(o.config.Now()))
		}
		select {
		case <-due:
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

// fireDue fires the schedules that are due, and returns when the next one is,
// or the zero time. One that meets an error stays due. While the office is
// paused only digests and reminders fire, and the rest wait as they do through downtime.
func (o *Office) fireDue(ctx context.Context, started time.Time) (next time.Time, err error) {
	now := o.config.Now()
	due, err := o.db.DueTemplates(now)
	errs := []error{err}
	for _, t := range due {
		if !t.Free() && o.db.Company().Settings.Paused {
			continue
		}
		late := t.Schedule.Next.Before(started) || now.Sub(t.Schedule.Next) > punctual
		if err := o.fire(ctx, t, late); err != nil {
			errs = append(errs, fmt.Errorf("template %d: %w", t.ID, err))
		}
	}
	next, err = o.db.NextDue(now)
	return next, errors.Join(append(errs, err)...)
}

// fire runs, skips or suspends a due schedule. That and the move to its next
// run are one transaction, so a crash can neither double a run nor lose one.
func (o *Office) fire(ctx context.Context, due *work.Template, late bool) error {
	ctx, cancel := context.WithTimeout(ctx, lookUpTime)
	defer cancel()
	person, err := o.config.Workspace.Person(ctx, due.Creator)
	if err != nil {
		return err
	}
	creator := Actor{Person: person}
	if person.Guest {
		if creator.Rooms, err = o.config.Workspace.RoomsOf(ctx, person); err != nil {
			return err
		}
	}
	room, err := o.config.Workspace.Room(ctx, due.Room.ID)
	gone := errors.Is(err, work.ErrGone)
	if err != nil && !gone {
		return err
	}
	return o.db.Write(func(tx *storage.Tx) error {
		t, err := tx.Template(due.ID)
		switch {
		case errors.Is(err, storage.ErrNotFound):
			return nil
		case err != nil:
			return err
		case !t.Schedule.Next.Equal(due.Schedule.Next) || t.Creator != due.Creator || t.Room.ID != due.Room.ID:
			return nil // it was edited meanwhile, which has the scheduler look again
		case gone:
			return suspend(tx, t, "its channel is gone, or Deskforce is no longer in it")
		case !o.isClient(tx.Company(), person):
			return suspend(tx, t, "its creator is no longer a client")
		}
		if room.Private && !t.Room.Private {
			if err := o.makePrivate(tx, room.ID); err != nil {
				return err
			}
		}
		t.Room = room
		return o.runAndMoveOn(tx, t, creator, late)
	})
}

func (o *Office) runAndMoveOn(tx *storage.Tx, t *work.Template, creator Actor, late bool) error {
	err := o.run(tx, t, creator, late)
	if refusal, ok := errors.AsType[*work.Refusal](err); ok {
		text := fmt.Sprintf("This run of “%s” was skipped. %s", t.Name, refusal.Text)
		err = tx.Notify(work.Notice{Room: t.Room.ID, Text: &work.TextNotice{Text: text}})
	}
	if err != nil {
		return err
	}
	s := &t.Schedule
	s.Last = o.config.Now()
	s.Next, err = schedule.Next(s.Line, s.Zone, s.Last)
	switch {
	case err != nil:
		return suspend(tx, t, err.Error())
	case s.Next.IsZero() && t.Free(): // with no run left, nothing of it is worth keeping
		return tx.DeleteTemplate(t.ID)
	case s.Next.IsZero():
		*s = work.Schedule{}
	}
	return tx.SaveTemplate(t)
}

// suspend stops a schedule and tells the admins, who learn no private name by it.
func suspend(tx *storage.Tx, t *work.Template, why string) error {
	t.Schedule.Suspended = why
	if err := tx.SaveTemplate(t); err != nil {
		return err
	}
	text := fmt.Sprintf("The schedule of “%s” is suspended: %s. To resume it, edit and save it in /deskforce templates.", t.Name, why)
	if t.Room.Private {
		text = fmt.Sprintf("A schedule of a private conversation is suspended: %s. An admin who is in it can resume it in /deskforce templates.", why)
	}
	return tx.Notify(work.Notice{Admins: true, Text: &work.TextNotice{Text: text}})
}

// TrialRun runs a template now as its schedule would, which stays as it is.
func (o *Office) TrialRun(a Actor, id work.TemplateID) (t *work.Template, err error) {
	err = o.write(a, func(tx *storage.Tx) (err error) {
		if t, err = o.template(tx.Queries, tx.Company(), a, Use, id); err != nil {
			return err
		}
		if tx.Company().Settings.Paused && !t.Free() {
			return &work.Refusal{Text: "The office is paused, so nothing would run. It has to be resumed first.", AskAdmin: true}
		}
		if err := o.checkRate(tx, a.Person); err != nil {
			return err
		}
		return o.run(tx, t, a, false)
	})
	return t, err
}

// run starts an unattended run of a template. A refusal says why it cannot, and
// means that nothing was changed.
func (o *Office) run(tx *storage.Tx, t *work.Template, client Actor, late bool) error {
	if t.Digest {
		return o.postDigest(tx, t.Room.With(client.Guest), t.Schedule.Last, late)
	}
	if t.Reminder != nil {
		reminder := *t.Reminder
		reminder.Late = late
		return tx.Notify(work.Notice{Room: t.Room.ID, Reminder: &reminder})
	}
	if err := o.checkCap(tx, t); err != nil {
		return err
	}
	waiting, err := predecessor(tx, t)
	if err != nil {
		return err
	}
	order, err := orderFrom(tx.Queries, tx.Company(), t, t.Room)
	if err != nil {
		return err
	}
	order.PlanFirst = new(false)
	r, err := o.addRequest(tx, client, order)
	if err != nil {
		return err
	}
	if waiting != nil {
		waiting.Tell("The next run is due, so this one is wrapped up with what there is.")
		if err := errors.Join(waiting.WrapUp(tx.Company()), progress.Save(tx, waiting, o.config.Now())); err != nil {
			return err
		}
	}
	r.Scheduled, r.Late, r.Zone = true, late, t.Schedule.Zone
	r.Opened()
	return progress.Save(tx, r, o.config.Now())
}

// checkCap refuses a run whose first call the monthly cap would stop.
func (o *Office) checkCap(tx *storage.Tx, t *work.Template) error {
	c := tx.Company()
	spent, _, err := tx.Spending(work.Month(o.config.Now()))
	spec := ledger.Spec(c, c.ModelOf(ownerOf(c, t), o.config.DefaultModel))
	if err == nil && !ledger.CanAfford(spec, c.Settings.MonthlyCap-spent) {
		return work.Refuse("The office is at its monthly cap: %s of %s is spent. An admin can raise it with /deskforce settings.", spent, c.Settings.MonthlyCap)
	}
	return err
}

// predecessor returns a template's last unattended run if that only waits on a
// person, and refuses if it is still working.
func predecessor(tx *storage.Tx, t *work.Template) (waiting *work.Request, err error) {
	runs, err := tx.ActiveRuns(t.ID)
	for _, r := range runs {
		switch {
		case !r.Scheduled:
		case r.Unconfirmed != "":
			return nil, work.Refuse("The run before it still waits for Confirm.")
		case r.Busy() || !r.CanWrapUp():
			return nil, work.Refuse("The run before it is still working.")
		default:
			waiting = r
		}
	}
	return waiting, err
}
