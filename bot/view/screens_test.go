package view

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

	"deskforce/bot/slacksim"
	"deskforce/bot/typed"
	"deskforce/office/work"
)

// A deskFixture fills every view of the desk: with a small bakery, or with as
// much as a view can be given, all of it as long and as hostile as it may be.
type deskFixture struct {
	worst bool
	now   time.Time
	c     *work.Company
}

func newDeskFixture(worst bool) deskFixture {
	f := deskFixture{worst: worst, now: time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)}
	f.c = f.company()
	return f
}

func (f deskFixture) text(usual string, most int) string {
	if !f.worst {
		return usual
	}
	return string([]rune(strings.Repeat("<!here> & 長い文 https://a.example/ ``` ", most/30+1))[:most])
}

func (f deskFixture) count(usual, most int) int {
	if f.worst {
		return most
	}
	return usual
}

func (f deskFixture) company() *work.Company {
	c := &work.Company{
		Handbook: f.text("We are a bakery in Leith. Spell it colour.\n\nNever promise delivery times.", work.MaxHandbookLength),
		Settings: work.Settings{PlanFirst: true, Budget: 2 * work.Dollar, MonthlyCap: 100 * work.Dollar, Everyone: true, Denied: []string{"U0BEN"}},
		Desks:    []work.RoleID{1, 0},
	}
	for i := range f.count(3, work.MaxRoles) {
		c.Roles = append(c.Roles, work.Role{
			ID: work.RoleID(i + 1), Name: f.text([]string{"CEO", "Designer", "DevOps"}[i%3], work.MaxNameLength), Rank: i,
			Instructions: f.text("You do this job with care, and say what you are unsure of.", work.MaxInstructionsLength),
		})
	}
	for i := range f.count(2, 100) {
		c.Employees = append(c.Employees, work.Employee{
			ID: work.EmployeeID(i + 1), Name: f.text([]string{"Maya", "Iris"}[i%2], work.MaxNameLength), Avatar: []string{":compass:", ":art:"}[i%2],
			Role: work.RoleID(i%len(c.Roles) + 1), Model: f.text([]string{"", "ollama/llama"}[i%2], 200),
		})
		c.Settings.Allowed = append(c.Settings.Allowed, fmt.Sprint("U0GUEST", i))
	}
	return c
}

func deskPage[T any](f deskFixture, item func(i int) T) work.Page[T] {
	var all []T
	for i := range f.count(2, 30) {
		all = append(all, item(i))
	}
	return work.PageOf(all, f.count(0, 1))
}

func (f deskFixture) request(i int, asking bool) *work.Request {
	r := &work.Request{
		ID: work.RequestID(i + 1), Text: f.text([]string{"Build a site for the bakery", "Write the spring menu"}[i%2], 400),
		Client: "U0ANA", Budget: 2 * work.Dollar, Spent: 12 * work.Cent,
	}
	c := f.c
	r.Start(1, f.now)
	r.Opened()
	r.Advance(c)
	if asking {
		r.Ask(r.Rounds[0], f.text("Which colour do you like?", 3000), c)
		for range f.count(0, 5) {
			r.Tasks = append(r.Tasks, &work.Task{State: work.Held, Step: work.Step{Employee: 2, Title: f.text("", 120), Breach: f.text("", 500)}})
		}
	}
	return r
}

func (f deskFixture) desk() Agenda {
	return Agenda{Company: f.c, Links: map[work.RequestID]string{1: "https://acme.slack.example/archives/C0GENERAL/p1"}, Agenda: work.Agenda{
		Person: "U0ANA", Admin: true, Paused: f.worst, Elsewhere: 1, Spent: 3412 * work.Cent, Cap: 100 * work.Dollar,
		Waiting: deskPage(f, func(i int) *work.Request { return f.request(i, true) }),
		Running: deskPage(f, func(i int) *work.Request { return f.request(i, false) }),
	}}
}

func (f deskFixture) template(i int) *work.Template {
	t := &work.Template{
		ID: work.TemplateID(i + 1), Name: f.text([]string{"Support summary", "Price list"}[i%2], work.MaxTemplateNameLength), Creator: "U0ANA",
		Text: f.text("Summarise what is new, with links", work.MaxRequestLength), Room: work.Room{ID: "C0GENERAL"},
		Schedule: work.Schedule{Line: "0 9 * * 1-5", Zone: "America/New_York"},
	}
	if i%2 == 1 {
		t.Schedule.Suspended = "its creator is no longer a client"
	}
	return t
}

func (f deskFixture) costs() work.Costs {
	costs := work.Costs{Month: f.now, Spent: 3412 * work.Cent, Cap: 100 * work.Dollar, By: map[work.Dimension][]work.CostLine{}}
	for d, name := range map[work.Dimension]string{
		work.ByDay: "2027-03-01", work.ByPerson: "Ana", work.ByProject: "bakery", work.ByTemplate: "Support summary", work.ByEmployee: "Maya", work.ByModel: "custom/big",
	} {
		line := work.CostLine{Name: f.text(name, 200), Assumed: d == work.ByModel, Total: work.Total{Cost: costs.Spent}}
		if d == work.ByEmployee || d == work.ByModel {
			line.Tasks, line.Rework = 40, 3
		}
		costs.By[d] = slices.Repeat([]work.CostLine{line}, f.count(1, 1000))
	}
	return costs
}

func (f deskFixture) history() work.History {
	entries := deskPage(f, func(i int) work.HistoryEntry {
		return work.HistoryEntry{
			TaskRef: work.TaskRef{Request: 1, Task: work.TaskID(i + 1)}, Title: f.text([]string{"Choose colours and type", "Draft the words"}[i%2], 120),
			Who: []work.Badge{f.c.Badge(2)}, When: f.now, Paths: slices.Repeat([]string{f.text("styles.css", 250)}, f.count(1, 50)), Undone: i == 1,
		}
	})
	return work.History{Project: "bakery", Entries: entries.Items, Older: work.TaskRef{Request: 1, Task: 1}, Hidden: 1}
}

func (f deskFixture) floor() map[work.EmployeeID]work.Presence {
	return map[work.EmployeeID]work.Presence{1: {Pose: work.AtWork}}
}

func (f deskFixture) screens() map[string]Screen {
	c, leads := f.c, work.Room{ID: "C0LEADS", Private: true}
	notes := deskPage(f, func(i int) work.Note {
		return work.Note{Text: f.text("Ana prefers short pages.", work.MaxNoteLength), Employee: 2, Created: f.now, Room: work.Room{ID: leads.ID, Private: i == 1}}
	})
	projects := deskPage(f, func(i int) *work.Project {
		return []*work.Project{{Name: "bakery", Created: f.now}, {Name: "shop", Created: f.now, Room: leads, Remote: f.text("git@git.example:acme/shop.git", 900)}}[i%2]
	})
	files := deskPage(f, func(i int) work.File {
		return work.File{Path: f.text([]string{"index.html", "logo.png"}[i%2], 900), Size: 800 + int64(i)*1_500_000}
	})
	forecast := work.Forecast{Runs: []time.Time{f.now, f.now.AddDate(0, 0, 1), f.now.AddDate(0, 0, 2)}, PerMonth: 22, PerRun: 9 * work.Cent, Assumed: true}
	diff := f.text("--- a/styles.css\n+++ b/styles.css\n@@ -1 +1 @@\n-a { color: red }\n+a { color: teal }\n", 50_000)
	return map[string]Screen{
		"status": StatusScreen(f.desk()), "help": HelpScreen(""), "help for a command": HelpScreen("Schedule"),
		"team": TeamScreen(c, 0, "custom/big", true).Noted("Saved."), "team, for a client": TeamScreen(c, 0, "custom/big", false),
		"roles": RolesScreen(c, 1, true), "floor": FloorScreen(c, f.floor(), leads, true),
		"knowledge": KnowledgeScreen(c, notes, 3, true), "handbook": HandbookScreen(c, 1, true),
		"settings": SettingsScreen(c.Settings, f.tariff(), true), "clients": ClientsScreen(c.Settings, 1),
		"projects": ProjectsScreen(projects, true), "files": FilesScreen(work.Listing{Project: "bakery", Files: files, Branch: work.BranchRef{Request: 7, Name: "deskforce/7-bakery"}, Others: []work.BranchRef{{Name: "main"}}}),
		"history": HistoryScreen(f.history(), 0), "diff": DiffScreen(f.text("Choose colours and type", 120), diff),
		"templates": TemplatesScreen(deskPage(f, f.template), "U0ANA", false), "scheduled": SavedTemplate(f.template(0), forecast),
		"costs": CostsScreen(f.costs(), false),
	}
}

func (f deskFixture) tariff() Tariff {
	return Tariff{Model: f.text("custom/big", 200), Price: work.Price{Input: 10 * work.Dollar, Output: 50 * work.Dollar}, Assumed: true}
}

func (f deskFixture) forms() map[string]slack.ModalViewRequest {
	c := f.c
	return map[string]slack.ModalViewRequest{
		"hire": EmployeeForm(c, work.Employee{}, 0, "custom/big"), "employee": EmployeeForm(c, c.Employee(2), 0, "custom/big"),
		"role": RoleForm(c.Role(2), 0), "desk": DeskForm(c), "handbook": HandbookForm(c.Handbook, Ref{}),
		"settings": SettingsForm(c.Settings, "custom/big"), "allow": AdmitForm(Ref{Number: 1}), "price": PriceForm(f.tariff()),
		"repository": ProjectForm("", "", "C0GENERAL"), "template": TemplateForm(f.template(0), c, Ref{Number: 1}),
	}
}

func (f deskFixture) digest() []Message {
	list := func(count int, wait work.WaitKind) work.DigestList {
		line := work.DigestLine{Title: f.text("Build a site for the bakery", 80), Client: f.text("Ana", 80), Spent: 12 * work.Cent, Wait: wait}
		return work.DigestList{Count: f.count(count, 1000), Lines: slices.Repeat([]work.DigestLine{line}, f.count(1, 8))}
	}
	return digest(&work.Digest{
		Since: f.now, Delivered: list(3, ""), Running: list(1, ""), Waiting: list(1, work.WaitPlan),
		Spent: 80 * work.Cent, Month: 3412 * work.Cent, Cap: 100 * work.Dollar,
	})
}

// read holds every view of the desk to Slack's limits, and returns each as a person reads it.
func (f deskFixture) read(t *testing.T) (views []string) {
	wire := func(v any) []byte {
		data, err := json.Marshal(v)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	surface := func(name string, v any) string {
		parsed, err := slacksim.ParseView(wire(v))
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
		return fmt.Sprintf("=== %s\n%s\n", name, parsed)
	}
	messages := func(name string, all []Message) {
		for _, m := range all {
			blocks, err := slacksim.ParseBlocks(wire(m.Blocks), slacksim.InMessage)
			if err != nil || len(all) > f.count(1, 4) {
				t.Errorf("%s, in %d messages: %v", name, len(all), err)
			}
			views = append(views, fmt.Sprintf("=== %s\n%s\n", name, slacksim.Render(blocks)))
		}
	}
	for name, s := range f.screens() {
		surface(name, s.Modal())
		messages(name, s.Messages())
	}
	for name, form := range f.forms() {
		views = append(views, surface("form: "+name, form))
	}
	messages("digest", f.digest())
	views = append(views,
		surface("home", Home(f.desk(), f.floor(), "F0FLOORPLAN")),
		surface("home, for a stranger", ClosedHome("You are not one of this office's clients yet.", []work.Person{{ID: "U0ANA"}})))
	slices.Sort(views)
	return views
}

func TestTheDeskAsAPersonReadsIt(t *testing.T) {
	got := strings.Join(newDeskFixture(false).read(t), "\n")
	path := filepath.Join("testdata", "desk.txt")
	if update := flag.Lookup("update"); update != nil && update.Value.String() == "true" {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
		t.Errorf("%s (refresh it with -update): %v\n%s", path, err, diff)
	}
}

func TestTheFullestDeskFitsSlackAndStaysText(t *testing.T) {
	f := newDeskFixture(true)
	f.read(t)
	all := [][]slack.Block{Home(f.desk(), f.floor(), "").Blocks.BlockSet}
	for _, s := range f.screens() {
		all = append(all, s.Blocks)
	}
	for _, m := range f.digest() {
		all = append(all, m.Blocks)
	}
	for _, blocks := range all {
		for _, block := range blocks {
			if s, ok := block.(*slack.SectionBlock); ok && (strings.Contains(s.Text.Text, "<!here") || strings.Contains(s.Text.Text, "://a.example")) {
				t.Errorf("a mention or a link is live in:\n%.500s", s.Text.Text)
			}
		}
	}
}

func TestCostsShowsTenLinesOfAList(t *testing.T) {
	costs := work.Costs{By: map[work.Dimension][]work.CostLine{work.ByEmployee: slices.Repeat([]work.CostLine{{Name: "Sam"}}, 12)}}
	text := CostsScreen(costs, false).Messages()[0].Words()
	if strings.Count(text, "Sam · 0 reworked") != 10 || !strings.Contains(text, "and 2 more") {
		t.Errorf("want ten lines with their rework, and two more:\n%s", text)
	}
}

func TestEveryCommandHasItsHelp(t *testing.T) {
	explained := []string{"help"} // by the first screen
	for _, entry := range commandHelp() {
		explained = append(explained, strings.Fields(entry[0])...)
	}
	if got, want := slices.Sorted(slices.Values(explained)), slices.Sorted(slices.Values(typed.Verbs())); !slices.Equal(got, want) {
		t.Errorf("there is help for %v, and the commands are %v", got, want)
	}
}

func TestTheMonthlyCapIsNotLaidAtTheClientsDoor(t *testing.T) {
	for state, want := range map[work.RoundState]string{work.Capped: "waiting on an admin", work.Unfunded: "waiting on Ben"} {
		r := &work.Request{ClientName: "Ben", Rounds: []*work.Round{{ID: 1, Task: 1, State: state}}}
		r.Start(1, time.Time{})
		r.Opened()
		if got := progressOf(r); got != want {
			t.Errorf("a request that is %s is %q, want %q", state, got, want)
		}
	}
}
