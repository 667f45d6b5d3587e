package view

import (
	"fmt"
	"strings"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

// Wait shows one thing that a request needs from a person: a section of under
// 1,000 bytes, and then its buttons. They work on any surface.
func Wait(r *work.Request, w work.Wait, c *work.Company) []slack.Block {
	ref := Ref{Request: r.ID, Number: w.Number}
	who, title, text := Who(c.Badge(w.Employee)), Line(w.Title, 200), Line(w.Text, 400)
	show := func(mrkdwn string, buttons slack.Block) []slack.Block { return []slack.Block{Section(mrkdwn), buttons} }
	switch w.Kind {
	case work.WaitPlan:
		return show(fmt.Sprintf("*%s has a plan*, estimated at %s\n%s", who, Money(r.Plan.Estimate), gist(w.Text, 400)), planButtons(ref))
	case work.WaitConfirm:
		return show("*Confirm before the team starts*\n"+confirmText(w.Text), confirmButtons(ref))
	case work.WaitQuestion:
		return show(fmt.Sprintf("*%s asks*\n%s", who, gist(w.Text, 400)), buttonRow(Primary("Answer", Answer, ref)))
	case work.WaitHeld:
		return show(fmt.Sprintf("*Held: %s* for %s\n%s", title, who, text), heldButtons(ref))
	case work.WaitCall: // its buttons are only where its arguments are
		return []slack.Block{Section(fmt.Sprintf("*Needs approval: %s*\n%s waits for your decision in the thread.", text, who))}
	case work.WaitFailed:
		return show(fmt.Sprintf("*Failed: %s*%s\n%s", title, strings.TrimSuffix(" · "+who, " · "), text), failureButtons(ref))
	case work.WaitVacant:
		return show(fmt.Sprintf("*Unassigned: %s*\n%s no longer works here.", title, who), vacancyButtons(ref))
	case work.WaitBudget:
		return show("*Out of budget*\n"+budgetText(r.Spent, r.Budget, r.ExpectsReview()), buttonRow(Primary("Add budget", AddBudget, ref)))
	}
	return []slack.Block{Section("*Monthly cap reached*\n" + capText)}
}

// Money returns an amount as mrkdwn.
func Money(amount work.Money) string { return Escape(amount.String()) }

const capText = "Work is paused, and nothing is lost. It carries on when an admin raises the cap in `/deskforce settings`, or when the month turns."

func budgetText(spent, budget work.Money, review bool) string {
	why := ", and the rest would not cover the next step"
	if review {
		why = ". Part of the budget is kept back for the final review" + why
	}
	return fmt.Sprintf("%s of %s is spent%s. Nothing is lost.", Money(spent), Money(budget), why)
}

func planButtons(ref Ref) slack.Block {
	return buttonRow(Primary("Approve", Approve, ref), Button("Edit", EditPlan, ref), Button("Replan", Replan, ref))
}

func heldButtons(ref Ref) slack.Block {
	return buttonRow(Primary("Approve", AllowHeld, ref), Button("Decline", Decline, ref))
}

func failureButtons(ref Ref) slack.Block {
	return buttonRow(Primary("Retry", Retry, ref), Button("Skip", Skip, ref))
}

func vacancyButtons(ref Ref) slack.Block { return buttonRow(Primary("Reassign", Reassign, ref)) }

func confirmText(project string) string {
	return "This conversation is private, but the project " + code(project) + " is open: every client can read the files that the team puts there, " +
		"and those that you attach. Your words stay out of its commits and branch names. To keep the files private, cancel this and assign it with no project."
}

func confirmButtons(ref Ref) slack.Block { return buttonRow(Primary("Confirm", ConfirmProject, ref)) }
