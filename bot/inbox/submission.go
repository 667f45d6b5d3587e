package inbox

import (
	"sync"

	"github.com/slack-go/slack"
)

// A submission is a form whose ack is held back while its handler runs, since
// only the ack can keep the form open. Its methods report false once the ack has
// gone, and on nil, which stands for any other kind of input.
type submission struct {
	inputs []string // the form's, in order
	ack    func(payload any)

	mu       sync.Mutex
	acked    bool
	response *slack.ViewSubmissionResponse
	deferred []func() error
}

// answer sets what the ack will say.
func (s *submission) answer(response *slack.ViewSubmissionResponse) bool {
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.acked {
		s.response = response
	}
	return !s.acked
}

// later puts fn off until after the ack.
func (s *submission) later(fn func() error) bool {
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.acked {
		s.deferred = append(s.deferred, fn)
	}
	return !s.acked
}

// send acks, unless that has been done, and returns what was put off.
func (s *submission) send() []func() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.acked {
		return nil
	}
	s.acked = true
	if s.response == nil {
		s.ack(nil)
	} else {
		s.ack(s.response)
	}
	return s.deferred
}
