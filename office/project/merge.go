package project

import "deskforce/git"

// A merge is a draft over HEAD that takes in changes made to other commits.
// A file that conflicts is left as it was.
type merge struct {
	*Draft
	conflicts, blocked []string
}

// apply takes removals first, since they may make room for the rest.
func (m *merge) apply(deltas []git.Delta) error {
	for _, removals := range []bool{true, false} {
		entries := map[string]git.Entry{}
		for _, d := range deltas {
			if d.New.Exists() == removals {
				continue
			}
			merged, ok, err := m.resolve(d)
			if err != nil {
				return err
			}
			if ok {
				entries[d.Path] = merged
			} else {
				m.conflicts = append(m.conflicts, d.Path)
			}
		}
		m.tree = m.tree.With(entries)
	}
	return nil
}

// resolve returns what d makes of the file as it now stands.
func (m *merge) resolve(d git.Delta) (merged git.Entry, ok bool, err error) {
	now := m.tree.At(d.Path)
	switch {
	case now.Same(d.New) || now.Mode == git.Dir && !d.New.Exists():
		return d.New, true, nil
	case now.Same(d.Old):
		return d.New, now.IsFile() || clash(m.tree, d.Path) == nil, nil
	case !now.IsFile() || !d.Old.IsFile() || !d.New.IsFile():
		return git.Entry{}, false, nil
	}
	var texts [3][]byte
	for i, e := range []git.Entry{d.Old, d.New, now} {
		if texts[i], err = m.blob(e); err != nil {
			return git.Entry{}, false, err
		}
	}
	text, ok := git.MergeText(texts[0], texts[1], texts[2])
	if !ok {
		return git.Entry{}, false, nil
	}
	merged = m.hold(d.Path, text)
	merged.Mode = now.Mode
	if d.New.Mode != d.Old.Mode {
		merged.Mode = d.New.Mode
	}
	return merged, true, nil
}
