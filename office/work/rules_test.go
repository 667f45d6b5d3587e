package work_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"deskforce/office/work"
)

const (
	maya work.EmployeeID = iota + 1
	leo
	iris
	quinn
	sam
)

var noon = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)

func fivePeople() *work.Company {
	c := &work.Company{Roles: []work.Role{{ID: 1, Name: "CEO"}, {ID: 2, Name: "Lead", Rank: 1}, {ID: 3, Name: "Designer", Rank: 2}, {ID: 4, Name: "Junior", Rank: 3}}}
	for i, name := range []string{"Maya", "Leo", "Iris", "Quinn Zoë", "Sam"} {
		c.Employees = append(c.Employees, work.Employee{ID: work.EmployeeID(i + 1), Name: name, Role: []work.RoleID{1, 2, 3, 3, 4}[i]})
	}
	return c
}

func job(who work.EmployeeID, brief string, files ...string) work.Step {
	return work.Step{Employee: who, Title: brief, Brief: brief, Files: files}
}

// proposed returns a request whose plan of these steps waits.
func proposed(c *work.Company, steps ...work.Step) *work.Request {
	r := &work.Request{Text: "Build a site", PlanFirst: true}
	r.Start(maya, noon)
	r.Opened()
	r.Advance(c)
	r.Finish(r.Round(1), work.Outcome{Plan: &work.Plan{Steps: steps}}, c)
	return r
}

// approved returns a request at work on these steps, which are its tasks from 2 on.
func approved(t *testing.T, c *work.Company, steps ...work.Step) *work.Request {
	t.Helper()
	r := proposed(c, steps...)
	if err := r.Approve(1, "U1", c); err != nil {
		t.Fatal(err)
	}
	r.Advance(c)
	return r
}

func running(r *work.Request, c *work.Company) string {
	var names []string
	for _, round := range r.Rounds {
		if round.State == work.Running {
			names = append(names, strings.TrimSpace(c.Employee(round.Employee).Name+" "+string(round.Kind)))
		}
	}
	return strings.Join(names, ", ")
}

// playOut ends all running rounds at once, again and again, and returns each wave.
func playOut(r *work.Request, c *work.Company, results ...work.CheckResult) (waves []string) {
	for r.Advance(c); r.Busy(); r.Advance(c) {
		waves = append(waves, running(r, c))
		for _, round := range r.Rounds {
			switch {
			case round.State != work.Running:
			case round.Kind == work.ChecksRound:
				r.FinishChecks(round, results)
			case round.Kind == work.ReportRound:
				r.FinishReport(round, work.Delivery{}, noon, c)
			default:
				r.Finish(round, work.Outcome{Summary: "Done."}, c)
			}
		}
	}
	return waves
}

func after(s work.Step, steps ...int) work.Step {
	s.After = steps
	return s
}

func TestWhatComesNext(t *testing.T) {
	const closing = "Maya follow-up | Maya review | report"
	for name, tc := range map[string]struct {
		steps []work.Step
		want  string
	}{
		"own step alone":  {[]work.Step{job(maya, "Write it")}, "Maya work | report"},
		"parallel":        {[]work.Step{job(leo, "Code", "a.js"), job(iris, "Style", "a.css")}, "Leo work, Iris work | " + closing},
		"ordered":         {[]work.Step{job(leo, "Code", "a.js"), after(job(iris, "Style", "a.js"), 1)}, "Leo work | Iris work | " + closing},
		"one person":      {[]work.Step{job(leo, "Code", "a.js"), job(leo, "Tidy", "A.js")}, "Leo work | Leo work | " + closing},
		"file in a brief": {[]work.Step{job(leo, "Code app.js."), job(iris, "Tidy", "./app.js"), job(sam, "Use Node.js")}, "Leo meeting, Sam work | Iris meeting | Leo work | Iris work | " + closing},
		"not files":       {[]work.Step{job(leo, "Use Node.js, see https://x.io/a.html"), job(iris, "With Node.js, like https://x.io/a.html")}, "Leo work, Iris work | " + closing},
		"a chain": {
			[]work.Step{job(leo, "One", "x"), job(iris, "Two", "x", "y"), job(sam, "Three", "y")},
			"Leo meeting | Iris meeting | Sam meeting | Leo work | Iris work | Sam work | " + closing,
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := fivePeople()
			if got := strings.Join(playOut(approved(t, c, tc.steps...), c), " | "); got != tc.want {
				t.Errorf("got  %s\nwant %s", got, tc.want)
			}
		})
	}
}

func TestFailingChecksGetOneRoundOfFixingInEachPass(t *testing.T) {
	c := fivePeople()
	c.Settings.Checks = true
	r := approved(t, c, job(maya, "Write it"))
	r.HasBase = true
	broken := work.CheckResult{Verdict: work.Broken}
	got := playOut(r, c, broken)
	for _, result := range []work.CheckResult{broken, {Verdict: work.NotRun}} {
		if err := r.RequestChanges(&work.Remark{Text: "Again"}, 0, noon, c); err != nil {
			t.Fatal(err)
		}
		got = append(got, playOut(r, c, result)...)
	}
	want := "Maya work,checks,Maya fix,checks,report,Maya changes,checks,Maya fix,checks,report,Maya changes,checks,report"
	if strings.Join(got, ",") != want {
		t.Errorf("got  %s\nwant %s", strings.Join(got, ","), want)
	}
}

func TestATaskHoldsNoFileWhileItWaits(t *testing.T) {
	c := fivePeople()
	r := approved(t, c, job(leo, "Code", "a.js"), job(leo, "Tidy", "a.js"))
	first := r.LiveRound(2)
	r.Ask(first, "Which?", c)
	r.Advance(c)
	if err := r.Answer(1, &work.Remark{Text: "That"}, c); err != nil {
		t.Fatal(err)
	}
	r.Advance(c)
	if r.LiveRound(3).State != work.Running || first.State != work.Ready {
		t.Errorf("the second task should run and the first wait for it: %s, %s", r.LiveRound(3).State, first.State)
	}
}

func TestHandOffRules(t *testing.T) {
	known := []work.Wording{{Title: "Draft the marketing words", Brief: "Draft the marketing words"}}
	for want, h := range map[string]work.HandOff{
		"":                      {Giver: leo, Level: 2, Number: 4, Step: job(sam, "Draw a map"), Others: known},
		"Leo (Lead) is not":     {Giver: iris, Level: 1, Number: 1, Step: job(leo, "Upward")},
		"Quinn Zoë (Designer) ": {Giver: iris, Level: 1, Number: 1, Step: job(quinn, "Sideways")},
		"3 levels":              {Giver: iris, Level: 3, Number: 1, Step: job(sam, "Too deep")},
		"number 5":              {Giver: leo, Level: 1, Number: 5, Step: job(sam, "One more")},
		"duplicate of “Draft":   {Giver: leo, Level: 1, Number: 1, Step: job(sam, "draft the marketing words."), Others: known},
	} {
		if got := h.Breach(fivePeople()); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: breach %q, want %q", h.Step.Title, got, want)
		}
	}
}

func TestWhatCountsAsADuplicate(t *testing.T) {
	const words = "Draft the marketing words"
	for name, tc := range map[string]struct {
		before func(*work.Request, *work.Company)
		brief  string
		want   work.TaskState
	}{
		"a colleague's task":     {func(*work.Request, *work.Company) {}, words, work.Held},
		"the manager's own task": {func(*work.Request, *work.Company) {}, "Organise the build", work.Pending},
		"a failed task":          {func(r *work.Request, c *work.Company) { r.Fail(r.LiveRound(3), "No.", false, c) }, words, work.Pending},
		"an undone task":         {func(r *work.Request, _ *work.Company) { r.Task(3).Undone = true }, words, work.Pending},
	} {
		c := fivePeople()
		r := approved(t, c, job(leo, "Organise the build"), job(iris, words))
		tc.before(r, c)
		r.LiveRound(2).HandOffs = []work.Step{job(sam, tc.brief)}
		r.Finish(r.LiveRound(2), work.Outcome{}, c)
		if got := r.Task(4).State; got != tc.want {
			t.Errorf("repeating %s: %s, want %s", name, got, tc.want)
		}
	}
}

func TestChangesMayRedoEarlierWork(t *testing.T) {
	c := fivePeople()
	r := approved(t, c, job(iris, "Draft the marketing words"))
	playOut(r, c)
	if err := r.RequestChanges(&work.Remark{Text: "Again"}, 0, noon, c); err != nil {
		t.Fatal(err)
	}
	r.Advance(c)
	round := r.Rounds[len(r.Rounds)-1]
	round.HandOffs = []work.Step{job(iris, "Draft the marketing words")}
	r.Finish(round, work.Outcome{}, c)
	if len(r.Waits()) != 0 {
		t.Errorf("held: %+v", r.Waits())
	}
}

func TestOnlyTheNewestPlanIsApprovedAndOnce(t *testing.T) {
	c := fivePeople()
	r := proposed(c, job(leo, "First"))
	if err := r.Replan(1, "Smaller", "Ada", c); err != nil {
		t.Fatal(err)
	}
	r.Advance(c)
	r.Finish(r.Round(2), work.Outcome{Plan: &work.Plan{Steps: []work.Step{job(iris, "Second")}}}, c)
	stale, fresh, again := r.Approve(1, "U1", c), r.Approve(2, "U1", c), r.Approve(2, "U1", c)
	if stale == nil || fresh != nil || again == nil || len(r.Tasks) != 2 {
		t.Errorf("stale: %v; fresh: %v; again: %v; %d tasks", stale, fresh, again, len(r.Tasks))
	}
}

func TestAPlanShowsItsBreaches(t *testing.T) {
	r := proposed(fivePeople(), job(maya, "Own"), job(leo, "Bake"), job(iris, "Draw"), job(sam, "List"), job(sam, "Bake"), job(sam, "Collect"))
	for i, want := range []string{"", "", "", "", "duplicate", "number 5"} {
		if got := r.Plan.Steps[i].Breach; !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("step %d: %q, want %q", i+1, got, want)
		}
	}
}

func TestRemovingAStepKeepsTheOrder(t *testing.T) {
	got := work.WithoutBlanks([]work.Step{job(leo, " "), job(leo, "B"), after(job(leo, ""), 2), after(job(leo, "D"), 1, 3)})
	if diff := cmp.Diff([]work.Step{job(leo, "B"), after(job(leo, "D"), 1)}, got); diff != "" {
		t.Error(diff)
	}
}

func TestWhatAReplyMeans(t *testing.T) {
	asking := func(tasks ...work.TaskID) func(*work.Company) *work.Request {
		return func(c *work.Company) *work.Request {
			r := approved(t, c, job(iris, "Style"), job(quinn, "Test"), job(sam, "Code"))
			for i, id := range tasks {
				r.Ask(r.LiveRound(id), "Which?", c)
				r.Question(i + 1).Shown = noon
			}
			return r
		}
	}
	reported := func(c *work.Company) *work.Request {
		r := asking()(c)
		playOut(r, c)
		return r
	}
	type meaning struct {
		Answers            int
		To                 work.EmployeeID
		Unsorted, Gathered int
		Offer              bool
	}
	for name, tc := range map[string]struct {
		state func(*work.Company) *work.Request
		text  string
		early bool
		want  meaning
	}{
		"named, with a question": {asking(2, 3), "quinn zoë: warm", false, meaning{Answers: 2}},
		"named in bold":          {asking(2, 3), "*Iris:* warm", false, meaning{Answers: 1}},
		"named with a dash":      {asking(2), "Sam — use tabs", false, meaning{To: sam}},
		"named with an at":       {asking(2, 3), "@Iris warm", false, meaning{Answers: 1}},
		"named, no question":     {asking(2), "Sam, use tabs", false, meaning{To: sam}},
		"a name within":          {asking(), "Sam is right: use tabs", false, meaning{}},
		"one question":           {asking(2), "warm", false, meaning{Answers: 1}},
		"before the question":    {asking(2), "warm", true, meaning{}},
		"several questions":      {asking(2, 3), "warm", false, meaning{Unsorted: 1}},
		"a plan waits":           {func(c *work.Company) *work.Request { return proposed(c, job(leo, "Code")) }, "smaller", false, meaning{Offer: true}},
		"after the report":       {reported, "Sam: bluer", false, meaning{Gathered: 1, Offer: true}},
	} {
		c := fivePeople()
		r, sent := tc.state(c), noon.Add(time.Second)
		r.TakeNotices()
		if tc.early {
			sent = noon.Add(-time.Second)
		}
		if err := r.Reply(&work.Remark{Text: tc.text}, sent, c); err != nil {
			t.Fatal(err)
		}
		got := meaning{Unsorted: len(r.Unsorted), Gathered: len(r.Gathered)}
		for _, m := range r.Remarks {
			got.Answers, got.To = m.Answers, m.To
		}
		for _, n := range r.TakeNotices() {
			got.Offer = n.Offer != nil
		}
		if got != tc.want || len(r.Remarks)+got.Unsorted+got.Gathered != 1 {
			t.Errorf("%s: %+v, want %+v", name, got, tc.want)
		}
	}
}

func TestSteeringThatNobodyHeardIsOfferedAsAChange(t *testing.T) {
	c := fivePeople()
	r := approved(t, c, job(iris, "Style"))
	for r.LiveRound(0) == nil { // until the report is being written
		r.Finish(r.Rounds[len(r.Rounds)-1], work.Outcome{}, c)
		r.Advance(c)
	}
	if err := r.Reply(&work.Remark{Text: "Iris: use tabs"}, noon, c); err != nil {
		t.Fatal(err)
	}
	playOut(r, c)
	if err := r.RequestChanges(&work.Remark{}, 0, noon, c); err != nil {
		t.Fatal(err)
	}
	if got := r.Tasks[len(r.Tasks)-1]; got.Brief != "Iris: use tabs" || got.Employee != iris {
		t.Errorf("the changes are %q, for employee %d", got.Brief, got.Employee)
	}
}

func TestAside(t *testing.T) {
	for text, want := range map[string]bool{"aside lunch?": true, "(Aside: hm)": true, "ASIDE": true, "asides are fun": false, "Aside from the logo, make it blue": false, "put it aside": false, "": false} {
		if work.IsAside(text) != want {
			t.Errorf("IsAside(%q) = %t", text, !want)
		}
	}
}

func TestMoneyIsWrittenPlainly(t *testing.T) {
	for amount, want := range map[work.Money]string{0: "$0.00 0.00", 1: "<$0.01 0.000000001", 125 * work.Cent / 10: "$0.13 0.125", 2 * work.Dollar: "$2.00 2.00"} {
		if got := amount.String() + " " + amount.Decimal(); got != want {
			t.Errorf("%d is %q, want %q", int64(amount), got, want)
		}
	}
}
