package slacksim

import (
	"crypto/rand"
	"io"
	"net/http"
	"net/url"
	"time"
)

// A responder is what stands behind a response URL.
type responder struct {
	person  *Person
	channel *Channel
	source  *Message // that was clicked; nil after a command or shortcut
	issued  time.Time
	uses    int
}

func (p *Person) newResponder(c *Channel, source *Message) (*responder, string) {
	id, r := rand.Text(), &responder{person: p, channel: c, source: source, issued: time.Now()}
	p.sim.responders[id] = r
	return r, p.sim.origin + "/respond/" + id
}

func (s *Sim) serveResponseURL(w http.ResponseWriter, r *http.Request) {
	args, err := readArgs(r)
	if err != nil {
		http.Error(w, "invalid_payload", http.StatusBadRequest)
		return
	}
	call := Call{Method: "response_url", Args: args, At: time.Now()}
	s.change(func() {
		if r := s.refused(call.Method, s.useResponder(s.responders[r.PathValue("id")], args)); r != nil {
			call.Error = r.Code
		}
		s.calls = append(s.calls, call)
	})
	if call.Error != "" {
		http.Error(w, call.Error, http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Type", "text/plain")
	_, _ = io.WriteString(w, "ok")
}

// useResponder allows five uses in half an hour.
func (s *Sim) useResponder(r *responder, args url.Values) error {
	switch {
	case r == nil:
		return misuse("invalid_url")
	case time.Since(r.issued) > s.scaled(30*time.Minute):
		return refuse("expired_url")
	case r.uses == 5:
		return misuse("used_url")
	}
	r.uses++
	return s.respond(r, args)
}

// respond works even where the app is not a member.
func (s *Sim) respond(r *responder, args url.Values) error {
	hasSource := r.source != nil && !r.source.Deleted
	if isTrue(args.Get("delete_original")) {
		if hasSource {
			s.remove(r.source)
		}
		return nil
	}
	m, err := s.compose(r.channel, args)
	if err != nil {
		return err
	}
	// After a click, Slack replaces the message unless it is told not to.
	if hasSource && args.Get("replace_original") != "false" {
		s.replace(r.source, m)
		return nil
	}
	if args.Get("response_type") != "in_channel" {
		m.To = r.person
	}
	s.post(m)
	return nil
}
