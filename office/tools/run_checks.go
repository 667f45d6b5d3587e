package tools

import (
	"context"
	"strings"

	"deskforce/office/inspect"
	"deskforce/office/work"
)

var runChecks = define(spec[struct{}]{
	Name:        "run_checks",
	Description: "Check the syntax of your draft and run its tests, with no network.",
	Needs:       work.Writes,
	Offered:     func(env *Env) bool { return env.Company.Settings.Checks },
	Action: func(_ context.Context, env *Env, _ struct{}) (Action, error) {
		if !env.Company.Settings.Checks {
			return Action{}, mayRun(env)
		}
		return Action{Title: "running the checks"}, nil
	},
	Run: func(ctx context.Context, env *Env, _ struct{}) (Result, error) {
		findings, _, err := env.Inspector.Findings(env.Request, env.Files)
		if err != nil {
			return Result{}, err
		}
		results, err := env.Inspector.Checks(ctx, env.Request, env.Files)
		return news("%s", strings.TrimSpace(inspect.DescribeResults(results)+"\n\n"+inspect.DescribeFindings(findings, 0))), err
	},
})
