package view

import (
	"maps"
	"slices"
	"strings"

	"github.com/slack-go/slack"
)

// Initial returns what a form's inputs held when it was opened.
func Initial(blocks slack.Blocks) Values {
	values := Values{}
	for _, block := range blocks.BlockSet {
		if input, ok := block.(*slack.InputBlock); ok {
			held, _ := initial(input.Element)
			values[input.BlockID] = held
		}
	}
	return values
}

// initial returns what an element starts with, and whether it takes several values.
func initial(element slack.BlockElement) (held []string, several bool) {
	switch e := element.(type) {
	case *slack.PlainTextInputBlockElement:
		held = []string{e.InitialValue}
	case *slack.SelectBlockElement:
		held = []string{e.InitialConversation}
		if e.InitialOption != nil {
			held = []string{e.InitialOption.Value}
		}
	case *slack.MultiSelectBlockElement:
		held, several = slices.Clone(e.InitialConversations), true
	case *slack.CheckboxGroupsBlockElement:
		for _, option := range e.InitialOptions {
			held = append(held, option.Value)
		}
		several = true
	}
	return slices.DeleteFunc(held, func(v string) bool { return v == "" }), several
}

// Over returns a submitted form's values as if its changes, from what it opened
// with, had been made to the same form drawn now. So a form that stood open does
// not undo what others saved meanwhile.
func (v Values) Over(opened Values, now slack.ModalViewRequest) Values {
	merged, current := maps.Clone(v), Initial(now.Blocks)
	for _, block := range now.Blocks.BlockSet {
		input, ok := block.(*slack.InputBlock)
		if !ok || strings.Contains(input.BlockID, "+") { // the rest of a long text goes with its first box
			continue
		}
		id := input.BlockID
		_, several := initial(input.Element)
		switch {
		case several:
			merged[id] = mergeChoices(opened[id], v[id], current[id])
		case v.Text(id) == opened.Text(id):
			maps.DeleteFunc(merged, func(key string, _ []string) bool { return strings.HasPrefix(key, id+"+") })
			merged[id] = []string{current.Text(id)}
		}
	}
	return merged
}

func mergeChoices(opened, chosen, current []string) (merged []string) {
	for _, value := range slices.Concat(current, chosen) {
		was, is := slices.Contains(opened, value), slices.Contains(chosen, value)
		keep := is
		if was == is {
			keep = slices.Contains(current, value)
		}
		if keep && !slices.Contains(merged, value) {
			merged = append(merged, value)
		}
	}
	return merged
}
