package inbox

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"deskforce/bot/jobs"
	"deskforce/bot/slackapi"
	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/work"
	"deskforce/storage"
)

// formPatience is how long a form's handler has before the form is closed anyway.
const formPatience = slackapi.TriggerLife - 700*time.Millisecond

// submit has a form act and then acknowledges it. One whose handler is slow is
// stored and acknowledged first, like any other input.
func (b *Inbox) submit(ctx context.Context, in *Input) {
	stored, acted := *in, make(chan struct{})
	b.jobs.Go(func(ctx context.Context) {
		defer close(acted)
		b.act(ctx, in)
	})
	select {
	case <-acted:
	case <-ctx.Done():
	case <-time.After(formPatience):
		if _, err := b.store(b.db.WriteFirst, &stored); err != nil {
			b.log.Error("an input could not be stored", "key", stored.Key, "error", err)
		}
		defer func() {
			select {
			case <-acted:
				b.markDone(ctx, in)
			case <-ctx.Done(): // the handler may never have been started
			}
		}()
	}
	if ctx.Err() != nil {
		return // Slack tells them that it did not go through, and keeps the form open
	}
	for _, deferred := range in.submission.send() {
		if err := deferred(); err != nil {
			b.log.Warn("a private answer was not sent", "error", err)
		}
	}
}

// act runs an input's handler and answers its error. An input that is stored is
// tried again for as long as Slack or the disk is what stops it.
func (b *Inbox) act(ctx context.Context, in *Input) {
	warned := false
	b.jobs.Retry(ctx, "input", in.Key, func() error {
		err := jobs.Safely(func() error {
			if err := in.identify(ctx); err != nil {
				return err
			}
			if in.Kind == receipt {
				return b.react(ctx, in)
			}
			if err := b.reviewIfOwed(ctx); err != nil {
				return err
			}
			return b.handle(ctx, in)
		})
		if ctx.Err() != nil {
			return nil
		}
		if slackapi.Unavailable(err) || slackapi.SignedOut(err) || storage.Unwritable(err) || errors.Is(err, jobs.ErrNotYet) {
			if awaits, _ := b.db.Awaits(in.Key); awaits { // if even that cannot be read, the person is told
				if storage.Unwritable(err) && !warned {
					warned = in.Say(ctx, notYet) == nil
				}
				return err
			}
		}
		if err != nil && !errors.Is(err, office.ErrRepeated) {
			b.explain(ctx, in, err)
		}
		return nil
	})
	b.markDone(ctx, in)
}

// markDone marks an input as done with, if its handler changed nothing that did so.
func (b *Inbox) markDone(ctx context.Context, in *Input) {
	b.jobs.Retry(ctx, "input", in.Key, func() error {
		if awaits, err := b.db.Awaits(in.Key); !awaits {
			return err
		}
		_, err := b.claim(in.Key)
		return err
	})
}

// claim reports whether this is the first time that a key is claimed.
func (b *Inbox) claim(key string) (first bool, err error) {
	err = b.db.Write(func(tx *storage.Tx) (err error) {
		first, err = tx.Claim(key, b.slack.Now())
		return err
	})
	return first, err
}

// explain tells someone why their input did nothing.
func (b *Inbox) explain(ctx context.Context, in *Input, err error) {
	refusal, ok := errors.AsType[*work.Refusal](err)
	if !ok {
		b.log.Error("an input failed", "kind", in.Kind, "action", in.Action, "request", in.Ref.Request, "user", in.User, "error", err)
		refusal = &work.Refusal{Text: notDone}
		if storage.Unwritable(err) {
			refusal.Text = notStored
		}
	}
	if in.Kind == Home {
		return
	}
	client, admins := b.whoMay(ctx, refusal)
	if s := in.submission; s != nil && len(s.inputs) > 0 {
		field := s.inputs[max(slices.Index(s.inputs, refusal.Field), 0)]
		text := strings.TrimSpace(refusal.Text + " " + view.WhomToAsk(refusal, client, admins, func(p work.Person) string { return p.Name }))
		if s.answer(slack.NewErrorsViewSubmissionResponse(map[string]string{field: view.Clip(text, 2000)})) {
			return
		}
	}
	ask := view.WhomToAsk(refusal, client, admins, func(p work.Person) string { return view.Mention(p.ID) })
	if err := in.Tell(ctx, strings.TrimSpace(view.Inert(refusal.Text)+" "+ask)); err != nil {
		b.log.Warn("a private answer was not sent", "error", err)
	}
}

// whoMay looks up the people to whom a refusal points. The refusal is worth
// sending without any that cannot be found.
func (b *Inbox) whoMay(ctx context.Context, refusal *work.Refusal) (client work.Person, admins []work.Person) {
	if refusal.Ask != "" {
		client, _ = b.slack.Person(ctx, refusal.Ask)
	}
	if refusal.AskAdmin {
		admins, _ = b.slack.Admins(ctx, b.office)
	}
	return client, admins
}
