package project

import (
	"fmt"

	"deskforce/git"
	"deskforce/office/work"
)

// copiedAtOnce bounds the bytes of one commit of a copy, which are held in memory.
const copiedAtOnce = 32 << 20

// Copy commits to a new project the files that another had at a commit. It can be done again after a crash.
func (s *Store) Copy(from, commit, to string, deed Deed) error {
	source, err := s.Draft(from, commit, nil)
	if err != nil {
		return err
	}
	var batch []work.Change
	var size int64
	files, key := source.Files(), deed.Key
	for i, f := range files {
		content, err := source.Read(f.Path)
		if err != nil {
			return err
		}
		batch, size = append(batch, work.Change{Path: f.Path, Content: content, Mode: f.Mode}), size+f.Size
		if size < copiedAtOnce && i+1 < len(files) {
			continue
		}
		draft, err := s.Draft(to, "", batch)
		if err != nil {
			return err
		}
		deed.Key = fmt.Sprint(key, "-", i)
		if _, err := s.Commit(draft, deed); err != nil {
			return err
		}
		batch, size = nil, 0
	}
	return nil
}

// BeginAt starts a branch of an added repository at a commit that it already has, unless the branch exists.
func (s *Store) BeginAt(name, branch, commit string) error {
	start, err := git.ParseHash(commit)
	if err != nil {
		return err
	}
	return s.onBranch(name, branch, func(b *ownBranch) error {
		if !b.tip.IsZero() {
			return nil
		}
		return b.moveTo(start)
	})
}
