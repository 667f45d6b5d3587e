package ledger

import (
	"time"

	"deskforce/office/model"
	"deskforce/office/work"
	"deskforce/storage"
)

const (
	// Pulse is how often the office notes that it is alive while calls are open,
	// so that after a crash it knows how long they lasted.
	Pulse = 2 * time.Second
	// hangUpTime is how long a provider may go on writing for a caller who has left.
	hangUpTime = time.Second
)

// Answered fills in a call that got its reply.
func (g Grant) Answered(call *work.Call, reply model.Reply) {
	call.Outcome, call.Usage, call.Cost = work.CallAnswered, reply.Usage, reply.Cost
	if call.Cost == 0 {
		call.Cost = g.spec.Cost(reply.Usage) + g.fee*work.Money(reply.Searches)
	}
}

// Failed fills in a call that got no reply. It costs what the provider reported,
// which for one that failed before any output is nothing; if it was cut off with
// no report, it costs an estimate.
func (g Grant) Failed(call *work.Call, failure *model.Error, now time.Time) {
	call.Outcome, call.Usage = work.CallFailed, failure.Usage
	if failure.Kind == model.Interrupted {
		call.Outcome = work.CallInterrupted
	}
	switch {
	case failure.CutOff:
		g.estimate(call, failure.SoFar, now)
	case failure.Usage.Total() > 0:
		call.Cost = g.spec.Cost(failure.Usage) + g.fee
	}
}

// estimate charges a call that was cut off its input, and the most output that
// it could have made by the time it ended.
func (t tariff) estimate(call *work.Call, soFar work.Usage, ended time.Time) {
	open := max(ended.Sub(call.Began), 0) + hangUpTime
	most := soFar
	most.Output = max(soFar.Output, int(open.Seconds()*float64(pace(t.spec))))
	cost := t.worstOf(most.Output)
	if soFar.Prompt() > 0 && t.fee == 0 { // a search's results are counted only at its end
		cost = t.spec.Cost(most)
	}
	call.Usage, call.Cost, call.Estimated = soFar, min(cost, call.Reserved), true
}

// Abandon settles a call that a crash cut off. The caller saves r.
func Abandon(tx *storage.Tx, r *work.Request, call work.Call, now time.Time) error {
	alive, err := tx.LastAlive()
	if err != nil {
		return err
	}
	if alive.Before(call.Began) {
		alive = call.Began
	}
	if missed := alive.Add(2 * Pulse); missed.Before(now) {
		now = missed
	}
	t := tariffOf(tx.Company(), call, call.Usage.Input)
	t.estimate(&call, work.Usage{}, now)
	if t.input == 0 { // the first release kept no bound
		call.Cost = call.Reserved
	}
	call.Outcome = work.CallInterrupted
	return Settle(tx, r, call)
}
