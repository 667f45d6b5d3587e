package deskforce_test

import (
	_ "embed"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"deskforce"
	"deskforce/bot/slacksim"
)

//go:embed manifest.yaml
var manifest string

func TestCreateAppURLCarriesTheWholeManifest(t *testing.T) {
	link, err := url.Parse(deskforce.CreateAppURL())
	if err != nil {
		t.Fatal(err)
	}
	var got, want map[string]any
	if err := json.Unmarshal([]byte(link.Query().Get("manifest_json")), &got); err != nil {
		t.Fatal(err)
	}
	if err := yaml.Unmarshal([]byte(manifest), &want); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestEachMessageEventHasItsScope(t *testing.T) {
	for _, family := range []string{"channels", "groups", "im"} {
		if !slices.Contains(deskforce.BotEvents(), "message."+family) || !slices.Contains(deskforce.BotScopes(), family+":history") {
			t.Errorf("%s: events %v, scopes %v", family, deskforce.BotEvents(), deskforce.BotScopes())
		}
	}
}

func TestSimulatorUsesTheManifestsNames(t *testing.T) {
	for _, line := range []string{
		"command: " + slacksim.SlashCommand, "name: " + slacksim.ShortcutName, "callback_id: " + slacksim.ShortcutID,
	} {
		if !strings.Contains(manifest, line+"\n") {
			t.Errorf("the manifest lacks %q", line)
		}
	}
}
