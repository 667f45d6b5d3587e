package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"deskforce/office/check"
	"deskforce/office/project"
	"deskforce/office/work"
)

const (
	resultSize  = 32_000 // bytes of material in one result
	mostListed  = 300
	mostMatches = 100
)

type pathArgs struct {
	Path string `json:"path"`
}

func (s *sitting) listFiles(_ context.Context, args pathArgs) (result, error) {
	files, folder := s.draft.Files(), strings.Trim(args.Path, "/. ")
	if folder != "" {
		var err error
		if folder, err = project.CleanPath(args.Path); err != nil {
			return result{}, err
		}
		files = slices.DeleteFunc(slices.Clone(files), func(f work.File) bool { return f.Path != folder && !strings.HasPrefix(f.Path, folder+"/") })
	}
	if len(files) == 0 {
		return news("No files."), nil
	}
	return news("%s", strings.Join(listing(files, folder, mostListed), "\n")), nil
}

type readArgs struct {
	Path   string     `json:"path"`
	Offset loose[int] `json:"offset"`
	Limit  loose[int] `json:"limit"`
}

func (s *sitting) readFile(_ context.Context, args readArgs) (result, error) {
	content, err := s.draft.Read(args.Path)
	if err != nil {
		return result{}, err
	}
	text, readable := asText(content)
	if !readable {
		if image, ok := asImage(args.Path, content); ok {
			s.images = append(s.images, image)
			return news("The image follows."), nil
		}
		return result{}, mistake("%s is a binary file of %d bytes, which you cannot read. You can still link to it.", args.Path, len(content))
	}
	lines := displayLines(text)
	from := max(args.Offset.value, 1) - 1
	if from >= len(lines) && from > 0 {
		return result{}, mistake("%s has only %d lines.", args.Path, len(lines))
	}
	to, size := from, 0
	for to < len(lines) && size+len(lines[to]) <= resultSize && (args.Limit.value <= 0 || to-from < args.Limit.value) {
		size += len(lines[to])
		to++
	}
	shown := fence(strings.Join(lines[from:to], ""))
	if to < len(lines) {
		return news("Lines %d to %d of %d; read on with offset %d.\n%s", from+1, to, len(lines), to+1, shown), nil
	}
	return news("%s", shown), nil
}

// displayLines splits text into lines with their endings. One that could never
// fit in a result counts as several.
func displayLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		for len(line) > resultSize {
			part := clip(line, resultSize)
			lines, line = append(lines, part), line[len(part):]
		}
		lines = append(lines, line)
	}
	return lines
}

// clip returns at most the first size bytes of text, in whole characters.
func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}

type searchArgs struct {
	Pattern string `json:"pattern"`
}

func (s *sitting) searchFiles(_ context.Context, args searchArgs) (result, error) {
	if args.Pattern == "" {
		return result{}, mistake("Give a pattern to search for.")
	}
	matches, total, err := s.draft.Search(args.Pattern, mostMatches)
	if err != nil || total == 0 {
		return news("No matches."), err
	}
	var found strings.Builder
	for _, m := range matches {
		fmt.Fprintf(&found, "%s:%d: %s\n", m.Path, m.Line, m.Text)
	}
	if total > len(matches) {
		return news("The first %d of %d matches; narrow the pattern for the rest.\n%s", len(matches), total, fence(found.String())), nil
	}
	return news("%s", fence(found.String())), nil
}

type writeArgs struct {
	Path    string  `json:"path"`
	Content *string `json:"content"`
}

func (s *sitting) writeFile(_ context.Context, args writeArgs) (result, error) {
	if args.Content == nil {
		return result{}, mistake("Give the file's whole content. Nothing was written.")
	}
	old := s.replaced(args.Path)
	change, err := s.draft.Write(args.Path, []byte(*args.Content))
	if err != nil {
		return result{}, err
	}
	s.write(change)
	if old == nil {
		return done("Saved."), nil
	}
	if gone := check.Vanished(change.Path, old, change.Content); len(gone) > 0 {
		return news("Saved, but these were in %s and are now gone: %s. Put them back unless you meant to remove them and nothing uses them.",
			change.Path, strings.Join(gone, ", ")), nil
	}
	return done("Saved."), nil
}

// replaced returns what writing a file would replace, even if the round has
// deleted it first, or nil.
func (s *sitting) replaced(path string) []byte {
	files := s.draft
	if clean, _ := project.CleanPath(path); s.own[clean].Deleted {
		var err error
		if files, err = s.Projects.Draft(s.r.Project, s.round.Base, nil); err != nil {
			return nil
		}
	}
	content, _ := files.Read(path) // nothing vanishes from a file that is not there
	return content
}

type editArgs struct {
	Path string      `json:"path"`
	Old  string      `json:"old"`
	New  *string     `json:"new"`
	All  loose[bool] `json:"all"`
}

func (s *sitting) editFile(_ context.Context, args editArgs) (result, error) {
	if args.New == nil {
		return result{}, mistake(`Give the new text, or "" to remove the old. Nothing was changed.`)
	}
	change, err := s.draft.Edit(args.Path, args.Old, *args.New, args.All.value)
	if err == nil {
		s.write(change)
	}
	return done("Edited."), err
}

func (s *sitting) deleteFile(_ context.Context, args pathArgs) (result, error) {
	change, err := s.draft.Delete(args.Path)
	if err == nil {
		s.write(change)
	}
	return done("Deleted."), err
}

func (s *sitting) runChecks(ctx context.Context, _ struct{}) (result, error) {
	if !s.DB.Company().Settings.Checks {
		return result{}, mistake("Checks are off in this office. Read the code with care instead, and do not claim to have run it.")
	}
	var b briefing
	var err error
	if b.Findings, _, err = s.Findings(s.r, s.draft); err != nil {
		return result{}, err
	}
	if b.Results = s.Checker.Run(ctx, s.draft); ctx.Err() != nil {
		return result{}, ctx.Err()
	}
	text, err := s.prompts.render("checks.md", b)
	return news("%s", text), err
}
