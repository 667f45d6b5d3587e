package agent

import (
	"context"
	"path"
	"slices"
	"strings"

	"deskforce/office/material"
	"deskforce/office/model"
	"deskforce/office/outside"
	"deskforce/office/tools"
	"deskforce/office/work"
)

// How much a briefing holds. It names whatever it leaves out.
const (
	fileBudget    = 64_000 // bytes of file contents
	extraBudget   = 24_000 // of those, for files that the task does not name
	filesListed   = 150
	notesShown    = 40
	earlierShown  = 10
	findingsShown = 50
	summaryLength = 1_500 // characters of a colleague's summary
)

// A briefing is all that the prompts are rendered from.
type briefing struct {
	C    *work.Company
	R    *work.Request
	Me   work.Employee
	Role work.Role
	Task *work.Task // the employee's own, or for an answer the asker's
	Kind work.RoundKind
	Now  string // what is to be done, which is the prompt of the kind

	Programs    string   // what commands can use; "" if none can run
	Connections []string // that serve the request
	Closed      string   // why there are none, if the office has some
	Searches    bool     // the employee has web_search
	Notes       []work.Note
	OlderNotes  int

	Earlier      []*work.Request // of the project, newest first
	OlderEarlier int
	LastRun      *work.Request
	Images       []model.Part

	Listing  []string // of the files that are not shown
	Shown    []material.Excerpt
	Drafted  []string // paths that the round has already changed
	HandOffs []work.Step
	Recap    []string

	Unfinished *unfinished
	Repository *repository

	Findings     []work.Finding
	MoreFindings int
	PageFaults   string
	Diff         shownDiff
	Results      []work.CheckResult
	Question     string
	News         []*work.Remark
}

// briefOffice gathers who is speaking, the notes, and what the checks found.
func (s *runner) briefOffice(ctx context.Context, me work.EmployeeID, t *work.Task, kind work.RoundKind) (b *briefing, err error) {
	c := s.DB.Company()
	b = &briefing{C: c, R: s.r, Me: c.Employee(me), Role: c.RoleOf(me), Task: t, Kind: kind, Results: s.r.Pass.Checks}
	// If Slack cannot say who is served, none is named, and the tools say so when they are tried.
	b.Connections, err = s.Outside.Serving(ctx, c, s.r)
	if err == nil && len(b.Connections) == 0 && s.Outside.Connected() {
		b.Closed = outside.Closed(s.r).Error()
	}
	b.Searches = tools.SearchModel(c.Settings, c.ModelOf(me, s.DefaultModel)) != ""
	b.Programs = s.services.Inspector.Programs(ctx)
	if b.Notes, b.OlderNotes, err = s.DB.NotesFor(s.r, notesShown); err != nil {
		return nil, err
	}
	b.OlderNotes -= len(b.Notes)
	if !kind.Has(work.SeesFindings) {
		return b, nil
	}
	if b.Findings, _, err = s.services.Inspector.Findings(s.r, s.draft); err != nil {
		return nil, err
	}
	b.Findings = slices.DeleteFunc(b.Findings, b.awaited)
	b.MoreFindings = max(len(b.Findings)-findingsShown, 0)
	if b.MoreFindings > 0 {
		b.Findings = b.Findings[:findingsShown]
	}
	return b, s.showWork(ctx, b)
}

// brief gathers all that an employee knows at the start of a conversation.
func (s *runner) brief(ctx context.Context, me work.EmployeeID, t *work.Task, kind work.RoundKind) (*briefing, error) {
	b, err := s.briefOffice(ctx, me, t, kind)
	if err != nil {
		return nil, err
	}
	if s.r.Project != "" {
		if b.Earlier, b.OlderEarlier, err = s.DB.EarlierInProject(s.r, earlierShown); err != nil {
			return nil, err
		}
		b.OlderEarlier -= len(b.Earlier)
		// A private conversation's words stay there, and a schedule's runs all ask the same.
		b.Earlier = slices.DeleteFunc(b.Earlier, func(e *work.Request) bool {
			return !e.Room.UsableIn(s.r.Audience()) || s.r.Scheduled && e.Template == s.r.Template && len(undone(e))+len(changes(e)) == 0
		})
	}
	if s.r.Scheduled {
		if b.LastRun, err = s.DB.LastRun(s.r); err != nil {
			return nil, err
		}
	}
	if err := s.briefUnfinished(b); err != nil {
		return nil, err
	}
	if b.Repository, err = s.briefRepository(); err != nil {
		return nil, err
	}
	var attached []string
	for _, a := range s.r.Attachments {
		attached = append(attached, a.Path)
	}
	if kind == s.round.Kind { // and not a colleague's answer within it
		for path := range s.own {
			b.Drafted = append(b.Drafted, path)
		}
		slices.Sort(b.Drafted)
		b.HandOffs = s.round.HandOffs
	}
	if !kind.Has(work.Speaks) && s.round.Restarts == 0 {
		b.Images = append(s.reader().Images(ctx, attached), b.Images...)
	}
	return b, s.showFiles(ctx, b, attached)
}

// buildsOn reports whether the task manages another, is part of it, comes after
// it or redoes it. A task on the first level builds on everything.
func (b *briefing) buildsOn(other *work.Task) bool {
	tops := []work.TaskID{b.Task.ID, b.Task.Redoes}
	for t := b.Task; t != nil; t = b.R.Task(t.Parent) {
		tops = append(tops, t.Follows...)
	}
	return b.Task.Level == 1 || other.ID == b.Task.Parent || slices.ContainsFunc(tops, func(top work.TaskID) bool { return b.R.Within(other, top) })
}

// awaited reports whether a finding is only about a file that a colleague has
// yet to deliver.
func (b *briefing) awaited(f work.Finding) bool {
	message := work.Fold(f.Message)
	return slices.ContainsFunc(b.Underway(), func(t *work.Task) bool {
		return slices.ContainsFunc(t.Names(), func(name string) bool { return strings.Contains(message, path.Base(name)) })
	})
}
