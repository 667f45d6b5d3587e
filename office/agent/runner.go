package agent

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"

	"deskforce/office/backoff"
	"deskforce/office/progress"
	"deskforce/office/project"
	"deskforce/office/tools"
	"deskforce/office/work"
	"deskforce/storage"
)

// A runner is one attempt at a round, in memory. What it does is gathered here
// and stored by its next transaction. After an error it is thrown away, and the
// round carries on from the database.
type runner struct {
	*Agent
	log     *slog.Logger
	attempt int

	// As of the last transaction. They are shared, so only a record may change them.
	r     *work.Request
	round *work.Round

	talk      conversation
	draft     *project.Draft         // what the employee sees: the base, attachments, and own
	own       map[string]work.Change // the round's changes, by path
	scratch   []work.Change          // the chat's files, as they were laid in the draft
	handedOff int                    // how many hand-offs it had made before the newest reply
	resources tools.Resources

	unsaved map[string]work.Change
	records []tools.Record
	visible bool // a record changes what people see, or what may run
}

// record has a change stored by the next transaction, if the round still runs.
func (s *runner) record(change tools.Record) { s.records = append(s.records, change) }

// edit changes the round's own bookkeeping: at once for the runner, and in the
// database with the next transaction.
func (s *runner) edit(change func(*work.Round)) {
	own := *s.round
	change(&own)
	s.round = &own
	s.record(func(_ *storage.Tx, _ *work.Request, round *work.Round) error {
		change(round)
		return nil
	})
}

// write notes changes that have been made to the draft.
func (s *runner) write(changes ...work.Change) {
	if s.unsaved == nil {
		s.unsaved = map[string]work.Change{}
	}
	for _, c := range changes {
		if c.Mode == work.KeepMode && !c.Deleted {
			c.Mode = s.own[c.Path].Mode // it takes the place of any change that set one
		}
		s.own[c.Path], s.unsaved[c.Path] = c, c
	}
}

// store makes one transaction of all that the runner has gathered, followed by
// last. It returns [ErrOver] if the round was not running, or is not afterwards.
func (s *runner) store(last tools.Record) error { return s.transact(nil, last) }

// persist is store for what has been paid for or has happened outside. That part
// is stored even if the attempt is over, and is held for as long as the database
// cannot be written.
func (s *runner) persist(ctx context.Context, always tools.Record) error {
	s.visible = true
	for wait := s.Backoff; ; wait = backoff.Next(wait) {
		err := s.transact(always, nil)
		if !storage.Unwritable(err) {
			return err
		}
		s.log.Error("cannot store a result; holding it", "error", err)
		if stopped := backoff.Sleep(ctx, wait); stopped != nil {
			return cmp.Or(err, stopped)
		}
	}
}

func (s *runner) transact(always, last tools.Record) error {
	var stored *work.Request
	err := s.DB.Write(func(tx *storage.Tx) error {
		r, err := tx.Request(s.r.ID)
		if err != nil {
			return err
		}
		stored = r
		round := r.Round(s.round.ID)
		records := []tools.Record{always}
		if round.Runs(s.attempt) {
			records = slices.Concat(records, s.records, []tools.Record{s.storeWork, last})
		} else if always == nil {
			return ErrOver
		}
		for _, apply := range records {
			if apply == nil {
				continue
			}
			if err := apply(tx, r, round); err != nil {
				return err
			}
		}
		if s.visible || r.HasNotices() || !round.Runs(s.attempt) {
			return progress.Save(tx, r, s.Now())
		}
		return tx.SaveProgress(r, s.Now())
	})
	if err != nil {
		return err
	}
	s.r, s.round = stored, stored.Round(s.round.ID)
	s.talk.stored, s.unsaved, s.records, s.visible = len(s.talk.messages), nil, nil, false
	if !s.round.Runs(s.attempt) {
		return ErrOver
	}
	return nil
}

// storeWork stores the new messages and the new changes to the draft.
func (s *runner) storeWork(tx *storage.Tx, r *work.Request, round *work.Round) error {
	if err := s.talk.store(tx, r.ID, round.Conversation); err != nil {
		return err
	}
	return tx.AddToDraft(r.ID, round.Task, slices.Collect(maps.Values(s.unsaved))...)
}

func (s *runner) task() *work.Task { return s.r.Task(s.round.Task) }
