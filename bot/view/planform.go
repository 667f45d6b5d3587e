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
	planShare  = 2 // boxes for the summary, and as many for the deliverables
	spareShare = ModalBlocks - 3 - 2*planShare - stepShare*work.MaxSteps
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
	blocks = append(blocks, ifItFits(Field{ID: "summary", Label: "Summary", Optional: true}, r.Plan.Summary)...)
	deliverables := Field{ID: "deliverables", Label: "Deliverables", Hint: "One to a line. The review checks each of them.", Optional: true}
	blocks = append(blocks, ifItFits(deliverables, strings.Join(lines(r.Plan.Deliverables, singleLine), "\n"))...)
	spare, bytes := spareShare, briefBytes
	for i, s := range r.Plan.Steps {
		id, name := work.StepField(i+1), fmt.Sprintf("Step %d", i+1)
		title := []slack.Block{Field{ID: id + "-title", Label: name + ": title", Optional: true}.Text(s.Title)}
		brief := Field{ID: id, Label: name + ": brief", Optional: true}
		if len(s.After) > 0 {
			brief.Hint = "It starts after step " + numbers(s.After) + "."
		}
		boxes := brief.LongText(s.Brief, 0)
		wire, _ := json.Marshal(s.Brief) // it is a string
		if 3+len(boxes) > stepShare+spare || len(wire) > bytes {
			title, boxes, wire = nil, keptBrief(id, name), nil
		}
		step := slices.Concat(title, []slack.Block{Field{ID: id + "-who", Label: name + ": who"}.Employee(c, s.Employee)}, boxes, filesBox(id, name, s.Files))
		blocks, spare, bytes = append(blocks, step...), spare+stepShare-len(step), bytes-len(wire)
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

// ifItFits returns the boxes of a text, or none if it is too long to edit here.
func ifItFits(field Field, text string) []slack.Block {
	if boxes := field.LongText(printable(text), 0); len(boxes) <= planShare {
		return boxes
	}
	return nil
}

func filesBox(id, name string, files []string) []slack.Block {
	field, text := Field{ID: id + "-files", Label: name + ": files", Optional: true}, strings.Join(files, ", ")
	if len(text) > boxBytes {
		return nil
	}
	if text != "" {
		field.Hint = "If you rewrite the brief and leave these, only those that it names are kept."
	}
	return []slack.Block{field.Text(text)}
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
		filesBox(id, name, nil),
		[]slack.Block{Field{ID: id + "-after", Label: name + ": after", Hint: "Earlier steps that it waits for, such as 1, 2.", Optional: true}.Text("")})
}

// EditedPlan reads an [EditPlanForm]. A step that was removed has a blank brief,
// so that all keep their numbers.
func EditedPlan(v Values, plan *work.Plan, c *work.Company) (work.Plan, error) {
	edit := work.Plan{Summary: plan.Summary, Deliverables: plan.Deliverables, Steps: slices.Clone(plan.Steps)}
	if _, asked := v["summary"]; asked {
		edit.Summary = v.Text("summary")
	}
	if _, asked := v["deliverables"]; asked {
		edit.Deliverables = listed(v.Text("deliverables"), "\n", plan.Deliverables)
	}
	for i := range work.MaxSteps {
		if _, asked := v[work.StepField(i+1)+"-who"]; !asked {
			break
		}
		if i == len(edit.Steps) {
			edit.Steps = append(edit.Steps, work.Step{})
		}
		if err := readStep(&edit.Steps[i], v, i+1, c); err != nil {
			return edit, err
		}
	}
	return edit, nil
}

// listed splits a box into its items. One that it was filled with is returned as it was.
func listed(text, separators string, filled []string) (items []string) {
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		item = singleLine(item)
		if i := slices.IndexFunc(filled, func(was string) bool { return singleLine(was) == item }); i >= 0 {
			item = filled[i]
		}
		if item != "" {
			items = append(items, item)
		}
	}
	return items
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
	s.Employee = who.ID
	if _, asked := v[id+"-title"]; asked {
		s.Title = v.Text(id + "-title")
	}
	if _, asked := v[id+"-files"]; asked && v.Text(id+"-files") != strings.Join(s.Files, ", ") {
		s.Files = listed(v.Text(id+"-files"), ",;，、", s.Files)
	}
	return err
}
