package main

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/url"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"deskforce/bot/slackapi"
	"deskforce/office/connect"
	"deskforce/office/model"
	"deskforce/office/project"
)

// A config is all that the office is run with.
type config struct {
	slack       slackapi.Config
	models      model.Config
	model       string // the default, as it was typed; empty for the first provider's
	data        string
	toolkit     string // its folder, whether or not it is installed
	connections connect.Config
	admins      []string
	maxCalls    int
	health      string // the address of the health check and the metrics; empty for none
	logLevel    slog.Level
	logJSON     bool
	getenv      func(string) string // for the credentials of repositories
}

var userID = regexp.MustCompile(`^[UW][A-Z0-9]{2,}$`)

// readConfig reads the settings, and refuses those that are wrong on their face.
func readConfig(getenv func(string) string) (c config, err error) {
	c = config{
		slack:  slackapi.Config{BotToken: getenv("SLACK_BOT_TOKEN"), AppToken: getenv("SLACK_APP_TOKEN"), APIURL: getenv("SLACK_API_URL")},
		models: model.ConfigFromEnv(getenv), model: getenv("DESKFORCE_MODEL"), getenv: getenv,
		admins: strings.Fields(strings.ToUpper(strings.ReplaceAll(getenv("DESKFORCE_ADMINS"), ",", " "))),
	}
	if address, err := url.Parse(c.slack.APIURL); c.slack.APIURL != "" && (err != nil || address.Host == "" || !strings.HasPrefix(address.Scheme, "http")) {
		return c, errors.New("SLACK_API_URL is not an address: set it to one such as https://slack-gov.com/api/, or leave it unset")
	}
	for _, id := range c.admins {
		if !userID.MatchString(id) {
			return c, errors.New("DESKFORCE_ADMINS takes Slack user ids, such as U012AB3CD, with commas between: in Slack, open a profile and choose Copy member ID")
		}
	}
	if text := getenv("DESKFORCE_MAX_CALLS"); text != "" {
		c.maxCalls, err = strconv.Atoi(text)
		if err != nil || c.maxCalls < 1 {
			return c, errors.New("DESKFORCE_MAX_CALLS must be a whole number from 1 up, such as 16")
		}
	}
	c.health = getenv("DESKFORCE_HEALTH_ADDR")
	if c.health != "" {
		if _, _, err := net.SplitHostPort(c.health); err != nil {
			return c, errors.New("DESKFORCE_HEALTH_ADDR must be a host and a port, such as 127.0.0.1:9090")
		}
	}
	for _, word := range strings.Fields(strings.ReplaceAll(getenv("DESKFORCE_LOG"), ",", " ")) {
		if strings.EqualFold(word, "json") {
			c.logJSON = true
		} else if c.logLevel.UnmarshalText([]byte(word)) != nil {
			return c, errors.New("DESKFORCE_LOG takes a level (debug, info, warn or error), json, or both, such as debug,json")
		}
	}
	if c.data, err = dataDirectory(getenv); err != nil {
		return c, err
	}
	if c.connections, err = connectionsConfig(c.data, getenv); err != nil {
		return c, err
	}
	c.toolkit, err = toolkitDirectory(getenv)
	return c, err
}

// missing names, a line each, all that the office cannot start without.
func (c config) missing() error {
	_, noModel := c.defaultModel(model.New(c.models))
	return errors.Join(slackapi.CheckTokens(c.slack), noModel)
}

// dataDirectory returns DESKFORCE_DATA, or else the usual place for a user's data.
func dataDirectory(getenv func(string) string) (string, error) {
	dir, home := getenv("DESKFORCE_DATA"), getenv("HOME")
	switch {
	case dir != "":
		return typedPath(dir, getenv)
	case filepath.IsAbs(getenv("XDG_DATA_HOME")):
		return filepath.Join(getenv("XDG_DATA_HOME"), "deskforce"), nil
	case home == "":
		return "", errors.New("there is no home directory: set DESKFORCE_DATA to a folder for the office's data")
	case runtime.GOOS == "darwin":
		return filepath.Join(home, "Library", "Application Support", "deskforce"), nil
	}
	return filepath.Join(home, ".local", "share", "deskforce"), nil
}

// typedPath makes a setting's path absolute. No shell has read a .env file, so ~ is read here.
func typedPath(path string, getenv func(string) string) (string, error) {
	rest, inHome := strings.CutPrefix(path, "~/")
	if inHome && getenv("HOME") != "" {
		return filepath.Join(getenv("HOME"), rest), nil
	}
	return filepath.Abs(path)
}

// defaultModel returns the model of employees who have none of their own.
func (c config) defaultModel(models *model.Client) (string, error) {
	if c.model == "" {
		return models.Default()
	}
	name, err := models.Resolve(c.model)
	if err != nil {
		return "", fmt.Errorf("DESKFORCE_MODEL: %w", err)
	}
	return name, nil
}

// shortestSecret keeps a placeholder key, such as "x", from blotting out the log.
const shortestSecret = 8

// logger returns a structured log that holds no secret.
func (c config) logger(out io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: c.logLevel}
	if c.logJSON {
		return slog.New(slog.NewJSONHandler(c.blotter(out), options))
	}
	return slog.New(slog.NewTextHandler(c.blotter(out), options))
}

// blotter blots the configured secrets out, should a server ever quote one in an error.
func (c config) blotter(out io.Writer) io.Writer { return blotter{out, c.secrets()} }

// secrets returns what replaces the configured secrets.
func (c config) secrets() *strings.Replacer {
	secrets := append(project.Secrets(c.getenv), c.slack.BotToken, c.slack.AppToken)
	for _, endpoint := range c.models.Endpoints {
		secrets = append(secrets, endpoint.Key)
	}
	var pairs []string
	for _, secret := range secrets {
		if len(secret) >= shortestSecret {
			pairs = append(pairs, secret, "[secret]")
		}
	}
	return strings.NewReplacer(pairs...)
}

// A blotter replaces secrets in each line that is written.
type blotter struct {
	out     io.Writer
	secrets *strings.Replacer
}

func (b blotter) Write(line []byte) (int, error) {
	_, err := io.WriteString(b.out, b.secrets.Replace(string(line)))
	return len(line), err
}

// The folders of a data directory, beside its database.
func projectsDir(data string) string { return filepath.Join(data, "projects") }
func cacheDir(data string) string    { return filepath.Join(data, "cache") }
