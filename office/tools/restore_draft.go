package tools

import (
	"context"
	"slices"

	"deskforce/office/project"
	"deskforce/office/work"
	"deskforce/storage"
)

type restoreArgs struct {
	Path string `json:"path"`
}

var restoreDraft = define(spec[restoreArgs]{
	Name:        "restore_draft",
	Description: "Copy a file that Wrap up cut short into your draft, to keep or edit.",
	Needs:       work.Writes,
	Offered:     func(env *Env) bool { return len(env.Request.Unfinished()) > 0 },
	Run: func(_ context.Context, env *Env, args restoreArgs) (Result, error) {
		path, err := project.CleanPath(args.Path)
		if err != nil {
			return Result{}, err
		}
		drafts, err := UnfinishedDrafts(env.DB, env.Request)
		if err != nil {
			return Result{}, err
		}
		i := slices.IndexFunc(drafts, func(c work.Change) bool { return c.Path == path })
		if i < 0 {
			return Result{}, mistake("No draft of %s was cut short. Write it yourself.", path)
		}
		content, err := drafts[i].Read()
		if err != nil {
			return Result{}, err
		}
		change, err := env.Files.Write(path, content)
		return done("Restored.").changing(change), err
	},
})

// UnfinishedDrafts returns the files that the tasks which Wrap up stopped had written, the newest task's first.
func UnfinishedDrafts(q storage.Queries, r *work.Request) (drafts []work.Change, _ error) {
	for _, t := range slices.Backward(r.Unfinished()) {
		changes, err := q.DraftChanges(r.ID, t.ID)
		if err != nil {
			return nil, err
		}
		for _, c := range changes {
			if !c.Deleted && !slices.ContainsFunc(drafts, func(newer work.Change) bool { return newer.Path == c.Path }) {
				drafts = append(drafts, c)
			}
		}
	}
	return drafts, nil
}
