package office

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"deskforce/office/work"
	"deskforce/storage"
)

// ErrNotAddressed says that a reply is from a client other than the request's,
// and speaks to neither the app nor an employee. It counts once they confirm it.
var ErrNotAddressed = errors.New("the reply is not addressed to the team")

// A Reply is a message in a request's thread.
type Reply struct {
	Message
	Sent      time.Time
	Addressed bool // it mentions the app, or its author pressed Send to team
	Edited    bool // it is an earlier reply in new words
}

// Hears returns the error that [Office.Reply] would give for who is speaking,
// so that the files of a reply that will not count need not be fetched.
func (o *Office) Hears(a Actor, id work.RequestID, reply Reply) error {
	r, err := o.Request(a, Use, id)
	if err != nil {
		return err
	}
	return cmp.Or(checkMaySteer(o.db.Queries, a, r), addressed(o.db.Company(), a, r, reply))
}

func addressed(c *work.Company, a Actor, r *work.Request, reply Reply) error {
	if a.ID != r.Client && !reply.Addressed && c.Addressee(reply.Text) == 0 {
		return ErrNotAddressed
	}
	return nil
}

// Reply gives the team a reply from the request's thread.
func (o *Office) Reply(a Actor, id work.RequestID, reply Reply) error {
	return o.change(a, Use, id, func(tx *storage.Tx, r *work.Request) error {
		if err := addressed(tx.Company(), a, r, reply); err != nil {
			return err
		}
		if r.Stage == work.Answered { // which the reply would set to work again
			if err := checkReach(tx.Queries, a, r); err != nil {
				return err
			}
		}
		if reply.Edited {
			reply.Text += "\n\n(This is my earlier reply, edited. It replaces that one.)"
		}
		remark, err := remarkOf(tx, a, r, reply.Message)
		if err != nil || remark == nil {
			return err
		}
		return r.Reply(remark, reply.Sent, tx.Company())
	})
}

// remarkOf takes a message's files and returns it as a remark, or nil if
// nothing of it could be read.
func remarkOf(tx *storage.Tx, a Actor, r *work.Request, m Message) (*work.Remark, error) {
	text := strings.TrimSpace(m.Text)
	if err := cmp.Or(checkMaySteer(tx.Queries, a, r), checkOptional(text)); err != nil {
		return nil, err
	}
	files, err := take(tx, r, m)
	if err != nil || text == "" && len(files) == 0 {
		return nil, err
	}
	r.InstructedBy(a.Person)
	return &work.Remark{From: a.Name, Text: text, Files: files}, nil
}

// Answer answers one open question, from a form.
func (o *Office) Answer(a Actor, id work.RequestID, question int, m Message) error {
	return o.change(a, Use, id, func(tx *storage.Tx, r *work.Request) error {
		remark, err := remarkOf(tx, a, r, m)
		if err != nil {
			return err
		} else if remark == nil {
			return work.RefuseField("text", "Write your answer.")
		}
		return r.Answer(question, remark, tx.Company())
	})
}

// Sort says which question a reply answers, or with 0 that it answers none.
func (o *Office) Sort(a Actor, id work.RequestID, remark, question int) error {
	return o.change(a, Use, id, func(tx *storage.Tx, r *work.Request) error { return r.Sort(remark, question, tx.Company()) })
}
