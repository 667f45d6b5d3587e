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
	p := Patch{Text: fmt.Sprintf("diff --git a/%s b/%[1]s\n%s", d.Path, modeLines(d))}
	if d.Old.Hash == d.New.Hash {
		return p, nil
	}
	if !IsText(old) || !IsText(content) {
		p.Text += fmt.Sprintf("Binary files %s and %s differ\n", oldName, newName)
		return p, nil
	}
	body := udiff.Unified(oldName, newName, string(old), string(content))
	_, hunks, _ := strings.Cut(body, "\n@@")
	p.Text += body
	p.Added, p.Removed = strings.Count(hunks, "\n+"), strings.Count(hunks, "\n-")
	return p, nil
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
