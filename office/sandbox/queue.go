package sandbox

import (
	"context"
	"sync"
	"time"
)

const (
	maxJobs   = 32
	headStart = time.Second
)

// A queue lets a few jobs start at a time. One that outlasts its head start no longer counts among those
// few, so that long jobs do not hold up short ones.
type queue struct {
	starting, running chan struct{} // a token for each job
	headStart         time.Duration
}

func newQueue(starting, running int, headStart time.Duration) *queue {
	return &queue{starting: make(chan struct{}, starting), running: make(chan struct{}, running), headStart: headStart}
}

// enter waits until a job may start, and returns what to call when it has ended.
func (q *queue) enter(ctx context.Context) (leave func(), err error) {
	select {
	case q.running <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	select {
	case q.starting <- struct{}{}:
	case <-ctx.Done():
		<-q.running
		return nil, ctx.Err()
	}
	giveWay := sync.OnceFunc(func() { <-q.starting })
	timer := time.AfterFunc(q.headStart, giveWay)
	return func() {
		timer.Stop()
		giveWay()
		<-q.running
	}, nil
}
