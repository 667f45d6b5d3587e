package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/slack-go/slack"

	"deskforce/bot/typed"
	"deskforce/office/work"
)

// A Draft is what the form for a request starts with.
type Draft struct {
	typed.Options
	Text     string
	From     string // the timestamp of the message that it is made from, if it is
	Files    int    // of that message
	Homeless bool   // it is opened outside any conversation, so it asks for one
	Channel  string // the one that it then starts with

	Continues work.RequestID // from whose report it is opened
}

// AssignForm returns the form for a new request.
func AssignForm(d Draft, c *work.Company) slack.ModalViewRequest {
	owner, named := c.Named(d.To)
	if !named {
		owner = c.Senior()
	}
	var ticked []string
	if *cmp.Or(d.Plan, &c.Settings.PlanFirst) {
		ticked = []string{"first"}
	}
	title, action, request := "New request", Assign, Field{ID: "request", Label: "What would you like done?"}
	if d.From != "" {
		action, request.Hint = AssignMessage, "The team also gets the message's files, and its thread so far."
	} else if d.Project != "" {
		title = "Continue project"
	}
	blocks := append(request.LongText(printable(d.Text), 0),
		Field{ID: "plan", Label: "Plan"}.Checkboxes(ticked, Option{"Plan first, and wait for my approval", "first"}),
		Field{ID: "employee", Label: "Owner"}.Employee(c, owner.ID),
		Field{ID: "budget", Label: "Budget in US dollars", Optional: true}.Money(cmp.Or(d.Budget, c.Settings.Budget)),
		Field{ID: "project", Label: "Project to continue", Hint: "Leave it empty to start a new one.", Optional: true}.Text(Clip(d.Project, 200)),
		filesInput(),
		Field{ID: "sources", Label: "Channels that the team may read", Optional: true}.Input(
			slack.NewOptionsMultiSelectBlockElement(slack.MultiOptTypeConversations, nil, "value")))
	if d.Homeless {
		const hint = "Left empty, a project continues in its own channel, and new work is in your DM with Deskforce."
		blocks = append(blocks, Field{ID: "channel", Label: "Channel", Hint: hint, Optional: true}.Channel(d.Channel))
	}
	return Form(title, "Assign", action, Ref{Request: d.Continues, Name: d.From, Number: d.Files}, blocks...)
}

func filesInput() slack.Block {
	return Field{ID: "files", Label: "Files", Optional: true}.Input(slack.NewFileInputBlockElement("value"))
}

// ReplanForm asks what should change in the waiting plan.
func ReplanForm(r *work.Request, ref Ref, _ *work.Company) (slack.ModalViewRequest, error) {
	field := Field{ID: "text", Label: "What should change?", Hint: "You get a new plan to approve. It costs one more round of planning."}
	return Form("Replan", "Replan", Replan, ref, field.LongText("", 0)...), r.Awaits(ref.Number)
}

// AnswerForm shows a question, and asks for its answer.
func AnswerForm(r *work.Request, ref Ref, c *work.Company) (slack.ModalViewRequest, error) {
	q, err := r.OpenQuestion(ref.Number)
	if err != nil {
		return slack.ModalViewRequest{}, err
	}
	question := Sections("*" + Who(c.Badge(q.Employee)) + " asks*\n" + InertMarkdown(q.Text))
	if len(question) > 20 {
		question = append(question[:20], Small("The rest of the question is in the thread."))
	}
	return Form("Answer", "Send", Answer, ref, append(question, Field{ID: "text", Label: "Your answer"}.LongText("", 0)...)...), nil
}

// ReassignForm asks who takes over a task whose employee was let go.
func ReassignForm(r *work.Request, ref Ref, c *work.Company) (slack.ModalViewRequest, error) {
	t, err := r.VacantTask(work.TaskID(ref.Number))
	if err != nil {
		return slack.ModalViewRequest{}, err
	}
	field := Field{ID: "employee", Label: "Who takes it over?", Hint: "They start from what has been written so far."}
	return Form("Reassign", "Reassign", Reassign, ref, Section("*"+whole(t.Title)+"*"), field.Employee(c, successor(c, t.Employee))), nil
}

// successor returns the likeliest to take over from someone: a colleague in the
// same role, else the most senior of no higher rank, else the most junior.
func successor(c *work.Company, gone work.EmployeeID) (id work.EmployeeID) {
	role, staff := c.Role(c.Employee(gone).Role), c.Staff()
	if i := slices.IndexFunc(staff, func(e work.Employee) bool { return e.Role == role.ID }); i >= 0 {
		return staff[i].ID
	}
	for _, e := range staff {
		id = e.ID
		if c.Role(e.Role).Rank >= role.Rank {
			break
		}
	}
	return id
}

// BudgetForm asks how much to add to a request's budget.
func BudgetForm(r *work.Request, ref Ref, _ *work.Company) (slack.ModalViewRequest, error) {
	field := Field{ID: "budget", Label: "US dollars to add", Hint: fmt.Sprintf("%s of %s is spent so far.", r.Spent, r.Budget)}
	return Form("Add budget", "Add", AddBudget, ref, field.Money(min(max(r.Budget, work.Dollar), work.MaxBudget))), nil
}

// HandOverForm asks who becomes a request's client.
func HandOverForm(_ *work.Request, ref Ref, _ *work.Company) (slack.ModalViewRequest, error) {
	field := Field{ID: "person", Label: "New client", Hint: "Questions, approvals and the report go to them from now on."}
	return Form("Hand over", "Hand over", HandOver, ref, field.Person()), nil
}

// ChangesForm asks what should change in delivered work, and whose task it concerns.
func ChangesForm(r *work.Request, ref Ref, c *work.Company) (slack.ModalViewRequest, error) {
	if err := r.TakesChanges(); err != nil {
		return slack.ModalViewRequest{}, err
	}
	field := Field{ID: "text", Label: "What should change?"}
	if len(r.Gathered) > 0 {
		field.Hint, field.Optional = "What you replied since the report goes with it.", true
	}
	blocks := field.LongText("", 0)
	var tasks []Option
	for _, t := range r.Tasks {
		if t.Parent != 0 && t.State == work.Done && !c.Employee(t.Employee).Gone {
			tasks = append(tasks, Option{c.Employee(t.Employee).Name + ": " + t.Title, strconv.Itoa(int(t.ID))})
		}
	}
	if len(tasks) > 0 {
		picker := Field{ID: "task", Label: "Whose task?", Hint: "Leave it empty, and " + c.Employee(r.Owner()).Name + " sees to it.", Optional: true}
		blocks = append(blocks, picker.Select("", tasks[max(len(tasks)-MenuOptions, 0):]...))
	}
	return Form("Request changes", "Send", Changes, ref, append(blocks, filesInput())...), nil
}
