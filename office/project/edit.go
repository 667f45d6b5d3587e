package project

import (
	"errors"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"deskforce/git"
	"deskforce/office/textfile"
	"deskforce/office/work"
)

// IsText reports whether content is UTF-8 without NUL bytes.
func IsText(content []byte) bool { return git.IsText(content) }

// WriteText creates a text file in UTF-8, or rewrites one in its own encoding
// and line endings, so that the lines which stay keep their bytes.
func (d *Draft) WriteText(path, text string) (work.Change, error) {
	content, err := d.Read(path)
	if _, absent := errors.AsType[Mistake](err); err != nil && !absent {
		return work.Change{}, err
	}
	file, isText := textfile.Decode(content)
	if !isText || len(content) == 0 || len(text) > MaxFileSize {
		return d.Write(path, []byte(text))
	}
	return d.apply(path, file, git.LineEdits(file.Text, file.Plain(text)))
}

// Edit replaces old with new in a text file: in the one place where it stands,
// or everywhere if all is set. Any line ending matches any other, and the rest
// of the file keeps its bytes.
func (d *Draft) Edit(path, old, new string, all bool) (work.Change, error) {
	content, err := d.Read(path)
	if err != nil {
		return work.Change{}, err
	}
	file, isText := textfile.Decode(content)
	old, new = file.Plain(old), file.Plain(new)
	places := strings.Count(file.Text, old)
	switch first := strings.Index(file.Text, old); {
	case !isText:
		return work.Change{}, mistakef("%s is not text, so it cannot be edited. Change it with a program, through run.", path)
	case old == "":
		return work.Change{}, Mistake("The text to replace is empty. Give a passage of the file, or write the whole file.")
	case old == new:
		return work.Change{}, Mistake("The old and new text are the same, so nothing would change. Give the text as it should be.")
	case places == 0:
		return work.Change{}, mistakef("That text is not in %s. Read the file and copy the passage exactly, with its spaces.", path)
	case !all && strings.Contains(file.Text[first+1:], old): // also where two matches overlap
		return work.Change{}, mistakef("That text is in %d places in %s. Add lines around it to pick one, or set all to change every one.", max(places, 2), path)
	}
	if err := d.checkSize(path, len(file.Text)+places*(len(new)-len(old))); err != nil {
		return work.Change{}, err
	}
	within := git.LineEdits(old, new) // the passage may hold lines that only mark the place
	var edits []udiff.Edit
	at := 0
	for range places {
		at += strings.Index(file.Text[at:], old)
		for _, edit := range within {
			edits = append(edits, udiff.Edit{Start: at + edit.Start, End: at + edit.End, New: edit.New})
		}
		at += len(old)
	}
	return d.apply(path, file, edits)
}

func (d *Draft) apply(path string, file textfile.File, edits []udiff.Edit) (work.Change, error) {
	content, err := file.Apply(edits)
	if err != nil {
		return work.Change{}, mistakef("%s was not changed: %v. Only if the whole file is meant to become UTF-8, delete it first and write it anew.", path, err)
	}
	return d.Write(path, content)
}
