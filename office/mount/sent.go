package mount

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"

	"deskforce/office/work"
	"deskforce/storage"
)

// AsSent returns a request's attachments as the client sent them, whatever the team has made of them since.
func (m *Mounter) AsSent(r *work.Request) (files []work.Upload, err error) {
	uncommitted, err := m.DB.DraftChanges(r.ID, storage.Attachments)
	if err != nil {
		return nil, err
	}
	for _, a := range r.Attachments {
		file := work.Upload{Name: path.Base(a.Path)}
		if i := slices.IndexFunc(uncommitted, func(c work.Change) bool { return c.Path == a.Path }); i >= 0 {
			file.Data = uncommitted[i].Content
		} else if a.Problem != "" {
			continue
		} else if file.Data, err = m.committed(r, a); err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// committed finds an attachment in the request's commits: as it was sent if one has that, or else as the first has it.
func (m *Mounter) committed(r *work.Request, a work.Attachment) (found []byte, err error) {
	commits := []string{r.Base}
	for _, round := range r.Rounds {
		commits = append(commits, round.Base, round.Commit)
	}
	err = fmt.Errorf("%s is no longer in the project", a.Path)
	for _, commit := range slices.Compact(slices.DeleteFunc(commits, func(c string) bool { return c == "" })) {
		files, failed := m.Projects.Draft(r.Project, commit, nil)
		if failed != nil {
			return nil, failed
		}
		switch content, absent := files.Read(a.Path); {
		case absent != nil:
		case a.Hash == fmt.Sprintf("%x", sha256.Sum256(content)):
			return content, nil
		case err != nil:
			found, err = content, nil
		}
	}
	return found, err
}
