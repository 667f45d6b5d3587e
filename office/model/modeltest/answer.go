package modeltest

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"deskforce/office/model"
	"deskforce/office/work"
)

const (
	pieceBytes    = 64
	thoughtTokens = 20
	thought       = "Let me think about that."
)

// An answer is a scripted reply fitted to its call, ready for a wire format.
type answer struct {
	Reply
	to       Call
	usage    work.Usage
	thinking int    // tokens of the output that are reasoning
	proof    string // the reasoning's signature, if the model reasons
}

func newAnswer(c Call, r Reply, prompt work.Usage) *answer {
	a := &answer{Reply: r, to: c, usage: prompt}
	if c.reasons() {
		a.thinking, a.proof = min(max(thoughtTokens, r.reasoning), c.MaxOutput), c.signature()
	}
	uncounted := 0 // reasoning that the output limit does not bound
	if c.provider == model.XAI && r.reasoning > 0 {
		a.thinking, uncounted = 0, r.reasoning
	}
	a.searched = a.searched && c.Search
	if a.searched {
		a.usage.Input += searchTokens
	} else {
		a.pages = nil
	}
	a.Calls = slices.Clone(r.Calls)
	size := len(a.Text)
	for i := range a.Calls {
		if a.Calls[i].ID == "" && !a.has(NoIDs) {
			a.Calls[i].ID = fmt.Sprintf("%s%d_%d", c.idPrefix(), len(c.Messages), i)
		}
		size += len(a.Calls[i].Arguments)
	}
	a.usage.Output = a.thinking + (size+bytesPerToken-1)/bytesPerToken
	switch n := len(a.Calls); {
	case a.usage.Output > c.MaxOutput:
		a.truncate((c.MaxOutput - a.thinking) * bytesPerToken)
	case a.has(Truncated) && n > 0:
		a.truncate(size - len(a.Calls[n-1].Arguments)/2)
	case a.has(Truncated):
		a.truncate(size / 2)
	}
	if a.has(Truncated | Greedy) {
		a.usage.Output = c.MaxOutput
	}
	a.thinking, a.usage.Output = a.thinking+uncounted, a.usage.Output+uncounted
	return a
}

func (a *answer) has(quirks Quirk) bool { return a.quirks&quirks != 0 }

// truncate keeps the first bytes of the text and the arguments.
func (a *answer) truncate(room int) {
	a.quirks |= Truncated
	whole := len(a.Text)
	a.Text, room = head(a.Text, room), room-whole
	for i, c := range a.Calls {
		if room <= 0 {
			a.Calls = a.Calls[:i]
			return
		}
		a.Calls[i].Arguments, room = head(c.Arguments, room), room-len(c.Arguments)
	}
}

// head returns the whole characters within the first n bytes of s.
func head(s string, n int) string {
	if n >= len(s) {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n]
}

// pieces splits text into the deltas of a stream.
func pieces(s string) []string {
	var all []string
	for s = strings.ToValidUTF8(s, "\uFFFD"); s != ""; {
		piece := head(s, pieceBytes)
		all, s = append(all, piece), s[len(piece):]
	}
	return all
}

// breakOff keeps the first half of the stream, and bills only the output in it.
func (a *answer) breakOff(events []string) []string {
	half := (len(events) - 1) / 2 // short of the finish reason, even in an empty reply
	tail := events[half][:len(events[half])/2]
	if a.has(Overloaded) {
		tail = wording{529, "overloaded_error", "Overloaded"}.event(a.to.provider)
	}
	a.usage.Output = a.usage.Output * half / len(events)
	return append(events[:half], tail)
}

func (a *answer) send(w http.ResponseWriter, r *http.Request, events []string) {
	w.Header().Set("Content-Type", "text/event-stream")
	if a.has(KeepAlives) {
		events = slices.Insert(events, 0, strings.Repeat(": keep-alive\n\n\n", 1000))
	}
	_, _ = io.WriteString(w, strings.Join(events, "")) // a caller that has left needs no reply
	if a.has(Stalled) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}
}

// event formats a named event, as Responses and Messages send them. Each has a
// field that no client knows.
func event(name, format string, args ...any) string {
	return fmt.Sprintf("event: %s\ndata: {\"type\":%[1]q,%s,\"novelty\":{\"x\":[1]}}\n\n", name, fmt.Sprintf(format, args...))
}
