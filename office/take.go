package office

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"deskforce/office/project"
	"deskforce/office/work"
	"deskforce/storage"
)

// take adds a message's channels and files to a request, and returns the files'
// paths. A file that cannot be kept is named in the thread with the cause.
func take(tx *storage.Tx, r *work.Request, m Message) (paths []string, err error) {
	for _, channel := range m.Channels {
		if !slices.Contains(r.Channels, channel) {
			r.Channels = append(r.Channels, channel)
		}
	}
	unread := m.Unread
	var taken []work.Attachment
	if name := cmp.Or(r.Project, r.Unconfirmed); name != "" && len(m.Files) > 0 {
		if taken, err = tx.AttachedInProject(name); err != nil {
			return nil, err
		}
	}
	for _, file := range m.Files {
		hash := fmt.Sprintf("%x", sha256.Sum256(file.Data))
		place, err := attachmentPath(r, file, func(place string) bool {
			return r.Attached(place) || slices.ContainsFunc(taken, func(a work.Attachment) bool { return a.Hash != hash && work.Fold(a.Path) == work.Fold(place) })
		})
		if err != nil {
			unread = append(unread, work.Source{Name: file.Name, Problem: err.Error()})
			continue
		}
		if err := tx.AddToDraft(r.ID, storage.Attachments, work.Change{Path: place, Content: file.Data}); err != nil {
			return nil, err
		}
		r.Attachments, paths = append(r.Attachments, work.Attachment{Path: place, Size: len(file.Data), Hash: hash}), append(paths, place)
		tellUnreadable(r, file)
	}
	for _, file := range unread {
		r.NoteSource(file.Name, file.Problem)
		r.Tell(fmt.Sprintf("The team did not get %s: %s", file.Name, file.Problem))
	}
	return paths, nil
}

// attachmentPath gives a file a place in the project that is not taken, by a number
// after its name if need be.
func attachmentPath(r *work.Request, file work.Upload, taken func(path string) bool) (string, error) {
	if len(file.Data) > work.MaxAttachmentSize {
		return "", fmt.Errorf("it is over the limit of %d MB", work.MaxAttachmentSize>>20)
	}
	if len(r.Attachments) >= work.MaxAttachments {
		return "", fmt.Errorf("a request takes %d attachments at most", work.MaxAttachments)
	}
	name := work.FileName(file.Name)
	extension := path.Ext(name)
	for n := 1; ; n++ {
		place := "attachments/" + name
		if n > 1 {
			place = fmt.Sprintf("attachments/%s-%d%s", strings.TrimSuffix(name, extension), n, extension)
		}
		if place, err := project.CleanPath(place); err != nil || !taken(place) {
			return place, err
		}
	}
}
