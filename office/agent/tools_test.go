package agent

import (
	"errors"
	"slices"
	"testing"

	"deskforce/office/model"
	"deskforce/office/project"
)

// FuzzArguments wants whatever a model sends to be either read, or a mistake that
// goes back to it. Between them, these tools have every kind of argument.
func FuzzArguments(f *testing.F) {
	f.Add(`{"project":"a","deliverables":"b","steps":"[{\"employee\":\"Sam\",\"files\":\"a.txt\",\"after\":[\"1\"]}]"}`)
	f.Add(`{"summary":"a","checklist":{"item":"b","ok":"true"}}`)
	f.Add(`"{\"path\":\"a\",\"offset\":\"2\",\"limit\":null,\"all\":1}"`)
	f.Add(`[[[{"steps":[[`)
	f.Fuzz(func(t *testing.T, text string) {
		call := model.ToolCall{Name: "tool", Arguments: text}
		errs := make([]error, 5)
		_, errs[0] = arguments[planArgs](call)
		_, errs[1] = arguments[finishArgs](call)
		_, errs[2] = arguments[readArgs](call)
		_, errs[3] = arguments[editArgs](call)
		_, errs[4] = arguments[writeArgs](call)
		for _, err := range errs {
			if err != nil && !errors.As(err, new(project.Mistake)) {
				t.Errorf("%v would fail the round", err)
			}
		}
	})
}

func TestTheToolsDescribedAreThoseHandled(t *testing.T) {
	var described, handled []string
	for _, tool := range loadPrompts().tools(true) {
		described = append(described, tool.Name)
	}
	for _, tool := range toolTable() {
		handled = append(handled, tool.name)
	}
	slices.Sort(described)
	if slices.Sort(handled); !slices.Equal(described, handled) {
		t.Errorf("tools.json describes %v, and the table handles %v", described, handled)
	}
}
