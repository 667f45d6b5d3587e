package agent

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"deskforce/office/document"
	"deskforce/office/inspect"
	"deskforce/office/material"
	"deskforce/office/recipe"
	"deskforce/office/work"
)

const (
	diffBudget    = 48_000 // bytes
	picturesShown = 3      // of those that the team made
)

func (s *runner) reader() material.Reader {
	return material.Reader{Files: s.draft, Documents: s.Checker.Documents}
}

// showWork gives a round that judges what the client will see: the site or the pictures, and in a repository the diff.
func (s *runner) showWork(ctx context.Context, b *briefing) error {
	if !s.round.Judges() || b.Kind != s.round.Kind || len(s.own) > 0 {
		return ctx.Err()
	}
	// A browser that is missing or crashes costs only the preview.
	if preview, err := s.services.Inspector.Preview(ctx, s.round.Base, s.draft); err == nil && preview.Page != "" {
		s.services.Inspector.KeepPreview(s.round.Base, preview)
		b.PageFaults = inspect.DescribePreview(preview)
		b.Images, _, _ = inspect.ShowPreview(preview, 1)
	}
	made := slices.DeleteFunc(s.r.Changed(s.r.Pass.Number), func(file string) bool { return document.NamedKind(file) != document.Picture })
	b.Images = append(b.Images, s.reader().Images(ctx, made[:min(len(made), picturesShown)])...)
	if s.r.Branch != "" {
		diff, err := s.Projects.DiffRange(s.r.Project, s.r.Base, s.round.Base)
		if err != nil {
			return err
		}
		b.Diff = fitDiff(diff.Text, min(diffBudget, s.contextLimit())>>(2*s.round.Restarts))
	}
	return ctx.Err()
}

// A shownDiff is as much of a diff as fits, file by file.
type shownDiff struct {
	Text    string
	LeftOut []string // paths
}

var diffHeading = regexp.MustCompile(`(?m)^diff --git .*? "?b/(.*?)"?$`)

// fitDiff leaves out lock files, which nobody reads, and then the files that there is no room for.
func fitDiff(diff string, room int) (shown shownDiff) {
	var text strings.Builder
	starts := diffHeading.FindAllStringSubmatchIndex(diff, -1)
	for i, at := range starts {
		end, file := len(diff), diff[at[2]:at[3]]
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		lock := slices.Contains([]string{"go.sum", "package-lock.json", "pnpm-lock.yaml"}, path.Base(file)) || path.Ext(file) == ".lock"
		if lock || text.Len()+end-at[0] > room {
			shown.LeftOut = append(shown.LeftOut, file)
		} else {
			text.WriteString(diff[at[0]:end])
		}
	}
	shown.Text = text.String()
	return shown
}

// besideDiff returns which of the needed files a diff leaves to be shown: those that it lacks or cannot put in words.
func (b *briefing) besideDiff(needed []string) []string {
	changed := b.R.Changed(1)
	return slices.DeleteFunc(needed, func(file string) bool { return slices.Contains(changed, file) && document.NamedKind(file) == "" })
}

// Recipes says how to make the formats that the work speaks of, other than in the names of attachments.
func (b *briefing) Recipes() []string {
	if !b.Kind.Has(work.Writes) || b.Kind.Has(work.SeesFindings) {
		return nil
	}
	asked := slices.Concat([]string{b.Task.Title, b.Task.Brief}, b.Task.Files)
	if b.Task.Level == 1 {
		asked = append(asked, b.R.ClientsWords()...)
	}
	text := strings.Join(asked, "\n")
	for _, a := range b.R.Attachments {
		text = strings.ReplaceAll(text, path.Base(a.Path), "")
	}
	return recipe.For(text, b.Programs)
}
