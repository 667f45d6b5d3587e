package view_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/slack-go/slack"
	"pgregory.net/rapid"

	"deskforce/bot/slacksim"
	"deskforce/bot/view"
	"deskforce/office/work"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name+".txt")
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
		t.Errorf("%s (refresh it with -update): %v\n%s", path, err, diff)
	}
}

// read holds messages to Slack's limits, and returns them as a person sees them.
func read(t *testing.T, messages ...view.Message) string {
	t.Helper()
	var out strings.Builder
	for _, m := range messages {
		wire, _ := json.Marshal(m.Blocks)
		blocks, err := slacksim.ParseBlocks(wire, slacksim.InMessage)
		if len(m.Blocks) > 0 && err != nil || len(m.Text) > 4000 || m.Text == "" || strings.Contains(m.Text+m.Words(), "<!") {
			t.Errorf("Slack would refuse or ping for %.200q: %v", m.Text, err)
		}
		fmt.Fprintf(&out, "--- %s\n", strings.TrimSpace(m.As.Name+" (notification: "+slacksim.Unescape(m.Text)+")"))
		out.WriteString(strings.TrimSpace(slacksim.Render(blocks)) + "\n")
	}
	return out.String()
}

func readForm(t *testing.T, form slack.ModalViewRequest, err error) slacksim.View {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	wire, _ := json.Marshal(form)
	v, err := slacksim.ParseView(wire)
	if err != nil {
		t.Fatalf("Slack would refuse %q: %v", form.Title.Text, err)
	}
	return v
}

const (
	maya work.EmployeeID = iota + 1
	iris
	sam
	kit
)

func company() *work.Company {
	return &work.Company{
		Settings: work.Settings{PlanFirst: true, Budget: 2 * work.Dollar},
		Roles:    []work.Role{{ID: 1, Name: "CEO"}, {ID: 2, Name: "Designer", Rank: 2}, {ID: 3, Name: "Junior Dev", Rank: 3}},
		Employees: []work.Employee{
			{ID: maya, Name: "Maya", Avatar: ":compass:", Role: 1}, {ID: iris, Name: "Iris", Avatar: ":art:", Role: 2},
			{ID: sam, Name: "Sam", Avatar: ":computer:", Role: 3}, {ID: kit, Name: "Kit", Avatar: ":gear:", Role: 3, Gone: true},
		},
	}
}

func proposed(c *work.Company, steps ...work.Step) *work.Request {
	r := &work.Request{ID: 12, Text: "Build a site for the bakery, like https://example.com", Client: "UANA", Budget: 2 * work.Dollar, PlanFirst: true}
	r.Start(maya, time.Time{})
	r.Opened()
	r.Propose(work.Plan{Summary: "A one-page site with **its own** look.", Deliverables: []string{"A home page", "A stylesheet"}, Steps: steps, Estimate: 240 * work.Cent}, nil, c)
	return r
}

func twoSteps() []work.Step {
	return []work.Step{
		{Employee: iris, Title: "Design the look", Brief: "Warm colours, large type.", Size: work.Small, Files: []string{"styles.css"}, Estimate: 4 * work.Cent},
		{Employee: sam, Title: "Build the page", Brief: "Use Iris's classes.", Size: work.Large, After: []int{1}, Estimate: 2 * work.Dollar},
	}
}

// troubled returns a request that waits on its client in every way.
func troubled(c *work.Company, tasks int, text string) *work.Request {
	r := proposed(c, twoSteps()...)
	r.Stage, r.Project, r.Spent, r.Assumed, r.Root().State = work.Working, "bakery", 187*work.Cent, []string{"custom/house"}, work.Active
	for i := range tasks {
		id := work.TaskID(len(r.Tasks) + 1)
		task := &work.Task{ID: id, Parent: 1, State: work.Active, Step: work.Step{Employee: sam, Title: fmt.Sprint(text, " ", i+1)}}
		round := &work.Round{ID: work.RoundID(len(r.Rounds) + 1), Task: id, Employee: sam, Kind: work.WorkRound, State: work.Finished}
		switch i % 7 {
		case 0:
			task.State, task.Employee = work.Done, iris
		case 1:
			task.Parent, round.State, round.Setbacks, round.Problem = id-1, work.Running, 1, "The provider is overloaded."
		case 2:
			round.State, round.Question = work.Asking, len(r.Questions)+1
			r.Questions = append(r.Questions, &work.Question{ID: round.Question, Round: round.ID, Employee: sam, Text: text + "?"})
		case 3:
			task.State, task.Breach = work.Held, "A task has four hand-offs at most."
		case 4:
			round.State, round.Problem = work.Failed, text
		case 5:
			task.Employee, task.Vacant = kit, true
		case 6:
			round.State = work.Unfunded
		}
		r.Tasks, r.Rounds = append(r.Tasks, task), append(r.Rounds, round)
	}
	return r
}

func TestBoardsAsAPersonReadsThem(t *testing.T) {
	c := company()
	queued, done := proposed(c, twoSteps()...), troubled(c, 1, "Design the look")
	queued.Stage, queued.Place, queued.Project = work.Planning, work.InQueue, "bakery"
	done.Stage, done.Root().State, done.Assumed = work.Reported, work.Done, nil
	var boards []view.Message
	for _, r := range []*work.Request{queued, proposed(c, twoSteps()...), troubled(c, 7, "Part"), done} {
		boards = append(boards, view.Board(r, c))
	}
	golden(t, "boards", read(t, boards...))
}

func notices(text string) []work.Notice {
	c := company()
	mayas, iriss, sams := c.Badge(maya), c.Badge(iris), c.Badge(sam)
	plan := proposed(c, twoSteps()...).TakeNotices()[0]
	approved := *plan.Plan
	approved.State, approved.Plan.ApprovedBy, approved.Budget = work.PlanApproved, "UBEN", 5*work.Dollar
	approved.Plan.Steps, approved.People = []work.Step{{Title: "Mark it up", Brief: text, Size: work.Medium, Breach: "It looks like a duplicate."}}, []work.Badge{sams}
	question := work.QuestionNotice{ID: 1, From: iriss, Text: text}
	return []work.Notice{
		plan, {Plan: &approved}, {Question: &question},
		{Speech: &work.SpeechNotice{From: mayas, Text: text, Answer: true}},
		{Speech: &work.SpeechNotice{From: iriss, Text: text, About: []string{"index.html"}}},
		{Held: &work.HeldNotice{Giver: iriss, Tasks: []work.HeldTask{
			{ID: 2, To: mayas, Title: "Pick the hosting", Brief: text, Breach: "Work is handed down only.", State: work.Held},
			{ID: 3, To: sams, Title: "Cut the icons", Brief: "Cut the icons", Breach: "It looks like a duplicate.", State: work.Declined, DecidedBy: "UBEN"},
		}}},
		{Failure: &work.FailureNotice{Who: sams, Title: "Build the page", Problem: text}},
		{Failure: &work.FailureNotice{Title: "Syntax and tests", Problem: "The sandbox stopped.", Outcome: "Skipped."}},
		{Vacancy: &work.VacancyNotice{Title: "Script the menu", Was: c.Badge(kit)}},
		{Money: &work.MoneyNotice{Spent: 187 * work.Cent, Budget: 2 * work.Dollar}}, {Money: &work.MoneyNotice{Cap: true}},
		{Which: &work.WhichNotice{Text: "Warm", Questions: []work.QuestionNotice{question, {ID: 2, From: sams, Text: "Which tone?"}}}},
		{Which: &work.WhichNotice{Text: "Warm", Outcome: "Given to Iris as the answer."}},
		{Offer: &work.OfferNotice{Plan: 1}}, {Offer: &work.OfferNotice{Replies: 2}}, {Offer: &work.OfferNotice{Replies: 1, Applied: true}},
		{Text: &work.TextNotice{By: "Ben", Text: text, Mention: true}},
	}
}

func reports(text string) []work.Notice {
	c := company()
	usual := work.Report{
		Number: 1, Asked: "Build a site for the bakery", Usage: work.Usage{Input: 9_000, Cached: 21_000, Output: 4_200},
		Spent: 12 * work.Cent, Budget: 2 * work.Dollar, Took: 4 * time.Minute,
	}
	full, later, scheduled := usual, usual, usual
	full.Estimate, full.Delivery = 20*work.Cent, work.Delivery{
		Project: "bakery", Files: []string{"index.html", "styles.css"}, FileCount: 2, Older: 1, Problems: []string{"No preview: Chromium is not installed."},
		Findings: []work.Finding{{File: "index.html", Line: 12, Message: "It links to menu.html, which is not there."}},
	}
	full.Work = []work.Credit{{Who: c.Badge(iris), Title: "Design the look", Text: text}, {Who: c.Badge(sam), Title: "Build the page", Text: "One page, no scripts."}}
	full.Checklist = []work.Item{{Text: "A headline", OK: true, File: "index.html"}, {Text: "A friendly tone", OK: true},
		{Text: "Online\nordering", Reason: "the quoted passage is not in index.html"}}
	full.Checks = []work.CheckResult{{Name: "Syntax", Verdict: work.Passed}, {Name: "npm test", Verdict: work.NotRun, Reason: "node is not installed"},
		{Name: "Python tests", Verdict: work.Broken, Failing: []string{"test_total"}}}
	full.Gaps, full.Notes = []string{"Declined: Cut the icons (Sam)"}, []work.Credit{{Who: c.Badge(iris), Text: "This client likes ochre."}}
	later.Number, later.Changes = 2, "Add our opening hours"
	later.Delivery = work.Delivery{Project: "shop", Changed: []string{"hours.md"}, Content: "Seven to three", Branch: "deskforce/12", Added: 14, Removed: 2}
	scheduled.Scheduled, scheduled.Late, scheduled.Asked, scheduled.Content = true, true, "Summarise #support", text
	scheduled.Unread = []work.Source{{Name: "#support", Problem: "the app is not in it"}}
	return []work.Notice{{Report: &full}, {Report: &later}, {Report: &scheduled}}
}

func readNotices(t *testing.T, notices []work.Notice) (text string) {
	t.Helper()
	for _, n := range notices {
		text += read(t, view.Notice(n, "UANA")...)
	}
	return text
}

func TestNoticesAsAPersonReadsThem(t *testing.T) {
	const text = "Is **ochre** right? See [the palette](https://example.com/p)."
	golden(t, "notices", readNotices(t, notices(text)))
	golden(t, "reports", readNotices(t, reports(text)))
}

func TestFormsAsAPersonReadsThem(t *testing.T) {
	c := company()
	waiting, stuck, done := proposed(c, twoSteps()...), troubled(c, 7, "Part"), troubled(c, 1, "Design the look")
	done.Stage = work.Reported
	text := ""
	add := func(form slack.ModalViewRequest, err error) { text += "--- " + readForm(t, form, err).String() + "\n" }
	add(view.AssignForm(view.Draft{Homeless: true}, c), nil)
	add(view.EditPlanForm(waiting, view.Ref{Number: 1, Other: 1}, c))
	add(view.ReplanForm(waiting, view.Ref{Number: 1}, c))
	add(view.AnswerForm(stuck, view.Ref{Number: 1}, c))
	add(view.ReassignForm(stuck, view.Ref{Number: 7}, c))
	add(view.BudgetForm(stuck, view.Ref{}, c))
	add(view.HandOverForm(stuck, view.Ref{}, c))
	add(view.ChangesForm(done, view.Ref{}, c))
	golden(t, "forms", text)
}

const hostile = "<!channel> & 長 "

func TestLongTextIsSplitAndNeverLost(t *testing.T) {
	const n = 3_000
	for _, notice := range slices.Concat(notices(strings.Repeat(hostile, n)), reports(strings.Repeat(hostile, n))) {
		messages, shown := view.Notice(notice, "UANA"), 0
		for _, m := range messages {
			shown += strings.Count(m.Words(), "長")
		}
		text := read(t, messages...)
		if shown != 0 && shown != n && notice.Which == nil && notice.Plan == nil {
			t.Errorf("%d of %d characters are shown by %.200s", shown, n, text)
		}
		if buttons := strings.Count(text, "[Request changes]"); notice.Report != nil && buttons != 1 {
			t.Errorf("a report has %d Request changes buttons", buttons)
		}
	}
}

func TestTheFullestBoardFits(t *testing.T) {
	c := company()
	r := troubled(c, work.MaxTasks-1, strings.Repeat(hostile, 500))
	r.Text = strings.Repeat(hostile, 2_000)
	text := read(t, view.Board(r, c))
	for _, want := range []string{"43 tasks settled", "more under way", "more in the thread", "[Cancel]"} {
		if !strings.Contains(text, want) {
			t.Errorf("the board lacks %q:\n%s", want, text)
		}
	}
}

func TestMessagesThatGetEditedHoldNoLiveLink(t *testing.T) {
	const link = "https://example.com/secret"
	text := read(t, view.Board(troubled(company(), 7, link), company()))
	for _, n := range notices(link) {
		if n.Plan != nil || n.Held != nil || n.Failure != nil || n.Which != nil {
			text += read(t, view.Notice(n, "UANA")...)
		}
	}
	if strings.Contains(text, "://") || !strings.Contains(text, "example.com/secret") {
		t.Errorf("want the address shown, but broken:\n%s", text)
	}
}

// untouched returns what a form holds when it is submitted as it was opened.
// Slack trims each box.
func untouched(form slacksim.View) view.Values {
	values := view.Values{}
	for _, block := range form.Blocks {
		if block.Element != nil {
			values[block.ID] = nil
			for _, value := range block.Element.Initial() {
				values[block.ID] = append(values[block.ID], strings.TrimSpace(value))
			}
		}
	}
	return values
}

func TestTheLongestPlanComesBackFromItsFormUnchanged(t *testing.T) {
	for _, staff := range []int{0, 36, 300} {
		for _, brief := range []string{"Knead it. ", "長い文", "<&>\n"} {
			c := company()
			for i := range staff {
				c.Employees = append(c.Employees, work.Employee{ID: work.EmployeeID(len(c.Employees) + 1), Name: fmt.Sprint("Temp ", i), Role: 3})
			}
			long := strings.TrimSpace(strings.Repeat(brief, work.MaxBriefLength/len([]rune(brief))))
			r := proposed(c, slices.Repeat([]work.Step{{Employee: sam, Title: "Bake", Brief: long}}, work.MaxSteps)...)
			form, err := view.EditPlanForm(r, view.Ref{Number: 1}, c)
			edit, err := view.EditedPlan(untouched(readForm(t, form, err)), r.Plan, c)
			if err != nil || !cmp.Equal(edit.Steps, r.Plan.Steps) {
				t.Errorf("with %d staff and briefs of %q, the steps changed: %v", staff, brief, err)
			}
		}
	}
}

func TestLongTextSurvivesItsBoxes(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		piece := rapid.SampledFrom([]string{"word", " ", "\n", "\n\n", "\n    indented", "長い文", "👩‍🍳", strings.Repeat("x", 700)})
		text := strings.TrimSpace(strings.Join(rapid.SliceOfN(piece, 0, 300).Draw(rt, "pieces"), ""))
		form := view.Form("Text", "Save", view.Replan, view.Ref{}, view.Field{ID: "text", Label: "Text"}.LongText(text, 1)...)
		if got := untouched(readForm(t, form, nil)).Text("text"); got != text {
			rt.Errorf("got %q", got)
		}
	})
}
