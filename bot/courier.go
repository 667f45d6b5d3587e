package bot

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"deskforce/bot/view"
	"deskforce/office/work"
	"deskforce/storage"
)

// deliver posts a request's letters in order, under its board. If its thread or
// its channel has gone, it finds them another.
func (b *Bot) deliver(ctx context.Context, id work.RequestID) error {
	if id == 0 {
		return b.deliverLoose(ctx)
	}
	for closed := 0; ; {
		r, err := b.db.Request(id)
		if err != nil {
			return err
		}
		t, err := b.deliverInThread(ctx, r)
		if threadClosed(err) {
			closed++
		}
		switch {
		case gone(err) || threadClosed(err) && closed > 2: // the latter is a channel that takes no replies
			err = b.move(ctx, r, t)
		case threadClosed(err):
			err = b.db.Write(func(tx *storage.Tx) error { return tx.LoseThread(t) })
		default:
			return err
		}
		if errors.Is(err, errNowhere) {
			return b.abandon(id)
		} else if err != nil {
			return err
		}
	}
}

func (b *Bot) deliverInThread(ctx context.Context, r *work.Request) (t storage.Thread, err error) {
	letters, err := b.db.Outbox(r.ID)
	if err != nil {
		return t, err
	}
	if t, err = b.db.Thread(r.ID); err == nil && t.TS == "" {
		err = b.startThread(ctx, r, &t, letters)
	}
	for i := 0; err == nil && i < len(letters); i++ {
		if l := &letters[i]; l.Edit {
			b.editors.wake(r.ID)
		} else if t.TS != "" {
			err = b.send(ctx, l, place{t.Channel, t.TS}, view.Notice(l.Notice, r.Client))
		}
	}
	return t, err
}

// startThread posts a thread's first message, if the request needs one now. That
// is its board, unless a scheduled run has got to its report without needing anyone.
func (b *Bot) startThread(ctx context.Context, r *work.Request, t *storage.Thread, letters []storage.Outgoing) (err error) {
	content := slices.IndexFunc(letters, func(l storage.Outgoing) bool { return l.Report != nil && l.Report.Scheduled && l.Part == 0 })
	news := slices.ContainsFunc(letters, func(l storage.Outgoing) bool { return !l.Edit })
	p := posting{doubt: t.Touched, before: func() error { return nil }}
	if t.ID == 0 {
		if r.Quiet() || !r.Open() && !news {
			return nil
		}
		*t = storage.Thread{Request: r.ID, Channel: r.Room.ID, Board: content < 0, Touched: b.now()}
		if err := b.db.Write(func(tx *storage.Tx) error { return tx.AddThread(t) }); err != nil {
			return err
		}
	}
	p.at, p.key, p.message = place{channel: t.Channel}, fmt.Sprint("thread-", t.ID), view.Board(r, b.db.Company())
	if !t.Board {
		p.message = view.Notice(letters[content].Notice, r.Client)[0]
	}
	if t.TS, err = b.post(ctx, p); err != nil {
		return err
	} else if t.TS == "" {
		return work.ErrGone
	}
	defer b.painters.wake(r.ID)
	return b.db.Write(func(tx *storage.Tx) error {
		if err := tx.RootThread(*t); err != nil {
			return err
		}
		if !t.Board {
			letters[content].Progress = storage.Progress{Part: 1}
			return tx.SaveOutgoing(&letters[content])
		}
		if r.Stage != work.Opening {
			return nil
		}
		if rest := view.Overflow(r); rest != nil {
			if err := tx.Notify(*rest); err != nil {
				return err
			}
		}
		return b.office.Opened(tx, r.ID)
	})
}

var errNowhere = errors.New("neither the request's conversation nor its client can be reached")

// move has a request whose conversation is gone carry on in its client's DM.
func (b *Bot) move(ctx context.Context, r *work.Request, t storage.Thread) error {
	b.slack.channels.forget(r.Room.ID)
	dm, err := b.slack.dm(ctx, r.Client)
	if refused(err) || err == nil && dm.ID == r.Room.ID {
		return errNowhere
	} else if err != nil {
		return err
	}
	b.log.Warn("a request's conversation is gone; moving it to the client's DM", "request", r.ID, "channel", r.Room.ID)
	return b.db.Write(func(tx *storage.Tx) error {
		if err := tx.LoseThread(t); err != nil {
			return err
		}
		return b.office.Moved(tx, r.ID, dm)
	})
}

// abandon drops the letters that nobody can be shown. The request stays as it
// is, and tries for a board again when it next changes.
func (b *Bot) abandon(id work.RequestID) error {
	b.log.Error("mail is dropped", "request", id, "error", errNowhere)
	return b.db.Write(func(tx *storage.Tx) error {
		t, err := tx.Thread(id)
		letters, listed := tx.Outbox(id)
		errs := []error{err, listed, tx.LoseThread(t)}
		changes, err := tx.BoardChanges(id)
		errs = append(errs, err, tx.Painted(id, t, changes))
		for _, l := range letters {
			errs = append(errs, tx.DropOutgoing(&l))
		}
		return errors.Join(errs...)
	})
}

// send posts those of a letter's messages that are not posted yet, then its
// files, and takes it out of the outbox.
func (b *Bot) send(ctx context.Context, l *storage.Outgoing, at place, messages []view.Message) error {
	files := l.Report != nil && (l.Report.Zip || l.Report.Single != "" || l.Report.Diff != "" || len(l.Report.Extras) > 0)
	if l.Part >= len(messages) && !files {
		return b.db.Write(func(tx *storage.Tx) error { return tx.DropOutgoing(l) })
	}
	attempt := func() error {
		return b.db.Write(func(tx *storage.Tx) error {
			l.Doubt = b.now()
			return errors.Join(tx.SaveOutgoing(l), b.shown(tx, l, l.Doubt))
		})
	}
	for l.Part < len(messages) {
		ts, err := b.post(ctx, posting{at: at, message: messages[l.Part], key: fmt.Sprint(l.ID, "-", l.Part), doubt: l.Doubt, before: attempt})
		if err != nil {
			return err
		}
		if err := b.db.Write(func(tx *storage.Tx) error {
			return b.posted(tx, l, storage.Post{Part: l.Part, Channel: at.channel, TS: ts}, l.Part+1 == len(messages) && !files)
		}); err != nil {
			return err
		}
	}
	if !files {
		return nil
	}
	return b.sendFiles(ctx, l, at)
}

// posted records that a letter's next message is dealt with.
func (b *Bot) posted(tx *storage.Tx, l *storage.Outgoing, p storage.Post, last bool) error {
	var errs []error
	if p.TS != "" {
		errs = append(errs, b.shown(tx, l, timeOf(p.TS)))
	}
	if p.TS != "" && l.Subject != "" {
		errs = append(errs, tx.SavePost(l, p))
	}
	if l.Progress = (storage.Progress{Part: l.Part + 1}); last {
		return errors.Join(append(errs, tx.DropOutgoing(l))...)
	}
	return errors.Join(append(errs, tx.SaveOutgoing(l))...)
}

// shown tells the office when a question was posted. It is told before the
// attempt too, since an answer can come sooner than Slack's reply to the post.
func (b *Bot) shown(tx *storage.Tx, l *storage.Outgoing, at time.Time) error {
	if l.Question == nil || l.Part > 0 {
		return nil
	}
	return b.office.Shown(tx, l.Request, l.Question.ID, at)
}

// deliverLoose posts the letters to channels, people and the admins.
func (b *Bot) deliverLoose(ctx context.Context) error {
	letters, err := b.db.Outbox(0)
	for i := 0; err == nil && i < len(letters); i++ {
		l := &letters[i]
		if err = b.sendLoose(ctx, l); refused(err) {
			b.log.Warn("a notice is dropped", "channel", l.Room, "person", l.Person, "error", err)
			err = b.db.Write(func(tx *storage.Tx) error { return tx.DropOutgoing(l) })
		}
	}
	return err
}

func (b *Bot) sendLoose(ctx context.Context, l *storage.Outgoing) (err error) {
	room := work.Room{ID: l.Room}
	if l.Admins {
		return b.copyToAdmins(ctx, l)
	} else if l.Person != "" {
		if room, err = b.slack.dm(ctx, l.Person); err != nil {
			return err
		}
	}
	return b.send(ctx, l, place{channel: room.ID}, view.Notice(l.Notice, ""))
}

// copyToAdmins replaces a letter by one for each admin.
func (b *Bot) copyToAdmins(ctx context.Context, l *storage.Outgoing) error {
	admins, err := b.admins(ctx)
	if err != nil && !refused(err) {
		return err
	}
	return b.db.Write(func(tx *storage.Tx) error {
		errs := []error{tx.DropOutgoing(l)}
		for _, admin := range admins {
			n := l.Notice
			n.Admins, n.Person = false, admin.ID
			errs = append(errs, tx.Notify(n))
		}
		return errors.Join(errs...)
	})
}
