package work

import (
	"path"
	"time"
)

// TemplateID identifies a [Template]. The id of a deleted one is never used again.
type TemplateID int64

// A Template is a saved request with its options. What it leaves out comes from
// the office's settings at each run.
type Template struct {
	ID      TemplateID `json:"-"`
	Name    string     `json:"name"`
	Creator string     `json:"creator"` // the client of its scheduled runs
	Room    Room       `json:"room"`    // where it belongs, and where its schedule reports

	Text      string     `json:"text,omitzero"`
	Channels  []Channel  `json:"channels,omitzero"`
	Owner     EmployeeID `json:"owner,omitzero"` // 0, or someone let go, means the most senior
	PlanFirst *bool      `json:"plan_first,omitzero"`
	Budget    Money      `json:"budget,omitzero"`
	Project   string     `json:"project,omitzero"`   // that every run continues
	Confirmed string     `json:"confirmed,omitzero"` // the open project that its private runs may work in

	Files []string `json:"files,omitzero"` // the names of those that every run is given, whose content is stored apart

	// Digest says that it is no request, but its room's scheduled [Digest].
	Digest bool `json:"digest,omitzero"`
	// Reminder is what it posts, if it is no request but a plain reminder.
	Reminder *Reminder `json:"reminder,omitzero"`
	Schedule Schedule  `json:"schedule,omitzero"`
}

// Free reports whether running the template calls no model.
func (t *Template) Free() bool { return t.Digest || t.Reminder != nil }

// AsTemplate returns what a template that is saved from the request starts with.
func (r *Request) AsTemplate() *Template {
	t := &Template{Room: r.Room, Text: r.Text, Channels: r.Channels, Owner: r.Owner(), PlanFirst: new(r.PlanFirst), Budget: r.Budget, Project: r.Project}
	for _, a := range r.Attachments {
		t.Files = append(t.Files, path.Base(a.Path))
	}
	return t
}

// A Schedule says when a template runs by itself. The zero Schedule never does.
type Schedule struct {
	Line      string    `json:"line"` // as package schedule writes it
	Zone      string    `json:"zone,omitzero"`
	Next      time.Time `json:"next"`
	Last      time.Time `json:"last,omitzero"`      // when it last fired
	Suspended string    `json:"suspended,omitzero"` // why it no longer runs
}

// Live reports whether the schedule will run again.
func (s Schedule) Live() bool { return s.Line != "" && s.Suspended == "" }

// A Forecast is what a schedule is about to do and to cost.
type Forecast struct {
	Runs     []time.Time // the next few, in the schedule's zone
	PerMonth int         // runs in the next 30 days
	PerRun   Money
	Samples  int  // the past runs that PerRun is the average of; with none, it is an estimate
	Assumed  bool // the price of the owner's model is not known
}

// Monthly is the likely cost of a month of runs.
func (f Forecast) Monthly() Money { return f.PerRun * Money(f.PerMonth) }
