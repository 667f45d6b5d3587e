package picture

import (
	"fmt"
	"math"
	"slices"
)

// A Plan is the office at one moment.
type Plan struct {
	Desks []Desk // roles appear in about the order of their first desks
}

// A Desk is a place on the floor.
type Desk struct {
	Role   string  // that owns it; empty for a free desk
	Person *Person // nil if nobody sits here
}

// A Person is an employee.
type Person struct {
	ID    int64 // picks their looks, and labels them if their name cannot be drawn
	Name  string
	Role  string // shown when it is not the desk's
	State State
	Task  string // what they work on, wait about or meet about
	More  int    // how many other tasks they have
}

// A State is what an employee is doing.
type State int

// The states of a [Person].
const (
	Idle    State = iota
	Working       // at their desk
	Waiting       // on a person
	InLine        // waiting on a colleague
	Meeting       // shown in the meeting room, with their desk left empty
)

// maxDesks is how many desks a picture shows. It says how many more there are.
const maxDesks = 300

// The floor's measures, in pixels.
const (
	margin     = 24
	header     = 96
	wall       = 6
	signHeight = 34
	cellWidth  = 184
	cellHeight = 172
)

// Floor draws the plan as a PNG: a room for each role, one for the free desks,
// and the meeting room.
func Floor(plan Plan) ([]byte, error) {
	rooms := roomsOf(plan.Desks[:min(len(plan.Desks), maxDesks)])
	width, height := arrange(rooms)
	c, err := newCanvas(width+2*margin, header+height+margin)
	if err != nil {
		return nil, err
	}
	c.floorHeader(plan, width)
	c.box(margin, header, width, height, 12, 0x4a5361)
	for i, r := range rooms {
		c.room(r, i)
	}
	return c.encode()
}

// A room is a group of desks, and where it is on the canvas.
type room struct {
	role       string
	meeting    bool
	desks      []Desk
	columns    int
	x, y, w, h int
}

func roomsOf(desks []Desk) []*room {
	var rooms []*room
	free, meeting := &room{}, &room{meeting: true}
	for _, desk := range desks {
		home := free
		if i := slices.IndexFunc(rooms, func(r *room) bool { return r.role == desk.Role }); i >= 0 {
			home = rooms[i]
		} else if desk.Role != "" {
			home = &room{role: desk.Role}
			rooms = append(rooms, home)
		}
		home.desks = append(home.desks, desk)
		if desk.Person != nil && desk.Person.State == Meeting {
			meeting.desks = append(meeting.desks, desk)
		}
	}
	if len(free.desks) > 0 {
		rooms = append(rooms, free)
	}
	for len(meeting.desks) < 2 {
		meeting.desks = append(meeting.desks, Desk{})
	}
	return append(rooms, meeting)
}

// arrange places the rooms, and returns the size of the building. Of the widths
// that give a squarish picture, it takes the one that leaves the least bare floor.
func arrange(rooms []*room) (width, height int) {
	cells := 0
	for _, r := range rooms {
		cells += len(r.desks)
	}
	narrowest := max(4, int(math.Ceil(math.Sqrt(float64(cells)))))
	best, least := 0, math.MaxInt
	for columns := narrowest; columns <= narrowest+narrowest/3; columns++ {
		if w, h := place(rooms, columns); w*h < least {
			best, least = columns, w*h
		}
	}
	return place(rooms, best)
}

// place puts each room in the first row that has space for it, and stretches
// every row to the building's width. A room too big for one row has its own.
func place(rooms []*room, columns int) (width, height int) {
	var rows [][]*room
	var used []int
	for _, r := range rooms {
		lines := (len(r.desks) + columns - 1) / columns
		r.columns, r.h = (len(r.desks)+lines-1)/lines, signHeight+lines*cellHeight
		need := min(len(r.desks), columns)
		i := slices.IndexFunc(used, func(n int) bool { return n+need <= columns })
		if i < 0 {
			i, rows, used = len(rows), append(rows, nil), append(used, 0)
		}
		rows[i], used[i] = append(rows[i], r), used[i]+need
	}
	inner := columns * (cellWidth + wall)
	height = wall
	for i, row := range rows {
		taken := 0
		for _, r := range row {
			left := inner * taken / used[i]
			taken += min(len(r.desks), columns)
			r.x, r.y, r.w = margin+wall+left, header+height, inner*taken/used[i]-left-wall
		}
		height += row[0].h + wall
	}
	return inner + wall, height
}

// floorHeader writes the title, and a legend that counts who is in each state.
func (c *canvas) floorHeader(plan Plan, width int) {
	counts, people := map[State]int{}, 0
	for _, desk := range plan.Desks {
		if desk.Person != nil {
			counts[desk.Person.State]++
			people++
		}
	}
	summary := fmt.Sprintf("%d of %d desks taken", people, len(plan.Desks))
	if hidden := len(plan.Desks) - maxDesks; hidden > 0 {
		summary += fmt.Sprintf(", %d not shown", hidden)
	}
	summaryWidth := widthOf(c.body, summary)
	c.write(c.body, margin+width-summaryWidth, 46, muted, summary)
	c.write(c.title, margin, 46, ink, "The office")
	x := margin
	for _, state := range [...]State{Working, Waiting, InLine, Meeting, Idle} {
		if counts[state] == 0 {
			continue
		}
		c.badge(x+11, 73, state)
		x = c.write(c.body, x+28, 78, ink, fmt.Sprintf("%d %s", counts[state], state.words())) + 24
	}
}

func (s State) words() string {
	switch s {
	case Working:
		return "working"
	case Waiting:
		return "waiting on a client"
	case InLine:
		return "waiting on colleagues"
	case Meeting:
		return "in a meeting"
	}
	return "idle"
}

func (s State) colour() rgb {
	switch s {
	case Working:
		return green
	case Waiting:
		return amber
	case InLine:
		return steel
	case Meeting:
		return plum
	}
	return muted
}
