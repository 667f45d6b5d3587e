package bot_test

import (
	"archive/zip"
	"os"
	"testing"
	"time"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
)

// The archive is a data directory as the first release left it. Every later
// release must carry on from it, so it is never made again: a new format gets an
// archive and a test of its own. It holds
//
//   - request 1, reported, with the project "poem" and a note;
//   - request 2, in that project, whose round has a draft and waits on a question;
//   - request 3, whose plan waits, and has yet to be posted;
//   - a daily schedule, a handbook and a hire.
//
// The workspace that it was made in is gone, so its open requests get new boards.
func TestTheFirstReleasesDataDirectoryCarriesOn(t *testing.T) {
	t.Parallel()
	s := bottest.Start(t, func(c mt.Call) mt.Reply {
		if c.Request == 3 {
			return mt.Standard(c)
		}
		return mt.Use(mt.Finish("Done."))
	})
	s.Stop()
	archive, err := zip.OpenReader("testdata/first-release.zip")
	s.OK(err)
	defer archive.Close()
	s.Dir = t.TempDir()
	s.OK(os.CopyFS(s.Dir, archive))
	s.Pass(max(time.Until(time.Date(2027, time.January, 3, 0, 0, 0, 0, time.UTC)), 0)) // past the schedule's next run
	s.Resume()

	s.Sees(s.Admin, "This run is late")
	s.Sees(s.Admin, "Lead the building of the page", "Estimate")
	board := s.Sees(s.Admin, "Add a verse", "Which tone?", "Spent ")
	for command, want := range map[string][]string{
		"knowledge": {"Rhymes sell bread."}, "handbook": {"Write in plain English."}, "team": {"Zoe", "QA"},
		"templates": {"The morning news"}, "history poem": {"Write a poem", "Cora", "[Undo]"}, "costs": {"Costs"},
	} {
		s.Command(s.Admin, s.Private, command)
		s.Sees(s.Admin, want...)
	}
	first, err := s.DB.Request(1)
	s.OK(err)
	ledger, err := s.DB.Calls(0, 1)
	s.OK(err)
	same(t, "the first request's stage", first.Stage, work.Reported)
	same(t, "it spent something", first.Spent > 0, true)
	same(t, "its spending", first.Spent, ledger[0].Cost)

	s.Admin.Reply(board, "Warm")
	s.Sees(s.Admin, "Add a verse", "verse.md", "[Request changes]")
	resumed := s.Called("Iris", "work", 1)
	s.Has(resumed.News(), "Warm")
	calls := resumed.Messages[1].Calls
	if len(calls) != 2 {
		t.Fatalf("the round carries on from %v", calls)
	}
	s.Has(calls[0].Arguments, "A second crust")
	s.Has(s.File("poem", "poem.md")+s.File("poem", "verse.md"), "Crust and crumb\nA second crust\n")

	s.Click(s.Admin, "Approve", "Estimate")
	s.Sees(s.Admin, "bakery.zip")
	s.Settle()
	s.Command(s.Admin, s.General, "history poem")
	s.Sees(s.Admin, "Add a verse", "Write a poem", "[Undo]")
	s.Click(s.Admin, "Undo", "Add a verse", "Write a poem")
	s.Sees(s.Admin, "Undid")
	if got := s.File("poem", "poem.md") + s.File("poem", "verse.md"); got != "A second crust\n" {
		t.Errorf("after undoing the first release's commit the files hold %q:\n%s", got, slacksim.Transcript(s.Admin.Told()))
	}
}
