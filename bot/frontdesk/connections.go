package frontdesk

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"deskforce/bot/inbox"
	"deskforce/bot/typed"
	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/work"
)

func (d *Desk) routeConnections() {
	onCommand(d, func(ctx context.Context, in *inbox.Input, c typed.Connections) error {
		return d.show(ctx, in, d.connections(ctx), view.Ref{Name: c.Name})
	})
	d.onClick(view.ShowConnections, func(ctx context.Context, in *inbox.Input) error { return d.show(ctx, in, d.connections(ctx), in.Ref) })
	onCommand(d, d.shareConnection)
	onCommand(d, d.setPermission)
	d.onClick(view.SetPermission, func(ctx context.Context, in *inbox.Input) error {
		permissions := view.Permissions()
		return d.setPermission(ctx, in, typed.SetPermission{Tool: in.Ref.Name, Permission: permissions[min(max(in.Ref.Number, 0), len(permissions)-1)]})
	})
	onCommand(d, d.setForSchedule)
	for action, approve := range map[view.Action]bool{view.ApproveCall: true, view.DeclineCall: false} {
		d.onClick(action, func(_ context.Context, in *inbox.Input) error {
			return d.office.DecideCall(in.Actor, in.Ref.Request, work.ToolCallID(in.Ref.Number), approve)
		})
	}
	d.onClick(view.AllowForSchedule, func(_ context.Context, in *inbox.Input) error {
		return d.office.AllowForSchedule(in.Actor, in.Ref.Request, work.ToolCallID(in.Ref.Number))
	})
}

// connections is the screen of them all, or of the tools of the one that ref names.
func (d *Desk) connections(ctx context.Context) screen {
	return func(a office.Actor, ref view.Ref) (view.Screen, error) {
		found, err := d.office.Connections(ctx, a, ref.Name)
		if ref.Name == "" {
			return view.ConnectionsScreen(found, ref.Number, d.office.IsAdmin(a.Person)), err
		}
		return view.ToolsScreen(found, ref.Number, d.office.IsAdmin(a.Person)), err
	}
}

// grantOf returns those whom a command names, and their names in mrkdwn.
func (d *Desk) grantOf(ctx context.Context, c typed.ShareConnection) (grant office.Grant, whom []string, err error) {
	grant.Everyone = c.Everyone
	for _, id := range c.Users {
		p, err := d.slack.Person(ctx, id)
		if err != nil {
			return grant, nil, err
		}
		grant.People, whom = append(grant.People, p), append(whom, view.Mention(id))
	}
	for _, channel := range c.Channels {
		room, err := d.slack.Room(ctx, channel.ID)
		if err != nil && !errors.Is(err, work.ErrGone) { // the app may join it later
			return grant, nil, err
		}
		room.ID = channel.ID
		grant.Rooms, whom = append(grant.Rooms, room), append(whom, view.RoomName(room))
	}
	return grant, whom, nil
}

func (d *Desk) shareConnection(ctx context.Context, in *inbox.Input, c typed.ShareConnection) error {
	grant, whom, err := d.grantOf(ctx, c)
	if err != nil {
		return err
	}
	name, err := d.office.ShareConnection(in.Actor, c.Name, c.Allow, grant)
	if err != nil {
		return err
	}
	note := "no longer serves " + strings.Join(whom, ", ") + "."
	switch {
	case c.Everyone && c.Allow:
		note = "now serves every client who is a full member, with the credentials that it was given."
	case c.Everyone:
		note = "now serves only admins, and those allowed by name."
	case c.Allow:
		note = "now serves " + strings.Join(whom, ", ") + ", with the credentials that it was given."
	}
	return in.Tell(ctx, "*"+view.Line(name, 200)+"* "+note)
}

func (d *Desk) setPermission(ctx context.Context, in *inbox.Input, c typed.SetPermission) error {
	tool, err := d.office.SetPermission(ctx, in.Actor, c.Tool, c.Permission)
	if err != nil {
		return err
	}
	note := fmt.Sprintf("From now on, *%s* %s.", view.Line(tool.FullName(), 300), view.PermissionText(c.Permission))
	return d.done(ctx, in, note, d.connections(ctx), view.Ref{Name: tool.Server, Number: in.Ref.Other})
}

func (d *Desk) setForSchedule(ctx context.Context, in *inbox.Input, c typed.SetForSchedule) error {
	if err := in.LoadRooms(ctx); err != nil {
		return err
	}
	tool, t, err := d.office.SetForSchedule(ctx, in.Actor, c.Tool, c.Schedule, c.Allow)
	if err != nil {
		return err
	}
	format := "The scheduled runs of “%s” no longer have their own allowance for *%s*."
	if c.Allow {
		format = "The scheduled runs of “%s” may now use *%s* without a click. That ends if its request is reworded."
	}
	return in.Tell(ctx, fmt.Sprintf(format, view.Line(t.Name, 250), view.Line(tool.FullName(), 300)))
}
