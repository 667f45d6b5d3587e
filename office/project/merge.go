package project

import "deskforce/git"

// A merge is a draft over a branch's head that takes in changes made to other commits.
// A file that conflicts is left as it was, unless the merge is marking.
type merge struct {
	*Draft
	conflicts []string
	// marking gives a text that conflicts both versions between marks. Of any other
	// file it takes the incoming version, unless that is its removal.
	marking bool
}

// applyRange takes in the changes from one commit to another.
func (m *merge) applyRange(from, to git.Hash) error {
	deltas, err := deltasBetween(m.repo, from, to)
	if err != nil {
		return err
	}
	return m.apply(deltas)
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
			if ok || m.marking && merged.Exists() {
				entries[d.Path] = merged
			}
			if !ok {
				m.conflicts = append(m.conflicts, d.Path)
			}
		}
		m.tree = m.tree.With(entries)
	}
	return nil
}

// resolve returns what d makes of the file as it now stands, or on a conflict what marking does.
func (m *merge) resolve(d git.Delta) (merged git.Entry, ok bool, err error) {
	now := m.tree.At(d.Path)
	switch {
	case now.Same(d.New) || now.Mode == git.Dir && !d.New.Exists():
		return d.New, true, nil
	case now.Same(d.Old):
		return d.New, now.Exists() || clash(m.tree, d.Path) == nil, nil
	case !shown(d.Path, now) || !d.New.IsFile() || !d.Old.IsFile() && !m.marking:
		return d.New, false, nil
	}
	var texts [3][]byte
	for i, e := range []git.Entry{d.Old, now, d.New} {
		if !e.IsFile() { // both sides added it
			continue
		}
		if texts[i], err = m.blob(e); err != nil {
			return git.Entry{}, false, err
		}
	}
	text, ok := git.MergeText(texts[0], texts[1], texts[2])
	if !ok && (text == nil || !m.marking) {
		return d.New, false, nil
	}
	merged = m.hold(d.Path, text)
	merged.Mode = now.Mode
	if d.New.Mode != d.Old.Mode {
		merged.Mode = d.New.Mode
	}
	return merged, ok, nil
}
