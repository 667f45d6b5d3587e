package inbox

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/slack-go/slack"

	"deskforce/bot/cache"
	"deskforce/bot/slackapi"
	"deskforce/storage"
)

const (
	notStored = "Deskforce cannot write to its database, so that was not taken. Whoever runs it should check the disk; then please try again."
	notYet    = "Deskforce cannot write to its database at the moment. Whoever runs it should check the disk. What you sent is kept, and acts once that is mended."
	notDone   = "Something went wrong with that. Please try again; if it keeps happening, Deskforce's log has the cause."
)

// An arrival is an input that is yet to be stored and acknowledged.
type arrival struct {
	in  *Input
	ack func(any)
}

// arrive queues an input for the inbox, and never waits.
func (b *Inbox) arrive(in *Input, ack func(any)) {
	b.arriving.Lock()
	b.arrivals = append(b.arrivals, arrival{in, ack})
	b.arriving.Unlock()
	b.storing.Wake()
}

// storeArrivals stores, in one transaction and in order, all that has arrived. It acknowledges
// that, and starts the work.
func (b *Inbox) storeArrivals(context.Context) error {
	b.arriving.Lock()
	batch := b.arrivals
	b.arrivals = nil
	b.arriving.Unlock()
	inputs := make([]*Input, len(batch))
	for i, a := range batch {
		inputs[i] = a.in
	}
	fresh, err := b.store(b.db.WriteFirst, inputs...)
	for _, a := range batch {
		if err == nil || a.in.Kind != Message { // a message is sent again if it is not acknowledged
			a.ack(nil)
		}
		if err != nil {
			b.log.Error("an input could not be stored", "key", a.in.Key, "error", err)
			b.jobs.Go(func(ctx context.Context) { b.warnUnstored(ctx, a.in) })
		}
	}
	b.dispatch(fresh)
	return nil
}

// warnUnstored tells someone that their input was not stored, once for all of
// Slack's tries at delivering it.
func (b *Inbox) warnUnstored(ctx context.Context, in *Input) {
	_, err := b.warned.Get(in.Key, func() (struct{}, error) {
		if in.Kind == Message {
			return struct{}{}, in.Say(ctx, "Deskforce cannot write to its database. Whoever runs it should check the disk. Your message is taken once it has a reaction.")
		}
		return struct{}{}, in.Say(ctx, notStored)
	})
	if err != nil {
		b.log.Warn("a private answer was not sent", "error", err)
	}
	if in.Kind == Message {
		b.readingBack.Wake()
	}
}

// store puts inputs in the inbox, and returns those that are new. It writes with
// [storage.DB.WriteFirst] where an acknowledgement waits for it.
func (b *Inbox) store(write func(func(*storage.Tx) error) error, inputs ...*Input) (fresh []*Input, err error) {
	if len(inputs) == 0 {
		return nil, nil
	}
	err = write(func(tx *storage.Tx) error {
		for _, in := range inputs {
			first, err := b.receive(tx, in)
			if err != nil {
				return err
			}
			if first {
				fresh = append(fresh, in)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return fresh, nil
}

// receive stores one input if it is new. A known message in new words is stored
// as an edit, under a key of its own.
func (b *Inbox) receive(tx *storage.Tx, in *Input) (first bool, err error) {
	a := storage.Arrival{Key: in.Key}
	if in.Kind == Message {
		a.Thread, a.Wording = in.Lane(), cache.Digest([]byte(in.Message.Text))
		a.Edited = cmp.Or(in.Message.Edited, &slack.Edited{}).Timestamp
	}
	if a.Edited != "" {
		horizon, err := tx.Horizon()
		if err != nil {
			return false, err
		}
		in.Edit = slackapi.TimeOf(in.Message.Timestamp).Before(horizon) // it may have acted, and been forgotten
	}
	first, err = b.put(tx, in, &a)
	if first || err != nil || a.Edited == "" {
		return first, err
	}
	reworded, err := tx.Reword(a)
	if !reworded || err != nil {
		return false, err
	}
	in.Edit, in.Key = true, in.Key+"/"+a.Edited
	a.Key, a.Edited = in.Key, ""
	return b.put(tx, in, &a)
}

// put stores an input as the body of an arrival, and reports whether its key is new.
func (b *Inbox) put(tx *storage.Tx, in *Input, a *storage.Arrival) (first bool, err error) {
	a.Body, err = json.Marshal(in)
	if err != nil {
		return false, err
	}
	return tx.Receive(*a, b.slack.Now())
}

// Lane names the thread, or the channel itself, whose messages act in order.
func (in *Input) Lane() string { return in.Channel + "/" + in.Thread }

func (b *Inbox) dispatch(inputs []*Input) {
	for _, in := range inputs {
		if in.Kind == Message {
			b.lanes.Wake(in.Lane())
		} else {
			b.jobs.Go(func(ctx context.Context) { b.act(ctx, in) })
		}
	}
}

// actInOrder has a thread's stored messages act, in order.
func (b *Inbox) actInOrder(ctx context.Context, lane string) error {
	waiting, err := b.db.Waiting(lane)
	b.replay(ctx, waiting)
	return err
}

func (b *Inbox) replay(ctx context.Context, stored [][]byte) {
	for _, body := range stored {
		in := &Input{inbox: b}
		if err := json.Unmarshal(body, in); err != nil {
			b.log.Error("a stored input is unreadable", "error", err)
			continue
		}
		b.act(ctx, in)
	}
}
