package git

import (
	"bytes"
	"math"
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
// overlap or touch are a conflict unless they are the same change. The text then
// has both between git's marks, ours first, or is nil if it is binary.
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
	sides := [2][]hunk{hunks(lines, splitLines(ours)), hunks(lines, splitLines(theirs))}
	merged, ok = []byte{}, true
	done := 0
	for len(sides[0])+len(sides[1]) > 0 {
		group, start, end := nextGroup(&sides)
		a, b := applied(lines, group[0], start, end), applied(lines, group[1], start, end)
		merged = append(merged, strings.Join(lines[done:start], "")...)
		switch {
		case len(group[0]) == 0:
			a = b
		case len(group[1]) > 0 && a != b:
			a, ok = marked(a, b), false
		}
		merged, done = append(merged, a...), end
	}
	return append(merged, strings.Join(lines[done:], "")...), ok
}

// nextGroup takes the first hunk of either side, with all that it touches directly or
// through others. It returns them by side, and the lines of the base that they cover.
func nextGroup(sides *[2][]hunk) (group [2][]hunk, start, end int) {
	start, last := math.MaxInt, -1
	for {
		side := 0
		if len(sides[0]) == 0 || len(sides[1]) > 0 && sides[1][0].first < sides[0][0].first {
			side = 1
		}
		if len(sides[side]) == 0 || last >= 0 && sides[side][0].first > last {
			return group, start, end
		}
		h := sides[side][0]
		group[side], sides[side] = append(group[side], h), sides[side][1:]
		start, end, last = min(start, h.start), max(end, h.end), max(last, h.last)
	}
}

// applied returns the base's lines from start up to end, with the hunks among them.
func applied(base []string, hunks []hunk, start, end int) string {
	var out []string
	for _, h := range hunks {
		out, start = append(append(out, base[start:h.start]...), h.lines...), h.end
	}
	return strings.Join(append(out, base[start:end]...), "")
}

const oursMark, theirsMark = "<<<<<<< this branch", ">>>>>>> incoming"

func marked(ours, theirs string) string {
	end := "\n"
	if strings.Contains(ours+theirs, "\r\n") {
		end = "\r\n"
	}
	var out strings.Builder
	for _, part := range []string{oursMark, ours, "=======", theirs, theirsMark} {
		out.WriteString(part)
		if part != "" && !strings.HasSuffix(part, "\n") {
			out.WriteString(end)
		}
	}
	return out.String()
}

// HasConflict reports whether text still has a mark that [MergeText] put there.
func HasConflict(text []byte) bool {
	for line := range bytes.Lines(text) {
		if bytes.HasPrefix(line, []byte(oursMark)) || bytes.HasPrefix(line, []byte(theirsMark)) {
			return true
		}
	}
	return false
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
