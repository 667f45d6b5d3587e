package bot

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/slack-go/slack"
)

func TestA429QueuesOnlyTheCallsUnderItsLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, began := newPacer(time.Second), time.Now()
		var order []int
		var calls sync.WaitGroup
		for i := range 3 {
			calls.Go(func() {
				_ = p.call(t.Context(), "chat.update", func() error {
					if order = append(order, i); time.Since(began) < time.Minute {
						return &slack.RateLimitedError{RetryAfter: time.Minute}
					}
					return nil
				})
			})
			synctest.Wait()
		}
		if err := p.call(t.Context(), "chat.postMessage C1", func() error { return nil }); err != nil || time.Since(began) > 0 {
			t.Errorf("another limit waited %v: %v", time.Since(began), err)
		}
		calls.Wait()
		if !slices.Equal(order, []int{0, 0, 1, 2}) || time.Since(began) != time.Minute || len(p.queues) > 0 {
			t.Errorf("attempts %v after %v, leaving %d queues", order, time.Since(began), len(p.queues))
		}
	})
}

func TestACrewCoalescesRetriesAndLeavesNothingBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := &Bot{slack: &Workspace{pacer: newPacer(time.Second)}, log: slog.New(slog.DiscardHandler), running: t.Context()}
		b.reconnected.Store(new(make(chan struct{})))
		began := time.Now()
		var passes []time.Duration
		c := newCrew(b, "test", 5*time.Second, func(context.Context, int) error {
			switch passes = append(passes, time.Since(began)/time.Second); len(passes) {
			case 1:
				return errors.New("offline")
			case 2:
				panic("a bug")
			}
			return nil
		})
		for range 100 {
			c.wake(7)
		}
		b.jobs.Wait()
		if !slices.Equal(passes, []time.Duration{5, 6, 8}) || len(c.woken) > 0 {
			t.Errorf("passes at %d s, leaving %v", passes, c.woken)
		}
	})
}
