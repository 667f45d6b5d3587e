package tools

import (
	"context"
	"slices"
	"strings"

	"deskforce/office/material"
	"deskforce/office/work"
)

var installPackages = define(spec[struct{}]{
	Name: "install_packages",
	Description: "Install what go.mod, package.json, requirements.txt or pyproject.toml name, for later commands. " +
		"Call it before run, in the same reply.",
	Offered: func(env *Env) bool { return env.Company.Settings.Checks },
	Action: func(_ context.Context, env *Env, _ struct{}) (Action, error) {
		return Action{Title: "installing packages"}, mayRun(env)
	},
	Run: func(ctx context.Context, env *Env, _ struct{}) (Result, error) {
		outcome, err := env.Inspector.Install(ctx, env.Request, env.Files)
		var result Result
		var lines []string
		if len(outcome.Ready) > 0 {
			lines = append(lines, "Installed: "+strings.Join(outcome.Ready, ", ")+".")
		}
		if env.Round.Kind.Has(work.Writes) {
			var refused []string
			result.Changes, refused = env.Files.Apply(outcome.Changes)
			lines = slices.Concat(lines, describeChanges(result.Changes), refused)
		}
		if err != nil {
			result.Failed, result.MustSee = true, true
			lines = append(lines, "Error:", material.Fence(err.Error()))
		} else if len(lines) == 0 {
			lines = append(lines, "Nothing to install: no go.mod, package.json, requirements.txt or pyproject.toml names a dependency.")
		}
		result.Text = strings.Join(lines, "\n")
		return result, ctx.Err()
	},
})
