package bot_test

import (
	"testing"
	"time"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	mt "deskforce/office/model/modeltest"
)

func aDayLater(s *bottest.Story) {
	s.Settle()
	s.Stop()
	s.Pass(24 * time.Hour)
	s.Resume()
}

func TestATemplateIsSavedRunEditedAndDeleted(t *testing.T) {
	s := story(t, poem())
	s.Assign(s.Admin, s.General, "--budget 3 "+toCora)
	s.Click(s.Admin, "Save as template")
	s.Submit(s.Admin, slacksim.Fill("Name", "Daily Poem"), slacksim.Fill("Project to continue"))
	s.Sees(s.Admin, "Template saved")
	s.Click(s.Admin, "Run", "Template saved")
	s.Shows(s.Board(s.General, 2), "Write a poem", "Cora", "of $3.00", "Delivered")

	fromHome(s, "Templates")
	modalWith(s, s.Admin, "Daily Poem")
	s.Click(s.Admin, "Edit")
	s.Submit(s.Admin, slacksim.Fill("Request", "Write a sonnet"))
	modalWith(s, s.Admin, "Template saved")
	s.OK(s.Admin.CloseModal(s.Ctx))
	s.Command(s.Admin, s.Private, "run “daily poem”")
	s.Shows(s.Board(s.Private, 1), "Write a sonnet", "Delivered")
	s.Admin.Say(s.Admin.DM(), "run daily poem")
	s.Shows(s.Board(s.Admin.DM(), 1), "Write a sonnet", "Delivered")
	s.Has(answerIn(s, s.Admin, s.Shared, "run daily poem"), "no template")

	allowEveryone(s)
	s.Lacks(answerTo(s, s.Member, "templates"), "[Edit]", "[Delete]")
	answerTo(s, s.Admin, "templates")
	remove, _ := s.Sees(s.Admin, "[Delete]").Find("Delete")
	s.OK(s.Member.Press(s.Ctx, remove))
	s.Sees(s.Member, "whoever set it up", "@Ana")
	s.OK(s.Admin.Press(s.Ctx, remove))
	s.Sees(s.Admin, "Deleted “Daily Poem”", "No templates yet")
}

func TestATypedScheduleShowsItsRunsAndCostAndHasATrial(t *testing.T) {
	s := story(t, bottest.Turns{"Cora": replies(mt.Use(mt.Tool("read_channel", "channel", "C0LEADS")), finishing(mt.Write("today.md", "Rye is up\n")))})
	s.Member.Say(s.Private, "The oven is cold")
	saved := answerIn(s, s.Admin, s.Private, "Schedule every day at 17h30 —to cora Summarise #leads")
	s.Has(saved, "every day at 17:30 (America/New_York)", ", 17:30\n•", "a month*, for 30 runs", "an estimate")
	same(t, "calls before the trial", len(s.Models.Calls()), 0)
	s.Click(s.Admin, "Trial run")
	same(t, "the thread of the content", s.Sees(s.Admin, "Rye is up").ThreadTS, "")
	s.Has(s.Called("Cora", "work", 2).News(), "The oven is cold")

	s.Click(s.Admin, "Edit", "# Templates")
	s.Has(s.Try(s.Admin, slacksim.Fill("Repeat", "now and then"))["Repeat"], "which days")
	s.Has(s.Try(s.Admin, slacksim.Fill("Repeat", "daily 9am"), slacksim.Fill("Channel", "general"))["Channel"], "stays in its own conversation")
	s.Submit(s.Admin, slacksim.Fill("Channel", "leads"))
	s.Sees(s.Admin, "every day at 09:00", "going by its last 1 run")
	aDayLater(s)
	s.Has(s.Called("Cora", "work", 3).Text(), "Rye is up")
	s.Has(s.Called("Cora", "work", 4).News(), "since the last report")

	allowEveryone(s)
	s.Has(answerTo(s, s.Member2, "templates"), "No templates yet")
}

func TestAScheduleWhoseChannelIsGoneIsSuspendedUntilItHasAnother(t *testing.T) {
	s := story(t, bottest.Turns{"Maya": replies(finishing(mt.Write("today.md", "Rye is up\n")))})
	s.Command(s.Admin, s.Random, "schedule daily at 9")
	s.Submit(s.Admin, slacksim.Fill("Request", "Name the loaf"))
	s.Sees(s.Admin, "Scheduled", "#random")
	s.Random.Archive()
	aDayLater(s)
	same(t, "where the admin is told", s.Sees(s.Admin, "“Name the loaf” is suspended: its channel is gone").Channel, s.Admin.DM())
	s.Has(answerTo(s, s.Admin, "templates"), "Suspended")
	s.Click(s.Admin, "Edit", "Suspended")
	s.Submit(s.Admin, slacksim.Fill("Channel", "general"))
	aDayLater(s)
	same(t, "where it reports", s.Sees(s.Admin, "Rye is up").Channel, s.General)
}

func TestTheDigestIsPostedNowOrOnASchedule(t *testing.T) {
	s := story(t, poem())
	s.Assign(s.Admin, s.General, toCora)
	reported(s)
	s.Assign(s.Admin, s.General, bakery)
	s.Assign(s.Admin, s.Private, "Plan a secret")
	s.Settle()
	calls := len(s.Models.Calls())

	s.Command(s.Admin, s.General, "digest")
	digest := s.Sees(s.Member2, "The office digest")
	s.Has(digest.String(), "*Delivered: 1*\n• Write a poem", "*Waiting: 2*", bakery+" · on Ana, to approve a plan", "and 1 more", "$100.00 cap")
	s.Lacks(digest.String(), "secret", "@")
	s.Command(s.Admin, s.Shared, "digest")
	s.Lacks(s.Sees(s.Outsider, "The office digest").String(), "poem", "bakery", "secret", "$", "cap")

	s.Has(answerTo(s, s.Admin, "digest every day at 9am"), "costs nothing")
	aDayLater(s)
	s.Sees(s.Member2, "The office digest", "late")
	s.Has(answerTo(s, s.Admin, "digest off"), "is off")
	s.Has(answerTo(s, s.Admin, "digest off"), "No digest is scheduled")
	same(t, "model calls", len(s.Models.Calls()), calls)
}
