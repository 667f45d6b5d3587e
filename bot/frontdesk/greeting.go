package frontdesk

import (
	"context"
	"time"

	"deskforce/bot/view"
)

// greetingPatience is the longest that an answer waits for the greeting to go first.
const greetingPatience = 1500 * time.Millisecond

// greet queues a new office's greeting, and returns when it has been sent or
// Slack is taking too long. If it cannot be queued, the next start tries again.
func (d *Desk) greet(ctx context.Context) {
	defer close(d.greeted)
	if d.db.Company().Greeted {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, greetingPatience)
	defer cancel()
	committed, stop := d.db.Signal(nil)
	defer stop()
	if err := d.office.Greet(view.Greeting); err != nil {
		d.log.Warn("the greeting was not sent", "error", err)
		return
	}
	for {
		if unsent, err := d.db.Outbox(0); err != nil || len(unsent) == 0 {
			return
		}
		select {
		case <-committed:
		case <-ctx.Done():
			return
		}
	}
}
