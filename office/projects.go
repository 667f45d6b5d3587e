package office

import (
	"context"
	"errors"
	"strings"

	"deskforce/office/project"
	"deskforce/office/work"
	"deskforce/storage"
)

// Projects returns a page of the projects that the actor may see, newest first.
func (o *Office) Projects(a Actor, page int) (work.Page[*work.Project], error) {
	if _, err := o.Company(a, Use); err != nil {
		return work.Page[*work.Project]{}, err
	}
	return o.db.Projects(a.Sight(), page)
}

// Project finds a project that the actor may see, by its name as they typed it.
func (o *Office) Project(a Actor, name string) (*work.Project, error) {
	if _, err := o.Company(a, Use); err != nil {
		return nil, err
	}
	p, err := findProject(o.db.Queries, name)
	if errors.Is(err, storage.ErrNotFound) || err == nil && !a.Sees(p.Room) {
		return nil, work.Refuse("There is no project “%s” that you can see. /deskforce projects lists them.", work.Headline(name, 80))
	}
	return p, err
}

// findProject finds a project by its name, or by the words that it was named from.
func findProject(q storage.Queries, name string) (*work.Project, error) {
	p, err := q.Project(name)
	if errors.Is(err, storage.ErrNotFound) {
		return q.Project(project.SafeName(name))
	}
	return p, err
}

// refuseGit passes on a repository's error, which names the cause and the fix.
func refuseGit(what string, err error) error {
	return work.Refuse("%s: %s.", what, strings.TrimSuffix(work.WithoutPaths(err.Error()), "."))
}

// AddProject clones an existing repository as a project of the given room. It
// takes as long as the clone does.
func (o *Office) AddProject(ctx context.Context, a Actor, room work.Room, name, address string) (*work.Project, error) {
	p, err := o.newProject(a, room, name, address)
	if err != nil || a.Rehearsal {
		return p, err
	}
	if !o.config.Projects.IsCloneOf(p.Name, p.Remote) { // a crash may have come between the clone and its record
		err = o.config.Projects.Clone(ctx, p.Name, p.Remote)
	}
	if err != nil {
		return nil, &work.Refusal{Field: "address", Text: refuseGit("The repository could not be added", err).Error()}
	}
	return p, o.write(a, func(tx *storage.Tx) error { return tx.SaveProject(p) })
}

// newProject checks all that can be checked without reaching the repository.
func (o *Office) newProject(a Actor, room work.Room, name, address string) (*work.Project, error) {
	if _, err := o.Company(a, Manage); err != nil {
		return nil, err
	}
	name, err := readName(name, work.MaxProjectNameLength)
	if err != nil {
		return nil, err
	}
	p := &work.Project{Name: project.SafeName(name), Room: room, Remote: strings.TrimSpace(address), Made: true, Created: o.config.Now()}
	if p.Remote == "" {
		return nil, work.RefuseField("address", "Give the repository's HTTPS or SSH address, or its folder on the office's machine.")
	}
	switch _, err := o.db.Project(p.Name); {
	case err == nil || o.config.Projects.Exists(p.Name) && !o.config.Projects.IsCloneOf(p.Name, p.Remote):
		return nil, work.RefuseField("name", "The name %s is taken. Choose another.", p.Name)
	case !errors.Is(err, storage.ErrNotFound):
		return nil, err
	}
	return p, nil
}
