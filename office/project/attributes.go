package project

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"deskforce/git"
	"deskforce/office/work"
)

// text returns a file's content, or nil if it cannot be read.
func (d *Draft) text(path string) []byte {
	e := d.tree.At(path)
	if !e.IsFile() {
		return nil
	}
	content, _ := d.content(e) // as in git, an unreadable file has no rules
	return content
}

func (d *Draft) ruleFile(path string) string { return string(d.text(path)) }

// conversion returns what the draft's .gitattributes files say of a path.
func (d *Draft) conversion(path string) git.Conversion {
	d.attributes.Lock()
	defer d.attributes.Unlock()
	if d.attributes.rules == nil || d.attributes.tree != d.tree {
		d.attributes.rules, d.attributes.tree = git.NewAttributes(d.ruleFile), d.tree
	}
	return d.attributes.rules.Of(path)
}

// checkedOut returns a file with the line endings that a checkout gives it.
func (d *Draft) checkedOut(path string, e git.Entry) ([]byte, error) {
	content, err := d.content(e)
	if err != nil || !e.IsFile() {
		return content, err
	}
	return d.conversion(path).CheckedOut(content), nil
}

// Lend says that these files are attachments to a request in an added repository:
// there to be read and copied, and never committed.
func (d *Draft) Lend(files []work.Change) {
	for _, f := range files {
		d.lent = append(d.lent, f.Path)
	}
}

// checkCommittable says why no new content may be put at a path.
func (d *Draft) checkCommittable(path string) error {
	amongLent := len(d.lent) > 0 && strings.HasPrefix(path, work.AttachmentFolder) && !d.base.At(strings.TrimSuffix(work.AttachmentFolder, "/")).Exists()
	if amongLent || slices.Contains(d.lent, path) {
		return mistakef("%s is among the client's attachments, which stay out of the repository. If the change needs one, copy it to its proper place, and change it there.", path)
	}
	if filter := d.conversion(path).Filter; filter != "" {
		return mistakef("%s goes through the git filter %s (see .gitattributes), which the office cannot run, so it would be committed raw. Leave it, and say what a person must do.", path, filter)
	}
	return nil
}

// asStored returns the draft with its changes as git would commit them.
func (d *Draft) asStored() (*Draft, error) {
	result := d.store.draftOver(d.name, d.repo, d.commit, d.base)
	result.contents, result.stored = maps.Clone(d.contents), d.stored
	entries := map[string]git.Entry{}
	for _, c := range git.Compare(d.base, d.tree) {
		entries[c.Path] = c.New
		if !c.New.IsFile() {
			continue
		}
		if err := d.checkCommittable(c.Path); err != nil {
			return nil, err
		}
		content, err := d.content(c.New)
		if err != nil {
			return nil, err
		}
		if converted := d.conversion(c.Path).Stored(content, func() []byte { return result.text(c.Path) }); !bytes.Equal(converted, content) {
			e := result.hold(c.Path, converted)
			e.Mode = c.New.Mode
			entries[c.Path] = e
		}
	}
	result.tree = result.tree.With(entries)
	return result, nil
}
