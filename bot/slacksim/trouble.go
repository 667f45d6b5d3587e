package slacksim

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// trouble is all that has been made to go wrong.
type trouble struct {
	interceptors []*interceptor
	allowances   map[string]time.Time // by method or channel; nil while rate limits are off
	pageSize     int
	shareDelay   time.Duration
	offline      bool
	holding      bool
	muted        bool // while a message is posted whose event is lost
	uninstalled  bool
	uploadsOff   bool
	signIn       bool
}

// An Outcome is what becomes of an intercepted call. The zero value lets it through.
type Outcome struct {
	code       string
	status     int
	retryAfter time.Duration
	acts       bool
	hangUp     bool
}

// ErrorCode refuses the call with one of Slack's codes, such as "restricted_action".
func ErrorCode(code string) Outcome { return Outcome{code: code} }

// ServerError answers with an HTTP status, such as 503.
func ServerError(status int) Outcome { return Outcome{code: strconv.Itoa(status), status: status} }

// RateLimited answers 429. Retry-After is in whole seconds, rounded up.
func RateLimited(retryAfter time.Duration) Outcome {
	return Outcome{code: "ratelimited", status: http.StatusTooManyRequests, retryAfter: retryAfter}
}

// HangUp closes the connection without acting or answering.
func HangUp() Outcome { return Outcome{code: "hung_up", hangUp: true} }

// LoseResponse carries the call out and closes the connection without answering.
func LoseResponse() Outcome { return HangUp().AfterActing() }

// AfterActing carries the call out before failing it.
func (o Outcome) AfterActing() Outcome {
	o.acts = true
	return o
}

type interceptor struct {
	method string
	decide func(Call) Outcome
}

// Intercept lets decide choose the outcome of each call to a method, or to any if
// method is empty, until stop is called. decide runs outside the lock, perhaps on
// several calls at once: it may use the Sim, or block to hold its call up.
func (s *Sim) Intercept(method string, decide func(Call) Outcome) (stop func()) {
	i := &interceptor{method, decide}
	s.change(func() { s.trouble.interceptors = append(s.trouble.interceptors, i) })
	return func() { s.change(func() { s.trouble.interceptors = without(s.trouble.interceptors, i) }) }
}

// FailNext gives the next calls to a method these outcomes, one each.
func (s *Sim) FailNext(method string, outcomes ...Outcome) {
	s.Intercept(method, func(Call) Outcome {
		return read(s, func() (next Outcome) {
			if len(outcomes) > 0 {
				next, outcomes = outcomes[0], outcomes[1:]
			}
			return next
		})
	})
}

// outcomeOf asks the interceptors, without the lock.
func (s *Sim) outcomeOf(call Call) Outcome {
	for _, i := range read(s, func() []*interceptor { return slices.Clone(s.trouble.interceptors) }) {
		if i.method == "" || i.method == call.Method {
			if outcome := i.decide(call); outcome != (Outcome{}) {
				return outcome
			}
		}
	}
	return Outcome{}
}

// SetRateLimits switches Slack's published limits on or off: each method's tier, and
// a post a second per channel, with short bursts. [Options.Speed] scales them.
func (s *Sim) SetRateLimits(on bool) {
	s.change(func() {
		s.trouble.allowances = nil
		if on {
			s.trouble.allowances = map[string]time.Time{}
		}
	})
}

// throttle charges a call to its allowances, each kept as the time by which it is paid off.
func (s *Sim) throttle(call Call) Outcome {
	m, known := s.methods[call.Method]
	if s.trouble.allowances == nil || !known {
		return Outcome{}
	}
	type limit struct {
		key   string
		cost  time.Duration
		burst int
	}
	limits := []limit{{call.Method, s.scaled(time.Minute / time.Duration(m.perMinute)), m.perMinute / 5}}
	if call.Method == "chat.postMessage" {
		limits = append(limits, limit{call.Args.Get("channel"), s.scaled(time.Second), 3})
	}
	now := time.Now()
	debt := func(l limit) time.Duration { return max(0, s.trouble.allowances[l.key].Sub(now)) }
	for _, l := range limits {
		if wait := debt(l) - time.Duration(l.burst-1)*l.cost; wait > 0 {
			return RateLimited(wait)
		}
	}
	for _, l := range limits {
		s.trouble.allowances[l.key] = now.Add(debt(l) + l.cost)
	}
	return Outcome{}
}

// DropSockets cuts the app's connections with no warning.
func (s *Sim) DropSockets() { s.change(s.dropSockets) }

// SilenceSockets leaves the app's present connections open, but lets nothing through, not even pings.
func (s *Sim) SilenceSockets() {
	s.change(func() {
		for _, k := range s.sockets {
			k.silent = true
		}
	})
}

// Disconnect asks the app to reconnect, for a reason such as "refresh_requested".
// The old sockets get nothing more.
func (s *Sim) Disconnect(reason string) {
	s.change(func() {
		for _, k := range s.sockets {
			k.write(fmt.Appendf(nil, `{"type":"disconnect","reason":%s,"debug_info":{"host":"slacksim"}}`, encode(reason)))
			k.silent = true
		}
	})
}

// SetOffline cuts the app off from Slack, or lets it back. People talk on meanwhile, and
// their events wait for a retry: see [Sim.RetryEvents] and [Sim.LoseEvents].
func (s *Sim) SetOffline(offline bool) {
	s.change(func() {
		s.trouble.offline = offline
		if offline {
			s.dropSockets()
		}
	})
}

// Uninstall removes the app from the workspace, which ends its tokens.
func (s *Sim) Uninstall() {
	s.change(func() {
		s.trouble.uninstalled = true
		s.dropSockets()
	})
}

// SetUploadsOff has the workspace refuse uploads, or take them again.
func (s *Sim) SetUploadsOff(off bool) { s.change(func() { s.trouble.uploadsOff = off }) }

// SetSignInForDownloads has downloads lead to a sign-in page with status 200.
func (s *Sim) SetSignInForDownloads(on bool) { s.change(func() { s.trouble.signIn = on }) }

// SetShareDelay has an upload take this long to show in its channel and to work in an
// image block, as it does in Slack. It is 0 at first, which keeps transcripts in order.
func (s *Sim) SetShareDelay(d time.Duration) { s.change(func() { s.trouble.shareDelay = d }) }

// SetPageSize caps every page of every list at n items; 0 lifts the cap.
func (s *Sim) SetPageSize(n int) { s.change(func() { s.trouble.pageSize = n }) }
