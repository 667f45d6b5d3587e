package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

const (
	filesNamed    = 30
	detailsBlocks = 95 // of the hundred that a modal takes
)

// DetailsScreen returns all that a report knows and has no room to say.
func DetailsScreen(r *work.Report) Screen {
	s := Screen{Title: reportTitle(r) + " in detail"}
	ticks := slices.DeleteFunc(slices.Clone(r.Checklist), func(item work.Item) bool { return !item.OK })
	s.Blocks = slices.Concat(
		part("Asked for", []string{quote(whole(cmp.Or(r.Changes, r.Asked)))}),
		part("Needs attention", slices.Concat(openPoints(r)...)),
		part("Outside Deskforce", outsideLines(r.Outside, len(r.Outside))),
		part("Checked", lines(ticks, evidenceLine)),
		part("Passed", lines(checksWith(r.Checks, work.Passed), func(c work.CheckResult) string { return "• " + checkText(c) })),
		part("Files", fileLines(r)),
		part("New notes", lines(r.Notes, func(c work.Credit) string { return "• " + Who(c.Who) + ": " + whole(c.Text) })),
		[]slack.Block{Small(usageLine(r))},
		part("Who did what", lines(r.Work, func(c work.Credit) string { return creditLine(c, r) })))
	if len(s.Blocks) > detailsBlocks {
		s.Blocks = append(s.Blocks[:detailsBlocks], Small("The rest is too long to show. History has each task."))
	}
	return s
}

// evidenceLine is a ✓ with what the office saw.
func evidenceLine(item work.Item) string {
	line := "✓ " + whole(item.Text)
	switch {
	case item.Command != "" && item.Quote != "":
		return line + "\n" + quote(code(item.Command)+" printed "+code(item.Quote))
	case item.Command != "":
		return line + "\n" + quote(code(item.Command)+" succeeded")
	case item.File != "" && item.Quote != "":
		return line + "\n" + quote(code(item.File)+" has "+code(item.Quote))
	}
	return checklistLine(item)
}

func creditLine(c work.Credit, r *work.Report) string {
	line := dotted("*"+Who(c.Who)+"*", whole(c.Title), someFiles(c.Paths, len(c.Paths), filesNamed))
	if c.Text == "" || c.Text == r.Content || c.Text == r.Summary {
		return line
	}
	summary := InertMarkdown(c.Text)
	if !strings.Contains(summary, "\n") { // a longer one may hold code or quotes, which do not nest
		summary = quote(summary)
	}
	return line + "\n" + summary
}

func fileLines(r *work.Report) (all []string) {
	if len(r.Changed) > 0 && len(r.Changed) < r.FileCount {
		all = append(all, "Changed: "+someFiles(r.Changed, len(r.Changed), filesNamed))
	}
	if r.FileCount > 0 && r.Branch == "" {
		all = append(all, "Project "+code(r.Project)+": "+someFiles(r.Files, r.FileCount, filesNamed))
	}
	if r.Older > 0 {
		all = append(all, "The fit check also has "+Count(r.Older, "finding")+" from before this request.")
	}
	return all
}
