package slackapi

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/slack-go/slack"
	"golang.org/x/sync/semaphore"

	"deskforce/office/backoff"
)

// callsAtOnce bounds the calls in flight, and so the connections that are kept.
const callsAtOnce = 32

// A pacer lets Slack's 429s set the pace. Calls go at once until Slack objects;
// those under the same limit then queue, and go one at a time as it allows.
type pacer struct {
	backoff time.Duration
	slots   *semaphore.Weighted

	mu     sync.Mutex
	queues map[string]*queue // by limit, while any call waits on it
}

type queue struct {
	head    *semaphore.Weighted // held by the one call that may try
	until   time.Time
	waiting int
}

func newPacer(backoff time.Duration) *pacer {
	return &pacer{backoff: backoff, slots: semaphore.NewWeighted(callsAtOnce), queues: map[string]*queue{}}
}

// call makes a call that must not be doubled. It is repeated only after a 429,
// when it has not acted. The limit is the method's name, and for a post the channel too.
func (p *pacer) call(ctx context.Context, limit string, try func() error) error {
	q := p.join(limit, 0)
	if q == nil {
		err := p.attempt(ctx, limit, try)
		wait := retryAfter(err)
		if wait == 0 {
			return err
		}
		q = p.join(limit, wait)
	}
	defer p.leave(limit, q)
	if err := q.head.Acquire(ctx, 1); err != nil {
		return err
	}
	defer q.head.Release(1)
	p.mu.Lock()
	wait := time.Until(q.until)
	p.mu.Unlock()
	for {
		if err := backoff.Sleep(ctx, wait); err != nil {
			return err
		}
		err := p.attempt(ctx, limit, try)
		wait = retryAfter(err)
		if wait == 0 {
			return err
		}
	}
}

// insist is call for what is safe to repeat: it also rides out a brief outage.
func (p *pacer) insist(ctx context.Context, limit string, try func() error) error {
	for attempt := 0; ; attempt++ {
		err := p.call(ctx, limit, try)
		if !Unavailable(err) || attempt == 2 || backoff.Sleep(ctx, p.backoff<<attempt) != nil {
			return err
		}
	}
}

func (p *pacer) attempt(ctx context.Context, limit string, try func() error) error {
	if strings.HasPrefix(limit, "views.") { // a trigger lasts three seconds, too short to queue
		return withoutTokens(try())
	}
	if err := p.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer p.slots.Release(1)
	return withoutTokens(try())
}

// join returns the limit's queue, having joined it. With no wait to record, it
// starts none.
func (p *pacer) join(limit string, wait time.Duration) *queue {
	p.mu.Lock()
	defer p.mu.Unlock()
	q := p.queues[limit]
	if q == nil {
		if wait == 0 {
			return nil
		}
		q = &queue{head: semaphore.NewWeighted(1)}
		p.queues[limit] = q
	}
	q.waiting++
	if wait > 0 {
		q.until = time.Now().Add(wait)
	}
	return q
}

func (p *pacer) leave(limit string, q *queue) {
	p.mu.Lock()
	defer p.mu.Unlock()
	q.waiting--
	if q.waiting == 0 {
		delete(p.queues, limit)
	}
}

// retryAfter returns how long a 429 asks for, or 0 for any other outcome.
func retryAfter(err error) time.Duration {
	if limited, ok := errors.AsType[*slack.RateLimitedError](err); ok {
		return max(limited.RetryAfter, time.Second)
	}
	status, _ := errors.AsType[slack.StatusCodeError](err)
	if status.Code == http.StatusTooManyRequests || HasCode(err, "ratelimited", "rate_limited") {
		return time.Second
	}
	return 0
}
