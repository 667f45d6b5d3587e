package sample_test

import (
	"html"
	"testing"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	"deskforce/cmd/deskforce/sample"
)

func start(t *testing.T) *bottest.Story {
	s := bottest.Start(t, nil)
	s.Models.SetScript(sample.Script(s.DB, 0))
	return s
}

// finish plays the sample from its approved plan to its report.
func finish(s *bottest.Story, answer, decision string) (report slacksim.Message) {
	s.Admin.Reply(s.Sees(s.Admin, "What is the bakery called?", "Reply in this thread"), answer)
	s.Sees(s.Admin, "Agreed. The split")
	s.Click(s.Admin, decision, "The loaf looks a little bare")
	return s.Sees(s.Admin, "Request changes")
}

func TestAnyAnswerAndEitherDecisionEndInACleanReport(t *testing.T) {
	for _, c := range []struct{ answer, name, decision string }{
		{"It's called “Rosie's”.", "Rosie's", "Approve"},
		{"Cora: <script>a & b</script> {{.}}", "<script>a & b</script> {{.}}", "Decline"},
		{"パン屋", "パン屋", "Approve"},
		{"...", "Morning Loaf", "Decline"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := start(t)
			s.Assign(s.Admin, s.General, "build a one-page site for a BAKERY.")
			s.Click(s.Admin, "Approve")
			report := finish(s, c.answer, c.decision).String()
			s.Has(report, "✓ The page is headed", "✓ The hours")
			s.Lacks(report, "✗", "fit check", "reviewer's word")
			page := s.File("bakery", "index.html")
			s.Has(page, "<h1>"+html.EscapeString(c.name)+"</h1>", "hours.js")
			if c.decision == "Approve" {
				s.Has(report, "✓ The stamp")
			} else {
				s.Lacks(page, "stamp.svg")
			}
		})
	}
}

func TestWhatTheScriptCannotDoIsToldHowToAddAKey(t *testing.T) {
	s := start(t)
	s.Assign(s.Admin, s.General, "Write a haiku")
	s.Sees(s.Admin, "OPENAI_API_KEY", sample.Command)

	s.Admin.Reply(s.Assign(s.Admin, s.General, sample.Request), "Make it green")
	s.Click(s.Admin, "Replan")
	_, err := s.Admin.Submit(s.Ctx, slacksim.Fill("What should change?", "Two pages"))
	s.OK(err)
	s.Sees(s.Admin, "A script cannot plan again", "OPENAI_API_KEY")
	s.Click(s.Admin, "Approve", "A script cannot plan again")
	report := finish(s, "Crumbs", "Approve")
	s.Has(report.String(), "✗ Your edits and remarks")

	s.Click(s.Admin, "Request changes")
	s.Submit(s.Admin, slacksim.Fill("What should change?", "Add a shop"))
	s.Sees(s.Admin, "Report 2", "OPENAI_API_KEY")
}

func TestTheSampleCanBeAskedForInADM(t *testing.T) {
	s := start(t)
	s.Admin.Say(s.Admin.DM(), "Hello")
	s.Sees(s.Admin, "OPENAI_API_KEY")
	s.Admin.Say(s.Admin.DM(), sample.Request)
	s.Click(s.Admin, "Approve")
	s.Has(finish(s, "Crumbs", "Approve").String(), "✓ The hours")
}
