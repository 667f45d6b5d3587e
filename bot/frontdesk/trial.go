package frontdesk

import (
	"context"

	"deskforce/bot/inbox"
)

func (d *Desk) tryModel(_ context.Context, in *inbox.Input) error {
	budget, err := budgetField(in)
	if err != nil {
		return err
	}
	_, err = d.office.TryModel(in.Actor, in.Ref.Request, in.Ref.Number, in.Values.Text("model"), budget)
	return err
}
