package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

// TryModel is a report's button, and its form. Ref.Number is the report's.
const TryModel Action = "try-model"

// TryModelForm asks which model is to repeat a request.
func TryModelForm(r *work.Request, ref Ref, _ *work.Company) (slack.ModalViewRequest, error) {
	used := strings.Join(r.Side(work.Report{Number: ref.Number}).Models, ", ")
	return Form("Try another model", "Try it", TryModel, ref,
		Section("The team does this request again, in a copy, all on one model. You then get both results and costs side by side."),
		Field{ID: "model", Label: "Model", Hint: "As provider/model. This result came from " + used + "."}.Text(""),
		Field{ID: "budget", Label: "Budget, in US dollars"}.Money(r.Budget),
	), nil
}

func comparisonMessages(n *work.ComparisonNotice, to string) []Message {
	first, second := n.Sides[0], n.Sides[1]
	lead := fmt.Sprintf("%s *Side by side:* %s cost %s, against %s before.", to, someOf(second.Models, 1), Money(second.Report.Spent), Money(first.Report.Spent))
	columns := slack.NewSectionBlock(nil, []*slack.TextBlockObject{Mrkdwn(sideFacts(first)), Mrkdwn(sideFacts(second))}, nil)
	blocks := []slack.Block{Section(lead), columns}
	for _, side := range n.Sides {
		if side.Report.Summary != "" {
			blocks = append(blocks, Section(fmt.Sprintf("*Request %d*\n%s", side.Request, quote(gist(side.Report.Summary, 900)))))
		}
	}
	return Messages(lead, append(blocks, Small("Each request's thread has its files. An admin can give an employee a model with `/deskforce team`.")))
}

func sideFacts(side work.Side) string {
	r := side.Report
	facts := []string{fmt.Sprintf("*Request %d*", side.Request), someOf(side.Models, 3), verdictOf(r)}
	if held := slices.DeleteFunc(slices.Clone(r.Checklist), func(item work.Item) bool { return !item.OK }); len(r.Checklist) > 0 {
		facts = append(facts, fmt.Sprintf("%d of %s hold", len(held), Count(len(r.Checklist), "point")))
	}
	return strings.Join(append(facts, Money(r.Spent), Count(side.Calls, "call")+", "+grouped(r.Usage.Total())+" tokens"), "\n") + took(r)
}

// took is empty for a direct answer, which is not timed.
func took(r *work.Report) string {
	if r.Took == 0 {
		return ""
	}
	return "\n" + elapsed(r.Took)
}
