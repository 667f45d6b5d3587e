package office_test

import (
	"errors"
	"flag"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"deskforce/office"
	"deskforce/office/model"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
	"deskforce/storage"
)

var propertyRuns = flag.Int("seeds", 30, "how many seeds the engine's property test runs")

// dice gives each call its own chances, whatever order the calls come in.
func dice(seed uint64, c mt.Call) *rand.Rand {
	h := fnv.New64()
	fmt.Fprint(h, c.Request, c.Task, c.Employee, c.Round, c.Turn)
	return rand.New(rand.NewPCG(seed, h.Sum64()))
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// randomStaff plays employees who plan, hand off, ask and fail at random. Each
// reply of a writing round writes a file of its own.
func randomStaff(seed uint64, names []string) mt.Script {
	return func(c mt.Call) mt.Reply {
		random := dice(seed, c)
		step := func() mt.Step {
			brief := pick(random, "Bake", "Draw", "List", "Count", "Paint") + " the " + pick(random, "header", "map", "hours", "menu", "logo", "prices")
			return mt.NewStep(pick(random, names...), brief, pick(random, "a.txt", "b.txt", "c.txt", "d.txt", "e.txt"))
		}
		switch roll := random.IntN(20); {
		case roll == 0:
			return mt.EmptyAccount()
		case roll == 1:
			return mt.Status(503)
		case c.Round == "meeting" || c.Round == "answer":
			return mt.Say("Agreed.")
		case roll < 4:
			return mt.Use(mt.Tool(pick(random, "ask_client", "ask_client", "ask_manager"), "question", fmt.Sprint("Well? ", c.Turn)))
		case c.Round == "plan":
			steps := []mt.Step{step()}
			for i := range random.IntN(5) {
				steps = append(steps, step())
				if random.IntN(3) == 0 {
					steps[i+1].After = []int{1 + random.IntN(i+1)}
				}
			}
			return mt.Use(mt.Plan("site", steps...))
		}
		calls := []model.ToolCall{naming("site"), mt.Write(ownFile(c), "written")}
		for n := pick(random, 0, 0, 0, 1, 2, 5); n > 0 && c.Task < 8 && c.Round != "review"; n-- {
			s := step()
			calls = append(calls, mt.Delegate(s.Employee, s.Brief, s.Files...))
		}
		return finishing(calls...)
	}
}

func ownFile(c mt.Call) string {
	return fmt.Sprintf("%d-%s-%s-%d.txt", c.Task, c.Round, c.Employee, c.Turn)
}

// With random teams, plans, hand-offs, questions, failures, crashes and client
// decisions: a request ends in a report or waits on a person with a button; no
// rule is broken unapproved; no follow-up or review starts early or twice; and
// no write or reply is lost.
func TestTheEngineKeepsItsRules(t *testing.T) {
	for seed := range uint64(*propertyRuns) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random, g := rand.New(rand.NewPCG(seed, 1)), newRig(t, nil)
			var names []string
			g.alter(func(c *work.Company) {
				c.Settings.Budget, c.Employees = pick(random, 15*work.Cent, 50*work.Dollar, 50*work.Dollar), c.Employees[:3+random.IntN(5)]
				for i := range c.Employees {
					c.Employees[i].Role, names = work.RoleID(1+random.IntN(len(c.Roles))), append(names, c.Employees[i].Name)
				}
			})
			script := randomStaff(seed, names)
			g.models.SetScript(script)
			watch := func() {
				c := g.db.Company()
				g.db.Watch(func(changes storage.Changes) {
					for _, r := range changes.Requests {
						checkRules(t, r, c)
					}
				})
			}
			watch()
			id := g.order(office.Order{Message: saying("Build"), PlanFirst: new(random.IntN(3) > 0)})
			client := &randomClient{rig: g, random: random, id: id}
			for client.act() {
				if random.IntN(8) == 0 {
					g.crash()
					watch()
				}
			}
			checkNothingLost(g, client, script)
		})
	}
}

type randomClient struct {
	*rig
	random *rand.Rand
	id     work.RequestID
	said   []string
	passes int
}

// act makes one decision, sometimes while the team is at work, and reports
// whether there is more to come.
func (c *randomClient) act() bool {
	say := func(prefix string) error {
		text := fmt.Sprintf("wish %d.", len(c.said))
		c.said = append(c.said, text)
		return c.tryReply(c.id, saying(prefix+text))
	}
	r := c.idle(c.id)
	waits := r.Waits()
	switch {
	case r.Stage == work.Reported && c.passes == 0 && c.random.IntN(2) == 0:
		c.passes++
		c.ok(c.RequestChanges(ada, c.id, work.TaskID(c.random.IntN(len(r.Tasks)+1)), saying("Again")))
		return true
	case r.Stage == work.Reported:
		return false
	case len(waits) == 0:
		c.t.Fatalf("the request is %s and waits for nobody", r.Stage)
	}
	var err error
	switch wait, roll := pick(c.random, waits...), c.random.IntN(30); {
	case roll == 0 && r.CanWrapUp():
		err = c.WrapUp(ada, c.id)
	case wait.Kind == work.WaitPlan && roll < 8:
		err = c.Replan(ada, c.id, wait.Number, "Otherwise")
	case wait.Kind == work.WaitPlan:
		err = c.Approve(ada, c.id, wait.Number)
	case wait.Kind == work.WaitHeld:
		err = c.DecideHeld(ada, c.id, work.TaskID(wait.Number), roll%2 == 0)
	case wait.Kind == work.WaitFailed && roll < 8:
		err = c.Skip(ada, c.id, work.RoundID(wait.Number))
	case wait.Kind == work.WaitFailed:
		err = c.Retry(ada, c.id, work.RoundID(wait.Number))
	case wait.Kind == work.WaitBudget:
		err = c.AddBudget(ada, c.id, 20*work.Cent)
	case wait.Kind == work.WaitQuestion && len(r.Unsorted) > 0:
		err = c.Sort(ada, c.id, r.Unsorted[0].ID, wait.Number)
	case wait.Kind == work.WaitQuestion:
		err = say(pick(c.random, "", c.db.Company().Employee(wait.Employee).Name+": "))
	}
	if c.random.IntN(5) == 0 {
		err = errors.Join(err, say(""))
	}
	c.ok(err)
	return true
}

// checkRules looks at a request after every step.
func checkRules(t *testing.T, r *work.Request, c *work.Company) {
	followUps, reviews, files := map[work.TaskID]int{}, map[int]int{}, map[string]int{}
	for _, round := range r.Rounds {
		task := r.Task(round.Task)
		unsettled := func(within func(*work.Task) bool) bool {
			return round.Live() && slices.ContainsFunc(r.Tasks, func(o *work.Task) bool { return o != task && !o.Over() && within(o) })
		}
		switch round.Kind {
		case work.FollowUpRound:
			followUps[task.ID]++
			if followUps[task.ID] > 1 || unsettled(func(o *work.Task) bool { return r.Within(o, task.ID) }) {
				t.Errorf("the follow-up of task %d is early or not the first", task.ID)
			}
		case work.ReviewRound:
			reviews[round.Pass]++
			if reviews[round.Pass] > 1 || unsettled(func(*work.Task) bool { return true }) {
				t.Errorf("the review of pass %d is early or not the first", round.Pass)
			}
		case work.WorkRound:
			checkAllowed(t, r, c, task)
		}
		if round.State == work.Running && round.Kind.Has(work.Lands) {
			for _, name := range task.Names() {
				files[name]++
				if files[name] > 1 {
					t.Errorf("two running rounds name %s", name)
				}
			}
		}
	}
}

// checkAllowed judges a task that has started by the rules, afresh.
func checkAllowed(t *testing.T, r *work.Request, c *work.Company, task *work.Task) {
	if slices.ContainsFunc(task.Follows, func(id work.TaskID) bool { return !r.Task(id).Over() }) {
		t.Errorf("task %d started before a step that it comes after", task.ID)
	}
	if r.PlanFirst && task.Pass == 1 && (r.Plan == nil || r.Plan.ApprovedBy == "") {
		t.Errorf("task %d started before approval", task.ID)
	}
	if task.Origin == 0 || task.DecidedBy != "" && task.State != work.Declined {
		return
	}
	earlier := slices.DeleteFunc(r.Children(task.Parent), func(o *work.Task) bool { return o.ID >= task.ID || !o.HandedOff() })
	twin := slices.ContainsFunc(earlier, func(o *work.Task) bool {
		return o.Origin == task.Origin && o.Brief == task.Brief && slices.Equal(o.Files, task.Files)
	})
	if c.RoleOf(task.Employee).Rank <= c.RoleOf(task.Giver).Rank || task.Level > 3 || len(earlier) >= 4 || twin {
		t.Errorf("task %d breaks a rule and ran unapproved: %+v", task.ID, task)
	}
}

func checkNothingLost(g *rig, client *randomClient, script mt.Script) {
	r := g.idle(client.id)
	var heard strings.Builder
	for _, m := range r.Gathered {
		heard.WriteString(m.Text)
	}
	for _, t := range r.Tasks {
		heard.WriteString(t.Brief)
	}
	for _, m := range r.Remarks {
		if m.Answers != 0 && r.Round(r.Question(m.Answers).Round).State == work.Dropped {
			heard.WriteString(m.Text) // the client stopped or skipped whoever asked
		}
	}
	for _, c := range g.models.Calls() {
		heard.WriteString(c.Text())
		// A write whose result the model saw, or the last one of a round, was stored.
		round := slices.IndexFunc(r.Rounds, func(round *work.Round) bool {
			return int64(round.Task) == c.Task && string(round.Kind) == c.Round && round.State == work.Finished
		})
		if round < 0 || !r.Rounds[round].Kind.Has(work.Lands) {
			continue
		}
		stored := []string{}
		for _, m := range c.Messages {
			for _, call := range m.Calls {
				if _, rest, ok := strings.Cut(call.Arguments, `"path":"`); ok {
					stored = append(stored, rest[:strings.Index(rest, `"`)])
				}
			}
		}
		if made := g.models.Made(c.Employee, c.Round); !slices.ContainsFunc(made, func(o mt.Call) bool { return o.Task == c.Task && o.Turn > c.Turn }) && len(script(c).Calls) > 1 {
			stored = append(stored, ownFile(c))
		}
		for _, path := range stored {
			if g.file("site", path) != "written" {
				g.t.Errorf("%s was lost", path)
			}
		}
	}
	for _, text := range client.said {
		if !strings.Contains(heard.String(), text) {
			g.t.Errorf("the client's %q was lost", text)
		}
	}
}
