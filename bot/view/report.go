package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

const (
	filesNamed = 30
	shortDiff  = 2_000 // bytes of one that a report shows as well as attaches
)

// reportMessages returns a report, with its buttons on the last message. A
// scheduled run's starts with the one message that goes to the channel.
func reportMessages(r *work.Report, to string, ref Ref) []Message {
	lead, content := reportLead(r), Sections(Markdown(r.Content))
	var messages []Message
	if r.Scheduled {
		var first Message
		first, content = bulletin(r, content)
		messages = append(messages, first)
	} else {
		lead = to + " " + lead
	}
	groups := [][]slack.Block{Sections(lead + "\n" + quote(whole(cmp.Or(r.Changes, r.Asked)))), whatChanged(r), content}
	if r.Scheduled { // what the channel's message had no room for comes first
		groups = [][]slack.Block{content, groups[0]}
	}
	groups = append(groups,
		part("Checklist", lines(r.Checklist, checklistLine)),
		part("Not done", append(lines(r.Gaps, bullet), lines(r.Unread, unreadLine)...)),
		part("The fit check still finds", lines(r.Findings, findingLine)),
		part("Syntax and tests", checkLines(r.Checks)),
		part("Who did what", lines(r.Work, func(c work.Credit) string { return creditLine(c, r.Content) })),
		part("Files", fileLines(r)),
		part("Diff", diffLines(r.Diff)),
		part("New notes", lines(r.Notes, func(c work.Credit) string { return "• " + Who(c.Who) + ": " + whole(c.Text) })),
		[]slack.Block{Small(costLine(r)), reportButtons(r, ref)})
	return append(messages, Messages(lead+": "+Line(r.Asked, 200), groups...)...)
}

// bulletin returns a scheduled run's message to its channel, and the content
// that it has no room for. Whatever may make the content incomplete is named.
func bulletin(r *work.Report, content []slack.Block) (first Message, rest []slack.Block) {
	var notes []string
	if r.Late {
		notes = append(notes, ":hourglass: This run is late: the office was down or paused when it was due.")
	}
	notes = slices.Concat(notes, lines(r.Unread, unreadLine), lines(r.Gaps, bullet))
	if len(content) == 0 {
		content = Sections(quote(whole(r.Asked)) + "\nThis run has no text to show. The thread says what it did.")
	}
	footer := clipAt(strings.Join(notes, "\n"), 1_500, cutPoint)
	fits := len(content)
	for fits > 1 && TextBytes(content[:fits]...)+len(footer) > MessageBytes-100 {
		fits--
	}
	if fits < len(content) {
		footer += "\nContinued in the thread."
	}
	first = Message{Text: gist(cmp.Or(r.Content, r.Asked), 300), Blocks: slices.Clone(content[:fits]), Broadcast: true}
	if footer != "" {
		first.Blocks = append(first.Blocks, Small(strings.TrimSpace(footer)))
	}
	return first, content[fits:]
}

func reportLead(r *work.Report) string {
	title := "Report"
	if r.Number > 1 {
		title = fmt.Sprint("Report ", r.Number)
	}
	open := len(r.Gaps) > r.Declined || len(r.Unread)+len(r.Findings) > 0 ||
		slices.ContainsFunc(r.Checklist, func(item work.Item) bool { return !item.OK }) ||
		slices.ContainsFunc(r.Checks, func(check work.CheckResult) bool { return check.Verdict == work.Broken })
	switch {
	case r.Wrapped:
		return "*" + title + ": wrapped up early*"
	case r.Empty:
		return "*" + title + ": nothing was made*"
	case open:
		return "*" + title + ": finished, with points to look at*"
	}
	return "*" + title + ": done*"
}

func whatChanged(r *work.Report) []slack.Block {
	switch {
	case r.Number < 2:
		return nil
	case len(r.Changed) == 0:
		return part("What changed", []string{"No file has changed since the last report."})
	}
	return part("What changed", []string{someFiles(r.Changed, len(r.Changed))})
}

// part returns a heading with its lines, or nothing if there are none.
func part(heading string, lines []string) []slack.Block {
	if len(lines) == 0 {
		return nil
	}
	return Sections("*" + heading + "*\n" + strings.Join(lines, "\n"))
}

func lines[T any](items []T, line func(T) string) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = line(item)
	}
	return all
}

func bullet(text string) string { return "• " + whole(text) }

func unreadLine(s work.Source) string { return bullet("Could not read " + s.Name + ": " + s.Problem) }

func findingLine(f work.Finding) string {
	return "• " + code(fmt.Sprintf("%s:%d", f.File, f.Line)) + " " + whole(f.Message)
}

func checklistLine(item work.Item) string {
	switch text := whole(item.Text); {
	case !item.OK && item.Reason != "":
		return "✗ " + text + " — " + whole(item.Reason)
	case !item.OK:
		return "✗ " + text
	case item.File == "":
		return "✓ " + text + " _(reviewer's word)_"
	default:
		return "✓ " + text + " " + code(item.File)
	}
}

// checkLines keeps what failed, what did not run and what passed apart.
func checkLines(checks []work.CheckResult) (all []string) {
	for _, kind := range []struct {
		verdict work.Verdict
		label   string
	}{{work.Broken, "Failed"}, {work.NotRun, "Not run"}, {work.Passed, "Passed"}} {
		for _, check := range checks {
			if check.Verdict != kind.verdict {
				continue
			}
			line := "• " + kind.label + ": " + whole(check.Name)
			if len(check.Failing) > 0 {
				line += ": " + codes(check.Failing)
			}
			if check.Reason != "" {
				line += " — " + whole(check.Reason)
			}
			all = append(all, line)
		}
	}
	return all
}

func creditLine(c work.Credit, content string) string {
	line := "*" + Who(c.Who) + "* · " + whole(c.Title)
	if c.Text == "" || c.Text == content {
		return line
	}
	summary := Markdown(c.Text)
	if !strings.Contains(summary, "\n") { // a longer one may hold code or quotes, which do not nest
		summary = quote(summary)
	}
	return line + "\n" + summary
}

func fileLines(r *work.Report) (all []string) {
	switch {
	case r.Branch != "":
		all = append(all, fmt.Sprintf("Branch %s of %s: +%d −%d lines. Nothing is pushed until you press *Push*.", code(r.Branch), code(r.Project), r.Added, r.Removed))
		if r.Number < 2 && len(r.Changed) > 0 {
			all = append(all, someFiles(r.Changed, len(r.Changed)))
		}
	case r.FileCount > 0:
		all = append(all, "Project "+code(r.Project)+": "+someFiles(r.Files, r.FileCount))
	}
	if r.Older > 0 {
		all = append(all, "The fit check also has "+Count(r.Older, "finding")+" from before this request.")
	}
	return append(all, lines(r.Problems, whole)...)
}

func diffLines(diff string) []string {
	if diff == "" || len(diff) > shortDiff {
		return nil
	}
	return []string{fenced(diff, Inert)}
}

func someFiles(paths []string, count int) string {
	paths = paths[:min(len(paths), filesNamed)]
	if more := count - len(paths); more > 0 {
		return fmt.Sprintf("%s and %d more", codes(paths), more)
	}
	return codes(paths)
}

func costLine(r *work.Report) string {
	cost := "Cost " + Money(r.Spent)
	if r.Estimate > 0 {
		cost += " against an estimate of " + Money(r.Estimate)
	}
	tokens := fmt.Sprintf("%s tokens", grouped(r.Usage.Total()))
	if r.Usage.Prompt() > 0 {
		tokens += fmt.Sprintf(", %d%% of input cached", 100*r.Usage.Cached/r.Usage.Prompt())
	}
	return fmt.Sprintf("%s · budget %s · %s · took %s%s", cost, Money(r.Budget), tokens, elapsed(r.Took), assumed(r.Assumed))
}

func grouped(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}

func elapsed(d time.Duration) string {
	switch minutes := int(d.Round(time.Minute).Minutes()); {
	case d < 90*time.Second:
		return fmt.Sprintf("%d s", max(int(d.Round(time.Second).Seconds()), 1))
	case minutes < 60:
		return fmt.Sprintf("%d min", minutes)
	default:
		return fmt.Sprintf("%d h %d min", minutes/60, minutes%60)
	}
}

func reportButtons(r *work.Report, ref Ref) slack.Block {
	ref.Name = r.Project
	var buttons []*slack.ButtonBlockElement
	if r.Branch != "" {
		buttons = append(buttons, Primary("Push", Push, ref))
	}
	buttons = append(buttons, Button("Request changes", Changes, ref))
	if r.Project != "" {
		buttons = append(buttons, Button("Continue project", Assign, ref), Button("History", History, ref))
	}
	return buttonRow(append(buttons, Button("Save as template", SaveTemplate, ref))...)
}
