package work

import (
	"slices"
	"testing"
)

func TestTwoSpellingsOfAFileMakeOneMeeting(t *testing.T) {
	r := &Request{}
	a := r.addTask(Task{Step: Step{Employee: 1, Files: []string{"Straße/cafe\u0301.md"}}})
	b := r.addTask(Task{Step: Step{Employee: 2, Files: []string{`.\straße\café.md`}}})
	r.convene([]*Task{a, b})
	if !slices.Equal(r.Meetings[0].Files, []string{"straße/café.md"}) {
		t.Errorf("they meet about %q", r.Meetings[0].Files)
	}
}
