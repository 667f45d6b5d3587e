package office

import (
	"io"
	"slices"
	"strings"

	"deskforce/office/project"
	"deskforce/office/work"
)

// branchesListed is how many of the office's branches a listing leads to.
const branchesListed = 5

// Files returns a page of a project's current files. In an added repository they are those of
// the given request's branch, or with 0 of the default branch as it was last fetched.
func (o *Office) Files(a Actor, name string, of work.RequestID, page int) (work.Listing, error) {
	p, branch, files, err := o.current(a, name, of)
	if err != nil {
		return work.Listing{}, err
	}
	listing := work.Listing{Project: p.Name, Branch: branch, Files: work.PageOf(files.Files(), page)}
	if p.Remote == "" {
		return listing, nil
	}
	main, _, err := o.config.Projects.Default(p.Name)
	if err != nil {
		return listing, refuseGit(p.Name+" cannot be read", err)
	}
	own, err := o.db.OnBranches(p.Name, a.Sight(), branchesListed)
	listing.Others = slices.DeleteFunc(append([]work.BranchRef{{Name: main}}, own...), func(b work.BranchRef) bool { return b.Name == "" || b.Name == branch.Name })
	return listing, err
}

// Download returns what [Office.Files] lists as one archive, and the branch if it is of one.
func (o *Office) Download(a Actor, name string, of work.RequestID) (archive work.Upload, branch string, err error) {
	p, on, files, err := o.current(a, name, of)
	if err != nil {
		return work.Upload{}, "", err
	}
	if len(files.Files()) == 0 {
		return work.Upload{}, "", work.Refuse("%s has no files yet.", p.Name)
	}
	archive.Name = strings.TrimSuffix(p.Name+"-"+strings.ReplaceAll(on.Name, "/", "-"), "-") + ".zip"
	archive.Write = func(out io.Writer) error { return files.Zip(out, p.Name) }
	return archive, on.Name, nil
}

func (o *Office) current(a Actor, name string, of work.RequestID) (p *work.Project, on work.BranchRef, files *project.Draft, err error) {
	if p, err = o.Project(a, name); err != nil {
		return nil, on, nil, err
	}
	if p.Remote != "" && of != 0 {
		r, err := o.Request(a, Use, of)
		if err != nil {
			return nil, on, nil, err
		}
		if r.Project == p.Name && r.HasBase {
			on = work.BranchRef{Request: r.ID, Name: r.Branch}
		}
	}
	if files, err = o.filesOn(p, &on); err != nil {
		return nil, on, nil, refuseGit(p.Name+" cannot be read", err)
	}
	return p, on, files, nil
}

// filesOn reads a project. In an added repository it names the default branch, if no other is given.
func (o *Office) filesOn(p *work.Project, on *work.BranchRef) (_ *project.Draft, err error) {
	store, head := o.config.Projects, ""
	switch {
	case on.Name != "":
		head, err = store.Head(p.Name, on.Name)
	case p.Remote != "":
		on.Name, head, err = store.Default(p.Name)
	case p.Made:
		return store.Current(p.Name)
	}
	if err != nil {
		return nil, err
	}
	return store.Draft(p.Name, head, nil)
}
