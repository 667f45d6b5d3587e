package project

import "deskforce/git"

// InOrder returns commits as the history of head has them, oldest first.
func (s *Store) InOrder(name, head string, commits []string) (ordered []string, err error) {
	err = s.with(name, func(repo *git.Repo) error {
		tip, err := git.ParseHash(head)
		if err != nil {
			return err
		}
		hashes, err := oldestFirst(repo, tip, commits)
		for _, h := range hashes {
			ordered = append(ordered, h.String())
		}
		return err
	})
	return ordered, err
}
