package agent

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"deskforce/office/ledger"
	"deskforce/office/project"
	"deskforce/office/work"
	"deskforce/storage"
)

type planArgs struct {
	Project      string            `json:"project"`
	Summary      string            `json:"summary"`
	Deliverables loose[[]string]   `json:"deliverables"`
	Steps        loose[[]stepArgs] `json:"steps"`
}

func (s *sitting) proposePlan(ctx context.Context, args planArgs) (result, error) {
	c := s.DB.Company()
	plan := &work.Plan{Project: args.Project, Summary: strings.TrimSpace(args.Summary), Deliverables: args.Deliverables.value}
	for _, given := range args.Steps.value {
		step, err := given.step(c)
		if err != nil {
			return result{}, err
		}
		plan.Steps = append(plan.Steps, step)
	}
	if err := plan.Tidy(c); err != nil {
		return result{}, mistake("%v Call propose_plan again with the whole plan.", err)
	}
	if last, _ := s.talk.last(); last.asked() {
		return news("Not proposed yet: read the client's answer, then call propose_plan again."), nil
	}
	if err := ledger.Price(s.DB.Queries, c, s.DefaultModel, s.r, plan); err != nil {
		return result{}, err
	}
	return s.conclude(ctx, work.Outcome{Summary: plan.Summary, Plan: plan})
}

type finishArgs struct {
	Summary   string `json:"summary"`
	Checklist loose[[]struct {
		Item  string      `json:"item"`
		OK    loose[bool] `json:"ok"`
		File  string      `json:"file"`
		Quote string      `json:"quote"`
	}] `json:"checklist"`
}

func (s *sitting) finish(ctx context.Context, args finishArgs) (result, error) {
	outcome := work.Outcome{Summary: strings.TrimSpace(args.Summary)}
	if last, _ := s.talk.last(); slices.ContainsFunc(last.after, func(t turn) bool { return t.Unseen }) {
		return news("Not finished yet: read the other results first, and do what they call for. Then call finish again."), nil
	}
	if outcome.Summary == "" && len(s.own) == 0 && len(s.round.HandOffs) == 0 && len(args.Checklist.value) == 0 {
		return result{}, mistake("Give a summary: there is nothing else to show for this round.")
	}
	for _, item := range args.Checklist.value {
		if text := work.Headline(item.Item, 300); text != "" {
			outcome.Checklist = append(outcome.Checklist, work.Item{Text: text, OK: item.OK.value, File: item.File, Quote: item.Quote})
		}
	}
	return s.conclude(ctx, outcome)
}

// conclude ends the round and returns [ErrOver], unless steering or a conflict
// stands in the way, which the result then explains.
func (s *sitting) conclude(ctx context.Context, o work.Outcome) (_ result, err error) {
	steered := news("Not finished yet: the client has said something new. Act on it, then finish again.")
	if o.Plan != nil || len(s.round.HandOffs) > 0 {
		if o.Earlier, err = s.DB.EarlierWork(s.r); err != nil {
			return result{}, err
		}
	}
	if s.lands() {
		// From here on neither steering nor Cancel stops the commit.
		if err := s.store(func(_ *storage.Tx, r *work.Request, round *work.Round) error {
			round.Landing = round.Landing || !r.Steered(round)
			return nil
		}); err != nil || !s.round.Landing {
			return steered, err
		}
		landing, err := s.land(ctx, o.Summary)
		if err != nil {
			return result{}, err
		}
		if len(landing.Conflicts) > 0 {
			return s.rebase(landing)
		}
		o.Commit, o.Paths = landing.Commit, landing.Paths
	}
	return steered, s.store(func(tx *storage.Tx, r *work.Request, round *work.Round) error {
		if !round.Landing && r.Steered(round) {
			return nil
		}
		round.Replaced = slices.DeleteFunc(round.Replaced, func(path string) bool { return slices.Contains(o.Paths, path) })
		r.Finish(round, o, tx.Company())
		return tx.DropDraft(r.ID, round.Task)
	})
}

// lands reports whether finishing has anything to put in the project: changes,
// attachments, or a name that hand-offs are about to need.
func (s *sitting) lands() bool {
	return s.round.Kind.Has(work.Lands) && (len(s.own) > 0 || s.r.Unsaved() || s.r.Project == "" && len(s.round.HandOffs) > 0)
}

// land commits the draft in the employee's name, once.
func (s *sitting) land(ctx context.Context, summary string) (landing project.Landing, err error) {
	r, err := s.mount(ctx, s.r, true)
	if err != nil {
		return landing, err
	}
	s.r = r
	if landing, err = s.commit(s.round.Base, slices.Collect(maps.Values(s.own)), summary); len(landing.Conflicts) > 0 && err == nil {
		landing, err = s.landOverAttachments(landing, summary)
	}
	if errors.As(err, new(project.Mistake)) {
		s.unland()
	}
	return landing, err
}

func (s *sitting) commit(base string, changes []work.Change, summary string) (project.Landing, error) {
	draft, err := s.Projects.Draft(s.r.Project, base, changes)
	if err != nil {
		return project.Landing{}, err
	}
	author := project.Author{Name: s.round.Speaker, Email: fmt.Sprintf("employee-%d@deskforce.invalid", s.round.Employee)}
	key := CommitKey(s.DB.Company(), s.r.ID, fmt.Sprintf("round-%d.%d", s.round.ID, s.round.Conversation))
	return s.Projects.Commit(draft, author, work.Headline(s.r.RoundTitle(s.round), 72)+"\n\n"+summary, key)
}

// landOverAttachments tries again if the only conflicts are with attachments as
// the client sent them. The draft was laid over those, though its base lacks them.
func (s *sitting) landOverAttachments(conflict project.Landing, summary string) (project.Landing, error) {
	laid, err := s.attachments(s.r, s.round.Attached)
	if err != nil {
		return conflict, err
	}
	head, err := s.Projects.Draft(s.r.Project, conflict.Base, nil)
	if err != nil {
		return conflict, err
	}
	changes := slices.Clone(conflict.Changes)
	for _, path := range conflict.Conflicts {
		now, err := head.Read(path)
		if err != nil || !slices.ContainsFunc(laid, func(c work.Change) bool { return c.Path == path && bytes.Equal(c.Content, now) }) {
			return conflict, nil
		}
		changes = append(changes, s.own[path])
	}
	return s.commit(conflict.Base, changes, summary)
}

func (s *sitting) unland() {
	s.visible = true
	s.effects = append(s.effects, func(_ *storage.Tx, r *work.Request, round *work.Round) error {
		r.Unland(round)
		return nil
	})
}

// rebase moves the draft onto what colleagues have committed, and shows the
// employee their version of each file that both changed.
func (s *sitting) rebase(landing project.Landing) (result, error) {
	s.unland()
	s.effects = append(s.effects, func(tx *storage.Tx, r *work.Request, round *work.Round) error { return tx.DropDraft(r.ID, round.Task) })
	attached := saved(s.r)
	s.edit(func(round *work.Round) {
		round.Base, round.Attached = landing.Base, attached
		round.Replaced = slices.Compact(slices.Sorted(slices.Values(slices.Concat(round.Replaced, landing.Conflicts))))
	})
	s.own, s.unsaved = map[string]work.Change{}, nil
	for _, c := range landing.Changes {
		s.write(c)
	}
	if err := s.layDraft(); err != nil {
		return result{}, err
	}
	shown, _, err := excerpts(s.draft, landing.Conflicts, resultSize)
	if err != nil {
		return result{}, err
	}
	text, err := s.prompts.render("conflict.md", struct {
		Paths, Blocked []string
		Shown          []excerpt
	}{landing.Conflicts, landing.Blocked, shown})
	return news("%s", text), err
}
