package git

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
)

// IsText reports whether content is UTF-8 without NUL bytes.
func IsText(content []byte) bool { return !isBinary(content) && utf8.Valid(content) }

func isBinary(content []byte) bool { return bytes.IndexByte(content, 0) >= 0 }

// A hunk replaces the base's lines from start up to end.
type hunk struct {
	start, end int
	lines      []string
	// Among repeated lines, the same change could have been made anywhere
	// from first to last.
	first, last int
}

// MergeText merges two versions of base line by line. As in git, changes that
// overlap or touch are a conflict unless they are the same change.
func MergeText(base, ours, theirs []byte) (merged []byte, ok bool) {
	switch {
	case bytes.Equal(ours, theirs) || bytes.Equal(base, theirs):
		return ours, true
	case bytes.Equal(base, ours):
		return theirs, true
	case isBinary(base) || isBinary(ours) || isBinary(theirs):
		return nil, false
	}
	lines := splitLines(base)
	a, b := hunks(lines, splitLines(ours)), hunks(lines, splitLines(theirs))
	var out []string
	done := 0
	for len(a)+len(b) > 0 {
		if len(a) == 0 || len(b) > 0 && b[0].first < a[0].first {
			a, b = b, a
		}
		h := a[0]
		a = a[1:]
		if len(b) > 0 && b[0].first <= h.last {
			if b[0].start != h.start || b[0].end != h.end || !slices.Equal(b[0].lines, h.lines) {
				return nil, false
			}
			b = b[1:]
		}
		out = append(append(out, lines[done:h.start]...), h.lines...)
		done = h.end
	}
	return []byte(strings.Join(append(out, lines[done:]...), "")), true
}

// hunks returns the changes from base to other, with no two touching.
func hunks(base, other []string) []hunk {
	var all []hunk
	var starts []int // of each hunk in other
	for _, d := range diffLines(base, other) {
		h := hunk{start: d.Start, end: d.End, lines: other[d.ReplStart:d.ReplEnd]}
		h.first, h.last = h.reach(base)
		for n := len(all) - 1; n >= 0 && h.first <= all[n].last; n-- {
			d.ReplStart = starts[n]
			h = hunk{all[n].start, h.end, other[d.ReplStart:d.ReplEnd], min(all[n].first, h.first), max(all[n].last, h.last)}
			all, starts = all[:n], starts[:n]
		}
		all, starts = append(all, h), append(starts, d.ReplStart)
	}
	return all
}

// reach returns how far up and down an insertion or a deletion could slide.
func (h hunk) reach(base []string) (first, last int) {
	moved := h.lines
	if len(moved) == 0 {
		moved = base[h.start:h.end]
	} else if h.start < h.end {
		return h.start, h.end
	}
	first, last = h.start, h.end
	for first > 0 && base[first-1] == moved[len(moved)-1-(h.start-first)%len(moved)] {
		first--
	}
	for last < len(base) && base[last] == moved[(last-h.end)%len(moved)] {
		last++
	}
	return first, last
}
