// Package slackapi is the Slack client: the Web API under Slack's rate limits, the
// Socket Mode connection, and a directory of people and conversations. It alone
// calls Slack, and it knows nothing of the database or the office.
package slackapi

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/slack-go/slack"

	"deskforce"
	"deskforce/bot/cache"
	"deskforce/office/work"
)

// Config says how to reach Slack.
type Config struct {
	BotToken, AppToken string

	// These have defaults.
	APIURL  string
	Backoff time.Duration // the first wait before anything is tried again
	Silence time.Duration // without a ping, after which the socket counts as dead
	Now     func() time.Time
	Log     *slog.Logger
}

// A Workspace is the Slack workspace that the app is installed in: its Web API,
// and the directory of its people and conversations that the office consults.
type Workspace struct {
	*pacer
	log    *slog.Logger
	config Config
	api    *slack.Client
	http   *http.Client
	self   *slack.AuthTestResponse

	connected atomic.Bool

	people   *cache.Cache[work.Person]
	channels *cache.Cache[*slack.Channel]
	rooms    *cache.Cache[[]string] // the conversations that a person is in, of the types that matter for them
	dms      *cache.Cache[string]
	admins   *cache.Cache[[]work.Person]
}

// Dial checks the tokens and the app's scopes. Its error names the setting at
// fault and the fix. Only Socket Mode can prove the app token, so a wrong one
// ends [Workspace.Listen] instead.
func Dial(ctx context.Context, config Config) (*Workspace, error) {
	if err := CheckTokens(config); err != nil {
		return nil, err
	}
	w := newWorkspace(config)
	if err := w.signIn(ctx); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func newWorkspace(config Config) *Workspace {
	config.APIURL = strings.TrimRight(cmp.Or(config.APIURL, slack.APIURL), "/") + "/"
	config.Backoff, config.Silence = cmp.Or(config.Backoff, 250*time.Millisecond), cmp.Or(config.Silence, 30*time.Second)
	if config.Now == nil {
		config.Now = time.Now
	}
	client := &http.Client{Timeout: 10 * time.Minute, Transport: &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSHandshakeTimeout:   10 * time.Second,
		ResponseHeaderTimeout: 30 * time.Second,
		ForceAttemptHTTP2:     true,
		HTTP2:                 &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
		MaxIdleConnsPerHost:   callsAtOnce,
		IdleConnTimeout:       time.Minute,
	}}
	return &Workspace{
		pacer: newPacer(config.Backoff), config: config, http: client, log: cmp.Or(config.Log, slog.New(slog.DiscardHandler)),
		api: slack.New(config.BotToken, slack.OptionAppLevelToken(config.AppToken), slack.OptionAPIURL(config.APIURL), slack.OptionHTTPClient(client)),

		people:   cache.New[work.Person](time.Minute, config.Now),
		channels: cache.New[*slack.Channel](30*time.Second, config.Now),
		rooms:    cache.New[[]string](3*time.Second, config.Now),
		dms:      cache.New[string](time.Hour, config.Now),
		admins:   cache.New[[]work.Person](10*time.Minute, config.Now),
	}
}

// Name returns the workspace's name.
func (w *Workspace) Name() string { return w.self.Team }

// Self returns the app's own user id.
func (w *Workspace) Self() string { return w.self.UserID }

// Now returns the time by the configured clock.
func (w *Workspace) Now() time.Time { return w.config.Now() }

// Backoff returns the first wait before anything is tried again.
func (w *Workspace) Backoff() time.Duration { return w.config.Backoff }

// Close drops the connections that are kept for later calls.
func (w *Workspace) Close() { w.http.CloseIdleConnections() }

// checkScopes compares the granted scopes, if Slack lists them, with the manifest's.
func checkScopes(header string) error {
	granted := strings.Fields(strings.ReplaceAll(header, ",", " "))
	missing := slices.DeleteFunc(deskforce.BotScopes(), func(scope string) bool { return slices.Contains(granted, scope) })
	if len(granted) == 0 || len(missing) == 0 {
		return nil
	}
	return fmt.Errorf("SLACK_BOT_TOKEN lacks the scopes %s: paste manifest.yaml into your app's App Manifest page at https://api.slack.com/apps, and reinstall the app",
		strings.Join(missing, ", "))
}
