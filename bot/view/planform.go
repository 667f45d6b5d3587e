package view

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

// A form has room for every step to take stepShare blocks. Long briefs share
// what is left of that, and briefBytes of the 250 KB that Slack allows.
const (
	stepShare  = 4
	spareShare = ModalBlocks - 3 - stepShare*work.MaxSteps
	briefBytes = 120_000
)

// EditPlanForm returns the form for the client's own version of the waiting plan,
// with ref.Other empty steps to fill in. A brief too long to show with the others
// is kept, and can be added to.
func EditPlanForm(r *work.Request, ref Ref, c *work.Company) (slack.ModalViewRequest, error) {
	if err := r.Awaits(ref.Number); err != nil {
		return slack.ModalViewRequest{}, err
	}
	blocks := []slack.Block{Small("Submitting approves this version. To remove a step, empty its brief.")}
	spare, bytes := spareShare, briefBytes
	for i, s := range r.Plan.Steps {
		id, name := work.StepField(i+1), fmt.Sprintf("Step %d", i+1)
		blocks = append(blocks,
			Field{ID: id + "-title", Label: name + ": title", Optional: true}.Text(s.Title),
			Field{ID: id + "-who", Label: name + ": who"}.Employee(c, s.Employee))
		brief := Field{ID: id, Label: name + ": brief", Optional: true}
		if len(s.After) > 0 {
			brief.Hint = "It starts after step " + numbers(s.After) + "."
		}
		boxes := brief.LongText(s.Brief, 0)
		wire, _ := json.Marshal(s.Brief) // it is a string
		if 2+len(boxes) > stepShare+spare || len(wire) > bytes {
			boxes, wire = keptBrief(id, name), nil
		}
		blocks, spare, bytes = append(blocks, boxes...), spare+stepShare-2-len(boxes), bytes-len(wire)
	}
	steps := min(len(r.Plan.Steps)+ref.Other, work.MaxSteps)
	for n := len(r.Plan.Steps) + 1; n <= steps; n++ {
		blocks = append(blocks, newStep(n, c)...)
	}
	if steps < work.MaxSteps {
		blocks = append(blocks, buttonRow(Button("Add a step", AddStep, Ref{Request: r.ID, Number: ref.Number, Other: ref.Other + 1})))
	}
	budget := Field{ID: "budget", Label: "Budget in US dollars", Hint: "The plan as proposed is estimated at " + r.Plan.Estimate.String() + "."}
	return Form("Edit the plan", "Approve", EditPlan, ref, append(blocks, budget.Money(r.Budget))...), nil
}

func keptBrief(id, name string) []slack.Block {
	more := Field{ID: id + "-more", Label: name + ": add to the brief", Hint: "The brief is too long to show here, and is kept as the plan has it.", Optional: true}
	return append(more.LongText("", 0), Field{ID: id + "-remove", Label: name + ": remove"}.Checkboxes(nil, Option{"Remove this step", "yes"}))
}

func newStep(number int, c *work.Company) []slack.Block {
	id, name := work.StepField(number), fmt.Sprintf("Step %d", number)
	return slices.Concat(
		[]slack.Block{Field{ID: id + "-who", Label: name + ": who", Optional: true}.Employee(c, 0)},
		Field{ID: id, Label: name + ": brief", Optional: true}.LongText("", 0),
		[]slack.Block{Field{ID: id + "-after", Label: name + ": after", Hint: "Earlier steps that it waits for, such as 1, 2.", Optional: true}.Text("")})
}

// EditedSteps reads an [EditPlanForm]. A step that was removed has a blank brief,
// so that all keep their numbers.
func EditedSteps(v Values, plan *work.Plan, c *work.Company) ([]work.Step, error) {
	steps := slices.Clone(plan.Steps)
	for i := range work.MaxSteps {
		id := work.StepField(i + 1)
		if _, asked := v[id+"-who"]; !asked {
			break
		}
		if i == len(steps) {
			steps = append(steps, work.Step{})
		}
		if err := readStep(&steps[i], v, i+1, c); err != nil {
			return nil, err
		}
	}
	return steps, nil
}

func readStep(s *work.Step, v Values, number int, c *work.Company) error {
	id := work.StepField(number)
	if _, kept := v[id+"-more"]; !kept || v.Ticked(id+"-remove", "yes") {
		s.Brief = v.Text(id)
	} else {
		s.Brief = strings.TrimSpace(s.Brief + "\n\n" + v.Text(id+"-more"))
	}
	if s.Brief == "" {
		return nil
	}
	for _, word := range strings.FieldsFunc(v.Text(id+"-after"), func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		n, err := strconv.Atoi(word)
		if err != nil || n < 1 || n >= number {
			return work.RefuseField(id+"-after", "Give the numbers of earlier steps, such as 1, 2.")
		}
		s.After = append(s.After, n)
	}
	who, err := v.Employee(id+"-who", c)
	s.Title, s.Employee = v.Text(id+"-title"), who.ID
	return err
}
