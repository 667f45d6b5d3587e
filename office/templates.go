package office

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"deskforce/office/ledger"
	"deskforce/office/schedule"
	"deskforce/office/work"
	"deskforce/storage"
)

// A Recipe is a template as a client gave it.
type Recipe struct {
	Order        // its Template is the one to change, or 0 for a new one
	Name  string // empty takes one from the request
	When  string // as it was typed; empty for no schedule
	// People are those whom the request mentions, by id.
	People []string
	// NoFiles drops the files that the template has, or would have from its origin.
	NoFiles bool
	// Origin is the request that a new template is saved from, if there is one.
	Origin work.RequestID
}

var errNoTemplate = work.Refuse("That template has been deleted, or is from a conversation that you are not in. /deskforce templates lists the others.")

// Templates returns a page of the templates that the actor may see, by name.
func (o *Office) Templates(a Actor, page int) (work.Page[*work.Template], error) {
	if _, err := o.Company(a, Use); err != nil {
		return work.Page[*work.Template]{}, err
	}
	return o.db.Templates(a.Sight(), page)
}

// Template returns a template to an actor who has the given right to it. To
// decide on a template is for its creator and the admins.
func (o *Office) Template(a Actor, need Right, id work.TemplateID) (*work.Template, error) {
	return o.template(o.db.Queries, o.db.Company(), a, need, id)
}

func (o *Office) template(q storage.Queries, c *work.Company, a Actor, need Right, id work.TemplateID) (*work.Template, error) {
	if err := o.authorise(c, a, Use, nil); err != nil {
		return nil, err
	}
	t, err := q.Template(id)
	if errors.Is(err, storage.ErrNotFound) || err == nil && !a.Sees(t.Room) {
		return nil, errNoTemplate
	} else if err != nil || need == Use {
		return t, err
	}
	return t, o.mayChange(a, t)
}

// TemplateNamed finds the template that a name means in a room: the room's own,
// or else a public one.
func (o *Office) TemplateNamed(a Actor, name string, here work.Room) (*work.Template, error) {
	if _, err := o.Company(a, Use); err != nil {
		return nil, err
	}
	t, err := templateNamed(o.db.Queries, name, here)
	if err == nil && (t == nil || t.Room.ID != here.ID && !a.Sees(t.Room)) {
		return nil, work.Refuse("There is no template “%s” that can be used here. /deskforce templates lists them.", work.Headline(name, 80))
	}
	return t, err
}

func templateNamed(q storage.Queries, name string, here work.Room) (*work.Template, error) {
	named, err := q.TemplatesNamed(name)
	named = slices.DeleteFunc(named, func(t *work.Template) bool { return !t.Room.UsableIn(here) })
	if err != nil || len(named) == 0 {
		return nil, err
	}
	return named[max(slices.IndexFunc(named, func(t *work.Template) bool { return t.Room.ID == here.ID }), 0)], nil
}

// SaveTemplate saves a new or changed template, with its schedule.
func (o *Office) SaveTemplate(a Actor, recipe Recipe) (t *work.Template, err error) {
	if recipe.Origin != 0 && recipe.Template == 0 && !recipe.NoFiles {
		origin, err := o.Request(a, Use, recipe.Origin)
		if err != nil {
			return nil, err
		}
		if recipe.Files, err = o.mounter().AsSent(origin); err != nil {
			return nil, refuseGit("The attachments cannot be kept. Tick “Attach no files” to save it without", err)
		}
	}
	err = o.write(a, func(tx *storage.Tx) (err error) {
		if t, err = o.templateFor(tx, a, recipe); err != nil {
			return err
		}
		if !a.Sees(recipe.Room) {
			return work.RefuseField("channel", "You are not in that conversation. Choose another.")
		}
		if !t.Room.UsableIn(recipe.Room) {
			return work.RefuseField("channel", "Private work stays in its own conversation, and a shared channel gets none from elsewhere. Choose the channel that this came from.")
		}
		r, owner, err := readOrder(tx, a, recipe.Order)
		if err != nil {
			return err
		}
		if t.Text != r.Text || t.Reminder == nil { // a form cannot mention anyone, so unchanged words keep their people
			t.Reminder = work.ReminderIn(r.Text, a.ID, recipe.People)
		}
		if recipe.When == "" || recipe.To != "" || recipe.Project != "" || len(recipe.Files) > 0 {
			t.Reminder = nil
		}
		if t.Text != r.Text || t.Room.ID != r.Room.ID {
			t.Confirmed = ""
		}
		t.Room, t.Text, t.Channels, t.Project = r.Room, r.Text, recipe.Channels, cmp.Or(r.Project, r.Unconfirmed)
		t.PlanFirst, t.Budget = recipe.PlanFirst, recipe.Budget
		t.Owner = owner
		if recipe.To == "" {
			t.Owner = 0
		}
		if err := cmp.Or(nameTemplate(tx.Queries, t, recipe.Name), o.setSchedule(t, a, recipe.When)); err != nil {
			return err
		}
		return saveWithFiles(tx, t, recipe)
	})
	return t, err
}

// saveWithFiles stores a template, with the recipe's files in place of its own if it has any or wants none.
func saveWithFiles(tx *storage.Tx, t *work.Template, recipe Recipe) error {
	if len(recipe.Files) == 0 && !recipe.NoFiles {
		return tx.SaveTemplate(t)
	}
	t.Files = nil
	for _, file := range recipe.Files {
		t.Files = append(t.Files, file.Name)
	}
	if err := tx.SaveTemplate(t); err != nil {
		return err
	}
	return tx.SetTemplateFiles(t.ID, recipe.Files)
}

// templateFor returns the template that a recipe changes, or a new one in the
// room that its content comes from.
func (o *Office) templateFor(tx *storage.Tx, a Actor, recipe Recipe) (*work.Template, error) {
	switch {
	case recipe.Template != 0:
		return o.template(tx.Queries, tx.Company(), a, Decide, recipe.Template)
	case recipe.Origin != 0:
		r, err := o.request(tx.Queries, tx.Company(), a, Use, recipe.Origin)
		if err != nil {
			return nil, err
		}
		return &work.Template{Creator: a.ID, Room: r.Room}, nil
	}
	return &work.Template{Creator: a.ID, Room: recipe.Room}, o.authorise(tx.Company(), a, Use, nil)
}

// nameTemplate gives a template a name that means nothing else in its room. If
// none was typed, it makes one from the request.
func nameTemplate(q storage.Queries, t *work.Template, typed string) (err error) {
	stem := strings.TrimSuffix(work.Headline(t.Text, work.MaxTemplateNameLength-10), "…") // it has to be typed
	if typed != "" {
		if stem, err = readName(typed, work.MaxTemplateNameLength); err != nil {
			return err
		}
	}
	t.Name = stem
	for n := 2; ; n++ {
		other, err := templateNamed(q, t.Name, t.Room)
		switch {
		case err != nil || other == nil || other.ID == t.ID:
			return err
		case typed != "":
			return work.RefuseField("name", "There is already a template called “%s”. Choose another name.", other.Name)
		}
		t.Name = fmt.Sprintf("%s %d", stem, n)
	}
}

// setSchedule gives a template the schedule that was typed, or none. Whoever
// starts a schedule, or resumes a suspended one, becomes its creator: it runs in
// their name, and unless it names another, in their time zone.
func (o *Office) setSchedule(t *work.Template, a Actor, when string) (err error) {
	s := &t.Schedule
	if when == "" {
		*s = work.Schedule{}
		return nil
	}
	before := *s
	if !s.Live() || t.Creator == a.ID {
		t.Creator, s.Zone = a.ID, a.Zone
	}
	if s.Line, s.Zone, err = schedule.Resolve(when, s.Zone, o.config.Now()); err != nil {
		return work.RefuseField("when", "Nothing was saved: %s", strings.Replace(err.Error()+".", "?.", "?", 1))
	}
	s.Suspended = ""
	if s.Live() == before.Live() && s.Zone == before.Zone && schedule.Describe(s.Line) == schedule.Describe(before.Line) {
		return nil // a run that is due just now is not lost to an edit
	}
	s.Next, err = schedule.Next(s.Line, s.Zone, o.config.Now())
	return err
}

// DeleteTemplate deletes a template and ends its schedule. Its runs stay.
func (o *Office) DeleteTemplate(a Actor, id work.TemplateID) (t *work.Template, err error) {
	err = o.write(a, func(tx *storage.Tx) (err error) {
		if t, err = o.template(tx.Queries, tx.Company(), a, Decide, id); err != nil {
			return err
		}
		return tx.DeleteTemplate(id)
	})
	return t, err
}

// RunTemplate is [Office.Assign] for a template that is run by hand in a room.
// The thread is as in an [Order].
func (o *Office) RunTemplate(a Actor, id work.TemplateID, here work.Room, thread string) error {
	return o.write(a, func(tx *storage.Tx) error {
		t, err := o.template(tx.Queries, tx.Company(), a, Use, id)
		if err != nil {
			return err
		}
		if !t.Room.UsableIn(here) {
			return work.Refuse("“%s” cannot be used here. Run it in the conversation that it belongs to.", t.Name)
		}
		if t.Reminder != nil {
			return tx.Notify(work.Notice{Room: here.ID, Reminder: t.Reminder})
		}
		order, err := orderFrom(tx.Queries, tx.Company(), t, here)
		if err != nil {
			return err
		}
		order.Thread = thread
		_, err = o.assign(tx, a, order)
		return err
	})
}

// orderFrom returns a template as an order. The runs of one that has a schedule
// share a project.
func orderFrom(q storage.Queries, c *work.Company, t *work.Template, room work.Room) (order Order, err error) {
	order = Order{
		Message: Message{Text: t.Text, Channels: t.Channels}, Room: room,
		PlanFirst: t.PlanFirst, Budget: t.Budget, Project: t.Project, Template: t.ID,
	}
	if owner := c.Employee(t.Owner); !owner.Gone {
		order.To = owner.Name
	}
	if order.Files, err = q.TemplateFiles(t.ID); err != nil {
		return order, err
	}
	if order.Project == "" && t.Schedule.Line != "" {
		order.Project, err = q.ProjectOfRuns(t.ID, room.ID)
	}
	order.Confirmed = order.Project == t.Confirmed && room.ID == t.Room.ID
	return order, err
}

// ownerOf returns who a template's next run goes to, or 0 if nobody works here.
func ownerOf(c *work.Company, t *work.Template) work.EmployeeID {
	if !c.Employee(t.Owner).Gone {
		return t.Owner
	}
	return c.Senior().ID
}

// Forecast returns a live schedule's next runs and their likely cost: the
// average of its last runs, or else the estimate of one task of its owner's.
func (o *Office) Forecast(t *work.Template) (f work.Forecast, err error) {
	const shown, averaged = 3, 10
	s, now := t.Schedule, o.config.Now()
	f.Runs, err = schedule.Upcoming(s.Line, s.Zone, now, shown)
	if err != nil || t.Free() {
		return f, err
	}
	c := o.db.Company()
	owner := ownerOf(c, t)
	plan := &work.Plan{Steps: []work.Step{{Employee: owner, Size: work.Medium}}}
	r := &work.Request{}
	r.Start(owner, now)
	if err := ledger.Price(o.db.Queries, c, o.config.DefaultModel, r, plan); err != nil {
		return f, err
	}
	f.PerMonth, f.Assumed = schedule.PerMonth(s.Line, s.Zone, now), len(plan.Assumed) > 0
	f.PerRun = min(plan.Estimate, cmp.Or(t.Budget, c.Settings.Budget))
	past, err := o.db.ReportedRuns(t.ID, averaged)
	f.Samples = len(past)
	if f.Samples > 0 {
		var sum work.Money
		for _, run := range past {
			sum += run.Spent
		}
		f.PerRun = sum / work.Money(f.Samples)
	}
	return f, err
}
