package office

import (
	"errors"
	"strings"
	"unicode/utf8"

	"deskforce/office/work"
	"deskforce/storage"
)

// SetHandbook replaces the handbook, which every round from now on is given whole. It returns
// the version by which the old text can be restored, or 0 if nothing changed.
func (o *Office) SetHandbook(a Actor, text string) (replaced int64, err error) {
	return o.replaceHandbook(a, func() (string, error) {
		text = tidy(text)
		return text, checkLength("handbook", text, work.MaxHandbookLength)
	})
}

// RestoreHandbook is [Office.SetHandbook] with a text that was replaced.
func (o *Office) RestoreHandbook(a Actor, version int64) (replaced int64, err error) {
	return o.replaceHandbook(a, func() (string, error) {
		text, err := o.db.Handbook(version)
		if errors.Is(err, storage.ErrNotFound) {
			return "", work.Refuse("That text of the handbook is no longer kept.")
		}
		return text, err
	})
}

func (o *Office) replaceHandbook(a Actor, text func() (string, error)) (replaced int64, err error) {
	var old string
	err = o.manage(a, func(c *work.Company) (err error) {
		old = c.Handbook
		c.Handbook, err = text()
		return err
	}, func(tx *storage.Tx) (err error) {
		if old != tx.Company().Handbook {
			replaced, err = tx.KeepHandbook(old)
		}
		return err
	})
	return replaced, err
}

// AddToHandbook puts a paragraph at the end of the handbook, unless it is there already.
func (o *Office) AddToHandbook(a Actor, text string) error {
	return o.manage(a, func(c *work.Company) error {
		text = tidy(text)
		if strings.Contains("\n"+c.Handbook+"\n", "\n"+text+"\n") {
			return work.Refuse("The handbook already says that.")
		}
		c.Handbook = tidy(c.Handbook + "\n\n" + text)
		if n := utf8.RuneCountInString(c.Handbook); n > work.MaxHandbookLength {
			return work.Refuse("The handbook would have %d characters, and the limit is %d. /deskforce handbook set opens it for shortening.", n, work.MaxHandbookLength)
		}
		return nil
	}, nil)
}

// Notes returns a page of the notes that the actor may see, newest first.
func (o *Office) Notes(a Actor, page int) (work.Page[work.Note], error) {
	if _, err := o.Company(a, Use); err != nil {
		return work.Page[work.Note]{}, err
	}
	return o.db.Notes(a.Sight(), page)
}

// DeleteNote deletes a note. That is for the admins, and for the client of the
// request that it came from, who may be the only one to see it.
func (o *Office) DeleteNote(a Actor, from work.RequestID, id int64) error {
	return o.write(a, func(tx *storage.Tx) error {
		if _, err := o.request(tx.Queries, tx.Company(), a, Decide, from); err != nil {
			return err
		}
		deleted, err := tx.DeleteNote(from, id, o.config.Now())
		if err == nil && !deleted {
			return work.Refuse("That note has already been deleted.")
		}
		return err
	})
}

// RestoreNote takes back [Office.DeleteNote].
func (o *Office) RestoreNote(a Actor, from work.RequestID, id int64) error {
	return o.write(a, func(tx *storage.Tx) error {
		if _, err := o.request(tx.Queries, tx.Company(), a, Decide, from); err != nil {
			return err
		}
		restored, err := tx.RestoreNote(from, id)
		if err == nil && !restored {
			return work.Refuse("That note is back already, or was deleted too long ago.")
		}
		return err
	})
}
