package office

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"deskforce/office/mount"
	"deskforce/office/project"
	"deskforce/office/work"
	"deskforce/storage"
)

// History returns a page's worth of the tasks that changed a project's files, in the
// order of their last commits, going back from a given task.
func (o *Office) History(a Actor, name string, from work.TaskRef) (work.History, error) {
	p, err := o.Project(a, name)
	if err != nil {
		return work.History{}, err
	}
	h := work.History{Project: p.Name, From: from}
	tasks, err := o.tasksByCommit(a, p)
	if err != nil {
		return h, err
	}
	tasks = tasks[max(slices.Index(tasks, from), 0):]
	if len(tasks) > work.PageSize {
		tasks, h.Older = tasks[:work.PageSize], tasks[work.PageSize]
	}
	for _, task := range tasks {
		r, err := o.db.Request(task.Request)
		if err != nil {
			return h, err
		}
		h.Entries = append(h.Entries, r.HistoryEntry(r.Task(task.Task), o.db.Company()))
	}
	h.Hidden, err = o.db.HiddenInProject(p.Name, a.Sight())
	return h, err
}

// tasksByCommit returns the tasks of a project that have a commit, the latest first.
func (o *Office) tasksByCommit(a Actor, p *work.Project) (tasks []work.TaskRef, _ error) {
	all, err := o.db.CommitsInProject(p.Name, a.Sight())
	if err != nil {
		return nil, err
	}
	var commits []string
	taskOf := map[string]work.TaskRef{}
	for _, c := range all {
		commits, taskOf[c.Commit] = append(commits, c.Commit), c.TaskRef
	}
	// Git knows the order better than the clock does, where there is one line of commits and it can be read.
	if p.Remote == "" && len(commits) > 1 {
		if folder, err := o.config.Projects.Current(p.Name); err == nil {
			if commits, err = o.config.Projects.InOrder(p.Name, folder.Base(), commits); err != nil {
				return nil, refuseGit("The history cannot be read", err)
			}
		}
	}
	listed := map[work.TaskRef]bool{}
	for _, commit := range slices.Backward(commits) {
		if task := taskOf[commit]; !listed[task] {
			tasks, listed[task] = append(tasks, task), true
		}
	}
	return tasks, nil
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
func (o *Office) Undo(a Actor, m work.TaskRef) (title string, err error) {
	r, t, err := o.committed(a, Decide, m)
	if err != nil {
		return "", err
	}
	if t.Undone {
		return "", work.Refuse("“%s” has already been undone.", t.Title)
	}
	release, err := o.mounter().Hold(r.Project, r.Branch)
	if err != nil {
		return "", err
	}
	if release == nil {
		return "", work.Refuse("A request is active in %s. Undo once it has its report, or cancel it first.", cmp.Or(r.Branch, r.Project))
	}
	defer release()
	if err := o.revert(a, r, t); err != nil {
		return "", err
	}
	return t.Title, o.change(a, Decide, r.ID, func(tx *storage.Tx, r *work.Request) error {
		if r.Task(t.ID).Undone { // by a second click, while this one was in git
			return nil
		}
		r.Task(t.ID).Undone = true
		text := fmt.Sprintf("undid “%s”. Later work is kept.", t.Title)
		if r.Branch != "" {
			text += fmt.Sprintf(" That is a new commit on %s, which Push sends.", r.Branch)
		}
		return tx.Notify(work.Notice{Request: r.ID, Text: &work.TextNotice{By: a.Name, Text: text}})
	})
}

func (o *Office) revert(a Actor, r *work.Request, t *work.Task) (err error) {
	deed := project.Deed{Branch: r.Branch, By: mount.ClientAuthor(a.ID, a.Name), Key: mount.CommitKey(o.db.Company(), r.ID, fmt.Sprintf("undo-%d", t.ID))}
	if deed.Message, err = o.mounter().Message(r, "", "Undo: "+t.Title); err != nil {
		return err
	}
	landing, err := o.config.Projects.Undo(r.Project, r.Result(t.ID).Commits, deed)
	switch {
	case err != nil:
		return refuseGit("Nothing was undone", err)
	case len(landing.Conflicts) > 0:
		return work.Refuse("Nothing was undone: later work changed the same parts of %s. Undo that work first, or ask the team for the change.",
			work.Headline(strings.Join(landing.Conflicts, ", "), 1000))
	}
	return nil
}
