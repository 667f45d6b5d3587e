package sandbox

import (
	"bytes"
	"context"
	"fmt"
)

// An output keeps what a job prints after the start mark, and stops a job that prints too much. Until the
// mark it holds the sandbox's own complaints.
type output struct {
	limit, keep int
	stop        context.CancelCauseFunc

	started bool
	text    []byte
	dropped int // bytes that followed the first keep of text
}

func (o *output) Write(p []byte) (int, error) {
	room := o.limit - o.dropped - len(o.text)
	if len(p) > room {
		o.stop(breach("it printed more than " + size(int64(o.limit))))
	}
	o.text = append(o.text, p[:min(len(p), room)]...)
	if !o.started {
		_, after, found := bytes.Cut(o.text, []byte(startMark+"\n"))
		if !found {
			return len(p), nil
		}
		o.text, o.started = after, true
	}
	if excess := len(o.text) - 2*o.keep; o.keep > 0 && excess > 0 {
		o.text = append(o.text[:o.keep], o.text[o.keep+excess:]...)
		o.dropped += excess
	}
	return len(p), nil
}

func (o *output) String() string {
	if o.dropped == 0 {
		return string(o.text)
	}
	return fmt.Sprintf("%s\n[%d bytes left out]\n%s", o.text[:o.keep], o.dropped, o.text[o.keep:])
}

// size words a limit, which is a whole number of MiB.
func size(bytes int64) string { return fmt.Sprintf("%d MiB", bytes>>20) }
