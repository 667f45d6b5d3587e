package bot

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/work"
	"deskforce/storage"
)

// formPatience is how long a form's handler has before the form is closed anyway.
const formPatience = triggerLife - 700*time.Millisecond

// submit has a form act and then acknowledges it. One whose handler is slow is
// stored and acknowledged first, like any other input.
func (b *Bot) submit(ctx context.Context, in *input) {
	stored, acted := *in, make(chan struct{})
	b.spawn(func(ctx context.Context) {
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
				b.settle(ctx, in)
			case <-ctx.Done(): // the handler may never have been started
			}
		}()
	}
	if ctx.Err() != nil {
		return // Slack tells them that it did not go through, and keeps the form open
	}
	for _, step := range in.submission.send() {
		if err := step(); err != nil {
			b.log.Warn("a private answer was not sent", "error", err)
		}
	}
}

// act runs an input's handler and answers its error. An input that is stored is
// tried again for as long as Slack or the disk is what stops it.
func (b *Bot) act(ctx context.Context, in *input) {
	warned := false
	b.persist(ctx, "input", in.Key, func() error {
		err := safely(func() error {
			if err := in.identify(ctx); err != nil {
				return err
			}
			return b.route(ctx, in)
		})
		if ctx.Err() != nil {
			return nil
		}
		if unavailable(err) || signedOut(err) || storage.Unwritable(err) || errors.Is(err, errNotYet) {
			if awaits, _ := b.db.Awaits(in.Key); awaits { // if even that cannot be read, the person is told
				if storage.Unwritable(err) && !warned {
					warned = in.say(ctx, notYet) == nil
				}
				return err
			}
		}
		if err != nil && !errors.Is(err, office.ErrRepeated) {
			b.explain(ctx, in, err)
		}
		return nil
	})
	b.settle(ctx, in)
}

// settle marks an input as done with, if its handler changed nothing that did so.
func (b *Bot) settle(ctx context.Context, in *input) {
	b.persist(ctx, "input", in.Key, func() error {
		if awaits, err := b.db.Awaits(in.Key); !awaits {
			return err
		}
		_, err := b.claim(in.Key)
		return err
	})
}

// claim reports whether this is the first time that a key is claimed.
func (b *Bot) claim(key string) (first bool, err error) {
	err = b.db.Write(func(tx *storage.Tx) (err error) {
		first, err = tx.Claim(key, b.now())
		return err
	})
	return first, err
}

// explain tells someone why their input did nothing.
func (b *Bot) explain(ctx context.Context, in *input, err error) {
	refusal, ok := errors.AsType[*work.Refusal](err)
	if !ok {
		b.log.Error("an input failed", "kind", in.Kind, "action", in.Action, "request", in.Ref.Request, "user", in.User, "error", err)
		if refusal = (&work.Refusal{Text: notDone}); storage.Unwritable(err) {
			refusal.Text = notStored
		}
	}
	if in.Kind == homeInput {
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
	if err := in.tell(ctx, strings.TrimSpace(view.Inert(refusal.Text)+" "+ask)); err != nil {
		b.log.Warn("a private answer was not sent", "error", err)
	}
}

// whoMay looks up the people to whom a refusal points. The refusal is worth
// sending without any that cannot be found.
func (b *Bot) whoMay(ctx context.Context, refusal *work.Refusal) (client work.Person, admins []work.Person) {
	if refusal.Ask != "" {
		client, _ = b.slack.Person(ctx, refusal.Ask)
	}
	if refusal.AskAdmin {
		admins, _ = b.admins(ctx)
	}
	return client, admins
}
