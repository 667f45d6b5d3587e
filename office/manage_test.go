package office_test

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"deskforce/office"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
	"deskforce/storage"
)

// refusedAt checks that an error is a refusal of a field, or with "" of none, that says something.
func (g *rig) refusedAt(err error, field, says string) {
	g.t.Helper()
	if refusal, ok := errors.AsType[*work.Refusal](err); !ok || refusal.Field != field || !strings.Contains(refusal.Text, says) {
		g.t.Errorf("got %#v, want a refusal at %q that says %q", err, field, says)
	}
}

func onlyError[T any](_ T, err error) error { return err }

func TestAHireIsCheckedFieldByField(t *testing.T) {
	g := newRig(t, nil)
	for _, c := range []struct {
		office.Profile
		field, says string
	}{
		{office.Profile{Name: " MAYA ", Role: "QA"}, "name", "Maya already works here"},
		{office.Profile{Name: "Dr: No", Role: "QA"}, "name", "colons"},
		{office.Profile{Name: "Smith, Jo", Role: "QA"}, "name", "commas"},
		{office.Profile{Name: "*Jo*", Role: "QA"}, "name", "formatting"},
		{office.Profile{Name: "Aside", Role: "QA"}, "name", "could not start"},
		{office.Profile{Name: "…", Role: "QA"}, "name", "letter or digit"},
		{office.Profile{Name: strings.Repeat("a", 41), Role: "QA"}, "name", "limit is 40"},
		{office.Profile{Name: "Jo", Role: "Baker"}, "role", "CEO, Tech Lead"},
		{office.Profile{Name: "Jo", Role: "QA", Model: "nonsense"}, "model", "provider/model"},
		{office.Profile{Name: "Jo", Role: "QA", Avatar: "<!here>"}, "avatar", "one emoji"},
	} {
		g.refusedAt(onlyError(g.SaveEmployee(ada, 0, c.Profile)), c.field, c.says)
	}
	g.ok(onlyError(g.LetGo(ada, 1)))
	e, err := g.SaveEmployee(ada, 0, office.Profile{Name: "@maya\n Two", Role: "junior  DEV", Model: "Custom/cheap"})
	if want := (work.Employee{ID: 8, Name: "maya Two", Avatar: ":fox_face:", Role: 8, Model: "custom/cheap"}); err != nil || e != want {
		t.Errorf("hired %+v, %v", e, err)
	}
	g.refusedAt(onlyError(g.SaveEmployee(ada, 1, office.Profile{Name: "Maya", Role: "CEO"})), "", "no longer works here")
}

func TestOnlyAdminsManageAndOnlyClientsLook(t *testing.T) {
	g := newRig(t, nil)
	look := func() []error {
		return []error{
			onlyError(g.Agenda(bea, 0, 0)), onlyError(g.Notes(bea, 0)), onlyError(g.Projects(bea, 0)), onlyError(g.Templates(bea, 0)),
			onlyError(g.Costs(bea, false)), g.PostDigest(bea, general), onlyError(g.ScheduleDigest(bea, general, "0 9 1 1 *")),
			onlyError(g.SaveTemplate(bea, office.Recipe{Order: office.Order{Message: saying("Report"), Room: general}})),
		}
	}
	for _, err := range look() {
		g.refusedAt(err, "", "not one of this office's clients")
	}
	g.ok(g.Configure(ada, func(s *work.Settings) { s.Everyone = true }))
	g.ok(errors.Join(look()...))
	for _, err := range []error{
		onlyError(g.SaveEmployee(bea, 0, office.Profile{Name: "Jo", Role: "QA"})), onlyError(g.LetGo(bea, 1)), g.GiveDesk(bea, 0, 1),
		onlyError(g.SaveRole(bea, work.Role{Name: "Baker", Instructions: "Bake."})), onlyError(g.RemoveRole(bea, 4)), onlyError(g.SetHandbook(bea, "Mine")),
		g.Configure(bea, func(*work.Settings) {}), g.Admit(bea, true, nil), onlyError(g.SetPrice(bea, scripted, work.Price{})),
		onlyError(g.AddProject(t.Context(), bea, general, "site", g.dir)),
	} {
		g.refusedAt(err, "", "Only an admin")
	}
	g.ok(g.Admit(ada, false, []work.Person{bea.Person}))
	g.refusedAt(look()[0], "", "not one of this office's clients")
	g.refusedAt(g.Admit(ada, false, []work.Person{ada.Person}), "people", "always clients")
	g.refusedAt(g.Admit(ada, true, []work.Person{{ID: "UX", Outsider: true}}), "people", "not a member")
}

func TestUndoKeepsLaterWorkOrNamesTheConflict(t *testing.T) {
	g := newRig(t, nil)
	write := func(path, content string) work.TaskRef {
		g.models.SetScript(func(mt.Call) mt.Reply { return finishing(naming("site"), mt.Write(path, content)) })
		order := office.Order{Message: saying("Write " + path), PlanFirst: new(false)}
		if _, err := os.Stat(g.path("site")); err == nil {
			order.Project = "site"
		}
		id := g.order(order)
		g.report(id)
		return work.TaskRef{Request: id, Task: 1}
	}
	first, second := write("a.txt", "one"), write("a.txt", "two")
	for n := range 10 {
		write(fmt.Sprintf("%d.txt", n), "later")
	}
	g.refusedAt(onlyError(g.Undo(ada, first)), "", "same parts of a.txt")
	g.ok(g.Admit(ada, true, []work.Person{bea.Person}))
	g.refusedAt(onlyError(g.Undo(bea, second)), "", "this request's client")

	g.models.SetScript(nil)
	active := g.order(office.Order{Message: saying("Plan more"), Project: "site"})
	g.refusedAt(onlyError(g.Undo(ada, second)), "", "A request is active")
	g.ok(g.Cancel(ada, active))
	g.idle(active)

	g.ok(onlyError(g.Undo(ada, second)))
	g.refusedAt(onlyError(g.Undo(ada, second)), "", "already been undone")
	if a, later := g.file("site", "a.txt"), g.file("site", "9.txt"); a != "one" || later != "later" {
		t.Errorf("a.txt is %q and 9.txt is %q", a, later)
	}
	newest, err := g.History(ada, "SITE", work.TaskRef{})
	g.ok(err)
	older, err := g.History(ada, "site", newest.Older)
	if err != nil || len(newest.Entries) != 10 || len(older.Entries) != 2 || !older.Entries[0].Undone || older.Older != (work.TaskRef{}) {
		t.Errorf("history is %+v and then %+v, %v", newest, older, err)
	}
}

func TestPrivateWorkShowsElsewhereInTotalsAlone(t *testing.T) {
	g := newRig(t, turns{
		"Maya": {finishing(naming("secret-site"), mt.Write("a.txt", "a"), mt.Tool("save_note", "text", "A secret lesson."))},
		"plan": planOf(mt.NewStep("Sam", "A secret step", "b.txt")),
	}.script)
	leads, insider := work.Room{ID: "CLEADS", Private: true}, ada
	insider.Rooms = []string{leads.ID}
	recipe := office.Recipe{Order: office.Order{Message: saying("A secret job"), Room: leads}}
	template, err := g.SaveTemplate(insider, recipe)
	g.ok(errors.Join(err, onlyError(g.TrialRun(insider, template.ID))))
	g.report(1)
	g.waiting(g.order(office.Order{Message: saying("A secret plan"), Room: leads}), work.WaitPlan)

	views := func(a office.Actor) []string {
		var all []string
		add := func(v any, err error) {
			g.ok(err)
			all = append(all, asJSON(t, v))
		}
		add(g.Agenda(a, 0, 0))
		add(g.Notes(a, 0))
		add(g.Projects(a, 0))
		add(g.Templates(a, 0))
		add(g.Costs(a, false))
		return all
	}
	for _, view := range views(insider) {
		g.has(view, "secret")
	}
	g.lacks(strings.Join(views(ada), "\n"), "secret")
	g.has(strings.Join(views(ada), "\n"), `"Elsewhere":1`, "(private work)")

	presences, err := g.Presences(work.Sight{Public: true})
	if want := (work.Presence{Pose: work.OnHold, Tasks: 1}); err != nil || presences[1] != want {
		t.Errorf("the floor shows %+v, %v", presences, err)
	}
	g.ok(errors.Join(g.PostDigest(insider, general), g.PostDigest(insider, leads)))
	digests := g.notices(0)
	g.has(asJSON(t, digests[0]), `"delivered":{"count":1}`, `"waiting":{"count":1}`)
	g.has(asJSON(t, digests[1]), "A secret job", "A secret plan")

	recipe.Template, recipe.Room = template.ID, general
	g.refusedAt(onlyError(g.SaveTemplate(insider, recipe)), "channel", "stays in its own conversation")
	g.refusedAt(g.RunTemplate(insider, template.ID, general, ""), "", "cannot be used here")
	g.refusedAt(onlyError(g.TemplateNamed(insider, template.Name, general)), "", "no template")
	g.refusedAt(onlyError(g.TrialRun(ada, template.ID)), "", "conversation that you are not in")
	g.refusedAt(onlyError(g.Files(ada, "secret-site", 0, 0)), "", "no project")
	g.refusedAt(g.DeleteNote(ada, 1, 1), "", "conversation that you are not in")
}

func asJSON(t *testing.T, v any) string {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestNoCellOfTheCostsRunsInASpreadsheet(t *testing.T) {
	g := newRig(t, nil)
	names := []string{"=1+1", "+2", "-3", "@SUM(A1)", " =4", "a;=5", "＝6"}
	g.ok(g.db.Write(func(tx *storage.Tx) (err error) {
		for _, name := range names {
			err = errors.Join(err, tx.AddTotals(work.Month(time.Now()), work.Total{Dimension: work.ByModel, Key: name, Cost: work.Dollar, Tasks: 4}))
		}
		return err
	}))
	costs, err := g.Costs(ada, false)
	g.ok(err)
	file, err := office.CostsCSV(costs)
	g.ok(err)
	rows, err := csv.NewReader(strings.NewReader(string(file.Data))).ReadAll()
	g.ok(err)
	for _, cell := range []string{"'=1+1", "'+2", "'-3", "'@SUM(A1)", "' =4", "a;'=5", "'＝6"} {
		want := []string{"model", cell, "1.00", "0", "4", "0", "0.25", "assumed"}
		if !slices.ContainsFunc(rows, func(row []string) bool { return slices.Equal(row, want) }) {
			t.Errorf("no row %q in %q", want, rows)
		}
	}
}
