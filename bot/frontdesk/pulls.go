package frontdesk

import (
	"context"

	"deskforce/bot/inbox"
	"deskforce/bot/view"
)

func (d *Desk) routePulls() {
	d.onClick(view.Push, func(ctx context.Context, in *inbox.Input) error { return d.office.Push(ctx, in.Actor, in.Ref.Request) })
	d.onClick(view.OpenPull, func(ctx context.Context, in *inbox.Input) error {
		r, proposal, err := d.office.ProposePull(in.Actor, in.Ref.Request)
		if err != nil {
			return err
		}
		return in.Open(ctx, view.PullForm(r, proposal))
	})
	d.onForm(view.OpenPull, func(_ context.Context, in *inbox.Input) error {
		return d.office.OpenPull(in.Actor, in.Ref.Request, view.Proposed(in.Values))
	})
	for action, conflict := range map[view.Action]bool{view.DealWithFeedback: false, view.BringUpToDate: true} {
		d.onClick(action, func(_ context.Context, in *inbox.Input) error {
			return d.office.DealWithFeedback(in.Actor, in.Ref.Request, conflict)
		})
	}
	d.onClick(view.SetUnaided, func(_ context.Context, in *inbox.Input) error {
		return d.office.SetUnaided(in.Actor, in.Ref.Request, in.Ref.Number == 1)
	})
}
