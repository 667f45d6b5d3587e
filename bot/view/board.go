package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

// What a board has room for. Together they stay under [MessageBytes].
const (
	requestBytes = 800
	treeBytes    = 3_600
	boardWaits   = 4
)

// Board returns the first message of a request's thread, which is edited in place.
func Board(r *work.Request, c *work.Company) Message {
	facts := []string{fmt.Sprintf("Request %d for %s", r.ID, Mention(r.Client))}
	if r.Project != "" {
		facts = append(facts, "project "+code(r.Project))
	}
	state, waits := stage(r), r.Waits()
	if pull := pullStage(r.Pull); pull != "" {
		state += ". " + pull
	}
	blocks := []slack.Block{Section(topic(r) + quote(shownRequest(r))), Small(strings.Join(facts, " · "))}
	blocks = append(blocks, Sections("*"+state+"*\n"+tree(r, c))...)
	for _, w := range waits[:min(len(waits), boardWaits)] {
		blocks = append(blocks, Wait(r, w, c)...)
	}
	if more := len(waits) - boardWaits; more > 0 {
		blocks = append(blocks, Small(fmt.Sprintf("And %d more in the thread.", more)))
	}
	blocks = append(blocks, Small(fmt.Sprintf("Spent %s of %s%s%s", Money(r.Spent), Money(r.Budget), estimated(r.Estimated), assumed(r.Assumed))))
	if r.Open() {
		blocks = append(blocks, boardButtons(r))
	}
	blocks = append(blocks, pullSwitch(r)...)
	return Message{Text: state + ": " + Line(r.Text, 200), Blocks: blocks}
}

func topic(r *work.Request) string {
	if r.Topic == "" {
		return ""
	}
	return "*" + Line(r.Topic, 200) + "*\n"
}

func shownRequest(r *work.Request) string {
	if Overflow(r) != nil {
		return Line(r.Text, requestBytes)
	}
	return Inert(r.Text)
}

// Overflow returns a notice with the whole of a request that is too long for its
// board, or nil.
func Overflow(r *work.Request) *work.Notice {
	if len(Inert(r.Text)) <= requestBytes && strings.Count(r.Text, "\n") < 12 {
		return nil
	}
	return &work.Notice{Request: r.ID, Text: &work.TextNotice{Text: "The request in full:\n" + r.Text}}
}

func stage(r *work.Request) string {
	switch {
	case r.Stage == work.Cancelled:
		return "Cancelled"
	case r.Stage == work.Answered:
		return "Answered in the thread"
	case r.ChangesCancelled():
		return "The changes were cancelled. The last report is in the thread"
	case r.Stage == work.Reported && r.Pass.Wrapped:
		return "Wrapped up, with a report in the thread"
	case r.Stage == work.Reported && r.Pass.Empty:
		return "Nothing was made. The report in the thread says why"
	case r.Stage == work.Reported && len(r.Changed(1)) == 0:
		return "Finished with no files. The report is in the thread"
	case r.Stage == work.Reported:
		return "Delivered, with a report in the thread"
	case r.Place == work.InQueue && r.Branch != "":
		return "Queued behind another request on this branch"
	case r.Place == work.InQueue:
		return "Queued behind another request in this project"
	case r.WaitsOnClient():
		return "Waiting on you"
	case len(r.Waits()) > 0:
		return "Waiting on an admin"
	case slices.ContainsFunc(r.Rounds, func(round *work.Round) bool { return round.State == work.Paused }):
		return "Paused until an admin resumes the office"
	case r.Stage == work.Opening:
		return "Starting"
	case r.Stage == work.Planning:
		return "Planning"
	}
	return "Working"
}

func boardButtons(r *work.Request) slack.Block {
	ref := Ref{Request: r.ID}
	cancel := confirmed(Button("Cancel", Cancel, ref), "Cancel this request?", "Work stops for good, and there is no report. What is finished stays in the project.", "Cancel it")
	buttons := []*slack.ButtonBlockElement{Button("Hand over", HandOver, ref), cancel.WithStyle(slack.StyleDanger)}
	if r.CanWrapUp() {
		buttons = slices.Insert(buttons, 0, wrapUp(ref))
	}
	return buttonRow(buttons...)
}

func wrapUp(ref Ref) *slack.ButtonBlockElement {
	return confirmed(Button("Wrap up", WrapUp, ref), "Wrap up now?", "Work stops, and you get a report on what there is. Nothing more is spent.", "Wrap up")
}

// tree draws the tasks, each under its parent. If not all fit, it leaves out
// those that have settled, and then the last.
func tree(r *work.Request, c *work.Company) string {
	var all, open []string
	var walk func(parent work.TaskID, depth int)
	walk = func(parent work.TaskID, depth int) {
		for _, t := range r.Children(parent) {
			line := strings.Repeat("\u2003", min(depth, 4)) + taskLine(r, t, c)
			all = append(all, line)
			if !t.Over() {
				open = append(open, line)
			}
			walk(t.ID, depth+1)
		}
	}
	walk(0, 0)
	for _, round := range r.Rounds {
		if round.Kind == work.ChecksRound && round.State == work.Running {
			line := statusIcon(work.StatusWorking) + " Syntax and tests · _running_"
			all, open = append(all, line), append(open, line)
		}
	}
	if text := strings.Join(all, "\n"); len(text) <= treeBytes {
		return text
	}
	shown, size := 0, 0
	for ; shown < len(open) && size+len(open[shown]) < treeBytes-100; shown++ {
		size += len(open[shown]) + 1
	}
	rest := Count(len(all)-len(open), "task") + " settled"
	if shown < len(open) {
		rest += fmt.Sprintf(", and %d more under way", len(open)-shown)
	}
	return strings.Join(append(open[:shown], "_"+rest+"_"), "\n")
}

func taskLine(r *work.Request, t *work.Task, c *work.Company) string {
	title, status := Line(t.Title, 100), r.Status(t)
	if t == r.Root() {
		title = "owner"
	}
	line := fmt.Sprintf("%s *%s* · %s · _%s_", statusIcon(status), Line(c.Employee(t.Employee).Name, 60), title, status)
	if status == work.StatusRetrying {
		line += ": " + Line(r.LiveRound(t.ID).Problem, 160)
	} else if round := r.LiveRound(t.ID); round != nil && round.State == work.Running && round.Doing != "" {
		line += ": " + Line(round.Doing, 100)
	}
	return line
}

func statusIcon(status work.Status) string {
	switch status {
	case work.Status(work.Done):
		return ":white_check_mark:"
	case work.Status(work.Skipped), work.Status(work.Declined), work.Status(work.Stopped):
		return ":heavy_minus_sign:"
	case work.StatusPlanning, work.StatusWorking, work.StatusFollowingUp:
		return ":large_blue_circle:"
	case work.StatusMeeting:
		return ":speech_balloon:"
	case work.StatusRetrying:
		return ":hourglass_flowing_sand:"
	case work.StatusFailed:
		return ":red_circle:"
	case work.StatusWaiting, work.StatusManaging, work.StatusPaused:
		return ":white_circle:"
	}
	return ":raised_hand:"
}

// estimated says, as part of a line, how much of what was spent is not known from a bill.
func estimated(amount work.Money) string {
	if amount == 0 {
		return ""
	}
	return " · " + Money(amount) + " of the cost is an estimate, for calls that were cut off"
}

// assumed says, as the end of a line, which models have no known price.
func assumed(models []string) string {
	if len(models) == 0 {
		return ""
	}
	return " · a high price is assumed for " + Line(strings.Join(models, ", "), 200) + "; an admin can set the real one with `/deskforce price`"
}
