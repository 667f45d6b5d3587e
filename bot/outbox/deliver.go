package outbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"deskforce/bot/slackapi"
	"deskforce/bot/view"
	"deskforce/office/work"
	"deskforce/storage"
)

// deliver posts a request's notices in order, under its board. If its thread or
// its channel has gone, it finds them another.
func (o *Outbox) deliver(ctx context.Context, id work.RequestID) error {
	if id == 0 {
		return o.deliverUnthreaded(ctx)
	}
	for closed := 0; ; {
		r, err := o.db.Request(id)
		if err != nil {
			return err
		}
		t, err := o.deliverInThread(ctx, r)
		if slackapi.ThreadClosed(err) {
			closed++
		}
		switch {
		case slackapi.Gone(err) || slackapi.ThreadClosed(err) && closed > 2: // the latter is a channel that takes no replies
			err = o.move(ctx, r, t)
		case slackapi.ThreadClosed(err):
			err = o.db.Write(func(tx *storage.Tx) error { return tx.LoseThread(t) })
		default:
			return err
		}
		if errors.Is(err, errNowhere) {
			return o.abandon(id)
		} else if err != nil {
			return err
		}
	}
}

func (o *Outbox) deliverInThread(ctx context.Context, r *work.Request) (t storage.Thread, err error) {
	notices, err := o.db.Outbox(r.ID)
	if err != nil {
		return t, err
	}
	t, err = o.db.Thread(r.ID)
	if err == nil && t.TS == "" && r.Talk == nil {
		err = o.startThread(ctx, r, &t, notices)
	}
	for i := 0; err == nil && i < len(notices); i++ {
		if n := &notices[i]; n.Edit {
			o.edits.Wake(r.ID)
		} else if n.Room != "" {
			err = o.sendInChat(ctx, n, r.Client)
		} else if t.TS != "" {
			err = o.send(ctx, n, slackapi.Place{Channel: t.Channel, Thread: t.TS}, view.Notice(n.Notice, r.Client))
		}
	}
	return t, err
}

// startThread posts a thread's first message, if the request needs one now. That
// is its board, unless a scheduled run has got to its report without needing anyone.
func (o *Outbox) startThread(ctx context.Context, r *work.Request, t *storage.Thread, notices []storage.Outgoing) (err error) {
	content := slices.IndexFunc(notices, func(n storage.Outgoing) bool { return n.Report != nil && n.Report.Scheduled && n.Part == 0 })
	news := slices.ContainsFunc(notices, func(n storage.Outgoing) bool { return !n.Edit })
	p := slackapi.Posting{Doubt: t.Touched, Before: func() error { return nil }}
	if t.ID == 0 {
		if r.Quiet() || !r.Open() && !news {
			return nil
		}
		*t = storage.Thread{Request: r.ID, Channel: r.Room.ID, Board: content < 0, Touched: o.slack.Now()}
		if err := o.db.Write(func(tx *storage.Tx) error { return tx.AddThread(t) }); err != nil {
			return err
		}
	}
	p.At, p.Key, p.Message = slackapi.Place{Channel: t.Channel}, fmt.Sprint("thread-", t.ID), view.Board(r, o.db.Company())
	if !t.Board {
		p.Message = view.Notice(notices[content].Notice, r.Client)[0]
	}
	t.TS, err = o.post(ctx, p)
	if err != nil {
		return err
	}
	if t.TS == "" {
		return work.ErrGone
	}
	defer o.boards.Wake(r.ID)
	return o.db.Write(func(tx *storage.Tx) error {
		if err := tx.RootThread(*t); err != nil {
			return err
		}
		if !t.Board {
			notices[content].Progress = storage.Progress{Part: 1}
			return tx.SaveOutgoing(&notices[content])
		}
		if r.Stage != work.Opening {
			return nil
		}
		if rest := view.Overflow(r); rest != nil {
			if err := tx.Notify(*rest); err != nil {
				return err
			}
		}
		return o.office.Opened(tx, r.ID)
	})
}

var errNowhere = errors.New("neither the request's conversation nor its client can be reached")

// move has a request whose conversation is gone carry on in its client's DM.
func (o *Outbox) move(ctx context.Context, r *work.Request, t storage.Thread) error {
	o.slack.ForgetChannel(r.Room.ID)
	dm, err := o.slack.DM(ctx, r.Client)
	if slackapi.Refused(err) || err == nil && dm.ID == r.Room.ID {
		return errNowhere
	} else if err != nil {
		return err
	}
	o.log.Warn("a request's conversation is gone; moving it to the client's DM", "request", r.ID, "channel", r.Room.ID)
	return o.db.Write(func(tx *storage.Tx) error {
		if err := tx.LoseThread(t); err != nil {
			return err
		}
		return o.office.Moved(tx, r.ID, dm)
	})
}

// abandon drops the notices that nobody can be shown. The request stays as it
// is, and tries for a board again when it next changes.
func (o *Outbox) abandon(id work.RequestID) error {
	o.log.Error("mail is dropped", "request", id, "error", errNowhere)
	return o.db.Write(func(tx *storage.Tx) error {
		t, err := tx.Thread(id)
		notices, listed := tx.Outbox(id)
		errs := []error{err, listed, tx.LoseThread(t)}
		changes, err := tx.BoardChanges(id)
		errs = append(errs, err, tx.Painted(id, t, changes))
		for _, n := range notices {
			errs = append(errs, tx.DropOutgoing(&n))
		}
		return errors.Join(errs...)
	})
}

// send posts those of a notice's messages that are not posted yet, then its
// files, and takes it out of the outbox.
func (o *Outbox) send(ctx context.Context, n *storage.Outgoing, at slackapi.Place, messages []view.Message) error {
	files := n.Report != nil && n.Report.HasFiles() || n.Answer != nil && len(n.Answer.Files) > 0
	if n.Part >= len(messages) && !files {
		return o.db.Write(func(tx *storage.Tx) error { return tx.DropOutgoing(n) })
	}
	attempt := func() error {
		return o.db.Write(func(tx *storage.Tx) error {
			n.Doubt = o.slack.Now()
			return errors.Join(tx.SaveOutgoing(n), o.shown(tx, n, n.Doubt))
		})
	}
	for n.Part < len(messages) {
		ts, err := o.post(ctx, slackapi.Posting{At: at, Message: messages[n.Part], Key: fmt.Sprint(n.ID, "-", n.Part), Doubt: n.Doubt, Before: attempt})
		if err != nil {
			return err
		}
		if err := o.db.Write(func(tx *storage.Tx) error {
			return o.posted(tx, n, storage.Post{Part: n.Part, Channel: at.Channel, TS: ts}, n.Part+1 == len(messages) && !files)
		}); err != nil {
			return err
		}
	}
	if !files {
		return nil
	}
	return o.sendFiles(ctx, n, at)
}

// posted records that a notice's next message is dealt with.
func (o *Outbox) posted(tx *storage.Tx, n *storage.Outgoing, p storage.Post, last bool) error {
	var errs []error
	if p.TS != "" {
		errs = append(errs, o.shown(tx, n, slackapi.TimeOf(p.TS)))
	}
	if p.TS != "" && n.Subject != "" {
		errs = append(errs, tx.SavePost(n, p))
	}
	n.Progress = storage.Progress{Part: n.Part + 1}
	if last {
		return errors.Join(append(errs, tx.DropOutgoing(n))...)
	}
	return errors.Join(append(errs, tx.SaveOutgoing(n))...)
}

// shown tells the office when a question was posted. It is told before the
// attempt too, since an answer can come sooner than Slack's reply to the post.
func (o *Outbox) shown(tx *storage.Tx, n *storage.Outgoing, at time.Time) error {
	if n.Question == nil || n.Part > 0 {
		return nil
	}
	return o.office.Shown(tx, n.Request, n.Question.ID, at)
}

// deliverUnthreaded posts the notices to channels, people and the admins.
func (o *Outbox) deliverUnthreaded(ctx context.Context) error {
	notices, err := o.db.Outbox(0)
	for i := 0; err == nil && i < len(notices); i++ {
		n := &notices[i]
		err = o.sendUnthreaded(ctx, n)
		if slackapi.Refused(err) {
			o.log.Warn("a notice is dropped", "channel", n.Room, "person", n.Person, "error", err)
			err = o.db.Write(func(tx *storage.Tx) error { return tx.DropOutgoing(n) })
		}
	}
	return err
}

func (o *Outbox) sendUnthreaded(ctx context.Context, n *storage.Outgoing) (err error) {
	room := work.Room{ID: n.Room}
	if n.Admins {
		return o.copyToAdmins(ctx, n)
	} else if n.Person != "" {
		if room, err = o.slack.DM(ctx, n.Person); err != nil {
			return err
		}
	}
	return o.send(ctx, n, slackapi.Place{Channel: room.ID}, view.Notice(n.Notice, ""))
}

// copyToAdmins replaces a notice by one for each admin.
func (o *Outbox) copyToAdmins(ctx context.Context, n *storage.Outgoing) error {
	admins, err := o.slack.Admins(ctx, o.office)
	if err != nil && !slackapi.Refused(err) {
		return err
	}
	return o.db.Write(func(tx *storage.Tx) error {
		errs := []error{tx.DropOutgoing(n)}
		for _, admin := range admins {
			theirs := n.Notice
			theirs.Admins, theirs.Person = false, admin.ID
			errs = append(errs, tx.Notify(theirs))
		}
		return errors.Join(errs...)
	})
}
