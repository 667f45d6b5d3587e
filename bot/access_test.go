package bot_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/slack-go/slack"

	"deskforce/bot/bottest"
	"deskforce/bot/frontdesk"
	"deskforce/bot/slacksim"
	"deskforce/bot/typed"
	"deskforce/bot/view"
	"deskforce/office"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
	"deskforce/storage"
)

// A clearance is the least that someone must be for a door to open to them.
type clearance int

const (
	forAnyone  clearance = iota
	forClients           // any client
	forOwner             // the client whose request or template it is
	forAdmins
)

// A door is one way into the office.
type door struct {
	kind   string // command, click, form, reply, mention or shortcut
	text   string // what is typed, or the action
	ref    view.Ref
	values []string // of a form: ids and values in turn
	need   clearance
}

// What the doors refer to. Ben made all of it, in the channel under test.
const (
	doorReported work.RequestID = 1 // with the project "poem", and a note
	doorProposed work.RequestID = 2
	doorTemplate                = 1 // "Daily"
	doorNobody                  = 99
)

// doors is the table of who may. Where a change would spoil the next row, it is
// aimed at something that is not there, which is looked for only after the
// person has been authorised.
func doors() (all []door) {
	commands := func(need clearance, texts ...string) {
		for _, text := range texts {
			all = append(all, door{kind: "command", text: text, need: need})
		}
	}
	clicks := func(need clearance, ref view.Ref, actions ...view.Action) {
		for _, action := range actions {
			all = append(all, door{kind: "click", text: string(action), ref: ref, need: need})
		}
	}
	form := func(need clearance, ref view.Ref, action view.Action, values ...string) {
		all = append(all, door{"form", string(action), ref, values, need})
	}
	none, template := view.Ref{}, view.Ref{Number: doorTemplate}
	reported, proposed := view.Ref{Request: doorReported, Number: 1}, view.Ref{Request: doorProposed, Number: 1}

	commands(forAnyone, "help")
	commands(forClients, "assign A question", "status", "team", "roles", "floor", "knowledge", "handbook", "projects", "history poem",
		"templates", "run Daily", "schedule every day at 9am A question", "digest", "costs", "settings", "checks")
	commands(forAdmins, "hire Zoe --role QA", "handbook set Be kind", "projects add shop", "price custom/other 1 2", "checks off",
		"allow", "allow @Zed", "deny @Zed", "deny everyone", "pause", "resume")

	commands(forClients, "connections")
	commands(forAdmins, "connections allow tracker everyone", "connections never tracker/file", "connections allow tracker/file for Daily")
	clicks(forClients, none, view.ShowConnections)
	clicks(forAdmins, view.Ref{Name: "tracker/file"}, view.SetPermission)
	clicks(forAdmins, reported, view.AllowForSchedule)
	clicks(forOwner, reported, view.ApproveCall, view.DeclineCall)

	clicks(forAnyone, none, view.ShowHelp)
	clicks(forClients, none, view.Assign, view.AssignMessage, view.ShowStatus, view.ShowTeam, view.ShowRoles, view.ShowKnowledge, view.ShowHandbook,
		view.ShowProjects, view.ShowTemplates, view.ShowSettings, view.ShowCosts, view.ShowFloor, view.EditTemplate)
	clicks(forClients, view.Ref{Name: "poem"}, view.ShowFiles, view.Download, view.History)
	clicks(forClients, reported, view.Details, view.Diff, view.SaveTemplate, view.Answer, view.Sort, view.SendToTeam, view.ConfirmCommand)
	clicks(forClients, template, view.RunTemplate, view.TrialRun)
	clicks(forAdmins, none, view.EditEmployee, view.EditRole, view.GiveDesk, view.EditHandbook, view.DraftHandbook, view.RestoreHandbook, view.EditSettings, view.ShowClients,
		view.SetPaused, view.SetEveryone, view.Admit, view.SetPrice, view.AddProject)
	clicks(forAdmins, view.Ref{Number: doorNobody}, view.LetGo, view.RemoveRole)

	form(forClients, none, view.Assign, "request", "A question", "employee", "Maya")
	form(forClients, view.Ref{Name: "1.000001"}, view.AssignMessage, "request", "A question", "employee", "Maya")
	form(forClients, proposed, view.Answer, "text", "Warm")
	form(forClients, none, view.EditTemplate, "request", "A question")
	form(forAdmins, none, view.EditEmployee, "name", "Yan", "role", "1")
	form(forAdmins, none, view.EditRole, "name", "Baker", "rank", "2", "instructions", "Bake.")
	form(forAdmins, none, view.GiveDesk, "from", "0", "to", "1")
	form(forAdmins, none, view.EditHandbook, "handbook", "Be brief")
	form(forAdmins, none, view.EditSettings, "budget", "3", "cap", "200")
	form(forAdmins, view.Ref{Number: 1}, view.Admit, "people", "U0ZED")
	form(forAdmins, none, view.SetPrice, "model", "custom/other", "input", "1", "output", "2")
	form(forAdmins, none, view.AddProject, "name", "poem", "address", "nowhere")

	all = append(all, door{kind: "reply", text: "Maya: shorter", need: forClients}, door{kind: "mention", text: "A question", need: forClients},
		door{kind: "shortcut", need: forClients})

	clicks(forOwner, proposed, view.EditPlan, view.AddStep, view.Replan, view.Reassign, view.AddBudget, view.HandOver, view.Approve,
		view.ReplanNow, view.AllowHeld, view.Decline, view.Retry, view.Skip, view.ConfirmProject, view.WrapUp, view.Cancel)
	clicks(forOwner, reported, view.Changes, view.Apply, view.Discard, view.Push, view.DeleteNote, view.RestoreNote, view.Undo)
	clicks(forOwner, view.Ref{Name: "poem"}, view.ShareProject)
	clicks(forOwner, reported, view.OpenPull, view.DealWithFeedback, view.BringUpToDate, view.SetUnaided)
	form(forOwner, reported, view.OpenPull, "title", "A poem")
	form(forOwner, proposed, view.EditPlan, "budget", "3")
	form(forOwner, proposed, view.Replan, "text", "Smaller")
	form(forOwner, proposed, view.Reassign, "employee", "Kit")
	form(forOwner, proposed, view.AddBudget, "budget", "1")
	form(forOwner, proposed, view.HandOver, "person", "U0BEN")
	clicks(forOwner, reported, view.TryModel)
	form(forOwner, reported, view.TryModel, "model", "nobody/nothing", "budget", "1")
	form(forOwner, reported, view.Changes, "text", "Longer")
	clicks(forOwner, template, view.EditTemplate)
	form(forOwner, template, view.EditTemplate, "request", "Another question")
	clicks(forOwner, template, view.DeleteTemplate)
	return all
}

func (d door) String() string { return fmt.Sprintf("%s %q %v", d.kind, d.text, d.ref) }

func TestEveryRouteIsInTheAccessTable(t *testing.T) {
	var covered []string
	for _, d := range doors() {
		switch d.kind {
		case "command":
			command, err := typed.Parse(strings.ReplaceAll(d.text, "@Zed", "<@U0ZED>"), nil)
			if err != nil {
				t.Fatalf("%v: %v", d, err)
			}
			covered = append(covered, "command "+reflect.TypeOf(command).Name())
		case "click", "form":
			covered = append(covered, d.kind+" "+d.text)
		}
	}
	slices.Sort(covered)
	if diff := cmp.Diff(frontdesk.New(frontdesk.Config{}).Routes(), slices.Compact(covered)); diff != "" {
		t.Errorf("give each route a row in doors (-routed +in the table):\n%s", diff)
	}
}

// A lobby is an office in which anyone can be made to try any door, whether or
// not the app ever showed it to them.
type lobby struct {
	*bottest.Story
	t       *testing.T
	channel *slacksim.Channel
	board   slacksim.Message
	button  slacksim.Control // in the channel
	onHome  slacksim.Control
	form    atomic.Pointer[string] // to be shown in place of the next modal
}

func newLobby(t *testing.T, kind slacksim.Kind) *lobby {
	t.Parallel()
	l := &lobby{t: t, Story: bottest.Start(t, func(c mt.Call) mt.Reply {
		switch c.Request {
		case int64(doorReported):
			return mt.Use(mt.Tool("name_project", "name", "poem"), mt.Write("poem.md", "Crumb\n"), mt.Tool("save_note", "text", "Rhyme."), mt.Finish("Done."))
		case int64(doorProposed):
			return mt.Standard(c)
		}
		return mt.Use(mt.Finish("An answer."))
	})}
	var cancel context.CancelFunc
	l.Ctx, cancel = context.WithTimeout(context.Background(), 5*time.Minute) // hundreds of tries take longer than a story
	t.Cleanup(cancel)
	l.AddPerson("Zed", slacksim.Member, "")
	l.channel = l.AddChannel("lobby", kind, l.App, l.Admin, l.Member, l.Member2, l.Guest)
	l.Alter(func(c *work.Company) { c.Settings.Allowed = []string{l.Member.ID, l.Member2.ID} })
	l.Assign(l.Member, l.channel, "--to Cora --no-plan Write a poem")
	l.board = l.Assign(l.Member, l.channel, "Build a site")
	l.button = l.board.Controls()[0]
	_, err := l.Office.SaveTemplate(office.Actor{Person: work.Person{ID: l.Member.ID}, Rooms: []string{l.channel.ID}}, office.Recipe{Name: "Daily", Order: office.Order{
		Message: office.Message{Text: "A question"}, Room: work.Room{ID: l.channel.ID, Private: kind == slacksim.Private, Shared: kind == slacksim.Shared},
	}})
	l.OK(err)
	l.Admin.OpenHome()
	home, err := l.Admin.WaitHome(l.Ctx, "[Assign]")
	l.OK(err)
	l.onHome, _ = home.Find("Assign")
	l.Intercept("views.open", func(c slacksim.Call) (outcome slacksim.Outcome) {
		if form := l.form.Swap(nil); form != nil {
			c.Args.Set("view", *form)
		}
		return outcome
	})
	l.Pass(time.Hour) // so that Home counts as closed, and its floorplan is not redrawn
	l.Settle()
	return l
}

func (l *lobby) press(p *slacksim.Person, c slacksim.Control, action string, ref view.Ref) {
	c.Element.ActionID, c.Element.Value = action, ref.String()
	l.OK(p.Press(l.Ctx, c))
}

// submit has someone open the help from Home, shows them a door's form instead,
// already filled in, and has them submit it.
func (l *lobby) submit(p *slacksim.Person, d door, channel string) map[string]string {
	blocks := []slack.Block{view.Field{ID: "channel", Label: "channel", Optional: true}.Text(channel)}
	for i := 0; i < len(d.values); i += 2 {
		blocks = append(blocks, view.Field{ID: d.values[i], Label: d.values[i]}.Text(d.values[i+1]))
	}
	form := view.Form("Door", "Submit", view.Action(d.text), d.ref, blocks...)
	form.PrivateMetadata = fmt.Sprintf(`{"ref":%s,"channel":%q}`, d.ref, channel)
	wire, err := json.Marshal(form)
	l.OK(err)
	l.form.Store(new(string(wire)))
	l.press(p, l.onHome, string(view.ShowHelp), view.Ref{})
	return l.Try(p, slacksim.Fill("channel", channel))
}

// try has someone try a door, in the channel or else from Home. It returns what
// they alone were shown, and what others could see too.
func (l *lobby) try(p *slacksim.Person, d door, inChannel bool) (private, public string) {
	before := len(l.Messages())
	switch {
	case d.kind == "mention" || d.kind == "command" && p == l.Outsider: // to whom Slack gives no slash commands
		p.Say(l.channel, "@Deskforce "+d.text)
	case d.kind == "command":
		l.Command(p, l.channel, d.text)
	case d.kind == "reply":
		p.Reply(l.board, d.text)
	case d.kind == "shortcut":
		l.OK(p.Shortcut(l.Ctx, l.board))
	case d.kind == "click" && inChannel:
		l.press(p, l.button, d.text, d.ref)
	case d.kind == "click":
		l.press(p, l.onHome, d.text, d.ref)
	case inChannel:
		private = fmt.Sprint(l.submit(p, d, l.channel.ID))
	default:
		private = fmt.Sprint(l.submit(p, d, ""))
	}
	l.Settle()
	for _, m := range l.Messages()[before:] {
		if m.From == l.App && m.To == p {
			private += m.String() + "\n"
		} else if m.From == l.App {
			public += m.String() + "\n"
		}
	}
	for modal, open := p.Modal(); open; modal, open = p.Modal() {
		private += modal.String()
		l.OK(p.CloseModal(l.Ctx))
	}
	return private, public
}

// state returns all that the office holds, apart from its mail.
func (l *lobby) state() (state string) {
	db, err := sql.Open("sqlite3", "file:"+filepath.Join(l.Dir, storage.FileName)+"?mode=ro")
	l.OK(err)
	defer db.Close()
	l.OK(db.QueryRow(`SELECT group_concat(CAST(doc AS TEXT), char(10)) FROM (SELECT doc FROM company UNION ALL SELECT doc FROM requests UNION ALL
		SELECT doc FROM templates UNION ALL SELECT doc FROM projects UNION ALL SELECT text FROM notes UNION ALL SELECT id FROM calls)`).Scan(&state))
	return state + l.File("poem", "poem.md")
}

func TestWhoMayGoThroughEachDoor(t *testing.T) {
	for name, kind := range map[string]slacksim.Kind{"public": slacksim.Public, "private": slacksim.Private, "shared": slacksim.Shared} {
		t.Run(name, func(t *testing.T) {
			l := newLobby(t, kind)
			member := l.AddPerson("Dev", slacksim.Member, "")
			l.channel.Invite(member)
			refusals := map[*slacksim.Person]string{member: "not one of this office's clients", l.Guest: "not one of this office's clients"}
			if kind == slacksim.Shared { // nobody from elsewhere is in any other kind
				l.channel.Invite(l.Outsider)
				refusals[l.Outsider] = "only for people of the organisation"
			}
			before := l.state()
			for _, d := range doors() {
				l.turnAway(d, refusals)
			}
			if diff := cmp.Diff(before, l.state()); diff != "" {
				t.Errorf("refusals changed the office:\n%s", diff)
			}
			for _, d := range doors() {
				l.letThrough(d, l.Member2, forClients)
				l.letThrough(d, l.Member, forOwner)
				if d.text != string(view.DeleteTemplate) { // Ben has just deleted it
					l.letThrough(d, l.Admin, forAdmins)
				}
			}
		})
	}
}

// turnAway has all who lack a door's clearance try it: the given strangers, and
// the clients who are not enough.
func (l *lobby) turnAway(d door, strangers map[*slacksim.Person]string) {
	refused := func(p *slacksim.Person, words ...string) {
		private, public := l.try(p, d, true)
		if public != "" {
			l.t.Errorf("%s at %v: the channel was told %q", p.Name, d, public)
		}
		for _, word := range words {
			if !strings.Contains(strings.ReplaceAll(private, "@", ""), word) {
				l.t.Errorf("%s at %v was told %q, without %q", p.Name, d, private, word)
			}
		}
	}
	for p, why := range strangers {
		if d.need > forAnyone && (d.kind != "shortcut" || p != l.Outsider) {
			refused(p, why, "Ask an admin: Ana.")
		}
	}
	switch d.need {
	case forOwner:
		refused(l.Member2, "to decide", "Ask Ben, or an admin: Ana.")
	case forAdmins:
		refused(l.Member2, "Only an admin", "Ask an admin: Ana.")
		refused(l.Member, "Only an admin", "Ask an admin: Ana.")
	}
}

func (l *lobby) letThrough(d door, p *slacksim.Person, has clearance) {
	if d.need > has {
		return
	}
	private, _ := l.try(p, d, true)
	for _, refusal := range []string{"an admin: ", "that you are not in", "that you can see", "went wrong", "cannot do that"} {
		if strings.Contains(private, refusal) {
			l.t.Errorf("%s at %v was told %q", p.Name, d, private)
		}
	}
}

func TestAnAdminOutsideAPrivateChannelCanTouchNoneOfItsWork(t *testing.T) {
	l := newLobby(t, slacksim.Private)
	owner := l.AddPerson("Dev", slacksim.Owner, "")
	before := l.state()
	for _, d := range doors() {
		aboutWork := d.ref.Request != 0 || d.ref.Name == "poem" || d.ref.Number == doorTemplate && strings.Contains(d.text, "template") || d.text == string(view.TrialRun)
		if !aboutWork {
			continue
		}
		private, public := l.try(owner, d, false)
		if public != "" {
			t.Errorf("at %v others were told %q", d, public)
		}
		if !strings.Contains(private, "that you are not in") && !strings.Contains(private, "that you can see") {
			t.Errorf("at %v they were told %q", d, private)
		}
	}
	if diff := cmp.Diff(before, l.state()); diff != "" {
		t.Errorf("refusals changed the office:\n%s", diff)
	}
}
