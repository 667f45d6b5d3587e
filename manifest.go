// Package deskforce holds the Slack app's manifest. The file sits at the root of
// the repository, where people look for it, and only a package here can embed it.
// The program itself is in cmd/deskforce.
package deskforce

import (
	_ "embed"
	"encoding/json"
	"net/url"
	"strings"

	"go.yaml.in/yaml/v3"
)

//go:embed manifest.yaml
var manifest string

// BotScopes returns the OAuth scopes that the app asks for.
func BotScopes() []string { return parse().OAuth.Scopes.Bot }

// BotEvents returns the events that the app subscribes to.
func BotEvents() []string { return parse().Settings.Subscriptions.BotEvents }

// CreateAppURL returns a link that opens Slack's "create an app" page with the
// manifest filled in. Comments and indentation are left out to keep it short.
func CreateAppURL() string {
	var tree any
	must(yaml.Unmarshal([]byte(manifest), &tree))
	compact, err := json.Marshal(tree)
	must(err)
	return "https://api.slack.com/apps?new_app=1&manifest_json=" + strings.ReplaceAll(url.QueryEscape(string(compact)), "+", "%20")
}

type permissions struct {
	OAuth struct {
		Scopes struct{ Bot []string }
	} `yaml:"oauth_config"`
	Settings struct {
		Subscriptions struct {
			BotEvents []string `yaml:"bot_events"`
		} `yaml:"event_subscriptions"`
	}
}

func parse() (p permissions) {
	must(yaml.Unmarshal([]byte(manifest), &p))
	return p
}

// must panics on an error that only a broken build can cause.
func must(err error) {
	if err != nil {
		panic("manifest.yaml: " + err.Error())
	}
}
