package view

import (
	"fmt"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

// digest renders a digest for the outbox. It names people, and mentions nobody.
func digest(d *work.Digest) []Message {
	since := fmt.Sprintf("Since <!date^%d^{date_short_pretty} {time}|%s>", d.Since.Unix(), d.Since.UTC().Format(time.RFC822))
	if d.Late {
		since = dotted(since, "late: it fell due while the office was away")
	}
	blocks := []slack.Block{heading("The office digest"), Small(since)}
	if d.Paused {
		blocks = append(blocks, pausedBanner(false))
	}
	lists := len(blocks)
	blocks = append(blocks, digestSection("Delivered", d.Delivered)...)
	blocks = append(blocks, digestSection("Running", d.Running)...)
	blocks = append(blocks, digestSection("Waiting", d.Waiting)...)
	if len(blocks) == lists {
		blocks = append(blocks, Section("Nothing was delivered, and nothing is running or waiting."))
	}
	if !d.Shared {
		blocks = append(blocks, Section(fmt.Sprintf("*Spent: %s.* This month, %s of the %s cap.", Money(d.Spent), Money(d.Month), Money(d.Cap))))
	}
	return Messages(fmt.Sprintf("Digest: %d delivered, %d running, %d waiting", d.Delivered.Count, d.Running.Count, d.Waiting.Count), blocks)
}

func digestSection(title string, list work.DigestList) []slack.Block {
	if list.Count == 0 {
		return nil
	}
	lines := []string{fmt.Sprintf("*%s: %d*", title, list.Count)}
	for _, l := range list.Lines {
		about := fmt.Sprintf("for %s · %s", Line(l.Client, 60), Money(l.Spent))
		if l.Wait != "" {
			about = waitingOn(l)
		}
		lines = append(lines, "• "+dotted(Line(l.Title, 200), about))
	}
	if more := list.Count - len(list.Lines); more > 0 && len(list.Lines) > 0 {
		lines = append(lines, fmt.Sprintf("• and %d more", more))
	}
	return []slack.Block{Section(strings.Join(lines, "\n"))}
}

func waitingOn(l work.DigestLine) string {
	if l.Wait == work.WaitCap {
		return "on an admin, to raise the cap"
	}
	return fmt.Sprintf("on %s, to %s", Line(l.Client, 60), map[work.WaitKind]string{
		work.WaitPlan: "approve a plan", work.WaitQuestion: "answer a question", work.WaitHeld: "decide on a hand-off",
		work.WaitFailed: "retry or skip a task", work.WaitVacant: "reassign a task", work.WaitBudget: "add budget",
		work.WaitConfirm: "confirm the project", work.WaitCall: "approve an action",
	}[l.Wait])
}
