package picture

import (
	"fmt"
	"strings"
)

// Furniture's colours.
const (
	wood     rgb = 0xd9b384
	woodEdge rgb = 0xb88d5a
	steel    rgb = 0x59626f
	fabric   rgb = 0xb4bbc6
)

// room draws the nth room with its desks.
func (c *canvas) room(r *room, n int) {
	carpets := [...]rgb{0xe6effb, 0xe5f4ea, 0xfdf0dc, 0xfbe8ea, 0xe1f3f4, 0xf4f3d9, 0xf6e9f5}
	sign, carpet := c.legible(r.role, fmt.Sprintf("Role %d", n+1)), carpets[n%len(carpets)]
	switch {
	case r.meeting:
		sign, carpet = "Meeting room", 0xece6fa
	case r.role == "":
		sign, carpet = "Free desks", 0xf1f0ec
	}
	c.box(r.x, r.y, r.w, r.h, 7, carpet)
	if r.y > header+wall { // a door to the room above
		c.rect(r.x+r.w-54, r.y-wall, 36, wall, carpet)
		c.rect(r.x+r.w-54, r.y-wall/2-1, 36, 2, wood)
	}
	c.write(c.label, r.x+12, r.y+23, steel, clip(c.label, sign, r.w-24))
	pitch := min(r.w/r.columns, cellWidth+cellWidth/4)
	left := r.x + (r.w-pitch*r.columns)/2
	if left-r.x > 48 {
		c.plant(r.x+28, r.y+r.h-16)
		c.plant(r.x+r.w-28, r.y+r.h-16)
	}
	for first := 0; first < len(r.desks); first += r.columns {
		row, y := r.desks[first:min(first+r.columns, len(r.desks))], r.y+signHeight+first/r.columns*cellHeight
		if r.meeting {
			c.meetingTable(row, left, y, pitch)
			continue
		}
		for i, desk := range row {
			c.desk(desk, left+i*pitch+pitch/2, y)
		}
	}
}

// desk draws a desk, whoever is at it, and its caption, centred on x from y down.
func (c *canvas) desk(d Desk, x, y int) {
	p, screen := d.Person, fabric
	c.chair(x-14, y)
	if p != nil && p.State != Meeting {
		c.figure(p, x-14, y)
		if p.State != Idle {
			screen = p.State.colour()
		}
	}
	c.table(x-66, y, 132)
	c.rect(x+33, y+60, 6, 10, steel)
	c.box(x+14, y+34, 44, 30, 4, steel)
	c.box(x+17, y+37, 38, 24, 2, screen)
	switch {
	case p == nil:
		c.centre(c.body, x, y+118, muted, "Empty")
	case p.State == Meeting:
		c.caption(p, x, y, "In the meeting room")
	default:
		if p.State != Idle {
			for i, length := range [...]int{26, 18, 22} {
				c.rect(x+22, y+42+6*i, length, 2, white)
			}
		}
		c.caption(p, x, y, c.doing(p, d.Role))
	}
}

func (c *canvas) meetingTable(seats []Desk, left, y, pitch int) {
	for i, seat := range seats {
		x := left + i*pitch + pitch/2
		c.chair(x, y)
		if p := seat.Person; p != nil {
			c.figure(p, x, y)
			c.caption(p, x, y, c.doing(p, p.Role))
		}
	}
	c.table(left+pitch/2-66, y, pitch*(len(seats)-1)+132)
	if seats[0].Person == nil {
		c.centre(c.body, left+pitch*len(seats)/2, y+118, muted, "No meeting now")
	}
}

// doing says what a person at a desk of the given role is busy with.
func (c *canvas) doing(p *Person, deskRole string) string {
	state := p.State.words()
	state = strings.ToUpper(state[:1]) + state[1:]
	doing := c.legible(p.Task, state)
	if p.State == Idle {
		doing = state
	}
	if role := c.legible(p.Role, ""); role != "" && p.Role != deskRole {
		return role + " · " + doing
	}
	return doing
}

func (c *canvas) caption(p *Person, x, y int, doing string) {
	const room = cellWidth - 14
	name, more := c.legible(p.Name, fmt.Sprintf("Employee %d", p.ID)), ""
	if p.More > 0 {
		more = fmt.Sprintf(" +%d", p.More)
	}
	name = clip(c.name, name, room-28-widthOf(c.body, more))
	left := x - (28+widthOf(c.name, name)+widthOf(c.body, more))/2
	c.badge(left+11, y+112, p.State)
	c.write(c.body, c.write(c.name, left+28, y+118, ink, name), y+118, muted, more)
	first, second := wrap(c.body, doing, room)
	c.centre(c.body, x, y+140, p.State.colour(), first)
	c.centre(c.body, x, y+158, p.State.colour(), second)
}

// badge marks a state by shape as well as by colour.
func (c *canvas) badge(x, y int, s State) {
	c.dot(x, y, 11, s.colour())
	switch s {
	case Working:
		for i := range 3 {
			c.box(x-6+i*5, y+1-3*i, 3, 4+3*i, 1, white)
		}
	case Waiting:
		c.centre(c.label, x, y+5, white, "?")
	case InLine:
		c.box(x-5, y-5, 3, 10, 1, white)
		c.box(x+2, y-5, 3, 10, 1, white)
	case Meeting:
		for i := range 3 {
			c.dot(x-5+i*5, y, 2, white)
		}
	default:
		c.box(x-5, y-1, 10, 3, 1, white)
	}
}

func (c *canvas) chair(x, y int) {
	c.rect(x-3, y+60, 6, 12, steel)
	c.box(x-26, y+26, 52, 38, 12, fabric)
}

func (c *canvas) table(x, y, width int) {
	c.rect(x+8, y+80, 6, 14, woodEdge)
	c.rect(x+width-14, y+80, 6, 14, woodEdge)
	c.box(x, y+70, width, 13, 4, woodEdge)
	c.box(x, y+68, width, 11, 4, wood)
}

func (c *canvas) plant(x, y int) {
	c.dot(x-8, y-26, 9, 0x4f9d69)
	c.dot(x+8, y-27, 9, 0x4f9d69)
	c.dot(x, y-36, 10, 0x68b581)
	c.box(x-10, y-19, 20, 19, 4, 0xc77b58)
}

// figure draws a seated person. Their looks follow from their id, so they keep them.
func (c *canvas) figure(p *Person, x, y int) {
	id := uint64(p.ID)
	skin := [...]rgb{0xf6d3b3, 0xc68a5c, 0xeab98f, 0x94603c, 0xdba578}[id%5]
	hair := [...]rgb{0x2e2622, 0x6b4226, 0xc9923b, 0x3a3330, 0x9c4426, 0x1f1f28, 0x8a8d96}[id%7]
	shirt := [...]rgb{0x3f7fd4, 0xe0685c, 0x2f9e8f, 0xe6a532, 0x8a63d2, 0x5a9e4b, 0xd4629b, 0x3d5a80}[id%8]
	switch id % 3 {
	case 1: // long hair
		c.box(x-19, y+4, 38, 46, 17, hair)
	case 2: // a bun
		c.dot(x+11, y+6, 7, hair)
	}
	c.box(x-21, y+43, 42, 34, 14, shirt)
	c.box(x-5, y+36, 10, 12, 5, skin)
	c.dot(x, y+21, 17, hair)
	c.box(x-14, y+14, 28, 28, 13, skin)
	c.dot(x-6, y+26, 2, ink)
	c.dot(x+6, y+26, 2, ink)
	c.dot(x, y+33, 4, 0x8c3b32)
	c.rect(x-4, y+29, 8, 4, skin)
	if p.State == Waiting { // a raised hand
		c.box(x-31, y+24, 10, 34, 5, shirt)
		c.box(x-31, y+48, 22, 11, 5, shirt)
		c.dot(x-26, y+21, 6, skin)
	}
}
