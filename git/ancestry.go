package git

import "slices"

// The sides from which a walk has reached a commit.
const (
	fromOurs = 1 << iota
	fromTheirs
	beneathShared // an ancestor of a commit that both sides have
	fromBoth      = fromOurs | fromTheirs
)

// paint walks back from two sides, newest first, only as far as they differ.
// It returns the sides from which it reached each commit.
func (r *Repo) paint(ours Hash, theirs ...Hash) (map[Hash]int, error) {
	sides := map[Hash]int{}
	var queue []Commit // the newest last
	reach := func(side int, commits ...Hash) error {
		for _, h := range commits {
			if h.IsZero() || sides[h]&side == side {
				continue
			}
			c, err := r.Lookup(h)
			if err != nil {
				return err
			}
			sides[h] |= side
			at, _ := slices.BinarySearchFunc(queue, c, func(a, b Commit) int { return a.when.Compare(b.when) })
			queue = slices.Insert(queue, at, c)
		}
		return nil
	}
	err := reach(fromOurs, ours)
	if err == nil {
		err = reach(fromTheirs, theirs...)
	}
	for err == nil && slices.ContainsFunc(queue, func(c Commit) bool { return sides[c.Hash]&beneathShared == 0 }) {
		c := queue[len(queue)-1]
		queue = queue[:len(queue)-1]
		side := sides[c.Hash]
		if side == fromBoth {
			side |= beneathShared
		}
		err = reach(side, c.Parents...)
	}
	return sides, err
}

// MergeBase returns the newest commit that two histories share, or zero.
func (r *Repo) MergeBase(a, b Hash) (base Hash, err error) {
	if a.IsZero() || b.IsZero() {
		return Hash{}, nil
	}
	sides, err := r.paint(a, b)
	if err != nil {
		return Hash{}, err
	}
	var shared []Hash
	for h, side := range sides {
		if side == fromBoth {
			shared = append(shared, h)
		}
	}
	slices.SortFunc(shared, func(x, y Hash) int { return slices.Compare(x[:], y[:]) })
	for _, h := range shared { // commits of the same second may have been met out of order
		newer, err := r.Contains(h, base)
		if err != nil {
			return Hash{}, err
		}
		if newer {
			base = h
		}
	}
	return base, nil
}

// Contains reports whether commit is tip or one of its ancestors. Every history contains zero.
func (r *Repo) Contains(tip, commit Hash) (bool, error) {
	if commit.IsZero() || tip.IsZero() {
		return commit.IsZero(), nil
	}
	sides, err := r.paint(tip, commit)
	return sides[commit]&fromOurs != 0, err
}
