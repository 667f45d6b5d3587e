package office

import (
	"slices"

	"deskforce/office/work"
	"deskforce/storage"
)

// An Actor is the person behind a command, click, form or reply.
type Actor struct {
	work.Person
	// Rooms are the conversations that they are known to be in. Work from any
	// other is hidden from them if it is private, or they are a guest.
	Rooms []string
	// Confined says that what they are shown goes to people who may see only Rooms.
	Confined bool
	// Input names what they sent, so that it acts once however often it is
	// delivered. If it is empty, every call acts.
	Input string
	// Receipt, if set, is part of the transaction in which their input acts, so that the
	// caller's own record of that is stored with it or not at all.
	Receipt func(*storage.Tx) error
	// Rehearsal has each change undone once it is made, so that only a refusal comes of it.
	Rehearsal bool
}

// A Right is what an action takes.
type Right int

// The rights, each including those before it.
const (
	Use    Right = iota // any client: give work, and look
	Decide              // the request's own client, and admins: approve, spend, stop, undo
	Manage              // admins: the office itself
)

var errNoRequest = work.Refuse("That request is not here, or is from a conversation that you are not in.")

// Sees reports whether work from a room may be shown to the actor.
func (a Actor) Sees(room work.Room) bool { return a.Sight().Sees(room) }

// Sight returns the work that the actor may see.
func (a Actor) Sight() work.Sight { return work.Sight{Rooms: a.Rooms, Public: !a.Guest && !a.Confined} }

// IsAdmin reports whether a person manages the office.
func (o *Office) IsAdmin(p work.Person) bool {
	return !p.Outsider && (p.Admin || slices.Contains(o.config.Admins, p.ID))
}

// Admins returns the ids of those who are admins by configuration.
func (o *Office) Admins() []string { return o.config.Admins }

func (o *Office) isClient(c *work.Company, p work.Person) bool {
	s := c.Settings
	allowed := slices.Contains(s.Allowed, p.ID) || s.Everyone && !p.Guest && !slices.Contains(s.Denied, p.ID)
	return o.IsAdmin(p) || allowed && !p.Outsider
}

// authorise says who may, and this file is the one place that does. The request is that which the
// action concerns, and is nil if there is none.
func (o *Office) authorise(c *work.Company, a Actor, need Right, r *work.Request) error {
	switch {
	case a.Outsider:
		return &work.Refusal{Text: "Deskforce works only for people of the organisation that installed it.", AskAdmin: true}
	case !o.isClient(c, a.Person):
		return &work.Refusal{Text: "You are not one of this office's clients yet.", AskAdmin: true}
	case r != nil && !a.Sees(r.Room):
		return errNoRequest
	case need == Use || o.IsAdmin(a.Person):
		return nil
	case need == Manage || r == nil:
		return &work.Refusal{Text: "Only an admin can do that.", AskAdmin: true}
	case r.Client != a.ID:
		return &work.Refusal{Text: "That is for this request's client to decide.", Ask: r.Client, AskAdmin: true}
	}
	return nil
}

// mayChange refuses a client who may use a template, but not edit or delete it.
func (o *Office) mayChange(a Actor, t *work.Template) error {
	if t.Creator != a.ID && !o.IsAdmin(a.Person) {
		return &work.Refusal{Text: "That is for whoever set it up to decide.", Ask: t.Creator, AskAdmin: true}
	}
	return nil
}
