package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"deskforce/bot/slacksim"
	"deskforce/bot/view"
	"deskforce/office/connect/connecttest"
	"deskforce/office/model"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
	"deskforce/storage"
)

var (
	killsFlag = flag.Int("kills", 1, "run offices until the program has been killed this often; one office takes about 30")
	seedFlag  = flag.Uint64("kill-seed", 1, "the seed of the first office's kills")
)

func testKills(t *testing.T, binary string) {
	needsRealGit(t)
	kills, seed := map[string]int{}, *seedFlag
	total := 0
	for ; total < *killsFlag && !t.Failed(); seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { total += runOrdeal(t, binary, seed, syscall.SIGKILL, kills) })
	}
	t.Logf("%d kills in %d offices: %v", total, seed-*seedFlag, kills)
	if err := noSandbox(); err != nil {
		t.Skip("all but the commands were tried: ", err)
	}
}

func testTerms(t *testing.T, binary string) {
	needsRealGit(t)
	t.Logf("%d stops", runOrdeal(t, binary, *seedFlag+1, syscall.SIGTERM, map[string]int{}))
}

// An ordeal is one office whose process is ended again and again, while clients
// go through their stories. A client never repeats what was acknowledged, so a
// lost input leaves its story waiting until the test gives up.
type ordeal struct {
	*site
	random *rand.Rand
	signal syscall.Signal
	child  atomic.Pointer[child]
	trap   atomic.Pointer[trap]

	// patience lengthens lives while they end before any model call. On a busy machine, each start
	// takes a while to find what programs there are.
	patience time.Duration

	tracker *connecttest.Tracker

	mu     sync.Mutex
	orders map[string]bool // the text of each request that was sent, and whether it was acknowledged

	stamps map[work.RequestID][]string // what each command printed, as first stored
}

// A trap ends the process at the nth call of one kind.
type trap struct {
	call   string // a method of Slack's, or "model"
	left   atomic.Int32
	acts   bool          // Slack carries the call out all the same
	after  time.Duration // following a model's reply, which reaches the commit that it causes
	spring func()

	byCommand atomic.Bool // a command's result sprang it instead
}

// runOrdeal returns how often it ended the process, and counts that by cause.
func runOrdeal(t *testing.T, binary string, seed uint64, signal syscall.Signal, causes map[string]int) (ends int) {
	o := &ordeal{random: rand.New(rand.NewPCG(seed, 0)), signal: signal, orders: map[string]bool{}}
	o.site = newSite(t, binary, mt.Models()[seed%5], o.script)
	o.Intercept("", o.intercept)
	o.connectTracker()
	news := o.schedule()

	var clients sync.WaitGroup
	stories := []func(*slacksim.Channel) error{o.wholeStory, o.wholeStory, o.thriftyStory, o.chattyStory, o.payingStory}
	if noSandbox() == nil {
		o.allowCommands()
		stories = append(stories, o.stampingStory)
	}
	for i, story := range stories {
		c := o.AddChannel(fmt.Sprint("team", i), slacksim.Public, o.Admin, o.App)
		clients.Go(func() {
			if err := story(c); err != nil {
				t.Errorf("the story in #%s: %v", c.Name, err)
			}
		})
	}
	over, finish := context.WithCancel(o.ctx)
	go func() {
		clients.Wait()
		finish()
	}()
	for ; over.Err() == nil || ends < 4*len(news); ends++ {
		if ends%4 == 0 && ends/4 < len(news) {
			o.fallDue(work.TemplateID(ends/4 + 1))
		}
		causes[o.live()]++
	}
	clients.Wait()

	o.trap.Store(nil)
	c := o.start()
	o.rest()
	o.ok(c.end(syscall.SIGTERM))
	o.check(news)
	return ends
}

// live starts the program, ends it at a random point, and says what set that point.
func (o *ordeal) live() (cause string) {
	o.DropSockets()
	logged := len(o.output.String())
	c := o.spawn()
	o.child.Store(c)
	within := func(most time.Duration) time.Duration { return time.Duration(o.random.Int64N(int64(most))) }
	var sprung atomic.Bool
	calls := []string{
		"start", "delay", "delay", "delay", "delay", "delay", "delay", "model", "model", "model", "model", "model", "model", "chat.postMessage",
		"chat.postMessage", "chat.postMessage", "chat.postMessage", "chat.update", "files.", "files.complete", "conversations.", "users.info",
	}
	p := &trap{call: calls[o.random.IntN(len(calls))], acts: o.random.IntN(3) > 0, after: within(20 * time.Millisecond)}
	p.spring = sync.OnceFunc(func() { // a second SIGTERM would end it at once
		sprung.Store(true)
		_ = c.Signal(o.signal) // which fails only if it has gone
	})
	p.left.Store(1 + o.random.Int32N(2))
	o.trap.Store(p)
	cause = p.call

	wait, called := 150*time.Millisecond+o.patience, len(o.models.Calls())
	switch p.call {
	case "start", "delay":
		wait = within(40 * time.Millisecond)
	case "chat.update":
		wait += time.Second // the gap between two edits of a board
	case "files.", "files.complete":
		p.left.Store(1)
	}
	if p.call != "start" && o.WaitConnected(c.life) == nil && o.random.IntN(2) == 0 {
		o.RetryEvents() // otherwise only reading back finds a reply
	}
	select {
	case <-c.life.Done():
	case <-time.After(wait):
	}
	if !sprung.Load() {
		cause = "delay"
		p.spring()
		if len(o.models.Calls()) > called {
			o.patience /= 2
		} else if p.call == "model" {
			o.patience = min(o.patience+200*time.Millisecond, 2*time.Second)
		}
	}
	o.checkExit(c.wait(), o.output.String()[logged:])
	if p.byCommand.Load() {
		return "command"
	}
	return cause
}

// checkExit wants SIGTERM to give a clean exit, once the program has got as far
// as opening the office, and SIGKILL to find it still running.
func (o *ordeal) checkExit(err error, output string) {
	bySignal := err != nil && strings.HasPrefix(err.Error(), "signal: ")
	if o.signal == syscall.SIGKILL && !bySignal || o.signal == syscall.SIGTERM && err != nil && (!bySignal || output != "") {
		o.t.Fatalf("on %v the program ended with %v, having logged:\n%s", o.signal, err, output)
	}
}

func (o *ordeal) intercept(c slacksim.Call) (outcome slacksim.Outcome) {
	if p := o.trap.Load(); p != nil && strings.HasPrefix(c.Method, p.call) && p.left.Add(-1) == 0 {
		if p.spring(); p.acts {
			return slacksim.LoseResponse()
		}
		return slacksim.HangUp()
	}
	return outcome
}

// script goes by the conversation alone, so a call that is made again gets the same reply.
func (o *ordeal) script(c mt.Call) mt.Reply {
	if p := o.trap.Load(); p != nil && p.call == "model" && p.left.Add(-1) == 0 {
		time.AfterFunc(p.after, p.spring)
	}
	turn := len(slices.DeleteFunc(slices.Clone(c.Messages), func(m mt.Message) bool { return m.Role != model.Assistant }))
	done := mt.Finish(c.Employee + " is done.")
	switch {
	case c.Round == "chat":
		return chatReply(c)
	case strings.Contains(c.Text(), "An endless novel"):
		// No more than a model writes in a second: the estimate for a call that is cut off goes by time.
		return mt.Use(mt.Write(fmt.Sprintf("chapter-%d.md", turn), strings.Repeat("And then.\n", 60)))
	case strings.Contains(c.Text(), stampsOrder):
		return stampsReply(turn)
	case c.Employee == "Quinn":
		return billsReply(c, turn)
	case strings.Contains(c.Text(), "The morning news"):
		return mt.Use(mt.Write("news.md", "All quiet.\n"), done)
	case c.Round == "plan":
		return mt.Use(mt.Plan("bakery", mt.NewStep("Leo", "Lead the menu"),
			mt.NewStep("Iris", "Style the header", "page.txt"), mt.NewStep("Cora", "Word the footer", "page.txt")))
	case c.Round == "meeting" || c.Round == "answer":
		return mt.Standard(c)
	case c.Round != "work":
		return mt.Use(done)
	}
	return map[string][]mt.Reply{
		"Leo":  {mt.Use(mt.Delegate("Sam", "List the loaves", "menu.txt"), mt.Delegate("Maya", "Upward: set the prices", "prices.txt"), done)},
		"Iris": {mt.Use(mt.Write("page.txt", "header\n"), done)},
		"Cora": {mt.Use(mt.Tool("edit_file", "path", "page.txt", "old", "header\n", "new", "header\nfooter\n"), done)},
		"Maya": {mt.Use(mt.Write("prices.txt", "3\n"), mt.Tool("save_note", "text", "Round prices sell."), done)},
		"Sam": {
			mt.Use(mt.Write("menu.txt", "rye\n"), mt.Tool("ask_manager", "question", "Any others?")),
			mt.Use(mt.Tool("ask_client", "question", "Which bun?")),
			mt.Use(mt.Tool("edit_file", "path", "menu.txt", "old", "rye\n", "new", "rye\nbun\n"), done),
		},
	}[c.Employee][turn]
}

// schedule sets up three schedules, each in a channel of its own, that are far from due.
func (o *ordeal) schedule() (channels []*slacksim.Channel) {
	c := o.start()
	for i := range 3 {
		channel := o.AddChannel(fmt.Sprint("news", i), slacksim.Public, o.Admin, o.App)
		o.command(channel, fmt.Sprintf(`schedule cron "0 9 1 %d *" The morning news %d`, (time.Now().Month()+5)%12+1, i))
		o.sees(fmt.Sprint("The morning news ", i))
		channels = append(channels, channel)
	}
	o.ok(c.end(syscall.SIGTERM))
	return channels
}

// fallDue stands in for the time of a run passing while the office is down.
func (o *ordeal) fallDue(id work.TemplateID) {
	db, err := storage.Open(o.data)
	o.ok(err)
	o.ok(errors.Join(db.Write(func(tx *storage.Tx) error {
		t, err := tx.Template(id)
		if err != nil {
			return err
		}
		t.Schedule.Next = time.Now().Add(-time.Minute)
		return tx.SaveTemplate(t)
	}), db.Close()))
}

// insist does something until the app acknowledges it, as a person would.
func (o *ordeal) insist(do func(context.Context) error) error {
	for o.WaitConnected(o.ctx) == nil && o.ctx.Err() == nil {
		if c := o.child.Load(); c != nil && c.life.Err() == nil && do(c.life) == nil {
			return nil
		}
		select {
		case <-o.Changed():
		case <-time.After(10 * time.Millisecond):
		}
	}
	return o.ctx.Err()
}

// find waits for a message of the app's among those that list returns.
func (o *ordeal) find(list func() []slacksim.Message, texts ...string) (m slacksim.Message, err error) {
	if err := o.Wait(o.ctx, func() bool { return len(holding(list(), texts...)) > 0 }); err != nil {
		return m, fmt.Errorf("%q never came: %w", texts, err)
	}
	return holding(list(), texts...)[0], nil
}

func (o *ordeal) press(list func() []slacksim.Message, label, near string) error {
	m, err := o.find(list, "["+label+"]", near)
	if err != nil {
		return err
	}
	button, _ := m.Find(label, near)
	return o.insist(func(ctx context.Context) error { return o.Admin.Press(ctx, button) })
}

// assign returns the board of the first try that was acknowledged. Each try has
// words of its own, since one that was not may have acted too.
func (o *ordeal) assign(c *slacksim.Channel, options, what string) (slacksim.Message, error) {
	text, tries := "", 0
	err := o.insist(func(ctx context.Context) error {
		tries++
		text = fmt.Sprintf("%s for %s, try %d.", what, c.Name, tries)
		err := o.Admin.Command(ctx, c, "assign "+options+" "+text)
		o.mu.Lock()
		defer o.mu.Unlock()
		o.orders[text] = err == nil
		return err
	})
	if err != nil {
		return slacksim.Message{}, err
	}
	return o.find(c.Messages, text)
}

// wholeStory has a plan, a meeting, both kinds of question, an attachment, a held
// hand-off, four employees' commits, an upload and an undo.
func (o *ordeal) wholeStory(c *slacksim.Channel) error {
	board, err := o.assign(c, "--budget 40", "A site")
	await := func(text string) func() error {
		return func() error {
			_, err := o.find(board.Thread, text)
			return err
		}
	}
	told := func() []slacksim.Message {
		return slices.DeleteFunc(o.Admin.Told(), func(m slacksim.Message) bool { return m.Channel != c })
	}
	for _, step := range []func() error{
		func() error { return o.press(board.Thread, "Approve", "Estimate") },
		await("Reply in this thread"),
		func() error {
			o.Admin.Reply(board, "The cinnamon one", slacksim.WithFile("bun.txt", []byte("cinnamon\n")))
			return o.press(func() []slacksim.Message { return board.Thread()[1:] }, "Approve", "Upward")
		},
		await(".zip"),
		func() error { return o.press(board.Thread, "History", "[Request changes]") },
		func() error { return o.press(told, "Undo", "set the prices") },
		await("undid"),
	} {
		if err == nil {
			err = step()
		}
	}
	return err
}

// thriftyStory spends until the budget stops it, and wraps up.
func (o *ordeal) thriftyStory(c *slacksim.Channel) error {
	board, err := o.assign(c, "--to Kit --no-plan --budget 0.2", "An endless novel")
	if err == nil {
		err = o.press(board.Thread, "Wrap up", "This request is out of budget")
	}
	if err == nil {
		_, err = o.find(board.Thread, "[Request changes]")
	}
	return err
}

func (o *ordeal) want(what string, got, want any) {
	o.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		o.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// check compares the database, the workspace, the provider's records and the repositories.
func (o *ordeal) check(news []*slacksim.Channel) {
	db, err := storage.Open(o.data)
	o.ok(err)
	defer func() { o.ok(db.Close()) }()
	ledger, err := db.Calls(0, 100_000)
	o.ok(err)
	made, projects := map[string]int{}, 0
	for id := work.RequestID(1); ; id++ {
		r, err := db.Request(id)
		if errors.Is(err, storage.ErrNotFound) {
			break
		}
		o.ok(err)
		made[r.Text]++
		o.checkCalls(db, r)
		o.checkMoney(r, slices.DeleteFunc(slices.Clone(ledger), func(c work.Call) bool { return c.Request != id }))
		if !r.Scheduled && r.Talk == nil {
			o.checkThread(db, r)
		}
		if r.Project != "" {
			projects++
			o.checkProject(r)
		}
	}
	for text, acknowledged := range o.orders {
		if made[text] > 1 || acknowledged && made[text] == 0 {
			o.t.Errorf("%q, acknowledged %v, made %d requests", text, acknowledged, made[text])
		}
	}
	for i, c := range news {
		o.want("runs for #"+c.Name, made[fmt.Sprint("The morning news ", i)], 1)
		o.want("messages in #"+c.Name, len(c.Messages()), 1)
		o.want("uploads in #"+c.Name, len(slices.DeleteFunc(c.Messages()[0].Thread(), func(m slacksim.Message) bool { return len(m.Files) == 0 })), 1)
	}
	folders, err := os.ReadDir(filepath.Join(o.data, "projects"))
	o.ok(err)
	o.want(fmt.Sprint("the folders ", folders), len(folders), projects)
	o.want("greetings", len(holding(o.Admin.DM().Messages(), "Deskforce is open")), 1)
	o.checkChat(db)
	left, _ := os.ReadDir(filepath.Join(cacheDir(o.data), "work")) // which is missing once it is swept
	o.want("folders that commands left", left, "[]")
	o.want("errors shown", len(holding(o.Messages(), "went wrong")), 0)
}

// checkMoney shows that no stored reply was bought again, by counting the calls
// that the ledger has as answered: the script needs a fixed number of each kind.
func (o *ordeal) checkMoney(r *work.Request, ledger []work.Call) {
	var recorded, billed work.Money
	answered, reached := map[work.RoundKind]int{}, 0
	for _, c := range ledger {
		if recorded += c.Cost; c.Outcome == work.CallAnswered {
			answered[c.Kind]++
		}
	}
	for _, c := range o.models.Calls() {
		if c.Request == int64(r.ID) {
			billed, reached = billed+c.Cost, reached+1
		}
	}
	if reached > len(ledger) || billed > r.Spent || r.Spent != recorded || r.Spent > r.Budget || r.Reserved() != 0 {
		o.t.Errorf("request %d: the provider billed %d for %d calls, the ledger has %d for %d, and the request spent %d of %d with %d reserved",
			r.ID, billed, reached, recorded, len(ledger), r.Spent, r.Budget, r.Reserved())
	}
	switch {
	case r.Scheduled:
		o.want("replies bought for "+r.Text, answered, "map[work:1]")
	case r.Talk != nil || r.Room.Private:
		if answered[work.ChatRound] > 2 || len(answered) != 1 {
			o.t.Errorf("replies bought for answer %d: %v", r.ID, answered)
		}
	case strings.HasPrefix(r.Text, stampsOrder):
		o.want("replies bought for "+r.Text, answered, "map[work:2]")
	case r.Stage == work.Proposed:
		o.want("replies bought for "+r.Text, answered, "map[plan:1]")
	case r.Plan != nil:
		o.want("replies bought for "+r.Text, answered, "map[answer:1 follow-up:2 meeting:2 plan:1 review:1 work:7]")
	}
}

func (o *ordeal) checkThread(db *storage.DB, r *work.Request) {
	boards := holding(o.Messages(), r.Text, "Spent ", fmt.Sprintf("Request %d for", r.ID))
	if o.want("boards of "+r.Text, len(boards), 1); len(boards) == 0 {
		return
	}
	wire, err := json.Marshal(view.Board(r, db.Company()).Blocks)
	o.ok(err)
	truth, err := slacksim.ParseBlocks(wire, slacksim.InMessage)
	o.ok(err)
	o.want("the board", slacksim.Render(boards[0].Blocks), slacksim.Render(truth))

	replies := func(texts ...string) int { return len(holding(boards[0].Thread()[1:], texts...)) }
	shown := map[string]int{}
	for _, m := range boards[0].Thread() {
		shown[m.String()]++
	}
	o.want("the most copies of a message about "+r.Text, slices.Max(slices.Collect(maps.Values(shown))), 1)
	if r.Plan == nil || r.Stage != work.Reported {
		return
	}
	o.want("messages about "+r.Text, []int{
		replies("Estimate", "Approved by"), replies("speaks in the meeting"), replies("Which bun?"), replies("Upward", "Approved by"),
		replies("[Request changes]"), replies(".zip"), replies("undid"), replies("[Approve]"),
	}, []int{1, 2, 1, 1, 1, 1, 1, 0})
	o.want("replies taken", len(r.Remarks), 1)
	answer := slices.DeleteFunc(boards[0].Thread(), func(m slacksim.Message) bool { return m.From != o.Admin })[0]
	o.want("reactions to the reply", len(answer.Reactions), 1)
}

func (o *ordeal) checkProject(r *work.Request) {
	o.checkRepository(r.Project)
	authors := strings.Fields(o.git(r.Project, "log", "--format=%an"))
	slices.Sort(authors)
	if r.Scheduled {
		o.want("commits in "+r.Project, authors, "[Maya]")
		return
	}
	if strings.HasPrefix(r.Text, stampsOrder) {
		o.want("commits in "+r.Project, authors, "[Kit]")
		o.checkStamps(r)
		return
	}
	o.want("commits in "+r.Project, authors, "[Ana Ana Cora Iris Maya Sam]") // Ana's are the attachment and the undo
	o.want("files in "+r.Project, o.git(r.Project, "grep", ""),
		"attachments/bun.txt:cinnamon\nmenu.txt:rye\nmenu.txt:bun\npage.txt:header\npage.txt:footer\n")
}
