package office

import (
	"errors"
	"io"
	"path"
	"slices"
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

// largeUpload is the size past which a file is read only when its turn comes, so that a report holds one at a time.
const largeUpload = 1 << 20

// Uploads returns the files that come with a report.
func (o *Office) Uploads(d work.Delivery) ([]work.Upload, error) {
	var uploads []work.Upload
	if d.Patch != nil {
		uploads = append(uploads, work.Upload{Name: d.Project + ".diff", Data: d.Patch})
	} else if d.Diff != "" {
		uploads = append(uploads, work.Upload{Name: d.Project + ".diff", Data: []byte(d.Diff)})
	}
	wanted := d.Chosen
	if d.Zip {
		wanted = []work.Deliverable{{Name: d.Project + ".zip", Zip: true}}
	} else if d.Single != "" {
		wanted = []work.Deliverable{{Name: path.Base(d.Single), Paths: []string{d.Single}}}
	}
	if len(wanted) == 0 {
		return append(uploads, d.Extras...), nil
	}
	files, err := o.config.Projects.Draft(d.Project, d.Commit, nil)
	if err != nil {
		return nil, err
	}
	for _, w := range wanted {
		upload := work.Upload{Name: w.Name}
		switch {
		case w.Zip:
			upload.Write = func(out io.Writer) error { return files.Zip(out, d.Project, w.Paths...) }
		case slices.ContainsFunc(files.Files(), func(f work.File) bool { return f.Path == w.Paths[0] && f.Size > largeUpload }):
			upload.Write = func(out io.Writer) error {
				content, err := files.Read(w.Paths[0])
				if err == nil {
					_, err = out.Write(content)
				}
				return err
			}
		default:
			if upload.Data, err = files.Read(w.Paths[0]); err != nil {
				return nil, err
			}
		}
		uploads = append(uploads, upload)
	}
	return append(uploads, d.Extras...), nil
}

// Report returns one of a request's reports, by its number.
func (o *Office) Report(a Actor, id work.RequestID, number int) (*work.Report, error) {
	if _, err := o.Request(a, Use, id); err != nil {
		return nil, err
	}
	report, err := o.db.Report(id, number)
	if errors.Is(err, storage.ErrNotFound) {
		return nil, work.Refuse("This request has no such report. Its thread has those that there are.")
	}
	return report, err
}
