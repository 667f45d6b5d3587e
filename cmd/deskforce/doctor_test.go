package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	"deskforce/office/work"
)

func diagnosis(t *testing.T, settings map[string]string, healthy bool) string {
	t.Helper()
	var out strings.Builder
	if err := examine(t.Context(), lookUp(settings), filepath.Join(t.TempDir(), ".env"), &out); (err == nil) != healthy {
		t.Errorf("it ended with %v, after:\n%s", err, &out)
	}
	return out.String()
}

func TestDoctorPassesWithoutWhatIsOptionalAndCreatesNothing(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, settings := workingSettings(t, slacksim.Options{})
	settings["DESKFORCE_DATA"] += "/not/yet"
	has(t, diagnosis(t, settings, true), "works in Acme", "none yet", "custom/scripted (the default) answers",
		"note  Price", "/deskforce price", "note  Sandbox", "note  Browser", "is free")
	if _, err := os.Stat(filepath.Dir(settings["DESKFORCE_DATA"])); err == nil {
		t.Error("it made the data directory")
	}
}

func TestDoctorNamesEveryProblemAtOnce(t *testing.T) {
	_, settings := workingSettings(t, slacksim.Options{Scopes: []string{"commands"}})
	file := filepath.Join(settings["DESKFORCE_DATA"], "file")
	must(t, os.WriteFile(file, nil, 0o600))
	maps.Copy(settings, map[string]string{"SLACK_APP_TOKEN": "xapp-wrong", "CUSTOM_API_KEY": "sk-wrong", "DESKFORCE_DATA": file})
	has(t, diagnosis(t, settings, false), "lacks the scopes chat:write", "SLACK_APP_TOKEN was refused", "Check CUSTOM_API_KEY", "FAIL  Disk")
	settings["SLACK_BOT_TOKEN"], settings["SLACK_APP_TOKEN"] = slacksim.AppToken, slacksim.BotToken
	has(t, diagnosis(t, settings, false), "swapped")
}

func TestDoctorChecksEachEmployeeOfARunningOffice(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	s := bottest.Start(t, nil)
	s.Alter(func(c *work.Company) { c.Employees[2].Model, c.Settings.Checks = "openai/gpt-4o", true })
	_, settings := workingSettings(t, slacksim.Options{})
	settings["DESKFORCE_DATA"], settings["SLACK_API_URL"] = s.Dir, s.APIURL()
	has(t, diagnosis(t, settings, false), "(the default, Maya, Leo, Quinn, Cora, Sam, Kit) answers", "custom/scripted is $2.00 in and $10.00 out",
		"FAIL  Model      openai/gpt-4o (Iris): ", "set OPENAI_API_KEY", "FAIL  Sandbox")
	if n := s.Connections(); n != 1 {
		t.Errorf("%d sockets", n)
	}
}

func TestLowDiskIsANoteAndThenAProblem(t *testing.T) {
	for free, want := range map[uint64]string{5 << 30: "ok5 GiB", 500 << 20: "noteonly 500 MiB", 1 << 20: "FAILonly 1 MiB"} {
		g, _, text := gradeDisk(free)
		has(t, fmt.Sprintf("%s%s", g, text), want)
	}
}
