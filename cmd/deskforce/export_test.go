package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	"deskforce/office/officefile"
	"deskforce/office/work"
	"deskforce/storage"
)

const pastedKey = "sk-pasted-into-the-handbook"

// onData runs a command on a data directory, with an answer piped in.
func onData(t *testing.T, data, answer string, args ...string) (string, error) {
	var out, logs strings.Builder
	getenv := lookUp(map[string]string{"DESKFORCE_DATA": data, "OPENAI_API_KEY": pastedKey})
	err := program{getenv: getenv, envFile: filepath.Join(data, ".env"), in: strings.NewReader(answer), out: &out, logs: &logs}.command(t.Context(), args)
	return out.String(), err
}

func fileOf(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "office.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAnOfficeMovesAsOneFile(t *testing.T) {
	from, to := bottest.Start(t, nil), bottest.Start(t, nil)
	from.Alter(func(c *work.Company) {
		c.Handbook = "Write “plainly” 🥖.\n\n- no: jargon\nOur key is " + pastedKey
		c.Employees[0].Name, c.Employees[1].Model, c.Roles[3].Removed, c.Roles[2].Rank = "Ada", "anthropic/claude-test", true, 1
		c.Prices["custom/cheap"] = work.Price{Input: work.Dollar / 8_000, Output: work.Dollar}
	})
	from.Command(from.Admin, from.General, "schedule every weekday at 9am London time --to Cora --budget 3 Sum up the news")
	from.Command(from.Admin, from.Private, "schedule every day at 9am Watch the merger")
	from.Until("two schedules", func() bool { return len(from.Said("[Trial run]")) == 2 })
	exported, err := onData(t, from.Dir, "", "export")
	from.OK(err)
	from.Has(exported, "handbook: |-\n  Write “plainly” 🥖.\n", "input: 0.000125", "schedule: every weekday at 09:00", "Our key is [secret]")
	from.Lacks(exported, "merger", pastedKey, from.Admin.ID, from.General.ID)

	path := fileOf(t, "\ufeff"+strings.ReplaceAll(exported, "\n", "\r\n"))
	if _, err := onData(t, to.Dir, "y\n", "import", path); err == nil || !strings.Contains(err.Error(), "stop it") {
		t.Errorf("while the office runs: %v", err)
	}
	to.Stop()
	before, _ := onData(t, to.Dir, "", "export")
	shown, err := onData(t, to.Dir, "", "import", path)
	to.Has(shown, "Let Maya go (CEO)", "Hire Ada (CEO)", "Remove the role HR", "the role Designer: rank from 2 to 1", "+ - no: jargon",
		"Price custom/cheap", "Add the template Sum up the news", "Leo cannot work until their model is set up", "09:00 (Europe/London) until")
	if after, _ := onData(t, to.Dir, "", "export"); err == nil || after != before {
		t.Fatalf("with no answer: %v\n%s", err, after)
	}
	_, err = onData(t, to.Dir, "y\n", "import", path)
	to.OK(err)
	if after, _ := onData(t, to.Dir, "", "export"); after != exported {
		t.Errorf("the copy is\n%s\nand the original\n%s", after, exported)
	}
	again, err := onData(t, to.Dir, "", "import", "--yes", path)
	to.OK(err)
	to.Has(again, "already has all")

	to.Resume()
	to.Command(to.Admin, to.General, "templates")
	to.Click(to.Admin, "Edit", "Suspended: it was imported")
	to.Submit(to.Admin, slacksim.Fill("Channel", to.General.Name))
	to.Sees(to.Admin, "runs every weekday at 09:00", "reports in #"+to.General.Name)
}

func TestAnExportHoldsNoSecretAndStaysYAML(t *testing.T) {
	data := t.TempDir()
	secrets := []string{"tracker-8c1f0d2e7a", "ghp_" + strings.Repeat("a1B2", 9), "xoxb-" + strings.Repeat("12-ab", 5), "hunter2"}
	handbook := fmt.Sprintf("%s or %s or %s at postgres://ana:%s@db/shop with sk-learn-and-its-many-friends", secrets[0], secrets[1], secrets[2], secrets[3])
	connections := `{"mcpServers": {"tracker": {"command": "tracker", "env": {"TOKEN": "` + secrets[0] + `"}}}}`
	_, err := onData(t, data, "y\n", "import", fileOf(t, "handbook: "+handbook))
	if err := errors.Join(err, os.WriteFile(filepath.Join(data, connectionsFile), []byte(connections), 0o600)); err != nil {
		t.Fatal(err)
	}
	exported, _ := onData(t, data, "", "export")
	f, err := officefile.Read(strings.NewReader(exported))
	if want := "[secret] or [secret] or [secret] at postgres://ana:[secret]@db/shop with sk-learn-and-its-many-friends"; err != nil || *f.Handbook != want {
		t.Errorf("%v:\n%s", err, exported)
	}
}

func TestABadFileIsNamedAndChangesNothing(t *testing.T) {
	data, start := t.TempDir(), "handbook: Changed\n"
	shown, err := onData(t, data, "n\n", "import", fileOf(t, start))
	if left, _ := os.ReadDir(data); err == nil || len(left) > 0 || !strings.Contains(shown, "In a new office in") {
		t.Errorf("a no gave %v, left %v and showed %s", err, left, shown)
	}
	if _, err := onData(t, data, "y\n", "import", fileOf(t, "handbook: First")); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"staff:\n\t- name: A":                 "line 2: indent with spaces",
		"PK\x03\x04\x00":                      "it is not text",
		"":                                    "it is empty",
		"deskforce: 2\nnovelty: 1":            "a newer version",
		start + "staf: []":                    `line 2: there is no setting "staf"`,
		start + "roles: many":                 "line 2: the value `many` is of the wrong kind",
		start + "---\nstaff: []":              "more than one document",
		start + "staff: []":                   "nobody would work here",
		start + "roles: [{name: CEO}]":        "the role “CEO”: it needs a rank",
		start + "staff: [{name: A, role: B}]": "the employee “A”: There is no role “B”",
		start + "roles: [{name: CEO, rank: 0, instructions: Lead}]":           "which Leo holds",
		start + "staff: [{name: Al, role: QA}, {name: al, role: QA}]":         "listed twice",
		start + "prices: {custom/a: {input: '1,000', output: 1}}":             "not an amount of US dollars",
		start + "prices: {custom/a: {input: 1}}":                              "both an input and an output",
		start + "templates: [{name: A, request: B, owner: Zed}]":              "Zed is not on the staff",
		start + "templates: [{name: A, request: B, schedule: now and then}]":  "the template “A”",
		start + "templates: [{name: A, request: B}, {name: C, request: ' '}]": "the template “C”",
	} {
		if _, err := onData(t, data, "", "import", fileOf(t, text), "--yes"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if setup, err := storage.ReadSetup(data); err != nil || setup.Company.Handbook != "First" || len(setup.Templates) > 0 {
		t.Errorf("afterwards: %+v, %v", setup, err)
	}
	if _, err := onData(t, data, "", "export", fileOf(t, "mine")); err == nil || !strings.Contains(err.Error(), "never overwrites") {
		t.Errorf("over a file: %v", err)
	}
}
