package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

// What follows words the facts that a report and its Details share.

// openPoints returns, kind by kind, all that keeps a report from being sound.
func openPoints(r *work.Report) [][]string {
	marked := func(unverified bool) []string {
		return lines(slices.DeleteFunc(slices.Clone(r.Checklist), func(item work.Item) bool { return item.OK || item.Unverified != unverified }), checklistLine)
	}
	checks := func(verdict work.Verdict, label string) []string {
		return lines(checksWith(r.Checks, verdict), func(c work.CheckResult) string { return "• " + label + ": " + checkText(c) })
	}
	return [][]string{
		marked(false), checks(work.Broken, "Failed"), lines(r.Gaps, bullet), lines(r.Unread, unreadLine),
		lines(r.Findings, findingLine), checks(work.NotRun, "Not run"), checks(work.BrokenBefore, "Already failing before this request"), marked(true), lines(r.Problems, bullet),
	}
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
	text, why := whole(item.Text), ""
	if item.Reason != "" {
		why = " — " + whole(item.Reason)
	}
	switch {
	case item.Unverified:
		return "◌ " + text + " _(not verified)_" + why
	case !item.OK:
		return "✗ " + text + why
	case item.Command != "":
		return "✓ " + text + " _ran_ " + code(Clip(item.Command, 60))
	case item.File == "":
		return "✓ " + text + " _(reviewer's word)_"
	}
	return "✓ " + text + " " + code(item.File)
}

func checksWith(checks []work.CheckResult, verdict work.Verdict) []work.CheckResult {
	return slices.DeleteFunc(slices.Clone(checks), func(c work.CheckResult) bool { return c.Verdict != verdict })
}

// checkText says what a check was and how it went, but for its verdict.
func checkText(check work.CheckResult) string {
	text := whole(check.Name)
	if check.Reason != "" { // first, since its counts must outlast the cutting of a long list
		text += " (" + whole(check.Reason) + ")"
	}
	if len(check.Failing) > 0 {
		text += ": " + codes(check.Failing)
	}
	return text
}

// someFiles names the first few of count files.
func someFiles(paths []string, count, most int) string {
	paths = paths[:min(len(paths), most)]
	if more := count - len(paths); more > 0 {
		return fmt.Sprintf("%s and %d more", codes(paths), more)
	}
	return codes(paths)
}

func costLine(r *work.Report) string {
	cost, notes := "Cost "+Money(r.Spent), ""
	if r.Estimate > 0 {
		cost += " against an estimate of " + Money(r.Estimate)
	}
	if len(r.Notes) > 0 {
		notes = Count(len(r.Notes), "new note")
	}
	return dotted(cost+estimated(r.Estimated), "budget "+Money(r.Budget), "took "+elapsed(r.Took), notes) + assumed(r.Assumed)
}

func usageLine(r *work.Report) string {
	tokens := fmt.Sprintf("%s tokens", grouped(r.Usage.Total()))
	if r.Usage.Prompt() > 0 {
		tokens += fmt.Sprintf(", %d%% of input cached", 100*r.Usage.Cached/r.Usage.Prompt())
	}
	return tokens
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

func verdictOf(r *work.Report) string {
	switch {
	case r.Wrapped:
		return "wrapped up early"
	case r.Empty:
		return "nothing was made"
	case !r.Sound():
		return "finished, with points to look at"
	}
	return "done"
}
