package bot_test

import (
	"testing"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
)

func TestAnOpenSettingsFormSavesOnlyWhatWasChangedInIt(t *testing.T) {
	s := story(t, nil)
	s.Command(s.Admin, s.General, "settings")
	s.Click(s.Admin, "Edit", "Monthly cap")
	modalWith(s, s.Admin, "Monthly cap, in dollars")
	s.Alter(func(c *work.Company) { c.Settings.MonthlyCap, c.Settings.Checks = 7*work.Dollar, true })

	s.Submit(s.Admin, slacksim.Fill("Budget of a request, in dollars", "3"))
	settings := s.DB.Company().Settings
	same(t, "the budget", settings.Budget, 3*work.Dollar)
	same(t, "the cap that was lowered meanwhile", settings.MonthlyCap, 7*work.Dollar)
	same(t, "the checks that were turned on meanwhile", settings.Checks, true)
	same(t, "plan first", settings.PlanFirst, true)
}

func TestAnOpenEmployeeFormSavesOnlyWhatWasChangedInIt(t *testing.T) {
	s := story(t, nil)
	s.Command(s.Admin, s.General, "team")
	s.Click(s.Admin, "Edit", "Maya")
	modalWith(s, s.Admin, "Avatar")
	s.Alter(func(c *work.Company) { c.Employees[0].Avatar = ":owl:" })

	s.Submit(s.Admin, slacksim.Fill("Name", "Mia"))
	same(t, "the employee", s.DB.Company().Badge(1), work.Badge{Name: "Mia", Avatar: ":owl:", Role: "CEO"})
}

func TestReplacingTheHandbookCanBeTakenBack(t *testing.T) {
	s := story(t, nil)
	s.Alter(func(c *work.Company) { c.Handbook = "We bake rye." })
	s.Command(s.Admin, s.General, "handbook set Oops")
	s.Click(s.Admin, "Undo", "Saved the handbook")
	s.Sees(s.Admin, "The earlier handbook is back")
	same(t, "the handbook", s.DB.Company().Handbook, "We bake rye.")

	s.Restart()
	s.Command(s.Admin, s.General, "knowledge")
	s.Settle()
	s.Click(s.Admin, "Restore previous")
	s.Settle()
	same(t, "the handbook after taking that back", s.DB.Company().Handbook, "Oops")
}

func TestDeletingANoteCanBeTakenBack(t *testing.T) {
	s := story(t, bottest.Turns{"Cora": replies(finishing(mt.Tool("save_note", "text", "Rhyme less."))), "Sam": nil, "Kit": nil})
	s.Assign(s.Admin, s.General, toCora)
	s.Settle()
	s.Command(s.Admin, s.General, "knowledge")
	s.Click(s.Admin, "Delete", "Rhyme less.")
	s.Sees(s.Admin, "Deleted the note")
	s.Assign(s.Admin, s.General, "--to Sam --no-plan Count")
	s.Lacks(s.Called("Sam", "work", 1).Text(), "Rhyme less.")

	s.Click(s.Admin, "Undo", "Deleted the note")
	s.Sees(s.Admin, "The note is back", "Rhyme less.", "Cora")
	s.Assign(s.Admin, s.General, "--to Kit --no-plan Count")
	s.Has(s.Called("Kit", "work", 1).Text(), "Rhyme less.")
}
