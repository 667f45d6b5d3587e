package bot_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
)

// answerTo runs a command in #general, and returns its private answer.
func answerTo(s *bottest.Story, p *slacksim.Person, command string) string {
	return answerIn(s, p, s.General, command)
}

func answerIn(s *bottest.Story, p *slacksim.Person, c *slacksim.Channel, command string) string {
	before := len(p.Told())
	s.Command(p, c, command)
	s.Until("an answer to "+command, func() bool { return len(p.Told()) > before })
	return p.Told()[before].String()
}

func homeWith(s *bottest.Story, p *slacksim.Person, texts ...string) slacksim.View {
	home, err := p.WaitHome(s.Ctx, texts...)
	s.OK(err)
	return home
}

func modalWith(s *bottest.Story, p *slacksim.Person, texts ...string) string {
	modal, err := p.WaitModal(s.Ctx, texts...)
	s.OK(err)
	return modal.String()
}

// fromHome opens the admin's Home, and presses one of its buttons.
func fromHome(s *bottest.Story, label string) {
	s.Admin.OpenHome()
	button, _ := homeWith(s, s.Admin, "["+label+"]").Find(label)
	s.OK(s.Admin.Press(s.Ctx, button))
}

// fileIn waits for a file whose name ends so to be shared in a conversation.
func fileIn(s *bottest.Story, c *slacksim.Channel, ending string) (data []byte) {
	s.Until("a file that ends in "+ending, func() bool {
		for _, m := range c.Messages() {
			for _, f := range m.Files {
				if strings.HasSuffix(f.Name, ending) {
					data = f.Data
				}
			}
		}
		return data != nil
	})
	return data
}

func isPNG(data []byte) bool { return bytes.HasPrefix(data, []byte("\x89PNG")) }

func TestTheAdminIsGreetedOnce(t *testing.T) {
	s := story(t, nil)
	answerTo(s, s.Admin, "allow everyone")
	s.Has(s.Messages()[0].String(), "Deskforce is open")
	s.Settle()
	s.Restart()
	s.Has(answerTo(s, s.Guest, ""), "1. Ask.", "[Assign]")
	s.Settle()
	same(t, "greetings", len(s.Said("Deskforce is open")), 1)
}

func TestEveryCommandWithoutArgumentsGivesAFormOrAList(t *testing.T) {
	s := story(t, nil)
	for command, want := range map[string]string{
		"status": "Nothing waits on you", "TEAM": "[Hire]", "roles": "[Add role]", "knowledge": "[Edit handbook]", "handbook": "[Edit handbook]",
		"projects": "[Add a repository]", "history": "[Add a repository]", "templates": "[New template]", "run": "[New template]",
		"costs": "[Last month]", "settings": "[Who may]", "checks": "[Edit]", "allow": "[Allow people]", "deny": "[Deny people]",
		"help": "[Assign]", "help digest": "digest off", "floor": "[Give a desk]", "taem": "did you mean `team`",
	} {
		s.Has(answerTo(s, s.Admin, command), want)
	}
	for command, title := range map[string]string{
		"hire": "Hire", "handbook set": "Handbook", "price": "Set a price", "schedule": "Template", "projects add": "Add a repository",
	} {
		s.Command(s.Admin, s.General, command)
		modalWith(s, s.Admin, "== "+title+" ==")
		s.OK(s.Admin.CloseModal(s.Ctx))

		s.Admin.Say(s.Admin.DM(), command) // which has no trigger to open a form with
		s.Click(s.Admin, title, "That takes a short form", "["+title+"]")
		modalWith(s, s.Admin, "== "+title+" ==")
		s.OK(s.Admin.CloseModal(s.Ctx))
	}
}

func TestAStrangerIsRefusedEveryCommandAndAClientTheAdmins(t *testing.T) {
	s := story(t, nil)
	for command := range strings.SplitSeq("status,team,roles,floor,knowledge,handbook,projects,history x,templates,run x,schedule,"+
		"schedule daily 9am x,digest,digest off,costs,settings", ",") {
		s.Has(answerTo(s, s.Member, command), "not one of this office's clients", "@Ana")
	}
	s.Has(answerTo(s, s.Admin, "allow @Ben"), "@Ben can now")
	for command := range strings.SplitSeq("hire,hire Jo --role QA,handbook set x,price,price custom/x 1 2,checks on,allow,allow @Cleo,"+
		"deny everyone,pause,resume,projects add x /x", ",") {
		s.Has(answerTo(s, s.Member, command), "Only an admin", "@Ana")
	}
	s.Lacks(answerTo(s, s.Member, "team"), "[Hire]", "[Edit]")
}

func TestWhoMayIsSetByCommandAndByForm(t *testing.T) {
	s := story(t, nil)
	may := func(p *slacksim.Person) bool { return strings.Contains(answerTo(s, p, "status"), "Waiting on you") }
	who := func() string { return fmt.Sprint(may(s.Member), may(s.Member2), may(s.Guest)) }
	answerTo(s, s.Admin, "allow everyone")
	same(t, "Ben, Cleo and the guest", who(), "true true false")
	answerTo(s, s.Admin, "deny @Cleo")
	same(t, "after denying Cleo", who(), "true false false")
	s.Has(answerTo(s, s.Admin, "allow @Olga"), "not a member of this organisation")

	fromHome(s, "Settings")
	s.Click(s.Admin, "Who may")
	s.Click(s.Admin, "Allow people")
	s.Submit(s.Admin, slacksim.Fill("People", "Gus", "Cleo"))
	modalWith(s, s.Admin, "Allowed: @Gus")
	s.Click(s.Admin, "Only those named")
	modalWith(s, s.Admin, "[Allow everyone]")
	same(t, "with two named", who(), "false true true")
}

func TestHiringEditingAndLettingGo(t *testing.T) {
	s := story(t, bottest.Turns{"Zoe": asking("Which tone?")})
	s.Has(answerTo(s, s.Admin, "Hire Zoë —role “junior dev” --model custom/cheap --avatar 🦊"), ":fox_face: Zoë has joined as Junior Dev", "assumed $10.00")
	fromHome(s, "Team")
	s.Click(s.Admin, "Edit", "Zoë")
	s.Has(s.Try(s.Admin, slacksim.Fill("Name", "maya"), slacksim.Fill("Role", "QA"))["Name"], "Maya already works here")
	s.Has(s.Try(s.Admin, slacksim.Fill("Name", "Zoe"), slacksim.Fill("Model", "nonsense"))["Model"], "provider/model")
	s.Submit(s.Admin, slacksim.Fill("Model"), slacksim.Fill("Avatar", "⚙"))
	modalWith(s, s.Admin, "Saved :gear: Zoe", "QA · custom/scripted")

	s.Assign(s.Admin, s.General, "--to zoe --no-plan Write a poem")
	same(t, "who asks", s.Sees(s.Admin, "Which tone?", "Reply in this thread").Icon, ":gear:")
	s.Click(s.Admin, "Let go", "QA · custom/scripted", "*:gear: Zoe*")
	s.Lacks(modalWith(s, s.Admin, "Zoe has left"), ":gear: Zoe")
	s.Sees(s.Admin, "needs someone else", "[Reassign]")
	s.Has(answerTo(s, s.Admin, "costs"), "Zoe (let go)")
}

func TestListsPageInAMessageAndInAModal(t *testing.T) {
	s := story(t, nil)
	s.Alter(func(c *work.Company) {
		for n := 8; n <= 100; n++ {
			c.Employees = append(c.Employees, work.Employee{ID: work.EmployeeID(n), Name: fmt.Sprint("Dev", n), Avatar: ":bee:", Role: 8})
		}
	})
	answerTo(s, s.Admin, "team")
	s.Click(s.Admin, "Next")
	s.Sees(s.Admin, "11–20 of 100", "Dev11", "[Previous] [Next]")
	same(t, "answers, the first being replaced", len(s.Admin.Told()), 1)
	fromHome(s, "Team")
	modalWith(s, s.Admin, "1–10 of 100")
	s.Click(s.Admin, "Next")
	modalWith(s, s.Admin, "11–20 of 100")
	same(t, "modals", len(s.Admin.Modals()), 1)
}

func TestRolesAreAddedEditedAndRemovedAndGivenDesks(t *testing.T) {
	s := story(t, bottest.Turns{"Bo": nil})
	fromHome(s, "Roles")
	s.Click(s.Admin, "Add role")
	s.Has(s.Try(s.Admin, slacksim.Fill("Name", "Baker"), slacksim.Fill("Rank", "low"), slacksim.Fill("Instructions", "Bake."))["Rank"], "whole number")
	s.Submit(s.Admin, slacksim.Fill("Rank", "4"))
	s.Click(s.Admin, "Edit", "*Baker*")
	s.Submit(s.Admin, slacksim.Fill("Instructions", "Knead twice."))
	modalWith(s, s.Admin, "Knead twice.")
	answerTo(s, s.Admin, "hire Bo --role baker")
	s.Assign(s.Admin, s.General, "--to Bo --no-plan Bake")
	s.Has(s.Called("Bo", "work", 1).Text(), "Knead twice.")

	s.Click(s.Admin, "Remove", "*Baker*")
	modalWith(s, s.Admin, "Baker is held by Bo")
	s.OK(s.Admin.CloseModal(s.Ctx))
	s.Click(s.Admin, "Remove", "*HR*")
	s.Lacks(modalWith(s, s.Admin, "Removed the role HR"), "*HR*")
	s.OK(s.Admin.CloseModal(s.Ctx))

	answerTo(s, s.Admin, "floor")
	s.Click(s.Admin, "Give a desk")
	s.Submit(s.Admin, slacksim.Fill("Give it to", "Baker"))
	s.Sees(s.Admin, "The desk now belongs to Baker")
	same(t, "the last seat", s.DB.Company().Seats()[7], work.Seat{Role: 9, Employee: 8})
}

func TestTheHandbookSurvivesItsFormAndNotesCanBeDeleted(t *testing.T) {
	s := story(t, bottest.Turns{"Cora": replies(finishing(mt.Tool("save_note", "text", "Ana likes rhymes.")))})
	handbook := strings.Repeat("Always spell it colour, é & <長>.\n\n", 500) + "The end."
	s.Has(answerTo(s, s.Admin, "handbook set "+handbook), "Saved the handbook")
	s.Has(answerTo(s, s.Admin, "handbook"), "é & <長>", "[Next]")
	s.Click(s.Admin, "Edit handbook")
	s.Submit(s.Admin)
	s.Until("the form to be saved", func() bool { return len(s.Said("Saved the handbook")) == 2 })
	s.Assign(s.Admin, s.General, toCora)
	s.Has(s.Called("Cora", "work", 1).Text(), handbook)

	reported(s)
	s.Has(answerTo(s, s.Admin, "knowledge"), "Ana likes rhymes.", "Cora")
	s.Click(s.Admin, "Delete")
	s.Lacks(s.Sees(s.Admin, "Deleted the note").String(), "rhymes")
	s.Assign(s.Admin, s.General, toCora)
	s.Lacks(s.Called("Cora", "work", 2).Text(), "rhymes")
}

func TestSettingsTakeEffect(t *testing.T) {
	s := story(t, poem())
	const limit, budget = "Monthly cap, in dollars", "Budget of a request, in dollars"
	answerTo(s, s.Admin, "settings")
	s.Click(s.Admin, "Edit")
	s.Has(s.Try(s.Admin, slacksim.Fill(limit, "lots"))[limit], "not an amount")
	s.Submit(s.Admin, slacksim.Fill(limit, "0,01"), slacksim.Fill(budget, "$5"), slacksim.Fill("options"), slacksim.Fill("Default model", "custom/other"))
	s.Sees(s.Admin, "Saved the settings", "custom/other has no known price")
	s.Command(s.Admin, s.General, "price")
	s.Submit(s.Admin, slacksim.Fill("input", "2,5"), slacksim.Fill("output", "10"))
	s.Sees(s.Admin, "custom/other costs $2.50 in and $10.00 out")

	board := s.Assign(s.Admin, s.General, "--to Cora Write a poem")
	s.Shows(board, "Monthly cap reached", "of $5.00")
	s.Has(answerTo(s, s.Admin, "pause"), "Paused.")
	s.Has(answerTo(s, s.Admin, "settings"), "The office is paused", "*Plan first:* off")
	s.Click(s.Admin, "Edit", "The office is paused")
	s.Submit(s.Admin, slacksim.Fill(limit, "50"))
	s.Settle()
	same(t, "calls while paused", len(s.Models.Calls()), 0)
	s.Click(s.Admin, "Resume")
	reported(s)
	same(t, "the model", s.Called("Cora", "work", 1).Model, "custom/other")

	on := answerTo(s, s.Admin, "checks on")
	same(t, "a warning about the sandbox", strings.Contains(on, "will not be run"), s.Office.Sandbox() != nil)
	same(t, "checks", s.DB.Company().Settings.Checks, true)
}

func TestCostsComeWithAChartAndASheetInPrivate(t *testing.T) {
	s := story(t, poem())
	s.Assign(s.Admin, s.Private, toCora)
	reported(s)
	allowEveryone(s)
	s.Has(answerTo(s, s.Admin, "costs"), "Ana", "poem", "Cora · 1 task at", "custom/scripted")
	s.Sees(s.Admin, "By employee", "0 reworked")
	same(t, "the chart", isPNG(fileIn(s, s.Admin.DM(), ".png")), true)
	s.Has(string(fileIn(s, s.Admin.DM(), ".csv")), "project,poem,0.0", "person,Ana,", "employee,Cora,")

	outside := answerTo(s, s.Member2, "costs") + string(fileIn(s, s.Member2.DM(), ".csv"))
	s.Has(outside, "(private work)")
	s.Lacks(outside, "poem")
	s.Has(answerTo(s, s.Admin, "costs last month"), "$0.00", "No model was called")
}

func TestTheFloorplanGoesToTheChannelUnlessThatIsShared(t *testing.T) {
	s := story(t, nil)
	asked(s, s.General)
	s.Has(answerTo(s, s.Admin, "floor"), "*Cora* · waiting on a client")
	same(t, "a picture in the channel", isPNG(fileIn(s, s.General, ".png")), true)
	s.Has(answerIn(s, s.Admin, s.Shared, "floor"), "your DM")
	fileIn(s, s.Admin.DM(), ".png")
	same(t, "messages in the shared channel", len(s.Shared.Messages()), 0)

	s.SetUploadsOff(true)
	s.Command(s.Admin, s.General, "floor")
	s.Sees(s.Admin, "Slack would not take floorplan.png")
}
