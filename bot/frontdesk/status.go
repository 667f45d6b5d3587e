package frontdesk

import (
	"context"
	"slices"

	"deskforce/bot/inbox"
	"deskforce/bot/picture"
	"deskforce/bot/typed"
	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/work"
)

func (d *Desk) routeStatus() {
	list[typed.Status](d, view.ShowStatus, d.status)
	onCommand(d, func(ctx context.Context, in *inbox.Input, c typed.Help) error {
		return present(ctx, in, view.HelpScreen(c.Topic))
	})
	d.onClick(view.ShowHelp, func(ctx context.Context, in *inbox.Input) error { return present(ctx, in, view.HelpScreen("")) })
	onCommand(d, func(ctx context.Context, in *inbox.Input, c typed.Costs) error { return d.costs(ctx, in, c.LastMonth) })
	d.onClick(view.ShowCosts, func(ctx context.Context, in *inbox.Input) error { return d.costs(ctx, in, in.Ref.Number == 1) })
	onCommand(d, func(ctx context.Context, in *inbox.Input, _ typed.Floor) error { return d.showFloor(ctx, in) })
	d.onClick(view.ShowFloor, d.showFloor)
}

func (d *Desk) status(a office.Actor, ref view.Ref) (view.Screen, error) {
	agenda, err := d.agenda(a, ref)
	if err != nil {
		return view.Screen{}, err
	}
	return view.StatusScreen(agenda), nil
}

func (d *Desk) agenda(a office.Actor, ref view.Ref) (view.Agenda, error) {
	agenda, err := d.office.Agenda(a, ref.Number, ref.Other)
	if err != nil {
		return view.Agenda{}, err
	}
	links := map[work.RequestID]string{}
	for _, r := range slices.Concat(agenda.Waiting.Items, agenda.Running.Items) {
		thread, err := d.db.Thread(r.ID)
		if err != nil {
			return view.Agenda{}, err
		}
		if thread.TS != "" {
			links[r.ID] = d.slack.Permalink(thread.Channel, thread.TS, "")
		}
	}
	return view.Agenda{Agenda: agenda, Company: d.db.Company(), Links: links}, nil
}

// costs answers with the figures first, and then draws and sends the files.
func (d *Desk) costs(ctx context.Context, in *inbox.Input, lastMonth bool) error {
	if err := in.LoadRooms(ctx); err != nil {
		return err
	}
	costs, err := d.office.Costs(in.Actor, lastMonth)
	if err != nil {
		return err
	}
	s := view.CostsScreen(costs, lastMonth)
	if err := present(ctx, in, s); err != nil || len(costs.By) == 0 {
		return err
	}
	chart, err := picture.Costs(picture.Month{Start: costs.Month, Days: costs.Days, Cap: costs.Cap})
	if err != nil {
		return err
	}
	sheet, err := office.CostsCSV(costs)
	if err != nil {
		return err
	}
	return d.sendPrivately(ctx, in, s.Title, work.Upload{Name: "costs-" + work.Month(costs.Month) + ".png", Data: chart}, sheet)
}
