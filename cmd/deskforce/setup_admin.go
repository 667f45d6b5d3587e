package main

import (
	"context"
	"strings"

	"deskforce/bot/slackapi"
)

func (s *setup) chooseAdmin(ctx context.Context) error {
	s.say("\n2. Admin\nThe workspace's owners and admins manage the office, and so can anyone whom you name here.")
	if admins := s.setting("DESKFORCE_ADMINS"); admins != "" {
		s.say("  ✓ DESKFORCE_ADMINS names %s.", admins)
		return nil
	}
	workspace := slackapi.Config{BotToken: s.setting("SLACK_BOT_TOKEN"), APIURL: s.setting("SLACK_API_URL")}
	for {
		name, err := s.read(ctx, "Your name in Slack or your member ID (Enter for nobody else): ", false)
		if err != nil || name == "" {
			return err
		}
		found, err := slackapi.FindMembers(ctx, workspace, strings.TrimPrefix(name, "@"))
		switch {
		case err != nil:
			s.say("  ✗ Slack did not list its members: %v. Try again.", err)
		case len(found) == 1:
			s.say("  ✓ %s (%s) is an admin.", found[0].Name, found[0].ID)
			return s.keep("DESKFORCE_ADMINS", found[0].ID)
		default:
			s.say("  ✗ %d full members go by that. For your ID, open your profile in Slack, press ⋮ and choose Copy member ID.", len(found))
		}
	}
}
