package slacksim

import (
	"net/url"
	"slices"
	"strings"
)

type wireUser struct {
	ID       string `json:"id"`
	TeamID   string `json:"team_id,omitempty"`
	Name     string `json:"name"`
	RealName string `json:"real_name,omitempty"`
	Zone     string `json:"tz,omitempty"`
	Admin    bool   `json:"is_admin,omitempty"`
	Owner    bool   `json:"is_owner,omitempty"`
	Guest    bool   `json:"is_restricted,omitempty"`
	Bot      bool   `json:"is_bot,omitempty"`
	Profile  struct {
		DisplayName string `json:"display_name"`
		RealName    string `json:"real_name"`
	} `json:"profile,omitzero"`
	Enterprise struct {
		Teams []string `json:"teams"`
	} `json:"enterprise_user,omitzero"`
}

// brief is what a click or a submission says of who made it.
func (p *Person) brief() wireUser {
	return wireUser{ID: p.ID, TeamID: p.team(), Name: strings.ToLower(p.Name)}
}

// wire is the whole record. Only the team id gives an outsider away.
func (p *Person) wire() wireUser {
	w := p.brief()
	w.RealName, w.Profile.RealName, w.Profile.DisplayName = p.Name, p.Name, p.Name
	w.Zone = p.Zone
	w.Admin, w.Owner = p.Standing == Admin || p.Standing == Owner, p.Standing == Owner
	w.Guest, w.Bot = p.Standing == Guest, p.Standing == Bot
	if p.grid != nil {
		w.TeamID, w.Enterprise.Teams = *p.grid, []string{"T0SISTER", p.team()}
	}
	return w
}

// JoinGrid gives p a record as on Enterprise Grid: its team id is the given one,
// which may be empty, and their own workspace is only in the list of their teams.
func (p *Person) JoinGrid(teamID string) { p.sim.change(func() { p.grid = &teamID }) }

// SystemNotice has Slack itself write in a conversation. Nothing but the user's id
// tells that from a person's message.
func (s *Sim) SystemNotice(c *Channel, text string) Message {
	return (&Person{ID: "USLACK", Name: "Slack", sim: s}).Say(c, text)
}

func (s *Sim) userInfo(args url.Values) (any, error) {
	p := s.person(args.Get("user"))
	if p == nil {
		return nil, refuse("user_not_found")
	}
	return struct {
		User wireUser `json:"user"`
	}{p.wire()}, nil
}

func (s *Sim) listUsers(args url.Values) (any, error) {
	ours := slices.DeleteFunc(slices.Clone(s.people), func(p *Person) bool { return p.Standing == Outsider })
	users, more, err := page(s, ours, args, (*Person).wire)
	return struct {
		Members []wireUser `json:"members"`
		paging
	}{users, more}, err
}
