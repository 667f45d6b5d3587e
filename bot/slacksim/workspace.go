package slacksim

import (
	"slices"
	"strings"
)

// A Standing is what a person is to the workspace.
type Standing int

// The standings that Slack tells apart.
const (
	Member   Standing = iota
	Admin             // a workspace admin
	Owner             // a workspace owner
	Guest             // restricted to some channels
	Outsider          // of another organisation, met in a shared channel
	Bot               // another app, or this one
)

// A Person is a Slack user, with hands to act and eyes to see.
type Person struct {
	ID       string // "U0" and the name in capitals
	Name     string
	Standing Standing
	Zone     string // an IANA time zone, or empty

	sim    *Sim
	told   []*Message
	modals []*View
	home   *View
	grid   *string // on Enterprise Grid, the team id in their record
}

// A Kind is a type of conversation.
type Kind int

// The kinds of conversation.
const (
	Public  Kind = iota
	Private      // seen by its members only
	Shared       // public, and shared with another organisation
	Direct       // a DM
)

// A Channel is a conversation of any [Kind].
type Channel struct {
	ID   string // "C0", or "D0" for a DM, and the name in capitals
	Name string
	Kind Kind

	sim      *Sim
	members  []*Person
	archived bool
	top      []*Message            // what shows in the channel itself
	byTS     map[string]*Message   // all but the deleted
	replies  map[string][]*Message // by the root's timestamp
}

func (s *Sim) populate() {
	s.App = s.AddPerson("Deskforce", Bot, "")
	s.Admin = s.AddPerson("Ana", Admin, "America/New_York")
	s.Member = s.AddPerson("Ben", Member, "Europe/London")
	s.Member2 = s.AddPerson("Cleo", Member, "Asia/Tokyo")
	s.Guest = s.AddPerson("Gus", Guest, "")
	s.Outsider = s.AddPerson("Olga", Outsider, "Europe/Berlin")
	s.General = s.AddChannel("general", Public, s.App, s.Admin, s.Member, s.Member2, s.Guest)
	s.Random = s.AddChannel("random", Public, s.Admin, s.Member, s.Member2)
	s.Private = s.AddChannel("leads", Private, s.App, s.Admin, s.Member)
	s.Shared = s.AddChannel("partners", Shared, s.App, s.Admin, s.Member, s.Member2, s.Outsider)
}

// AddPerson adds someone, in no channel yet. Names must differ in their ASCII letters or digits.
func (s *Sim) AddPerson(name string, standing Standing, zone string) *Person {
	p := &Person{ID: idFor("U0", name), Name: name, Standing: standing, Zone: zone, sim: s}
	s.names.Store(p.ID, name)
	s.change(func() { s.people = append(s.people, p) })
	return p
}

// AddChannel adds a conversation. The app is in it only if [Sim.App] is among the members.
func (s *Sim) AddChannel(name string, kind Kind, members ...*Person) (c *Channel) {
	s.change(func() { c = s.addChannel(name, kind, members...) })
	return c
}

func (s *Sim) addChannel(name string, kind Kind, members ...*Person) *Channel {
	c := &Channel{
		ID: idFor("C0", name), Name: name, Kind: kind, sim: s, members: slices.Clone(members),
		byTS: map[string]*Message{}, replies: map[string][]*Message{},
	}
	if kind == Direct {
		c.ID = idFor("D0", name)
	}
	s.names.Store(c.ID, name)
	s.channels = append(s.channels, c)
	return c
}

func idFor(prefix, name string) string {
	return prefix + strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, strings.ToUpper(name))
}

// People returns everyone, the app included.
func (s *Sim) People() []*Person {
	return read(s, func() []*Person { return slices.Clone(s.people) })
}

// Channels returns the conversations that p is in.
func (p *Person) Channels() []*Channel {
	return read(p.sim, func() []*Channel { return p.channels() })
}

func (p *Person) channels() []*Channel {
	return slices.DeleteFunc(slices.Clone(p.sim.channels), func(c *Channel) bool { return !c.has(p) })
}

// NameOf returns the name of a person or channel, or the id itself if there is none.
func (s *Sim) NameOf(id string) string {
	if s != nil {
		if name, ok := s.names.Load(id); ok {
			return name.(string)
		}
	}
	return id
}

// DM returns p's conversation with the app.
func (p *Person) DM() *Channel { return read(p.sim, p.dm) }

func (p *Person) dm() *Channel {
	if c := p.sim.channel(idFor("D0", p.Name)); c != nil {
		return c
	}
	return p.sim.addChannel(p.Name, Direct, p, p.sim.App)
}

func (p *Person) team() string {
	if p.Standing == Outsider {
		return "T0PARTNER"
	}
	return TeamID
}

// Invite adds p, who may be [Sim.App], to the channel.
func (c *Channel) Invite(p *Person) { c.sim.change(func() { c.join(p) }) }

func (c *Channel) join(p *Person) {
	if !c.has(p) {
		c.members = append(c.members, p)
	}
}

// Remove takes p, who may be [Sim.App], out of the channel.
func (c *Channel) Remove(p *Person) {
	c.sim.change(func() { c.members = without(c.members, p) })
}

// MakePrivate converts a public channel. If the app is in it, it hears of that by
// the notice that Slack posts there.
func (c *Channel) MakePrivate(by *Person) {
	c.sim.change(func() {
		c.Kind = Private
		notice := c.sim.notice("channel_convert_to_private")
		notice.User, notice.Text = by.ID, "made this channel *private*."
		c.sim.announce(c, messageEvent{wireMessage: notice})
	})
}

// Archive closes the channel to posts and edits.
func (c *Channel) Archive() { c.sim.change(func() { c.archived = true }) }

// Has reports whether p is a member.
func (c *Channel) Has(p *Person) bool { return read(c.sim, func() bool { return c.has(p) }) }

func (c *Channel) has(p *Person) bool { return slices.Contains(c.members, p) }

// family is the word for this kind of conversation in scopes and subscriptions.
func (c *Channel) family() string {
	return [...]string{Public: "channels", Shared: "channels", Private: "groups", Direct: "im"}[c.Kind]
}

func (c *Channel) hidden() bool { return c.Kind == Private || c.Kind == Direct }

func (s *Sim) person(id string) *Person {
	return first(s.people, func(p *Person) bool { return p.ID == id })
}

func (s *Sim) channel(id string) *Channel {
	return first(s.channels, func(c *Channel) bool { return c.ID == id })
}

func first[T any](list []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(list, match); i >= 0 {
		return list[i]
	}
	return nil
}

func without[T comparable](list []T, item T) []T {
	if i := slices.Index(list, item); i >= 0 {
		return slices.Delete(list, i, i+1)
	}
	return list
}
