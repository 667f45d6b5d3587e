package view

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

// textBytes is the most that Slack is sure to show as one message with no blocks.
const textBytes = 3_900

// Notice returns the messages that show a notice, the same each time. Client is
// the id of its request's client, if it has a request.
func Notice(n work.Notice, client string) []Message {
	to, ref := Mention(client), Ref{Request: n.Request}
	switch {
	case n.Text != nil:
		return textMessages(n.Text, to)
	case n.Plan != nil:
		return planMessages(n.Plan, to, ref)
	case n.Question != nil:
		return questionMessages(n.Question, to)
	case n.Speech != nil:
		return speechMessages(n.Speech, to)
	case n.Held != nil:
		return heldMessages(n.Held, to, ref)
	case n.Calls != nil:
		return callsMessages(n.Calls, to, ref)
	case n.Failure != nil:
		return failureMessages(n.Failure, to, ref)
	case n.Vacancy != nil:
		ref.Number = int(n.Vacancy.Task)
		text := fmt.Sprintf("%s %s no longer works here, so *%s* needs someone else.", to, Who(n.Vacancy.Was), whole(n.Vacancy.Title))
		return Messages(text, []slack.Block{Section(text), orOutcome(vacancyButtons(ref), n.Outcome)})
	case n.Money != nil:
		return moneyMessages(n.Money, to, ref, n.Outcome)
	case n.Which != nil:
		return whichMessages(n.Which, ref, cmp.Or(n.Outcome, n.Which.Outcome))
	case n.Offer != nil:
		return offerMessages(n.Offer, ref, n.Outcome)
	case n.Confirm != nil:
		lead := to + " *Confirm before the team starts.*"
		return Messages(lead, []slack.Block{Section(lead + "\n" + confirmText(n.Confirm.Project)), orOutcome(confirmButtons(ref), n.Outcome)})
	case n.Report != nil:
		return reportMessages(n.Report, to, ref)
	case n.Pull != nil:
		return pullMessages(n.Pull, to, ref)
	case n.Feedback != nil:
		return feedbackMessages(n.Feedback, to, ref, n.Outcome)
	case n.Comparison != nil:
		return comparisonMessages(n.Comparison, to)
	case n.Digest != nil:
		return digest(n.Digest)
	case n.Answer != nil:
		return chatMessages(n.Answer, to, ref)
	case n.Reminder != nil:
		return reminderMessages(n.Reminder)
	}
	return nil
}

// orOutcome returns a notice's buttons, or what came of it once they cannot act.
func orOutcome(buttons slack.Block, outcome string) slack.Block {
	if outcome != "" {
		return Small(Inert(outcome))
	}
	return buttons
}

func textMessages(n *work.TextNotice, to string) (messages []Message) {
	text := Escape(strings.TrimSpace(n.By + " " + n.Text))
	if n.Mention {
		text = to + " " + text
	}
	if n.Quote != "" {
		return Messages(text+" "+Line(n.Quote, 300), Sections(text+"\n"+quote(Escape(n.Quote))))
	}
	for _, part := range Split(text, textBytes) {
		messages = append(messages, Message{Text: part})
	}
	return messages
}

// spoken returns messages under an employee's own name.
func spoken(by work.Badge, notification string, groups ...[]slack.Block) []Message {
	messages := Messages(notification, groups...)
	for i := range messages {
		messages[i].As = by
	}
	return messages
}

// addressed puts a mention before mrkdwn, on a line of its own if the start of
// the line has a meaning.
func addressed(to, mrkdwn string) string {
	if strings.Contains(mrkdwn, "\n") || strings.HasPrefix(mrkdwn, ">") {
		return to + "\n" + mrkdwn
	}
	return to + " " + mrkdwn
}

func questionMessages(q *work.QuestionNotice, to string) []Message {
	hint := Small(fmt.Sprintf("Reply in this thread. If others are asking too, start with “%s:”.", Line(q.From.Name, 100)))
	return spoken(q.From, to+" "+gist(q.Text, 300), append(Sections(addressed(to, Markdown(q.Text))), hint))
}

func speechMessages(s *work.SpeechNotice, to string) []Message {
	text, notification := Markdown(s.Text), gist(s.Text, 300)
	if s.Answer {
		blocks := Sections(addressed(to, text))
		if s.PlanStands {
			blocks = append(blocks, Small("The plan above is unchanged, and still waits for you."))
		}
		return spoken(s.From, to+" "+notification, blocks)
	}
	var blocks []slack.Block
	if len(s.About) > 0 {
		blocks = append(blocks, Small(":speech_balloon: Meeting on who changes what in "+codes(s.About)))
	}
	return spoken(s.From, notification, append(blocks, Sections(text)...))
}

func heldMessages(n *work.HeldNotice, to string, ref Ref) []Message {
	lead := fmt.Sprintf("%s %s needs your decision on %s. The rest of the work goes on.", to, Who(n.Giver), Count(len(n.Tasks), "hand-off"))
	groups := [][]slack.Block{{Section(lead)}}
	for _, t := range n.Tasks {
		ref.Number = int(t.ID)
		text := fmt.Sprintf("*%s* for %s", whole(t.Title), Who(t.To))
		if t.Brief != t.Title {
			text += "\n" + InertMarkdown(t.Brief)
		}
		outcome := heldButtons(ref)
		switch {
		case t.State == work.Declined:
			outcome = Small("Declined by " + Mention(t.DecidedBy) + ".")
		case t.DecidedBy != "":
			outcome = Small("Approved by " + Mention(t.DecidedBy) + ".")
		case t.State != work.Held:
			outcome = Small("Stopped before anyone decided.")
		}
		groups = append(groups, append(Sections(text+"\n:warning: "+whole(t.Breach)), outcome))
	}
	return Messages(lead, groups...)
}

func failureMessages(n *work.FailureNotice, to string, ref Ref) []Message {
	lead := fmt.Sprintf("%s *%s* failed", to, whole(n.Title))
	if n.Who.Name != "" {
		lead = fmt.Sprintf("%s %s could not finish *%s*", to, Who(n.Who), whole(n.Title))
	}
	ref.Number = int(n.Round)
	return Messages(lead+".", append(Sections(lead+".\n"+Inert(n.Problem)), orOutcome(failureButtons(ref), n.Outcome)))
}

func moneyMessages(n *work.MoneyNotice, to string, ref Ref, outcome string) []Message {
	lead, text := "*This request is out of budget.*", budgetText(n.Spent, n.Budget, n.Review)
	buttons := buttonRow(Primary("Add budget", AddBudget, ref), wrapUp(ref))
	if n.Cap {
		lead, text, buttons = "*The office has reached its monthly cap.*", capText, buttonRow(wrapUp(ref))
	}
	return Messages(to+" "+lead, []slack.Block{Section(to + " " + lead + "\n" + text), orOutcome(buttons, outcome)})
}

func whichMessages(n *work.WhichNotice, ref Ref, outcome string) []Message {
	const lead = "Which question does this answer?"
	reply := quote(Line(n.Text, 300))
	if outcome != "" {
		return Messages(Inert(outcome), []slack.Block{Section(reply), Small(Inert(outcome))})
	}
	ref.Number = n.Remark
	groups := [][]slack.Block{{Section("*" + lead + "*\n" + reply)}}
	neither := buttonRow(Button("None: tell the whole team", Sort, ref))
	for _, q := range n.Questions {
		ref.Other = q.ID
		groups = append(groups, []slack.Block{Section(Who(q.From) + ": " + gist(q.Text, 300)), buttonRow(Button("Answer "+q.From.Name, Sort, ref))})
	}
	return Messages(lead, append(groups, []slack.Block{neither})...)
}

// NotUploaded returns the notice that the files of a report or an answer are not in Slack.
func NotUploaded(n work.Notice, why string) work.Notice {
	text := "The files could not be attached: " + why + "."
	if n.Report != nil && n.Report.Project != "" {
		text += " They are in projects/" + n.Report.Project + ", in the data directory of the machine that runs Deskforce."
	}
	return work.Notice{Request: n.Request, Room: n.Room, Thread: n.Thread, Text: &work.TextNotice{Text: text}}
}
