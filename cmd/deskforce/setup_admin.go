package main

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

func (s *setup) chooseAdmin(ctx context.Context) error {
	s.say("\n2. Admin\nThe workspace's owners and admins manage the office, and so can anyone whom you name here.")
	if admins := s.setting("DESKFORCE_ADMINS"); admins != "" {
		s.say("  ✓ DESKFORCE_ADMINS names %s.", admins)
		return nil
	}
	for {
		name, err := s.read(ctx, "Your name in Slack or your member ID (Enter for nobody else): ", false)
		if err != nil || name == "" {
			return err
		}
		found, err := s.findMembers(ctx, strings.TrimPrefix(name, "@"))
		switch {
		case err != nil:
			s.say("  ✗ Slack did not list its members: %s. Try again.", strings.ReplaceAll(err.Error(), s.setting("SLACK_BOT_TOKEN"), "[token]"))
		case len(found) == 1:
			s.say("  ✓ %s (%s) is an admin.", cmp.Or(found[0].RealName, found[0].Name), found[0].ID)
			return s.keep("DESKFORCE_ADMINS", found[0].ID)
		default:
			s.say("  ✗ %d full members go by that. For your ID, open your profile in Slack, press ⋮ and choose Copy member ID.", len(found))
		}
	}
}

// findMembers returns the workspace's full members who have a name or an id.
func (s *setup) findMembers(ctx context.Context, name string) ([]slack.User, error) {
	address := strings.TrimRight(cmp.Or(s.setting("SLACK_API_URL"), slack.APIURL), "/") + "/"
	users, err := slack.New(s.setting("SLACK_BOT_TOKEN"), slack.OptionAPIURL(address)).GetUsersContext(ctx)
	return slices.DeleteFunc(users, func(u slack.User) bool {
		named := slices.ContainsFunc([]string{u.ID, u.Name, u.RealName, u.Profile.DisplayName}, func(n string) bool { return work.Fold(n) == work.Fold(name) })
		return !named || u.Deleted || u.IsBot || u.IsRestricted || u.IsUltraRestricted
	}), err
}
