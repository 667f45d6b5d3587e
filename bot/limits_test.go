package bot_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	"deskforce/office"
	"deskforce/office/work"
)

func TestAClientPastTheHourlyLimitIsRefusedUntilTheHourIsOver(t *testing.T) {
	t.Parallel()
	s := bottest.Start(t, nil)
	s.Alter(func(c *work.Company) { c.Settings.Everyone, c.Settings.Paused = true, true })
	for range work.RequestsPerHour {
		_, err := s.Office.Assign(office.Actor{Person: work.Person{ID: s.Member.ID}}, office.Order{Message: office.Message{Text: "More"}, Room: work.Room{ID: s.Private.ID}})
		s.OK(err)
	}
	s.Command(s.Member, s.General, "assign One too many")
	s.Sees(s.Member, "100 requests in the last hour, which is the limit")
	s.Assign(s.Member2, s.General, "Somebody else's")
	s.Pass(time.Hour)
	s.Assign(s.Member, s.General, "An hour later")
	s.Lacks(slacksim.Transcript(s.General.Messages()), "One too many")
}

func TestFilesAndRepliesPastTheLimitsAreNamed(t *testing.T) {
	t.Parallel()
	s := bottest.Start(t, askThenWrite)
	var files []slacksim.Extra
	for i := range work.MaxAttachments + 1 {
		files = append(files, slacksim.WithFile(fmt.Sprintf("%d.txt", i), []byte("x")))
	}
	s.Admin.Say(s.General, "@Deskforce assign --to Cora --no-plan Read these", files...)
	s.Sees(s.Admin, "did not get 50.txt", "50 files")
	question := s.Sees(s.Admin, "Reply in this thread")
	s.Admin.Reply(question, strings.Repeat("é", work.MaxRequestLength+1))
	s.Sees(s.Admin, "40001 characters, and the limit is 40000")
	s.Admin.Reply(question, "Warm", slacksim.WithFile("more.txt", []byte("x")))
	s.Sees(s.Admin, "did not get more.txt", "50 attachments at most")
}
