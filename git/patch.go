package git

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// A Patch is the change to one file, as git diff shows it.
type Patch struct {
	Text           string
	Added, Removed int // lines
}

// Patch describes a delta between plain files. It compares the lines that asText
// makes of each side, or calls the file binary if asText reports false.
func (r *Repo) Patch(d Delta, asText func(content []byte) (string, bool)) (Patch, error) {
	oldName, old, err := r.patchSide("a/"+d.Path, d.Old)
	if err != nil {
		return Patch{}, err
	}
	newName, content, err := r.patchSide("b/"+d.Path, d.New)
	if err != nil {
		return Patch{}, err
	}
	before, wasText := asText(old)
	after, isText := asText(content)
	var p Patch
	switch {
	case d.Old.Hash == d.New.Hash:
	case wasText && isText:
		p, err = textPatch(oldName, newName, before, after)
	default:
		p.Text = fmt.Sprintf("Binary files %s and %s differ\n", oldName, newName)
	}
	p.Text = fmt.Sprintf("diff --git a/%s b/%[1]s\n%s%s", d.Path, modeLines(d), p.Text)
	return p, err
}

func textPatch(oldName, newName, before, after string) (p Patch, err error) {
	edits := LineEdits(before, after)
	for _, edit := range edits {
		p.Added += countLines(edit.New)
		p.Removed += countLines(before[edit.Start:edit.End])
	}
	p.Text, err = udiff.ToUnified(oldName, newName, before, edits, udiff.DefaultContextLines)
	return p, err
}

// LineEdits returns, in order, the edits of whole lines that turn before into after.
func LineEdits(before, after string) []udiff.Edit {
	old, lines := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	offsets := make([]int, len(old)+1)
	for i, line := range old {
		offsets[i+1] = offsets[i] + len(line)
	}
	var edits []udiff.Edit
	for _, d := range diffLines(old, lines) {
		edits = append(edits, udiff.Edit{Start: offsets[d.Start], End: offsets[d.End], New: strings.Join(lines[d.ReplStart:d.ReplEnd], "")})
	}
	return edits
}

func countLines(text string) (n int) {
	for range strings.Lines(text) {
		n++
	}
	return n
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
