// Package engine runs the rounds that the database says are running.
//
// Every change to a request goes through [progress.Save], which applies the rules of
// package work in the same transaction. The engine watches commits: it starts a
// goroutine for each round that has become [work.Running], and stops the one of
// any round that no longer is. It keeps nothing else, so starting up and
// recovering from a crash are the same thing, and a request that waits costs no
// memory.
package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"deskforce/office/agent"
	"deskforce/office/backoff"
	"deskforce/office/inspect"
	"deskforce/office/ledger"
	"deskforce/office/mount"
	"deskforce/office/progress"
	"deskforce/office/work"
	"deskforce/storage"
)

// An Engine runs rounds.
type Engine struct {
	agent.Config
	agent     *agent.Agent
	mounter   *mount.Mounter
	inspector *inspect.Inspector

	mu      sync.Mutex
	running map[work.RequestID]map[attempt]context.CancelCauseFunc
	runners sync.WaitGroup
}

// An attempt is one spell of running of one round.
type attempt struct {
	round  work.RoundID
	number int
}

// New returns an engine, which does nothing until it is run.
func New(config agent.Config) *Engine {
	mounter := &mount.Mounter{DB: config.DB, Projects: config.Projects, Now: config.Now}
	inspector := &inspect.Inspector{DB: config.DB, Projects: config.Projects, Checker: config.Checker}
	return &Engine{
		Config: config, agent: agent.New(config, mounter, inspector), mounter: mounter, inspector: inspector,
		running: map[work.RequestID]map[attempt]context.CancelCauseFunc{},
	}
}

// Run carries on whatever was running, and then follows the database until ctx
// ends. It returns once every round has stopped, which lets model calls in flight
// finish first. A round that is stopped this way stays running in the database,
// and uses up none of its limits.
func (e *Engine) Run(ctx context.Context) {
	var unwatch func()
	for wait := e.Backoff; ; wait = backoff.Next(wait) {
		err := e.DB.Write(func(tx *storage.Tx) error {
			busy, err := e.recoverAll(tx)
			// From inside a transaction, so that no commit falls between the reading and the watching.
			tx.After(func() { unwatch = e.watch(ctx, busy) })
			return err
		})
		if err == nil {
			break
		}
		e.Log.Error("cannot resume work; trying again", "error", err)
		if backoff.Sleep(ctx, wait) != nil {
			return
		}
	}
	e.runners.Go(func() { e.runLaterCalls(ctx) })
	e.wakeMonthly(ctx)
	unwatch()
	e.runners.Wait()
}

// recoverAll settles the model calls that a crash left open, puts in doubt the
// outside actions that it cut off, and returns the requests that have rounds to run.
func (e *Engine) recoverAll(tx *storage.Tx) ([]*work.Request, error) {
	open, err := tx.OpenCalls()
	if err != nil {
		return nil, err
	}
	for _, call := range open {
		if err := progress.Update(tx, call.Request, e.Now(), func(r *work.Request) error { return ledger.Abandon(tx, r, call, e.Now()) }); err != nil {
			return nil, err
		}
	}
	cut, err := tx.OutsideCallsUnderWay()
	if err != nil {
		return nil, err
	}
	for _, call := range cut {
		err := progress.Update(tx, call.Request, e.Now(), func(r *work.Request) error {
			r.Doubt(&call, "the office stopped while it ran")
			return progress.SaveCall(tx, r, &call)
		})
		if err != nil {
			return nil, err
		}
	}
	return tx.BusyRequests()
}

func (e *Engine) watch(ctx context.Context, busy []*work.Request) (unwatch func()) {
	for _, r := range busy {
		e.follow(ctx, r)
	}
	return e.DB.Watch(func(changes storage.Changes) {
		for _, r := range changes.Requests {
			e.follow(ctx, r)
		}
	})
}

// wakeMonthly wakes capped work now and as each month begins, until ctx ends.
func (e *Engine) wakeMonthly(ctx context.Context) {
	for {
		now := e.Now().UTC()
		wait := time.Date(now.Year(), now.Month()+1, 1, 0, 0, 0, 0, time.UTC).Sub(now)
		if err := e.DB.Write(func(tx *storage.Tx) error { return progress.Wake(tx, now, false) }); err != nil {
			e.Log.Error("cannot wake capped work; trying again", "error", err)
			wait = time.Minute
		}
		if backoff.Sleep(ctx, wait) != nil {
			return
		}
	}
}

// follow makes the request's goroutines match its running rounds.
func (e *Engine) follow(ctx context.Context, r *work.Request) {
	e.mu.Lock()
	defer e.mu.Unlock()
	attempts := e.running[r.ID]
	for a, stop := range attempts {
		if !r.Round(a.round).Runs(a.number) {
			stop(agent.ErrOver)
			delete(attempts, a)
		}
	}
	for _, round := range r.Rounds {
		a := attempt{round.ID, round.Attempt}
		if round.State != work.Running || attempts[a] != nil {
			continue
		}
		if attempts == nil {
			attempts = map[attempt]context.CancelCauseFunc{}
			e.running[r.ID] = attempts
		}
		ctx, stop := context.WithCancelCause(ctx)
		attempts[a] = stop
		e.runners.Go(func() { e.run(ctx, r, a) })
	}
	if len(attempts) == 0 {
		delete(e.running, r.ID)
	}
}

// run sees a round through one attempt. A fault fails that round alone. While the
// database cannot be written, as on a full disk, the round waits and tries again.
func (e *Engine) run(ctx context.Context, r *work.Request, a attempt) {
	round := r.Round(a.round)
	log := e.Log.With("request", r.ID, "task", round.Task, "round", round.Kind)
	for wait := e.Backoff; ; wait = backoff.Next(wait) {
		err := e.runOnce(ctx, r, round, log)
		if err == nil || ctx.Err() != nil || errors.Is(err, agent.ErrOver) {
			return
		}
		if !storage.Unwritable(err) {
			log.Warn("round failed", "error", err)
			err = e.fail(r.ID, a, err)
			if err == nil || errors.Is(err, agent.ErrOver) {
				return
			}
		}
		log.Error("cannot write the database; the round waits", "error", err)
		if backoff.Sleep(ctx, wait) != nil {
			return
		}
		if fresh, err := e.DB.Request(r.ID); err == nil {
			r, round = fresh, fresh.Round(a.round)
		}
		if !round.Runs(a.number) {
			return
		}
	}
}

func (e *Engine) runOnce(ctx context.Context, r *work.Request, round *work.Round, log *slog.Logger) (err error) {
	defer func() {
		if p := recover(); p != nil {
			log.Error("panic in a round", "panic", p, "stack", string(debug.Stack()))
			err = fmt.Errorf("a bug in Deskforce stopped it (%v); the log has the details", p)
		}
	}()
	switch round.Kind {
	case work.ChecksRound:
		return e.runChecks(ctx, r, round)
	case work.ReportRound:
		defer e.pack(r, log)
		return e.report(ctx, r, round)
	}
	return e.agent.Run(ctx, r, round, log)
}

// pack packs a project's objects after a report, when nobody waits for it.
func (e *Engine) pack(r *work.Request, log *slog.Logger) {
	if !r.HasBase {
		return
	}
	if err := e.Projects.Pack(r.Project); err != nil {
		log.Warn("the project's objects were not packed", "error", err)
	}
}

func (e *Engine) fail(id work.RequestID, a attempt, cause error) error {
	var stuck agent.Stuck
	return e.end(id, a, func(tx *storage.Tx, r *work.Request, round *work.Round) error {
		r.Fail(round, work.WithoutPaths(cause.Error()), errors.As(cause, &stuck), tx.Company())
		return nil
	})
}

// end applies a change to a round, unless its attempt is already over.
func (e *Engine) end(id work.RequestID, a attempt, change func(*storage.Tx, *work.Request, *work.Round) error) error {
	return e.DB.Write(func(tx *storage.Tx) error {
		return progress.Update(tx, id, e.Now(), func(r *work.Request) error {
			if round := r.Round(a.round); round.Runs(a.number) {
				return change(tx, r, round)
			}
			return agent.ErrOver
		})
	})
}
