package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

// waitsListed is how many of one request's waits a list shows.
const waitsListed = 2

// An Agenda is what one person's Home tab and status are drawn from.
type Agenda struct {
	work.Agenda
	Company *work.Company
	Links   map[work.RequestID]string // to each request's thread
}

// StatusScreen shows what waits on a person, and then what is running.
func StatusScreen(d Agenda) Screen {
	s := Screen{Title: "Status"}
	if d.Paused {
		s.add(pausedBanner(d.Admin))
	}
	s.add(Section("*Waiting on you*"))
	s.add(d.waiting()...)
	s.add(slack.NewDividerBlock(), Section("*Running*"))
	s.add(d.running()...)
	return s
}

// Home is a client's Home tab. Picture is the id of the floorplan's file, if there is one.
func Home(d Agenda, floor map[work.EmployeeID]work.Presence, picture string) slack.HomeTabViewRequest {
	var s Screen
	s.row(
		Primary("Assign", Assign, Ref{}), Button("Team", ShowTeam, Ref{}), Button("Roles", ShowRoles, Ref{}),
		Button("Knowledge", ShowKnowledge, Ref{}), Button("Projects", ShowProjects, Ref{}),
		Button("Templates", ShowTemplates, Ref{}), Button("Settings", ShowSettings, Ref{}),
	)
	if d.Paused {
		s.add(pausedBanner(d.Admin))
	}
	s.add(heading("Waiting on you"))
	s.add(d.waiting()...)
	s.add(heading("Running"))
	s.add(d.running()...)
	s.add(heading("On the floor"), Section(whoIsWhere(d.Company, floor)))
	if picture != "" {
		s.add(slack.NewImageBlockSlackFile(&slack.SlackFileObject{ID: picture}, "The floorplan: desks by role, and the meeting room", "", nil))
	}
	s.add(heading("This month"), beside(spentOf(d.Spent, d.Cap), Button("Costs", ShowCosts, Ref{})))
	s.add(beside("New here? Type `/deskforce assign` and what you need.", Button("Help", ShowHelp, Ref{})))
	return slack.HomeTabViewRequest{Type: slack.VTHomeTab, Blocks: slack.Blocks{BlockSet: s.Blocks}}
}

// ClosedHome is the Home tab of someone who is no client: why, and whom to ask.
func ClosedHome(why string, admins []work.Person) slack.HomeTabViewRequest {
	var mentions []string
	for _, p := range admins[:min(len(admins), adminsNamed)] {
		mentions = append(mentions, Mention(p.ID))
	}
	return slack.HomeTabViewRequest{Type: slack.VTHomeTab, Blocks: slack.Blocks{BlockSet: []slack.Block{
		heading("Deskforce"),
		Section("A small company of AI employees that plans, works and reports in Slack."),
		Section(fmt.Sprintf("%s Ask %s to let you in.", Inert(why), cmp.Or(strings.Join(mentions, " or "), "a workspace admin"))),
	}}}
}

func pausedBanner(admin bool) slack.Block {
	const text = ":double_vertical_bar: *The office is paused.* No model call starts until an admin resumes it."
	if admin {
		return beside(text, Primary("Resume", SetPaused, Ref{}))
	}
	return Section(text)
}

func spentOf(spent, limit work.Money) string {
	const cells = 10
	full := int(min(spent*cells/max(limit, 1), cells))
	return fmt.Sprintf("*%s* of the %s cap\n%s%s", Money(spent), Money(limit), strings.Repeat("▰", full), strings.Repeat("▱", cells-full))
}

func (d Agenda) waiting() []slack.Block {
	if d.Waiting.Total == 0 {
		return []slack.Block{Small("Nothing waits on you.")}
	}
	var blocks []slack.Block
	for _, r := range d.Waiting.Items {
		waits := slices.DeleteFunc(r.Waits(), func(w work.Wait) bool { return r.Client != d.Person && w.Kind != work.WaitCap })
		title := Link(d.Links[r.ID], r.Title())
		if more := len(waits) - waitsListed; more > 0 {
			title = dotted(title, fmt.Sprintf("%d more in its thread", more))
		}
		blocks = append(blocks, Small(title))
		for _, w := range waits[:min(len(waits), waitsListed)] {
			blocks = append(blocks, Wait(r, w, d.Company)...)
		}
	}
	return append(blocks, pager(d.Waiting, ShowStatus, func(page int) Ref { return Ref{Number: page, Other: d.Running.Number} })...)
}

func (d Agenda) running() []slack.Block {
	var blocks []slack.Block
	for _, r := range d.Running.Items {
		blocks = append(blocks, Section(fmt.Sprintf("*%s*\n%s", Link(d.Links[r.ID], r.Title()),
			dotted(Who(d.Company.Badge(r.Owner())), progressOf(r), Money(r.Spent)+" of "+Money(r.Budget)))))
	}
	blocks = append(blocks, pager(d.Running, ShowStatus, func(page int) Ref { return Ref{Number: d.Waiting.Number, Other: page} })...)
	switch {
	case d.Elsewhere > 0:
		blocks = append(blocks, Small(Count(d.Elsewhere, "request")+" in conversations that you are not in."))
	case d.Running.Total == 0 && d.Waiting.Total == 0:
		blocks = append(blocks, Small("Nothing is running."))
	case d.Running.Total == 0:
		blocks = append(blocks, Small("Nothing else is running."))
	}
	return blocks
}

func progressOf(r *work.Request) string {
	switch {
	case r.Place == work.InQueue:
		return "queued behind another request"
	case r.WaitsOnClient():
		return "waiting on " + Line(cmp.Or(r.ClientName, r.Client), 80)
	case len(r.Waits()) > 0:
		return "waiting on an admin"
	case r.Stalled():
		return "paused"
	case r.Stage == work.Planning:
		return "planning"
	case len(r.Tasks) == 1:
		return "working"
	}
	settled := 0
	for _, t := range r.Tasks {
		if t.Over() {
			settled++
		}
	}
	return fmt.Sprintf("%d of %d tasks done", settled, len(r.Tasks))
}

// whoIsWhere says in words what the floorplan shows: who has which task, and who has none.
func whoIsWhere(c *work.Company, floor map[work.EmployeeID]work.Presence) string {
	const mostListed = 12 // lines, which with their titles fill a section
	states := map[work.Pose]string{work.AtWork: "working", work.InMeeting: "in a meeting", work.OnHold: "waiting on a client", work.InLine: "waiting on colleagues"}
	var lines, idle []string
	for _, e := range c.Staff() {
		p := floor[e.ID]
		if p.Pose == work.AtEase {
			idle = append(idle, e.Name)
			continue
		}
		line := dotted("*"+Line(e.Name, 50)+"*", states[p.Pose], Line(p.Task, 90))
		if p.Tasks > 1 {
			line += fmt.Sprintf(" (and %d more)", p.Tasks-1)
		}
		lines = append(lines, line)
	}
	if more := len(lines) - mostListed; more > 0 {
		lines = append(lines[:mostListed], fmt.Sprintf("%d more have work in hand.", more))
	}
	if len(idle) > 0 {
		lines = append(lines, "*Idle:* "+someOf(idle, 8))
	}
	return cmp.Or(strings.Join(lines, "\n"), "Nobody works here yet.")
}

// FloorScreen goes with the floorplan, which is on its way to a room.
func FloorScreen(c *work.Company, floor map[work.EmployeeID]work.Presence, to work.Room, admin bool) Screen {
	s := Screen{Title: "The floor"}
	s.add(Section(whoIsWhere(c, floor)), Small("The picture follows in "+RoomName(to)+"."))
	if admin {
		s.row(Button("Give a desk", GiveDesk, Ref{}))
	}
	return s
}
