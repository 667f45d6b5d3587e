package main

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"deskforce"
	"deskforce/bot/slacksim"
	"deskforce/office/model/modeltest"
)

// workingSettings starts both simulators, and returns settings that work with them.
func workingSettings(t *testing.T, options slacksim.Options) (*slacksim.Sim, map[string]string) {
	t.Helper()
	sim, err := slacksim.Start(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(sim.Close)
	models, err := modeltest.Start(nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(models.Close)
	custom := models.Config().Endpoints["custom"]
	return sim, map[string]string{
		"SLACK_BOT_TOKEN": slacksim.BotToken, "SLACK_APP_TOKEN": slacksim.AppToken, "SLACK_API_URL": strings.TrimSuffix(sim.APIURL(), "/"),
		"DESKFORCE_DATA": t.TempDir(), "DESKFORCE_MODEL": "custom/scripted", "CUSTOM_BASE_URL": custom.BaseURL, "CUSTOM_API_KEY": custom.Key,
	}
}

func lookUp(settings map[string]string) func(string) string {
	return func(name string) string { return settings[name] }
}

func TestRunServesARequestAndStopsWhenAsked(t *testing.T) {
	sim, settings := workingSettings(t, slacksim.Options{})
	settings["DESKFORCE_ADMINS"] = " u0ben, U0CLEO"
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	var logs bytes.Buffer
	ended := make(chan error)
	go func() { ended <- run(ctx, lookUp(settings), &logs) }()
	if err := sim.WaitConnected(ctx); err != nil {
		t.Error(err)
	}
	sim.Member.Say(sim.Member.DM(), "assign --plan Build a site")
	if _, err := sim.Member.WaitFor(ctx, "Estimate"); err != nil {
		t.Error(err)
	}
	if err := run(ctx, lookUp(settings), &bytes.Buffer{}); err == nil || !strings.Contains(err.Error(), "already running") {
		t.Errorf("a second office on the same data: %v", err)
	}
	stop()
	if err := <-ended; err != nil || !strings.Contains(logs.String(), "request=1") {
		t.Errorf("run ended with %v, having logged:\n%s", err, &logs)
	}
}

func TestABadSettingStopsStartUpAndIsNamedWithItsFix(t *testing.T) {
	for name, c := range map[string]struct {
		settings map[string]string
		without  string // a scope
		want     []string
	}{
		"no bot token":    {settings: map[string]string{"SLACK_BOT_TOKEN": ""}, want: []string{"SLACK_BOT_TOKEN is not set", "OAuth & Permissions"}},
		"no app token":    {settings: map[string]string{"SLACK_APP_TOKEN": ""}, want: []string{"SLACK_APP_TOKEN is not set", "connections:write"}},
		"swapped":         {settings: map[string]string{"SLACK_BOT_TOKEN": slacksim.AppToken, "SLACK_APP_TOKEN": slacksim.BotToken}, want: []string{"swapped"}},
		"a user's token":  {settings: map[string]string{"SLACK_BOT_TOKEN": "xoxp-wrong"}, want: []string{"SLACK_BOT_TOKEN does not start with xoxb-"}},
		"wrong bot token": {settings: map[string]string{"SLACK_BOT_TOKEN": "xoxb-wrong"}, want: []string{"SLACK_BOT_TOKEN was refused (invalid_auth)", "OAuth"}},
		"wrong app token": {settings: map[string]string{"SLACK_APP_TOKEN": "xapp-wrong"}, want: []string{"SLACK_APP_TOKEN was refused (invalid_auth)", "Basic Information"}},
		"a missing scope": {without: "files:read", want: []string{"files:read", "reinstall"}},
		"no model":        {settings: map[string]string{"DESKFORCE_MODEL": ""}, want: []string{"OPENAI_API_KEY", "DESKFORCE_MODEL"}},
		"no key":          {settings: map[string]string{"DESKFORCE_MODEL": "gpt-4o"}, want: []string{"DESKFORCE_MODEL", "set OPENAI_API_KEY"}},
		"an address":      {settings: map[string]string{"SLACK_API_URL": "slack.com"}, want: []string{"SLACK_API_URL"}},
		"admins by name":  {settings: map[string]string{"DESKFORCE_ADMINS": "@ana"}, want: []string{"DESKFORCE_ADMINS", "member ID"}},
		"no calls":        {settings: map[string]string{"DESKFORCE_MAX_CALLS": "0"}, want: []string{"DESKFORCE_MAX_CALLS"}},
		"no home":         {settings: map[string]string{"DESKFORCE_DATA": ""}, want: []string{"set DESKFORCE_DATA"}},
	} {
		t.Run(name, func(t *testing.T) {
			scopes := slices.DeleteFunc(deskforce.BotScopes(), func(scope string) bool { return scope == c.without })
			_, settings := workingSettings(t, slacksim.Options{Scopes: scopes})
			maps.Copy(settings, c.settings)
			ctx, stop := context.WithTimeout(t.Context(), 20*time.Second)
			defer stop()
			err := run(ctx, lookUp(settings), &bytes.Buffer{})
			if err == nil {
				t.Fatal("it ran")
			}
			for _, want := range c.want {
				if text := err.Error(); !strings.Contains(text, want) || strings.Contains(text, "-wrong") || strings.Contains(text, "simulated") {
					t.Errorf("want %q and no token in: %v", want, err)
				}
			}
		})
	}
}

func TestDotEnvIsReadAsPeopleSaveIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), ".env")
	read := func(content string) (func(string) string, error) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return environment(path, lookUp(map[string]string{"C": "from the environment"}))
	}
	getenv, err := read("\ufeffA=one\r\n# a comment\r\nexport B = \"two \"\r\nC=three")
	if err != nil {
		t.Fatal(err)
	}
	if got := []string{getenv("A"), getenv("B"), getenv("C")}; !slices.Equal(got, []string{"one", "two", "from the environment"}) {
		t.Errorf("got %q", got)
	}
	if _, err := read(`KEY="sk-secret`); err == nil || strings.Contains(err.Error(), "sk-secret") {
		t.Errorf("an unclosed quote gave %v", err)
	}
}

func TestTheLogHoldsNoSecret(t *testing.T) {
	c, err := readConfig(lookUp(map[string]string{"HOME": "/home/ana", "SLACK_BOT_TOKEN": "xoxb-123456", "OPENAI_API_KEY": "sk-abcdefgh"}))
	if err != nil {
		t.Fatal(err)
	}
	var logs bytes.Buffer
	c.logger(&logs).Error("refused", "error", "bad key sk-abcdefgh for xoxb-123456")
	if !strings.Contains(logs.String(), "bad key [secret] for [secret]") {
		t.Errorf("logged %s", &logs)
	}
}
