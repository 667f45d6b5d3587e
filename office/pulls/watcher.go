// Package pulls opens requests' pull requests, and follows each until it is merged or closed.
//
// It asks the forge, so the office needs no public address, and asks less often the longer
// nothing happens. All that it is to do is in the request, so starting up is also recovery:
// it looks for a pull request before it opens one, and for an answer before it posts one.
package pulls

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"deskforce/office/backoff"
	"deskforce/office/forge"
	"deskforce/office/mount"
	"deskforce/office/progress"
	"deskforce/office/project"
	"deskforce/office/work"
	"deskforce/storage"
)

// The gap between two looks is a quarter of the time since the last news, within these multiples of [Watcher.Backoff].
const (
	shortestGap = 5
	longestGap  = 300
)

// patience is how many looks in a row fail before the thread is told.
const patience = 4

// A Watcher keeps a goroutine for each live pull request.
type Watcher struct {
	Mounter *mount.Mounter
	Backoff time.Duration
	Log     *slog.Logger

	connector forge.Connector
	mu        sync.Mutex
	wakes     map[work.RequestID]chan struct{}
	watches   sync.WaitGroup
}

// Run watches until ctx ends, and returns once every watch has stopped.
func (w *Watcher) Run(ctx context.Context) {
	w.wakes = map[work.RequestID]chan struct{}{}
	defer w.watches.Wait()
	defer w.Mounter.DB.Watch(func(changes storage.Changes) {
		for _, r := range changes.Requests {
			if r.PullHasWork() {
				w.wake(ctx, r.ID)
			}
		}
	})()
	for wait := w.Backoff; ; wait = backoff.Next(wait) {
		watched, err := w.Mounter.DB.WatchedPulls()
		for _, id := range watched {
			w.wake(ctx, id)
		}
		if err == nil || backoff.Sleep(ctx, wait) != nil {
			break
		}
		w.Log.Error("cannot list the pull requests; trying again", "error", err)
	}
	<-ctx.Done()
}

// wake has a request's pull request looked at now.
func (w *Watcher) wake(ctx context.Context, id work.RequestID) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.wakes[id] == nil {
		woken := make(chan struct{}, 1)
		w.wakes[id] = woken
		w.watches.Go(func() { (&watch{Watcher: w, id: id}).run(ctx, woken) })
		return
	}
	select {
	case w.wakes[id] <- struct{}{}:
	default:
	}
}

// retire ends a watch, unless it has been woken for another pull request.
func (w *Watcher) retire(id work.RequestID) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.wakes[id]) > 0 {
		return false
	}
	delete(w.wakes, id)
	return true
}

// A watch is what is remembered about one request's pull request between looks.
type watch struct {
	*Watcher
	id       work.RequestID
	forge    forge.Forge
	last     forge.PullRequest // as it was at the last look
	news     time.Time
	failures int // looks in a row
}

func (w *watch) run(ctx context.Context, woken <-chan struct{}) {
	for w.news = time.Now(); ctx.Err() == nil; {
		r, err := w.Mounter.DB.Request(w.id)
		switch {
		case err == nil && r.Pull.Live():
			err = w.attend(ctx, r)
		case err == nil && w.retire(w.id):
			return
		}
		if err != nil && ctx.Err() == nil {
			w.Log.Warn("a pull request could not be followed", "request", w.id, "error", err)
		}
		select {
		case <-woken:
			w.news = time.Now()
		case <-time.After(w.gap(err)):
		case <-ctx.Done():
		}
	}
}

func (w *watch) gap(err error) time.Duration {
	gap := min(max(time.Since(w.news)/4, shortestGap*w.Backoff<<min(w.failures, 6)), longestGap*w.Backoff)
	if refusal, ok := errors.AsType[*forge.Error](err); ok {
		return max(gap, time.Until(refusal.Until))
	}
	return gap
}

// attend takes one look, and tells the thread of a failure that lasts.
func (w *watch) attend(ctx context.Context, r *work.Request) error {
	err := w.look(ctx, r)
	if _, busy := errors.AsType[*work.Refusal](err); busy || ctx.Err() != nil {
		return nil // the team is at work on the branch, or the office is stopping
	}
	if err == nil {
		w.failures = 0
		if !r.Pull.Trouble {
			return nil
		}
		return w.update(func(r *work.Request) { r.NoteTrouble("") })
	}
	w.failures++
	switch {
	case !lasting(err) && w.failures < patience || r.Pull.Trouble || storage.Unwritable(err):
		return err
	case r.Pull.State == work.PullOpening:
		w.failures = 0
		return errors.Join(err, w.end(work.PullRefused, "", work.WithoutPaths(err.Error())))
	}
	return errors.Join(err, w.update(func(r *work.Request) { r.NoteTrouble(work.WithoutPaths(err.Error())) }))
}

func lasting(err error) bool { return forge.Lasting(err) || errors.As(err, new(project.Mistake)) }

func (w *watch) look(ctx context.Context, r *work.Request) error {
	if w.forge == nil {
		page, token, err := w.Mounter.Projects.Site(r.Project)
		if err != nil {
			return err
		}
		if w.forge, err = w.connector.Connect(ctx, page, token); err != nil {
			return err
		}
	}
	if r.Pull.State == work.PullOpening {
		return w.open(ctx, r)
	}
	return w.follow(ctx, r)
}

// update changes the request, if its pull request is still live.
func (w *watch) update(change func(*work.Request)) error {
	return w.transact(func(_ *storage.Tx, r *work.Request) error {
		change(r)
		return nil
	})
}

func (w *watch) end(state work.PullState, merged, problem string) error {
	return w.transact(func(tx *storage.Tx, r *work.Request) error {
		r.Pull.Merged = merged
		r.EndPull(state, problem)
		return tx.WatchPull(r)
	})
}

func (w *watch) transact(change func(*storage.Tx, *work.Request) error) error {
	w.news = time.Now()
	return w.Mounter.DB.Write(func(tx *storage.Tx) error {
		return progress.Update(tx, w.id, w.Mounter.Now(), func(r *work.Request) error {
			if !r.Pull.Live() {
				return nil
			}
			return change(tx, r)
		})
	})
}
