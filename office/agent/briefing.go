package agent

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"deskforce/office/model"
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

	Checks     bool
	Notes      []work.Note
	OlderNotes int

	Earlier      []*work.Request // of the project, newest first
	OlderEarlier int
	LastRun      *work.Request
	Images       []model.Part

	Listing  []string // of the files that are not shown
	Shown    []excerpt
	Drafted  []string // paths that the round has already changed
	HandOffs []work.Step
	Recap    []string

	Findings      []work.Finding
	MoreFindings  int
	ConsoleErrors []string
	Results       []work.CheckResult
	Question      string
}

// briefShort gathers what a round needs that carries on another's conversation.
func (s *sitting) briefShort(ctx context.Context) (*briefing, error) {
	return s.briefOffice(ctx, s.round.Employee, s.task(), s.round.Kind)
}

// briefOffice gathers who is speaking, the notes, and what the checks found.
func (s *sitting) briefOffice(ctx context.Context, me work.EmployeeID, t *work.Task, kind work.RoundKind) (b *briefing, err error) {
	c := s.DB.Company()
	b = &briefing{C: c, R: s.r, Me: c.Employee(me), Role: c.RoleOf(me), Task: t, Kind: kind, Checks: c.Settings.Checks, Results: s.r.Pass.Checks}
	if b.Notes, b.OlderNotes, err = s.DB.NotesFor(s.r, notesShown); err != nil {
		return nil, err
	}
	b.OlderNotes -= len(b.Notes)
	if kind != work.FollowUpRound && kind != work.ReviewRound && kind != work.FixRound {
		return b, nil
	}
	if b.Findings, _, err = s.Findings(s.r, s.draft); err != nil {
		return nil, err
	}
	b.Findings = slices.DeleteFunc(slices.Clone(b.Findings), b.awaited)
	if b.MoreFindings = max(len(b.Findings)-findingsShown, 0); b.MoreFindings > 0 {
		b.Findings = b.Findings[:findingsShown]
	}
	if kind == work.ReviewRound && len(s.own) == 0 {
		// A browser that is missing or crashes costs only the preview.
		if preview, err := s.Preview(ctx, s.round.Base, s.draft); err == nil && preview.Page != "" {
			s.previews.keep(s.round.Base, preview)
			b.ConsoleErrors = preview.Errors
		}
	}
	return b, ctx.Err()
}

// brief gathers all that an employee knows at the start of a conversation.
func (s *sitting) brief(ctx context.Context, me work.EmployeeID, t *work.Task, kind work.RoundKind) (*briefing, error) {
	b, err := s.briefOffice(ctx, me, t, kind)
	if err != nil {
		return nil, err
	}
	if s.r.Project != "" {
		if b.Earlier, b.OlderEarlier, err = s.DB.EarlierInProject(s.r, earlierShown); err != nil {
			return nil, err
		}
		b.OlderEarlier -= len(b.Earlier)
		// A project may be used from a private conversation, whose words stay there.
		b.Earlier = slices.DeleteFunc(b.Earlier, func(e *work.Request) bool { return !e.Room.UsableIn(s.r.Room) })
	}
	if s.r.Scheduled {
		if b.LastRun, err = s.DB.LastRun(s.r); err != nil {
			return nil, err
		}
	}
	var attached []string
	for _, a := range s.r.Attachments {
		attached = append(attached, a.Path)
	}
	if kind != work.AnswerRound {
		for path := range s.own {
			b.Drafted = append(b.Drafted, path)
		}
		slices.Sort(b.Drafted)
		b.HandOffs = s.round.HandOffs
	}
	if kind != work.AnswerRound && kind != work.MeetingRound && s.round.Restarts == 0 {
		b.Images = pictures(s.draft, attached)
	}
	return b, s.showFiles(b, attached)
}

// showFiles chooses the contents that matter most: those that the task names or
// builds on, and then, within a smaller budget, what the project held before.
// A colleague's work that the task has no stated need of is only listed.
func (s *sitting) showFiles(b *briefing, attached []string) error {
	files, budget := s.draft.Files(), min(fileBudget, s.contextLimit())>>(2*s.round.Restarts)
	mentions := strings.ToLower(b.Task.Brief + " " + strings.Join(b.Task.Files, " "))
	if b.Task.Level == 1 {
		mentions += " " + strings.ToLower(s.r.Text)
	}
	needed, changed := slices.Clone(b.Drafted), s.r.Changed(1)
	var extra []string
	for _, f := range files {
		if strings.Contains(mentions, strings.ToLower(f.Path)) {
			needed = append(needed, f.Path)
		} else if _, ours := slices.BinarySearch(changed, f.Path); !ours && (len(files) <= filesListed || !strings.Contains(f.Path, "/")) {
			extra = append(extra, f.Path)
		}
	}
	for _, f := range b.Findings {
		needed = append(needed, f.File)
	}
	shown, left, err := excerpts(s.draft, slices.Concat(needed, b.buildsOn(), attached), budget)
	if err != nil {
		return err
	}
	isShown := func(path string) bool {
		return slices.ContainsFunc(shown, func(e excerpt) bool { return e.Path == path })
	}
	more, _, err := excerpts(s.draft, slices.DeleteFunc(extra, isShown), min(left, extraBudget))
	shown = append(shown, more...)
	b.Shown = shown
	b.Listing = listing(slices.DeleteFunc(slices.Clone(files), func(f work.File) bool { return isShown(f.Path) }), "", filesListed)
	return err
}

// buildsOn returns the files of the work that the task manages, comes after or
// redoes. A task on the first level builds on everything.
func (b *briefing) buildsOn() []string {
	tops := append([]work.TaskID{b.Task.ID, b.Task.Redoes}, b.Task.Follows...)
	for t := b.R.Task(b.Task.Parent); t != nil; t = b.R.Task(t.Parent) {
		tops = append(tops, t.Follows...)
	}
	var paths []string
	for _, t := range slices.Backward(b.R.Tasks) {
		within := slices.ContainsFunc(tops, func(top work.TaskID) bool { return b.R.Within(t, top) })
		if within || t.ID == b.Task.Parent || b.Task.Level == 1 {
			paths = append(paths, b.R.Result(t.ID).Paths...)
		}
	}
	return paths
}

// awaited reports whether a finding is only about a file that a colleague has
// yet to deliver.
func (b *briefing) awaited(f work.Finding) bool {
	return slices.ContainsFunc(b.Underway(), func(t *work.Task) bool {
		return slices.ContainsFunc(t.Names(), func(name string) bool { return strings.Contains(strings.ToLower(f.Message), path.Base(name)) })
	})
}

// The methods below are called by the prompts.

// Name returns an employee's name.
func (b *briefing) Name(id work.EmployeeID) string { return b.C.Employee(id).Name }

// Date writes a day as it was for the client.
func (b *briefing) Date(t time.Time) string {
	if zone, err := time.LoadLocation(b.R.Zone); err == nil {
		t = t.In(zone)
	}
	return t.Format("Monday 2 January 2006, 15:04 MST")
}

// Staff lists everyone, the most senior first.
func (b *briefing) Staff() string {
	var people []string
	for _, e := range b.C.Staff() {
		people = append(people, fmt.Sprintf("%s (%s)", e.Name, b.C.Role(e.Role).Name))
	}
	return strings.Join(people, ", ")
}

// Juniors lists those to whom the employee may hand work, or is empty.
func (b *briefing) Juniors() string {
	if b.Task.Level >= work.MaxLevels || b.HandOffsLeft() == 0 {
		return ""
	}
	var names []string
	for _, e := range b.C.Staff() {
		if b.C.Role(e.Role).Rank > b.Role.Rank {
			names = append(names, e.Name)
		}
	}
	return strings.Join(names, ", ")
}

// HandOffsLeft is how many more hand-offs the task may make.
func (b *briefing) HandOffsLeft() int {
	return max(work.MaxHandOffs-b.R.HandOffs(b.Task.ID)-len(b.HandOffs), 0)
}

// Remarks returns what clients have said that the employee is to know.
func (b *briefing) Remarks() []*work.Remark {
	return slices.DeleteFunc(slices.Clone(b.R.Remarks), func(m *work.Remark) bool { return !m.For(b.Me.ID) })
}

// Answers returns the direct answers that the client has had.
func (b *briefing) Answers() []string {
	var answers []string
	for _, round := range b.R.Rounds {
		if round.Answer {
			answers = append(answers, round.Summary)
		}
	}
	return answers
}

// Delivered returns the tasks that have something to show, with their results.
func (b *briefing) Delivered() []work.Credit {
	var credits []work.Credit
	for _, t := range b.R.Tasks {
		if result := b.R.Result(t.ID); result.Summary != "" && !t.Undone {
			credits = append(credits, work.Credit{Who: b.C.Badge(t.Employee), Title: t.Title, Text: shorten(result.Summary, summaryLength), Paths: result.Paths})
		}
	}
	return credits
}

// Underway returns the other tasks that name files and are still to deliver.
func (b *briefing) Underway() []*work.Task {
	return slices.DeleteFunc(slices.Clone(b.R.Tasks), func(t *work.Task) bool {
		return t.Settled() || len(t.Files) == 0 || b.R.Within(b.Task, t.ID)
	})
}

// Undone lists the titles of a request's tasks that a client has undone.
func (*briefing) Undone(r *work.Request) []string {
	var titles []string
	for _, t := range r.Tasks {
		if t.Undone {
			titles = append(titles, t.Title)
		}
	}
	return titles
}

// Changes returns what the client asked to have changed in a request.
func (*briefing) Changes(r *work.Request) []string {
	var changes []string
	for _, t := range r.Tasks {
		if t.Kind == work.ChangesRound {
			changes = append(changes, t.Brief)
		}
	}
	return changes
}

// Minutes returns what has been said in the meeting of the task.
func (b *briefing) Minutes() []*work.Round {
	m := b.R.Meeting(b.Task)
	if m == nil {
		return nil
	}
	return slices.DeleteFunc(b.R.Minutes(m), func(round *work.Round) bool { return round.State != work.Finished })
}

// SpeaksLast reports whether the employee's turn closes the meeting.
func (b *briefing) SpeaksLast() bool {
	speakers := b.R.Meeting(b.Task).Speakers
	return speakers[len(speakers)-1] == b.Task.ID
}

// shorten cuts text that is over a number of characters, and says so.
func shorten(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return fmt.Sprintf("%s… [%d more characters left out]", string(runes[:most]), len(runes)-most)
	}
	return text
}
