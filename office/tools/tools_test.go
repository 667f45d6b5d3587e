package tools

import (
	"errors"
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
func TestASchemaFollowsFromItsArguments(t *testing.T) {
	type args struct {
		Path  string              `json:"path" about:"Where, exactly."`
		After loose[[]loose[int]] `json:"after,omitzero"`
	}
	const want = `{"properties":{"path":{"type":"string","description":"Where, exactly."},` +
		`"after":{"items":{"type":"integer"},"type":"array"}},"type":"object","required":["path"]}`
	if got := string(schemaOf[args]()); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
