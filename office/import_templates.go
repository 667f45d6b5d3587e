package office

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"deskforce/office/officefile"
	"deskforce/office/schedule"
	"deskforce/office/work"
	"deskforce/storage"
)

func (in *importer) templates(f *officefile.File) error {
	return each("the template", f.Templates, func(t officefile.Template) string { return t.Name }, in.template)
}

// template adds a template, in no conversation, or changes the public one of that name.
func (in *importer) template(listed officefile.Template) error {
	name, err := readName(listed.Name, work.MaxTemplateNameLength)
	if err != nil {
		return err
	}
	was, err := templateNamed(in.tx.Queries, name, work.Room{})
	if err != nil {
		return err
	}
	t := *cmp.Or(was, &work.Template{})
	t.Name = name
	if err := cmp.Or(in.readOptions(&t, listed), in.readSchedule(&t, listed)); err != nil {
		return err
	}
	if was == nil {
		in.rewrite("Add the template "+name, "", t.Text)
		return in.tx.SaveTemplate(&t)
	}
	if was.Reminder != nil && was.Text != t.Text {
		return errors.New("a reminder here has that name; choose another")
	}
	thing := "the template " + was.Name
	in.differ(thing, "name", was.Name, t.Name)
	in.rewrite("Change the request of "+thing, was.Text, t.Text)
	in.differ(thing, "options", in.options(was), in.options(&t))
	in.differ(thing, "schedule", describeSchedule(was.Schedule), describeSchedule(t.Schedule))
	return in.tx.SaveTemplate(&t)
}

func (in *importer) readOptions(t *work.Template, listed officefile.Template) error {
	t.Text, t.PlanFirst, t.Budget, t.Project = tidy(listed.Request), listed.PlanFirst, work.Money(listed.Budget), strings.TrimSpace(listed.Project)
	if err := cmp.Or(work.CheckText("request", t.Text), work.CheckBudget(cmp.Or(t.Budget, work.Dollar))); err != nil {
		return err
	}
	owner, known := in.c.Named(listed.Owner)
	t.Owner = owner.ID
	if listed.Owner != "" && !known {
		return fmt.Errorf("its owner %s is not on the staff", work.Headline(listed.Owner, 60))
	}
	t.Channels = nil
	for _, channel := range listed.Reads {
		t.Channels = append(t.Channels, work.Channel(channel))
	}
	if t.Project == "" {
		return nil
	}
	_, err := findProject(in.tx.Queries, t.Project)
	if errors.Is(err, storage.ErrNotFound) {
		in.warn("The template %s continues the project %s, which is not here. Add that, or edit the template", t.Name, t.Project)
		return nil
	}
	return err
}

// readSchedule suspends a schedule that is new or different, so that no import starts spending.
func (in *importer) readSchedule(t *work.Template, listed officefile.Template) error {
	if listed.Schedule == "" {
		return nil
	}
	line, zone, err := schedule.Resolve(listed.Schedule, listed.Zone, in.config.Now())
	if err != nil {
		return err
	}
	if s := (work.Schedule{Line: line, Zone: zone, Suspended: "it was imported"}); describeSchedule(s) != describeSchedule(t.Schedule) {
		t.Schedule = s
		in.warn("The template %s does not run %s until an admin edits it in Slack, chooses its channel and saves it", t.Name, describeSchedule(s))
	}
	return nil
}

func describeSchedule(s work.Schedule) string {
	if s.Line == "" {
		return ""
	}
	zone := " (" + cmp.Or(s.Zone, "UTC") + ")"
	return strings.TrimSuffix(schedule.Describe(s.Line), zone) + zone
}

// options words a template's options as they would be typed.
func (in *importer) options(t *work.Template) string {
	var words []string
	if owner := in.c.Employee(t.Owner); !owner.Gone {
		words = append(words, "--to "+owner.Name)
	}
	if t.PlanFirst != nil {
		words = append(words, map[bool]string{true: "--plan", false: "--no-plan"}[*t.PlanFirst])
	}
	if t.Budget != 0 {
		words = append(words, "--budget "+t.Budget.Decimal())
	}
	if t.Project != "" {
		words = append(words, "--project "+t.Project)
	}
	for _, channel := range t.Channels {
		words = append(words, fmt.Sprintf("#%s (%s)", channel.Name, channel.ID))
	}
	return strings.Join(words, " ")
}
