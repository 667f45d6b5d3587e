package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

func planMessages(n *work.PlanNotice, to string, ref Ref) []Message {
	plan := n.Plan
	lead := fmt.Sprintf("%s *%s has a plan*", to, Who(n.Owner))
	if n.State == work.PlanAmended {
		lead = fmt.Sprintf("%s *%s's plan, as edited*", to, Who(n.Owner))
	} else if plan.Version > 1 {
		lead += fmt.Sprintf(" (version %d)", plan.Version)
	}
	text := lead + "\n" + InertMarkdown(plan.Summary)
	for _, deliverable := range plan.Deliverables {
		text += "\n• " + whole(deliverable)
	}
	if len(plan.Removed) > 0 {
		text += "\nRemoved: " + whole(strings.Join(plan.Removed, "; ")) + "."
	}
	groups := [][]slack.Block{Sections(text)}
	for i, step := range plan.Steps {
		groups = append(groups, stepBlocks(i+1, step, n.People[i]))
	}
	ref.Number = plan.Version
	return Messages(lead+": "+gist(plan.Summary, 300), append(groups, []slack.Block{Section(planCost(n)), planOutcome(n, ref)})...)
}

func stepBlocks(number int, s work.Step, who work.Badge) []slack.Block {
	text := fmt.Sprintf("*%d. %s*", number, whole(s.Title))
	if s.Brief != s.Title {
		text += "\n" + gist(opening(s.Brief), briefShown)
	}
	if s.Breach != "" {
		text += "\n:warning: " + whole(s.Breach) + " Approving the plan allows it."
	}
	facts := []string{Who(who), string(s.Size), Money(s.Estimate)}
	if len(s.After) > 0 {
		facts = append(facts, "after "+numbers(s.After))
	}
	if len(s.Files) > 0 {
		facts = append(facts, codes(s.Files))
	}
	return append(Sections(text), Small(strings.Join(facts, " · ")))
}

// briefShown is how much of a brief a plan shows. A brief is written for a colleague, and Edit has all of it.
const briefShown = 200

// opening returns as many of a brief's sentences as a plan shows, and at least one.
func opening(brief string) string {
	if len(brief) <= briefShown {
		return brief
	}
	if end := max(strings.LastIndex(brief[:briefShown-4], ". "), strings.LastIndex(brief[:briefShown-4], ".\n")); end > 20 {
		return brief[:end+1] + " …"
	}
	return brief
}

func numbers(list []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(list), "[]"), " ", ", ")
}

func planCost(n *work.PlanNotice) string {
	review := ""
	if slices.ContainsFunc(n.People, func(who work.Badge) bool { return who != n.Owner }) {
		review = ", with follow-ups and review"
	}
	text := fmt.Sprintf("*Estimate %s* in all%s · budget %s%s", Money(n.Plan.Estimate), review, Money(n.Budget), assumed(n.Plan.Assumed))
	if n.State == work.PlanOpen && slices.ContainsFunc(n.Plan.Steps, func(s work.Step) bool { return len(s.Brief) > briefShown }) {
		text += "\n*Edit* shows each step in full."
	}
	if n.Plan.Estimate > n.Budget {
		text += "\n:warning: The estimate is over the budget. Work pauses if the budget runs out."
		if n.State == work.PlanOpen {
			text += " *Edit* can raise it."
		}
	}
	return text
}

func planOutcome(n *work.PlanNotice, ref Ref) slack.Block {
	switch n.State {
	case work.PlanApproved:
		return Small(":white_check_mark: Approved by " + Mention(n.Plan.ApprovedBy) + ".")
	case work.PlanAmended:
		return Small(":white_check_mark: Edited and approved by " + Mention(n.Plan.ApprovedBy) + ".")
	case work.PlanStarted:
		return Small("Started at once, since plan first is off.")
	case work.PlanReplaced:
		return Small("Sent back. A new version follows.")
	case work.PlanWithdrawn:
		return Small("Withdrawn, as the request was cancelled.")
	}
	return planButtons(ref)
}
