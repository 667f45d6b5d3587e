package pulls

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"deskforce/office/forge"
	"deskforce/office/project"
	"deskforce/office/work"
)

// open pushes the branch and opens its pull request, unless an earlier try, or a person, has.
func (w *watch) open(ctx context.Context, r *work.Request) error {
	p := r.Pull
	found, err := w.forge.Find(ctx, p.Branch)
	if err != nil {
		return err
	}
	head, err := w.Mounter.Projects.Head(r.Project, p.Branch)
	if err != nil {
		return err
	}
	// One that is over is ours only if it was opened, and then ended, while the office was down.
	over := found != nil && found.State != forge.Open
	if over && (found.Number <= p.After || found.Head != head) {
		found, over = nil, false
	}
	if !over {
		if err := w.Mounter.Push(ctx, r.Project, p.Branch); err != nil {
			return err
		}
	}
	base, _, err := w.Mounter.Projects.Default(r.Project)
	if err != nil {
		return err
	}
	if base == "" || base == p.Branch {
		return project.Mistake("the branch is pushed, but it is the repository's first, so there is no other to merge it into")
	}
	if found == nil {
		found, err = w.forge.Open(ctx, forge.Proposal{Branch: p.Branch, Base: base, Title: p.Title, Body: forge.WithoutCommands(p.Body)})
		if err != nil {
			return err
		}
	}
	w.last = forge.PullRequest{}
	return w.update(func(r *work.Request) { r.PullOpened(found.Number, found.URL, base) })
}

// pushUnaided sends the update of a pass that the request started by itself.
func (w *watch) pushUnaided(ctx context.Context, r *work.Request) error {
	err := w.Mounter.Push(ctx, r.Project, r.Pull.Branch)
	if err != nil && !lasting(err) {
		return err
	}
	return w.update(func(r *work.Request) {
		if err != nil {
			r.Pull.PushDue = false
			r.Tell("The update was not pushed: " + work.WithoutPaths(err.Error()))
			return
		}
		r.Pull.Pushed()
		r.Tell(fmt.Sprintf("The update is pushed to pull request #%d.", r.Pull.Number))
	})
}

// answer posts one answer in each thread that is due any, unless it is among the comments already.
func (w *watch) answer(ctx context.Context, p *work.PullRequest, comments []forge.Comment) error {
	for due := p.AnswersDue(); len(due) > 0; {
		thread := due[0].Thread
		inThread := func(f *work.Feedback) bool { return f.Thread == thread }
		group := slices.DeleteFunc(slices.Clone(due), func(f *work.Feedback) bool { return !inThread(f) })
		due = slices.DeleteFunc(due, inThread)
		var keys []string
		for _, f := range group {
			keys = append(keys, f.Key)
		}
		var err error
		if key := keys[len(keys)-1]; !slices.ContainsFunc(comments, func(c forge.Comment) bool { return c.AnswerKey() == key }) {
			err = w.post(ctx, p.Number, group, key)
		}
		if err != nil && !lasting(err) {
			return err
		}
		err = w.update(func(r *work.Request) {
			r.Pull.Answered(keys)
			if err != nil {
				r.Tell(fmt.Sprintf("The answer to %s could not be posted: %v.", group[0].From, err))
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// post answers in the comments' thread, or if that is gone or there is none, on the pull request itself.
func (w *watch) post(ctx context.Context, number int, group []*work.Feedback, key string) error {
	var plain, quoting []string
	for _, f := range group {
		plain = append(plain, f.Answer)
		quoting = append(quoting, fmt.Sprintf("> %s: %s\n\n%s", f.From, work.Headline(f.Text, 200), f.Answer))
	}
	send := func(thread string, parts []string) error {
		return w.forge.Answer(ctx, number, thread, forge.Keyed(forge.Inert(strings.Join(slices.Compact(parts), "\n\n")), key))
	}
	if thread := group[0].Thread; thread != "" {
		if err := send(thread, plain); !forge.Lasting(err) {
			return err
		}
	}
	return send("", quoting)
}

// dealUnaided starts a pass by itself, unless its push would take along commits that the client has kept back.
func (w *watch) dealUnaided() error {
	r, err := w.Mounter.DB.Request(w.id)
	if err != nil || !r.MayDealUnaided() {
		return err
	}
	p, err := w.Mounter.DB.Project(r.Project)
	if err != nil {
		return err
	}
	if p.Room.Private && !r.Room.Private {
		return w.update(func(r *work.Request) {
			r.Pull.Unaided = false
			r.Tell("This request's project has become private to another conversation, so the team no longer deals with feedback here.")
		})
	}
	pushed, err := w.Mounter.Projects.PushedTip(r.Project, r.Pull.Branch)
	if err != nil || pushed == "" {
		return err
	}
	return w.update(func(r *work.Request) { r.DealUnaided(w.Mounter.Now()) })
}

// firstOf returns the first error that is not the team's being at work on the branch.
func firstOf(errs ...error) error {
	return cmp.Or(slices.DeleteFunc(errs, func(err error) bool { return errors.As(err, new(*work.Refusal)) })...)
}
