package office

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"deskforce/office/progress"
	"deskforce/office/work"
	"deskforce/storage"
)

// Confirm lets a request from a private conversation work in the open project that it names. If
// it is a template's run, that holds for the later runs there too.
func (o *Office) Confirm(a Actor, id work.RequestID) error {
	return o.change(a, Decide, id, func(tx *storage.Tx, r *work.Request) error {
		if err := r.Confirm(); err != nil {
			return err
		}
		if err := checkStillUsable(tx.Queries, a, r); err != nil || r.Template == 0 {
			return err
		}
		switch t, err := tx.Template(r.Template); {
		case errors.Is(err, storage.ErrNotFound):
			return nil
		case err != nil || t.Room.ID != r.Room.ID || t.Text != r.Text:
			return err
		default:
			t.Confirmed = r.Project
			return tx.SaveTemplate(t)
		}
	})
}

// checkStillUsable refuses more work in a project that has become private to another conversation.
// Someone who is in that may carry on in private, as a request does that was moved to their DM.
func checkStillUsable(q storage.Queries, a Actor, r *work.Request) error {
	if r.Project == "" {
		return nil
	}
	p, err := q.Project(r.Project)
	if err == nil && p.Room.Private && p.Room.ID != r.Room.ID && (!r.Room.Private || !a.Sees(p.Room)) {
		return work.Refuse("This request's project is now private to another conversation. Ask for the work there.")
	}
	return err
}

// checkReach is [checkStillUsable] for someone who could have all the project's files shown to
// them, which a guest may only if it is from a conversation of theirs.
func checkReach(q storage.Queries, a Actor, r *work.Request) error {
	if err := checkStillUsable(q, a, r); err != nil || r.Project == "" {
		return err
	}
	p, err := q.Project(r.Project)
	if err == nil && !a.Sees(p.Room) {
		return errUnseenProject
	}
	return err
}

// checkMaySteer refuses a guest's words for another's work in a project that the guest cannot see,
// since the team could be told to show its files. A client saw it when the request became theirs.
func checkMaySteer(q storage.Queries, a Actor, r *work.Request) error {
	name := cmp.Or(r.Project, r.Unconfirmed)
	if !a.Guest || a.ID == r.Client || name == "" {
		return nil
	}
	p, err := q.Project(name)
	if err == nil && !a.Sees(p.Room) {
		return errUnseenProject
	}
	return err
}

var errUnseenProject = work.Refuse("This request's project is from a conversation that you are not in. Ask someone who is.")

// ShareProject opens a private project's files to the whole office. That is for the client who
// started it, and the admins. The requests that were made in private stay so.
func (o *Office) ShareProject(a Actor, name string) (p *work.Project, err error) {
	if p, err = o.Project(a, name); err != nil {
		return nil, err
	}
	return p, o.write(a, func(tx *storage.Tx) error {
		first, err := tx.FirstInProject(p.Name)
		if err != nil {
			return err
		}
		if first != nil {
			first.Room = p.Room // which is what they must be in, if the two have parted
		}
		if err := o.authorise(tx.Company(), a, Decide, first); err != nil {
			return err
		}
		if p, err = tx.Project(p.Name); err != nil {
			return err
		}
		if !p.Room.Private {
			return work.Refuse("%s is already open to the office.", p.Name)
		}
		p.Room.Private, p.SharedBy = false, a.ID
		text := fmt.Sprintf("shared the project %s with the office. Its files are now open to all clients. What was said here stays private.", p.Name)
		return errors.Join(tx.SaveProject(p), tx.Notify(work.Notice{Room: p.Room.ID, Text: &work.TextNotice{By: a.Name, Text: text}}))
	})
}

// ReviewRooms makes private the work of each channel that is no longer public.
func (o *Office) ReviewRooms(ctx context.Context) error {
	rooms, err := o.db.PublicRooms()
	if err != nil || len(rooms) == 0 {
		return err
	}
	private, unseen, err := o.config.Workspace.NoLongerPublic(ctx, rooms)
	for _, room := range private {
		err = errors.Join(err, o.db.WriteFirst(func(tx *storage.Tx) error { return o.makePrivate(tx, room) }))
	}
	for _, room := range unseen {
		err = errors.Join(err, o.closeRoom(ctx, room))
	}
	return err
}

// closeRoom makes private the work of a channel that nobody is known to be in any more. So that its
// projects are not lost, each goes to the DM of the client who started it, who can share it.
func (o *Office) closeRoom(ctx context.Context, room string) error {
	projects, err := o.db.PublicProjectsOf(room)
	if err != nil {
		return err
	}
	for _, p := range projects {
		first, err := o.db.FirstInProject(p.Name)
		if err != nil {
			return err
		}
		p.Room.Private = true
		if first == nil { // a repository in which nothing was done
			continue
		}
		if dm, err := o.config.Workspace.DM(ctx, first.Client); err == nil { // someone who has left has none
			p.Room = dm
		}
	}
	return o.db.WriteFirst(func(tx *storage.Tx) error {
		err := o.makePrivate(tx, room)
		for _, p := range projects {
			err = errors.Join(err, tx.SaveProject(p))
		}
		return err
	})
}

// makePrivate also stops the work that public channels have under way in the room's projects, which
// would go on showing their files there, and the watching of other conversations' pull requests.
func (o *Office) makePrivate(tx *storage.Tx, room string) error {
	projects, err := tx.PublicProjectsOf(room)
	if err != nil {
		return err
	}
	if err := tx.MakePrivate(room); err != nil {
		return err
	}
	for _, p := range projects {
		visiting, err := tx.PublicInProject(p.Name)
		if err != nil {
			return err
		}
		for _, r := range visiting {
			if !r.Open() {
				continue
			}
			r.Tell("This request's project has become private to another conversation, so the work cannot go on here.")
			if err := errors.Join(r.Cancel("The office", tx.Company()), progress.Save(tx, r, o.config.Now())); err != nil {
				return err
			}
		}
		if err := cmp.Or(o.stopAnswers(tx, p.Name), o.unwatchPulls(tx, p.Name, room)); err != nil {
			return err
		}
	}
	return nil
}

// stopAnswers gives up the answers that public channels are yet to get from a project's files. Each
// would cover later messages too.
func (o *Office) stopAnswers(tx *storage.Tx, project string) error {
	answers, err := tx.PublicAnswersOn(project)
	if err != nil {
		return err
	}
	for _, r := range answers {
		r.Tell("This request's project has become private to another conversation. Ask again for an answer without its files.")
		r.Expire(tx.Company())
		if err := progress.Save(tx, r, o.config.Now()); err != nil {
			return err
		}
	}
	return nil
}

// unwatchPulls stops watching a project's pull requests, but for those of the given room.
func (o *Office) unwatchPulls(tx *storage.Tx, project, room string) error {
	watched, err := tx.WatchedPulls()
	if err != nil {
		return err
	}
	for _, id := range watched {
		r, err := tx.Request(id)
		if err != nil {
			return err
		}
		if r.Project != project || r.Room.ID == room {
			continue
		}
		r.EndPull(work.PullUnwatched, "")
		if err := errors.Join(tx.WatchPull(r), progress.Save(tx, r, o.config.Now())); err != nil {
			return err
		}
	}
	return nil
}
