package view

import (
	"fmt"
	"slices"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

// callsMessages shows held tool calls, each with its exact arguments, and its buttons or what came of it.
func callsMessages(n *work.CallsNotice, to string, ref Ref) []Message {
	lead := fmt.Sprintf("%s %s needs your approval for %s outside Deskforce.", to, Who(n.From), Count(len(n.Calls), "action"))
	if !slices.ContainsFunc(n.Calls, func(call work.ToolCall) bool { return call.State == work.ToolHeld }) {
		lead = fmt.Sprintf("%s asked for %s outside Deskforce.", Who(n.From), Count(len(n.Calls), "action"))
	}
	groups := [][]slack.Block{{Section(lead)}}
	for _, call := range n.Calls {
		ref.Number = int(call.ID)
		groups = append(groups, append(Sections(code(call.Title)+"\n"+fenced(call.Shown, Inert)), callOutcome(call, ref)))
	}
	return Messages(lead, groups...)
}

func callOutcome(call work.ToolCall, ref Ref) slack.Block {
	if call.State != work.ToolHeld {
		text := callState(call)
		if call.Later && call.Result != "" && call.State == work.ToolDone {
			text += "\n" + Line(call.Result, 600)
		}
		return Small(text)
	}
	buttons := []*slack.ButtonBlockElement{Primary("Approve", ApproveCall, ref), Button("Decline", DeclineCall, ref)}
	if call.Later {
		buttons = append(buttons, confirmed(Button("Always for this schedule", AllowForSchedule, ref), "Allow it from now on?",
			"This call runs, and later runs of the schedule use the tool without a click, whatever its arguments. Only an admin can allow that.", "Allow"))
	}
	return buttonRow(buttons...)
}

// callState says where a call stands, and on whose word.
func callState(call work.ToolCall) string {
	by := "Approved by " + Mention(call.DecidedBy)
	if call.DecidedBy == "" {
		by = "Allowed in advance by " + Line(call.AllowedBy, 80)
	}
	switch {
	case call.State == work.ToolHeld:
		return "Not done yet: it waits for approval in the thread."
	case call.State == work.ToolDeclined:
		return "Declined by " + Mention(call.DecidedBy) + "."
	case call.State == work.ToolWithdrawn:
		return "Not done: the work was stopped first."
	case call.State == work.ToolInDoubt:
		return ":warning: " + by + ". It is not known whether it went through, so please check."
	case call.State != work.ToolDone:
		return by + "."
	case call.Failed:
		return ":warning: " + by + ", but it failed."
	}
	return by + ", and done."
}

// outsideLines lists a report's calls that act outside: at most so many, those that need a look first.
func outsideLines(calls []work.ToolCall, most int) []string {
	if len(calls) > most {
		others := slices.DeleteFunc(slices.Clone(calls), work.ToolCall.Succeeded)
		calls = append(others, slices.DeleteFunc(slices.Clone(calls), func(call work.ToolCall) bool { return !call.Succeeded() })...)
	}
	shown := lines(calls[:min(len(calls), most)], func(call work.ToolCall) string {
		return "• " + code(call.Title) + " " + Line(call.Shown, 140) + " — " + callState(call)
	})
	if more := len(calls) - most; more > 0 {
		shown = append(shown, fmt.Sprintf("…and %d more under *Details*.", more))
	}
	return shown
}

// waitingCalls is the line, if one is due, by which a scheduled run's message points to what it left waiting.
func waitingCalls(calls []work.ToolCall) []string {
	held := len(slices.DeleteFunc(slices.Clone(calls), func(call work.ToolCall) bool { return call.State != work.ToolHeld }))
	if held == 0 {
		return nil
	}
	return []string{":raised_hand: Left waiting for approval in the thread: " + Count(held, "action") + "."}
}
