package agent

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"time"

	"deskforce/office/backoff"
	"deskforce/office/ledger"
	"deskforce/office/model"
	"deskforce/office/work"
	"deskforce/storage"
)

const (
	maxSetbacks = 8                // failed calls in a row before the round fails
	longestWait = 30 * time.Minute // that a provider may ask for
)

// errSteered says that a call was not made, because there is steering to add to it.
var errSteered = errors.New("steering has arrived")

// A modelCall is one reply that a round wants.
type modelCall struct {
	kind     work.RoundKind
	employee work.EmployeeID
	request  model.Request
	cuts     int  // how many replies of its conversation ran into the output limit
	steered  bool // it must not be made while there is steering that it lacks
	// take gathers what comes of the reply, which is stored with its cost.
	take func(reply model.Reply, cost work.Money)
}

// callModel gets a reply within the money, trying again after rate limits and outages.
// If the round has to wait for a person, it is parked and [ErrOver] is returned.
func (s *runner) callModel(ctx context.Context, wanted modelCall) error {
	name := s.DB.Company().Employee(wanted.employee).Name
	if wanted.kind == s.round.Kind {
		name = s.round.Speaker
	}
	wanted.request.Label = fmt.Sprintf("request=%d&task=%d&employee=%s&round=%s", s.r.ID, s.round.Task, url.QueryEscape(name), wanted.kind)
	wanted.request.CacheKey = "deskforce-" + s.DB.Company().ID
	for {
		if err := backoff.Sleep(ctx, s.round.RetryAt.Sub(s.Now())); err != nil {
			return err
		}
		answered, wake, err := s.try(ctx, wanted)
		if answered || err != nil {
			return err
		}
		if wake != nil {
			select {
			case <-wake:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
}

// try calls the model once, within the provider's number of calls in flight. If
// the money is tied up in other calls, it returns what to wait for instead.
func (s *runner) try(ctx context.Context, wanted modelCall) (answered bool, wake <-chan struct{}, err error) {
	slots := s.slots[model.Provider(wanted.request.Model)]
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return false, nil, ctx.Err()
	}
	call := work.Call{Request: s.r.ID, Round: s.round.ID, Kind: wanted.kind, Employee: wanted.employee, Model: wanted.request.Model, Began: s.Now()}
	grant, wake, err := s.reserve(&call, wanted)
	if err != nil || wake != nil {
		return false, wake, err
	}
	wanted.request.MaxOutput, wanted.request.TimeLimit = grant.Output, grant.TimeLimit
	reply, failure := s.send(ctx, wanted.request)
	if failure == nil {
		grant.Answered(&call, reply)
		wanted.take(reply, call.Cost)
		s.edit(func(round *work.Round) { round.Setbacks, round.Problem, round.RetryAt = 0, "", time.Time{} })
		return true, nil, s.settle(ctx, call)
	}
	grant.Failed(&call, failure, s.Now())
	again := s.setBack(failure)
	if err := s.settle(ctx, call); err != nil || again {
		return false, nil, err
	}
	return false, nil, failure
}

// send calls the model. A panic on the way is a failed call, so that the
// reservation is settled all the same.
func (s *runner) send(ctx context.Context, request model.Request) (reply model.Reply, failure *model.Error) {
	defer func() {
		if p := recover(); p != nil {
			failure = &model.Error{Kind: model.Rejected, CutOff: true, Message: fmt.Sprintf("a bug in Deskforce stopped it (%v)", p)}
		}
	}()
	ctx, done := s.inFlight(ctx)
	defer done()
	reply, err := s.Models.Call(ctx, request)
	if err != nil && !errors.As(err, &failure) {
		failure = &model.Error{Kind: model.Rejected, Message: err.Error()}
	}
	return reply, failure
}

// inFlight returns the context of a model call, which outlasts the office's by
// [Config.Drain]. Until done is called, the office keeps noting that it is alive.
func (s *runner) inFlight(round context.Context) (call context.Context, done func()) {
	call, cancel := context.WithCancel(context.WithoutCancel(round))
	var watcher sync.WaitGroup
	watcher.Go(func() {
		defer cancel()
		pulse := time.NewTicker(ledger.Pulse)
		defer pulse.Stop()
		var drained <-chan time.Time
		for stopping := round.Done(); ; {
			select {
			case <-pulse.C:
				s.noteAlive()
			case <-stopping:
				if errors.Is(context.Cause(round), ErrOver) {
					return
				}
				s.log.Info("stopping once a model call has finished; a second signal stops at once", "within", s.Drain)
				stopping, drained = nil, time.After(s.Drain)
			case <-drained:
				return
			case <-call.Done():
				return
			}
		}
	})
	return call, func() {
		cancel()
		watcher.Wait()
	}
}

// noteAlive writes once in each period, however many calls are open.
func (a *Agent) noteAlive() {
	now := a.Now()
	period := now.UnixNano() / int64(ledger.Pulse)
	if a.pulsed.Swap(period) == period {
		return
	}
	if err := a.DB.Write(func(tx *storage.Tx) error { return tx.NoteAlive(now) }); err != nil {
		a.Log.Warn("cannot note that calls are still open", "error", err)
	}
}

// reserve stores what the runner has gathered and sets money aside for a call.
func (s *runner) reserve(call *work.Call, wanted modelCall) (grant ledger.Grant, wake <-chan struct{}, err error) {
	need := ledger.Need{Input: wanted.request.MostTokens(), Output: wanted.request.MaxOutput, Cuts: wanted.cuts}
	steered := false
	err = s.store(func(tx *storage.Tx, r *work.Request, round *work.Round) (err error) {
		month := work.Month(call.Began)
		if tx.Company().Settings.Paused {
			r.Park(round, work.Paused, month)
			return nil
		}
		steered = wanted.steered && r.Steered(round)
		if steered {
			return nil
		}
		grant, err = ledger.Reserve(tx, r, call, need, r.ModelOf(tx.Company(), r.Owner(), s.DefaultModel))
		switch {
		case err != nil || grant.Output > 0:
		case grant.Wait && grant.Cap:
			wake = s.settled.next(anyRequest)
		case grant.Wait:
			wake = s.settled.next(r.ID)
		case grant.Cap:
			r.Park(round, work.Capped, month)
		default:
			r.Park(round, work.Unfunded, month)
		}
		return err
	})
	if err == nil && steered {
		err = errSteered
	}
	return grant, wake, err
}

// setBack notes a failed call, and reports whether it is to be tried again.
func (s *runner) setBack(failure *model.Error) bool {
	passing := failure.Kind == model.Busy || failure.Kind == model.Outage
	if !passing || s.round.Setbacks >= maxSetbacks || failure.RetryAfter > longestWait {
		return false
	}
	at := s.Now().Add(max(failure.RetryAfter, min(s.Backoff<<s.round.Setbacks, time.Minute)))
	s.log.Warn("model call failed; trying again", "error", failure.Message, "at", at)
	s.edit(func(round *work.Round) {
		round.Setbacks++
		round.Problem, round.RetryAt = failure.Message, at
	})
	return true
}

// settle stores a call's cost, with what comes of its reply if the round still runs.
func (s *runner) settle(ctx context.Context, call work.Call) error {
	s.log.Debug("model call", "model", call.Model, "outcome", call.Outcome, "tokens", call.Usage.Total(), "cost", call.Cost.Decimal())
	return s.persist(ctx, func(tx *storage.Tx, r *work.Request, _ *work.Round) error {
		tx.After(func() { s.settled.fire(r.ID) })
		return ledger.Settle(tx, r, call)
	})
}

// anyRequest stands for the calls of the whole office.
const anyRequest work.RequestID = 0

// signals wakes the calls that wait for others to settle.
type signals struct {
	mu      sync.Mutex
	waiting map[work.RequestID]chan struct{}
}

// next returns a channel that is closed when a call of the request next settles.
func (s *signals) next(id work.RequestID) <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting == nil {
		s.waiting = map[work.RequestID]chan struct{}{}
	}
	if s.waiting[id] == nil {
		s.waiting[id] = make(chan struct{})
	}
	return s.waiting[id]
}

func (s *signals) fire(id work.RequestID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range []work.RequestID{id, anyRequest} {
		if waiting := s.waiting[id]; waiting != nil {
			close(waiting)
			delete(s.waiting, id)
		}
	}
}
