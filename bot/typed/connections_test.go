package typed

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"deskforce/office/work"
)

func TestConnectionsAsPeopleTypeIt(t *testing.T) {
	never := SetPermission{"linear/delete", work.Never}
	for text, want := range map[string]Command{
		"connections":                                               Connections{},
		"Connections Linear":                                        Connections{"Linear"},
		"connections allow linear everyone":                         ShareConnection{Name: "linear", Allow: true, People: People{Everyone: true}},
		"connections DENY linear <@U1|ben>":                         ShareConnection{Name: "linear", People: People{Users: []string{"U1"}}},
		"connections never linear/delete":                           never,
		"connections never linear delete":                           never,
		"connections linear/delete never":                           never,
		"connections set linear delete never":                       never,
		"connections allow linear/file for schedule “Morning news”": SetForSchedule{"linear/file", "Morning news", true},
		"connections always linear/file for Morning news":           SetForSchedule{"linear/file", "Morning news", true},
		"connections allow “on” to <@U1>, and <#C1|ops>": ShareConnection{
			Name: "on", Allow: true, People: People{Users: []string{"U1"}}, Channels: []work.Channel{{ID: "C1", Name: "ops"}},
		},
		"connections allow linear":             nil,
		"connections allow linear @ben":        nil,
		"connections allow linear <@U1> #ops":  nil,
		"connections allow linear/file":        nil,
		"connections always linear":            nil,
		"connections never linear/file for x":  nil,
		"connections between rye and goodness": nil,
	} {
		got, err := Parse(text, nil)
		if diff := cmp.Diff(want, got); diff != "" || (err == nil) != (want != nil) {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
}
