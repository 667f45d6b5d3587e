package project

import "deskforce/git"

// InOrder returns commits as history has them, oldest first.
func (s *Store) InOrder(name string, commits []string) (ordered []string, err error) {
	err = s.with(name, func(repo *git.Repo) error {
		hashes, err := oldestFirst(repo, commits)
		for _, h := range hashes {
			ordered = append(ordered, h.String())
		}
		return err
	})
	return ordered, err
}
