// Package mount makes a request's project ready to work in, and reads it.
package mount

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/singleflight"

	"deskforce/office/ledger"
	"deskforce/office/progress"
	"deskforce/office/project"
	"deskforce/office/work"
	"deskforce/storage"
)

// A Mounter joins requests to their projects.
type Mounter struct {
	DB       *storage.DB
	Projects *project.Store
	Now      func() time.Time

	naming singleflight.Group // by request, whose first rounds start together
}

// Mount makes a request's project ready. A repository that was added gets the
// request's branch. Any other is named, on disk and, if attach is set, holds the
// client's attachments. It returns the request as it then stands. Each part can be
// done again after a crash.
func (m *Mounter) Mount(ctx context.Context, r *work.Request, attach bool) (_ *work.Request, err error) {
	ready := func() bool { return r.Place == work.Mounted && (!attach || r.Branch != "" || !r.Unsaved()) }
	if ready() {
		return r, nil
	}
	if r.Project == "" {
		named, err, _ := m.naming.Do(fmt.Sprint(r.ID), func() (any, error) { return m.name(r) })
		if err != nil {
			return nil, err
		}
		r = named.(*work.Request)
	}
	defer m.Projects.Reserve(r.Project, r.Branch)()
	r, err = m.DB.Request(r.ID)
	if err != nil || ready() {
		return r, err
	}
	p, err := m.DB.Project(r.Project)
	if err != nil {
		return nil, err
	}
	if p.Remote != "" {
		return m.mountBranch(ctx, r, p)
	}
	return m.mountFolder(r, p, attach)
}

// Folder returns a request's project as it is on disk, for a round that only reads. Unlike
// [Mounter.Mount] it commits nothing. It is nil for an added repository, and until there is a folder.
func (m *Mounter) Folder(r *work.Request) (*project.Draft, error) {
	if r.Project == "" {
		return nil, nil
	}
	p, err := m.DB.Project(r.Project)
	if err != nil || p.Remote != "" || !p.Made {
		return nil, err
	}
	return m.Projects.Current(p.Name)
}

// TalkBase returns the commit that an answer reads: that at which its subject left the project, or
// the project's latest if the subject ended before any work. It commits nothing.
func (m *Mounter) TalkBase(t *work.Talk) (string, error) {
	if t.Base != "" || t.Project == "" {
		return t.Base, nil
	}
	p, err := m.DB.Project(t.Project)
	switch {
	case err != nil:
		return "", err
	case p.Remote != "":
		_, commit, err := m.Projects.Default(p.Name)
		return commit, err
	case !p.Made:
		return "", nil
	}
	folder, err := m.Projects.Current(p.Name)
	if err != nil {
		return "", err
	}
	return folder.Base(), nil
}

func (m *Mounter) mountFolder(r *work.Request, p *work.Project, attach bool) (*work.Request, error) {
	if !p.Made {
		if err := m.Projects.Create(p.Name); err != nil {
			return nil, err
		}
	}
	if !p.Made && r.Trial != nil && r.Trial.Project != "" {
		deed := project.Deed{By: ClientAuthor(r.Client, r.ClientName), Message: "Copy " + r.Trial.Project, Key: CommitKey(m.DB.Company(), r.ID, "copy")}
		if err := m.Projects.Copy(r.Trial.Project, r.Trial.Commit, p.Name, deed); err != nil {
			return nil, err
		}
	}
	head, err := m.Projects.Head(p.Name, "")
	if err != nil {
		return nil, err
	}
	var problems map[string]string
	count, base := 0, head
	if attach && r.Unsaved() {
		if count, head, problems, err = m.commitAttachments(r, head); err != nil {
			return nil, err
		}
	}
	if !p.Made {
		base = head // a new project begins with its attachments
	}
	return m.update(r.ID, func(tx *storage.Tx, r *work.Request) error {
		if !r.HasBase {
			r.HasBase, r.Base = true, base
		}
		if r.Place == work.Holding {
			r.Place = work.Mounted
		}
		for i := range count {
			if file := &r.Attachments[i]; !file.Saved {
				file.Saved, file.Problem = true, problems[file.Path]
				if file.Problem != "" {
					r.Tell(fmt.Sprintf("%s could not be saved in the project: %s", file.Path, file.Problem))
				}
			}
		}
		p.Made = true
		return tx.SaveProject(p)
	})
}

func (m *Mounter) update(id work.RequestID, change func(*storage.Tx, *work.Request) error) (r *work.Request, err error) {
	err = m.DB.Write(func(tx *storage.Tx) error {
		return progress.Update(tx, id, m.Now(), func(loaded *work.Request) error {
			r = loaded
			return change(tx, r)
		})
	})
	return r, err
}

var errTaken = errors.New("the name is taken")

// name gives a request that has no project a new one, under a name that is safe
// and free: the one wanted, or else that with the request's number.
func (m *Mounter) name(r *work.Request) (*work.Request, error) {
	wanted := r.Wanted
	if r.Plan != nil {
		wanted = cmp.Or(r.Plan.Project, wanted)
	}
	words := strings.Fields(r.Text)
	stem := project.SafeName(cmp.Or(strings.TrimSpace(wanted), strings.Join(words[:min(len(words), 5)], " ")))
	for name, n := stem, max(r.ID, 2); ; name, n = fmt.Sprintf("%s-%d", stem, n), n+1 {
		if _, err := m.DB.Project(name); err == nil || m.Projects.Exists(name) { // the latter may be someone's own folder
			continue
		}
		named, err := m.update(r.ID, func(tx *storage.Tx, r *work.Request) error {
			if r.Project != "" { // by a colleague's round
				return nil
			}
			if _, err := tx.Project(name); err == nil {
				return errTaken
			}
			r.Project = name
			return errors.Join(tx.SaveProject(&work.Project{Name: name, Room: r.Room, Created: m.Now()}), ledger.ChargeProject(tx, r))
		})
		if !errors.Is(err, errTaken) {
			return named, err
		}
	}
}

// commitAttachments commits the unsaved attachments as the client's. It returns
// how many of the request's attachments are then dealt with, the new head, and
// why any could not be saved.
func (m *Mounter) commitAttachments(r *work.Request, head string) (count int, _ string, problems map[string]string, err error) {
	files, err := m.Attachments(r, Saved(r))
	if err != nil {
		return 0, "", nil, err
	}
	draft, err := m.Projects.Draft(r.Project, head, nil)
	if err != nil {
		return 0, "", nil, err
	}
	problems = map[string]string{}
	for _, file := range files {
		var wrong project.Mistake
		if _, err := draft.Force(file.Path, file.Content); errors.As(err, &wrong) {
			problems[file.Path] = wrong.Error()
		} else if err != nil {
			return 0, "", nil, err
		}
	}
	count = len(r.Attachments)
	key := CommitKey(m.DB.Company(), r.ID, fmt.Sprintf("attachments-%d", count))
	landing, err := m.Projects.Commit(draft, project.Deed{By: ClientAuthor(r.Client, r.ClientName), Message: "Add the client's attachments", Key: key})
	if len(landing.Conflicts) > 0 {
		return 0, "", nil, fmt.Errorf("the attachments cannot be saved while %s is in the way in %s; move it, and press Retry",
			strings.Join(landing.Conflicts, ", "), m.Projects.Place(r.Project))
	}
	return count, cmp.Or(landing.Commit, head), problems, err
}

// Saved counts the attachments that are dealt with, which come first.
func Saved(r *work.Request) int {
	if i := slices.IndexFunc(r.Attachments, func(a work.Attachment) bool { return !a.Saved }); i >= 0 {
		return i
	}
	return len(r.Attachments)
}

// Attachments returns the content of the request's attachments, from the given one on.
func (m *Mounter) Attachments(r *work.Request, from int) ([]work.Change, error) {
	if from >= len(r.Attachments) {
		return nil, nil
	}
	files, err := m.DB.DraftChanges(r.ID, storage.Attachments)
	return slices.DeleteFunc(files, func(c work.Change) bool {
		return !slices.ContainsFunc(r.Attachments[from:], func(a work.Attachment) bool { return a.Path == c.Path && a.Problem == "" })
	}), err
}

// Snapshot returns the head of a request's project and its files.
func (m *Mounter) Snapshot(ctx context.Context, r *work.Request) (head string, files *project.Draft, err error) {
	if r, err = m.Mount(ctx, r, true); err != nil {
		return "", nil, err
	}
	if head, err = m.Projects.Head(r.Project, r.Branch); err != nil {
		return "", nil, err
	}
	files, err = m.Projects.Draft(r.Project, head, nil)
	return head, files, err
}

// ClientAuthor returns a person of the workspace as the author of a commit.
func ClientAuthor(id, name string) project.Author {
	return project.Author{Name: cmp.Or(name, id), Email: strings.ToLower(id) + "@slack.invalid"}
}

// CommitKey returns the key under which one deed of a request lands, once. It is
// stored in the commit, so its form must not change.
func CommitKey(c *work.Company, id work.RequestID, deed string) string {
	return fmt.Sprintf("%s/request-%d/%s", c.ID, id, deed)
}
