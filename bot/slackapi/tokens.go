package slackapi

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

const (
	botTokenFix = "open your app at https://api.slack.com/apps, and copy the Bot User OAuth Token (xoxb-…) from OAuth & Permissions"
	appTokenFix = "open your app at https://api.slack.com/apps, and under Basic Information make an App-Level Token (xapp-…) with the scope connections:write"
)

// ErrSwapped says that each token is in the other's place.
var ErrSwapped = errors.New("SLACK_BOT_TOKEN and SLACK_APP_TOKEN are swapped: the first starts with xoxb-, the second with xapp-")

// CheckTokens names each token that is missing or of the wrong kind, without asking Slack.
func CheckTokens(c Config) error {
	if strings.HasPrefix(c.BotToken, "xapp-") && strings.HasPrefix(c.AppToken, "xoxb-") {
		return ErrSwapped
	}
	return errors.Join(botTokenForm(c), appTokenForm(c))
}

func botTokenForm(c Config) error {
	return tokenForm("SLACK_BOT_TOKEN", c.BotToken, "xoxb-", botTokenFix)
}

func appTokenForm(c Config) error {
	return tokenForm("SLACK_APP_TOKEN", c.AppToken, "xapp-", appTokenFix)
}

func tokenForm(name, token, prefix, fix string) error {
	switch {
	case token == "":
		return fmt.Errorf("%s is not set: %s", name, fix)
	case !strings.HasPrefix(token, prefix):
		return fmt.Errorf("%s does not start with %s: %s", name, prefix, fix)
	}
	return nil
}

// CheckBotToken proves the bot token and its scopes alone, and returns the workspace's name.
func CheckBotToken(ctx context.Context, c Config) (workspace string, err error) {
	if err := botTokenForm(c); err != nil {
		return "", err
	}
	w := newWorkspace(c)
	defer w.Close()
	if err := w.signIn(ctx); err != nil {
		return "", err
	}
	return w.Name(), nil
}

// CheckAppToken proves the app token alone. It asks for a socket and does not
// dial it, so it takes no event from an office that is running.
func CheckAppToken(ctx context.Context, c Config) error {
	if err := appTokenForm(c); err != nil {
		return err
	}
	w := newWorkspace(c)
	defer w.Close()
	err := w.insist(ctx, "apps.connections.open", func() error {
		_, _, err := w.api.StartSocketModeContext(ctx)
		return err
	})
	return tokenTrouble(err, "SLACK_APP_TOKEN", appTokenFix)
}

// signIn learns who the app is, and checks its scopes.
func (w *Workspace) signIn(ctx context.Context) error {
	err := w.insist(ctx, "auth.test", func() (err error) {
		w.self, err = w.api.AuthTestContext(ctx)
		return err
	})
	if err != nil {
		return tokenTrouble(err, "SLACK_BOT_TOKEN", botTokenFix)
	}
	return checkScopes(w.self.Header.Get("X-OAuth-Scopes"))
}

// tokenTrouble tells a token that Slack refused from a Slack that did not answer.
func tokenTrouble(err error, name, fix string) error {
	switch {
	case err == nil:
		return nil
	case Code(err) != "" && !Unavailable(err):
		return fmt.Errorf("%s was refused (%w): %s", name, err, fix)
	}
	return fmt.Errorf("cannot reach Slack: %w; check the network, and SLACK_API_URL if it is set", err)
}
