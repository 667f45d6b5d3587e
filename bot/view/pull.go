package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

// The actions of a pull request.
const (
	OpenPull         Action = "open-pull"
	DealWithFeedback Action = "deal-with-feedback"
	BringUpToDate    Action = "bring-up-to-date"
	SetUnaided       Action = "set-unaided" // Ref.Number is 1 to allow
)

// commentBytes is the most of a comment that the thread shows.
const commentBytes = 1_500

// PullForm asks for the title and the description of a request's pull request.
func PullForm(r *work.Request, p work.Proposal) slack.ModalViewRequest {
	var ticked []string
	if p.Unaided {
		ticked = []string{"unaided"}
	}
	const hint = "Comments from people with write access, failed checks and conflicts. It stays within this request's budget, and never merges."
	blocks := slices.Concat(
		[]slack.Block{
			Section(fmt.Sprintf("This pushes %s. Whoever can read the repository will see what you write here.", code(r.Branch))),
			Field{ID: "title", Label: "Title"}.Text(Clip(p.Title, 250)),
		},
		Field{ID: "body", Label: "Description", Optional: true}.LongText(clipAt(printable(p.Body), 30_000, characterStart), 0),
		[]slack.Block{Field{ID: "feedback", Label: "Feedback", Hint: hint}.Checkboxes(ticked, Option{"Deal with it and push the update without asking me", "unaided"})})
	return Form("Open pull request", "Push and open", OpenPull, Ref{Request: r.ID}, blocks...)
}

// Proposed reads a [PullForm].
func Proposed(v Values) work.Proposal {
	return work.Proposal{Title: v.Text("title"), Body: v.Text("body"), Unaided: v.Ticked("feedback", "unaided")}
}

// forgeLink links to a page that a forge names, if that is a web address.
func forgeLink(address, label string) string {
	if !strings.HasPrefix(address, "https://") && !strings.HasPrefix(address, "http://") || strings.ContainsAny(address, "| \n") {
		address = ""
	}
	return Link(address, label)
}

func pullLink(number int, address string) string {
	return forgeLink(address, fmt.Sprintf("pull request #%d", number))
}

func pullMessages(n *work.PullNotice, to string, ref Ref) []Message {
	link, again := pullLink(n.Number, n.URL), buttonRow(Button("Open pull request", OpenPull, ref))
	var lead, next string
	var buttons []slack.Block
	switch n.State {
	case work.PullOpen:
		lead, next = "*Opened "+link+":* "+whole(n.Title), "Review comments and failed checks will come to this thread."
		if n.Unaided {
			next = "The team deals with review comments and failed checks by itself, and reports here."
		}
	case work.PullMerged:
		lead = to + " *Merged:* " + link + ", " + whole(n.Title)
	case work.PullClosed:
		lead, next, buttons = to+" *Closed without merging:* "+link+", "+whole(n.Title), "The office has stopped watching it. The branch is kept.", []slack.Block{again}
	case work.PullUnwatched:
		lead, next = to+" *The office has stopped watching this request's pull request.*", "Its project has become private to another conversation. Follow it on the repository's own site."
	default:
		lead, next, buttons = to+" *The pull request was not opened.*", Inert(strings.TrimSuffix(n.Problem, "."))+".\nWhat you wrote is kept for the next try.", []slack.Block{again}
	}
	return Messages(lead, append(Sections(strings.TrimSpace(lead+"\n"+next)), buttons...))
}

func feedbackMessages(n *work.FeedbackNotice, to string, ref Ref, outcome string) []Message {
	link := pullLink(n.Number, n.URL)
	if n.Answers {
		return answerMessages(n, link, ref)
	}
	if n.Items[0].Kind == work.BaseConflict {
		lead := fmt.Sprintf("%s *There is a conflict* between %s and %s.", to, link, code(n.Items[0].From))
		const next = "\nThe team can merge that in and resolve it. Nothing is forced."
		return Messages(lead, append(Sections(lead+next), orOutcome(buttonRow(Primary("Bring up to date", BringUpToDate, ref)), outcome)))
	}
	lead, button := "*New on "+link+"*", []slack.Block(nil)
	if slices.ContainsFunc(n.Items, work.Feedback.NeedsWork) {
		lead, button = to+" "+lead, []slack.Block{orOutcome(buttonRow(Primary("Deal with this", DealWithFeedback, ref)), outcome)}
	}
	groups := [][]slack.Block{Sections(lead)}
	for _, f := range n.Items {
		groups = append(groups, Sections(feedbackText(f)))
	}
	return Messages(lead, append(groups, button)...)
}

func feedbackText(f work.Feedback) string {
	who, said := commenter(f), quote(clipAt(Inert(f.Text), commentBytes, cutPoint))
	switch f.Kind {
	case work.FailedCheck:
		failed := "✗ *" + forgeLink(f.URL, f.From) + "* failed"
		if f.Text == "" {
			return failed + "."
		}
		return failed + ":\n" + fenced(f.Text, Inert)
	case work.Approval:
		return "✓ " + who + " approved:\n" + said
	case work.OtherComment:
		return who + " has no write access, so the team is not given this:\n" + said
	}
	return who + ":\n" + said
}

func commenter(f work.Feedback) string {
	who := "*" + Line(f.From, 100) + "*"
	if f.Path != "" {
		who += " on " + code(f.Where())
	}
	return who
}

func answerMessages(n *work.FeedbackNotice, link string, ref Ref) []Message {
	lead := "*Push* sends the update to " + link + ", with " + Count(len(n.Items), "answer") + ":"
	groups := [][]slack.Block{Sections(lead)}
	for _, f := range n.Items {
		groups = append(groups, Sections("To "+commenter(f)+", “"+Line(f.Text, 80)+"”\n"+quote(Inert(f.Answer))))
	}
	return Messages(lead, append(groups, []slack.Block{buttonRow(Primary("Push", Push, ref))})...)
}

// nextForBranch says in a report what takes its branch further.
func nextForBranch(r *work.Report) string {
	switch {
	case r.Pushes:
		return fmt.Sprintf("The update goes to pull request #%d by itself.", r.Pull)
	case r.Pull != 0:
		return fmt.Sprintf("*Push* sends the update to pull request #%d.", r.Pull)
	case r.MayOpen:
		return "Nothing is pushed until you press *Open pull request* or *Push*."
	}
	return "Nothing is pushed until you press *Push*."
}

// pullStage says on a board where a pull request stands, or is empty if there is none.
func pullStage(p *work.PullRequest) string {
	switch {
	case p == nil || p.State == work.PullRefused || p.State == work.PullUnwatched && p.Number == 0:
		return ""
	case p.State == work.PullOpening:
		return "Opening a pull request"
	}
	return fmt.Sprintf("Pull request #%d is %s", p.Number, p.State)
}

// pullSwitch returns a board's choice of who starts work on feedback, while there can be any.
func pullSwitch(r *work.Request) []slack.Block {
	switch ref := (Ref{Request: r.ID}); {
	case !r.Pull.Live():
		return nil
	case r.Pull.Unaided:
		return []slack.Block{Small("The team deals with its pull request's feedback by itself."), buttonRow(Button("Ask me first", SetUnaided, ref))}
	default:
		ref.Number = 1
		const consequence = "Comments from people with write access, failed checks and conflicts are dealt with and pushed without a click, within this request's budget."
		return []slack.Block{buttonRow(confirmed(Button("Deal with feedback by itself", SetUnaided, ref), "Stop asking?", consequence, "Go ahead"))}
	}
}
