package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"time"

	"deskforce/bot"
	"deskforce/bot/slackapi"
	"deskforce/office"
	"deskforce/office/agent"
	"deskforce/office/check"
	"deskforce/office/connect"
	"deskforce/office/model"
	"deskforce/office/project"
	"deskforce/storage"
)

// drainTime is how long model calls may go on after the first signal. It is within
// the 30 seconds that Kubernetes allows before it kills.
const drainTime = 25 * time.Second

// run runs the office until ctx ends.
func run(ctx context.Context, getenv func(string) string, logs io.Writer) error {
	c, err := readConfig(getenv)
	if err != nil {
		return err
	}
	if err := c.missing(); err != nil {
		return fmt.Errorf("%w\nOn a terminal, \"deskforce setup\" walks you through it, and \"deskforce try\" needs no account", err)
	}
	log := c.logger(logs)
	a, err := assemble(ctx, c, log)
	if ctx.Err() != nil && err != nil {
		return nil // it was stopped while it started
	} else if err != nil {
		return err
	}
	if c.health != "" {
		address, stop, err := listen(c.health, monitor{a.db, a.slack.Connected, log}.routes())
		if err != nil {
			return errors.Join(fmt.Errorf("DESKFORCE_HEALTH_ADDR: %w; choose a free address of this machine", err), a.close())
		}
		defer stop()
		log.Info("serving /healthz and /metrics", "address", address.String())
	}
	return errors.Join(a.serve(ctx), a.close())
}

// An app is the office's parts, wired together.
type app struct {
	db          *storage.DB
	models      *model.Client
	connections *connect.Hub
	slack       *slackapi.Workspace
	office      *office.Office
	checker     *check.Checker
	bot         *bot.Bot
}

// assemble checks a configuration against Slack and the data directory, and
// wires the parts. An error names the setting at fault and the fix.
func assemble(ctx context.Context, c config, log *slog.Logger) (*app, error) {
	a := &app{models: model.New(c.models), connections: connect.New(c.connections)}
	defaultModel, noModel := c.defaultModel(a.models)
	var err error
	c.slack.Log = log
	a.slack, err = slackapi.Dial(ctx, c.slack)
	if err != nil || noModel != nil {
		return nil, errors.Join(err, noModel, a.close())
	}
	if a.db, err = storage.Open(c.data); err != nil {
		return nil, errors.Join(err, a.close())
	}
	a.checker = c.checker()
	if err := a.checker.Shell.Sweep(); err != nil {
		log.Warn("cannot remove what earlier commands left", "error", err)
	}
	if err := a.connections.Start(); err != nil {
		log.Warn("the connections cannot be used", "file", c.connections.File, "error", err)
	}
	a.office, err = office.Open(office.Config{
		Connections: a.connections,
		Workspace:   a.slack, Admins: c.admins,
		Config: agent.Config{
			DB: a.db, Models: a.models, DefaultModel: defaultModel, MaxCalls: c.maxCalls, Drain: drainTime, Log: log,
			Projects: project.NewStore(projectsDir(c.data), c.getenv),
			Checker:  a.checker,
		},
	})
	if err != nil {
		return nil, errors.Join(err, a.close())
	}
	a.bot = bot.New(bot.Config{Slack: a.slack, Office: a.office, DB: a.db, Log: log})
	log.Info("the office is open", "data", c.data, "model", defaultModel)
	return a, nil
}

// checker returns what runs the projects' code.
func (c config) checker() *check.Checker {
	return check.New(check.Config{Cache: cacheDir(c.data), Toolkit: c.toolkit, Private: []string{c.connections.File}, Getenv: c.getenv})
}

// serve runs the office and the bot until ctx ends, or the bot cannot go on.
func (a *app) serve(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	var work sync.WaitGroup
	defer work.Wait()
	defer stop()
	work.Go(func() { a.office.Run(ctx) })
	if a.db.Company().Settings.Checks { // so that the first request does not wait for the list
		work.Go(func() { _, _ = a.checker.Shell.Programs(ctx) })
	}
	return a.bot.Run(ctx)
}

func (a *app) close() error {
	a.connections.Close()
	a.models.Close()
	if a.slack != nil {
		a.slack.Close()
	}
	if a.db == nil {
		return nil
	}
	return a.db.Close()
}
