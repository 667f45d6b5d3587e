package office

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"deskforce/office/mount"
	"deskforce/office/work"
	"deskforce/storage"
)

// History returns a page's worth of the tasks that changed a project's files,
// going back from a given task.
func (o *Office) History(a Actor, name string, from work.TaskRef) (work.History, error) {
	p, err := o.Project(a, name)
	if err != nil {
		return work.History{}, err
	}
	h := work.History{Project: p.Name, From: from}
	for next := cmp.Or(from.Request, math.MaxInt64); len(h.Entries) <= work.PageSize; {
		requests, err := o.db.InProject(p.Name, a.Sight(), next)
		if err != nil {
			return h, err
		} else if len(requests) == 0 {
			break
		}
		for _, r := range requests {
			h.Entries, next = append(h.Entries, historyOf(r, from, o.db.Company())...), r.ID-1
		}
	}
	if len(h.Entries) > work.PageSize {
		h.Entries, h.Older = h.Entries[:work.PageSize], h.Entries[work.PageSize].TaskRef
	}
	h.Hidden, err = o.db.HiddenInProject(p.Name, a.Sight())
	return h, err
}

func historyOf(r *work.Request, from work.TaskRef, c *work.Company) []work.HistoryEntry {
	var entries []work.HistoryEntry
	for _, t := range slices.Backward(r.Tasks) {
		if result := r.Result(t.ID); len(result.Commits) > 0 && (r.ID != from.Request || t.ID <= from.Task) {
			entries = append(entries, work.HistoryEntry{
				TaskRef: work.TaskRef{Request: r.ID, Task: t.ID},
				Title:   t.Title, Who: c.Badge(t.Employee), When: r.Created, Paths: result.Paths, Undone: t.Undone,
			})
		}
	}
	return entries
}

// committed returns a task that changed files, with its request, to an actor who has the given right.
func (o *Office) committed(a Actor, need Right, m work.TaskRef) (*work.Request, *work.Task, error) {
	r, err := o.Request(a, need, m.Request)
	if err != nil {
		return nil, nil, err
	}
	if len(r.Result(m.Task).Commits) == 0 {
		return nil, nil, work.Refuse("That task changed no files.")
	}
	return r, r.Task(m.Task), nil
}

// Diff returns a task's title, and what it changed as a unified diff.
func (o *Office) Diff(a Actor, m work.TaskRef) (title, diff string, err error) {
	r, t, err := o.committed(a, Use, m)
	if err != nil {
		return "", "", err
	}
	if diff, err = o.config.Projects.Diff(r.Project, r.Result(t.ID).Commits); err != nil {
		return "", "", refuseGit("The diff cannot be read", err)
	}
	return t.Title, diff, nil
}

// Undo reverts a whole task in a new commit, keeping later work, and returns
// the task's title. The commit has a key, so that an undo that a crash cut
// short is completed by trying it again.
func (o *Office) Undo(ctx context.Context, a Actor, m work.TaskRef) (title string, err error) {
	r, t, err := o.committed(a, Decide, m)
	if err != nil {
		return "", err
	}
	if t.Undone {
		return "", work.Refuse("“%s” has already been undone.", t.Title)
	}
	defer o.config.Projects.Reserve(r.Project)() // a request that starts now waits for the undo
	if active, err := o.db.NextInProject(r.Project, 0); err != nil {
		return "", err
	} else if active != 0 {
		return "", work.Refuse("A request is active in %s. Undo once it has its report, or cancel it first.", r.Project)
	}
	if err := o.revert(ctx, a, r, t); err != nil {
		return "", err
	}
	return t.Title, o.change(a, Decide, r.ID, func(tx *storage.Tx, r *work.Request) error {
		if r.Task(t.ID).Undone { // by a second click, while this one was in git
			return nil
		}
		r.Task(t.ID).Undone = true
		return tx.Notify(work.Notice{Request: r.ID, Text: &work.TextNotice{By: a.Name, Text: fmt.Sprintf("undid “%s”. Later work is kept.", t.Title)}})
	})
}

func (o *Office) revert(ctx context.Context, a Actor, r *work.Request, t *work.Task) error {
	if r.Branch != "" {
		if _, err := o.config.Projects.Branch(ctx, r.Project, r.Branch); err != nil {
			return refuseGit("Nothing was undone", err)
		}
	}
	by, key := mount.ClientAuthor(a.ID, a.Name), mount.CommitKey(o.db.Company(), r.ID, fmt.Sprintf("undo-%d", t.ID))
	landing, err := o.config.Projects.Undo(r.Project, r.Result(t.ID).Commits, by, "Undo: "+t.Title, key)
	switch {
	case err != nil:
		return refuseGit("Nothing was undone", err)
	case len(landing.Conflicts) > 0:
		return work.Refuse("Nothing was undone: later work changed the same parts of %s. Undo that work first, or ask the team for the change.",
			work.Headline(strings.Join(landing.Conflicts, ", "), 1000))
	}
	return nil
}
