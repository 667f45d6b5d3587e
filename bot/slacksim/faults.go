package slacksim

import (
	"fmt"
	"slices"
)

// A Fault is something that a correct app never does, whatever happens around it.
type Fault struct {
	Kind   FaultKind
	Detail string
}

// A FaultKind classifies a [Fault].
type FaultKind string

// The kinds of fault.
const (
	Refused     FaultKind = "refused"      // a call that could never succeed, such as one with invalid blocks
	Dropped     FaultKind = "dropped"      // something that Slack discards or misdirects without an error
	MassPing    FaultKind = "mass ping"    // a live @here, @channel, @everyone or group
	Unfurl      FaultKind = "unfurl"       // a post with link previews left on
	LateTrigger FaultKind = "late trigger" // a modal opened after the deadline
	NoAck       FaultKind = "no ack"       // an envelope left unanswered on a working socket
)

func (f Fault) String() string { return string(f.Kind) + ": " + f.Detail }

// Faults returns the app's faults so far. A test should end by checking that there are none.
func (s *Sim) Faults() []Fault { return read(s, func() []Fault { return slices.Clone(s.faults) }) }

func (s *Sim) fault(kind FaultKind, format string, args ...any) {
	s.faults = append(s.faults, Fault{kind, fmt.Sprintf(format, args...)})
}
