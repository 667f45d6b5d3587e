package work

import "slices"

// Discreet reports whether the request's words must stay out of its project's
// commit messages and branch names, which people outside its conversation read.
func (r *Request) Discreet(p *Project) bool { return r.Room.Private && !p.Room.Private }

// Audience returns the room by which [Room.UsableIn] decides what the request may
// draw on. A guest, like another organisation, gets nothing from elsewhere.
func (r *Request) Audience() Room { return r.Room.With(r.Guest) }

// InstructedBy notes that the team may follow a person's words. From then on, the request reaches
// nothing that they could not.
func (r *Request) InstructedBy(p Person) {
	r.Guest = r.Guest || p.Guest
	if p.ID != r.Client && !slices.Contains(r.Others, p.ID) {
		r.Others = append(r.Others, p.ID)
	}
}

// With returns the room as it counts if a guest is, or is not, the one who asks.
func (r Room) With(guest bool) Room {
	r.Shared = r.Shared || guest
	return r
}

// AskToConfirm tells the client that the request waits for Confirm, if it does.
func (r *Request) AskToConfirm() {
	if r.Unconfirmed != "" {
		r.notifyWithButtons(Notice{Confirm: &ConfirmNotice{Project: r.Unconfirmed}})
	}
}

// Confirm lets a private request work in the open project that it names.
func (r *Request) Confirm() error {
	switch {
	case r.Stage == Cancelled:
		return errCancelled
	case r.Unconfirmed == "":
		return Refuse("That has already been confirmed. The board shows where the work stands.")
	}
	r.Project, r.Unconfirmed = r.Unconfirmed, ""
	return nil
}

// A Sight is the work that someone may see.
type Sight struct {
	Rooms  []string // that of these conversations
	Public bool     // and that of every public channel, which a guest may not
}

// Sees reports whether work from a room is within sight.
func (s Sight) Sees(room Room) bool {
	return s.Public && !room.Private || slices.Contains(s.Rooms, room.ID)
}
