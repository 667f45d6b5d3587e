package jobs

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestWakesAreCoalescedAndFailuresRetriedLeavingNothingBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewGroup(slog.New(slog.DiscardHandler), time.Second)
		defer g.Start(t.Context())()
		began := time.Now()
		var passes []time.Duration
		k := NewKeyed(g, "test", 5*time.Second, func(context.Context, int) error {
			passes = append(passes, time.Since(began)/time.Second)
			switch len(passes) {
			case 1:
				return errors.New("offline")
			case 2:
				panic("a bug")
			}
			return nil
		})
		for range 100 {
			k.Wake(7)
		}
		<-g.Idle()
		if want := []time.Duration{5, 6, 8}; !slices.Equal(passes, want) {
			t.Errorf("passes at %d s, want %d", passes, want)
		}
		if len(k.woken) > 0 {
			t.Errorf("keys are left: %v", k.woken)
		}
	})
}
