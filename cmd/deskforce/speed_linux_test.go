package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"deskforce/bot/slacksim"
	mt "deskforce/office/model/modeltest"
)

// A meter reads what a running program has used.
type meter struct {
	*site
	pid int
}

func (m meter) proc(file string) string {
	content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", m.pid, file))
	m.ok(err)
	return string(content)
}

func (m meter) number(text string) float64 {
	n, err := strconv.ParseFloat(text, 64)
	m.ok(err)
	return n
}

// cpu returns milliseconds of user and system time, which Linux counts in tens.
func (m meter) cpu() float64 {
	_, after, _ := strings.Cut(m.proc("stat"), ") ")
	fields := strings.Fields(after)
	return 10 * (m.number(fields[11]) + m.number(fields[12]))
}

// mib returns a figure of memory, such as VmHWM.
func (m meter) mib(name string) float64 {
	_, after, _ := strings.Cut(m.proc("status"), name+":")
	return m.number(strings.Fields(after)[0]) / 1024
}

func milliseconds(samples []time.Duration, percentile int) float64 {
	slices.Sort(samples)
	return samples[(len(samples)-1)*percentile/100].Seconds() * 1000
}

// benchSite returns a site whose models answer after a delay, with room for any load.
func benchSite(b *testing.B, binary string, delay time.Duration) *site {
	s := newSite(b, binary, "custom/scripted", func(c mt.Call) mt.Reply {
		answer := make(chan struct{})
		time.AfterFunc(delay, func() { close(answer) })
		return mt.Standard(c).After(answer)
	})
	s.env = append(s.env, "DESKFORCE_MAX_CALLS=4096")
	c := s.start()
	s.command(s.General, "price custom/scripted 0.02 0.1")
	s.sees("custom/scripted")
	s.ok(c.end(syscall.SIGTERM))
	return s
}

// button waits for a button in the thread of a channel's only request.
func (s *site) button(c *slacksim.Channel, label string) (found slacksim.Control) {
	s.eventually(label, func() bool {
		roots := c.Messages()
		return len(roots) > 0 && slices.ContainsFunc(c.Thread(roots[0].TS), func(m slacksim.Message) (ok bool) {
			found, ok = m.Find(label)
			return ok && m.TS != roots[0].TS
		})
	})
	return found
}

// standardRequests assigns n at once, each in its own channel. If approve is
// set it approves each plan as it comes, and returns how long the acks took.
func (s *site) standardRequests(n int, approve bool) (acks []time.Duration) {
	channels := make([]*slacksim.Channel, n)
	for i := range channels {
		channels[i] = s.AddChannel(fmt.Sprint("load-", time.Now().UnixNano(), "-", i), slacksim.Public, s.Admin, s.App)
	}
	acks = make([]time.Duration, n)
	var hands sync.WaitGroup
	for _, c := range channels {
		hands.Go(func() { s.command(c, "assign Build a site for the bakery") })
	}
	for i, c := range channels {
		if plan := s.button(c, "Approve"); approve {
			hands.Go(func() {
				clicked := time.Now()
				s.ok(s.Admin.Press(s.ctx, plan))
				acks[i] = time.Since(clicked)
			})
		}
	}
	hands.Wait()
	s.rest()
	if approve {
		s.button(channels[n-1], "Continue project")
	}
	return acks
}

// addHistory copies the first request, of seven tasks and nine calls, until the
// database holds this many finished tasks.
func (s *site) addHistory(tasks int) {
	db := s.database("")
	defer db.Close()
	_, err := db.Exec(`
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i * 7 < ?)
		INSERT INTO requests (client, room, private, project, template, stage, active, busy, waiting, stalled, created, updated, doc)
		SELECT client, room, private, 'old-' || i, template, stage, active, busy, waiting, stalled, i, i, doc FROM requests, n WHERE id = 1;
		INSERT INTO calls (request, round, kind, employee, model, began, outcome, reserved)
		SELECT r.id, round, kind, employee, model, r.created, outcome, reserved FROM requests r, calls WHERE r.id > 1 AND request = 1;
		INSERT INTO projects (folded, room, private, doc) SELECT project, r.room, 0, p.doc FROM requests r, projects p WHERE r.id > 1 AND p.id = 1`, tasks)
	s.ok(err)
}

// BenchmarkLoad runs the real program with many standard requests at once, each
// model call taking 200 ms. Run it with -benchtime=1x.
func BenchmarkLoad(b *testing.B) {
	binary := buildForTrust(b)
	for _, load := range []struct{ requests, history int }{{200, 0}, {200, 100_000}, {2000, 0}} {
		b.Run(fmt.Sprintf("requests=%d/history=%d", load.requests, load.history), func(b *testing.B) {
			s := benchSite(b, binary, 200*time.Millisecond)
			if load.history > 0 {
				c := s.start()
				s.standardRequests(1, true)
				s.ok(c.end(syscall.SIGTERM))
				s.addHistory(load.history)
			}
			started := time.Now()
			m := meter{s, s.start().Pid}
			ready := time.Since(started)
			s.rest()
			idle, before := m.mib("VmHWM"), m.cpu()
			var acks []time.Duration
			for b.Loop() {
				acks = append(acks, s.standardRequests(load.requests, true)...)
			}
			b.ReportMetric((m.cpu()-before)/float64(len(acks)), "cpu-ms/request")
			b.ReportMetric(milliseconds(acks, 99), "p99-ms/ack")
			b.ReportMetric(ready.Seconds()*1000, "ms/start")
			b.ReportMetric(idle, "idle-MiB")
			b.ReportMetric(m.mib("VmHWM"), "peak-MiB")
		})
	}
}

// BenchmarkWaiting starts the program on requests that wait for approval, and
// watches it do nothing for five seconds. Run it with -benchtime=1x.
func BenchmarkWaiting(b *testing.B) {
	binary := buildForTrust(b)
	for _, waiting := range []int{1, 2000} {
		b.Run(fmt.Sprint("requests=", waiting), func(b *testing.B) {
			s := benchSite(b, binary, 0)
			c := s.start()
			s.standardRequests(waiting, false)
			s.ok(c.end(syscall.SIGTERM))
			read := len(s.Calls("conversations.replies"))
			m := meter{s, s.start().Pid}
			s.eventually("the threads to be read back", func() bool { return len(s.Calls("conversations.replies")) >= read+waiting })
			before := m.cpu()
			for b.Loop() {
				<-time.After(5 * time.Second) // the thing measured, not a wait for anything
			}
			b.ReportMetric((m.cpu()-before)/float64(b.N), "cpu-ms/5s")
			b.ReportMetric(m.mib("VmRSS"), "idle-MiB")
		})
	}
}

// BenchmarkReplyToCall times, for one standard request at a time, the four gaps
// between a model's reply and the call that it unblocks.
func BenchmarkReplyToCall(b *testing.B) {
	s := benchSite(b, buildForTrust(b), 0)
	s.start()
	var gaps []time.Duration
	for b.Loop() {
		before := len(s.models.Calls())
		s.standardRequests(1, true)
		calls := map[string]mt.Call{}
		for _, c := range s.models.Calls()[before:] {
			calls[c.Employee+" "+c.Round] = c
		}
		gap := func(next string, after ...string) {
			last := slices.MaxFunc(after, func(a, b string) int { return calls[a].Answered.Compare(calls[b].Answered) })
			gaps = append(gaps, calls[next].Began.Sub(calls[last].Answered))
		}
		gap("Sam work", "Leo work")
		gap("Leo follow-up", "Sam work", "Kit work")
		gap("Maya follow-up", "Leo follow-up", "Iris work", "Cora work")
		gap("Maya review", "Maya follow-up")
	}
	b.ReportMetric(milliseconds(gaps, 50), "median-ms/gap")
	b.ReportMetric(milliseconds(gaps, 90), "p90-ms/gap")
}

// BenchmarkQuestion times a DM until its answer is in Slack, with a model that answers at once.
func BenchmarkQuestion(b *testing.B) {
	s := benchSite(b, buildForTrust(b), 0)
	s.models.SetScript(func(c mt.Call) mt.Reply { return mt.Say(fmt.Sprintf("Days: %d.", c.Request)) })
	s.start()
	var waits []time.Duration
	for b.Loop() {
		asked := time.Now()
		s.Admin.Say(s.Admin.DM(), "How long does rye keep?")
		s.sees(fmt.Sprintf("Days: %d.", len(waits)+1))
		waits = append(waits, time.Since(asked))
		s.rest()
	}
	calls := s.models.Calls()
	b.ReportMetric(float64(len(calls))/float64(len(waits)), "calls/question")
	b.ReportMetric(float64(calls[0].Usage.Prompt()), "tokens/first")
	b.ReportMetric(waits[0].Seconds()*1000, "ms/first")
	b.ReportMetric(milliseconds(waits, 50), "median-ms")
	b.ReportMetric(milliseconds(waits, 90), "p90-ms")
}
