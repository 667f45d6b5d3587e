package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

// What a report shows, so that it fits a phone's screen apart from the result. Its Details has the rest.
const (
	pointsShown = 8 // that need attention
	ticksShown  = 5
	peopleShown = 8
	lineBytes   = 240
	shortDiff   = 2_000 // bytes of one that a report shows as well as attaches
)

// reportMessages returns a report, with its buttons on the last message. A
// scheduled run's starts with the one message that goes to the channel.
func reportMessages(r *work.Report, to string, ref Ref) []Message {
	lead, content := reportLead(r), Sections(Markdown(r.Content))
	showsDiff := r.Diff != "" && len(r.Diff) <= shortDiff
	var messages []Message
	if showsDiff && !r.Scheduled && len(r.Changed) > 0 && len(r.Chosen) == 0 {
		content = nil // the diff has it
	}
	if r.Scheduled {
		var first Message
		first, content = bulletin(r, content)
		messages = append(messages, first)
	} else {
		lead = to + " " + lead
	}
	groups := [][]slack.Block{Sections(lead + "\n" + Markdown(r.Summary)), content}
	if r.Scheduled { // what the channel's message had no room for comes first
		slices.Reverse(groups)
	}
	if showsDiff {
		groups = append(groups, Sections(fenced(r.Diff, Inert)))
	}
	groups = append(groups,
		part("Needs attention", attention(r)),
		part("Outside Deskforce", outsideLines(r.Outside, pointsShown)),
		Sections(strings.Join(slices.Concat(proven(r), deliveryLines(r)), "\n")),
		smallLines(peopleLines(r.Work)),
		[]slack.Block{Small(costLine(r)), reportButtons(r, ref)})
	return append(messages, Messages(lead+": "+gist(cmp.Or(r.Summary, r.Changes, r.Asked), 200), groups...)...)
}

// bulletin returns a scheduled run's message to its channel, and the content
// that it has no room for. Whatever may make the content incomplete is named.
func bulletin(r *work.Report, content []slack.Block) (first Message, rest []slack.Block) {
	var notes []string
	if r.Late {
		notes = append(notes, ":hourglass: This run is late: the office was down or paused when it was due.")
	}
	troubled := slices.DeleteFunc(slices.Clone(r.Outside), func(call work.ToolCall) bool { return !call.Troubled() })
	notes = slices.Concat(notes, lines(r.Unread, unreadLine), outsideLines(troubled, pointsShown), lines(r.Gaps, bullet), waitingCalls(r.Outside))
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

func reportTitle(r *work.Report) string {
	if r.Number > 1 {
		return fmt.Sprint("Report ", r.Number)
	}
	return "Report"
}

func reportLead(r *work.Report) string { return "*" + reportTitle(r) + ": " + verdictOf(r) + "*" }

// attention returns the first few points that need the client's attention. The
// kinds take turns, so that many of one cannot hide another.
func attention(r *work.Report) []string {
	kinds := openPoints(r)
	room, all := make([]int, len(kinds)), len(slices.Concat(kinds...))
	for left := min(all, pointsShown); left > 0; {
		for i, kind := range kinds {
			if room[i] < len(kind) && left > 0 {
				room[i]++
				left--
			}
		}
	}
	var shown []string
	for i, kind := range kinds {
		shown = append(shown, lines(kind[:room[i]], clipLine)...)
	}
	if more := all - len(shown); more > 0 {
		shown = append(shown, fmt.Sprintf("…and %d more under *Details*.", more))
	}
	return shown
}

func clipLine(mrkdwn string) string { return clipAt(mrkdwn, lineBytes, cutPoint) }

// proven returns what was found to hold: a short list of it, or else a count.
func proven(r *work.Report) (all []string) {
	ticks := slices.DeleteFunc(slices.Clone(r.Checklist), func(item work.Item) bool { return !item.OK })
	if len(ticks) <= ticksShown {
		all = lines(lines(ticks, checklistLine), clipLine)
	} else {
		line := fmt.Sprintf("✓ %d of %d points hold", len(ticks), len(r.Checklist))
		if word := len(slices.DeleteFunc(ticks, func(item work.Item) bool { return item.File+item.Command != "" })); word > 0 {
			line += fmt.Sprintf(", %d on the reviewer's word", word)
		}
		all = []string{line + ". *Details* lists them."}
	}
	if passed := checksWith(r.Checks, work.Passed); len(passed) > 0 {
		all = append(all, clipLine("Passed: "+strings.Join(lines(passed, checkText), "; ")))
	}
	return all
}

// deliveryLines says what has changed since the last report, and where the work is.
func deliveryLines(r *work.Report) (all []string) {
	switch {
	case r.Number < 2:
	case len(r.Changed) == 0:
		all = append(all, "*What changed:* no file, since the last report.")
	default:
		all = append(all, "*What changed:* "+someFiles(r.Changed, len(r.Changed), 6))
	}
	if len(r.Unchanged) > 0 && len(r.Changed) > 0 {
		all = append(all, "Unchanged, so not sent again: "+someFiles(r.Unchanged, len(r.Unchanged), 6))
	}
	if r.Branch != "" {
		all = append(all, fmt.Sprintf("Branch %s of %s: +%d −%d lines. %s", code(r.Branch), code(r.Project), r.Added, r.Removed, nextForBranch(r)))
	} else if len(r.Chosen) > 0 {
		all = append(all, "Kept in the project "+code(r.Project)+".")
	} else if r.FileCount > 0 {
		all = append(all, "Project "+code(r.Project)+": "+someFiles(r.Files, r.FileCount, 5))
	}
	return all
}

// peopleLines says in a line each what everyone did. The words of a fix are shown, since the summary is older.
func peopleLines(credits []work.Credit) (all []string) {
	var people []work.Badge
	for _, c := range credits {
		if !slices.Contains(people, c.Who) {
			people = append(people, c.Who)
		}
	}
	for _, who := range people[:min(len(people), peopleShown)] {
		var titles, paths []string
		var fix string
		for _, c := range credits {
			if c.Who == who {
				titles, paths = append(titles, c.Title), append(paths, c.Paths...)
			}
			if c.Who == who && c.Fix {
				fix = gist(c.Text, 160)
			}
		}
		paths = slices.Compact(slices.Sorted(slices.Values(paths)))
		all = append(all, dotted("*"+Who(who)+"*", someOf(titles, 2), someFiles(paths, len(paths), 3), fix))
	}
	if more := len(people) - peopleShown; more > 0 {
		all = append(all, fmt.Sprintf("…and %d more under Details.", more))
	}
	return all
}

func smallLines(lines []string) (blocks []slack.Block) {
	for _, text := range Split(strings.Join(lines, "\n"), SectionBytes) {
		blocks = append(blocks, Small(text))
	}
	return blocks
}

func reportButtons(r *work.Report, ref Ref) slack.Block {
	details := Ref{Request: ref.Request, Number: r.Number}
	ref.Name = r.Project
	var buttons []*slack.ButtonBlockElement
	switch {
	case r.Branch == "":
	case r.MayOpen:
		buttons = append(buttons, Primary("Open pull request", OpenPull, ref), Button("Push", Push, ref))
	case r.Pushes:
		buttons = append(buttons, Button("Push", Push, ref))
	default:
		buttons = append(buttons, Primary("Push", Push, ref))
	}
	buttons = append(buttons, Button("Request changes", Changes, ref), Button("Details", Details, details))
	if r.Project != "" {
		buttons = append(buttons, Button("Continue project", Assign, ref), Button("History", History, ref))
	}
	return buttonRow(append(buttons, Button("Save as template", SaveTemplate, ref), Button("Try another model", TryModel, details))...)
}
