package project

import (
	"path"
	"strings"

	"deskforce/git"
)

const guideName = "AGENTS.md"

// Guides returns the path of the repository's AGENTS.md, or of the file that it links to, and those of the ones in its folders.
func (d *Draft) Guides() (root, nested []string) {
	for _, f := range git.Compare(nil, d.tree) {
		if !strings.EqualFold(path.Base(f.Path), guideName) {
			continue
		}
		file := f.Path
		if f.New.Mode == symbolicLink {
			target, _ := d.content(f.New) // a link that cannot be read leads nowhere
			file = path.Join(path.Dir(file), string(target))
		}
		switch {
		case !shown(file, d.tree.At(file)):
		case path.Dir(f.Path) == ".":
			root = append(root, file)
		default:
			nested = append(nested, file)
		}
	}
	return root, nested
}
