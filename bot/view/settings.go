package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

// A Tariff is a model with what it is charged at.
type Tariff struct {
	Model string
	work.Price
	Assumed  bool
	Searches bool // the web, by itself
}

// String returns the tariff as mrkdwn.
func (t Tariff) String() string {
	text := fmt.Sprintf("$%s in and $%s out per million tokens", t.Input.Decimal(), t.Output.Decimal())
	if t.Assumed {
		return fmt.Sprintf("%s has no known price, so it is charged at an assumed %s", Line(t.Model, 300), text)
	}
	return Line(t.Model, 300) + " costs " + text
}

func onOrOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

// SettingsScreen shows the office's settings, with its default model.
func SettingsScreen(settings work.Settings, model Tariff, admin bool) Screen {
	s := Screen{Title: "Settings"}
	if settings.Paused {
		s.add(pausedBanner(admin))
	}
	s.add(Section(strings.Join([]string{
		"*Plan first:* " + onOrOff(settings.PlanFirst),
		"*Commands, syntax and tests:* " + onOrOff(settings.Checks),
		"*Budget:* " + Money(settings.Budget) + " a request",
		"*Monthly cap:* " + Money(settings.MonthlyCap),
		"*Default model:* " + Line(model.Model, 300),
		"*Web search:* " + searchSetting(settings, model),
		"*Clients:* " + whoMay(settings),
	}, "\n")), Small(model.String()+"."))
	if !admin {
		s.add(Small("Admins can change these."))
		return s
	}
	buttons := []*slack.ButtonBlockElement{
		Primary("Edit", EditSettings, Ref{}), Button("Who may", ShowClients, Ref{}), Button("Set a price", SetPrice, Ref{Name: model.Model}),
	}
	if !settings.Paused {
		buttons = append(buttons, Button("Pause", SetPaused, Ref{Number: 1}))
	}
	s.row(buttons...)
	return s
}

func searchSetting(s work.Settings, defaultModel Tariff) string {
	switch {
	case s.NoSearch || defaultModel.Searches:
		return onOrOff(!s.NoSearch)
	case s.SearchModel != "":
		return "on, through " + Line(s.SearchModel, 300)
	}
	return "none on the default model, until a search model is named"
}

func whoMay(s work.Settings) string {
	switch {
	case s.Everyone && len(s.Denied) > 0:
		return fmt.Sprintf("every full member but %d", len(s.Denied))
	case s.Everyone:
		return "every full member"
	case len(s.Allowed) > 0:
		return fmt.Sprintf("admins and %d more", len(s.Allowed))
	}
	return "admins only"
}

// SettingsForm edits the settings. The default model is the one now in force.
func SettingsForm(s work.Settings, defaultModel string) slack.ModalViewRequest {
	var ticked []string
	for value, on := range map[string]bool{"plan": s.PlanFirst, "checks": s.Checks, "search": !s.NoSearch} {
		if on {
			ticked = append(ticked, value)
		}
	}
	return Form("Settings", "Save", EditSettings, Ref{},
		Field{ID: "options", Label: "How the office works"}.Checkboxes(ticked,
			Option{"Plan first, and wait for approval", "plan"}, Option{"Run commands and tests, in a sandbox", "checks"},
			Option{"Search the web, for a few cents a search", "search"}),
		Field{ID: "budget", Label: "Budget of a request, in dollars"}.Money(s.Budget),
		Field{ID: "cap", Label: "Monthly cap, in dollars", Hint: fmt.Sprintf("Work pauses at the cap. Admins are warned at %d%%.", work.AlarmPercent)}.Money(s.MonthlyCap),
		Field{ID: "model", Label: "Default model", Optional: true, Hint: "As provider/model; it is now " + defaultModel + ". Empty leaves it to DESKFORCE_MODEL."}.Text(s.Model),
		Field{ID: "search", Label: "Search through", Optional: true,
			Hint: "A model of OpenAI, Anthropic or OpenRouter, which searches the web for employees on any other provider."}.Text(s.SearchModel),
	)
}

// ClientsScreen shows an admin who may give the office work.
func ClientsScreen(settings work.Settings, page int) Screen {
	s := Screen{Title: "Who may"}
	named := settings.Allowed
	if settings.Everyone {
		named = slices.Concat(named, settings.Denied)
		s.add(beside("*Every full member is a client.* A guest has to be allowed by name.", Button("Only those named", SetEveryone, Ref{})))
	} else {
		s.add(beside("*Admins are clients,* and whoever you allow.", Button("Allow everyone", SetEveryone, Ref{Number: 1})))
	}
	people := work.PageOf(named, page)
	var lines []string
	for i, id := range people.Items {
		if people.Offset()+i < len(settings.Allowed) {
			lines = append(lines, "Allowed: "+Mention(id))
		} else {
			lines = append(lines, "Denied: "+Mention(id))
		}
	}
	s.add(Sections(strings.Join(lines, "\n"))...)
	s.add(pager(people, ShowClients, pageRef)...)
	s.row(Primary("Allow people", Admit, Ref{Number: 1}), Button("Deny people", Admit, Ref{}), Button("Settings", ShowSettings, Ref{}))
	return s
}

// AdmitForm picks people to allow, with ref.Number 1, or to deny.
func AdmitForm(ref Ref) slack.ModalViewRequest {
	verb, hint := "Deny", "They can no longer give the office work, even while everyone may. Their schedules are suspended."
	if ref.Number == 1 {
		verb, hint = "Allow", "They can give the office work, and so spend its money, and see all that is not private."
	}
	people := slack.NewOptionsMultiSelectBlockElement(slack.MultiOptTypeUser, nil, "value")
	return Form(verb+" people", verb, Admit, ref, Field{ID: "people", Label: "People", Hint: hint}.Input(people))
}

// PriceForm sets a model's price. A price that is only assumed is left empty.
func PriceForm(t Tariff) slack.ModalViewRequest {
	var input, output string
	if !t.Assumed {
		input, output = t.Input.Decimal(), t.Output.Decimal()
	}
	return Form("Set a price", "Save", SetPrice, Ref{},
		Field{ID: "model", Label: "Model", Hint: "As provider/model."}.Text(Clip(t.Model, 300)),
		Field{ID: "input", Label: "Input, in dollars per million tokens"}.Text(input),
		Field{ID: "output", Label: "Output, in dollars per million tokens"}.Text(output),
	)
}
