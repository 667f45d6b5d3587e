package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"deskforce/office/deliver"
	"deskforce/office/ledger"
	"deskforce/office/project"
	"deskforce/office/work"
	"deskforce/storage"
)

const (
	listedFiles      = 100
	mostFindings     = 200
	largestDiffShown = 5 << 20
	largestDrafts    = 10 << 20 // in all, since their archive is stored in the report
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
	var checklist []work.Item
	var unrun []work.CheckResult
	if r.HasBase {
		var err error
		checklist, err = e.describe(ctx, r, &d)
		if err == nil {
			unrun, err = e.unrunTests(r, &d)
		}
		if err != nil {
			d = work.Delivery{Problems: []string{"The files could not be read: " + err.Error()}}
		}
	} else if len(r.Pass.Checklist) > 0 {
		nothing, err := e.Projects.Draft("", "", nil)
		if err != nil {
			return err
		}
		checklist = e.inspector.Verify(ctx, r, nothing)
	}
	if d.Content == "" && (len(d.Changed) == 0 || r.Unattended()) {
		d.Content = r.Words()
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
		outside, err := outsideCalls(tx.Queries, r)
		if err != nil {
			return err
		}
		for _, call := range outside {
			r.NoteCalled(call.Title)
		}
		r.Pass.Checklist, r.Pass.Checks, d.Outside = checklist, append(r.Pass.Checks, unrun...), outside
		for i, problem := range d.Problems {
			d.Problems[i] = work.WithoutPaths(problem)
		}
		if err := tx.AddReport(r.ID, *r.FinishReport(round, d, e.Now(), tx.Company())); err != nil {
			return err
		}
		return tx.CloseReadings(r, r.Unattended() && r.Complete())
	})
}

// describe fills d in from the project as it now stands, and returns the checklist
// with its evidence tried on the final files.
func (e *Engine) describe(ctx context.Context, r *work.Request, d *work.Delivery) ([]work.Item, error) {
	head, files, err := e.mounter.Snapshot(ctx, r)
	if err != nil {
		return nil, err
	}
	d.Project, d.Commit, d.Changed = r.Project, head, r.Changed(r.FirstUnreported())
	d.Commits = r.Commits(r.FirstUnreported())
	if len(d.Commits) > 1 {
		if d.Commits, err = e.Projects.InOrder(r.Project, head, d.Commits); err != nil {
			return nil, err
		}
	}
	for _, f := range files.Files() {
		d.FileCount++
		if len(d.Files) < listedFiles {
			d.Files = append(d.Files, f.Path)
		}
	}
	deliver.Choose(r, files, d)
	if r.Branch != "" {
		err = errors.Join(e.attachDiff(r, d), e.describePull(r, d))
	}
	if err == nil {
		d.Findings, d.Older, err = e.inspector.Findings(r, files)
	}
	if more := len(d.Findings) - mostFindings; more > 0 {
		d.Findings, d.Problems = d.Findings[:mostFindings], append(d.Problems, fmt.Sprintf("The fit check has %d more findings.", more))
	}
	hasPage := func(sent work.Deliverable) bool { return slices.ContainsFunc(sent.Paths, deliver.IsPage) }
	if len(d.Changed) > 0 && (len(r.Chosen()) == 0 || slices.ContainsFunc(d.Chosen, hasPage)) {
		e.attachPreview(ctx, head, files, d)
	}
	return e.inspector.Verify(ctx, r, files), err
}

// unrunTests names the project's tests if checks are off, so that work which nobody tested is not called done.
func (e *Engine) unrunTests(r *work.Request, d *work.Delivery) ([]work.CheckResult, error) {
	if e.DB.Company().Settings.Checks || r.Pass.Checked > 0 || len(d.Changed) == 0 {
		return nil, nil
	}
	files, err := e.Projects.Draft(d.Project, d.Commit, nil)
	if err != nil {
		return nil, err
	}
	return e.inspector.Unrun(files)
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
	if string(diff.Patch) != diff.Text {
		d.Patch = diff.Patch
	}
	return nil
}

// describePull says how the branch stands towards a pull request.
func (e *Engine) describePull(r *work.Request, d *work.Delivery) error {
	p, err := e.DB.Project(r.Project)
	if err != nil {
		return err
	}
	owner, err := e.DB.WithPullFor(r.Project, r.Branch)
	if owner != nil {
		d.Pull, d.Pushes = owner.Pull.Number, r.PushesUnaided()
	}
	d.MayOpen = owner == nil && project.MayHavePulls(p.Remote)
	return err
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
	slices.SortStableFunc(drafts, func(a, b work.Change) int { return a.Size() - b.Size() })
	size := 0
	for i, c := range drafts {
		if size += c.Size(); size > largestDrafts {
			d.Problems = append(d.Problems, fmt.Sprintf("Unfinished files that are too large to attach: %d. To get them, ask for them under Request changes.", len(drafts)-i))
			drafts = drafts[:i]
			break
		}
	}
	files, err := e.Projects.Draft("", "", drafts)
	if err != nil || len(files.Files()) == 0 {
		return err
	}
	var archive bytes.Buffer
	err = files.Zip(&archive, "unfinished")
	d.Extras = append(d.Extras, work.Upload{Name: "unfinished.zip", Data: archive.Bytes()})
	d.Problems = append(d.Problems, "Drafts that were cut short are in unfinished.zip. They are not part of the project.")
	return err
}
