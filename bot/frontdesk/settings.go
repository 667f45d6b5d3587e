package frontdesk

import (
	"cmp"
	"context"
	"strings"

	"deskforce/bot/inbox"
	"deskforce/bot/typed"
	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/work"
)

func (d *Desk) routeSettings() {
	list[typed.Settings](d, view.ShowSettings, d.settings)
	d.onClick(view.EditSettings, d.editSettings)
	d.form(view.EditSettings, d.submitSettings)
	onCommand(d, d.checks)

	onCommand(d, func(ctx context.Context, in *inbox.Input, _ typed.Pause) error { return d.setPaused(ctx, in, true) })
	onCommand(d, func(ctx context.Context, in *inbox.Input, _ typed.Resume) error { return d.setPaused(ctx, in, false) })
	d.onClick(view.SetPaused, func(ctx context.Context, in *inbox.Input) error { return d.setPaused(ctx, in, in.Ref.Number == 1) })

	onCommand(d, func(ctx context.Context, in *inbox.Input, c typed.Allow) error {
		return d.admit(ctx, in, true, c.People)
	})
	onCommand(d, func(ctx context.Context, in *inbox.Input, c typed.Deny) error {
		return d.admit(ctx, in, false, c.People)
	})
	d.page(view.ShowClients, d.clients)
	d.onClick(view.SetEveryone, func(ctx context.Context, in *inbox.Input) error { return d.setEveryone(ctx, in, in.Ref.Number == 1) })
	d.onClick(view.Admit, d.pickPeople)
	d.form(view.Admit, func(ctx context.Context, in *inbox.Input) error {
		return d.admit(ctx, in, in.Ref.Number == 1, typed.People{Users: in.Values["people"]})
	})

	onCommand(d, d.price)
	d.onClick(view.SetPrice, func(ctx context.Context, in *inbox.Input) error {
		return d.price(ctx, in, typed.Price{Model: in.Ref.Name})
	})
	d.form(view.SetPrice, d.submitPrice)
}

func (d *Desk) settings(a office.Actor, _ view.Ref) (view.Screen, error) {
	c, err := d.office.Company(a, office.Use)
	if err != nil {
		return view.Screen{}, err
	}
	return view.SettingsScreen(c.Settings, d.tariff(d.office.DefaultModel()), d.office.IsAdmin(a.Person)), nil
}

func (d *Desk) editSettings(ctx context.Context, in *inbox.Input) error {
	c, err := d.office.Company(in.Actor, office.Manage)
	if err != nil {
		return err
	}
	return ask(ctx, in, view.SettingsForm(c.Settings, d.office.DefaultModel()), in.Ref)
}

func (d *Desk) submitSettings(ctx context.Context, in *inbox.Input) error {
	in.Values = in.Values.Over(in.Opened, view.SettingsForm(d.db.Company().Settings, ""))
	budget, errBudget := moneyField(in, "budget")
	limit, errLimit := moneyField(in, "cap")
	if err := cmp.Or(errBudget, errLimit); err != nil {
		return err
	}
	v := in.Values
	err := d.office.Configure(in.Actor, func(s *work.Settings) {
		s.PlanFirst, s.Checks = v.Ticked("options", "plan"), v.Ticked("options", "checks")
		s.NoSearch, s.SearchModel = !v.Ticked("options", "search"), v.Text("search")
		s.Budget, s.MonthlyCap, s.Model = budget, limit, v.Text("model")
	})
	if err != nil {
		return err
	}
	return d.done(ctx, in, "Saved the settings."+d.sandboxWarning()+d.priceWarning(d.office.DefaultModel()), d.settings, view.Ref{})
}

func (d *Desk) checks(ctx context.Context, in *inbox.Input, c typed.Checks) error {
	if !c.Set {
		return d.show(ctx, in, d.settings, view.Ref{})
	}
	if err := d.office.Configure(in.Actor, func(s *work.Settings) { s.Checks = c.On }); err != nil {
		return err
	}
	if !c.On {
		return in.Say(ctx, "Commands, syntax and tests are off, so no project code is run. The fit check still runs.")
	}
	return in.Tell(ctx, "Commands, syntax and tests are on, in a sandbox. Tests run before each report, and new failures get one round of fixing."+d.sandboxWarning())
}

// sandboxWarning is a line of mrkdwn to add if checks are on and cannot run code.
func (d *Desk) sandboxWarning() string {
	if !d.db.Company().Settings.Checks {
		return ""
	}
	if err := d.office.Sandbox(); err != nil {
		return "\n:warning: Project code will not be run yet. " + view.Inert(mistake("", err).Error())
	}
	return ""
}

func (d *Desk) setPaused(ctx context.Context, in *inbox.Input, paused bool) error {
	if err := d.office.Configure(in.Actor, func(s *work.Settings) { s.Paused = paused }); err != nil {
		return err
	}
	note := "The office is back at work."
	if paused {
		note = "Paused. No new model call starts, and nothing is lost. `/deskforce resume` carries on."
	}
	return d.done(ctx, in, note, d.settings, view.Ref{})
}

func (d *Desk) clients(a office.Actor, ref view.Ref) (view.Screen, error) {
	c, err := d.office.Company(a, office.Manage)
	if err != nil {
		return view.Screen{}, err
	}
	return view.ClientsScreen(c.Settings, ref.Number), nil
}

func (d *Desk) pickPeople(ctx context.Context, in *inbox.Input) error {
	if _, err := d.office.Company(in.Actor, office.Manage); err != nil {
		return err
	}
	return ask(ctx, in, view.AdmitForm(in.Ref), in.Ref)
}

func (d *Desk) admit(ctx context.Context, in *inbox.Input, allow bool, who typed.People) error {
	if who.Everyone {
		return d.setEveryone(ctx, in, allow)
	} else if len(who.Users) == 0 {
		return d.show(ctx, in, d.clients, view.Ref{})
	}
	var people []work.Person
	var mentions []string
	for _, id := range who.Users {
		p, err := d.slack.Person(ctx, id)
		if err != nil {
			return err
		}
		people, mentions = append(people, p), append(mentions, view.Mention(id))
	}
	if err := d.office.Admit(in.Actor, allow, people); err != nil {
		return err
	}
	note := " can no longer give the office work."
	if allow {
		note = " can now give the office work."
	}
	return d.done(ctx, in, strings.Join(mentions, ", ")+note, d.clients, view.Ref{})
}

func (d *Desk) setEveryone(ctx context.Context, in *inbox.Input, allow bool) error {
	if err := d.office.Configure(in.Actor, func(s *work.Settings) { s.Everyone = allow }); err != nil {
		return err
	}
	note := "Only admins, and those allowed by name, can now give the office work."
	if allow {
		note = "Every full member can now give the office work. That leaves out guests, other organisations, and anyone denied by name."
	}
	return d.done(ctx, in, note, d.clients, view.Ref{})
}

func (d *Desk) tariff(name string) view.Tariff {
	price, assumed := d.office.PriceOf(name)
	return view.Tariff{Model: name, Price: price, Assumed: assumed, Searches: office.CanSearch(name)}
}

// priceWarning is a line of mrkdwn to add if a model's price is only assumed.
func (d *Desk) priceWarning(name string) string {
	if t := d.tariff(name); t.Assumed {
		return "\n" + t.String() + ". `/deskforce price` sets the real one."
	}
	return ""
}

func (d *Desk) price(ctx context.Context, in *inbox.Input, c typed.Price) error {
	if !c.Set {
		if _, err := d.office.Company(in.Actor, office.Manage); err != nil {
			return err
		}
		name, err := d.office.ModelNamed(c.Model)
		if err != nil {
			return mistake("", err)
		}
		return ask(ctx, in, view.PriceForm(d.tariff(name)), view.Ref{Name: name})
	}
	name, err := d.office.SetPrice(in.Actor, c.Model, work.Price{Input: c.Input, Output: c.Output})
	if err != nil {
		return err
	}
	return d.done(ctx, in, "From now on, "+d.tariff(name).String()+".", d.settings, view.Ref{})
}

func (d *Desk) submitPrice(ctx context.Context, in *inbox.Input) error {
	input, errInput := moneyField(in, "input")
	output, errOutput := moneyField(in, "output")
	if err := cmp.Or(errInput, errOutput); err != nil {
		return err
	}
	return d.price(ctx, in, typed.Price{Model: in.Values.Text("model"), Set: true, Input: input, Output: output})
}
