package office

import (
	"path"
	"time"

	"deskforce/office/progress"
	"deskforce/office/work"
	"deskforce/storage"
)

// What follows is for whoever delivers the outbox, and needs no actor. Each
// change takes a transaction of the caller's, so that it is stored together with the
// caller's own record of the delivery.

// Opened says that a request's board is posted, so that its work may begin.
func (o *Office) Opened(tx *storage.Tx, id work.RequestID) error {
	return progress.Update(tx, id, o.config.Now(), func(r *work.Request) error {
		r.Opened()
		return nil
	})
}

// Shown says when a question was posted. Only a reply sent since then answers it.
func (o *Office) Shown(tx *storage.Tx, id work.RequestID, question int, at time.Time) error {
	r, err := tx.Request(id)
	if err != nil {
		return err
	}
	r.Question(question).Shown = at
	return tx.SaveProgress(r, o.config.Now())
}

// Moved says that a request's conversation is gone for good, and that it
// carries on in another.
func (o *Office) Moved(tx *storage.Tx, id work.RequestID, to work.Room) error {
	return progress.Update(tx, id, o.config.Now(), func(r *work.Request) error {
		r.Room = to
		return nil
	})
}

// Uploads returns the files that come with a report.
func (o *Office) Uploads(d work.Delivery) ([]work.Upload, error) {
	var uploads []work.Upload
	if d.Diff != "" {
		uploads = append(uploads, work.Upload{Name: d.Project + ".diff", Data: []byte(d.Diff)})
	}
	if d.Single != "" || d.Zip {
		files, err := o.config.Projects.Draft(d.Project, d.Commit, nil)
		if err != nil {
			return nil, err
		}
		main := work.Upload{Name: d.Project + ".zip"}
		if d.Zip {
			main.Data, err = files.Zip(d.Project)
		} else {
			main.Name = path.Base(d.Single)
			main.Data, err = files.Read(d.Single)
		}
		if err != nil {
			return nil, err
		}
		uploads = append(uploads, main)
	}
	return append(uploads, d.Extras...), nil
}
