package agent

import (
	"log/slog"
	"maps"
	"slices"

	"deskforce/office/model"
	"deskforce/office/project"
	"deskforce/office/work"
	"deskforce/storage"
)

// A sitting is one round in memory, for as long as it runs. What it does is
// gathered here and stored by its next step. After an error it is thrown away,
// and the round carries on from the database.
type sitting struct {
	*Agent
	log  *slog.Logger
	turn int

	// As of the last step. They are shared, so only an effect may change them.
	r     *work.Request
	round *work.Round

	talk      conversation
	draft     *project.Draft         // what the employee sees: the base, attachments, and own
	own       map[string]work.Change // the round's changes, by path
	handedOff int                    // how many hand-offs it had made before the newest reply

	unsaved map[string]work.Change
	effects []effect
	noted   []string     // the notes among the effects
	links   []string     // on the pages that it has fetched
	images  []model.Part // to show once the reply's calls all have their results
	visible bool         // an effect changes what people see, or what may run
}

// An effect is a change to the round's records.
type effect func(tx *storage.Tx, r *work.Request, round *work.Round) error

// edit changes the round's own bookkeeping: at once for the sitting, and in the
// database with the next step.
func (s *sitting) edit(change func(*work.Round)) {
	own := *s.round
	own.HandOffs, own.Replaced = slices.Clip(own.HandOffs), slices.Clip(own.Replaced)
	change(&own)
	s.round = &own
	s.effects = append(s.effects, func(_ *storage.Tx, _ *work.Request, round *work.Round) error {
		change(round)
		return nil
	})
}

// write records a change that has been made to the draft.
func (s *sitting) write(c work.Change) {
	if s.unsaved == nil {
		s.unsaved = map[string]work.Change{}
	}
	s.own[c.Path], s.unsaved[c.Path] = c, c
}

// store makes one step of all that the sitting has gathered, followed by last.
// It returns [ErrOver] if the round was not running, or is not afterwards.
func (s *sitting) store(last effect) error { return s.step(nil, last) }

// step is store with a first part that is kept even if the round's turn is over.
func (s *sitting) step(always, last effect) error {
	var stored *work.Request
	err := s.DB.Write(func(tx *storage.Tx) error {
		r, err := tx.Request(s.r.ID)
		if err != nil {
			return err
		}
		stored = r
		round := r.Round(s.round.ID)
		effects := []effect{always}
		if round.Runs(s.turn) {
			effects = slices.Concat(effects, s.effects, []effect{s.storeWork, last})
		} else if always == nil {
			return ErrOver
		}
		for _, apply := range effects {
			if apply == nil {
				continue
			}
			if err := apply(tx, r, round); err != nil {
				return err
			}
		}
		if s.visible || r.HasNotices() || !round.Runs(s.turn) {
			return s.save(tx, r)
		}
		return tx.SaveProgress(r, s.Now())
	})
	if err != nil {
		return err
	}
	s.r, s.round = stored, stored.Round(s.round.ID)
	s.talk.stored, s.unsaved, s.effects, s.noted, s.visible = len(s.talk.turns), nil, nil, nil, false
	if !s.round.Runs(s.turn) {
		return ErrOver
	}
	return nil
}

// storeWork stores the new turns and the new changes to the draft.
func (s *sitting) storeWork(tx *storage.Tx, r *work.Request, round *work.Round) error {
	if err := s.talk.store(tx, r.ID, round.Conversation); err != nil {
		return err
	}
	return tx.AddToDraft(r.ID, round.Task, slices.Collect(maps.Values(s.unsaved))...)
}

func (s *sitting) task() *work.Task { return s.r.Task(s.round.Task) }
