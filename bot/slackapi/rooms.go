package slackapi

import (
	"context"
	"slices"

	"deskforce/office/work"
)

// RoomsOf returns the conversations whose work a person sees by being in them: the private channels
// and the DM that they share with the app, and for a guest their public channels too. The result is
// shared, and must not be changed.
func (w *Workspace) RoomsOf(ctx context.Context, p work.Person) ([]string, error) {
	types := []string{"private_channel", "im"}
	if p.Guest {
		types = append(types, "public_channel")
	}
	return w.rooms.Get(p.ID, func() ([]string, error) { return w.conversations(ctx, p.ID, types...) })
}

// NoLongerPublic returns those of some channels that are now private, and those that the app cannot
// see: they are private without it, or deleted. It asks about a channel only if the app is not in it
// as a public one.
func (w *Workspace) NoLongerPublic(ctx context.Context, channels []string) (private, unseen []string, err error) {
	public, err := w.rooms.Get(w.self.UserID, func() ([]string, error) { return w.conversations(ctx, w.self.UserID, "public_channel") })
	if err != nil {
		return nil, nil, err
	}
	for _, id := range channels {
		if slices.Contains(public, id) {
			continue
		}
		c, err := w.channel(ctx, id)
		if err == nil && joined(c) && !roomOf(c).Private { // the two answers differ, so one is old
			w.channels.Forget(id)
			c, err = w.channel(ctx, id)
		}
		switch {
		case HasCode(err, "channel_not_found"):
			unseen = append(unseen, id)
		case err != nil:
			return private, unseen, err
		case roomOf(c).Private:
			private = append(private, id)
		}
	}
	return private, unseen, nil
}

// ForgetPublic has the next [Workspace.NoLongerPublic] ask Slack.
func (w *Workspace) ForgetPublic() { w.rooms.Forget(w.self.UserID) }
