package work

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Size is how much work a step is expected to be.
type Size string

// The sizes of a step.
const (
	Small  Size = "small"
	Medium Size = "medium"
	Large  Size = "large"
)

// A Step is work for one employee, in a plan or a hand-off.
type Step struct {
	Employee EmployeeID `json:"employee"`
	Title    string     `json:"title"`
	Brief    string     `json:"brief,omitzero"`
	Size     Size       `json:"size,omitzero"`
	Files    []string   `json:"files,omitzero"`  // a forecast, not a fence
	After    []int      `json:"after,omitzero"`  // earlier steps of the plan, from 1
	Breach   string     `json:"breach,omitzero"` // the rule that it breaks, as a sentence
	Estimate Money      `json:"estimate,omitzero"`
}

// A Plan is what the owner proposes to build, and who builds which part.
type Plan struct {
	Version      int      `json:"version"`
	Project      string   `json:"project,omitzero"` // the name wanted
	Summary      string   `json:"summary"`
	Deliverables []string `json:"deliverables,omitzero"`
	Steps        []Step   `json:"steps"`
	Estimate     Money    `json:"estimate"`         // of the whole request
	Assumed      []string `json:"assumed,omitzero"` // models in it whose price is assumed
	ApprovedBy   string   `json:"approved_by,omitzero"`
	Amended      bool     `json:"amended,omitzero"` // this version is the client's own
	Removed      []string `json:"removed,omitzero"` // the steps and deliverables that they took out
}

// Tidy fills in what a step may leave out, and refuses what it cannot be.
func (s *Step) Tidy(c *Company) error {
	s.Brief = strings.TrimSpace(s.Brief)
	s.Title = Headline(s.Title, MaxTitleLength)
	if s.Title == "" {
		s.Title = Headline(s.Brief, 60)
	}
	s.Size = Size(Fold(string(s.Size)))
	if s.Size != Small && s.Size != Large {
		s.Size = Medium
	}
	switch {
	case c.Employee(s.Employee).Gone:
		return fmt.Errorf("needs someone who works here: %s", c.Names())
	case s.Brief == "":
		return fmt.Errorf("needs a brief")
	case utf8.RuneCountInString(s.Brief) > MaxBriefLength:
		return fmt.Errorf("has a brief of over %d characters", MaxBriefLength)
	}
	return nil
}

// StepField names the form field of a plan's step, counting from 1.
func StepField(number int) string { return fmt.Sprintf("step-%d", number) }

// Tidy tidies every step, and refuses a plan that could not be carried out.
func (p *Plan) Tidy(c *Company) error {
	if len(p.Steps) == 0 || len(p.Steps) > MaxSteps {
		return RefuseField(StepField(1), "A plan has from 1 to %d steps.", MaxSteps)
	}
	for i := range p.Steps {
		if err := p.Steps[i].Tidy(c); err != nil {
			return RefuseField(StepField(i+1), "Step %d %v.", i+1, err)
		}
		for _, n := range p.Steps[i].After {
			if n < 1 || n > i {
				return RefuseField(StepField(i+1), "Step %d comes after step %d, but can come only after earlier steps, numbered from 1.", i+1, n)
			}
		}
	}
	return nil
}

// WithoutBlanks removes the steps that have no brief. Those that came after one
// come after whatever it came after.
func WithoutBlanks(steps []Step) []Step {
	var kept []Step
	becomes := make([][]int, len(steps)) // the new numbers that stand for each old step
	for i, s := range steps {
		var after []int
		for _, n := range s.After {
			if n >= 1 && n <= i {
				after = append(after, becomes[n-1]...)
			}
		}
		slices.Sort(after)
		s.After = slices.Compact(after)
		becomes[i] = s.After
		if strings.TrimSpace(s.Brief) != "" {
			kept = append(kept, s)
			becomes[i] = []int{len(kept)}
		}
	}
	return kept
}

// Meeters returns the employees who are likely to meet: those whose steps name
// the same file and come after the same steps.
func (p *Plan) Meeters() []EmployeeID {
	var meeters []EmployeeID
	for _, a := range p.Steps {
		meets := func(b Step) bool {
			return a.Employee != b.Employee && slices.Equal(a.After, b.After) && overlap(a.Names(), b.Names())
		}
		if !slices.Contains(meeters, a.Employee) && slices.ContainsFunc(p.Steps, meets) {
			meeters = append(meeters, a.Employee)
		}
	}
	return meeters
}

// Propose puts a new version of the plan before the client. Earlier is the work
// of the project's earlier requests.
func (r *Request) Propose(p Plan, earlier []Wording, c *Company) {
	r.adopt(p, earlier, c)
	r.Stage = Proposed
	r.notify(r.planNotice(PlanOpen, c))
}

func (r *Request) adopt(p Plan, earlier []Wording, c *Company) {
	p.Version = 1
	if r.Plan != nil {
		p.Version = r.Plan.Version + 1
	}
	handOffs := 0
	for i := range p.Steps {
		s := &p.Steps[i]
		s.Breach = ""
		if s.Employee != r.Owner() {
			handOffs++
			s.Breach = HandOff{Giver: r.Owner(), Level: 1, Number: handOffs, Step: *s, Others: earlier}.Breach(c)
		}
		earlier = append(slices.Clip(earlier), s.wording())
	}
	r.Plan = &p
}

// Awaits refuses unless this version of the plan is waiting for the client.
func (r *Request) Awaits(version int) error {
	switch {
	case r.Stage == Cancelled:
		return errCancelled
	case r.Plan != nil && r.Plan.ApprovedBy != "":
		return Refuse("A plan for this request is already approved. Reply in the thread to steer the work.")
	case r.Stage != Proposed || r.Plan.Version != version:
		return Refuse("That plan has been replaced. Look for the newest message in the thread.")
	}
	return nil
}

// Approve starts the steps of the waiting plan as the owner's hand-offs.
func (r *Request) Approve(version int, by string, c *Company) error {
	if err := r.Awaits(version); err != nil {
		return err
	}
	r.Plan.ApprovedBy = by
	r.notify(r.planNotice(PlanApproved, c))
	r.startPlan()
	return nil
}

// Amend replaces the waiting plan by the client's own version, and approves that.
func (r *Request) Amend(version int, p Plan, earlier []Wording, by string, c *Company) error {
	if err := r.Awaits(version); err != nil {
		return err
	}
	subject := r.planSubject()
	p.ApprovedBy = by
	r.outdate("editing the plan")
	r.adopt(p, earlier, c)
	notice := r.planNotice(PlanAmended, c)
	notice.Subject = subject
	r.notify(notice)
	r.startPlan()
	return nil
}

func (r *Request) startPlan() {
	r.Stage, r.Root().State = Working, Active
	first := TaskID(len(r.Tasks))
	for _, s := range r.Plan.Steps {
		t := r.addTask(Task{Step: s, Kind: WorkRound, Parent: r.Root().ID, Level: 1})
		if s.Employee != r.Owner() {
			t.Giver, t.Level = r.Owner(), 2
		}
		for _, n := range s.After {
			t.Follows = append(t.Follows, first+TaskID(n))
		}
	}
}

// Replan sends the waiting plan back to the owner, with what should change. The
// text may be empty if the client's replies have said it.
func (r *Request) Replan(version int, text, by string, c *Company) error {
	if err := r.Awaits(version); err != nil {
		return err
	}
	if text != "" {
		reason := &Remark{From: by, Text: text}
		r.addRemark(reason)
		r.echo(reason, "sent the plan back")
	}
	r.Stage = Planning
	r.notify(r.planNotice(PlanReplaced, c))
	return nil
}
