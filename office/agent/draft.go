package agent

import (
	"context"
	"maps"
	"slices"

	"deskforce/office/model"
	"deskforce/office/mount"
	"deskforce/office/project"
	"deskforce/office/work"
)

// openDraft loads the round's draft, or begins one at the project's head.
//
// A new project has no folder until a plan is approved or, with no plan, until
// its first round lands, which gives the owner time to name it.
func (s *runner) openDraft(ctx context.Context) error {
	s.own = map[string]work.Change{}
	if s.round.HasDraft {
		changes, err := s.DB.DraftChanges(s.r.ID, s.round.Task)
		if err != nil {
			return err
		}
		for _, c := range changes {
			s.own[c.Path] = c
		}
		return s.layDraft()
	}
	var head, byHand string
	folder, err := s.plannersFolder()
	if err != nil {
		return err
	}
	working := !s.round.Kind.Has(work.Plans)
	if s.r.Talk != nil {
		if head, err = s.mounter.TalkBase(s.r.Talk); err != nil {
			return err
		}
	} else if folder != nil {
		head, byHand = folder.Base(), folder.Fingerprint()
	} else if s.r.Project != "" || working && s.r.Plan != nil {
		r, err := s.mounter.Mount(ctx, s.r, working)
		if err != nil {
			return err
		}
		if head, err = s.mounter.Base(r); err != nil {
			return err
		}
		s.r = r
	}
	attached := mount.Saved(s.r)
	s.edit(func(round *work.Round) {
		round.HasDraft, round.Base, round.ByHand, round.Attached = true, head, byHand, attached
	})
	return s.layDraft()
}

// plannersFolder is [mount.Mounter.Folder] for a plan's round, and nil for any other.
func (s *runner) plannersFolder() (*project.Draft, error) {
	if s.round.Kind != work.PlanRound {
		return nil, nil
	}
	return s.mounter.Folder(s.r)
}

// layDraft builds what the employee sees: the base, then any attachments that
// it lacks, then the round's own changes.
func (s *runner) layDraft() error {
	changes, err := s.mounter.Attachments(s.r, s.round.Attached)
	if err != nil {
		return err
	}
	switch folder, err := s.plannersFolder(); {
	case err != nil:
		return err
	case folder != nil:
		s.draft, err = folder.Lay(slices.AppendSeq(changes, maps.Values(s.own)))
		return err
	}
	name := s.r.Project
	if talk := s.r.Talk; talk != nil { // the files of the report that it is about, and the chat's own
		if s.scratch, err = s.DB.ScratchDraft(talk.Chat); err != nil {
			return err
		}
		attached, err := s.attachedToSubject()
		if err != nil {
			return err
		}
		name, changes = talk.Project, slices.Concat(attached, s.scratch, changes)
	}
	s.draft, err = s.Projects.Draft(name, s.round.Base, slices.AppendSeq(changes, maps.Values(s.own)))
	if err == nil && s.r.Branch != "" {
		s.draft.Lend(changes)
	}
	return err
}

// followScratch lays the draft again if it has a large file of the chat's that can no longer be
// read, since another person's answer has replaced it or it has expired.
func (s *runner) followScratch() error {
	if len(s.scratch) == 0 {
		return nil
	}
	kept, err := s.DB.ScratchHashes(s.r.Talk.Chat)
	if err != nil || !slices.ContainsFunc(s.scratch, func(c work.Change) bool { return c.Stored != nil && !slices.Contains(kept, c.Stored.Hash) }) {
		return err
	}
	return s.layDraft()
}

// attachedToSubject returns the attachments that no commit holds, of the request that an answer is about.
func (s *runner) attachedToSubject() ([]work.Change, error) {
	if s.r.Talk.About == 0 {
		return nil, nil
	}
	about, err := s.DB.Request(s.r.Talk.About)
	if err != nil {
		return nil, err
	}
	return s.mounter.Attachments(about, mount.Saved(about))
}

// receivedBytes is how much text of newly attached files is shown unasked.
const receivedBytes = 8_000

// receive brings the files of new remarks into the draft, and returns what is shown of them.
func (s *runner) receive(ctx context.Context, remarks ...*work.Remark) ([]model.Part, error) {
	var paths []string
	for _, m := range remarks {
		paths = append(paths, m.Files...)
	}
	if len(paths) == 0 {
		return nil, nil
	}
	if err := s.layDraft(); err != nil {
		return nil, err
	}
	shown, _, err := s.reader().Excerpts(ctx, paths, receivedBytes)
	parts := s.reader().Images(ctx, paths)
	for _, file := range shown {
		parts = append(parts, model.Part{Text: file.Path + ":\n" + file.Fenced()})
	}
	return parts, err
}
