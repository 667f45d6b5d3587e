package slacksim

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"
)

// A delivery is an event that Slack is still trying to get acknowledged.
type delivery struct {
	envelope
	retry *time.Timer // set while it waits for its next attempt
	held  bool
	over  bool
}

type messageEvent struct {
	wireMessage
	Channel     string       `json:"channel"`
	ChannelType string       `json:"channel_type"`
	EventTS     string       `json:"event_ts"`
	UserTeam    string       `json:"user_team,omitempty"`
	Hidden      bool         `json:"hidden,omitempty"`
	DeletedTS   string       `json:"deleted_ts,omitempty"`
	Message     *wireMessage `json:"message,omitempty"`
	Previous    *wireMessage `json:"previous_message,omitempty"`
}

// announce tells the app of a message in a conversation that it is in.
func (s *Sim) announce(c *Channel, e messageEvent) *envelope {
	if !c.has(s.App) {
		return nil
	}
	e.Channel, e.ChannelType, e.EventTS = c.ID, strings.TrimSuffix(c.family(), "s"), e.TS
	if c.Kind == Shared {
		e.UserTeam = e.Team
	}
	sent := s.emit("message."+c.family(), c.family()+":history", c.Kind == Shared, e)
	if c.Kind != Direct && strings.Contains(e.Text, "<@"+s.App.ID+">") {
		e.Type = "app_mention"
		s.emit(e.Type, "app_mentions:read", c.Kind == Shared, e)
	}
	return sent
}

// emit delivers an event if the app subscribes to it and has its scope, if it needs one.
func (s *Sim) emit(subscription, scope string, shared bool, event any) *envelope {
	if !slices.Contains(s.opts.Events, subscription) || scope != "" && s.need(scope) != nil {
		return nil
	}
	s.usedEvents[subscription] = true
	e := s.callback(shared, event)
	s.deliver(e)
	return &e
}

func (s *Sim) callback(shared bool, event any) envelope {
	return envelope{Type: "events_api", Payload: encode(struct {
		Type   string `json:"type"`
		TeamID string `json:"team_id"`
		AppID  string `json:"api_app_id"`
		ID     string `json:"event_id"`
		Time   int64  `json:"event_time"`
		Shared bool   `json:"is_ext_shared_channel"`
		Event  any    `json:"event"`
	}{"event_callback", TeamID, AppID, s.newID("Ev"), s.opts.Now().Unix(), shared, event})}
}

func (s *Sim) deliver(e envelope) {
	if s.closed || s.trouble.muted {
		return
	}
	d := &delivery{envelope: e, held: s.trouble.holding}
	d.settle = func(_ json.RawMessage, err error) { s.attempted(d, err) }
	s.events = append(s.events, d)
	if !d.held {
		s.send(d.envelope)
	}
}

// attempted ends a delivery, or retries it: at once, after a minute, and after five.
func (s *Sim) attempted(d *delivery, err error) {
	pauses := [...]time.Duration{0, time.Minute, 5 * time.Minute}
	if err == nil || d.over || d.Attempt >= len(pauses) {
		d.over = true
		for len(s.events) > 0 && s.events[0].over {
			s.events = s.events[1:]
		}
		return
	}
	pause := s.scaled(pauses[d.Attempt])
	d.Attempt, d.Reason = d.Attempt+1, "timeout"
	if pause == 0 {
		s.send(d.envelope)
		return
	}
	d.retry = s.after(pause, func() { s.retry(d) })
}

func (s *Sim) retry(d *delivery) {
	if d.retry != nil && !d.over {
		d.retry.Stop()
		d.retry = nil
		s.send(d.envelope)
	}
}

// WaitAcked waits until every event so far is acknowledged or given up on.
func (s *Sim) WaitAcked(ctx context.Context) error {
	return s.Wait(ctx, func() bool { return read(s, func() bool { return len(s.events) == 0 }) })
}

// RetryEvents makes the next attempt now at each event that is waiting for one.
func (s *Sim) RetryEvents() { s.change(s.retryEvents) }

func (s *Sim) retryEvents() {
	for _, d := range slices.Clone(s.events) {
		s.retry(d)
	}
}

// Flush is [Sim.WaitAcked] without Slack's pauses between attempts. It then sends an event that is
// about nothing, whose ack shows that the app has heard all before it, such as a new socket's hello.
func (s *Sim) Flush(ctx context.Context) error {
	if err := s.hurryEvents(ctx); err != nil {
		return err
	}
	s.change(func() {
		s.deliver(s.callback(false, tabOpened{Type: "app_home_opened", User: s.Admin.ID, Tab: "messages"}))
	})
	return s.hurryEvents(ctx)
}

// hurryEvents returns once the app is connected, and no event waits.
func (s *Sim) hurryEvents(ctx context.Context) error {
	return s.Wait(ctx, func() bool {
		return read(s, func() bool {
			if len(s.liveSockets()) == 0 {
				return false
			}
			for _, e := range slices.Collect(maps.Values(s.unacked)) {
				if e.Type == "events_api" && !e.socket.works() {
					s.timeOut(e)
				}
			}
			s.retryEvents()
			return len(s.events) == 0
		})
	})
}

// LoseEvents gives up on every unacknowledged event, as Slack does after about six minutes.
func (s *Sim) LoseEvents() { s.change(s.loseEvents) }

func (s *Sim) loseEvents() {
	for _, d := range s.events {
		d.over = true
		if d.retry != nil {
			d.retry.Stop()
		}
	}
	s.events = nil
}

// HoldEvents keeps new events back until [Sim.ReleaseEvents].
func (s *Sim) HoldEvents() { s.change(func() { s.trouble.holding = true }) }

// An Order is the order in which held events are released.
type Order bool

// The orders of [Sim.ReleaseEvents].
const (
	OldestFirst Order = false
	NewestFirst Order = true
)

// ReleaseEvents sends the events that were held, and holds no more.
func (s *Sim) ReleaseEvents(order Order) {
	s.change(func() {
		s.trouble.holding = false
		events := slices.Clone(s.events)
		if order == NewestFirst {
			slices.Reverse(events)
		}
		for _, d := range events {
			if d.held {
				d.held = false
				s.send(d.envelope)
			}
		}
	})
}

// Redeliver sends the event that announced m once more: the same event id in a
// new envelope, not marked as a retry.
func (s *Sim) Redeliver(m Message) { s.change(func() { s.redeliver(m.live) }) }

func (s *Sim) redeliver(m *Message) {
	if m.event != nil {
		s.deliver(*m.event)
	}
}
