package agent

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"deskforce/office/material"
	"deskforce/office/work"
)

// showFiles gives a briefing the contents that matter most, and a list of the rest.
func (s *runner) showFiles(ctx context.Context, b *briefing, attached []string) error {
	landed := map[string]work.RoundID{}
	for _, round := range s.r.Rounds {
		for _, path := range round.Paths {
			landed[path] = round.ID
		}
	}
	files := slices.DeleteFunc(s.draft.Files(), func(f work.File) bool { return b.Repository.guides(f.Path) })
	needed, extra := b.chooseFiles(files, landed, s.draft.Read)
	if b.Diff.Text != "" {
		needed, extra = b.besideDiff(needed), nil
	}
	if err := s.fillBudget(ctx, b, slices.Concat(s.branchFiles(), needed, attached), extra); err != nil {
		return err
	}
	b.orderShown(landed)
	listed := filesListed
	if len(s.r.Tasks) > work.BriefedTasks {
		listed = filesListed / 5
	}
	b.Listing = material.Listing(slices.DeleteFunc(slices.Clone(files), func(f work.File) bool { return b.shows(f.Path) }), "", listed)
	return nil
}

// chooseFiles returns the files that the task names or builds on, and as extras
// colleagues' code, which it has to fit, and what the project held before: all
// of that in a small project of the office's own, and otherwise what the task is about.
// Landed has the round of this request that last changed each file.
func (b *briefing) chooseFiles(files []work.File, landed map[string]work.RoundID, read func(string) ([]byte, error)) (needed, extra []string) {
	about := b.Task.Brief + " " + strings.Join(b.Task.Files, " ")
	if b.Task.Level == 1 {
		about += " " + b.R.Text
	}
	mentions := strings.ToLower(about)
	needed = slices.Clone(b.Drafted)
	near := b.nearest(slices.DeleteFunc(slices.Clone(b.R.Tasks), func(t *work.Task) bool { return t.State != work.Done }))
	underWay := b.filesUnderWay()
	var older []work.File
	var olderSize int64
	for _, f := range files {
		switch {
		case strings.Contains(mentions, strings.ToLower(f.Path)), strings.HasPrefix(f.Path, "README") && strings.Contains(mentions, "readme"):
			needed = append(needed, f.Path)
		case landed[f.Path] != 0 && !work.IsProse(f.Path):
			if by := b.R.Task(b.R.Round(landed[f.Path]).Task); len(b.R.Tasks) <= work.BriefedTasks || slices.Contains(near, by) {
				extra = append(extra, f.Path)
			}
		case underWay[f.Path]:
		case b.R.Scheduled && work.IsProse(f.Path): // earlier reports, of which the last is quoted
		case slices.Contains(manifests, f.Path) && f.Size <= shortManifest:
			extra = append(extra, f.Path)
		case landed[f.Path] == 0 && !boilerplate.MatchString(f.Path) && !b.R.Attached(f.Path):
			older = append(older, f)
			if f.Size <= extraBudget {
				olderSize += f.Size + int64(len(f.Path))
			}
		}
	}
	for _, f := range b.Findings {
		needed = append(needed, f.File)
	}
	for _, t := range slices.Backward(b.R.Tasks) {
		if b.buildsOn(t) {
			needed = append(needed, b.R.Result(t.ID).Paths...)
		}
	}
	if olderSize > extraBudget || b.R.Branch != "" && olderSize > tinyRepository {
		return needed, append(extra, relevant(about, older, read)...)
	}
	for _, f := range older {
		extra = append(extra, f.Path)
	}
	return needed, extra
}

// filesUnderWay returns, of a request with many tasks, the files that colleagues are yet to deliver. Any of
// them may have landed since the request was read, and would pass for what the project held before.
func (b *briefing) filesUnderWay() map[string]bool {
	if len(b.R.Tasks) <= work.BriefedTasks {
		return nil
	}
	files := map[string]bool{}
	for _, t := range b.R.Tasks {
		if t.Over() {
			continue
		}
		for _, name := range t.Files {
			files[name] = true
		}
	}
	return files
}

// fillBudget shows the needed files that fit, and then, within a smaller budget, the extras.
func (s *runner) fillBudget(ctx context.Context, b *briefing, needed, extra []string) (err error) {
	// A restart means that the context overflowed, so each leaves a quarter of the room.
	budget := min(fileBudget, s.contextLimit()) >> (2 * s.round.Restarts)
	if b.Shown, budget, err = s.reader().Excerpts(ctx, needed, budget); err != nil {
		return err
	}
	more, _, err := material.Excerpts(s.draft, slices.DeleteFunc(extra, b.shows), min(budget, extraBudget))
	b.Shown = append(b.Shown, more...)
	return err
}

func (b *briefing) shows(path string) bool {
	return slices.ContainsFunc(b.Shown, func(e material.Excerpt) bool { return e.Path == path })
}

// orderShown puts first what most colleagues are shown, and what is oldest, so
// that their briefings begin alike.
func (b *briefing) orderShown(landed map[string]work.RoundID) {
	order := func(e material.Excerpt) int {
		if work.IsProse(e.Path) {
			return len(b.R.Rounds) + int(landed[e.Path]) + 1
		}
		return int(landed[e.Path])
	}
	slices.SortFunc(b.Shown, func(x, y material.Excerpt) int { return cmp.Or(order(x)-order(y), strings.Compare(x.Path, y.Path)) })
}
