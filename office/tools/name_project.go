package tools

import (
	"context"

	"deskforce/office/work"
	"deskforce/storage"
)

type nameArgs struct {
	Name string `json:"name" about:"Short, such as bakery-site."`
}

var nameProject = define(spec[nameArgs]{
	Name:        "name_project",
	Description: "Name a new project's folder, when there was no plan.",
	Run: func(_ context.Context, env *Env, args nameArgs) (Result, error) {
		if env.Request.Project != "" {
			return done("The project is already called %s, and keeps that name.", env.Request.Project), nil
		}
		return done("Named.").recording(func(_ *storage.Tx, r *work.Request, _ *work.Round) error {
			r.Wanted = args.Name
			return nil
		}), nil
	},
})
