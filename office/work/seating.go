package work

import "slices"

// A Seat is a desk of the floorplan, and who sits there.
type Seat struct {
	Role     RoleID     // that owns the desk; 0 if it is free
	Employee EmployeeID // 0 if nobody does
}

// Seats places the staff: each at a desk of their role, else at a free one, else
// at a new desk of their role, so that the floor grows with them.
func (c *Company) Seats() []Seat {
	seats := make([]Seat, len(c.Desks))
	empty := map[RoleID][]int{}
	for i, role := range c.Desks {
		seats[i].Role, empty[role] = role, append(empty[role], i)
	}
	for _, e := range c.Employees {
		if e.Gone {
			continue
		}
		owner := e.Role
		if len(empty[owner]) == 0 {
			owner = 0
		}
		if desks := empty[owner]; len(desks) > 0 {
			seats[desks[0]].Employee, empty[owner] = e.ID, desks[1:]
		} else {
			seats = append(seats, Seat{e.Role, e.ID})
		}
	}
	return seats
}

// GiveDesk moves a desk from one role to another, where 0 stands for the free
// desks. If none is free, one is added. It reports whether there was such a desk.
func (c *Company) GiveDesk(from, to RoleID) bool {
	seats := c.Seats()
	c.Desks = make([]RoleID, len(seats))
	for i, seat := range seats {
		c.Desks[i] = seat.Role
	}
	if i := slices.Index(c.Desks, from); i >= 0 {
		c.Desks[i] = to
		return true
	}
	if from == 0 {
		c.Desks = append(c.Desks, to)
	}
	return from == 0
}

// A Pose is what the floorplan shows an employee doing. Of several, it shows
// the greatest.
type Pose int

// The poses.
const (
	AtEase    Pose = iota
	InLine         // their work waits on a colleague's
	OnHold         // their work waits on a person
	AtWork         // a round of theirs is running
	InMeeting      // in the meeting room
)

// A Presence is what one employee is doing, across all requests.
type Presence struct {
	Pose  Pose
	Task  string // its title; empty if it is from a private room, or out of sight
	Tasks int    // how many they have in hand
}

// Presences returns what everyone who has work in hand is doing.
func Presences(active []*Request, sight Sight) map[EmployeeID]Presence {
	all := map[EmployeeID]Presence{}
	for _, r := range active {
		for _, t := range r.Tasks {
			pose := r.Status(t).pose()
			if pose == AtEase {
				continue
			}
			p := all[t.Employee]
			p.Tasks++
			if pose > p.Pose || pose == p.Pose && p.Task == "" {
				p.Pose, p.Task = pose, t.Title
				if r.Room.Private || !sight.Sees(r.Room) {
					p.Task = ""
				}
			}
			all[t.Employee] = p
		}
	}
	return all
}

func (s Status) pose() Pose {
	switch s {
	case StatusMeeting:
		return InMeeting
	case StatusPlanning, StatusWorking, StatusFollowingUp, StatusRetrying:
		return AtWork
	case StatusProposed, StatusAsking, StatusAwaiting, StatusNoMoney, StatusPaused, StatusFailed, Status(Held):
		return OnHold
	case StatusWaiting, StatusManaging:
		return InLine
	}
	return AtEase
}
