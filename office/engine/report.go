package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"deskforce/office/check"
	"deskforce/office/ledger"
	"deskforce/office/project"
	"deskforce/office/work"
	"deskforce/storage"
)

const (
	listedFiles      = 100
	shortText        = 2_500  // bytes of a deliverable that a report shows
	scheduledText    = 30_000 // likewise for a scheduled run, whose message is the deliverable
	mostFindings     = 200
	largestDiffShown = 5 << 20
)

// runChecks runs the project's syntax checks and tests.
func (e *Engine) runChecks(ctx context.Context, r *work.Request, round *work.Round) error {
	_, files, err := e.mounter.Snapshot(ctx, r)
	if err != nil {
		return err
	}
	results, err := e.inspector.Checks(ctx, r, files)
	if err != nil {
		return err
	}
	return e.end(r.ID, attempt{round.ID, round.Attempt}, func(_ *storage.Tx, r *work.Request, round *work.Round) error {
		r.FinishChecks(round, results)
		return nil
	})
}

// report ends the pass. A project that cannot be read is reported as that.
func (e *Engine) report(ctx context.Context, r *work.Request, round *work.Round) error {
	var d work.Delivery
	checklist := r.Pass.Checklist
	if r.HasBase {
		var err error
		if checklist, err = e.deliver(ctx, r, &d); err != nil {
			d = work.Delivery{Problems: []string{"The files could not be read: " + err.Error()}}
		}
	}
	if d.Content == "" && (len(d.Changed) == 0 || r.Unattended()) {
		d.Content = lastWord(r)
	}
	if err := e.attachDrafts(r, &d); err != nil {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return e.end(r.ID, attempt{round.ID, round.Attempt}, func(tx *storage.Tx, r *work.Request, round *work.Round) error {
		if err := ledger.Learn(tx, r, e.Now()); err != nil {
			return err
		}
		r.Pass.Checklist = checklist
		r.FinishReport(round, d, e.Now(), tx.Company())
		return tx.CloseReadings(r, r.Unattended() && r.Complete())
	})
}

// deliver describes the project as it now stands, and returns the checklist
// with its evidence looked up in the final files.
func (e *Engine) deliver(ctx context.Context, r *work.Request, d *work.Delivery) ([]work.Item, error) {
	head, files, err := e.mounter.Snapshot(ctx, r)
	if err != nil {
		return nil, err
	}
	d.Project, d.Commit, d.Changed = r.Project, head, r.Changed(r.Pass.Number)
	var made []string
	for _, f := range files.Files() {
		d.FileCount++
		if len(d.Files) < listedFiles {
			d.Files = append(d.Files, f.Path)
		}
		if !r.ClientsOwn(f.Path) {
			made = append(made, f.Path)
		}
	}
	present := slices.DeleteFunc(slices.Clone(d.Changed), func(p string) bool { return !slices.Contains(made, p) })
	d.Content = shownText(files, present, r.Unattended())
	switch {
	case r.Branch != "":
		err = e.attachDiff(r, d)
	case r.Scheduled && len(present) == 1:
		d.Single = present[0]
	case r.Scheduled && len(present) == 0:
	case len(made) == 1:
		d.Single = made[0]
	default:
		d.Zip = len(made) > 1
	}
	if err == nil {
		d.Findings, d.Older, err = e.inspector.Findings(r, files)
	}
	if more := len(d.Findings) - mostFindings; more > 0 {
		d.Findings, d.Problems = d.Findings[:mostFindings], append(d.Problems, fmt.Sprintf("The fit check has %d more findings.", more))
	}
	if len(d.Changed) > 0 {
		e.attachPreview(ctx, head, files, d)
	}
	return check.Verify(files, r.Pass.Checklist), err
}

// shownText returns the deliverable if it is one text that is short enough to
// read in a message. A scheduled run's message is its deliverable, so that holds
// every text that fits, and names the others.
func shownText(files *project.Draft, changed []string, scheduled bool) string {
	room := shortText
	if scheduled {
		room = scheduledText
	} else if len(changed) != 1 {
		return ""
	}
	var texts []string
	for _, path := range changed {
		if !work.IsProse(path) {
			continue
		}
		if content, err := files.Read(path); err == nil && len(content) <= room && project.IsText(content) {
			texts, room = append(texts, strings.TrimSpace(strings.TrimPrefix(string(content), "\ufeff"))), room-len(content)
		} else if scheduled {
			texts = append(texts, fmt.Sprintf("`%s` does not fit here, and is in the thread.", path))
		}
	}
	return strings.Join(texts, "\n\n")
}

// lastWord returns the summary of the pass's topmost task, which is the
// deliverable when no file is.
func lastWord(r *work.Request) string {
	for _, t := range r.Children(0) {
		if t.Pass == r.Pass.Number && t.Kind.Has(work.HandsOff) {
			return r.Result(t.ID).Summary
		}
	}
	return ""
}

func (e *Engine) attachDiff(r *work.Request, d *work.Delivery) error {
	diff, err := e.Projects.DiffRange(r.Project, r.Base, d.Commit)
	if err != nil || diff.Text == "" {
		return err
	}
	d.Branch, d.Added, d.Removed = r.Branch, diff.Added, diff.Removed
	if len(diff.Text) > largestDiffShown {
		d.Problems = append(d.Problems, "The diff is too large to attach. Push the branch to read it.")
		return nil
	}
	d.Diff = diff.Text
	return nil
}

func (e *Engine) attachPreview(ctx context.Context, head string, files *project.Draft, d *work.Delivery) {
	preview, err := e.inspector.Preview(ctx, head, files)
	if err != nil {
		d.Problems = append(d.Problems, "No preview: "+err.Error())
	} else if preview.Page != "" {
		d.Extras = append(d.Extras,
			work.Upload{Name: "preview-desktop.png", Data: preview.Desktop},
			work.Upload{Name: "preview-phone.png", Data: preview.Phone})
	}
}

// attachDrafts hands over what rounds that never finished had written. It was
// paid for, though it is no part of the project.
func (e *Engine) attachDrafts(r *work.Request, d *work.Delivery) error {
	var drafts []work.Change
	for _, round := range r.Rounds {
		if round.Pass != r.Pass.Number || round.State != work.Dropped || !round.HasDraft {
			continue
		}
		changes, err := e.DB.DraftChanges(r.ID, round.Task)
		if err != nil {
			return err
		}
		for _, c := range changes {
			c.Path = fmt.Sprintf("%s-%d/%s", project.SafeName(round.Speaker), round.Task, c.Path)
			drafts = append(drafts, c)
		}
	}
	files, err := e.Projects.Draft("", "", drafts)
	if err != nil || len(files.Files()) == 0 {
		return err
	}
	archive, err := files.Zip("unfinished")
	d.Extras = append(d.Extras, work.Upload{Name: "unfinished.zip", Data: archive})
	d.Problems = append(d.Problems, "Drafts that were cut short are in unfinished.zip. They are not part of the project.")
	return err
}
