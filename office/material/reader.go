package material

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"deskforce/office/document"
	"deskforce/office/model"
	"deskforce/office/project"
	"deskforce/office/textfile"
)

// mostScans is how many scanned pages of one document are shown at once.
const mostScans = 4

// A Reader opens a draft's files for a model, whatever their format.
type Reader struct {
	Files     *project.Draft
	Documents *document.Reader
	// Read, if set, takes the place of the draft's own, in order to give files from elsewhere too.
	Read func(path string) ([]byte, error)
}

// A File is one that has been opened. Plain text has no Kind.
type File struct {
	document.Document
	Path    string
	Content []byte
	Note    string // what a reader of its text must know
}

// Content returns a file's bytes. One in a zip has the path of the zip before its own, as in a.zip/b.txt.
func (r Reader) Content(path string) ([]byte, error) {
	if r.Read == nil {
		r.Read = r.Files.Read
	}
	content, missing := r.Read(path)
	if !errors.As(missing, new(project.Mistake)) {
		return content, missing
	}
	for end := strings.LastIndexByte(path, '/'); end > 0; end = strings.LastIndexByte(path[:end], '/') {
		if document.NamedKind(path[:end]) != document.Zip {
			continue
		}
		archive, err := r.Content(path[:end])
		if err != nil {
			return nil, missing
		}
		members, err := document.Members(archive)
		if i := slices.IndexFunc(members, func(m document.Member) bool { return m.Name == path[end+1:] }); i >= 0 {
			content, err = members[i].Content()
		} else if err == nil {
			err = project.Mistake(fmt.Sprintf("There is no %s in %s. Read the zip to see what it holds.", path[end+1:], path[:end]))
		}
		return content, Unreadable(path, err)
	}
	return nil, missing
}

// Open returns a file with its text. If it has none to give, the error is a [project.Mistake].
func (r Reader) Open(ctx context.Context, path string) (File, error) {
	content, err := r.Content(path)
	if err != nil {
		return File{}, err
	}
	file, err := r.Decode(ctx, path, content)
	return file, Unreadable(path, err)
}

// Unreadable turns a [document.Problem] into a mistake, and returns any other error as it is.
func Unreadable(path string, err error) error {
	if errors.Is(err, document.ErrOpaque) {
		return project.Mistake(path + " is a binary file, which you cannot read. You can still link to it, or use it in a command.")
	}
	if problem, ok := errors.AsType[document.Problem](err); ok {
		return project.Mistake(fmt.Sprintf("%s cannot be read: %s.", path, problem))
	}
	return err
}

// Decode is [Reader.Open] for content from anywhere. Its error may be a [document.Problem].
func (r Reader) Decode(ctx context.Context, path string, content []byte) (File, error) {
	file := File{Path: path, Content: content}
	if document.KindOf(content) == "" {
		if text, ok := textfile.Decode(content); ok {
			file.Text, file.Note = text.Text, text.Note()
			if named := document.NamedKind(path); named != "" {
				file.Note = strings.TrimSpace(fmt.Sprintf("It is plain text, not the %s that its name says. %s", named, file.Note))
			}
			return file, nil
		}
	}
	var err error
	file.Document, err = r.Documents.Read(ctx, path, content)
	file.Note = "It is " + file.Summary + ", read as text."
	if file.Kind == document.Zip {
		file.Note = fmt.Sprintf("It is %s. To read one, give read_file %s/ and its name.", file.Summary, path)
	}
	return file, err
}

// Image returns a picture for a model, under a label.
func Image(label string, picture []byte) model.Part {
	return model.Part{Text: label + ":", Image: picture, MediaType: http.DetectContentType(picture)}
}

// Pictures returns a file that is a picture, or the first few scanned pages in the part of its text that is shown.
func (r Reader) Pictures(ctx context.Context, file File, shown string) (images []model.Part) {
	switch {
	case file.Scaled != nil:
		return []model.Part{Image(fmt.Sprintf("The image %s, %s, scaled to fit", file.Path, file.Summary), file.Scaled)}
	case file.Kind == document.Picture:
		return []model.Part{Image("The image "+file.Path, file.Content)}
	}
	scans := file.ScansIn(shown)
	pages, _, _ := r.Documents.Draw(ctx, file.Content, scans[:min(len(scans), mostScans)]...) // the text says which pages are scans
	for i, page := range pages {
		label := fmt.Sprintf("Page %d of %s", scans[i], file.Path)
		if i == mostScans-1 && len(scans) > mostScans {
			label += " (look shows the other scanned pages)"
		}
		images = append(images, Image(label, page))
	}
	return images
}

// Images returns the newest few pictures and scanned pages among the given files.
func (r Reader) Images(ctx context.Context, paths []string) (images []model.Part) {
	for _, path := range slices.Backward(paths) {
		if len(images) >= mostImages {
			break
		}
		content, _ := r.Files.Read(path) // one that is gone is no image
		if kind := document.KindOf(content); kind != document.Picture && kind != document.PDF {
			continue
		}
		if file, err := r.Decode(ctx, path, content); err == nil {
			found := r.Pictures(ctx, file, file.Text)
			images = slices.Insert(images, 0, found[:min(len(found), mostImages-len(images))]...)
		}
	}
	return images
}
