package view

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

// An Action names what a button, menu or form does, and so picks its handler.
// Old messages keep theirs, so a value never changes its meaning.
type Action string

// The actions of a request's life. One that names both a button and a form is a
// button that opens that form.
const (
	Assign           Action = "assign"         // Ref.Name, if set, is the project to continue
	AssignMessage    Action = "assign-message" // Ref.Name is the message: its timestamp, and in a button its thread too; Ref.Number counts its files
	Approve          Action = "approve"
	EditPlan         Action = "edit-plan"
	AddStep          Action = "add-step"
	Replan           Action = "replan"
	ReplanNow        Action = "replan-now"
	Answer           Action = "answer"
	Sort             Action = "sort"
	SendToTeam       Action = "send-to-team"
	AllowHeld        Action = "allow-held"
	Decline          Action = "decline"
	Retry            Action = "retry"
	Skip             Action = "skip"
	Reassign         Action = "reassign"
	AddBudget        Action = "add-budget"
	WrapUp           Action = "wrap-up"
	Cancel           Action = "cancel"
	HandOver         Action = "hand-over"
	Changes          Action = "changes"
	Apply            Action = "apply"
	Discard          Action = "discard"
	ApproveCall      Action = "approve-call" // Ref.Number is the tool call
	DeclineCall      Action = "decline-call"
	AllowForSchedule Action = "allow-for-schedule"
	ConfirmProject   Action = "confirm-project"
	ConfirmCommand   Action = "confirm-command" // Ref.Number counts an answer's commands, from 0
)

// The front desk's buttons on a report. Each has the request in its [Ref], and
// the project as Ref.Name if there is one.
const (
	History      Action = "history" // with Ref.Number, a stretch that begins at that task
	SaveTemplate Action = "save-template"
	Push         Action = "push"
	Details      Action = "details" // Ref.Number is the report's
)

// The actions that show a [Screen]. Ref.Number is its page.
const (
	ShowStatus      Action = "status" // Ref.Other is the page of running requests
	ShowTeam        Action = "team"
	ShowRoles       Action = "roles"
	ShowKnowledge   Action = "knowledge"
	ShowHandbook    Action = "handbook"
	ShowProjects    Action = "projects"
	ShowFiles       Action = "files" // of Ref.Name
	ShowTemplates   Action = "templates"
	ShowSettings    Action = "settings"
	ShowClients     Action = "clients"
	ShowCosts       Action = "costs" // page 1 is last month
	ShowFloor       Action = "floor"
	ShowConnections Action = "connections" // with Ref.Name, that one's tools
	ShowHelp        Action = "help"
)

// The desk's other actions. Ref.Number is the record, or 0 for a new one, and
// Ref.Other is the page of the list to come back to.
const (
	EditEmployee    Action = "edit-employee" // Ref.Name is a new one's name
	LetGo           Action = "let-go"
	EditRole        Action = "edit-role"
	RemoveRole      Action = "remove-role"
	GiveDesk        Action = "give-desk"
	EditHandbook    Action = "edit-handbook"
	DraftHandbook   Action = "draft-handbook"   // from the message that Ref.Name names
	RestoreHandbook Action = "restore-handbook" // Ref.Number is the version
	RestoreNote     Action = "restore-note"
	ShareProject    Action = "share-project"
	DeleteNote      Action = "delete-note"
	EditSettings    Action = "edit-settings"
	SetPaused       Action = "set-paused"     // Ref.Number is 1 to pause
	SetEveryone     Action = "set-everyone"   // Ref.Number is 1 to allow
	Admit           Action = "admit"          // likewise
	SetPermission   Action = "set-permission" // of the tool Ref.Name; Ref.Number is its place in [Permissions]
	SetPrice        Action = "set-price"      // of Ref.Name
	AddProject      Action = "add-project"
	Download        Action = "download"
	Diff            Action = "diff"
	Undo            Action = "undo"
	EditTemplate    Action = "edit-template" // Ref.Name is a new one's cron line
	RunTemplate     Action = "run-template"
	TrialRun        Action = "trial-run"
	DeleteTemplate  Action = "delete-template"
)

// A Ref says what a button or form is about. It holds ids, never content, and
// proves nothing: whoever uses it is authorised afresh.
type Ref struct {
	Request work.RequestID `json:"r,omitzero"`
	Number  int            `json:"n,omitzero"` // a plan's version, a task, an employee, a page…
	Other   int            `json:"o,omitzero"` // a second number
	Name    string         `json:"s,omitzero"` // a project, a model…
}

// String encodes the reference as a button's value.
func (r Ref) String() string {
	text, _ := json.Marshal(r) // it is plain data
	return string(text)
}

// ParseRef decodes a button's value. Anything else gives the zero Ref.
func ParseRef(value string) Ref {
	var r Ref
	if json.Unmarshal([]byte(value), &r) != nil {
		return Ref{}
	}
	return r
}

// ParseAction returns the action of an element, from its action id.
func ParseAction(id string) Action {
	name, _, _ := strings.Cut(id, "#")
	return Action(name)
}

// Button returns a button. Its label is plain text.
func Button(label string, action Action, ref Ref) *slack.ButtonBlockElement {
	return slack.NewButtonBlockElement(string(action), ref.String(), Plain(label, 75))
}

// Primary is [Button] for the likely next step.
func Primary(label string, action Action, ref Ref) *slack.ButtonBlockElement {
	return Button(label, action, ref).WithStyle(slack.StylePrimary)
}

// confirmed has a button ask first. All three texts are plain.
func confirmed(button *slack.ButtonBlockElement, title, consequence, yes string) *slack.ButtonBlockElement {
	return button.WithConfirm(slack.NewConfirmationBlockObject(Plain(title, 100), Plain(consequence, 300), Plain(yes, 30), Plain("Go back", 30)))
}

// buttonRow returns a row of 1 to 25 buttons, which may share an action.
func buttonRow(buttons ...*slack.ButtonBlockElement) slack.Block {
	row := make([]slack.BlockElement, len(buttons))
	for i, button := range buttons {
		numbered := *button
		numbered.ActionID += "#" + strconv.Itoa(i)
		row[i] = &numbered
	}
	return slack.NewActionBlock("", row...)
}
