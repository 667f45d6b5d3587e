package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestCommandLinesWithNothingSetUp(t *testing.T) {
	missing := []string{"SLACK_BOT_TOKEN is not set", "SLACK_APP_TOKEN is not set", "OPENAI_API_KEY"}
	for line, want := range map[string][]string{
		"--help":        {"backup DEST", "doctor", "<nil>"},
		"help":          {"try [--scripted]", "<nil>"},
		"backup --help": {"Usage: deskforce backup DEST", "restore", "<nil>"},
		"Help SETUP":    {"Usage: deskforce setup", "<nil>"},
		"--version":     {"deskforce (devel) go1.", "<nil>"},
		"docter":        {`did you mean "deskforce doctor"`},
		"frobnicate":    {"deskforce help"},
		"backup":        {"usage: deskforce backup DEST"},
		"backup --to":   {"usage: deskforce backup DEST"},
		"try --fast":    {"usage: deskforce try [--scripted]"},
		"run now":       {"usage: deskforce run"},
		"":              append(missing, "deskforce setup"),
		"setup":         append(missing, "needs a terminal"),
	} {
		var out strings.Builder
		p := program{getenv: lookUp(map[string]string{"HOME": t.TempDir()}), envFile: filepath.Join(t.TempDir(), ".env"), out: &out}
		err := p.command(t.Context(), strings.Fields(line))
		has(t, fmt.Sprint(line, ": ", &out, err), want...)
	}
}

func TestTheLogTakesALevelAndJSON(t *testing.T) {
	c, err := readConfig(lookUp(map[string]string{"HOME": "/home/ana", "DESKFORCE_LOG": "WARN, json"}))
	must(t, err)
	var logs strings.Builder
	c.logger(&logs).Info("quiet")
	c.logger(&logs).Warn("loud", "request", 7)
	if got := logs.String(); strings.Contains(got, "quiet") || !strings.Contains(got, `"msg":"loud","request":7}`) {
		t.Errorf("logged %s", got)
	}
	for name, value := range map[string]string{"DESKFORCE_LOG": "verbose", "DESKFORCE_HEALTH_ADDR": "9090"} {
		_, err := readConfig(lookUp(map[string]string{"HOME": "/home/ana", name: value}))
		has(t, fmt.Sprint(err), name, "such as")
	}
}
