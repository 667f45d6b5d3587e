package bot_test

import (
	"fmt"
	"testing"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	"deskforce/office/work"
)

import mt "deskforce/office/model/modeltest"

func TestADailySummaryOfABusyChannelStartsWithTheNewest(t *testing.T) {
	s := story(t, bottest.Turns{"Maya": replies(mt.Use(mt.Tool("read_channel", "channel", "support")), mt.Use(mt.Finish("The summary")))})
	support := s.AddChannel("support", slacksim.Public, s.Admin, s.Member, s.App)
	nextDay := daily(s, work.Channel{ID: support.ID, Name: "support"})
	s.Member.Say(support, "Yesterday's complaint")
	nextDay()
	s.Called("Maya", "work", 2)
	s.Settle()
	s.SetPageSize(2)
	for i := range 5 {
		s.Member.Say(support, fmt.Sprint("Complaint ", i))
	}
	nextDay()
	s.Has(s.Called("Maya", "work", 4).News(), "Complaint 3", "Complaint 4")
}

func TestSlacksOwnNoticesAreIgnored(t *testing.T) {
	s := story(t, nil)
	before := len(s.Calls())
	s.SystemNotice(s.Admin.DM(), "You were added to a user group")
	s.Settle()
	same(t, "calls to Slack", len(s.Calls()), before)
	same(t, "model calls", len(s.Models.Calls()), 0)
}

func TestMembersOfAnEnterpriseGridAreRecognised(t *testing.T) {
	for name, teamID := range map[string]string{"no team id": "", "another workspace's": "T0SISTER"} {
		t.Run(name, func(t *testing.T) {
			s := story(t, nil)
			admin := s.AddPerson("Greta", slacksim.Admin, "")
			for _, p := range []*slacksim.Person{admin, s.Member, s.Outsider} {
				p.JoinGrid(teamID)
			}
			s.Shared.Invite(admin)
			s.Command(admin, s.Shared, "allow everyone")
			s.Sees(admin, "Every full member")
			s.Assign(s.Member, s.Shared, bakery)
			s.Sees(s.Member, "Estimate")
			s.Click(s.Outsider, "Approve", "Estimate")
			s.Sees(s.Outsider, "only for people of the organisation")
		})
	}
}
