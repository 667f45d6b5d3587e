package view

import (
	"fmt"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

func offerMessages(n *work.OfferNotice, ref Ref, outcome string) []Message {
	if n.Plan != 0 {
		return planOfferMessages(n.Plan, ref, outcome)
	}
	replies := "your reply"
	if n.Replies > 1 {
		replies = fmt.Sprintf("your %d replies", n.Replies)
	}
	lead := "Shall the team take " + replies + " as changes? Nothing is spent until you say so."
	buttons := []slack.Block{buttonRow(Primary("Apply as changes", Apply, ref), Button("Discard", Discard, ref))}
	switch {
	case n.Applied:
		lead, buttons = "The team took "+replies+" as changes.", nil
	case n.Discarded:
		lead = "Discarded. The team will not act on " + replies + "."
		return Messages(lead, Sections(lead))
	}
	groups := [][]slack.Block{Sections(lead)}
	for _, change := range n.Changes {
		groups = append(groups, Sections("For "+Who(change.To)+":\n"+quote(Inert(change.Text))))
	}
	return Messages(lead, append(groups, buttons)...)
}

func planOfferMessages(version int, ref Ref, outcome string) []Message {
	if outcome != "" {
		text := "Your reply was kept. " + Inert(outcome)
		return Messages(text, Sections(text))
	}
	const text = "Kept for the team, who will see it if you approve the plan as it is. Or send the plan back with it, to get a new plan or an answer."
	ref.Number = version
	return Messages(text, []slack.Block{Section(text), buttonRow(Button("Replan with this", ReplanNow, ref))})
}
