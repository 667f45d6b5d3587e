package document

import (
	"strconv"
	"strings"
)

const listLevels = 9

// A numbering works out the labels of a Word document's lists and clauses, which the file does not store.
type numbering struct {
	lists    map[string]*node // by id
	patterns map[string]*node // that lists share, and count on together
	counts   map[string]*[listLevels]int
	begun    map[string]bool
}

func newNumbering(root *node) *numbering {
	n := &numbering{lists: map[string]*node{}, patterns: map[string]*node{}, counts: map[string]*[listLevels]int{}, begun: map[string]bool{}}
	for list := range root.all("num") {
		n.lists[list.attr("numId")] = list
	}
	for pattern := range root.all("abstractNum") {
		n.patterns[pattern.attr("abstractNumId")], n.counts[pattern.attr("abstractNumId")] = pattern, new([listLevels]int)
	}
	return n
}

// next returns the indented label of a list's next item, or "" if there is no such list.
func (n *numbering) next(id string, depth int) string {
	list := n.lists[id]
	shared := list.at("abstractNumId").attr("val")
	counts := n.counts[shared]
	if counts == nil || depth < 0 || depth >= listLevels {
		return ""
	}
	var levels [listLevels]*node
	for _, holder := range []*node{n.patterns[shared], list} {
		for level := range holder.all("lvl") {
			levels[min(max(level.number("ilvl"), 0), listLevels-1)] = level
		}
	}
	for override := range list.all("lvlOverride") {
		if at := override.number("ilvl"); !n.begun[id] && override.at("startOverride") != nil && at >= 0 && at < listLevels {
			counts[at] = override.at("startOverride").number("val") - levels[at].at("start").number("val")
		}
	}
	n.begun[id] = true
	counts[depth]++
	clear(counts[depth+1:])
	label := levels[depth].at("lvlText").attr("val")
	for i, level := range levels[:depth+1] {
		value := level.at("start").number("val") + max(counts[i], 1) - 1
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(i+1), numeral(value, level.at("numFmt").attr("val")))
	}
	if levels[depth].at("numFmt").attr("val") == "bullet" {
		label = "-"
	}
	return strings.Repeat("  ", depth) + label + " "
}

func numeral(n int, format string) string {
	var text string
	switch {
	case n < 1 || n > 3999:
		return strconv.Itoa(n)
	case strings.HasSuffix(format, "Letter"):
		text = strings.Repeat(string(rune('a'+(n-1)%26)), (n-1)/26+1)
	case strings.HasSuffix(format, "Roman"):
		signs := strings.Fields("m cm d cd c xc l xl x ix v iv i")
		for i, value := range []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1} {
			text, n = text+strings.Repeat(signs[i], n/value), n%value
		}
	default:
		return strconv.Itoa(n)
	}
	if strings.HasPrefix(format, "upper") {
		return strings.ToUpper(text)
	}
	return text
}
