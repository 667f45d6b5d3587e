// Package frontdesk answers what people do in Slack. Each command, button, form and
// message has a handler, which calls the office and has package view draw the answer.
//
// Each list is a screen. A command shows it as a private answer, a button on Home
// opens it as a modal, and a button on the screen itself replaces it where it is.
// Forms go on top, and bring the screen beneath them up to date.
package frontdesk

import (
	"context"
	"log/slog"
	"time"

	"deskforce/bot/jobs"
	"deskforce/bot/slackapi"
	"deskforce/office"
	"deskforce/storage"
)

// Config holds a desk's parts.
type Config struct {
	Slack   *slackapi.Workspace
	Office  *office.Office
	DB      *storage.DB // for reading what is to be shown
	Jobs    *jobs.Group
	Log     *slog.Logger
	HomeGap time.Duration // the least time between two changes of a Home tab
}

// A Desk answers commands, buttons, forms and messages, and keeps Home fresh.
type Desk struct {
	slack  *slackapi.Workspace
	office *office.Office
	db     *storage.DB
	jobs   *jobs.Group
	log    *slog.Logger

	routes  routes
	homes   *homes
	floor   *floorplan
	greeted chan struct{} // closed once a new office's greeting is out of the way
}

// New returns a desk with every command, button and form routed.
func New(c Config) *Desk {
	d := &Desk{slack: c.Slack, office: c.Office, db: c.DB, jobs: c.Jobs, log: c.Log, routes: newRoutes(), greeted: make(chan struct{})}
	d.homes, d.floor = newHomes(d, c.HomeGap), newFloorplan(d)
	d.routeAssign()
	d.routeDecisions()
	d.routeForms()
	d.routeTeam()
	d.routeKnowledge()
	d.routeSettings()
	d.routeProjects()
	d.routePulls()
	d.routeTemplates()
	d.routeStatus()
	d.routeConnections()
	return d
}

// Open greets a new office's admin, and keeps Home fresh for those who opened it
// before the restart.
func (d *Desk) Open(ctx context.Context) {
	d.greet(ctx)
	d.jobs.Retry(ctx, "home", "", d.homes.load)
}

// Changed hears of each commit, and never waits.
func (d *Desk) Changed(changes storage.Changes) { d.homes.changed(changes) }
