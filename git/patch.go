package git

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// A Patch is the change to one file, as git diff shows it.
type Patch struct {
	Text           string
	Added, Removed int // lines
}

// Patch describes a delta between plain files.
func (r *Repo) Patch(d Delta) (Patch, error) {
	oldName, old, err := r.patchSide("a/"+d.Path, d.Old)
	if err != nil {
		return Patch{}, err
	}
	newName, content, err := r.patchSide("b/"+d.Path, d.New)
	if err != nil {
		return Patch{}, err
	}
	var p Patch
	switch {
	case d.Old.Hash == d.New.Hash:
	case IsText(old) && IsText(content):
		p, err = textPatch(oldName, newName, old, content)
	default:
		p.Text = fmt.Sprintf("Binary files %s and %s differ\n", oldName, newName)
	}
	p.Text = fmt.Sprintf("diff --git a/%s b/%[1]s\n%s%s", d.Path, modeLines(d), p.Text)
	return p, err
}

func textPatch(oldName, newName string, old, new []byte) (p Patch, err error) {
	before, after := splitLines(old), splitLines(new)
	offsets := make([]int, len(before)+1)
	for i, line := range before {
		offsets[i+1] = offsets[i] + len(line)
	}
	var edits []udiff.Edit
	for _, d := range diffLines(before, after) {
		edits = append(edits, udiff.Edit{Start: offsets[d.Start], End: offsets[d.End], New: strings.Join(after[d.ReplStart:d.ReplEnd], "")})
		p.Added += d.ReplEnd - d.ReplStart
		p.Removed += d.End - d.Start
	}
	p.Text, err = udiff.ToUnified(oldName, newName, string(old), edits, udiff.DefaultContextLines)
	return p, err
}

func (r *Repo) patchSide(name string, e Entry) (string, []byte, error) {
	if !e.Exists() {
		return "/dev/null", nil, nil
	}
	content, err := r.Blob(e.Hash)
	return name, content, err
}

func modeLines(d Delta) string {
	switch {
	case !d.Old.Exists():
		return fmt.Sprintf("new file mode %o\n", d.New.Mode)
	case !d.New.Exists():
		return fmt.Sprintf("deleted file mode %o\n", d.Old.Mode)
	case d.Old.Mode != d.New.Mode:
		return fmt.Sprintf("old mode %o\nnew mode %o\n", d.Old.Mode, d.New.Mode)
	}
	return ""
}
