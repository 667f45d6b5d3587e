package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"deskforce/bot/playground"
	"deskforce/bot/slacksim"
	"deskforce/cmd/deskforce/sample"
	"deskforce/office/model"
	"deskforce/office/model/modeltest"
	"deskforce/storage"
)

// A trial is a throw-away office in a simulated Slack, with a page to use it on.
type trial struct {
	scripted  bool          // play the sample even if a model is set up
	pace      time.Duration // of each scripted reply
	out, logs io.Writer
}

// run serves the playground until ctx ends, and then removes its data.
func (t trial) run(ctx context.Context, getenv func(string) string) (err error) {
	data, err := os.MkdirTemp("", "deskforce-try-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(data)) }()
	sim, err := slacksim.Start(slacksim.Options{})
	if err != nil {
		return err
	}
	defer sim.Close()
	for _, spare := range []*slacksim.Channel{sim.Random, sim.Private, sim.Shared} {
		spare.Remove(sim.Admin) // one channel and the DM are all that a visitor needs
	}
	kit, _ := toolkitDirectory(getenv) // the real office's; with no home directory there is none
	c, err := readConfig(overlay(getenv, map[string]string{
		"DESKFORCE_TOOLKIT": kit,
		"SLACK_BOT_TOKEN":   slacksim.BotToken, "SLACK_APP_TOKEN": slacksim.AppToken, "SLACK_API_URL": sim.APIURL(),
		"DESKFORCE_DATA": data, "DESKFORCE_ADMINS": "", "DESKFORCE_HEALTH_ADDR": "", "DESKFORCE_LOG": cmp.Or(getenv("DESKFORCE_LOG"), "error"),
	}))
	if err != nil {
		return err
	}
	var stage *modeltest.Server
	if _, noKey := model.New(c.models).Default(); t.scripted || c.model == "" && noKey != nil {
		if stage, err = modeltest.Start(nil); err != nil {
			return err
		}
		defer stage.Close()
		c.model, c.models.Endpoints = sample.Model, map[string]model.Endpoint{model.Custom: stage.Config().Endpoints[model.Custom]}
	}
	a, err := assemble(ctx, c, c.logger(t.logs))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.close()) }()
	banner := "Simulated Slack, real model: calls to " + a.office.DefaultModel() + " are billed as usual."
	if stage != nil {
		banner = sample.Label
		stage.SetScript(sample.Script(a.db, t.pace))
		if err := prepareSample(a.db, a.checker.Browser() == nil); err != nil {
			return err
		}
	}
	page := playground.New(sim, playground.Options{Banner: banner, Suggestion: sample.Command})
	address, stop, err := listen("127.0.0.1:0", page)
	if err != nil {
		return err
	}
	defer stop()
	fmt.Fprintf(t.out, "Open this address in your browser:\n\n  %s\n\n%s\nFiles go to %s until you stop with Ctrl-C, which removes them.\n",
		page.URL(address), banner, projectsDir(data))
	return a.serve(ctx)
}

// prepareSample prices the script, and leaves the checks on only if they can add pictures of the site.
func prepareSample(db *storage.DB, previews bool) error {
	return db.Write(func(tx *storage.Tx) error {
		c := tx.Company().Clone()
		c.Prices, c.Settings.Checks = sample.Prices(), previews
		return tx.SaveCompany(c)
	})
}
