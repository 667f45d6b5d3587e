package office

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"deskforce/office/progress"
	"deskforce/office/project"
	"deskforce/office/work"
	"deskforce/storage"
)

// TryModel repeats a reported request with one model for everyone, and a budget of
// its own. It works in a copy of the project as the first request found it, or in an
// added repository on a branch from the same commit.
func (o *Office) TryModel(a Actor, id work.RequestID, number int, typed string, budget work.Money) (r *work.Request, err error) {
	before, err := o.Request(a, Decide, id)
	if err != nil {
		return nil, err
	}
	report, err := o.Report(a, id, number)
	if err != nil {
		return nil, err
	}
	trial := &work.Trial{Before: before.Side(*report), Commit: before.FirstBase()}
	if trial.Model, err = o.config.Models.Resolve(typed); err != nil {
		return nil, work.RefuseField("model", "That model cannot be used: %v.", err)
	}
	order := Order{
		Message: Message{Text: before.Text, Channels: before.Channels}, Room: before.Room, Budget: budget, PlanFirst: &before.PlanFirst,
		Context: strings.TrimSpace(before.Context + "\n\n" + before.Afterwords(number)),
	}
	if owner := o.db.Company().Employee(before.Owner()); !owner.Gone {
		order.To = owner.Name
	}
	if order.Files, order.Unread, err = o.attachedTo(before); err != nil {
		return nil, err
	}
	if before.Branch != "" {
		order.Project, trial.Fork = before.Project, before.Base
	} else if trial.Commit != "" {
		trial.Project = before.Project
	}
	err = o.write(a, func(tx *storage.Tx) error {
		if err := cmp.Or(o.checkRate(tx, a.Person), checkReach(tx.Queries, a, before)); err != nil {
			return err
		}
		if r, err = o.addRequest(tx, a, order); err != nil {
			return err
		}
		r.Trial = trial
		for _, author := range append([]string{before.Client}, before.Others...) { // it follows their words, whoever pressed
			r.InstructedBy(work.Person{ID: author, Guest: before.Guest})
		}
		if trial.Project != "" {
			if err := o.nameCopy(tx, r); err != nil {
				return err
			}
		}
		started := fmt.Sprintf("is trying %s on this, as request %d. Its thread will have the two results side by side.", trial.Model, r.ID)
		return errors.Join(progress.Save(tx, r, o.config.Now()), tx.Notify(work.Notice{Request: id, Text: &work.TextNotice{By: a.Name, Text: started}}))
	})
	return r, err
}

// nameCopy gives a trial a project of its own, which is filled when it is mounted.
func (o *Office) nameCopy(tx *storage.Tx, r *work.Request) error {
	stem := fmt.Sprintf("%.40s-trial-%d", r.Trial.Project, r.ID)
	for r.Project = project.SafeName(stem); o.config.Projects.Exists(r.Project); {
		r.Project += "-2"
	}
	return tx.SaveProject(&work.Project{Name: r.Project, Room: r.Room, Created: o.config.Now()})
}

// attachedTo returns a request's attachments as the client sent them, and names those that are no longer kept.
func (o *Office) attachedTo(r *work.Request) (files []work.Upload, lost []work.Source, err error) {
	uncommitted, err := o.db.DraftChanges(r.ID, storage.Attachments)
	if err != nil {
		return nil, nil, err
	}
	for _, a := range r.Attachments {
		file, found := work.Upload{Name: path.Base(a.Path)}, false
		if i := slices.IndexFunc(uncommitted, func(c work.Change) bool { return c.Path == a.Path }); i >= 0 {
			file.Data, found = uncommitted[i].Content, true
		} else {
			file.Data, found = o.committedAttachment(r, a)
		}
		if found {
			files = append(files, file)
		} else {
			lost = append(lost, work.Source{Name: file.Name, Problem: "it is no longer kept as it was sent."})
		}
	}
	return files, lost, nil
}

// committedAttachment finds an attachment in the first commit under or from a round that has it unchanged.
func (o *Office) committedAttachment(r *work.Request, a work.Attachment) ([]byte, bool) {
	commits := []string{r.Base}
	for _, round := range r.Rounds {
		commits = append(commits, round.Base, round.Commit)
	}
	for _, commit := range slices.Compact(commits) {
		files, err := o.config.Projects.Draft(r.Project, commit, nil)
		if err != nil {
			return nil, false
		}
		content, err := files.Read(a.Path)
		if err == nil && len(content) == a.Size && (a.Hash == "" || a.Hash == fmt.Sprintf("%x", sha256.Sum256(content))) {
			return content, true
		}
	}
	return nil, false
}
