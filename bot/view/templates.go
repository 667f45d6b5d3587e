package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"deskforce/office/schedule"
	"deskforce/office/work"
)

// TemplatesScreen lists templates with their schedules, for one reader.
func TemplatesScreen(templates work.Page[*work.Template], reader string, admin bool) Screen {
	s := Screen{Title: "Templates"}
	if templates.Total == 0 {
		s.add(Section("No templates yet. A template is a saved request that runs with a click, or on a schedule."))
	}
	for _, t := range templates.Items {
		lines := []string{"*" + Line(t.Name, 250) + "*"}
		if text := work.Headline(t.Text, 110); text != t.Name && text != "" {
			lines = append(lines, Line(text, 300))
		}
		s.add(Section(strings.Join(append(lines, scheduleLine(t)), "\n")))
		s.row(templateButtons(t, Ref{Number: int(t.ID), Other: templates.Number}, admin || t.Creator == reader)...)
	}
	s.add(pager(templates, ShowTemplates, pageRef)...)
	s.add(slack.NewDividerBlock())
	s.row(Primary("New template", EditTemplate, Ref{}))
	return s
}

func templateButtons(t *work.Template, ref Ref, theirs bool) []*slack.ButtonBlockElement {
	buttons := []*slack.ButtonBlockElement{Button("Run", RunTemplate, ref)}
	if t.Free() {
		buttons[0] = Button("Run", TrialRun, ref)
	}
	if theirs {
		buttons = append(buttons, Button("Edit", EditTemplate, ref), confirmed(Button("Delete", DeleteTemplate, ref),
			"Delete this template?", "Its schedule ends. What its runs delivered stays.", "Delete"))
	}
	return buttons
}

func scheduleLine(t *work.Template) string {
	switch s := t.Schedule; {
	case s.Line == "":
		return "Runs with a click"
	case s.Suspended != "":
		return ":warning: Suspended: " + Line(s.Suspended, 200) + ". Edit and save it to resume."
	default:
		return fmt.Sprintf(":calendar: %s, in %s", recurrence(s), RoomName(t.Room))
	}
}

// recurrence says when a schedule runs, and by which clock.
func recurrence(s work.Schedule) string {
	when := Line(schedule.Describe(s.Line), 250)
	if strings.HasPrefix(when, "cron") {
		when = "`" + when + "`" // its stars are no emphasis
	}
	if zone := " (" + Line(cmp.Or(s.Zone, "UTC"), 60) + ")"; !strings.HasSuffix(strings.TrimSuffix(when, "`"), zone) {
		when += zone
	}
	return when
}

// SavedTemplate confirms a template: with a schedule, its next runs and likely cost.
func SavedTemplate(t *work.Template, f work.Forecast) Screen {
	s, ref := Screen{Title: "Template saved"}, Ref{Number: int(t.ID)}
	if !t.Schedule.Live() {
		s.add(Section(fmt.Sprintf("*%s* runs with a click from Templates, or with `/deskforce run` and its name.", Line(t.Name, 250))))
		s.row(Primary("Run", RunTemplate, ref), Button("Edit", EditTemplate, ref), Button("Templates", ShowTemplates, Ref{}))
		return s
	}
	s.Title = "Scheduled"
	var runs []string
	for _, run := range f.Runs {
		runs = append(runs, "• "+run.Format("Mon 2 Jan, 15:04"))
	}
	text := fmt.Sprintf("*%s* runs %s, and reports in %s.", Line(t.Name, 250), recurrence(t.Schedule), RoomName(t.Room))
	if t.Reminder != nil {
		text = fmt.Sprintf("The reminder “%s” comes %s, in %s.", Line(t.Reminder.Text, 250), recurrence(t.Schedule), RoomName(t.Room))
	}
	if len(runs) > 1 || !schedule.Once(t.Schedule.Line) {
		text += "\nNext runs:\n" + strings.Join(runs, "\n")
	}
	s.add(Section(text))
	s.add(Section(likelyCost(t, f)))
	s.row(Primary("Trial run", TrialRun, ref), Button("Edit", EditTemplate, ref), Button("Templates", ShowTemplates, Ref{}))
	return s
}

func likelyCost(t *work.Template, f work.Forecast) string {
	if t.Digest {
		return "It calls no model, so it costs nothing. `/deskforce digest off` ends it."
	}
	if t.Reminder != nil {
		return "It calls no model, so it costs nothing."
	}
	basis := "an estimate until it has run"
	if f.Samples > 0 {
		basis = "going by its last " + Count(f.Samples, "run")
	}
	if f.Assumed {
		basis += ", at an assumed price"
	}
	if f.PerMonth <= 1 {
		return fmt.Sprintf("Likely cost: *%s a run* (%s).", Money(f.PerRun), basis)
	}
	return fmt.Sprintf("Likely cost: *%s a month*, for %s at about %s (%s).", Money(f.Monthly()), Count(f.PerMonth, "run"), Money(f.PerRun), basis)
}

func reminderMessages(r *work.Reminder) []Message {
	lead := ":alarm_clock: "
	for _, id := range r.People {
		lead += Mention(id) + " "
	}
	blocks := Sections(lead + "Reminder: " + Escape(r.Text))
	if r.Late {
		blocks = append(blocks, Small("Late: it fell due while the office was away."))
	}
	return Messages(lead+"Reminder: "+Line(r.Text, 300), blocks)
}

// The values of a template's choice about planning.
const (
	PlanAlways = "always"
	PlanNever  = "never"
)

// TemplateForm edits a template. A new one has the id 0, and ref names the
// request that it is saved from, if there is one.
func TemplateForm(t *work.Template, c *work.Company, ref Ref) slack.ModalViewRequest {
	var when, channel string
	if t.Schedule.Line != "" {
		when = schedule.Describe(t.Schedule.Line)
	}
	repeat := Field{ID: "when", Label: "Repeat", Optional: true, Hint: "Such as “every weekday at 9am”, “tomorrow at 3pm”, “monthly on the 1st at noon London time” or a cron line. Leave it empty for no schedule."}.Text(when)
	if t.Digest {
		return Form("Digest", "Save", EditTemplate, ref, repeat)
	}
	if !IsDM(t.Room.ID) {
		channel = t.Room.ID
	}
	blocks := Field{ID: "request", Label: "Request"}.LongText(t.Text, 0)
	blocks = append(blocks,
		Field{ID: "name", Label: "Name", Optional: true, Hint: "Leave it empty to take one from the request."}.Text(t.Name),
		repeat,
		Field{ID: "channel", Label: "Channel", Optional: true, Hint: "Where it belongs, and where a schedule reports. Leave it empty to keep it where it is; one made on Home goes to your DM."}.Channel(channel),
	)
	return Form("Template", "Save", EditTemplate, ref, append(blocks, templateOptions(t, c)...)...)
}

func templateOptions(t *work.Template, c *work.Company) []slack.Block {
	plan, owner := "default", t.Owner
	if t.PlanFirst != nil {
		plan = map[bool]string{true: PlanAlways, false: PlanNever}[*t.PlanFirst]
	}
	if c.Employee(owner).Gone {
		owner = 0
	}
	reads := slack.NewOptionsMultiSelectBlockElement(slack.MultiOptTypeConversations, nil, "value")
	reads.Filter = &slack.SelectBlockElementFilter{Include: []string{"public", "private"}}
	reads.InitialConversations = ChannelIDs(t.Channels)
	blocks := []slack.Block{Field{ID: "reads", Label: "Channels that it may read", Optional: true}.Input(reads)}
	if len(t.Channels) > 0 { // emptying the menu keeps them
		blocks = append(blocks, Field{ID: "unread", Label: "Stop reading"}.Checkboxes(nil, Option{"Read no channel from now on", "yes"}))
	}
	if len(t.Files) > 0 {
		field := Field{ID: "unattach", Label: "Attachments", Hint: "Each run is given " + Clip(strings.Join(t.Files, ", "), 1_500) + "."}
		blocks = append(blocks, field.Checkboxes(nil, Option{"Attach no files", "yes"}))
	}
	return append(blocks,
		Field{ID: "employee", Label: "Owner", Optional: true, Hint: "Leave it empty for the most senior employee."}.Employee(c, owner),
		Field{ID: "plan", Label: "Plan first", Hint: "A scheduled run never waits for a plan."}.Select(plan,
			Option{"As the office's settings say", "default"}, Option{"Yes", PlanAlways}, Option{"No", PlanNever}),
		Field{ID: "budget", Label: "Budget of a run, in dollars", Optional: true, Hint: "Leave it empty for the office's " + c.Settings.Budget.String() + "."}.Money(t.Budget),
		Field{ID: "project", Label: "Project to continue", Optional: true}.Text(t.Project),
	)
}

// ChannelIDs returns the ids of channels, each once.
func ChannelIDs(channels []work.Channel) (ids []string) {
	for _, c := range channels {
		if !slices.Contains(ids, c.ID) {
			ids = append(ids, c.ID)
		}
	}
	return ids
}
