package office_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"deskforce/office"
	"deskforce/office/agent"
	"deskforce/office/check"
	"deskforce/office/model"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/progress"
	"deskforce/office/project"
	"deskforce/office/web"
	"deskforce/office/work"
	"deskforce/storage"
)

const scripted = "custom/scripted"

var (
	ada     = office.Actor{Person: work.Person{ID: "UADA", Name: "Ada", Admin: true}}
	general = work.Room{ID: "CGENERAL"}
)

// A rig is a real office on a scripted provider, with no Slack.
type rig struct {
	*office.Office
	t      testing.TB
	dir    string
	models *mt.Server
	config office.Config
	db     *storage.DB
	stop   func()
}

// newRig starts an office whose model costs $2 and $10 a million tokens.
func newRig(t testing.TB, script mt.Script, options ...func(*office.Config)) *rig {
	t.Helper()
	models, err := mt.Start(script)
	if err != nil {
		t.Fatal(err)
	}
	g := &rig{t: t, dir: t.TempDir(), models: models}
	client := model.New(models.Config())
	g.config = office.Config{Config: agent.Config{
		Models: client, DefaultModel: scripted, Backoff: time.Millisecond,
		Checker: check.New(check.Config{Cache: filepath.Join(g.dir, "cache")}), Web: web.New(netip.Addr.IsLoopback),
	}}
	for _, option := range options {
		option(&g.config)
	}
	g.start()
	t.Cleanup(func() {
		g.halt()
		client.Close()
		models.Close()
		for _, fault := range models.Faults() {
			t.Errorf("a provider would refuse this: %s", fault)
		}
	})
	g.alter(func(c *work.Company) {
		c.Prices = map[string]work.Price{scripted: {Input: 2 * work.Dollar, Output: 10 * work.Dollar}}
		c.Settings.Checks = false // few tests need the sandbox, and a browser is slow
	})
	return g
}

func (g *rig) ok(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

func (g *rig) start() {
	var err error
	g.db, err = storage.Open(g.dir)
	g.ok(err)
	g.config.DB, g.config.Projects = g.db, project.NewStore(filepath.Join(g.dir, "projects"), os.Getenv)
	g.Office, err = office.Open(g.config)
	g.ok(err)
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func(o *office.Office) {
		defer close(stopped)
		o.Run(ctx)
	}(g.Office)
	g.stop = func() {
		cancel()
		<-stopped
	}
}

func (g *rig) halt() {
	g.stop()
	g.ok(g.db.Close())
}

// crash closes the database under the running office, so that nothing more is
// stored, and starts another.
func (g *rig) crash() {
	g.ok(g.db.Close())
	g.stop()
	g.start()
}

// alter changes the company, as an admin would.
func (g *rig) alter(change func(*work.Company)) {
	g.t.Helper()
	g.ok(g.db.Write(func(tx *storage.Tx) error {
		c := tx.Company().Clone()
		change(c)
		now := time.Now()
		return errors.Join(tx.SaveCompany(c), progress.Restaff(tx, now), progress.Wake(tx, now, c.Settings.MonthlyCap > g.db.Company().Settings.MonthlyCap))
	}))
}

// order assigns a request and posts its board.
func (g *rig) order(order office.Order) work.RequestID {
	g.t.Helper()
	if order.Room.ID == "" {
		order.Room = general
	}
	actor := ada
	actor.Rooms = []string{order.Room.ID}
	r, err := g.Assign(actor, order)
	g.ok(err)
	g.ok(g.db.Write(func(tx *storage.Tx) error { return g.Opened(tx, r.ID) }))
	return r.ID
}

func saying(text string) office.Message { return office.Message{Text: text} }

// planned assigns a request and approves its plan.
func (g *rig) planned(text string) work.RequestID {
	g.t.Helper()
	id := g.order(office.Order{Message: saying(text)})
	g.ok(g.Approve(ada, id, g.waiting(id, work.WaitPlan).Number))
	return id
}

// direct gives a request to one employee, with no plan.
func (g *rig) direct(to, text string) work.RequestID {
	g.t.Helper()
	return g.order(office.Order{Message: saying(text), To: to, PlanFirst: new(false)})
}

// until waits for a request to meet a condition.
func (g *rig) until(id work.RequestID, what string, met func(*work.Request) bool) *work.Request {
	g.t.Helper()
	changed := make(chan struct{}, 1)
	defer g.db.Watch(func(storage.Changes) {
		select {
		case changed <- struct{}{}:
		default:
		}
	})()
	// Under the race detector, compiling the PDF engine can take a minute of a busy machine.
	for deadline := time.After(4 * time.Minute); ; {
		r, err := g.db.Request(id)
		g.ok(err)
		if met(r) {
			return r
		}
		select {
		case <-changed:
		case <-deadline:
			state, _ := json.Marshal(r)
			g.t.Fatalf("waited in vain for %s: %s", what, state)
		}
	}
}

// idle waits until nothing more happens to a request without a person.
func (g *rig) idle(id work.RequestID) *work.Request {
	g.t.Helper()
	return g.until(id, "the work to come to rest", func(r *work.Request) bool { return !r.Busy() && r.Reserved() == 0 })
}

// waiting waits for the work to come to rest, and returns what it needs of this kind.
func (g *rig) waiting(id work.RequestID, kind work.WaitKind) work.Wait {
	g.t.Helper()
	r := g.idle(id)
	for _, wait := range r.Waits() {
		if wait.Kind == kind {
			return wait
		}
	}
	g.t.Fatalf("request is %s and waits for %+v, not for %s", r.Stage, r.Waits(), kind)
	return work.Wait{}
}

// report waits for the work to come to rest, and returns its newest report.
func (g *rig) report(id work.RequestID) *work.Report {
	g.t.Helper()
	if r := g.idle(id); r.Stage != work.Reported {
		g.t.Fatalf("request is %s and waits for %+v", r.Stage, r.Waits())
	}
	var report *work.Report
	for _, n := range g.notices(id) {
		if n.Report != nil {
			report = n.Report
		}
	}
	return report
}

// notices returns the outbox of a request, or with 0 the rest of it.
func (g *rig) notices(id work.RequestID) (notices []work.Notice) {
	g.t.Helper()
	db, err := sql.Open("sqlite3", filepath.Join(g.dir, storage.FileName))
	g.ok(err)
	defer db.Close()
	rows, err := db.Query("SELECT doc FROM outbox WHERE request = ? ORDER BY id", id)
	g.ok(err)
	for rows.Next() {
		var doc []byte
		var n work.Notice
		g.ok(rows.Scan(&doc))
		g.ok(json.Unmarshal(doc, &n))
		notices = append(notices, n)
	}
	g.ok(rows.Err())
	return notices
}

// reply sends a reply, after every open question has been posted.
func (g *rig) reply(id work.RequestID, m office.Message) {
	g.t.Helper()
	g.ok(g.tryReply(id, m))
}

func (g *rig) tryReply(id work.RequestID, m office.Message) error {
	g.ok(g.db.Write(func(tx *storage.Tx) error {
		r, err := tx.Request(id)
		for _, q := range r.OpenQuestions() {
			err = errors.Join(err, g.Shown(tx, id, q.ID, time.Now().Add(-time.Second)))
		}
		return err
	}))
	return g.Reply(ada, id, office.Reply{Message: m, Sent: time.Now()})
}

// called waits until an employee has made n calls in a kind of round.
func (g *rig) called(employee, round string, n int) []mt.Call {
	g.t.Helper()
	ctx, cancel := context.WithTimeout(g.t.Context(), time.Minute)
	defer cancel()
	var made []mt.Call
	g.ok(g.models.Wait(ctx, func(calls []mt.Call) bool {
		made = nil
		for _, c := range calls {
			if c.Employee == employee && c.Round == round {
				made = append(made, c)
			}
		}
		return len(made) >= n
	}))
	return made
}

func (g *rig) path(parts ...string) string {
	return filepath.Join(append([]string{g.dir, "projects"}, parts...)...)
}

// file returns a file of a project's work tree, or "" if it is not there.
func (g *rig) file(project, path string) string {
	content, _ := os.ReadFile(g.path(project, path))
	return string(content)
}

func (g *rig) has(text string, wanted ...string) {
	g.t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			g.t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}

func (g *rig) lacks(text string, unwanted ...string) {
	g.t.Helper()
	for _, u := range unwanted {
		if strings.Contains(text, u) {
			g.t.Errorf("%q should not be in:\n%s", u, text)
		}
	}
}

// turns scripts replies by round, or for a work round by employee. A task's
// calls get them in turn, and then a plain finish. The rest is the standard script.
type turns map[string][]mt.Reply

func (s turns) script(c mt.Call) mt.Reply {
	key := c.Round
	if key == "work" {
		key = c.Employee
	}
	replies, ok := s[key]
	switch {
	case !ok:
		return mt.Standard(c)
	case c.Turn < len(replies):
		return replies[c.Turn]
	}
	return mt.Use(mt.Finish("Done."))
}

// finishing makes some calls and finishes.
func finishing(calls ...model.ToolCall) mt.Reply { return mt.Use(append(calls, mt.Finish("Done."))...) }

func naming(project string) model.ToolCall { return mt.Tool("name_project", "name", project) }

func planOf(steps ...mt.Step) []mt.Reply { return []mt.Reply{mt.Use(mt.Plan("bakery", steps...))} }
