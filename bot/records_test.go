package bot_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	mt "deskforce/office/model/modeltest"
)

func inOrder(s *bottest.Story, text string, parts ...string) {
	for _, part := range parts {
		s.Has(text, part)
		_, text, _ = strings.Cut(text, part)
	}
}

func TestHistoryIsInCommitOrderAndCreditsWhoeverCommitted(t *testing.T) {
	coraFirst := make(chan struct{})
	s := story(t, bottest.Turns{
		"plan":      replies(mt.Use(mt.Plan("bakery", mt.NewStep("Leo", "Lead the page"), mt.NewStep("Cora", "Word the page", "copy.md")))),
		"Leo":       replies(finishing(mt.Write("frame.md", "x"), mt.Tool("save_note", "text", "Frame first."), mt.Delegate("Sam", "Fill it in", "fill.md")).After(coraFirst)),
		"Sam":       append(asking("Fill it how?"), finishing(mt.Write("fill.md", "y"))),
		"follow-up": nil, "review": nil,
		"changes": replies(finishing(mt.Write("late.md", "z"))),
		"Kit":     replies(finishing(mt.Write("second.md", "2"))),
	})
	board := s.Assign(s.Admin, s.General, bakery)
	s.Click(s.Admin, "Approve", "Estimate")
	s.Await("Cora's commit", func() bool { return s.File("bakery", "copy.md") != "" })
	close(coraFirst)
	s.Sees(s.Admin, "Fill it how?", "Reply in this thread")
	leo, _ := s.DB.Company().Named("Leo")
	_, err := s.Office.LetGo(adminOf(s), leo.ID)
	s.OK(err)
	s.Click(s.Admin, "Reassign", "needs someone else")
	s.Submit(s.Admin, slacksim.Fill("Who takes it over?", "Quinn, QA"))
	s.Admin.Reply(board, "With rye")
	reported(s)
	s.Click(s.Admin, "Details")
	s.Settle()
	s.Has(slacksim.Transcript(s.Admin.Told()), "Leo: Frame first.")
	s.Assign(s.Admin, s.General, "--to Kit --no-plan --project bakery A second request")
	s.Settle()
	s.Admin.Reply(board, "Add a late page")
	first, _ := holding(board.Thread(), "[Request changes]")[0].Find("Request changes")
	s.OK(s.Admin.Press(s.Ctx, first))
	s.Submit(s.Admin, slacksim.Fill("What should change?", "Late page"))
	s.Sees(s.Admin, "Report 2")

	history := answerTo(s, s.Admin, "history bakery")
	inOrder(s, history, "late.md", "Kit", "second.md", "Sam", "fill.md", "Leo", "frame.md", "Cora", "copy.md")
	s.Lacks(history, "Quinn")
}

func holding(messages []slacksim.Message, text string) (found []slacksim.Message) {
	for _, m := range messages {
		if strings.Contains(m.String(), text) {
			found = append(found, m)
		}
	}
	return found
}

func TestWhatChangedCountsCancelledChangesThatLanded(t *testing.T) {
	turns := poem()
	turns["changes"] = replies(finishing(mt.Write("landed.md", "x"), mt.Delegate("Sam", "Go on", "more.md")))
	s := story(t, turns)
	s.Assign(s.Admin, s.General, toCora)
	s.Click(s.Admin, "Request changes")
	s.Submit(s.Admin, slacksim.Fill("What should change?", "More"))
	s.Sees(s.Admin, "needs your decision")
	s.Click(s.Admin, "Cancel", "Spent")
	s.Settle()
	s.Models.SetScript(bottest.Turns{"changes": replies(finishing(mt.Write("last.md", "y")))}.Script)
	s.Click(s.Admin, "Request changes")
	s.Submit(s.Admin, slacksim.Fill("What should change?", "Last"))
	s.Sees(s.Admin, "Report 2", "What changed:* `landed.md`, `last.md`")
}

func TestNoMessageShowsAPathOfTheMachine(t *testing.T) {
	s := story(t, poem())
	s.Assign(s.Admin, s.General, toCora)
	s.Settle()
	s.OK(os.RemoveAll(filepath.Join(s.Dir, "projects", "poem", ".git")))
	s.Assign(s.Admin, s.General, "--project poem "+toCora)
	s.Sees(s.Admin, "could not finish", "projects/poem")
	s.Command(s.Admin, s.General, "projects")
	s.Click(s.Admin, "Files")
	s.Sees(s.Admin, "cannot be read")
	s.Command(s.Admin, s.General, "projects add shop "+filepath.Join(s.Dir, "nowhere"))
	s.Sees(s.Admin, "could not be added")
	s.Settle()
	s.Lacks(slacksim.Transcript(s.Messages()), s.Dir)
}

func TestATemplateKeepsItsAttachmentsAndItsProject(t *testing.T) {
	s := story(t, bottest.Turns{"Cora": replies(finishing(mt.Tool("name_project", "name", "poem"), mt.Write("attachments/voice.txt", "edited")))})
	s.Admin.Say(s.General, "@Deskforce assign "+toCora, slacksim.WithFile("voice.txt", []byte("warm and plain")))
	s.Click(s.Admin, "Save as template")
	modalWith(s, s.Admin, "Each run is given voice.txt")
	s.Submit(s.Admin, slacksim.Fill("Name", "Verse"))
	s.Sees(s.Admin, "Template saved")
	s.Restart()

	s.Command(s.Admin, s.General, "run Verse")
	s.Shows(s.Board(s.General, 2), "project `poem`")
	s.Has(s.Called("Cora", "work", 2).Text(), "attachments/voice-2.txt", "warm and plain")
}

func TestAScheduleKeepsTheFilesOfItsMessage(t *testing.T) {
	s := story(t, poem())
	s.Admin.Say(s.General, "@Deskforce schedule every day at 9am --to Cora Write a poem", slacksim.WithFile("voice.txt", []byte("warm and plain")))
	s.Click(s.Admin, "Trial run")
	s.Has(s.Called("Cora", "work", 1).Text(), "warm and plain")
}
