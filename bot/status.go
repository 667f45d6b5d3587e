package bot

import (
	"context"
	"slices"

	"deskforce/bot/picture"
	"deskforce/bot/typed"
	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/work"
)

func (d *desk) routeStatus() {
	list[typed.Status](d, view.ShowStatus, d.status)
	onCommand(d.Bot, func(ctx context.Context, in *input, c typed.Help) error {
		return present(ctx, in, view.HelpScreen(c.Topic))
	})
	d.onClick(view.ShowHelp, func(ctx context.Context, in *input) error { return present(ctx, in, view.HelpScreen("")) })
	onCommand(d.Bot, func(ctx context.Context, in *input, c typed.Costs) error { return d.costs(ctx, in, c.LastMonth) })
	d.onClick(view.ShowCosts, func(ctx context.Context, in *input) error { return d.costs(ctx, in, in.Ref.Number == 1) })
	onCommand(d.Bot, func(ctx context.Context, in *input, _ typed.Floor) error { return d.showFloor(ctx, in) })
	d.onClick(view.ShowFloor, d.showFloor)
}

func (d *desk) status(a office.Actor, ref view.Ref) (view.Screen, error) {
	agenda, err := d.agenda(a, ref)
	if err != nil {
		return view.Screen{}, err
	}
	return view.StatusScreen(agenda), nil
}

func (d *desk) agenda(a office.Actor, ref view.Ref) (view.Agenda, error) {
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
			links[r.ID] = d.slack.permalink(thread.Channel, thread.TS, "")
		}
	}
	return view.Agenda{Agenda: agenda, Company: d.db.Company(), Links: links}, nil
}

// costs answers with the figures first, and then draws and sends the files.
func (d *desk) costs(ctx context.Context, in *input, lastMonth bool) error {
	if err := in.loadRooms(ctx); err != nil {
		return err
	}
	costs, err := d.office.Costs(in.actor, lastMonth)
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
