package slackapi

import (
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
					order = append(order, i)
					if time.Since(began) < time.Minute {
						return &slack.RateLimitedError{RetryAfter: time.Minute}
					}
					return nil
				})
			})
			synctest.Wait()
		}
		if err := p.call(t.Context(), "chat.postMessage C1", func() error { return nil }); err != nil {
			t.Fatal(err)
		}
		if waited := time.Since(began); waited > 0 {
			t.Errorf("another limit waited %v", waited)
		}
		calls.Wait()
		if want := []int{0, 0, 1, 2}; !slices.Equal(order, want) {
			t.Errorf("attempts %v, want %v", order, want)
		}
		if took := time.Since(began); took != time.Minute {
			t.Errorf("they took %v", took)
		}
		if len(p.queues) > 0 {
			t.Errorf("%d queues are left", len(p.queues))
		}
	})
}
