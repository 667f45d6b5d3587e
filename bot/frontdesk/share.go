package frontdesk

import (
	"context"

	"deskforce/bot/inbox"
	"deskforce/bot/view"
)

func (d *Desk) shareProject(ctx context.Context, in *inbox.Input) error {
	p, err := d.office.ShareProject(in.Actor, in.Ref.Name)
	if err != nil {
		return err
	}
	return d.done(ctx, in, "*"+view.Line(p.Name, 200)+"* is now open to every client.", d.projects, listPage(in))
}
