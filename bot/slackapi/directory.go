package slackapi

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"deskforce/bot/typed"
	"deskforce/office/work"
)

// isSlack reports whether a user is Slack itself, from whom its system notices come.
func isSlack(user string) bool { return user == "USLACKBOT" || user == "USLACK" }

// Person returns someone by id. One whom Slack does not know is an outsider.
func (w *Workspace) Person(ctx context.Context, id string) (work.Person, error) {
	return w.people.Get(id, func() (work.Person, error) {
		var user *slack.User
		err := w.insist(ctx, "users.info", func() (err error) {
			user, err = w.api.GetUserInfoContext(ctx, id)
			return err
		})
		if Gone(err) {
			return work.Person{ID: id, Name: id, Outsider: true}, nil
		} else if err != nil {
			return work.Person{}, err
		}
		return w.personOf(user), nil
	})
}

func (w *Workspace) personOf(u *slack.User) work.Person {
	// On Enterprise Grid, a member's team id may be missing or another workspace's.
	member := u.TeamID == w.self.TeamID || slices.Contains(u.Enterprise.Teams, w.self.TeamID)
	ours := member || w.self.EnterpriseID != "" && u.Enterprise.EnterpriseID == w.self.EnterpriseID
	return work.Person{
		ID: u.ID, Name: cmp.Or(u.Profile.DisplayName, u.RealName, u.Name, u.ID), Zone: u.TZ,
		Admin: member && (u.IsAdmin || u.IsOwner), Guest: u.IsRestricted || u.IsUltraRestricted,
		Outsider: !ours || u.IsStranger || u.Deleted || u.IsBot || isSlack(u.ID),
	}
}

// workspaceAdmins returns the workspace's own owners and admins.
func (w *Workspace) workspaceAdmins(ctx context.Context) ([]work.Person, error) {
	return w.admins.Get("", func() ([]work.Person, error) {
		return w.members(ctx, func(p work.Person, _ *slack.User) bool { return p.Admin })
	})
}

// FindMembers returns the workspace's full members who have a name or an id. It
// needs the bot token alone.
func FindMembers(ctx context.Context, c Config, name string) ([]work.Person, error) {
	w := newWorkspace(c)
	defer w.Close()
	if err := w.signIn(ctx); err != nil {
		return nil, err
	}
	key := work.Fold(name)
	return w.members(ctx, func(p work.Person, u *slack.User) bool {
		return !p.Guest && slices.ContainsFunc([]string{u.ID, u.Name, u.RealName, u.Profile.DisplayName}, func(n string) bool { return work.Fold(n) == key })
	})
}

// members returns those people of the organisation who are wanted.
func (w *Workspace) members(ctx context.Context, wanted func(work.Person, *slack.User) bool) (found []work.Person, err error) {
	for page := w.api.GetUsersPaginated(slack.GetUsersOptionLimit(1000)); ; {
		err := w.insist(ctx, "users.list", func() error {
			next, err := page.Next(ctx)
			if err == nil {
				page = next
			}
			return err
		})
		if err != nil {
			return found, page.Failure(err)
		}
		for i := range page.Users {
			if p := w.personOf(&page.Users[i]); !p.Outsider && wanted(p, &page.Users[i]) {
				found = append(found, p)
			}
		}
	}
}

// channel describes a conversation that the app can see.
func (w *Workspace) channel(ctx context.Context, id string) (*slack.Channel, error) {
	return w.channels.Get(id, func() (c *slack.Channel, err error) {
		err = w.insist(ctx, "conversations.info", func() (err error) {
			c, err = w.api.GetConversationInfoContext(ctx, &slack.GetConversationInfoInput{ChannelID: id})
			return err
		})
		return c, err
	})
}

// Room returns a conversation that the app can post in, or [work.ErrGone].
func (w *Workspace) Room(ctx context.Context, id string) (work.Room, error) {
	w.channels.Forget(id)
	c, err := w.channel(ctx, id)
	if Gone(err) || err == nil && !joined(c) {
		return work.Room{}, work.ErrGone
	} else if err != nil {
		return work.Room{}, err
	}
	return roomOf(c), nil
}

func joined(c *slack.Channel) bool { return (c.IsMember || c.IsIM) && !c.IsArchived }

func roomOf(c *slack.Channel) work.Room {
	return work.Room{ID: c.ID, Private: c.IsPrivate || c.IsIM || c.IsMpIM, Shared: c.IsExtShared || c.IsPendingExtShared}
}

// DM returns the app's conversation with a person.
func (w *Workspace) DM(ctx context.Context, person string) (work.Room, error) {
	id, err := w.dms.Get(person, func() (id string, err error) {
		err = w.insist(ctx, "conversations.open", func() error {
			c, _, _, err := w.api.OpenConversationContext(ctx, &slack.OpenConversationParameters{Users: []string{person}})
			if err == nil {
				id = c.ID
			}
			return err
		})
		return id, err
	})
	return work.Room{ID: id, Private: true}, err
}

// conversations returns the ids of a person's [Workspace.Memberships].
func (w *Workspace) conversations(ctx context.Context, person string, types ...string) (ids []string, err error) {
	all, err := w.Memberships(ctx, person, types...)
	for _, c := range all {
		ids = append(ids, c.ID)
	}
	return ids, err
}

// Memberships lists the conversations of the given types that a person is in and the app can see.
func (w *Workspace) Memberships(ctx context.Context, person string, types ...string) (all []work.Channel, err error) {
	err = w.pages(ctx, "users.conversations", func(cursor string) (string, error) {
		page, next, err := w.api.GetConversationsForUserContext(ctx, &slack.GetConversationsForUserParameters{
			UserID: person, Types: types, Limit: 999, Cursor: cursor,
		})
		for _, c := range page {
			all = append(all, work.Channel{ID: c.ID, Name: c.Name})
		}
		return next, err
	})
	return all, err
}

// pages calls read with each cursor in turn, until it returns none.
func (w *Workspace) pages(ctx context.Context, method string, read func(cursor string) (next string, err error)) error {
	for cursor := ""; ; {
		err := w.insist(ctx, method, func() error {
			next, err := read(cursor)
			if err == nil {
				cursor = next
			}
			return err
		})
		if err != nil || cursor == "" {
			return err
		}
	}
}

// Names looks up the people and channels that a text mentions. A private
// channel keeps its name to itself, since the text may be shown elsewhere.
func (w *Workspace) Names(ctx context.Context) typed.Names {
	return func(id string) string {
		if strings.HasPrefix(id, "U") || strings.HasPrefix(id, "W") {
			p, _ := w.Person(ctx, id) // the id stands in for a name that cannot be had
			return p.Name
		}
		if c, err := w.channel(ctx, id); err == nil && !roomOf(c).Private {
			return c.Name
		}
		return ""
	}
}

// Join returns a channel, having joined it if the app was not in it.
func (w *Workspace) Join(ctx context.Context, id string) (work.Room, error) {
	c, err := w.channel(ctx, id)
	if err != nil {
		return work.Room{}, err
	}
	if !joined(c) {
		w.channels.Forget(id)
		err = w.insist(ctx, "conversations.join", func() error {
			_, _, _, err := w.api.JoinConversationContext(ctx, id)
			return err
		})
	}
	return roomOf(c), err
}

// ForgetChannel has the next look-up of a conversation ask Slack.
func (w *Workspace) ForgetChannel(id string) { w.channels.Forget(id) }

// DMs returns the ids of the app's conversations with people.
func (w *Workspace) DMs(ctx context.Context) ([]string, error) {
	return w.conversations(ctx, w.self.UserID, "im")
}
