// Package backoff is how the office and the bot wait: for a time that a shutdown
// cuts short, and ever longer between the tries of something that keeps failing.
package backoff

import (
	"context"
	"time"
)

// Next returns the wait that follows one after which a try failed again.
func Next(wait time.Duration) time.Duration { return min(2*wait, time.Minute) }

// Sleep waits for d, or returns the error of ctx if that ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
